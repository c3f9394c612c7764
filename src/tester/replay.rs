//! Making one run again, and offering the command that does so.

use super::runner::Order;
use super::saved;
use super::session::Session;
use crate::Error;
use crate::judge::{Look, Pairing, Reason, Signal, Verdict};
use crate::record::{End, RunRecord};
use crate::sim::{Params, RunId};

impl Session {
    pub(super) fn replay(&mut self, run: RunId) -> Result<Verdict, Error> {
        let has_baseline = self.settings.uses_baseline() && self.baseline_path().exists();
        self.approved = has_baseline.then(|| self.adopt_baseline()).transpose()?;
        let order =
            Order { is_replay: true, keeps_files: true, keeps_trace: true, ..self.order.clone() };
        self.first_runs = vec![self.complete(run)?];
        let runs = self.make_aside(&order, self.first_runs.clone())?;
        let judge = &self.settings.judge;
        let mut verdict = Verdict::of_runs(&self.settings.name, judge.rate, runs);
        verdict.escalate(Reason::Replayed);
        if verdict.signal != Signal::Red {
            self.settings.studies.iter().try_for_each(|study| study.replay(self, &mut verdict))?;
        }
        let (Some(baseline), Signal::Amber) = (&self.approved, verdict.signal) else {
            return Ok(verdict);
        };

        let run = &verdict.runs[0];
        let twin = baseline.reviewed.iter().chain(&baseline.runs).find(|twin| twin.id == run.id);
        match twin.filter(|_| baseline.replayable) {
            Some(twin) => {
                let pairing = Pairing { before: vec![twin], after: vec![run], is_paired: true };
                let comparison = judge.clone().deterministic().look(&pairing, Look::last(1.0));
                if comparison.reason == Reason::Changed {
                    comparison.enter(&mut verdict);
                    (verdict.reason, verdict.clearest_run) = (Reason::RunDiffers, None);
                } else {
                    verdict.notes.push("it agrees with its approved twin".to_owned());
                }
            }
            None => {
                let suspects = judge.suspects(Some(baseline), &verdict.runs);
                verdict.enter_suspects(suspects);
            }
        }
        Ok(verdict)
    }

    /// Gives a run that was named by its seed alone the parameters that go with that seed.
    pub(super) fn complete(&self, run: RunId) -> Result<RunId, Error> {
        match self.points.as_slice() {
            [only] if only.is_empty() => Ok(RunId { params: Params::default(), ..run }),
            _ if !run.params.is_empty() => Ok(run),
            [only] => Ok(RunId { params: only.clone(), ..run }),
            points => {
                let mut all = self.ids(0..points.len() * self.replicates(None)).into_iter();
                all.find(|id| id.seed == run.seed).ok_or_else(|| {
                    Error::Setup(format!("no run of this sweep has {run}; give its parameters after the seed, as JSON"))
                })
            }
        }
    }

    /// Ends a verdict with what to type next.
    pub(crate) fn advise(&self, verdict: &mut Verdict) -> Result<(), Error> {
        let clearest = verdict
            .clearest_run
            .as_ref()
            .and_then(|id| verdict.runs.iter().find(|run| run.id == *id));
        if let Some(run) = clearest.filter(|_| verdict.signal != Signal::Green) {
            let command = self.invocation.replay_command(&run.id);
            if !self.replays(run)? {
                verdict.notes.push(
                    "no replay is offered: the same seed gave another run the second time"
                        .to_owned(),
                );
                let path = self.invocation.scratch_file(&self.settings.name, "run.json");
                verdict.notes.push(match saved::store_evidence(&path, run) {
                    Ok(()) => {
                        format!("its violations, snapshots and metrics are in {}", path.display())
                    }
                    Err(error) => error.to_string(),
                });
            } else if verdict.reason == Reason::OddRuns && self.settings.uses_baseline() {
                verdict.advise("replay", command.clone());
                verdict.advise("if that run is healthy", format!("SIMWARDEN_UPDATE=1 {command}"));
            } else {
                verdict.advise("replay", command);
            }
        }
        if let Some(shrunk) = verdict.shrunk.as_ref().filter(|_| !verdict.advice.is_empty()) {
            verdict.advise("replay the smallest case", self.invocation.replay_command(&shrunk.run));
        }
        match verdict.reason {
            Reason::OutsideRange => {
                verdict.advise("to approve them", self.invocation.update_command())
            }
            Reason::Changed | Reason::FewDiffer => {
                verdict.advise("if this change is intended", self.invocation.update_command())
            }
            Reason::Suggestive => verdict.notes.push(
                "to settle it, record a baseline with more runs from the approved code".to_owned(),
            ),
            Reason::Unfinished if self.pool.deadline.is_some() => {
                verdict.notes.push("to settle it, raise the time budget".to_owned())
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether making a run again gives the same run. A run that hung is not risked twice, and one
    /// that a handler failed cannot be told, since no handler hears of it again.
    fn replays(&self, run: &RunRecord) -> Result<bool, Error> {
        if run.has_hung()
            || matches!(&run.end, End::Failed(cause) if cause.starts_with("a handler"))
        {
            return Ok(true);
        }
        let firsts = |run: &RunRecord| {
            Vec::from_iter(
                run.checks
                    .iter()
                    .filter(|tally| tally.is_strict())
                    .map(|tally| tally.first.clone()),
            )
        };
        // A run that a handler cut short is made again to the same step.
        let order = Order {
            steps: if run.is_whole() { self.order.steps } else { run.steps },
            ..self.order.quiet()
        };
        let again = self.make_aside(&order, vec![run.id.clone()])?;
        Ok(again.iter().all(|again| match run.is_whole() {
            true => again.is_same_as(run) && firsts(again) == firsts(run),
            false => {
                again.steps == run.steps
                    && (again.end == run.end
                        || firsts(run)
                            .iter()
                            .any(|first| first.is_some() && firsts(again).contains(first)))
            }
        }))
    }
}
