//! Each metric over time, and its distribution before and after.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;

use super::limits::{note_cut, thinned};
use super::runs::{Shown, reading};
use crate::capture::{Metric, Statistic, Window};
use crate::judge::Pairing;
use crate::record::{RunRecord, TimeScale, metric_names};
use crate::report::Report;
use crate::report::escape::brief;
use crate::report::flags::Flags;
use crate::report::numbers::Scale;

const MOST_METRICS: usize = 60;
/// Runs in each distribution.
const MOST_VALUES: usize = 500;

#[derive(Serialize)]
pub(super) struct Plot {
    name: String,
    /// The size of the change, if it moved.
    moved: Option<String>,
    /// Whether it moved, or makes a flagged run odd.
    is_telling: bool,
    /// The first and last step of the window in which it moved most clearly.
    window: Window,
    course: Option<Course>,
    spread: Spread,
}

/// Values over time, as places on the scale.
#[derive(Serialize)]
struct Course {
    is_count: bool,
    last_step: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_scale: Option<TimeScale>,
    scale: Scale,
    band: Option<Binned<[u32; 3]>>,
    /// For each shown run.
    traces: Vec<Option<Binned<u32>>>,
}

/// The steps to a bin, and the bins.
type Binned<T> = (u64, Vec<Option<T>>);

/// One statistic over runs, as places on the scale.
#[derive(Serialize)]
struct Spread {
    label: String,
    scale: Scale,
    before: Vec<u32>,
    after: Vec<u32>,
    /// For each shown run.
    own: Vec<Option<u32>>,
    /// Each run less its twin, in the metric's units.
    shifts: Vec<f64>,
}

/// The metrics that moved come first, then those that make a run odd.
pub(super) fn plots(
    report: &Report,
    flags: &Flags,
    shown: &[Shown],
    left_out: &mut Vec<String>,
) -> Vec<Plot> {
    let (verdict, runs) = (report.verdict, &report.verdict.runs);
    let (before, after): (Vec<&RunRecord>, Vec<&RunRecord>) = match report.baseline {
        Some(baseline) => (baseline.runs.iter().collect(), runs.iter().collect()),
        None => {
            let side = |wanted: bool| {
                let marked = runs.iter().zip(&flags.is_failure);
                marked.filter(|(_, failed)| **failed == wanted).map(|(run, _)| run).collect()
            };
            (side(false), side(true))
        }
    };
    let sides = [thinned(&before, MOST_VALUES), thinned(&after, MOST_VALUES)];
    let (kept, all) = (sides[0].len() + sides[1].len(), before.len() + after.len());
    note_cut(left_out, kept, all, "runs, evenly picked, are in the histograms");
    let pairs = report.baseline.filter(|_| !verdict.changes.is_empty());
    let pairs = pairs.map(|baseline| Pairing::new(&baseline.runs, runs)).filter(|p| p.is_paired);
    let twins = pairs.iter().flat_map(|pairs| pairs.before.iter().zip(&pairs.after));
    let twins = twins.filter(|(before, after)| before.id.twin_key() == after.id.twin_key());
    let twins = thinned(&Vec::from_iter(twins.map(|(&a, &b)| [a, b])), MOST_VALUES);

    let moved = verdict.changes.iter().map(|c| (&c.metric, Some((c.statistic, c.window))));
    let oddities = verdict.telling_suspects().into_iter().take(3).flat_map(|s| &s.oddities);
    let odd = oddities.map(|o| (&o.metric, Some((o.statistic, o.window))));
    let (names, mut seen) =
        (metric_names(runs.iter().chain(before.first().copied())), HashSet::new());
    let mut wanted = Vec::from_iter(moved.chain(odd).chain(names.iter().map(|name| (name, None))));
    wanted.retain(|(name, _)| seen.insert(*name));
    note_cut(left_out, MOST_METRICS, wanted.len(), "metrics are plotted, the telling ones first");

    let plot = |&(name, telling): &(&Arc<str>, Option<(Statistic, Window)>)| {
        let has_mean = |run: &&RunRecord| run.get(name, Statistic::Mean).is_some();
        let is_measured = sides.iter().flatten().any(has_mean);
        let is_category = sides
            .iter()
            .flatten()
            .find_map(|run| run.metric(name))
            .is_some_and(Metric::is_category);
        let usual = if is_measured { Statistic::Mean } else { Statistic::Count };
        let (statistic, window) = telling.unwrap_or((usual, Window::WHOLE));
        let read = |run: &RunRecord| reading(run, name, statistic, window);
        let change = verdict.changes.iter().find(|change| change.metric == *name);
        let [before, after] =
            sides.each_ref().map(|side| Vec::from_iter(side.iter().filter_map(|run| read(run))));
        let own = Vec::from_iter(shown.iter().map(|run| read(&runs[run.place])));
        let scale = Scale::over(before.iter().chain(&after).chain(own.iter().flatten()).copied());
        let places = |values: Vec<f64>| values.into_iter().map(|v| scale.place(v)).collect();
        let shifts = twins.iter().filter(|_| change.is_some());
        let shifts = shifts.filter_map(|[before, after]| Some(read(after)? - read(before)?));
        Plot {
            name: brief(name),
            moved: change.map(|change| verdict.wording().change_cells(change)[3].clone()),
            is_telling: telling.is_some(),
            window,
            course: course(report, name, shown, is_category || !is_measured),
            spread: Spread {
                label: verdict.wording().place(name, statistic, window),
                scale,
                before: places(before),
                after: places(after),
                own: own.into_iter().map(|value| value.map(|value| scale.place(value))).collect(),
                shifts: shifts.filter(|shift| shift.is_finite()).collect(),
            },
        }
    };
    wanted.iter().take(MOST_METRICS).map(plot).collect()
}

fn course(report: &Report, name: &str, shown: &[Shown], is_count: bool) -> Option<Course> {
    let band = report.baseline.and_then(|all| all.bands.iter().find(|band| &*band.metric == name));
    let trace = |run: &RunRecord| match run.metric(name) {
        Some(metric) => metric.trace.as_deref().cloned(),
        // A category that never came up counts zero, wherever its siblings were counted.
        None => {
            let (source, _) = name.split_once('=').filter(|_| is_count)?;
            let sibling = run.metrics.iter().find(|own| Metric::comes_from(&own.name, source))?;
            let mut trace = sibling.trace.as_deref()?.clone();
            trace.means.iter_mut().flatten().for_each(|count| *count = 0.0);
            Some(trace)
        }
    };
    let traces = Vec::from_iter(shown.iter().map(|run| trace(run.record)));
    let longest = traces.iter().flatten().map(|trace| trace.means.len());
    if longest.chain(band.map(|band| band.bins.len())).max()? < 2 {
        return None;
    }
    let approved = band.iter().flat_map(|band| band.bins.iter().flatten().flatten());
    let new = traces.iter().flatten().flat_map(|trace| trace.means.iter().flatten());
    let scale = Scale::over(approved.chain(new).copied());
    let place = |value: f64| scale.place(value);
    let approved_runs = report.baseline.iter().flat_map(|baseline| &baseline.runs);
    Some(Course {
        is_count,
        time_scale: report.verdict.wording().time_scale(),
        last_step: approved_runs
            .chain(shown.iter().map(|run| run.record))
            .map(|r| r.steps)
            .max()?,
        scale,
        band: band.map(|band| {
            (band.width, band.bins.iter().map(|bin| bin.map(|three| three.map(place))).collect())
        }),
        traces: Vec::from_iter(traces.iter().map(|trace| {
            trace
                .as_ref()
                .map(|trace| (trace.width, trace.means.iter().map(|m| m.map(place)).collect()))
        })),
    })
}
