//! The stretches of a run that are summarised.

use std::fmt;

use serde::{Serialize, Serializer};

/// A stretch of a run: the whole of it, the start, step 1, steps 2-4, 5-16, 17-64, and so on.
///
/// Early windows are short because twin runs have not drifted apart there, so a small fault
/// stands out against almost no noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Window(pub(crate) usize);

impl Window {
    /// The whole run.
    pub const WHOLE: Self = Self(0);
    /// The state before the first step.
    pub const START: Self = Self(1);

    /// The window, other than the whole run, that holds a step.
    pub fn of(step: u64) -> Self {
        match step {
            0 => Self::START,
            _ => Self(2 + (u64::BITS - (step - 1).leading_zeros()).div_ceil(2) as usize),
        }
    }

    /// The steps in the window. A run may end before the last of them.
    pub fn steps(self) -> std::ops::RangeInclusive<u64> {
        let power = |exponent: usize| 4u64.saturating_pow(exponent as u32);
        match self.0 {
            0 => 0..=u64::MAX,
            1 => 0..=0,
            2 => 1..=1,
            index => power(index - 3).saturating_add(1)..=power(index - 2),
        }
    }

    /// The window in words, for runs of at most `last_step` steps.
    pub(crate) fn describe(self, last_step: u64) -> String {
        let (first, last) = self.steps().into_inner();
        match self {
            Self::WHOLE => "whole run".to_owned(),
            Self::START => "the start".to_owned(),
            _ if first >= last.min(last_step) => format!("step {first}"),
            _ => format!("steps {first}-{}", last.min(last_step)),
        }
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(u64::MAX))
    }
}

/// Written as `[first, last]`, or `null` for the whole run.
impl Serialize for Window {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (*self != Self::WHOLE).then(|| self.steps().into_inner()).serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_step_lies_in_its_window() {
        for step in (0..5000).chain([u64::MAX - 1, u64::MAX]) {
            assert!(Window::of(step).steps().contains(&step), "step {step}");
        }
        assert_eq!(Window::of(20).to_string(), "steps 17-64");
        assert_eq!(Window::of(1100).describe(1500), "steps 1025-1500");
    }
}
