//! The verdict on one run that is no part of a test.

use super::plan::Plan;
use crate::Error;
use crate::check::{CheckKind, Demand, Tally};
use crate::error::require;
use crate::judge::require_reached;
use crate::record::{End, RunRecord};
use crate::verdict::{Note, Reason, Signal, Verdict};

pub(crate) fn judge_monitored(plan: &Plan, run: RunRecord) -> Result<Verdict, Error> {
    let baseline = plan.baseline();
    let (judge, steps, is_stopped) = (&plan.settings.judge, run.steps, run.end == End::Stopped);
    let observed = run.checks.iter().filter(|tally| tally.kind == CheckKind::Observation);
    let counts = Vec::from_iter(observed.map(|tally| Note::Violations {
        check: tally.check.clone(),
        violations: tally.violations,
        steps: tally.checked,
    }));
    let mut verdict = Verdict::of_runs(&plan.settings.name, judge.rate, vec![run]);
    counts.into_iter().for_each(|note| verdict.note(note));
    let finished = plan.tell_handlers(|handler| handler.finish());
    if verdict.signal == Signal::Red {
        finished.unwrap_or_else(|error| verdict.note(Note::Trouble(error)));
        return Ok(verdict);
    }
    finished?;
    if is_stopped {
        verdict.escalate(Reason::Incomplete);
        return Ok(verdict);
    }
    require_reached(&verdict.runs)?;
    require!(steps > 0, "the run showed nothing but its start");
    let checks = &verdict.runs[0].checks;
    let has_facts = checks.iter().any(Tally::is_strict);
    require!(
        has_facts || baseline.is_some(),
        "there is nothing to monitor: add an observation, or a fact that must hold in every run"
    );
    let is_unmet = |tally: &Tally| tally.demand == Demand::SomeRun && tally.violations > 0;
    if plan.settings.claims > 0 || checks.iter().any(is_unmet) {
        verdict.note(Note::NeedsManyRuns);
    }
    let Some(baseline) = baseline else { return Ok(verdict) };
    let lengths = || baseline.runs.iter().map(|run| run.steps);
    if lengths().any(|length| length <= steps) && lengths().any(|length| length >= steps) {
        let suspects = judge.suspects(Some(baseline), &verdict.runs);
        verdict.enter_suspects(suspects);
    } else {
        verdict.note(Note::UnlikeInLength(steps));
        if !has_facts {
            verdict.escalate(Reason::Incomplete);
        }
    }
    Ok(verdict)
}
