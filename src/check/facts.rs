//! The built-in facts.

use std::fmt::Debug;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use super::fact::Fact;
use super::findings::Findings;
use super::violation::Demand;
use crate::capture::Infolet;
use crate::sim::Outcome;

/// A fact that is all in one closure.
#[derive(Clone)]
struct ClosureFact<F> {
    name: Arc<str>,
    remembers: bool,
    check: F,
}

impl<S, F> Fact<S> for ClosureFact<F>
where
    F: FnMut(&S, &mut Findings) -> Outcome + Clone + Send + Sync + 'static,
{
    fn name(&self) -> &str {
        &self.name
    }

    #[inline]
    fn check(&mut self, state: &S, out: &mut Findings) -> Outcome {
        (self.check)(state, out)
    }

    fn remembers(&self) -> bool {
        self.remembers
    }
}

/// A fact from a closure that reports whatever it likes. Each run gets a fresh clone of it.
pub fn from_fn<S, F>(name: &str, check: F) -> impl Fact<S> + use<S, F>
where
    F: FnMut(&S, &mut Findings) -> Outcome + Clone + Send + Sync + 'static,
{
    ClosureFact { name: name.into(), remembers: true, check }
}

fn is<S, F>(name: &str, expected: bool, condition: F) -> impl Fact<S> + use<S, F>
where
    F: Fn(&S) -> bool + Clone + Send + Sync + 'static,
{
    let check = move |state: &S, out: &mut Findings| {
        if condition(state) != expected {
            out.violation(!expected, expected);
        }
        Ok(())
    };
    ClosureFact { name: name.into(), remembers: false, check }
}

/// The condition holds at every step.
pub fn always<S, F>(name: &str, condition: F) -> impl Fact<S> + use<S, F>
where
    F: Fn(&S) -> bool + Clone + Send + Sync + 'static,
{
    is(name, true, condition)
}

/// The condition holds at no step.
pub fn never<S, F>(name: &str, condition: F) -> impl Fact<S> + use<S, F>
where
    F: Fn(&S) -> bool + Clone + Send + Sync + 'static,
{
    is(name, false, condition)
}

/// A value lies in a range, such as `0.0..`, at every step. A violation shows the value.
/// NaN lies in no range.
pub fn within<S, T, F, R>(name: &str, read: F, range: R) -> impl Fact<S> + use<S, T, F, R>
where
    T: Infolet + PartialOrd + Debug,
    F: Fn(&S) -> T + Clone + Send + Sync + 'static,
    R: RangeBounds<T> + Debug + Clone + Send + Sync + 'static,
{
    let check = move |state: &S, out: &mut Findings| {
        let value = read(state);
        let is_open = matches!(
            (range.start_bound(), range.end_bound()),
            (Bound::Unbounded, Bound::Unbounded)
        );
        let number = |bound: Bound<&T>| match bound {
            Bound::Included(bound) | Bound::Excluded(bound) => bound.number(),
            Bound::Unbounded => f64::NAN,
        };
        out.margins([
            value.number() - number(range.start_bound()),
            number(range.end_bound()) - value.number(),
        ]);
        if !range.contains(&value) || (is_open && value.partial_cmp(&value).is_none()) {
            out.violation(format_args!("{value:?}"), format_args!("{range:?}"));
        }
        Ok(())
    };
    ClosureFact { name: name.into(), remembers: false, check }
}

fn between_steps<S, T, F, C>(
    name: &str,
    relation: &'static str,
    read: F,
    allowed: C,
) -> impl Fact<S> + use<S, T, F, C>
where
    T: Debug + Clone + Send + Sync + 'static,
    F: Fn(&S) -> T + Clone + Send + Sync + 'static,
    C: Fn(&T, &T) -> bool + Clone + Send + Sync + 'static,
{
    let mut last: Option<T> = None;
    let check = move |state: &S, out: &mut Findings| {
        let now = read(state);
        match &last {
            None => out.nothing_to_check(),
            Some(before) if allowed(before, &now) => {}
            Some(before) => {
                out.violation(format_args!("{now:?}"), format_args!("{relation} {before:?}"))
            }
        }
        last = Some(now);
        Ok(())
    };
    from_fn(name, check)
}

/// From each checked step to the next, a value changes only as `allowed(before, now)` permits.
pub fn step_rule<S, T, F, C>(name: &str, read: F, allowed: C) -> impl Fact<S> + use<S, T, F, C>
where
    T: Debug + Clone + Send + Sync + 'static,
    F: Fn(&S) -> T + Clone + Send + Sync + 'static,
    C: Fn(&T, &T) -> bool + Clone + Send + Sync + 'static,
{
    between_steps(name, "a value that may follow", read, allowed)
}

/// A value never decreases.
pub fn never_falls<S, T, F>(name: &str, read: F) -> impl Fact<S> + use<S, T, F>
where
    T: PartialOrd + Debug + Clone + Send + Sync + 'static,
    F: Fn(&S) -> T + Clone + Send + Sync + 'static,
{
    between_steps(name, "at least", read, T::le)
}

/// A value never increases.
pub fn never_rises<S, T, F>(name: &str, read: F) -> impl Fact<S> + use<S, T, F>
where
    T: PartialOrd + Debug + Clone + Send + Sync + 'static,
    F: Fn(&S) -> T + Clone + Send + Sync + 'static,
{
    between_steps(name, "at most", read, T::ge)
}

/// A quantity stays within `slack` of its first value, so that a slow leak is caught too.
/// Use a slack of 0 for counts, and a little more than rounding for sums of floats.
pub fn conserved<S, T, F>(name: &str, read: F, slack: f64) -> impl Fact<S> + use<S, T, F>
where
    T: Infolet,
    F: Fn(&S) -> T + Clone + Send + Sync + 'static,
{
    const { assert!(T::IS_NUMBER, "a conserved quantity must be a number") };
    let mut first = None;
    let check = move |state: &S, out: &mut Findings| {
        let now = read(state).number();
        match first {
            None if !(0.0..f64::INFINITY).contains(&slack) => {
                return Err("the slack must be finite and not negative".into());
            }
            None if now.is_finite() && now + slack.max(1.0) == now => {
                return Err(format!(
                    "{now} is too large to be checked to within {slack}; use `step_rule`"
                )
                .into());
            }
            None => {
                first = Some(now);
                out.nothing_to_check();
            }
            Some(first) if f64::abs(now - first) <= slack => {
                out.margins([now - first, first - now])
            }
            Some(first) => out.violation(now, format_args!("{first}, give or take {slack}")),
        }
        Ok(())
    };
    from_fn(name, check)
}

#[derive(Clone)]
struct Awaited<F> {
    name: Arc<str>,
    condition: F,
    /// `None` waits for the end of the run, and asks for just one run.
    deadline: Option<u64>,
    settled: bool,
}

impl<S, F> Fact<S> for Awaited<F>
where
    F: Fn(&S) -> bool + Clone + Send + Sync + 'static,
{
    fn name(&self) -> &str {
        &self.name
    }

    fn check(&mut self, state: &S, out: &mut Findings) -> Outcome {
        if self.settled {
            return Ok(());
        }
        let due = self.deadline.map_or(u64::MAX, |steps| out.born().saturating_add(steps));
        self.settled = out.step() <= due && (self.condition)(state);
        if !self.settled && out.step() >= due {
            self.settled = true;
            let observed = match out.step() > due && (self.condition)(state) {
                true => "true too late, or on time at a step that its schedule skips",
                false => "false so far",
            };
            out.violation(observed, format_args!("true by step {due}"));
        }
        // An agent that is still waiting may yet be excused, so nothing has been checked.
        if !self.settled && self.deadline.is_some() {
            out.nothing_to_check();
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Findings) {
        // An agent born during the run may not have had its time yet.
        if !self.settled && out.born() == 0 {
            match self.deadline {
                Some(due) => {
                    out.violation("false until the run ended", format_args!("true by step {due}"))
                }
                None => out.violation("false at every step", "true at some step of some run"),
            }
        }
    }

    fn demand(&self) -> Demand {
        if self.deadline.is_some() { Demand::EveryRun } else { Demand::SomeRun }
    }
}

/// In every run, the condition holds at some step up to `by`. A run that ends first breaks it.
///
/// For an agent, `by` counts from its birth, or from the first check if that is later. One that dies sooner is excused, and so is one born
/// too late to have had its time.
pub fn eventually<S, F>(name: &str, by: u64, condition: F) -> impl Fact<S> + use<S, F>
where
    F: Fn(&S) -> bool + Clone + Send + Sync + 'static,
{
    Awaited { name: name.into(), condition, deadline: Some(by), settled: false }
}

/// The condition holds at some step of at least one run. It shows that the test reaches the
/// situations that its other checks are about.
///
/// Made for each agent, it asks for one run in which every agent that lasts from start to end meets it.
pub fn sometimes<S, F>(name: &str, condition: F) -> impl Fact<S> + use<S, F>
where
    F: Fn(&S) -> bool + Clone + Send + Sync + 'static,
{
    Awaited { name: name.into(), condition, deadline: None, settled: false }
}
