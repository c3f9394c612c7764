//! The ways in which a run is driven.

use std::marker::PhantomData;

use super::monitor::Monitor;
use crate::sim::{Outcome, Simulation};

/// Takes one run from its start to its end, and shows each state to a [`Monitor`].
///
/// It is what a [`Tester`](crate::Tester) builds for each run. Every [`Simulation`] is one, and so
/// is what [`pushed`] and the [adapters](crate::adapter) return.
#[diagnostic::on_unimplemented(
    message = "simwarden does not know how to run `{Self}`",
    note = "implement `Simulation` for it, or wrap it: `adapter::stepped(model, |model| ...)`"
)]
pub trait Driver {
    /// What trackers and facts look at.
    type State;

    /// Makes the run. An error turns the test red.
    fn drive(self, monitor: Monitor<Self::State>) -> Outcome;
}

#[diagnostic::do_not_recommend]
impl<S: Simulation> Driver for S {
    type State = S;

    /// The testing algorithm of the MASTER paper, Figure 5.
    fn drive(mut self, mut monitor: Monitor<S>) -> Outcome {
        monitor.start(&mut self);
        let watch = monitor.watch();
        loop {
            self.prepare();
            let is_over = self.is_over();
            watch.run.findings.time = self.time();
            if !watch.observe(&self) || is_over {
                break;
            }
            self.step()?;
        }
        monitor.finish(&self);
        Ok(())
    }
}

/// A run of an engine that owns its loop. `run` starts the engine, and has it push each state to
/// the monitor.
///
/// ```
/// use simwarden::adapter::pushed;
/// use simwarden::prelude::*;
///
/// /// Calls back with each balance, until told to stop or ruined.
/// fn gamble(seed: u64, mut on_round: impl FnMut(&i64) -> bool) {
///     let (mut stream, mut balance) = (Stream::new(seed, "bets"), 10);
///     while on_round(&balance) && balance > 0 {
///         balance += if stream.chance(0.5) { 1 } else { -1 };
///     }
/// }
///
/// let run = |seed| {
///     pushed(move |mut monitor| {
///         gamble(seed, |balance| monitor.observe(balance));
///         Ok(())
///     })
/// };
/// Tester::new("gamble", run).fact(within("no debt", |balance: &i64| *balance, 0..)).assert();
/// ```
pub fn pushed<S, F: FnOnce(Monitor<S>) -> Outcome>(run: F) -> impl Driver<State = S> {
    Pushed(run, PhantomData)
}

struct Pushed<F, S>(F, PhantomData<fn(S)>);

impl<S, F: FnOnce(Monitor<S>) -> Outcome> Driver for Pushed<F, S> {
    type State = S;

    fn drive(self, monitor: Monitor<S>) -> Outcome {
        (self.0)(monitor)
    }
}
