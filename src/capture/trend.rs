//! Whether a metric's high values come early or late in a window.

use super::calendar::Steps;

/// The covariance of a value with the step number, over some steps.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Trend {
    count: f64,
    mean_step: f64,
    mean_value: f64,
    step_variance: f64,
    covariance: f64,
}

impl Trend {
    /// Of a value at each of these steps.
    pub fn of(steps: &[u64], values: &[f64]) -> Self {
        let (Some(&first_step), Some(&first_value)) = (steps.first(), values.first()) else {
            return Self::default();
        };
        // Sums are taken from the first point, which keeps their digits, and as shares, which keeps
        // them in range.
        let (share, mut sums) = (1.0 / steps.len() as f64, [0.0; 4]);
        for (&step, value) in steps.iter().zip(values) {
            let (step, value) = ((step - first_step) as i64 as f64, (value - first_value) * share);
            sums = [sums[0] + step, sums[1] + value, sums[2] + step * step, sums[3] + step * value];
        }
        let step = sums[0] * share;
        Self {
            count: steps.len() as f64,
            mean_step: first_step as f64 + step,
            mean_value: first_value + sums[1],
            step_variance: sums[2] * share - step * step,
            covariance: sums[3] - step * sums[1],
        }
    }

    /// Of counts at these steps, from their total and the sum of each times its distance from the first step.
    pub fn of_counts(steps: &Steps, total: f64, products: f64) -> Self {
        let count = steps.count as f64;
        let (step, mean_value) = (steps.sums[0] / count, total / count);
        Self {
            count,
            mean_step: steps.first as f64 + step,
            mean_value,
            step_variance: steps.sums[1] / count - step * step,
            covariance: products / count - step * mean_value,
        }
    }

    pub fn merge(&mut self, other: &Self) {
        if self.count == 0.0 {
            *self = *other;
        } else if other.count > 0.0 {
            self.count += other.count;
            let weight = other.count / self.count;
            let (steps, values) =
                (other.mean_step - self.mean_step, other.mean_value - self.mean_value);
            let mix = |own: f64, theirs: f64, gap: f64| {
                own + weight * (theirs - own) + weight * (1.0 - weight) * steps * gap
            };
            self.step_variance = mix(self.step_variance, other.step_variance, steps);
            self.covariance = mix(self.covariance, other.covariance, values);
            self.mean_step += weight * steps;
            self.mean_value += weight * values;
        }
    }

    /// The fitted rise over one standard deviation of the steps. NaN for a single step.
    pub fn rise(&self) -> f64 {
        if self.count > 1.0 { self.covariance / self.step_variance.sqrt() } else { f64::NAN }
    }
}
