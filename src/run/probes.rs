//! The trackers and facts of a test, with their types erased.

use std::sync::{Arc, Mutex};

use crate::capture::{Capture, Tracker};
use crate::check::{Demand, Fact, Findings};
use crate::sim::{Outcome, Schedule};

pub(crate) trait AnyTracker<S>: Send + Sync {
    fn fresh(&self) -> Box<dyn AnyTracker<S>>;
    fn capture(&mut self, state: &S, out: &mut Capture) -> Outcome;
}

impl<S, T: Tracker<S>> AnyTracker<S> for T {
    fn fresh(&self) -> Box<dyn AnyTracker<S>> {
        Box::new(self.clone())
    }

    fn capture(&mut self, state: &S, out: &mut Capture) -> Outcome {
        Tracker::capture(self, state, out)
    }
}

pub(crate) trait AnyFact<S>: Send + Sync {
    fn fresh(&self) -> Box<dyn AnyFact<S>>;
    fn check(&mut self, state: &S, out: &mut Findings) -> Outcome;
    fn finish(&mut self, out: &mut Findings);
}

impl<S, F: Fact<S>> AnyFact<S> for F {
    fn fresh(&self) -> Box<dyn AnyFact<S>> {
        Box::new(self.clone())
    }

    fn check(&mut self, state: &S, out: &mut Findings) -> Outcome {
        Fact::check(self, state, out)
    }

    fn finish(&mut self, out: &mut Findings) {
        Fact::finish(self, out);
    }
}

/// The name and schedule of a tracker or fact.
#[derive(Clone)]
pub(crate) struct Label {
    pub name: Arc<str>,
    pub schedule: Schedule,
    /// `None` for a tracker.
    pub demand: Option<Demand>,
}

pub(crate) type Viewer<S> = dyn FnMut(&S, u64) + Send;

/// Makes a run's own copy of the condition that ends it.
type Until<S> = dyn Fn() -> Box<EndCondition<S>> + Send + Sync;
pub(super) type EndCondition<S> = dyn FnMut(&S) -> bool + Send;
pub(crate) type StartChange<S> = dyn Fn(&mut S) + Send + Sync;
pub(crate) type Snapshot<S> = dyn Fn(&S) -> serde_json::Value + Send + Sync;

/// Everything that looks at the model.
pub(crate) struct Probes<S> {
    pub trackers: Vec<(Label, Arc<dyn AnyTracker<S>>)>,
    pub facts: Vec<(Label, Arc<dyn AnyFact<S>>)>,
    pub viewer: Option<Arc<Mutex<Viewer<S>>>>,
    pub until: Option<Arc<Until<S>>>,
    /// Whether the model makes two steps for each of the test's, having had its time step halved.
    pub steps_twice: bool,
    pub snapshot: Option<Arc<Snapshot<S>>>,
    /// What is done to each run's initial state.
    pub changes: Vec<Arc<StartChange<S>>>,
}

impl<S> Probes<S> {
    pub fn new() -> Self {
        Self {
            trackers: Vec::new(),
            facts: Vec::new(),
            viewer: None,
            until: None,
            steps_twice: false,
            snapshot: None,
            changes: Vec::new(),
        }
    }

    pub fn labels(&self) -> Vec<Label> {
        let trackers = self.trackers.iter().map(|(label, _)| label.clone());
        trackers.chain(self.facts.iter().map(|(label, _)| label.clone())).collect()
    }
}

impl<S> Clone for Probes<S> {
    fn clone(&self) -> Self {
        Self {
            trackers: self.trackers.clone(),
            facts: self.facts.clone(),
            viewer: self.viewer.clone(),
            until: self.until.clone(),
            steps_twice: self.steps_twice,
            snapshot: self.snapshot.clone(),
            changes: self.changes.clone(),
        }
    }
}
