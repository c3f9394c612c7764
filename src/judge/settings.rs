//! The judge's settings.

use super::budget::Budget;
use crate::Error;
use crate::capture::Metric;
use crate::error::require;
use crate::record::tolerance::Tolerance;
use crate::record::{RUN_LENGTH, RunRecord, metric_names};

/// Judges runs that have already been made. A [`Tester`](crate::Tester) has one of its own.
#[derive(Clone, Debug)]
pub struct Judge {
    pub(crate) rate: f64,
    pub(crate) tolerances: Vec<(String, Tolerance)>,
    /// Metrics left out of every comparison.
    pub(crate) ignored: Vec<String>,
    /// Whether any difference between twins is a change.
    pub(crate) is_exact: bool,
    /// Whether metrics are the columns of files, which cannot come and go by chance as events do.
    pub(crate) reads_columns: bool,
}

impl Default for Judge {
    fn default() -> Self {
        Self {
            rate: 0.001,
            tolerances: Vec::new(),
            ignored: Vec::new(),
            is_exact: false,
            reads_columns: false,
        }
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

    /// The whole false-alarm rate, to be divided among all that can turn one verdict red.
    pub(crate) fn budget(&self) -> Budget {
        Budget::whole(self.rate)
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
            let mut metrics = runs.iter().flat_map(RunRecord::all_metrics);
            require!(
                source == RUN_LENGTH
                    || metrics.any(|metric| Metric::comes_from(&metric.name, source)),
                "there is a tolerance for `{source}`, which is no metric; the metrics are: {}",
                metric_names(runs.iter()).join(", ")
            );
        }
        Ok(())
    }

    pub(crate) fn ignores(&self, metric: &str) -> bool {
        self.ignored.iter().any(|name| name == metric || Metric::is_category_of(metric, name))
    }

    pub(crate) fn tolerance_of(&self, metric: &str) -> Option<Tolerance> {
        let applying =
            self.tolerances.iter().filter(|(source, _)| Metric::comes_from(metric, source));
        applying.max_by_key(|(source, _)| source.len()).map(|&(_, tolerance)| tolerance)
    }
}
