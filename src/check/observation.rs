//! The `Observation` trait, and the values that observations learn from.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Findings;
use crate::capture::{Moments, Scheduled};
use crate::sim::{Outcome, Schedule, stable_hash};

/// A bound on a metric, learned from approved runs and stored in the baseline as JSON.
///
/// Healthy runs cross such bounds too. Each crossing goes to the handlers, and the number of them
/// is compared with the approved runs; one alone fails nothing. The bound is learned from
/// training runs of its own, so that no run is counted against a bound that it helped to set.
///
/// ```
/// use serde::{Deserialize, Serialize};
/// use simwarden::{Captured, Observation, Outcome};
///
/// #[derive(Clone, Default, Serialize, Deserialize)]
/// struct BelowTwiceTheMean(f64);
///
/// impl Observation for BelowTwiceTheMean {
///     fn name(&self) -> String {
///         "price below twice its mean".into()
///     }
///
///     fn metric(&self) -> &str {
///         "price"
///     }
///
///     fn learn(&mut self, captured: &Captured) -> Outcome {
///         self.0 = 2.0 * captured.mean();
///         Ok(())
///     }
///
///     fn allows(&self, value: f64) -> bool {
///         value < self.0
///     }
///
///     fn expected(&self) -> String {
///         format!("less than {}", self.0)
///     }
/// }
/// ```
pub trait Observation: Serialize + DeserializeOwned + Clone + Send + Sync + 'static {
    /// The name that its violations, and its entry in the baseline, go by.
    fn name(&self) -> String;

    /// The metric that it bounds: a tracker's name, or `tracker.field`.
    fn metric(&self) -> &str;

    /// Sets the bound from the training runs.
    fn learn(&mut self, captured: &Captured) -> Outcome;

    /// Whether a value is within the bound. A missing value comes as NaN.
    fn allows(&self, value: f64) -> bool;

    /// The bound in words, for violations.
    fn expected(&self) -> String;

    /// At which of its tracker's steps it learns and checks. The default is all of them.
    fn schedule(&self) -> Schedule {
        Schedule::default()
    }

    /// The same observation on another schedule.
    fn at(self, schedule: Schedule) -> impl Observation {
        Scheduled { inner: self, schedule }
    }
}

impl<O: Observation> Observation for Scheduled<O> {
    fn name(&self) -> String {
        self.inner.name()
    }

    fn metric(&self) -> &str {
        self.inner.metric()
    }

    fn learn(&mut self, captured: &Captured) -> Outcome {
        self.inner.learn(captured)
    }

    fn allows(&self, value: f64) -> bool {
        self.inner.allows(value)
    }

    fn expected(&self) -> String {
        self.inner.expected()
    }

    fn schedule(&self) -> Schedule {
        self.schedule.clone()
    }
}

// Only what was learned is stored. The schedule is always taken from the test.
impl<O: Serialize> Serialize for Scheduled<O> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.inner.serialize(serializer)
    }
}

impl<'de, O: Deserialize<'de>> Deserialize<'de> for Scheduled<O> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { inner: O::deserialize(deserializer)?, schedule: Schedule::default() })
    }
}

/// An [`Observation`] of any type.
pub(crate) trait AnyObservation: Send + Sync {
    /// What it learns from `captured`, as JSON.
    fn learned(&self, captured: &Captured) -> Outcome<serde_json::Value>;
    fn restored(&self, stored: &serde_json::Value) -> Outcome<Box<dyn AnyObservation>>;
    fn check(&self, values: &[f64], agents: &[Option<u64>], out: &mut Findings);
}

impl<O: Observation> AnyObservation for O {
    fn learned(&self, captured: &Captured) -> Outcome<serde_json::Value> {
        let mut taught = self.clone();
        taught.learn(captured)?;
        Ok(serde_json::to_value(taught)?)
    }

    fn restored(&self, stored: &serde_json::Value) -> Outcome<Box<dyn AnyObservation>> {
        Ok(Box::new(O::deserialize(stored)?))
    }

    fn check(&self, values: &[f64], agents: &[Option<u64>], out: &mut Findings) {
        let expected = std::fmt::from_fn(|f| f.write_str(&self.expected()));
        for (&value, &agent) in values.iter().zip(agents) {
            if !self.allows(value) {
                out.turn_to(agent, 0);
                out.violation(value, &expected);
            }
        }
        out.turn_to(None, 0);
    }
}

/// The finite values that a metric took in the training runs, in bounded memory.
///
/// The count, mean, standard deviation and extremes are exact. Quantiles come from a uniform
/// sample of up to 20,000 values.
#[derive(Clone, Debug, Default)]
pub struct Captured {
    moments: Moments,
    /// Values with random priorities. The lowest priorities are a uniform sample of any union.
    lottery: Vec<(u64, f64)>,
    cutoff: Option<u64>,
    ticket: u64,
    sample: Vec<f64>,
}

impl Captured {
    const SAMPLE: usize = 20_000;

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
