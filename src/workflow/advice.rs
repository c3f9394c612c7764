//! Ending a verdict with what to type next.

use super::plan::Plan;
use super::saved;
use crate::Error;
use crate::record::{Blame, RunRecord};
use crate::run::RunOptions;
use crate::verdict::{Note, Purpose, Reason, Signal, Verdict};

pub(crate) fn advise(plan: &Plan, verdict: &mut Verdict) -> Result<(), Error> {
    let frontend = &plan.frontend;
    let clearest = verdict.runs.iter().find(|run| Some(&run.id) == verdict.clearest_run.as_ref());
    match clearest.filter(|_| verdict.signal != Signal::Green) {
        None => {}
        Some(run) if replays(plan, run)? => {
            let may_be_healthy = verdict.reason == Reason::OddRuns && plan.settings.uses_baseline();
            let approval = may_be_healthy.then(|| frontend.approve_command(&run.id)).flatten();
            verdict.advise(Purpose::Replay, frontend.replay_command(&run.id));
            approval.into_iter().for_each(|command| verdict.advise(Purpose::ApproveRun, command));
            if let Some(command) =
                verdict.shrunk.as_ref().map(|case| frontend.replay_command(&case.run))
            {
                verdict.advise(Purpose::ReplaySmallest, command);
            }
        }
        Some(run) => {
            let path = frontend.evidence_file(&plan.settings.name);
            let stored = path.and_then(|path| saved::store_evidence(&path, run).map(|()| path));
            verdict.note(Note::NoReplay);
            verdict.note(stored.map_or_else(Note::Trouble, Note::EvidenceIn));
        }
    }
    if verdict.reason == Reason::Unfinished && plan.maker.is_out_of_time() {
        verdict.note(Note::NeedsMoreTime);
    }
    verdict.offer_approval(frontend.review_command(), |names| frontend.update_command(names));
    Ok(())
}

/// Whether making a run again gives the same run. A run that hung is not risked twice, and one
/// that a handler failed cannot be told, since no handler hears of it again.
fn replays(plan: &Plan, run: &RunRecord) -> Result<bool, Error> {
    if run.blame != Blame::Model {
        return Ok(true);
    }
    let firsts = |run: &RunRecord| {
        let strict = run.checks.iter().filter(|tally| tally.is_strict());
        Vec::from_iter(strict.map(|tally| tally.first.clone()))
    };
    // A run that a handler cut short is made again to the same step.
    let steps = if run.is_whole() { plan.maker.options.steps } else { run.steps };
    let options = RunOptions { steps, ..plan.maker.options.quiet() };
    let again = plan.maker.make_aside(&options, vec![run.id.clone()])?;
    let breaks_alike =
        |again| firsts(run).iter().any(|first| first.is_some() && firsts(again).contains(first));
    Ok(again.iter().all(|again| match run.is_whole() {
        true => again.has_same_summaries(run) && firsts(again) == firsts(run),
        false => again.steps == run.steps && (again.end == run.end || breaks_alike(again)),
    }))
}
