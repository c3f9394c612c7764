//! Where the mean of one number per run lies.

use std::ops::RangeInclusive;

use crate::Error;
use crate::capture::{Metric, Statistic};
use crate::error::require;
use crate::judge::Budget;
use crate::record::tolerance::Tolerance;
use crate::record::{RunRecord, metric_names};
use crate::stats::describe::{mean, standard_deviation, standard_error};
use crate::stats::tails::student_above;
use crate::stats::{Alternative, binomial};
use crate::verdict::Signal;

/// Each run's whole-run mean of a metric, or share of a category. NaN where a run has none.
pub(super) fn means(runs: &[RunRecord], metric: &str) -> Vec<f64> {
    runs.iter().map(|run| run.get(metric, Statistic::Mean).unwrap_or(f64::NAN)).collect()
}

pub(super) fn require_metric(
    arms: &[&[RunRecord]],
    source: &str,
    is_exact: bool,
) -> Result<(), Error> {
    let names = metric_names(arms.iter().copied().flatten());
    require!(
        names.iter().any(|name| if is_exact {
            **name == *source
        } else {
            Metric::comes_from(name, source)
        }),
        "there is no metric `{source}`; the metrics are: {}",
        names.join(", ")
    );
    Ok(())
}

impl Tolerance {
    pub(super) fn around(self, size: f64) -> Result<f64, Error> {
        let (Self::Absolute(given) | Self::Relative(given)) = self;
        require!(given > 0.0 && given.is_finite(), "a margin must be above 0, not {given}");
        Ok(if matches!(self, Self::Relative(_)) { given * size.abs() } else { given })
    }
}

/// A sample of one finite number per run.
pub(super) struct Sample {
    values: Vec<f64>,
    pub mean: f64,
    error: f64,
    skewness: f64,
    /// Whether the values are outcomes of 0 or 1.
    is_binary: bool,
}

impl Sample {
    pub fn new(values: Vec<f64>) -> Self {
        let (centre, count) = (mean(&values), values.len() as f64);
        let spread = if values.len() > 1 { standard_deviation(&values) } else { 0.0 };
        let skewness =
            values.iter().map(|value| ((value - centre) / spread).powi(3)).sum::<f64>() / count;
        Self { mean: centre, error: standard_error(&values), skewness, values, is_binary: false }
    }

    /// The same for what runs gave. Differences of runs that happen to be 0 or 1 could have been -1.
    pub fn of_outcomes(values: Vec<f64>) -> Self {
        let is_binary = values.iter().all(|&value| value == 0.0 || value == 1.0);
        Self { is_binary, ..Self::new(values) }
    }

    pub fn is_all_zero(&self) -> bool {
        self.values.iter().all(|&value| value == 0.0)
    }

    /// The p-value for "the true mean lies beyond `limit`", upwards if `side` is 1 and downwards if -1.
    pub fn p_beyond(&self, limit: f64, side: f64) -> f64 {
        if !limit.is_finite() || self.error == 0.0 {
            return if side * (self.mean - limit) > 0.0 { 0.0 } else { 1.0 };
        }
        let count = self.values.len() as f64;
        let t = side * (self.mean - limit) / self.error;
        // Skew makes t too bold on one side. Hall's transformation (1992) mends that; on the other
        // side plain t is the more careful.
        let lean = side * self.skewness / count.sqrt();
        let corrected = t + lean * t * t / 3.0 + lean * lean * t * t * t / 27.0 + lean / 6.0;
        student_above(t.min(corrected), count - 1.0)
    }

    /// Green if the mean is shown to lie in `range`, at the `miss` level, and red if it is shown to
    /// lie outside, on this budget. Outcomes of 0 or 1 get exact binomial tests.
    pub fn place(
        &self,
        range: &RangeInclusive<f64>,
        budget: Budget,
        miss: f64,
        is_exact: bool,
    ) -> Signal {
        let (low, high) = (*range.start(), *range.end());
        if is_exact {
            return if self.values.iter().all(|value| range.contains(value)) {
                Signal::Green
            } else {
                Signal::Red
            };
        }
        let p = |limit: f64, side: f64| {
            let ones = self.values.iter().sum::<f64>() as u64;
            let alternative = if side > 0.0 { Alternative::Greater } else { Alternative::Less };
            let exact = self
                .is_binary
                .then(|| binomial(ones, self.values.len() as u64, limit, alternative).ok())
                .flatten();
            exact.map_or_else(|| self.p_beyond(limit, side), |test| test.p_value)
        };
        let [above, below] = budget.split_in().map(Budget::spend);
        match () {
            () if p(high, 1.0) <= above || p(low, -1.0) <= below => Signal::Red,
            () if p(low, 1.0).max(p(high, -1.0)) <= miss => Signal::Green,
            () => Signal::Amber,
        }
    }

    /// The mean with about a 95% interval.
    pub fn describe(&self) -> String {
        use crate::report::numbers::digits;
        format!("{} (give or take {})", digits(self.mean, 4), digits(2.0 * self.error, 2))
    }
}
