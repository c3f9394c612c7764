//! Making the runs of a baseline.

use std::path::Path;

use super::advice::advise;
use super::plan::Plan;
use super::seed_use::audit_seeds;
use super::store::store;
use super::study::Studies;
use super::supply::Supply;
use super::training::train;
use super::vacuity::require_substance;
use crate::Error;
use crate::error::require;
use crate::harness::UpdateLock;
use crate::judge::RunSource;
use crate::record::Baseline;
use crate::verdict::{Note, Reason, Signal, Verdict};

pub(super) fn record(plan: &Plan, studies: &Studies, is_update: bool) -> Result<Verdict, Error> {
    require!(
        plan.settings.uses_baseline(),
        "there is nothing to record: the test has no tracker, or no baseline"
    );
    let (name, judge, path) = (&plan.settings.name, plan.judge(), plan.baseline_path());
    let earlier = earlier_baseline(&path)?;
    // The baseline's part of the budget is left for later checks to spend.
    let mut budget = judge.budget();
    judge.require_pairs(plan.planned(), &budget.take(1.0 / (studies.claims.len() + 1) as f64))?;
    // Half a baseline would weaken every later test.
    let plan = &match train(&plan.clone().unhurried())? {
        Ok(taught) => taught,
        Err(failed) => return refuse(plan, Verdict::of_runs(name, judge.rate, failed)),
    };

    let mut supply = Supply::resuming(plan)?;
    let mut verdict = judge.decide_alone(name, &mut supply, false)?;
    if verdict.signal == Signal::Green {
        require_substance(plan, &mut verdict)?;
    }
    let is_cut_short = supply.shortfall().is_some();
    studies.conclude(plan, budget, is_cut_short, &mut verdict)?;
    supply.close(&mut verdict);
    if verdict.signal == Signal::Red || is_cut_short {
        return refuse(plan, verdict);
    }

    let baseline = Baseline {
        replayable: audit_seeds(plan, &mut verdict)?,
        setup: plan.settings.setup(),
        observations: plan.learned.clone(),
        ..Baseline::new(verdict.runs.clone())
    };
    let invocation = plan.frontend.invocation().filter(|_| is_update);
    let lock = invocation.and_then(|invocation| UpdateLock::take(&path, invocation));
    match lock.as_ref().and_then(UpdateLock::earlier).filter(|_| path.exists()) {
        None => store(judge, baseline, earlier, &path, &mut verdict)?,
        Some(recorder) => {
            require_agreement(plan, baseline, &recorder)
                .inspect_err(|_| lock.into_iter().for_each(UpdateLock::refuse))?;
            verdict.escalate(Reason::Recorded);
            verdict.note(Note::LeftAsRecorded { path, recorder });
        }
    }
    Ok(verdict)
}

/// A file that cannot be read is never overwritten.
fn earlier_baseline(path: &Path) -> Result<Option<Baseline>, Error> {
    path.exists().then(|| Baseline::load(path)).transpose().map_err(|error| match error {
        Error::File { cause, .. } => {
            Error::file(path, format!("{cause}\n  restore it, or delete it to record afresh"))
        }
        other => other,
    })
}

fn refuse(plan: &Plan, mut verdict: Verdict) -> Result<Verdict, Error> {
    verdict.note(Note::NotWritten);
    advise(plan, &mut verdict).map(|()| verdict)
}

/// Where one update reaches a baseline twice, the second tester must not undo the first.
fn require_agreement(plan: &Plan, own: Baseline, recorder: &str) -> Result<(), Error> {
    let (path, name) = (plan.baseline_path(), &plan.settings.name);
    let theirs = Baseline::load(&path)?;
    require!(
        theirs.setup == own.setup
            && plan.judge().difference(name, theirs, own)?.signal != Signal::Red,
        "{recorder} has just recorded {}, and this tester disagrees with it; give each a baseline of \
         its own, or update with the right one alone",
        path.display()
    );
    Ok(())
}
