//! The steps at which agents are looked at one by one, and what is kept of them there.

use std::sync::Arc;

use super::course::StepCourse;

/// A tracker or field with more categories than this has none of them related to anything.
pub(super) const MOST_LABELS: usize = 8;

/// How many steps at least lie between a tracker's capture and its next sample: 0 if it is one.
///
/// Samples come in pairs: captures 0 and 1, 5 and 6, 12 and 13, and so on from each
/// `2^n - n`, and the last two steps of a full run. Such gaps keep the cost low, and fall in with
/// no cycle.
pub(super) fn steps_to_sample(earlier: u64, steps_left: u64) -> u64 {
    let mut starts = (3..u64::BITS).map(|n| (1 << n) - u64::from(n));
    let start = starts.find(|start| start + 1 >= earlier).filter(|_| earlier > 1).unwrap_or(0);
    start.saturating_sub(earlier).min(steps_left.saturating_sub(1))
}

/// How many times a population is halved, to leave a sample of under 8,192 agents.
pub(super) fn thinning(agents: usize) -> u32 {
    (agents / 4096).checked_ilog2().unwrap_or(0)
}

/// Whether the agent with this id is in a sample that was halved so many times.
#[inline(always)]
pub(super) fn is_sampled(id: u64, thinning: u32) -> bool {
    id.wrapping_mul(0x9e37_79b9_7f4a_7c15).leading_zeros() >= thinning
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
    pub courses: Vec<(Arc<str>, CourseKind, StepCourse)>,
}
