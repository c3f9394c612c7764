//! The steps at which agents are looked at one by one, and what is kept of them there.

use std::sync::Arc;

use super::course::Course;

/// A tracker or field with more categories than this has none of them related to anything.
pub(super) const MOST_LABELS: usize = 8;

/// Picks a tracker's captures 0 and 1, 2 and 3, 5 and 6, 8 and 9, 13 and 14 and so on, and the last
/// two of a full run. Gaps that grow this way keep the cost low, and fall in with no cycle.
#[derive(Clone, Copy, Debug)]
pub(super) struct SamplePlan {
    /// The captures at which the next two pairs start.
    starts: (u64, u64),
    last_step: u64,
}

impl SamplePlan {
    pub fn new(last_step: u64) -> Self {
        Self { starts: (5, 8), last_step }
    }

    /// How many steps at least lie between this capture and the next sample: 0 if it is one.
    pub fn wait(&mut self, earlier: u64, step: u64) -> u64 {
        while earlier > self.starts.0 + 1 {
            self.starts = (self.starts.1, self.starts.0.saturating_add(self.starts.1));
        }
        let wait = if earlier < 4 { 0 } else { self.starts.0.saturating_sub(earlier) };
        wait.min(self.last_step.saturating_sub(step).saturating_sub(1))
    }
}

/// What a tracker knows of the agents that it captures.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Population {
    /// Tells it from another population whose agents have the same ids.
    pub home: Option<u64>,
    /// Whether ids say who an agent is. Otherwise they are places.
    pub has_ids: bool,
    /// The number of places, where some may be left out.
    pub places: Option<usize>,
}

/// One attribute of a population at one step.
#[derive(Debug, Default)]
pub(super) struct AgentColumn {
    pub name: Arc<str>,
    pub step: u64,
    /// How many captures came before.
    pub earlier: u64,
    pub population: Population,
    /// The agent behind each value. Events have none.
    pub ids: Option<Vec<u64>>,
    /// Numbers, or places in `labels`.
    pub values: Vec<f64>,
    /// For categories, the name of each one's metric.
    pub labels: Vec<Arc<str>>,
}

/// What a series over time is of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CourseKind {
    /// One value a step.
    Value,
    /// The mean of many values, or the count of a category.
    Aggregate,
    /// One place in a short list.
    Element,
}

/// What a capture has set aside for derived metrics.
#[derive(Debug, Default)]
pub(super) struct Samples {
    pub columns: Vec<AgentColumn>,
    pub courses: Vec<(Arc<str>, CourseKind, Course)>,
}
