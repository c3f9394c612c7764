//! The `Tracker` trait, and trackers of the model as a whole.

use std::sync::Arc;

use super::infolet::Infolet;
use super::sink::Capture;
use crate::sim::{Outcome, Schedule};

/// Captures infolets from the state `S` as a run goes.
///
/// Each run gets a fresh clone, so a tracker can remember earlier steps in its own fields.
///
/// ```
/// use simwarden::trackers::Capture;
/// use simwarden::{Outcome, Tracker};
///
/// /// The lowest price so far.
/// #[derive(Clone)]
/// struct Lowest(f64);
///
/// impl Tracker<f64> for Lowest {
///     fn name(&self) -> &str {
///         "lowest"
///     }
///
///     fn capture(&mut self, price: &f64, out: &mut Capture) -> Outcome {
///         self.0 = self.0.min(*price);
///         out.model(self.0);
///         Ok(())
///     }
/// }
/// ```
pub trait Tracker<S>: Clone + Send + Sync + 'static {
    /// The name that its metrics go by.
    fn name(&self) -> &str;

    /// Puts this step's infolets, if any, into `out`. An error ends the run and turns the test red.
    fn capture(&mut self, state: &S, out: &mut Capture) -> Outcome;

    /// When it captures. The default is the start and every step.
    fn schedule(&self) -> Schedule {
        Schedule::default()
    }

    /// The same tracker on another schedule.
    fn at(self, schedule: Schedule) -> impl Tracker<S> {
        Scheduled { inner: self, schedule }
    }
}

/// A tracker, fact or observation with its schedule replaced.
#[derive(Clone)]
pub(crate) struct Scheduled<T> {
    pub inner: T,
    pub schedule: Schedule,
}

impl<S, T: Tracker<S>> Tracker<S> for Scheduled<T> {
    fn name(&self) -> &str {
        self.inner.name()
    }

    fn capture(&mut self, state: &S, out: &mut Capture) -> Outcome {
        self.inner.capture(state, out)
    }

    fn schedule(&self) -> Schedule {
        self.schedule.clone()
    }
}

#[derive(Clone)]
struct ClosureTracker<F>(Arc<str>, F);

impl<S, F> Tracker<S> for ClosureTracker<F>
where
    F: FnMut(&S, &mut Capture) -> Outcome + Clone + Send + Sync + 'static,
{
    fn name(&self) -> &str {
        &self.0
    }

    fn capture(&mut self, state: &S, out: &mut Capture) -> Outcome {
        (self.1)(state, out)
    }
}

/// A tracker from a closure that captures whatever it likes. Each run gets a fresh clone of it.
pub fn from_fn<S, F>(name: &str, capture: F) -> impl Tracker<S> + use<S, F>
where
    F: FnMut(&S, &mut Capture) -> Outcome + Clone + Send + Sync + 'static,
{
    ClosureTracker(name.into(), capture)
}

/// Tracks one value of the model at each step.
pub fn value<S, I, F>(name: &str, read: F) -> impl Tracker<S> + use<S, I, F>
where
    I: Infolet,
    F: Fn(&S) -> I + Clone + Send + Sync + 'static,
{
    from_fn(name, move |state: &S, out: &mut Capture| {
        out.model(read(state));
        Ok(())
    })
}

/// Tracks a value at each step where `event` gives one. How often that is gets compared too.
pub fn on_event<S, I, F>(name: &str, event: F) -> impl Tracker<S> + use<S, I, F>
where
    I: Infolet,
    F: Fn(&S) -> Option<I> + Clone + Send + Sync + 'static,
{
    from_fn(name, move |state: &S, out: &mut Capture| {
        if let Some(infolet) = event(state) {
            out.model(infolet);
        }
        Ok(())
    })
}
