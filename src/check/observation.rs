//! The `Observation` trait.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::findings::Findings;
use super::training::Training;
use crate::capture::Scheduled;
use crate::sim::{Outcome, Schedule};

/// A bound on a metric, learned from approved runs and stored in the baseline as JSON.
///
/// Healthy runs cross such bounds too. Each crossing goes to the handlers, and the number of them
/// is compared with the approved runs; one alone fails nothing. The bound is learned from
/// training runs of its own, so that no run is counted against a bound that it helped to set.
///
/// The baseline keeps its fields before and after learning. If the test later gives it other
/// fields, that is an error until the baseline is recorded again.
///
/// ```
/// use serde::{Deserialize, Serialize};
/// use simwarden::observations::Training;
/// use simwarden::{Observation, Outcome};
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
///     fn learn(&mut self, training: &Training) -> Outcome {
///         self.0 = 2.0 * training.mean();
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
    fn learn(&mut self, training: &Training) -> Outcome;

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

    fn learn(&mut self, training: &Training) -> Outcome {
        self.inner.learn(training)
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
    /// Its fields as the test gives them, as JSON.
    fn untrained(&self) -> Option<serde_json::Value>;
    /// What it learns from `training`, as JSON.
    fn learned(&self, training: &Training) -> Outcome<serde_json::Value>;
    fn restored(&self, stored: &serde_json::Value) -> Outcome<Box<dyn AnyObservation>>;
    fn check(&self, values: &[f64], agents: &[Option<u64>], out: &mut Findings);
}

impl<O: Observation> AnyObservation for O {
    fn untrained(&self) -> Option<serde_json::Value> {
        serde_json::to_value(self).ok()
    }

    fn learned(&self, training: &Training) -> Outcome<serde_json::Value> {
        let mut taught = self.clone();
        taught.learn(training)?;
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
