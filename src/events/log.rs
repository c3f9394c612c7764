//! A model's event log, and the trackers and facts made from it.

use std::collections::HashMap;
use std::sync::Arc;

use super::Event;
use crate::capture::{Capture, Tracker, from_fn};
use crate::check::{Demand, Fact, Findings, facts};
use crate::sim::{Outcome, Schedule};

/// Visits the log's entries from a position on, and returns its length.
type Read<S> = dyn Fn(&S, usize, &mut dyn FnMut(Event)) -> usize + Send + Sync;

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
    read: Arc<Read<S>>,
    is_cumulative: bool,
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
    /// A log that only grows.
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

    /// A log that holds the last step's events alone. A schedule that skips steps would
    /// lose events, and fails the run.
    pub fn each_step<E>(
        log: impl Fn(&S) -> &[E] + Send + Sync + 'static,
        event: impl Fn(&E) -> Event + Send + Sync + 'static,
    ) -> Self {
        Self { is_cumulative: false, ..Self::so_far(log, event) }
    }

    /// Counts each kind of action, as the category `name=action`, or `name=action failed`. Whole
    /// events go to the infolet log, if the test keeps one.
    pub fn actions(&self, name: &str) -> impl Tracker<S> + use<S> {
        let mut events = self.clone();
        from_fn(name, move |state: &S, out: &mut Capture| {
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
    pub fn pairs(&self, name: &str) -> impl Tracker<S> + use<S> {
        let (mut events, mut last, mut pair) = (self.clone(), HashMap::new(), String::new());
        from_fn(name, move |state: &S, out: &mut Capture| {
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
    pub fn each<I, F>(&self, name: &str, read: F) -> impl Tracker<S> + use<S, I, F>
    where
        I: crate::Infolet,
        F: Fn(&Event) -> Option<I> + Clone + Send + Sync + 'static,
    {
        let mut events = self.clone();
        from_fn(name, move |state: &S, out: &mut Capture| {
            events.read_new(state, out.step(), |event| {
                read(&event).into_iter().for_each(|infolet| out.model(infolet))
            })
        })
    }

    /// Holds every event, in order, to a fact. A violation names the actor.
    pub fn all<F: Fact<Event>>(&self, fact: F) -> impl Fact<S> + use<S, F> {
        ForEvents { events: self.clone(), fact }
    }

    /// After each event that is a `trigger`, the model reaches a state where `follows` holds for
    /// that event, within so many steps. Events too near the end of the run are excused.
    pub fn then_within<T, F>(
        &self,
        name: &str,
        steps: u64,
        trigger: T,
        follows: F,
    ) -> impl Fact<S> + use<S, T, F>
    where
        T: Fn(&Event) -> bool + Clone + Send + Sync + 'static,
        F: Fn(&S, &Event) -> bool + Clone + Send + Sync + 'static,
    {
        let (mut events, mut waiting) = (self.clone(), Vec::new());
        facts::from_fn(name, move |state: &S, out: &mut Findings| {
            let now = out.step();
            events.read_new(state, now, |event| {
                waiting.extend(trigger(&event).then_some((now, event)))
            })?;
            let count = waiting.len();
            waiting.retain(|(since, event)| {
                let is_open = !follows(state, event);
                if is_open && now - since >= steps {
                    out.turn_to(event.actor, 0);
                    let target =
                        event.target.map_or(String::new(), |target| format!(" of {target}"));
                    out.violation(
                        format_args!("nothing since the {}{target} at step {since}", event.action),
                        format_args!("it within {steps} steps"),
                    );
                }
                is_open && now - since < steps
            });
            out.turn_to(None, 0);
            if waiting.len() == count {
                out.nothing_to_check();
            }
            Ok(())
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

    fn read_new(&mut self, state: &S, step: u64, mut take: impl FnMut(Event)) -> Outcome {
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

struct ForEvents<S, F> {
    events: Events<S>,
    fact: F,
}

impl<S, F: Clone> Clone for ForEvents<S, F> {
    fn clone(&self) -> Self {
        Self { events: self.events.clone(), fact: self.fact.clone() }
    }
}

impl<S: 'static, F: Fact<Event>> Fact<S> for ForEvents<S, F> {
    fn name(&self) -> &str {
        self.fact.name()
    }

    fn check(&mut self, state: &S, out: &mut Findings) -> Outcome {
        let (step, mut members) = (out.step(), out.members());
        self.events
            .read_new(state, step, |event| members.check(event.actor, 0, &mut self.fact, &event))?;
        members.finish()
    }

    fn finish(&mut self, out: &mut Findings) {
        self.fact.finish(out);
    }

    fn schedule(&self) -> Schedule {
        self.fact.schedule()
    }

    fn demand(&self) -> Demand {
        self.fact.demand()
    }
}
