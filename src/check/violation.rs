//! What a failed check reports, and how failures are counted.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::sim::RunId;

/// The two kinds of check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckKind {
    /// A [`Fact`](crate::Fact). One violation turns the test red.
    Fact,
    /// An [`Observation`](crate::Observation). Healthy runs violate these too, so what is judged
    /// is the number of violations.
    Observation,
}

/// In which runs a fact has to hold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Demand {
    /// In every run. Only these facts send their violations to handlers.
    EveryRun,
    /// In at least one run.
    SomeRun,
}

/// One failure of one check at one step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Violation {
    /// The name of the check.
    pub check: Arc<str>,
    /// Whether the check is a fact or an observation.
    pub kind: CheckKind,
    /// The seed and parameters of the run.
    #[serde(flatten)]
    pub run: RunId,
    /// The step after which the check failed. 0 is the start.
    pub step: u64,
    /// The model's own time, if it keeps one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
    /// The agent's id, for a check on each agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<u64>,
    /// What was seen.
    pub observed: String,
    /// What should have been.
    pub expected: String,
    /// The run's first state, from [`Tester::snapshot`](crate::Tester::snapshot).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub initial_state: Option<Arc<serde_json::Value>>,
    /// The snapshot at this step. Only a fact's first violation in a run has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<Arc<serde_json::Value>>,
    /// The agent at this step, from [`Agents::describe`](crate::trackers::Agents::describe). Only a fact's
    /// first violation in a run has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_state: Option<String>,
}

/// Where and how the check failed, without the check's name.
impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, step {}", self.run, self.step)?;
        if let Some(time) = self.time {
            write!(f, " (time {time})")?;
        }
        if let Some(agent) = self.agent {
            write!(f, ", agent {agent}")?;
        }
        write!(f, ": observed {}, expected {}", self.observed, self.expected)?;
        self.agent_state.iter().try_for_each(|agent| write!(f, "; it is {agent}"))
    }
}

/// How one check fared in one run.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// The name of the check.
    pub check: Arc<str>,
    /// Whether the check is a fact or an observation.
    pub kind: CheckKind,
    /// In which runs it has to hold.
    pub demand: Demand,
    /// The number of steps at which there was something to check.
    pub checked: u64,
    /// The number of violations.
    pub violations: u64,
    /// The first of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first: Option<Box<Violation>>,
    /// How close a value came to the lower and the upper bound. It guides the search for failures.
    #[serde(skip, default = "no_margins")]
    pub(crate) margins: [f32; 2],
}

fn no_margins() -> [f32; 2] {
    [f32::INFINITY; 2]
}

// The margins are a hint that is not stored, so they are no part of the result.
impl PartialEq for Tally {
    fn eq(&self, other: &Self) -> bool {
        (&self.check, self.checked, self.violations, &self.first)
            == (&other.check, other.checked, other.violations, &other.first)
    }
}

impl Tally {
    pub(crate) fn new(check: Arc<str>, kind: CheckKind, demand: Demand) -> Self {
        Self { check, kind, demand, checked: 0, violations: 0, first: None, margins: no_margins() }
    }

    /// Whether a single violation of this check fails the test.
    pub(crate) fn is_strict(&self) -> bool {
        self.kind == CheckKind::Fact && self.demand == Demand::EveryRun
    }
}
