//! Running one fact over given states, for its unit tests.

use super::fact::Fact;
use super::findings::{Findings, Handlers};
use super::handler::Flow;
use super::handlers;
use super::violation::{CheckKind, Demand, Tally, Violation};
use crate::sim::{Outcome, RunId};

/// Every violation of a fact, on its schedule, in a run whose states are these. The first is step 0.
///
/// As in a test, a fact that never has anything to check is an error.
///
/// ```
/// use simwarden::facts::{self, never_falls};
///
/// let violations = facts::try_on(never_falls("age", |age: &u32| *age), &[1, 2, 0, 1])?;
/// assert_eq!((violations.len(), violations[0].step), (1, 2));
/// # simwarden::Outcome::Ok(())
/// ```
pub fn try_on<S>(mut fact: impl Fact<S>, states: &[S]) -> Outcome<Vec<Violation>> {
    let (sender, violations) = std::sync::mpsc::channel();
    let mut listeners = Handlers::default();
    listeners.add(handlers::from_fn(move |violation| {
        sender.send(violation.clone())?;
        Ok(Flow::Continue)
    }));
    // With one run, a fact that has to hold in some run has to hold in this one.
    let tally = Tally::new(fact.name().into(), CheckKind::Fact, Demand::EveryRun);
    let mut out = Findings::new(RunId::default(), vec![tally], listeners);
    for (step, state) in fact.schedule().select(states) {
        out.step = step;
        fact.check(state, &mut out)?;
        out.count_check();
    }
    out.step = states.len().saturating_sub(1) as u64;
    fact.finish(&mut out);
    out.release(None);
    match out.tallies[0] {
        Tally { checked: 0, violations: 0, .. } => {
            Err(format!("the fact `{}` had nothing to check in these states", fact.name()).into())
        }
        _ => Ok(violations.try_iter().collect()),
    }
}
