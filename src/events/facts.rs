//! Facts about events.
//!
//! They read the log at every step, whatever their schedule, so that no event is lost or dated late.
//! The schedule says which steps' events count.

use std::sync::Arc;

use super::event::Event;
use super::log::Events;
use crate::check::{Demand, Fact, Findings};
use crate::sim::{Outcome, Schedule};

impl<S: 'static> Events<S> {
    /// Holds every event, in order, to a fact. A violation names the actor.
    ///
    /// `.at(Schedule::range(..))` limits it to the events of some steps. Other schedules are refused.
    pub fn all<F: Fact<Event>>(&self, fact: F) -> impl Fact<S> + use<S, F> {
        OnEvents { events: self.clone(), steps: fact.schedule(), rule: EveryEvent(fact) }
    }

    /// After each event that is a `trigger`, the model reaches a state where `follows` holds for
    /// that event, within so many steps. Events too near the end of the run are excused.
    ///
    /// A schedule limits the triggers, as with [`all`](Self::all).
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
        let rule = ThenWithin {
            name: name.into(),
            steps,
            trigger,
            follows,
            waiting: Vec::new(),
            first: None,
        };
        OnEvents { events: self.clone(), steps: Schedule::default(), rule }
    }
}

/// Hands each of a step's events to its argument.
type ReadStep<'a> = dyn FnMut(&mut dyn FnMut(Event)) -> Outcome + 'a;

/// What sets one fact about events apart from another.
trait EventRule<S>: Clone + Send + Sync + 'static {
    fn name(&self) -> &str;

    fn check(&mut self, state: &S, read: &mut ReadStep, out: &mut Findings) -> Outcome;

    fn finish(&mut self, _: &mut Findings) {}

    fn demand(&self) -> Demand {
        Demand::EveryRun
    }
}

struct OnEvents<S, R> {
    events: Events<S>,
    steps: Schedule,
    rule: R,
}

impl<S, R: Clone> Clone for OnEvents<S, R> {
    fn clone(&self) -> Self {
        Self { events: self.events.clone(), steps: self.steps.clone(), rule: self.rule.clone() }
    }
}

impl<S: 'static, R: EventRule<S>> Fact<S> for OnEvents<S, R> {
    fn name(&self) -> &str {
        self.rule.name()
    }

    fn check(&mut self, state: &S, out: &mut Findings) -> Outcome {
        if !self.steps.is_range() {
            return Err(format!(
                "it checks every event, so its schedule must be a range of steps, and not {}",
                self.steps
            )
            .into());
        }
        if out.skips_states() && !self.events.is_cumulative {
            return Err("with the time step halved, every other step's events would be lost; use `Events::so_far`".into());
        }
        let (step, counts) = (out.step(), self.steps.is_due(out.step()));
        let mut read = |take: &mut dyn FnMut(Event)| {
            self.events.read_new(state, step, |event| {
                if counts {
                    take(event)
                }
            })
        };
        self.rule.check(state, &mut read, out)
    }

    fn finish(&mut self, out: &mut Findings) {
        self.rule.finish(out);
    }

    fn demand(&self) -> Demand {
        self.rule.demand()
    }

    fn at(self, schedule: Schedule) -> impl Fact<S> {
        Self { steps: schedule, ..self }
    }
}

#[derive(Clone)]
struct EveryEvent<F>(F);

impl<S, F: Fact<Event>> EventRule<S> for EveryEvent<F> {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn check(&mut self, _: &S, read: &mut ReadStep, out: &mut Findings) -> Outcome {
        let mut members = out.members();
        read(&mut |event| members.check(event.actor, 0, &mut self.0, &event))?;
        members.finish()
    }

    fn finish(&mut self, out: &mut Findings) {
        self.0.finish(out);
    }

    fn demand(&self) -> Demand {
        self.0.demand()
    }
}

#[derive(Clone)]
struct ThenWithin<T, F> {
    name: Arc<str>,
    steps: u64,
    trigger: T,
    follows: F,
    /// The triggers not yet followed, each with its step.
    waiting: Vec<(u64, Event)>,
    /// The step of the run's first trigger.
    first: Option<u64>,
}

impl<S, T, F> EventRule<S> for ThenWithin<T, F>
where
    T: Fn(&Event) -> bool + Clone + Send + Sync + 'static,
    F: Fn(&S, &Event) -> bool + Clone + Send + Sync + 'static,
{
    fn name(&self) -> &str {
        &self.name
    }

    fn check(&mut self, state: &S, read: &mut ReadStep, out: &mut Findings) -> Outcome {
        let (now, steps) = (out.step(), self.steps);
        read(&mut |event| self.waiting.extend((self.trigger)(&event).then_some((now, event))))?;
        self.first = self.first.or(self.waiting.first().map(|(since, _)| *since));
        self.waiting.retain(|(since, event)| {
            let is_open = !(self.follows)(state, event);
            if is_open && now - since >= steps {
                let target = event.target.map_or(String::new(), |target| format!(" of {target}"));
                let observed =
                    format_args!("nothing since the {}{target} at step {since}", event.action);
                let expected = format_args!("it within {steps} steps");
                match event.actor {
                    Some(actor) => out.violation_by(actor, observed, expected),
                    None => out.violation(observed, expected),
                }
            }
            is_open && now - since < steps
        });
        // Until some trigger's time is up, nothing could have failed.
        if self.first.is_none_or(|first| now - first < steps) {
            out.nothing_to_check();
        }
        Ok(())
    }
}
