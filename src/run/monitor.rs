//! The handle through which a run shows its states.

use std::sync::{Arc, Mutex};

use super::runner::lock;
use super::watch::Watch;

/// Where a monitor leaves what it has seen, however the run ends.
pub(super) type Deposit<S> = Arc<Mutex<Option<Box<Watch<S>>>>>;

/// Shows the states of one run to a test's trackers, facts and observations.
///
/// It is `Send` and borrows nothing, so an engine's callback can own it. It must be finished or
/// dropped by the time [`Driver::drive`](crate::adapter::Driver::drive) returns.
pub struct Monitor<S> {
    watch: Option<Box<Watch<S>>>,
    deposit: Deposit<S>,
}

impl<S> Monitor<S> {
    pub(super) fn new(watch: Watch<S>, deposit: Deposit<S>) -> Self {
        Self { watch: Some(Box::new(watch)), deposit }
    }

    #[inline]
    pub(super) fn watch(&mut self) -> &mut Watch<S> {
        self.watch.as_mut().expect("the watch is taken only on drop")
    }

    /// Lets a relation or a follow-up change the initial state. Call it before anything is
    /// observed. A test that makes no such change does not need it.
    pub fn start(&mut self, state: &mut S) {
        self.watch().start(state);
    }

    /// Sets the model's own clock. Violations carry it.
    #[inline]
    pub fn at(&mut self, time: f64) -> &mut Self {
        self.watch().run.findings.time = Some(time);
        self
    }

    /// Captures and checks a state: step 0 on the first call, and one more on each of the next.
    ///
    /// Returns whether the run should go on. It should not once the test has all its steps, a
    /// handler has stopped it, or a tracker has failed. Later states are ignored.
    #[inline]
    pub fn observe(&mut self, state: &S) -> bool {
        self.watch().observe(state)
    }

    /// Samples an event-driven model on a grid: step `n` is the state at time `n * interval`.
    ///
    /// Call it before each event, with the event's time. The state is observed once for each point
    /// of the grid that lies before that. With no event left, give infinity: the state stands
    /// for all the test's remaining steps. Returns whether the run should go on.
    ///
    /// # Panics
    ///
    /// If `interval` is not a positive number, or `next_event` is NaN.
    pub fn sample_before(&mut self, next_event: f64, interval: f64, state: &S) -> bool {
        assert!(
            interval > 0.0 && interval.is_finite(),
            "the interval of a time grid must be a positive number, not {interval}"
        );
        assert!(!next_event.is_nan(), "the time of the next event is NaN");
        let would_never_end =
            next_event == f64::INFINITY && self.watch().run.options.steps == u64::MAX;
        loop {
            let time = self.watch().run.findings.step as f64 * interval;
            if time >= next_event {
                return self.watch().is_open();
            }
            if !self.sample(time, state) || would_never_end {
                return false;
            }
        }
    }

    /// Observes a point of a time grid, which stays where it is whatever the model's time step.
    pub(crate) fn sample(&mut self, time: f64, state: &S) -> bool {
        self.at(time).watch().show(state)
    }

    /// Ends a run that stopped by itself. `state` is the one last observed, for what is scheduled
    /// at [`Schedule::end`](crate::Schedule::end). Where nothing is, dropping the monitor does as well.
    pub fn finish(mut self, state: &S) {
        self.watch().finish(Some(state));
    }
}

impl<S> Drop for Monitor<S> {
    fn drop(&mut self) {
        *lock(&self.deposit) = self.watch.take();
    }
}
