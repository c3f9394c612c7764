//! The `Fact` trait.

use super::findings::Findings;
use super::violation::Demand;
use crate::capture::Scheduled;
use crate::sim::{Outcome, Schedule};

/// Something that must be true of `S`, a model or an agent, whatever earlier runs showed.
///
/// Each run gets a fresh clone, so a fact can remember earlier steps in its own fields.
///
/// ```
/// use simwarden::facts::Findings;
/// use simwarden::{Fact, Outcome};
///
/// #[derive(Clone)]
/// struct Even;
///
/// impl Fact<u32> for Even {
///     fn name(&self) -> &str {
///         "agents come in pairs"
///     }
///
///     fn check(&mut self, count: &u32, out: &mut Findings) -> Outcome {
///         if count % 2 == 1 {
///             out.violation(count, "an even number");
///         }
///         Ok(())
///     }
/// }
/// ```
pub trait Fact<S>: Clone + Send + Sync + 'static {
    /// The name that its violations go by.
    fn name(&self) -> &str;

    /// Checks one state, and reports any violation to `out`. An error ends the run.
    fn check(&mut self, state: &S, out: &mut Findings) -> Outcome;

    /// Called once after the last state, to report what should have happened and did not. The run
    /// may have ended before the first check.
    fn finish(&mut self, _out: &mut Findings) {}

    /// When it is checked. The default is the start and every step.
    fn schedule(&self) -> Schedule {
        Schedule::default()
    }

    /// In which runs it has to hold.
    fn demand(&self) -> Demand {
        Demand::EveryRun
    }

    /// Whether it remembers earlier steps. One that does not is checked on agents faster, and
    /// needs no ids.
    fn remembers(&self) -> bool {
        true
    }

    /// The same fact on another schedule.
    fn at(self, schedule: Schedule) -> impl Fact<S> {
        Scheduled { inner: self, schedule }
    }
}

impl<S, F: Fact<S>> Fact<S> for Scheduled<F> {
    fn name(&self) -> &str {
        self.inner.name()
    }

    fn check(&mut self, state: &S, out: &mut Findings) -> Outcome {
        self.inner.check(state, out)
    }

    fn finish(&mut self, out: &mut Findings) {
        self.inner.finish(out);
    }

    fn schedule(&self) -> Schedule {
        self.schedule.clone()
    }

    fn demand(&self) -> Demand {
        self.inner.demand()
    }

    fn remembers(&self) -> bool {
        self.inner.remembers()
    }
}
