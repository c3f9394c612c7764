//! When a tracker captures or a check is made.

use std::fmt;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

/// The steps at which a tracker captures or a check is made.
///
/// Step 0 is the state before the first step, and step `n` the state after `n` steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule(When);

#[derive(Clone, Debug, PartialEq, Eq)]
enum When {
    Stride { first: u64, last: u64, stride: u64 },
    Listed(Arc<[u64]>),
    End,
}

impl Schedule {
    /// The start and every `n`th step. `every(1)` is the default schedule.
    pub fn every(n: u64) -> Self {
        Self(When::Stride { first: 0, last: u64::MAX, stride: n })
    }

    /// The given steps.
    pub fn steps(steps: impl IntoIterator<Item = u64>) -> Self {
        let sorted: std::collections::BTreeSet<u64> = steps.into_iter().collect();
        Self(When::Listed(sorted.into_iter().collect()))
    }

    /// Every step in a range, such as `100..` to leave out a warm-up.
    pub fn range(steps: impl RangeBounds<u64>) -> Self {
        let first = match steps.start_bound() {
            Bound::Included(&step) => step,
            Bound::Excluded(&step) => step.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let last = match steps.end_bound() {
            Bound::Included(&step) => step,
            Bound::Excluded(0) => return Self::steps([]),
            Bound::Excluded(&step) => step - 1,
            Bound::Unbounded => u64::MAX,
        };
        Self(When::Stride { first, last, stride: 1 })
    }

    /// The state before the first step.
    pub fn start() -> Self {
        Self::steps([0])
    }

    /// The last state of the run, whenever that comes.
    pub fn end() -> Self {
        Self(When::End)
    }

    /// Whether `step` is on the schedule even if the run goes on.
    #[inline]
    pub(crate) fn is_due(&self, step: u64) -> bool {
        match self.0 {
            When::Stride { first, last, stride } => {
                first <= step && step <= last && (stride == 1 || step.is_multiple_of(stride))
            }
            When::Listed(ref steps) => steps.binary_search(&step).is_ok(),
            When::End => false,
        }
    }

    /// Whether it is every step between two.
    pub(crate) fn is_range(&self) -> bool {
        matches!(self.0, When::Stride { stride: 1, .. })
    }

    /// The first step on the schedule from `least` on. The end may come at any step.
    pub(crate) fn first_from(&self, least: u64) -> Option<u64> {
        match self.0 {
            When::Stride { first, last, stride } => {
                first.max(least).checked_next_multiple_of(stride).filter(|&step| step <= last)
            }
            When::Listed(ref steps) => steps.iter().copied().find(|&step| step >= least),
            When::End => Some(least),
        }
    }

    pub(crate) fn is_end(&self) -> bool {
        matches!(self.0, When::End)
    }

    /// Whether a run of `limit` steps can do what the schedule asks.
    pub(crate) fn fits(&self, limit: u64) -> bool {
        match self.0 {
            When::Stride { first, last, stride } => {
                first <= last.min(limit) && (1..=limit.max(1)).contains(&stride)
            }
            When::Listed(ref steps) => steps.last().is_some_and(|&last| last <= limit),
            When::End => true,
        }
    }

    /// The states at which it is due, with their steps, of a run that has just these.
    pub(crate) fn select<S>(self, states: &[S]) -> impl Iterator<Item = (u64, &S)> {
        let is_last = move |step| step + 1 == states.len() as u64;
        (0..)
            .zip(states)
            .filter(move |&(step, _)| self.is_due(step) || (self.is_end() && is_last(step)))
    }
}

impl Default for Schedule {
    fn default() -> Self {
        Self::every(1)
    }
}

// Baselines store this text, to notice a changed schedule.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            When::Stride { first: 0, last: u64::MAX, stride: 1 } => write!(f, "every step"),
            When::Stride { first, last: u64::MAX, stride: 1 } => write!(f, "steps from {first}"),
            When::Stride { first, last, stride: 1 } => write!(f, "steps {first}-{last}"),
            When::Stride { stride, .. } => write!(f, "every {stride} steps"),
            When::Listed(ref steps) => write!(f, "steps {steps:?}"),
            When::End => write!(f, "the end"),
        }
    }
}
