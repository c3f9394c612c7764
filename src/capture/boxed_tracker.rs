//! The type of the trackers that populations and event logs make.

use std::sync::Arc;

use super::sink::Capture;
use super::tracker::Tracker;
use crate::sim::Outcome;

/// A [`Tracker`] made by [`Agents`](crate::trackers::Agents) or [`Events`](crate::events::Events).
// An `impl Tracker` would carry the type of the name that it was given, and so stay tied to a borrowed one.
pub struct BoxedTracker<S> {
    name: Arc<str>,
    capture: Box<dyn CaptureFn<S>>,
}

trait CaptureFn<S>: FnMut(&S, &mut Capture) -> Outcome + Send + Sync {
    fn duplicate(&self) -> Box<dyn CaptureFn<S>>;
}

impl<S, F> CaptureFn<S> for F
where
    F: FnMut(&S, &mut Capture) -> Outcome + Clone + Send + Sync + 'static,
{
    fn duplicate(&self) -> Box<dyn CaptureFn<S>> {
        Box::new(self.clone())
    }
}

impl<S> BoxedTracker<S> {
    pub(crate) fn new(
        name: impl AsRef<str>,
        capture: impl FnMut(&S, &mut Capture) -> Outcome + Clone + Send + Sync + 'static,
    ) -> Self {
        Self { name: name.as_ref().into(), capture: Box::new(capture) }
    }
}

impl<S> Clone for BoxedTracker<S> {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), capture: (*self.capture).duplicate() }
    }
}

impl<S: 'static> Tracker<S> for BoxedTracker<S> {
    fn name(&self) -> &str {
        &self.name
    }

    fn capture(&mut self, state: &S, out: &mut Capture) -> Outcome {
        (self.capture)(state, out)
    }
}
