//! The built-in observations.

use serde::{Deserialize, Serialize};

use super::observation::Observation;
use super::training::Training;
use crate::sim::{Outcome, fits_single, float_noise, round_within, single_noise};

/// A metric stays within `k` standard deviations of its mean. MASTER's rule has `k` = 2.
pub fn std_devs(metric: &str, k: f64) -> impl Observation + use<> {
    LearnedBand::new(metric, BandRule::StdDevs(k))
}

/// A metric stays between the smallest and largest values seen in training.
pub fn observed_range(metric: &str) -> impl Observation + use<> {
    LearnedBand::new(metric, BandRule::Range)
}

/// A metric stays between two of its quantiles, such as 0.01 and 0.99.
pub fn quantile_band(metric: &str, low: f64, high: f64) -> impl Observation + use<> {
    LearnedBand::new(metric, BandRule::Quantiles(low, high))
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum BandRule {
    StdDevs(f64),
    Range,
    Quantiles(f64, f64),
}

#[derive(Clone, Serialize, Deserialize)]
struct LearnedBand {
    metric: String,
    rule: BandRule,
    low: f64,
    high: f64,
}

impl LearnedBand {
    fn new(metric: &str, rule: BandRule) -> Self {
        Self { metric: metric.to_owned(), rule, low: 0.0, high: 0.0 }
    }
}

impl Observation for LearnedBand {
    fn name(&self) -> String {
        match self.rule {
            BandRule::StdDevs(k) => format!("{} within {k} sd", self.metric),
            BandRule::Range => format!("{} within its range", self.metric),
            BandRule::Quantiles(low, high) => {
                format!("{} within quantiles {low}-{high}", self.metric)
            }
        }
    }

    fn metric(&self) -> &str {
        &self.metric
    }

    fn learn(&mut self, training: &Training) -> Outcome {
        let (mean, std_dev) = (training.mean(), training.std_dev());
        let (low, high) = match self.rule {
            BandRule::StdDevs(k) if k > 0.0 && k.is_finite() => {
                (mean - k * std_dev, mean + k * std_dev)
            }
            BandRule::StdDevs(_) => {
                return Err("the number of standard deviations must be positive".into());
            }
            BandRule::Range => (training.min(), training.max()),
            BandRule::Quantiles(low, high) if 0.0 <= low && low < high && high <= 1.0 => {
                (training.quantile(low), training.quantile(high))
            }
            BandRule::Quantiles(..) => return Err("quantiles must rise from 0 to 1".into()),
        };
        // Without this margin, the violations of a constant metric would count its rounding errors.
        let size = low.abs().max(high.abs()).min(f64::MAX);
        // Counts fit an f32 too, and for them a difference of 1 is real.
        let may_be_single = training.sample().iter().copied().all(fits_single);
        let margin = float_noise(size).max(if may_be_single {
            single_noise(size, std_dev).min(0.5)
        } else {
            0.0
        });
        (self.low, self.high) = ((low - margin).max(f64::MIN), (high + margin).min(f64::MAX));
        Ok(())
    }

    fn allows(&self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    fn expected(&self) -> String {
        let short = |bound| round_within(bound, 1e-4 * (self.high - self.low));
        format!("{} to {}", short(self.low), short(self.high))
    }
}
