//! Baselines of format 2: a part for people to read, then each metric's numbers on a line of its own.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

use super::approved::{ApprovalNote, Baseline, require_run_count};
use super::batch_lines::BatchLine;
use super::derived_lines::DerivedLine;
use super::packing::{pack, unpack};
use crate::capture::{Metric, Statistic, Summary, Window};
use crate::record::band::Band;
use crate::record::batches::{BatchLayout, Batches};
use crate::record::rules::RuleSet;
use crate::record::run::{End, RunRecord, metrics_by_name};
use crate::record::setup::Setup;
use crate::sim::RunId;
use crate::stats::describe::{mean, standard_deviation};

/// Constant columns take no room, so a small file could claim more summaries than memory holds.
const MOST_SUMMARIES: usize = 100_000_000;

#[derive(Deserialize)]
pub(super) struct Format2 {
    run_count: usize,
    /// How many times `run_count` runs were made.
    depth: u8,
    /// The length of `batches`, so that a lost line is noticed.
    batched_metrics: usize,
    replayable: bool,
    setup: Setup,
    observations: BTreeMap<String, serde_json::Value>,
    #[serde(default, deserialize_with = "read_list")]
    history: Vec<ApprovalNote>,
    #[serde(deserialize_with = "read_list")]
    overview: Vec<Overview>,
    #[serde(deserialize_with = "read_list")]
    runs: Vec<RunLine>,
    #[serde(deserialize_with = "read_list")]
    reviewed: Vec<RunRecord>,
    #[serde(deserialize_with = "read_list")]
    metrics: Vec<MetricLine>,
    /// The length of `derived`, so that a lost line is noticed.
    derived_metrics: usize,
    #[serde(deserialize_with = "read_list")]
    derived: Vec<DerivedLine>,
    #[serde(deserialize_with = "read_list")]
    batches: Vec<BatchLine>,
    #[serde(deserialize_with = "read_list")]
    rules: Vec<RuleSet>,
}

/// A metric in a few numbers, for whoever reviews a change to the file. No verdict rests on them.
#[derive(Serialize, Deserialize)]
struct Overview {
    metric: Arc<str>,
    mean: Option<f64>,
    spread_between_runs: Option<f64>,
    spread_within_a_run: Option<f64>,
    values_per_step: Option<f64>,
}

#[derive(Serialize, Deserialize)]
struct RunLine {
    #[serde(flatten)]
    id: RunId,
    steps: u64,
    end: End,
}

#[derive(Serialize, Deserialize)]
struct MetricLine {
    metric: Arc<str>,
    /// How many windows each run has of it, which is 0 for a run that lacks it.
    window_counts: String,
    /// The number of values in each run that has it.
    counts: String,
    digests: String,
    /// For each window, a column for each number of a summary, over the runs that reach it.
    windows: Vec<Vec<String>>,
    /// The width and number of the band's bins, and their percentiles.
    band: Option<(u64, usize, String)>,
    /// The number of the band's marks, and those.
    marks: (u16, String),
}

/// Writes all that follows the format's name and version.
pub(super) fn write(baseline: &Baseline, out: &mut dyn Write) -> io::Result<()> {
    let Baseline { runs, replayable, .. } = baseline;
    // A caller may have changed the runs, and batches mean nothing without theirs.
    let fits = |batches: &&Batches| {
        batches
            .metrics
            .iter()
            .flat_map(|own| &own.summaries)
            .all(|own| own.sums.len() == runs.len())
    };
    let batches = baseline.batches.as_ref().filter(fits);
    let (depth, batched) = batches.map_or((1, &[][..]), |own| (own.depth(), &own.metrics));
    write!(out, r#""run_count":{},"depth":{depth},"replayable":{replayable},"#, runs.len())?;
    write!(out, "\n\"setup\":")?;
    serde_json::to_writer_pretty(&mut *out, &baseline.setup)?;
    write!(out, ",\n\"observations\":")?;
    serde_json::to_writer_pretty(&mut *out, &baseline.observations)?;
    let (derived, metrics): (Vec<_>, Vec<_>) = metrics_by_name(&Vec::from_iter(runs))
        .into_iter()
        .partition(|(_, cells)| cells.iter().flatten().all(|own| own.is_derived()));
    write_list(out, "history", baseline.history.iter())?;
    write_list(out, "overview", metrics.iter().map(|(name, cells)| Overview::of(name, cells)))?;
    let line =
        |run: &RunRecord| RunLine { id: run.id.clone(), steps: run.steps, end: run.end.clone() };
    write_list(out, "runs", runs.iter().map(line))?;
    write_list(out, "reviewed", baseline.reviewed.iter())?;
    let bands = BTreeMap::from_iter(baseline.bands.iter().map(|band| (&band.metric, band)));
    let lines =
        metrics.iter().map(|(name, cells)| MetricLine::of(name, cells, bands.get(name).copied()));
    write_list(out, "metrics", lines)?;
    write!(out, ",\n\"derived_metrics\":{}", derived.len())?;
    write_list(out, "derived", derived.iter().map(|(name, cells)| DerivedLine::of(name, cells)))?;
    write!(out, ",\n\"batched_metrics\":{}", batched.len())?;
    write_list(out, "batches", batched.iter().map(BatchLine::of))?;
    write_list(out, "rules", baseline.rules.iter())
}

/// A list ends in `null`, so that every item has its comma and a new one touches no other line.
fn write_list(
    out: &mut dyn Write,
    key: &str,
    items: impl Iterator<Item = impl Serialize>,
) -> io::Result<()> {
    write!(out, ",\n\"{key}\":[")?;
    let mut line = Vec::new();
    for item in items {
        line.clear();
        line.push(b'\n');
        serde_json::to_writer(&mut line, &item)?;
        line.push(b',');
        out.write_all(&line)?;
    }
    write!(out, "\nnull]")
}

fn read_list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(list: D) -> Result<Vec<T>, D::Error> {
    Ok(Vec::<Option<T>>::deserialize(list)?.into_iter().flatten().collect())
}

impl Format2 {
    pub fn into_baseline(self) -> Result<Baseline, String> {
        require_run_count(self.run_count, self.runs.len())?;
        let Self { replayable, setup, observations, history, overview, reviewed, metrics, .. } =
            self;
        if !overview.iter().map(|line| &line.metric).eq(metrics.iter().map(|line| &line.metric)) {
            return Err("its `overview` and `metrics` list different metrics".to_owned());
        }
        let record =
            |RunLine { id, steps, end }| RunRecord { id, steps, end, ..RunRecord::default() };
        let mut runs = Vec::from_iter(self.runs.into_iter().map(record));
        let (mut bands, mut room) = (Vec::new(), MOST_SUMMARIES);
        for line in &metrics {
            let damaged = || format!("the numbers of `{}` are damaged", line.metric);
            line.enter(&mut runs, &mut room).ok_or_else(damaged)?;
            bands.extend(line.band().ok_or_else(damaged)?);
        }
        if self.derived.len() != self.derived_metrics {
            return Err("some of its derived metrics are missing".to_owned());
        }
        for line in &self.derived {
            let damaged = || format!("the numbers of `{}` are damaged", line.metric);
            line.enter(&mut runs, &mut room).ok_or_else(damaged)?;
        }
        bands.sort_by(|a, b| a.metric.cmp(&b.metric));
        let layout = BatchLayout::of(&runs);
        let unpack = |line: &BatchLine| {
            line.unpack(&layout, &mut room)
                .ok_or(format!("the batches of `{}` are damaged", line.metric))
        };
        let metrics: Vec<_> = self.batches.iter().map(unpack).collect::<Result<_, _>>()?;
        if metrics.len() != self.batched_metrics || metrics.is_empty() != (self.depth < 2) {
            return Err("some of its batches are missing".to_owned());
        }
        let batches =
            (self.depth > 1).then(|| Batches { size: usize::from(self.depth) - 1, metrics });
        Ok(Baseline {
            setup,
            history,
            replayable,
            observations,
            bands,
            rules: self.rules,
            batches,
            runs,
            reviewed,
        })
    }
}

impl Overview {
    fn of(name: &Arc<str>, cells: &[Option<&Metric>]) -> Self {
        let over_runs = |statistic, reduce: fn(&[f64]) -> f64| {
            let of_run = |metric: &&Metric| metric.summary(Window::WHOLE).get(statistic);
            let values = Vec::from_iter(cells.iter().flatten().filter_map(of_run));
            (!values.is_empty()).then(|| format!("{:.3e}", reduce(&values)).parse().ok())?
        };
        Self {
            metric: name.clone(),
            mean: over_runs(Statistic::Mean, mean),
            spread_between_runs: over_runs(Statistic::Mean, standard_deviation),
            spread_within_a_run: over_runs(Statistic::Spread, mean),
            values_per_step: over_runs(Statistic::Count, mean),
        }
    }
}

impl MetricLine {
    fn of(name: &Arc<str>, cells: &[Option<&Metric>], band: Option<&Band>) -> Self {
        let present = || cells.iter().flatten();
        let window_count = |cell: &Option<&Metric>| cell.map_or(0, |metric| metric.windows.len());
        let window = |window: usize| {
            let summaries = Vec::from_iter(present().filter_map(|own| own.windows.get(window)));
            let column =
                |slot| pack(&Vec::from_iter(summaries.iter().map(|own| own.slots()[slot])));
            (0..Summary::SLOTS).map(column).collect()
        };
        let percentiles = |band: &Band| {
            pack(&Vec::from_iter(band.bins.iter().flat_map(|bin| bin.unwrap_or([f64::NAN; 3]))))
        };
        let marks =
            Vec::from_iter(band.iter().flat_map(|band| &band.marks).map(|&own| f64::from(own)));
        Self {
            metric: name.clone(),
            window_counts: pack(&Vec::from_iter(
                cells.iter().map(|cell| window_count(cell) as f64),
            )),
            counts: pack(&Vec::from_iter(present().map(|metric| metric.count as f64))),
            digests: pack(&Vec::from_iter(present().map(|own| own.digest.unwrap_or(f64::NAN)))),
            windows: (0..cells.iter().map(window_count).max().unwrap_or(0)).map(window).collect(),
            band: band.map(|band| (band.width, band.bins.len(), percentiles(band))),
            marks: (marks.len() as u16, pack(&marks)),
        }
    }

    /// Gives the metric to each run that has it.
    fn enter(&self, runs: &mut [RunRecord], room: &mut usize) -> Option<()> {
        let window_counts = unpack(&self.window_counts, runs.len())?;
        let holders = runs.iter_mut().zip(window_counts).filter(|(_, windows)| *windows != 0.0);
        let holders = Vec::from_iter(holders.map(|(run, windows)| (run, windows as usize)));
        let mut columns = Vec::new();
        for (window, packed) in self.windows.iter().enumerate() {
            let reaching = holders.iter().filter(|(_, windows)| window < *windows).count();
            *room = room.checked_sub(reaching)?;
            let slots = packed.iter().map(|text| unpack(text, reaching));
            let slots: [Vec<f64>; Summary::SLOTS] =
                slots.collect::<Option<Vec<_>>>()?.try_into().ok()?;
            let summary = move |run| Summary::from_slots(std::array::from_fn(|at| slots[at][run]));
            columns.push((0..reaching).map(summary));
        }
        let counts = unpack(&self.counts, holders.len())?;
        let digests = unpack(&self.digests, holders.len())?;
        for (((run, windows), count), digest) in holders.into_iter().zip(counts).zip(digests) {
            let windows = columns.get_mut(..windows)?.iter_mut().map(Iterator::next);
            let (name, windows) = (self.metric.clone(), windows.collect::<Option<_>>()?);
            let digest = Some(digest).filter(|own| !own.is_nan());
            run.metrics.push(Metric { digest, ..Metric::new(name, count as u64, windows) });
        }
        Some(())
    }

    /// `None` if it is damaged.
    fn band(&self) -> Option<Option<Band>> {
        let Some((width, count, packed)) = &self.band else { return Some(None) };
        let values = unpack(packed, 3 * usize::from(u8::try_from(*count).ok()?))?;
        let bins =
            values.as_chunks().0.iter().map(|bin: &[f64; 3]| (!bin[0].is_nan()).then_some(*bin));
        let marks =
            unpack(&self.marks.1, self.marks.0.into())?.iter().map(|&own| own as u16).collect();
        Some(Some(Band { metric: self.metric.clone(), width: *width, bins: bins.collect(), marks }))
    }
}
