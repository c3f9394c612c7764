//! A model's event log, and the trackers made from it.

use std::collections::HashMap;
use std::sync::Arc;

use super::event::Event;
use crate::capture::{BoxedTracker, Capture, Infolet};
use crate::sim::Outcome;

/// Visits the log's entries from a position on, and returns its length.
type ReadLog<S> = dyn Fn(&S, usize, &mut dyn FnMut(Event)) -> usize + Send + Sync;

/// The event log of a model `S`. The model keeps entries of its own type, and the test says how
/// each reads as an [`Event`].
///
/// ```
/// use simwarden::events::{Event, Events};
///
/// struct Forum { log: Vec<(u64, &'static str)> }
///
/// let events = Events::so_far(
///     |forum: &Forum| &forum.log,
///     |&(actor, action)| Event { actor: Some(actor), ..Event::new(action) },
/// );
/// let actions = events.actions("action");
/// ```
pub struct Events<S> {
    read: Arc<ReadLog<S>>,
    pub(super) is_cumulative: bool,
    /// How many entries this copy has read.
    seen: usize,
    /// The step at which it last read.
    last_step: Option<u64>,
}

impl<S> Clone for Events<S> {
    fn clone(&self) -> Self {
        Self { read: self.read.clone(), ..*self }
    }
}

impl<S: 'static> Events<S> {
    /// A log that only grows. A tracker takes all the events since it last captured.
    pub fn so_far<E>(
        log: impl Fn(&S) -> &[E] + Send + Sync + 'static,
        event: impl Fn(&E) -> Event + Send + Sync + 'static,
    ) -> Self {
        let read = move |state: &S, from: usize, take: &mut dyn FnMut(Event)| {
            let entries = log(state);
            entries.iter().skip(from).for_each(|entry| take(event(entry)));
            entries.len()
        };
        Self { read: Arc::new(read), is_cumulative: true, seen: 0, last_step: None }
    }

    /// A log that holds the last step's events alone. A tracker that skips steps between its
    /// captures would lose events, and fails the run.
    pub fn each_step<E>(
        log: impl Fn(&S) -> &[E] + Send + Sync + 'static,
        event: impl Fn(&E) -> Event + Send + Sync + 'static,
    ) -> Self {
        Self { is_cumulative: false, ..Self::so_far(log, event) }
    }

    /// Counts each kind of action, as the category `name=action`, or `name=action failed`. Whole
    /// events go to the infolet log, if the test keeps one.
    pub fn actions(&self, name: impl AsRef<str>) -> BoxedTracker<S> {
        let mut events = self.clone();
        BoxedTracker::new(name, move |state: &S, out: &mut Capture| {
            events.read_new(state, out.step(), |event| {
                out.log(&event);
                match event.error {
                    None => out.model(&*event.action),
                    Some(_) => out.model(format!("{} failed", event.action)),
                }
            })
        })
    }

    /// Counts each pair of consecutive successful actions by one actor, as `name=first > second`.
    pub fn pairs(&self, name: impl AsRef<str>) -> BoxedTracker<S> {
        let (mut events, mut last, mut pair) = (self.clone(), HashMap::new(), String::new());
        BoxedTracker::new(name, move |state: &S, out: &mut Capture| {
            events.read_new(state, out.step(), |event| {
                if event.error.is_none()
                    && let Some(before) = last.insert(event.actor, event.action.clone())
                {
                    pair.clear();
                    pair.extend([&before, " > ", &event.action]);
                    out.model(&pair);
                }
            })
        })
    }

    /// Tracks a value of each event that has one, such as the age of each profile visited.
    pub fn each<I, F>(&self, name: impl AsRef<str>, read: F) -> BoxedTracker<S>
    where
        I: Infolet,
        F: Fn(&Event) -> Option<I> + Clone + Send + Sync + 'static,
    {
        let mut events = self.clone();
        BoxedTracker::new(name, move |state: &S, out: &mut Capture| {
            events.read_new(state, out.step(), |event| {
                read(&event).into_iter().for_each(|infolet| out.model(infolet))
            })
        })
    }

    /// A condition for [`Tester::until`](crate::Tester::until) that limits a run by its number of
    /// actions. The run ends with the step in which it reaches `count`.
    pub fn at_least(&self, count: usize) -> impl FnMut(&S) -> bool + Clone + Send + Sync + use<S> {
        let (events, mut total) = (self.clone(), 0);
        move |state: &S| {
            total = (events.read)(state, usize::MAX, &mut drop)
                + if events.is_cumulative { 0 } else { total };
            total >= count
        }
    }

    pub(super) fn read_new(
        &mut self,
        state: &S,
        step: u64,
        mut take: impl FnMut(Event),
    ) -> Outcome {
        if let Some(last) = self.last_step.replace(step).filter(|_| !self.is_cumulative)
            && step > last + 1
        {
            return Err(format!("the log holds one step's events, and was not read between steps {last} and {step}; leave out `.at(...)`, or use `Events::so_far`").into());
        }
        let length = (self.read)(state, self.seen, &mut take);
        if length < self.seen {
            return Err("the event log shrank; for one that is cleared at each step, use `Events::each_step`".into());
        }
        self.seen = if self.is_cumulative { length } else { 0 };
        Ok(())
    }
}
