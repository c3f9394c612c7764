//! Making the runs of a baseline.

use super::advice::advise;
use super::approval::{Approval, Scope};
use super::plan::Plan;
use super::retrial::retry;
use super::seed_use::audit_seeds;
use super::store::{Destination, store};
use super::study::Studies;
use super::supply::Supply;
use super::training::train;
use super::vacuity::require_substance;
use crate::Error;
use crate::error::require;
use crate::harness::UpdateLock;
use crate::judge::{BaselineDifference, Deepened, Retrial, RunSource, affordable_depth};
use crate::record::{Baseline, BatchLayout, BatchTally, Batches, Metric, RunRecord, Setup};
use crate::run::lock;
use crate::verdict::{Note, Reason, Signal, Verdict};

/// All of a recording but the writing.
pub(super) fn review(plan: &Plan, studies: &Studies) -> Result<(Plan, Verdict), Error> {
    let mut plan = plan.clone();
    plan.settings.approval = Approval { scope: Scope::Nothing, reason: None };
    let (plan, mut verdict) = record(&plan, studies, false)?;
    if verdict.account.is_empty() {
        // Time that ran out must not let an edit pass.
        verdict.escalate(Reason::Incomplete);
    }
    Ok((plan, verdict))
}

/// Records as far as the plan's approval allows. Returns the plan that the verdict rests on too.
pub(super) fn record(
    plan: &Plan,
    studies: &Studies,
    is_update: bool,
) -> Result<(Plan, Verdict), Error> {
    require!(
        plan.settings.uses_baseline(),
        "there is nothing to record: the test has no tracker, or no baseline"
    );
    let (name, judge, path) = (&plan.settings.name, plan.judge(), plan.baseline_path());
    let (earlier, approval) = (earlier_baseline(plan)?, &plan.settings.approval);
    // The baseline's part of the budget is left for the comparison with it.
    let (mut budget, share) = (judge.budget(), 1.0 / (studies.claims.len() + 1) as f64);
    judge.require_pairs(plan.planned(), &budget.take(share))?;
    let plan = &match train(plan)? {
        Ok(taught) => taught,
        Err(failed) => return refuse(plan, Verdict::of_runs(name, judge.rate, failed)),
    };
    let as_approved = earlier.as_ref().map(|earlier| plan.as_approved(earlier)).transpose()?;
    let is_like = as_approved.as_ref().is_some_and(|variant| plan.runs_like(variant));

    let mut supply = Supply::resuming(plan, approval.scope != Scope::Nothing)?;
    let mut verdict = judge.decide_alone(name, &mut supply, false)?;
    if verdict.signal == Signal::Green {
        require_substance(plan, &mut verdict)?;
    }
    studies.conclude(plan, budget, supply.shortfall().is_some(), &mut verdict)?;
    // Half a baseline would weaken every later test.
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
        let earlier = (earlier.as_ref(), is_like);
        recording = Some(deepen(plan, &mut supply, baseline, earlier, &mut verdict)?);
    }
    let recording = recording.filter(|_| is_sound(&verdict, &supply));
    let Some((mut baseline, batches)) = recording else {
        supply.close(&mut verdict);
        return refuse(plan, verdict);
    };

    let inventory = lock(&plan.maker.options.gleanings).inventory.take();
    inventory.into_iter().for_each(|text| verdict.note(Note::Inventory(text)));
    let (mut compared, mut shown) = (None, plan.clone());
    if let Some((earlier, variant)) = earlier.zip(as_approved) {
        let retrial = match is_like {
            true => Retrial { runs: None, batches },
            false => retry(&variant, &earlier)?,
        };
        shown = if retrial.runs.is_some() { variant } else { shown };
        let found = give_account(plan, &earlier, &verdict.runs, retrial, share);
        baseline.reviewed = remake_reviewed(plan, &earlier, &found)?;
        shown = shown.sharing(earlier.clone(), &found.edits, &found.verdict.runs);
        compared = Some((earlier, found));
    }
    let writes = compared.as_ref().is_none_or(|own| approval.scope.grants(&own.1.verdict.account));
    let invocation = plan.frontend.invocation().filter(|_| is_update && writes);
    let lock = invocation.and_then(|invocation| UpdateLock::take(&path, invocation));
    if let Some(recorder) = lock.as_ref().and_then(UpdateLock::earlier).filter(|_| path.exists()) {
        require_agreement(plan, &baseline, &recorder)
            .inspect_err(|_| lock.into_iter().for_each(UpdateLock::refuse))?;
        verdict.escalate(Reason::Recorded);
        verdict.note(Note::LeftAsRecorded { path, recorder });
        supply.close(&mut verdict);
        return Ok((plan.clone(), verdict));
    }
    let may_replace = plan.frontend.may_replace_baseline();
    let destination = Destination { path: &path, may_replace, approval };
    store(judge, baseline, compared, destination, &mut verdict)?;
    // The journal goes last, so that a kill before the baseline is written loses no run.
    supply.close(&mut verdict);
    match writes {
        true => Ok((plan.clone(), verdict)),
        false => advise(&shown, &mut verdict).map(|()| (shown, verdict)),
    }
}

/// The account of a plan's runs, on this share of the false-alarm rate.
fn give_account(
    plan: &Plan,
    earlier: &Baseline,
    runs: &[RunRecord],
    retrial: Retrial,
    share: f64,
) -> BaselineDifference {
    let (judge, is_retried) = (plan.judge(), retrial.runs.is_some());
    let judge = judge.clone().rate(share * judge.rate);
    let mut found =
        judge.account(&plan.settings.name, earlier, Some(&plan.settings.setup()), runs, retrial);
    if let Some(steps) = found.edits.shared_steps.and(earlier.setup.steps).filter(|_| is_retried) {
        found.verdict.note(Note::ComparedOver(steps));
    }
    // An observation is approved with the metric that it observes.
    for observer in &plan.settings.observers {
        let names = [observer.name.to_string(), Setup::violations_of(&observer.name)];
        for entry in found.verdict.account.iter_mut().filter(|own| names.contains(&own.name)) {
            let observed = Metric::lineage(&observer.metric).map(str::to_owned);
            entry.approved_by.extend(observed);
            entry.approved_by.retain(|own| own != Setup::VIOLATIONS);
        }
    }
    found
}

/// The runs that were approved one by one, with the metrics of an edited test. Those that no longer
/// go as they did are left out.
fn remake_reviewed(
    plan: &Plan,
    earlier: &Baseline,
    found: &BaselineDifference,
) -> Result<Vec<RunRecord>, Error> {
    if found.edits.entries.is_empty() {
        return Ok(Vec::new());
    }
    let ids = earlier.reviewed.iter().map(|run| run.id.clone());
    let shared = |run: &RunRecord| {
        let own = run.metrics.iter().filter(|own| found.edits.is_shared(&own.name, false));
        RunRecord::new(run.id.clone(), run.steps, own.cloned().collect())
    };
    let mut remade = Baseline::default();
    for (then, now) in earlier.reviewed.iter().zip(plan.maker.make_quietly(ids.collect())?) {
        if !now.has_failed() && shared(then).has_same_summaries(&shared(&now)) {
            remade.approve(now);
        }
    }
    Ok(remade.reviewed)
}

/// Gives the baseline its batches, unless the user has fixed the number of runs. If the earlier
/// baseline was run like this one, the new runs come back as measured against its ranges too.
fn deepen(
    plan: &Plan,
    supply: &mut Supply,
    mut baseline: Baseline,
    (earlier, is_like): (Option<&Baseline>, bool),
    verdict: &mut Verdict,
) -> Result<(Baseline, Option<Batches>), Error> {
    let (singles, kept) = (&baseline.runs, earlier.and_then(|earlier| earlier.batches.as_ref()));
    // The depth is kept, so that verdicts do not depend on the machine that last recorded.
    // A shallow baseline goes deep only with time to spare, or a lucky timing would rewrite it.
    let margin = if earlier.is_some_and(Baseline::has_digests) { 4 } else { 1 };
    let each = plan.maker.pool.time_per_run();
    let is_affordable = affordable_depth(singles, margin * each) > 1;
    let affordable = if is_affordable { affordable_depth(singles, each) } else { 1 };
    let depth = kept.map_or(affordable, Batches::depth);
    if !supply.may_go_deep() || plan.judge().is_exact || depth == 1 {
        return Ok((baseline, None));
    }
    let (layout, mut deepened) = (BatchLayout::of(singles), Deepened::default());
    let mut tallies = vec![deepened.fix_ranges(supply, singles, depth)?];
    let is_alike = is_like && earlier.is_some_and(|earlier| earlier.has_runs_of(&baseline));
    tallies.extend(kept.filter(|_| is_alike).map(|kept| BatchTally::like(&layout, kept)));
    deepened.fill(supply, &layout, &Vec::from_iter(0..layout.len()), &mut tallies)?;
    plan.judge().enter_depth(verdict, singles.len(), deepened, supply)?;
    let mut batches =
        Vec::from_iter(tallies.into_iter().map(|tally| tally.finish(&layout))).into_iter();
    baseline.batches = batches.next();
    Ok((baseline, batches.next()))
}

/// A file that cannot be read is never overwritten, and only a first recording needs none.
fn earlier_baseline(plan: &Plan) -> Result<Option<Baseline>, Error> {
    if plan.settings.approval.scope == Scope::Everything && !plan.baseline_path().exists() {
        return Ok(None);
    }
    plan.load_baseline().map_err(|error| match error {
        Error::File { path, cause } => {
            Error::file(&path, format!("{cause}\n  restore it, or delete it to record afresh"))
        }
        other => other,
    })
}

fn refuse(plan: &Plan, mut verdict: Verdict) -> Result<(Plan, Verdict), Error> {
    if plan.settings.approval.scope != Scope::Nothing {
        verdict.note(Note::NotWritten);
    }
    advise(plan, &mut verdict).map(|()| (plan.clone(), verdict))
}

/// Where one update reaches a baseline twice, the second tester must not undo the first.
fn require_agreement(plan: &Plan, own: &Baseline, recorder: &str) -> Result<(), Error> {
    let (path, name) = (plan.baseline_path(), &plan.settings.name);
    let theirs = Baseline::load(&path)?;
    require!(
        theirs.setup == own.setup
            && plan.judge().difference(name, &theirs, own)?.signal != Signal::Red,
        "{recorder} has just recorded {}, and this tester disagrees with it; give each a baseline of \
         its own, or update with the right one alone",
        path.display()
    );
    Ok(())
}
