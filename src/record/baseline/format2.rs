//! Baselines of format 2: a part for people to read, then each metric's numbers on a line of its own.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

use super::approved::{ApprovalNote, Baseline, require_run_count};
use super::packing::PackedLine;
use super::{batch_lines, derived_lines, metric_lines};
use crate::capture::{Metric, Statistic, Window};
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
    metrics: Vec<PackedLine>,
    /// The length of `derived`, so that a lost line is noticed.
    derived_metrics: usize,
    #[serde(deserialize_with = "read_list")]
    derived: Vec<PackedLine>,
    #[serde(deserialize_with = "read_list")]
    batches: Vec<PackedLine>,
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
    let lines = metrics
        .iter()
        .map(|(name, cells)| metric_lines::pack(name, cells, bands.get(name).copied()));
    write_list(out, "metrics", lines)?;
    write!(out, ",\n\"derived_metrics\":{}", derived.len())?;
    write_list(
        out,
        "derived",
        derived.iter().map(|(name, cells)| derived_lines::pack(name, cells)),
    )?;
    write!(out, ",\n\"batched_metrics\":{}", batched.len())?;
    write_list(out, "batches", batched.iter().map(batch_lines::pack))?;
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
        if !overview.iter().map(|line| &line.metric).eq(metrics.iter().map(|line| &line.0)) {
            return Err("its `overview` and `metrics` list different metrics".to_owned());
        }
        let record =
            |RunLine { id, steps, end }| RunRecord { id, steps, end, ..RunRecord::default() };
        let mut runs = Vec::from_iter(self.runs.into_iter().map(record));
        let (mut bands, mut room) = (Vec::new(), MOST_SUMMARIES);
        for line in &metrics {
            let damaged = || format!("the numbers of `{}` are damaged", line.0);
            bands.extend(metric_lines::enter(line, &mut runs, &mut room).ok_or_else(damaged)?);
        }
        if self.derived.len() != self.derived_metrics {
            return Err("some of its derived metrics are missing".to_owned());
        }
        for line in &self.derived {
            let damaged = || format!("the numbers of `{}` are damaged", line.0);
            derived_lines::enter(line, &mut runs, &mut room).ok_or_else(damaged)?;
        }
        bands.sort_by(|a, b| a.metric.cmp(&b.metric));
        let layout = BatchLayout::of(&runs);
        let unpack = |line: &PackedLine| {
            batch_lines::unpack(line, &layout, &mut room)
                .ok_or(format!("the batches of `{}` are damaged", line.0))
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
