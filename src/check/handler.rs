//! The `Handler` trait.

use super::violation::Violation;
use crate::sim::Outcome;

/// What a handler wants to happen next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow {
    /// Carry on.
    Continue,
    /// End this run after the current step, and make no later run. The test cannot be green.
    Stop,
}

/// Receives every [`Violation`] as it happens.
///
/// Calls come one at a time. Those of one run are in order, but runs on different threads interleave.
pub trait Handler: Send + 'static {
    /// Takes one violation. An error or panic ends the run and turns the test red.
    fn handle(&mut self, violation: &Violation) -> Outcome<Flow>;

    /// Called before the first run.
    fn start(&mut self) -> Outcome {
        Ok(())
    }

    /// Called after the last run.
    fn finish(&mut self) -> Outcome {
        Ok(())
    }
}
