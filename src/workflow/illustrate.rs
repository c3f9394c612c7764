//! Making the runs that a page needs besides the test's own. Rendering it then runs nothing.

use super::filming::{record_film, stage};
use super::plan::Plan;
use crate::Error;
use crate::error::require;
use crate::report::{Flags, Report};
use crate::run::RunOptions;
use crate::verdict::{Note, Reason, Verdict};

/// After a recording, keeps the frames that later pages will play.
pub(crate) fn keep_frames(plan: &Plan, verdict: &mut Verdict) {
    if let (Reason::Recorded, Some(axes)) = (verdict.reason, &plan.settings.positions) {
        let note = record_film(plan, axes).unwrap_or_else(|error| Some(Note::Trouble(error)));
        note.into_iter().for_each(|note| verdict.note(note));
    }
}

/// The report with all that its page can show.
pub(crate) fn illustrate<'a>(plan: &'a Plan, verdict: &'a Verdict) -> Report<'a> {
    let mut report = Report { baseline: plan.baseline(), ..Report::new(verdict) };
    let flags = Flags::of(verdict, plan.baseline(), plan.judge());
    if verdict.can_replay() && report.baseline.is_none_or(|baseline| baseline.replayable) {
        report.replay = Some(Box::new(|run| plan.frontend.replay_command(run)));
    }
    if let Err(error) = make_extras(plan, &flags, &mut report) {
        report.left_out.push(error.to_string());
    }
    Report { flags: Some(flags), ..report }
}

fn make_extras(plan: &Plan, flags: &Flags, report: &mut Report) -> Result<(), Error> {
    let flagged = flags.listed().iter().map(|&at| &report.verdict.runs[at]);
    let untraced =
        flagged.filter(|run| !(run.has_trace() || run.metrics.is_empty() || run.has_hung()));
    let ids = Vec::from_iter(untraced.map(|run| run.id.clone()));
    let retraces = report.replay.is_some() && !ids.is_empty();
    require!(
        !(plan.maker.is_out_of_time() && (retraces || plan.settings.positions.is_some())),
        "No run was made again to be drawn or played: the time budget was spent."
    );
    if retraces {
        let options = RunOptions { keeps_trace: true, ..plan.maker.options.quiet() };
        report.retraced = plan.maker.make_aside(&options, ids)?;
    }
    plan.settings.positions.iter().try_for_each(|axes| stage(plan, axes, flags, report))
}
