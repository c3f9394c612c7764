//! The values that observations learn from.

use crate::capture::Moments;
use crate::sim::{Outcome, stable_hash};

/// The finite values that a metric took in the training runs, in bounded memory.
///
/// The count, mean, standard deviation and extremes are exact. Quantiles come from a uniform
/// sample of up to 20,000 values.
#[derive(Clone, Debug, Default)]
pub struct Training {
    moments: Moments,
    /// Values with random priorities. The lowest priorities are a uniform sample of any union.
    lottery: Vec<(u64, f64)>,
    cutoff: Option<u64>,
    ticket: u64,
    sample: Vec<f64>,
}

impl Training {
    const SAMPLE: usize = 20_000;

    /// A training on these values, for a unit test of an observation. One of them must be finite.
    pub fn of(values: &[f64]) -> Outcome<Self> {
        let mut training = Self::default();
        training.add(values);
        training.close();
        if training.count() == 0 {
            Err("there is no finite value to learn from".into())
        } else {
            Ok(training)
        }
    }

    /// How many values there were. Never 0.
    pub fn count(&self) -> u64 {
        self.moments.count
    }

    /// Their mean.
    pub fn mean(&self) -> f64 {
        self.moments.mean
    }

    /// Their standard deviation.
    pub fn std_dev(&self) -> f64 {
        self.moments.spread
    }

    /// The smallest.
    pub fn min(&self) -> f64 {
        self.moments.min
    }

    /// The largest.
    pub fn max(&self) -> f64 {
        self.moments.max
    }

    /// The smallest sampled value that at least this share of the sample does not exceed.
    pub fn quantile(&self, share: f64) -> f64 {
        let rank = (share * self.sample.len() as f64).ceil() as usize;
        self.sample[rank.clamp(1, self.sample.len()) - 1]
    }

    /// The sample, in ascending order.
    pub fn sample(&self) -> &[f64] {
        &self.sample
    }

    pub(crate) fn for_run(seed: u64) -> Self {
        Self { ticket: stable_hash(&seed.to_le_bytes()), ..Self::default() }
    }

    pub(crate) fn add(&mut self, values: &[f64]) {
        let finite: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
        self.moments
            .merge(&Moments::of(&finite, &[finite.len()], &mut Vec::new()).unwrap_or_default());
        for value in finite {
            // Knuth's MMIX generator. Only the order of its high bits matters here.
            self.ticket =
                self.ticket.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            self.enter((self.ticket, value));
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.moments.merge(&other.moments);
        other.lottery.iter().for_each(|&entry| self.enter(entry));
    }

    /// Makes the sample ready to read.
    pub(crate) fn close(&mut self) {
        self.draw();
        self.sample = self.lottery.iter().map(|entry| entry.1).collect();
        self.sample.sort_by(f64::total_cmp);
    }

    fn enter(&mut self, entry: (u64, f64)) {
        if self.cutoff.is_none_or(|cutoff| entry.0 < cutoff) {
            self.lottery.push(entry);
            if self.lottery.len() >= 2 * Self::SAMPLE {
                self.draw();
            }
        }
    }

    fn draw(&mut self) {
        if self.lottery.len() > Self::SAMPLE {
            self.cutoff =
                Some(self.lottery.select_nth_unstable_by_key(Self::SAMPLE, |entry| entry.0).1.0);
            self.lottery.truncate(Self::SAMPLE);
        }
    }
}
