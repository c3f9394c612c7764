//! Making one run again, to look at it or to approve it.

use super::design::Design;
use super::plan::Plan;
use super::study::Studies;
use crate::Error;
use crate::error::require;
use crate::judge::{Edits, Pairing};
use crate::run::RunOptions;
use crate::sim::{Params, RunId};
use crate::verdict::{Note, Reason, Signal, Verdict};

/// The verdict on one run, and the plan that it rests on.
pub(super) fn replay(plan: &Plan, studies: &Studies, run: RunId) -> Result<(Plan, Verdict), Error> {
    let baseline = if plan.baseline_path().exists() { plan.load_baseline()? } else { None };
    let Some(baseline) = baseline else { return Ok((plan.clone(), show(plan, studies, run)?)) };
    // The run has the test's own steps, and one with the approved steps is held against its twin.
    let approved = plan.as_approved(&baseline)?;
    let mut own = plan.clone();
    own.maker.options.observers = approved.maker.options.observers.clone();
    let mut verdict = show(&own, studies, run)?;
    if verdict.signal == Signal::Amber && own.maker.options.steps != approved.maker.options.steps {
        let options = RunOptions { keeps_trace: true, ..approved.maker.options.clone() };
        verdict.runs = approved.maker.make_aside(&options, vec![verdict.runs[0].id.clone()])?;
    }
    let mut edits = plan.judge().edits(&baseline, Some(&plan.settings.setup()), &verdict.runs);
    if !plan.is_edited_since(&baseline) {
        // One run cannot tell a field that is gone from an event that did not happen.
        edits = Edits::default();
    }
    let plan = approved.sharing(baseline, &edits, &verdict.runs);
    compare_with_twin(&plan, &mut verdict);
    Ok((plan, verdict))
}

fn show(plan: &Plan, studies: &Studies, run: RunId) -> Result<Verdict, Error> {
    let first_runs = vec![complete(plan, run)?];
    let plan = &Plan { design: Design { first_runs, ..plan.design.clone() }, ..plan.clone() };
    let (judge, options) = (plan.judge(), plan.maker.options.clone());
    let options = RunOptions { is_replay: true, keeps_files: true, keeps_trace: true, ..options };
    let runs = plan.maker.make_aside(&options, plan.design.ids(0..1))?;
    let mut verdict = Verdict::of_runs(&plan.settings.name, judge.rate, runs);
    verdict.escalate(Reason::Replayed);
    if verdict.signal != Signal::Red {
        let mut claims = studies.claims.iter().zip(judge.budget().split(studies.claims.len()));
        claims.try_for_each(|(claim, part)| claim.replay(plan, part, &mut verdict))?;
    }
    Ok(verdict)
}

fn compare_with_twin(plan: &Plan, verdict: &mut Verdict) {
    let (Some(baseline), Signal::Amber) = (plan.baseline(), verdict.signal) else { return };
    let (judge, run) = (plan.judge(), &verdict.runs[0]);
    let twin = baseline.reviewed.iter().chain(&baseline.runs).find(|twin| twin.id == run.id);
    match twin
        .filter(|_| baseline.replayable)
        .map(|twin| judge.look_exactly(&Pairing::of_twins([twin], [run])))
    {
        Some(comparison) if comparison.reason == Reason::Changed => {
            comparison.enter(verdict);
            judge.enter_origin(baseline, verdict);
            (verdict.reason, verdict.clearest_run) = (Reason::RunDiffers, None);
        }
        Some(_) => verdict.note(Note::AgreesWithTwin),
        None => verdict.enter_suspects(judge.suspects(Some(baseline), &verdict.runs)),
    }
}

/// Adds a run that the user has looked at to the baseline.
pub(super) fn approve(plan: &Plan, run: RunId) -> Result<Verdict, Error> {
    let Some(mut baseline) = plan.baseline().cloned() else {
        return Err(Error::Setup("there is no baseline to approve a run into".to_owned()));
    };
    require!(
        baseline.replayable,
        "a seed does not give this model the same run twice, so a run cannot be approved by its seed"
    );
    let (run, path) = (complete(plan, run)?, plan.baseline_path());
    let runs = plan.maker.make_quietly(vec![run.clone()])?;
    let mut verdict = Verdict::of_runs(&plan.settings.name, plan.judge().rate, runs);
    if verdict.signal == Signal::Green {
        baseline.approve(verdict.runs[0].clone());
        baseline.save(&path)?;
        verdict.escalate(Reason::Recorded);
        verdict.note(Note::Added { run, path });
    }
    Ok(verdict)
}

/// Gives a run that was named by its seed alone the parameters that go with that seed.
fn complete(plan: &Plan, run: RunId) -> Result<RunId, Error> {
    match plan.design.points.as_slice() {
        [only] if only.is_empty() => Ok(RunId { params: Params::default(), ..run }),
        _ if !run.params.is_empty() => Ok(run),
        [only] => Ok(RunId { params: only.clone(), ..run }),
        _ => {
            let mut all = (0..plan.planned()).map(|position| plan.design.id_at(position));
            all.find(|id| id.seed == run.seed).ok_or_else(|| {
                Error::Setup(format!(
                    "no run of this sweep has {run}; give its parameters after the seed, as JSON"
                ))
            })
        }
    }
}
