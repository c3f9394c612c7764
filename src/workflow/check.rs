//! Checking a model.

use super::advice::advise;
use super::plan::Plan;
use super::record::review;
use super::seed_use::audit_seeds;
use super::study::Studies;
use super::supply::Supply;
use super::vacuity::require_substance;
use crate::Error;
use crate::judge::{Pairing, RunSource};
use crate::record::{Baseline, RunRecord};
use crate::verdict::{Note, Reason, Signal, Verdict};

/// A quick check ends after so many identical twins.
const QUICK_RUNS: usize = 5;

/// The verdict, and the plan that it rests on. A test that was edited gets a review.
pub(super) fn check(plan: &Plan, studies: &Studies) -> Result<(Plan, Verdict), Error> {
    let plan = match plan.load_baseline()? {
        Some(baseline) if plan.is_edited_since(&baseline) => return review(plan, studies),
        Some(baseline) => plan.clone().judged_against(baseline)?,
        None => plan.clone(),
    };
    let verdict = check_as_approved(&plan, studies)?;
    // A field or a column that has come or gone shows only in the runs.
    let shows_edits = |baseline: &Baseline| {
        let edits = plan.judge().edits(baseline, Some(&baseline.setup), &verdict.runs);
        !edits.entries.is_empty()
    };
    let may_be_edited = verdict.reason != Reason::Identical && !verdict.reason.is_outright();
    if may_be_edited && plan.baseline().is_some_and(shows_edits) {
        let reviewed = review(&plan.clone().quiet(), studies)?;
        if reviewed.1.account.iter().any(|entry| entry.standing.is_edit()) {
            return Ok(reviewed);
        }
    }
    Ok((plan, verdict))
}

fn check_as_approved(plan: &Plan, studies: &Studies) -> Result<Verdict, Error> {
    let mut supply = Supply::resuming(plan, false)?;
    if let Some(verdict) = check_quickly(plan, studies, &mut supply)? {
        return Ok(verdict);
    }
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

/// The verdict of a quick check, if one is asked for and its runs are identical to their twins.
/// If they are not, they go back to the supply.
fn check_quickly(
    plan: &Plan,
    studies: &Studies,
    supply: &mut Supply,
) -> Result<Option<Verdict>, Error> {
    let is_wanted = plan.settings.is_quick && studies.claims.is_empty();
    let baseline = plan.baseline().filter(|_| is_wanted && plan.planned() > QUICK_RUNS);
    let (Some(baseline), mut runs) = (baseline, Vec::new()) else { return Ok(None) };
    supply.extend(&mut runs, QUICK_RUNS)?;
    runs.append(&mut supply.other_failures());
    let pairing = Pairing::with(baseline, &runs);
    let is_identical = pairing.after.len() == QUICK_RUNS && pairing.is_identical();
    if !is_identical || runs.iter().any(RunRecord::has_failed) || supply.shortfall().is_some() {
        supply.take_ahead(runs);
        return Ok(None);
    }
    let mut verdict = plan.judge().open_verdict(&plan.settings.name, runs, plan.planned(), supply);
    verdict.escalate(Reason::Identical);
    verdict.note(Note::Quick { runs: QUICK_RUNS, is_sweep: plan.design.is_sweep() });
    Ok(Some(verdict))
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
