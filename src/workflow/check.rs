//! Checking a model.

use super::advice::advise;
use super::plan::Plan;
use super::seed_use::audit_seeds;
use super::study::Studies;
use super::supply::Supply;
use super::vacuity::require_substance;
use crate::Error;
use crate::judge::RunSource;
use crate::verdict::{Reason, Signal, Verdict};

pub(super) fn check(plan: &Plan, studies: &Studies) -> Result<Verdict, Error> {
    let mut supply = Supply::resuming(plan)?;
    let mut verdict = judge_runs(plan, studies, &mut supply, |verdict| {
        require_substance(plan, verdict)?;
        // With no recording to do it, nothing else would show that one run stands for all.
        if plan.approved.is_none() && plan.judge().is_exact {
            audit_seeds(plan, verdict)?;
        }
        Ok(())
    })?;
    if plan.approved.is_none() && studies.claims.is_empty() {
        verdict.note_confidence();
    }
    advise(plan, &mut verdict)?;
    supply.close(&mut verdict);
    Ok(verdict)
}

/// Divides the false-alarm budget equally among the baseline and the claims, and has each decided.
/// `vet` sees the runs first, if all were made and none is red.
pub(crate) fn judge_runs(
    plan: &Plan,
    studies: &Studies,
    supply: &mut Supply,
    vet: impl FnOnce(&mut Verdict) -> Result<(), Error>,
) -> Result<Verdict, Error> {
    let (judge, name, claims) = (plan.judge(), &plan.settings.name, studies.claims.len());
    let mut budget = judge.budget();
    let mut verdict = match plan.baseline() {
        Some(baseline) => {
            let part = budget.take(1.0 / (claims + 1) as f64);
            judge.decide(name, baseline, supply, part)?
        }
        // Trackers that are there for a relation's sake are not ranked as well.
        None => judge.decide_alone(name, supply, claims == 0)?,
    };
    if plan.approved.is_none() && !plan.settings.has_checks() {
        verdict.escalate(Reason::Ranked);
    }
    let is_cut_short = supply.shortfall().is_some();
    if !is_cut_short && verdict.signal != Signal::Red {
        vet(&mut verdict)?;
    }
    studies.conclude(plan, budget, is_cut_short, &mut verdict)?;
    Ok(verdict)
}
