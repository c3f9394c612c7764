//! Where checks report during a run.

use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};

use super::handler::{Flow, Handler};
use super::violation::{CheckKind, Demand, Tally, Violation};
use crate::sim::{Outcome, RunId};

/// The handlers of a test, shared by its runs.
#[derive(Clone, Default)]
pub(crate) struct Handlers(Vec<Arc<Mutex<dyn Handler>>>);

impl Handlers {
    pub fn add(&mut self, handler: impl Handler) {
        self.0.push(Arc::new(Mutex::new(handler)));
    }

    /// Calls every handler. One that panicked in another run is still called.
    pub fn each(&self, mut call: impl FnMut(&mut dyn Handler) -> Outcome) -> Outcome {
        self.0
            .iter()
            .try_for_each(|each| call(&mut *each.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

/// Takes the violations of a [`Fact`](crate::Fact), and tells it where the run has got to.
pub struct Findings {
    pub(crate) run: RunId,
    pub(crate) step: u64,
    pub(crate) time: Option<f64>,
    pub(crate) initial_state: Option<Arc<serde_json::Value>>,
    /// One for each check of the test.
    pub(crate) tallies: Vec<Tally>,
    /// The check being made.
    pub(crate) current: usize,
    /// Set when a handler has asked for the run to end, or has failed.
    pub(crate) halt: Option<Result<(), String>>,
    pub(crate) is_in_handler: bool,
    pub(crate) skips_states: bool,
    /// Whether a fact has just broken for the first time. Handlers hear of it once it is described.
    pub(crate) is_holding: bool,
    /// The violations that came after that one, in the same check.
    held: Vec<Violation>,
    handlers: Handlers,
    agent: Option<u64>,
    born: u64,
    is_idle: bool,
}

impl Findings {
    pub(crate) fn new(run: RunId, tallies: Vec<Tally>, handlers: Handlers) -> Self {
        Self {
            run,
            step: 0,
            time: None,
            initial_state: None,
            tallies,
            current: 0,
            halt: None,
            is_in_handler: false,
            skips_states: false,
            is_holding: false,
            held: Vec::new(),
            handlers,
            agent: None,
            born: 0,
            is_idle: false,
        }
    }

    /// The step being checked. 0 is the start.
    #[inline]
    pub fn step(&self) -> u64 {
        self.step
    }

    /// The step at which the fact first met the agent being checked. 0 for the model itself.
    #[inline]
    pub fn born(&self) -> u64 {
        self.born
    }

    /// Whether the model makes steps that are not shown, because a relation has halved its time
    /// step. A fact that has to see every state should then return an error.
    pub fn skips_states(&self) -> bool {
        self.skips_states
    }

    /// Reports a violation. The arguments are turned into text only if someone will read them.
    #[cold]
    pub fn violation(&mut self, observed: impl Display, expected: impl Display) {
        self.report(&observed, &expected);
    }

    /// Reports a violation by one agent, from a fact that looks at the whole model.
    #[cold]
    pub fn violation_by(&mut self, agent: u64, observed: impl Display, expected: impl Display) {
        let outer = self.agent.replace(agent);
        self.report(&observed, &expected);
        self.agent = outer;
    }

    /// Says how far the state is from breaking the fact, in any unit: `[limit - load]`, or two
    /// distances for a fact with two sides. [`attack`](crate::Review::attack) looks for parameters
    /// that make each smaller. A margin is never a violation, and NaN is ignored.
    #[inline]
    pub fn margins<const SIDES: usize>(&mut self, margins: [f64; SIDES]) {
        const { assert!(SIDES == 1 || SIDES == 2, "a fact has one margin or two") };
        let [first, second] = &mut self.tallies[self.current].margins;
        *first = first.min(margins[0] as f32);
        if SIDES == 2 {
            *second = second.min(margins[SIDES - 1] as f32);
        }
    }

    /// Says that this state gave the fact nothing to check. A fact that never has anything to
    /// check is an error, not a pass.
    #[inline]
    pub fn nothing_to_check(&mut self) {
        self.is_idle = true;
    }

    /// Whether the check just made said that it had nothing to check.
    #[inline]
    pub(crate) fn was_idle(&mut self) -> bool {
        std::mem::take(&mut self.is_idle)
    }

    /// Counts the check just made.
    #[inline]
    pub(crate) fn count_check(&mut self) {
        self.tallies[self.current].checked += u64::from(!self.was_idle());
    }

    #[inline]
    pub(crate) fn turn_to(&mut self, agent: Option<u64>, born: u64) {
        (self.agent, self.born) = (agent, born);
    }

    fn report(&mut self, observed: &dyn Display, expected: &dyn Display) {
        let tally = &mut self.tallies[self.current];
        tally.violations += 1;
        let is_handled =
            !self.handlers.0.is_empty() && self.halt.is_none() && tally.demand == Demand::EveryRun;
        if tally.first.is_some() && !is_handled {
            return;
        }
        let violation = Violation {
            check: tally.check.clone(),
            kind: tally.kind,
            run: self.run.clone(),
            step: self.step,
            time: self.time,
            agent: self.agent,
            observed: observed.to_string(),
            expected: expected.to_string(),
            initial_state: self.initial_state.clone(),
            state: None,
            agent_state: None,
        };
        if tally.first.is_none() {
            self.is_holding = tally.is_strict();
            let first = tally.first.insert(Box::new(violation.clone()));
            if self.is_holding {
                return;
            }
            // Nearly every run violates an observation, and records are kept for every run.
            if tally.kind == CheckKind::Observation {
                first.initial_state = None;
            }
        }
        if self.is_holding {
            self.held.push(violation);
        } else if is_handled {
            self.hand_over(&violation);
        }
    }

    /// The violation that is being held, if this agent is behind it and is not yet described.
    #[cold]
    pub(crate) fn held_for(&mut self, agent: u64) -> Option<&mut Violation> {
        let first = self.tallies[self.current].first.as_deref_mut();
        first.filter(|first| first.agent == Some(agent) && first.agent_state.is_none())
    }

    /// Gives the held violation its state, and tells the handlers of all that waited.
    #[cold]
    pub(crate) fn release(&mut self, state: Option<serde_json::Value>) {
        self.is_holding = false;
        let Some(first) = &mut self.tallies[self.current].first else { return };
        first.state = state.map(Arc::new);
        let first = (!self.handlers.0.is_empty()).then(|| (**first).clone());
        for violation in first.into_iter().chain(std::mem::take(&mut self.held)) {
            if self.halt.is_none() {
                self.hand_over(&violation);
            }
        }
    }

    fn hand_over(&mut self, violation: &Violation) {
        let mut stops = false;
        self.is_in_handler = true;
        let handled = self.handlers.each(|handler| {
            stops |= handler.handle(violation)? == Flow::Stop;
            Ok(())
        });
        self.is_in_handler = false;
        self.halt = match handled {
            Ok(()) => stops.then_some(Ok(())),
            Err(error) => Some(Err(format!("a handler failed: {error}"))),
        };
    }
}
