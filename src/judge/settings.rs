//! The judge's settings, and the comparison of two finished sets of runs.

use std::collections::BTreeMap;

use super::table::{RUN_LENGTH, Row, mean_of_present, typical_size};
use super::{Look, Pairing, Reason, Signal, Verdict};
use crate::Error;
use crate::capture::{Metric, Statistic, Summary};
use crate::error::require;
use crate::record::{Baseline, RunRecord};

/// A change in a metric that is too small to matter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// In the metric's own units. For a category, that is its share of all values.
    Absolute(f64),
    /// As a share of the metric's size: 0.01 is 1%. It covers the number of values too, such as
    /// the size of a population.
    Relative(f64),
}

/// Judges runs that have already been made. A [`Tester`](crate::Tester) has one of its own.
#[derive(Clone, Debug)]
pub struct Judge {
    pub(crate) rate: f64,
    /// How many comparisons share the rate equally.
    pub(crate) parts: usize,
    pub(crate) tolerances: Vec<(String, Tolerance)>,
    /// Metrics left out of every comparison.
    pub(crate) ignored: Vec<String>,
    /// Whether any difference between twins is a change.
    pub(crate) is_exact: bool,
}

impl Default for Judge {
    fn default() -> Self {
        Self { rate: 0.001, parts: 1, tolerances: Vec::new(), ignored: Vec::new(), is_exact: false }
    }
}

impl Judge {
    /// A judge with a false-alarm rate of 0.1%.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the highest chance of a red for a model that has not changed.
    pub fn rate(self, rate: f64) -> Self {
        Self { rate, ..self }
    }

    /// Lets a metric, or every metric of a tracker, move this far without counting as changed.
    pub fn tolerance(mut self, metric: &str, tolerance: Tolerance) -> Self {
        self.tolerances.push((metric.to_owned(), tolerance));
        self
    }

    /// Declares that the model uses no randomness, so any difference between twins is a change.
    pub fn deterministic(self) -> Self {
        Self { is_exact: true, ..self }
    }

    /// Compares runs with approved ones: pair by pair where seeds and parameters match, and as two
    /// samples where they do not. If seeds match and some approved ones are absent, the verdict is
    /// amber at best, since a run that crashes may leave nothing behind.
    pub fn compare(
        &self,
        name: &str,
        baseline: &Baseline,
        runs: Vec<RunRecord>,
    ) -> Result<Verdict, Error> {
        let mut verdict = self.compare_whole(name, baseline, runs)?;
        verdict.note_absent(baseline);
        Ok(verdict)
    }

    /// The same for runs of which none can have been lost.
    pub(crate) fn compare_whole(
        &self,
        name: &str,
        baseline: &Baseline,
        runs: Vec<RunRecord>,
    ) -> Result<Verdict, Error> {
        self.validate()?;
        self.require_tolerated_metrics(&baseline.runs)?;
        let mut verdict = Verdict::of_finished_runs(name, self.rate, runs)?;
        let comparison = require_same_metrics(&baseline.runs, &verdict.runs).and_then(|()| {
            let pairing = Pairing::with(baseline, &verdict.runs);
            self.require_enough(&pairing, self.rate)?;
            Ok(self.look(&pairing, Look::last(1.0)))
        });
        match comparison {
            Ok(comparison) => comparison.enter(&mut verdict),
            // Crashes can leave too little to compare, and they are the news.
            Err(_) if verdict.signal == Signal::Red => return Ok(verdict),
            Err(error) => return Err(error),
        }
        verdict.enter_suspects(self.suspects(Some(baseline), &verdict.runs));
        verdict.note_unapproved(baseline);
        Ok(verdict)
    }

    /// Ranks runs by how odd each is among those with similar parameters, with no baseline.
    /// The verdict is amber, since nothing was checked, or red if a run crashed or broke a fact.
    pub fn rank(&self, name: &str, runs: Vec<RunRecord>) -> Result<Verdict, Error> {
        let least = super::suspects::LEAST_RUNS;
        require!(runs.len() >= least, "ranking needs {least} runs, and there are {}", runs.len());
        let mut verdict = Verdict::of_finished_runs(name, self.rate, runs)?;
        verdict.enter_suspects(self.suspects(None, &verdict.runs));
        verdict.escalate(Reason::Ranked);
        Ok(verdict)
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let rate = self.rate;
        require!(
            (1e-6..=0.2).contains(&rate),
            "the false-alarm rate must be from 0.000001 to 0.2, not {rate}"
        );
        for (metric, Tolerance::Absolute(size) | Tolerance::Relative(size)) in &self.tolerances {
            require!(
                size.is_finite() && *size >= 0.0,
                "the tolerance of `{metric}` must be finite and not negative"
            );
        }
        Ok(())
    }

    pub(crate) fn require_tolerated_metrics(&self, runs: &[RunRecord]) -> Result<(), Error> {
        for (source, _) in &self.tolerances {
            let mut metrics = runs.iter().flat_map(|run| &run.metrics);
            require!(
                source == RUN_LENGTH
                    || metrics.any(|metric| Metric::comes_from(&metric.name, source)),
                "there is a tolerance for `{source}`, which is no metric; the metrics are: {}",
                super::table::metric_names(runs.iter()).join(", ")
            );
        }
        Ok(())
    }

    /// How far a statistic of a metric may move, given its summaries in some runs.
    pub(super) fn slack(&self, row: &Row, statistic: Statistic, summaries: &[Summary]) -> f64 {
        let Some(tolerance) = self.tolerance_of(&row.name) else { return 0.0 };
        // A category's tolerance is about its share, and these statistics are in numbers of values.
        let is_counted = row.is_category && statistic != Statistic::Mean;
        let population =
            |summary: &Summary| summary.raw(Statistic::Count) / summary.raw(Statistic::Mean);
        match tolerance {
            _ if statistic == Statistic::Missing => 0.0,
            Tolerance::Absolute(share) if is_counted => {
                share * mean_of_present(summaries.iter().map(population))
            }
            Tolerance::Relative(share) if is_counted => {
                share * typical_size(summaries, Statistic::Count)
            }
            Tolerance::Absolute(slack) => {
                if statistic.has_units() {
                    slack
                } else {
                    0.0
                }
            }
            Tolerance::Relative(share) => share * typical_size(summaries, statistic),
        }
    }

    pub(crate) fn tolerance_of(&self, metric: &str) -> Option<Tolerance> {
        let applying =
            self.tolerances.iter().filter(|(source, _)| Metric::comes_from(metric, source));
        applying.max_by_key(|(source, _)| source.len()).map(|&(_, tolerance)| tolerance)
    }

    /// One comparison's part of the false-alarm rate.
    pub(crate) fn level(&self) -> f64 {
        self.rate / self.parts as f64
    }

    /// The p-value at or below which a change that is not red is amber.
    pub(crate) fn amber_level(&self) -> f64 {
        (2.0 * self.rate).max(0.01) / self.parts as f64
    }
}

/// A metric that every run of one side has, and no run of the other, cannot be compared.
pub(super) fn require_same_metrics(approved: &[RunRecord], new: &[RunRecord]) -> Result<(), Error> {
    let mut counts: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
    for (side, runs) in [approved, new].into_iter().enumerate() {
        for metric in runs.iter().flat_map(|run| &run.metrics) {
            // Categories may come and go, so long as their column is there.
            counts.entry(metric.source()).or_default()[side] += 1;
        }
    }
    require!(!counts.is_empty(), "the runs have no metrics to compare");
    for (name, [in_approved, in_new]) in counts {
        require!(
            in_new > 0 || in_approved < approved.len(),
            "`{name}` is in the baseline and not in the new runs"
        );
        require!(
            in_approved > 0 || in_new < new.len(),
            "`{name}` is in the new runs and not in the baseline"
        );
    }
    Ok(())
}
