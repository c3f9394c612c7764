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
use crate::judge::{Deepened, RunSource, affordable_depth};
use crate::record::{Baseline, BatchLayout, BatchTally, Batches};
use crate::run::lock;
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
    studies.conclude(plan, budget, supply.shortfall().is_some(), &mut verdict)?;
    let is_sound = |verdict: &Verdict, supply: &Supply| {
        verdict.signal != Signal::Red && supply.shortfall().is_none()
    };
    let mut recording = None;
    if is_sound(&verdict, &supply) {
        let baseline = Baseline {
            replayable: audit_seeds(plan, &mut verdict)?,
            setup: plan.settings.setup(),
            observations: plan.learned.clone(),
            ..Baseline::new(verdict.runs.clone())
        };
        recording = Some(deepen(plan, &mut supply, baseline, earlier.as_ref(), &mut verdict)?);
    }
    let recording = recording.filter(|_| is_sound(&verdict, &supply));
    supply.close(&mut verdict);
    let Some((baseline, again)) = recording else { return refuse(plan, verdict) };

    let inventory = lock(&plan.maker.options.gleanings).inventory.take();
    inventory.into_iter().for_each(|text| verdict.note(Note::Inventory(text)));
    let invocation = plan.frontend.invocation().filter(|_| is_update);
    let lock = invocation.and_then(|invocation| UpdateLock::take(&path, invocation));
    match lock.as_ref().and_then(UpdateLock::earlier).filter(|_| path.exists()) {
        None => {
            let target = (&*path, plan.frontend.may_replace_baseline());
            store(judge, baseline, earlier.map(|earlier| (earlier, again)), target, &mut verdict)?
        }
        Some(recorder) => {
            require_agreement(plan, baseline, &recorder)
                .inspect_err(|_| lock.into_iter().for_each(UpdateLock::refuse))?;
            verdict.escalate(Reason::Recorded);
            verdict.note(Note::LeftAsRecorded { path, recorder });
        }
    }
    Ok(verdict)
}

/// Gives the baseline its batches, unless the user has fixed the number of runs. If the earlier
/// baseline has the same batches, the new runs come back as measured against its ranges too.
fn deepen(
    plan: &Plan,
    supply: &mut Supply,
    mut baseline: Baseline,
    earlier: Option<&Baseline>,
    verdict: &mut Verdict,
) -> Result<(Baseline, Option<Batches>), Error> {
    let (singles, kept) = (&baseline.runs, earlier.and_then(|earlier| earlier.batches.as_ref()));
    // The depth is kept, so that verdicts do not depend on the machine that last recorded.
    let depth = kept
        .map_or_else(|| affordable_depth(singles, plan.maker.pool.time_per_run()), Batches::depth);
    if !supply.may_go_deep() || plan.judge().is_exact || depth == 1 {
        return Ok((baseline, None));
    }
    let (layout, mut deepened) = (BatchLayout::of(singles), Deepened::default());
    let mut tallies = vec![deepened.fix_ranges(supply, singles, depth)?];
    let is_alike = earlier.is_some_and(|earlier| earlier.has_runs_of(&baseline));
    tallies.extend(kept.filter(|_| is_alike).map(|kept| BatchTally::like(&layout, kept)));
    deepened.fill(supply, &layout, &Vec::from_iter(0..layout.len()), &mut tallies)?;
    plan.judge().enter_depth(verdict, singles.len(), deepened, supply)?;
    let mut batches =
        Vec::from_iter(tallies.into_iter().map(|tally| tally.finish(&layout))).into_iter();
    baseline.batches = batches.next();
    Ok((baseline, batches.next()))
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
            && plan.judge().difference(name, theirs, own, None)?.signal != Signal::Red,
        "{recorder} has just recorded {}, and this tester disagrees with it; give each a baseline of \
         its own, or update with the right one alone",
        path.display()
    );
    Ok(())
}
