//! What a caller can want of a test.

use std::path::PathBuf;

use super::plan::Plan;
use super::settings::BaselineLocation;
use super::study::Studies;
use super::{check, record, replay, shards};
use crate::Error;
use crate::error::require;
use crate::harness::claim;
use crate::sim::RunId;
use crate::verdict::{Note, Signal, Verdict};

pub(crate) enum Task {
    Check,
    /// Makes all the runs of a recording and gives their account, and writes nothing.
    Review,
    Record,
    /// Records because the environment says so, as it says to every other test.
    Update,
    Replay(RunId),
    Approve(RunId),
    /// Which shard of how many, the folder for it, and whether it is to be recorded.
    Shard {
        part: (usize, usize),
        folder: PathBuf,
        is_update: bool,
    },
}

/// Carries out a task, from the handlers' start to the advice at the end of the verdict. The plan
/// comes back with the baseline that the verdict rests on.
pub(crate) fn perform(plan: Plan, studies: &Studies, task: Task) -> Result<(Plan, Verdict), Error> {
    require_own_baseline(&plan)?;
    let plan = match task {
        Task::Approve(_) | Task::Shard { is_update: false, .. } => plan.with_baseline()?,
        // A program has no trackers of its own, so the baseline says what it should yield.
        Task::Review if plan.settings.given_setup.is_some() => plan.with_baseline()?,
        _ => plan,
    };
    plan.tell_handlers(|handler| handler.start())?;
    let with_plan = |verdict| (plan.clone(), verdict);
    let outcome = match task {
        Task::Check => check::check(&plan, studies),
        Task::Review => record::review(&plan.clone().unhurried(), studies),
        Task::Record => record::record(&plan.clone().unhurried(), studies, false),
        Task::Update => record::record(&plan.clone().unhurried(), studies, true),
        Task::Replay(run) => replay::replay(&plan, studies, run),
        Task::Approve(run) => replay::approve(&plan, run).map(with_plan),
        Task::Shard { part, folder, is_update } => {
            shards::make(&plan, part, &folder, is_update).map(with_plan)
        }
    };
    let finished = plan.tell_handlers(|handler| handler.finish());
    let (plan, mut verdict) = outcome?;
    verdict.strictness = plan.settings.strictness;
    match finished {
        Err(error) if verdict.signal == Signal::Red => verdict.note(Note::Trouble(error)),
        other => other?,
    }
    Ok((plan, verdict))
}

/// A baseline in the usual place belongs to one test, and is never passed over in silence.
fn require_own_baseline(plan: &Plan) -> Result<(), Error> {
    let settings = &plan.settings;
    if settings.location != BaselineLocation::Usual {
        return Ok(());
    }
    if let Some(invocation) = plan.frontend.invocation().filter(|_| settings.uses_baseline()) {
        claim(&settings.name, invocation, settings.caller)?;
    }
    let path = plan.baseline_path();
    require!(
        !(settings.claims > 0 && path.exists()),
        "a test with relations or expectations has no baseline unless it names one, and {} \
         exists: pass it to `.baseline(...)`, or delete it",
        path.display()
    );
    Ok(())
}
