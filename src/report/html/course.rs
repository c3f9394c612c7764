//! A metric over time: its mean from the traces, or any statistic window by window.

use serde::Serialize;

use super::runs::Shown;
use super::sides::{PlotSides, RunReading};
use crate::capture::{Metric, Statistic, Trace, Window};
use crate::record::{Band, RunRecord};
use crate::report::Report;
use crate::report::numbers::Scale;

/// Values over time, as places on the scale.
#[derive(Serialize)]
pub(super) struct Course {
    /// What the lines are.
    label: String,
    /// The window of each bin, unless the bins are of equal width.
    windows: Option<Vec<Window>>,
    /// Whether some values were missing, so that no empty bin can be put down to a schedule.
    has_missing: bool,
    scale: Scale,
    /// The 5th, 50th and 95th percentiles of each side.
    bands: [Option<Binned<[u32; 3]>>; 2],
    /// For the shown runs, in order.
    traces: Vec<Option<Binned<u32>>>,
}

/// The steps to a bin, and the bins.
type Binned<T> = (u64, Vec<Option<T>>);

impl Course {
    /// The mean or the count, which is what traces keep. `None` unless both sides can be drawn.
    pub fn by_step(
        report: &Report,
        sides: &PlotSides,
        shown: &[Shown],
        reading: RunReading,
    ) -> Option<Self> {
        let (name, is_count) = (reading.metric, reading.statistic == Statistic::Count);
        let own = |run: &RunRecord| run.metric(name)?.trace.as_deref().cloned();
        let trace = |run: &RunRecord| own(run).or_else(|| zeros(run, name).filter(|_| is_count));
        let stored = [report.baseline.map_or(&[][..], |all| &all.bands), &report.verdict.bands];
        let bands = [0, 1].map(|side| {
            // Like a stored band, it is of the runs that have the metric, if there are any.
            let runs = || sides.traced[side].iter().copied();
            let stored = stored[side].iter().find(|band| &*band.metric == name).cloned();
            let made = || band_of(name, runs().filter_map(own));
            stored.or_else(made).or_else(|| band_of(name, runs().filter_map(trace)))
        });
        if report.baseline.is_some() && bands[1].is_none() && sides.traced[1].is_empty() {
            return None;
        }
        let line = |run: &Shown| {
            let stand_in = || stepped(run.record, reading, bands.iter().flatten().next_back()?);
            trace(run.record).or_else(stand_in)
        };
        let traces = Vec::from_iter(shown.iter().map(line));
        let course = Self::placed(reading.statistic, bands, traces)?;
        let lacks = |run: &&RunRecord| run.get(name, Statistic::Missing) > Some(0.0);
        let has_missing = sides.runs.iter().flatten().any(lacks);
        Some(Self { has_missing, ..course })
    }

    /// Any statistic, from the summaries that every run keeps.
    pub fn by_window(sides: &PlotSides, shown: &[Shown], reading: RunReading) -> Option<Self> {
        let runs = sides.runs.iter().flatten();
        let longest = runs.filter_map(|run| run.metric(reading.metric));
        let longest = longest.max_by_key(|metric| metric.windows().count())?;
        let windows = Vec::from_iter(longest.windows().skip(1));
        let trace = |run: &RunRecord| {
            let means = windows.iter().map(|&window| within(run, RunReading { window, ..reading }));
            Trace { width: 1, means: means.collect(), log: None }
        };
        let bands = sides
            .runs
            .each_ref()
            .map(|side| band_of(reading.metric, side.iter().map(|r| trace(r))));
        let traces = shown.iter().map(|run| Some(trace(run.record))).collect();
        let course = Self::placed(reading.statistic, bands, traces)?;
        Some(Self { windows: Some(windows), ..course })
    }

    /// `None` if no line has two points.
    fn placed(
        statistic: Statistic,
        bands: [Option<Band>; 2],
        traces: Vec<Option<Trace>>,
    ) -> Option<Self> {
        let lengths = traces.iter().flatten().map(|trace| trace.means.iter().flatten().count());
        let of_bands = bands.iter().flatten().map(|band| band.bins.iter().flatten().count());
        lengths.chain(of_bands).find(|&points| points > 1)?;
        let edges = bands.iter().flatten().flat_map(|band| band.bins.iter().flatten().flatten());
        let means = traces.iter().flatten().flat_map(|trace| trace.means.iter().flatten());
        let scale = Scale::over(edges.chain(means).copied());
        let place = |value: f64| scale.place(value);
        let band = |band: Band| {
            (band.width, band.bins.iter().map(|bin| bin.map(|three| three.map(place))).collect())
        };
        let line = |trace: Trace| (trace.width, trace.means.iter().map(|m| m.map(place)).collect());
        Some(Self {
            label: match statistic {
                Statistic::Count => "count per step".to_owned(),
                other => other.to_string(),
            },
            windows: None,
            has_missing: false,
            scale,
            bands: bands.map(|own| own.map(band)),
            traces: traces.into_iter().map(|own| own.map(line)).collect(),
        })
    }
}

fn band_of(name: &str, traces: impl Iterator<Item = Trace>) -> Option<Band> {
    let traces = Vec::from_iter(traces);
    (!traces.is_empty()).then(|| Band::of_traces(name.into(), &Vec::from_iter(&traces)))
}

/// A category that never came up counts zero, wherever its siblings were counted.
fn zeros(run: &RunRecord, name: &str) -> Option<Trace> {
    let (source, _) = name.split_once('=').filter(|_| run.metric(name).is_none())?;
    let sibling = run.metrics.iter().find(|own| Metric::comes_from(&own.name, source))?;
    let mut trace = sibling.trace.as_deref()?.clone();
    trace.means.iter_mut().flatten().for_each(|count| *count = 0.0);
    Some(trace)
}

/// The reading, if the run reached its window and had values there.
fn within(run: &RunRecord, reading: RunReading) -> Option<f64> {
    let count = RunReading { statistic: Statistic::Count, ..reading };
    let is_empty = reading.statistic == Statistic::Missing && count.of(run) == Some(0.0);
    reading.of(run).filter(|_| *reading.window.steps().start() <= run.steps && !is_empty)
}

/// For a run that kept no trace: a level for each window, in the bins of a band.
fn stepped(run: &RunRecord, reading: RunReading, band: &Band) -> Option<Trace> {
    run.metric(reading.metric)?.windows().nth(1)?;
    let level = |(bin, index): (&Option<[f64; 3]>, u64)| {
        let window = Window::of((index * band.width + band.width / 2).min(run.steps));
        let value = within(run, RunReading { window, ..reading });
        bin.and(value).filter(|_| index * band.width <= run.steps)
    };
    Some(Trace {
        width: band.width,
        means: band.bins.iter().zip(0..).map(level).collect(),
        log: None,
    })
}
