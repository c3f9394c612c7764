//! What a baseline was recorded with, and how that differs from what a test has now.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::time_scale::TimeScale;
use super::tolerance::Tolerance;

/// All that must stay the same for runs to be comparable, and what the command line remembers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Setup {
    /// The most steps of a run. Another program's runs have no such limit.
    #[serde(skip_serializing_if = "is_default")]
    pub steps: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub seed_set: u64,
    #[serde(rename = "deterministic", skip_serializing_if = "is_default")]
    pub is_deterministic: bool,
    /// Each tracker's schedule.
    #[serde(skip_serializing_if = "is_default")]
    pub trackers: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub observations: BTreeMap<String, ObservationSetup>,
    #[serde(skip_serializing_if = "is_default")]
    pub rate: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub tolerances: BTreeMap<String, Tolerance>,
    /// How files were read. The importer gives the entries their meaning.
    #[serde(skip_serializing_if = "is_default")]
    pub reading: BTreeMap<String, String>,
}

/// An observation as the test states it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ObservationSetup {
    pub schedule: String,
    /// Its fields before it has learned anything. Format 1 did not keep them.
    pub untrained: Option<serde_json::Value>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// One way in which two setups differ.
#[derive(Debug)]
pub(crate) struct SetupChange {
    pub what: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl SetupChange {
    pub fn new(what: String, before: impl ToString, after: impl ToString) -> Self {
        Self { what, before: Some(before.to_string()), after: Some(after.to_string()) }
    }
}

impl fmt::Display for SetupChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.what, &self.before, &self.after) {
            (what, Some(then), Some(now)) => write!(f, "`{what}` went from {then} to {now}"),
            (what, None, _) => write!(f, "`{what}` is new"),
            (what, _, None) => write!(f, "`{what}` is no longer in the test"),
        }
    }
}

impl Setup {
    /// The tracker name under which observations' violations are counted.
    pub const VIOLATIONS: &str = "violations";

    /// The metric that counts an observation's violations.
    pub fn violations_of(observation: &str) -> String {
        format!("{}={observation}", Self::VIOLATIONS)
    }

    /// The times that the steps of imported runs stand for, unless they are the same.
    pub fn time_scale(&self) -> Option<TimeScale> {
        serde_json::from_str(self.reading.get(TimeScale::KEY)?).ok()
    }

    /// How `now` differs from this.
    pub fn changes_to(&self, now: &Self) -> Vec<SetupChange> {
        let (mut before, after) = (self.entries(), now.entries());
        let mut changes = Vec::new();
        for (what, now) in after {
            let before = before.remove(&what);
            if before.as_ref() != Some(&now) {
                changes.push(SetupChange { what, before, after: Some(now) });
            }
        }
        for (name, then) in &self.observations {
            let now = now.observations.get(name).and_then(|now| now.untrained.as_ref());
            if let Some((then, now)) = then.untrained.as_ref().zip(now).filter(|(a, b)| a != b) {
                changes.push(SetupChange::new(format!("observation {name}"), then, now));
            }
        }
        let gone = |(what, then)| SetupChange { what, before: Some(then), after: None };
        before.into_iter().map(gone).chain(changes).collect()
    }

    /// Each setting by name, as a message shows it.
    fn entries(&self) -> BTreeMap<String, String> {
        let mut all = self.reading.clone();
        // What the importer guessed shows in the metrics and points.
        all.retain(|key, _| !key.starts_with("guess ") && !key.starts_with("found "));
        let mut add = |what: String, value: String| _ = all.insert(what, value);
        self.steps.iter().for_each(|steps| add("steps".to_owned(), steps.to_string()));
        self.rate.iter().for_each(|rate| add("rate".to_owned(), rate.to_string()));
        add("seed set".to_owned(), self.seed_set.to_string());
        add("deterministic".to_owned(), self.is_deterministic.to_string());
        self.trackers.iter().for_each(|(name, when)| add(format!("tracker {name}"), when.clone()));
        for (name, observation) in &self.observations {
            add(format!("observation {name}"), observation.schedule.clone());
        }
        for (name, size) in &self.tolerances {
            add(format!("tolerance {name}"), size.to_string());
        }
        all
    }
}
