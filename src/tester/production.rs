//! Checking a run that is no part of a test.

use std::sync::Arc;

use super::builder::Tester;
use super::driver::Driver;
use super::live::watch_run;
use super::probes::Probes;
use super::runner::Order;
use super::session::Session;
use super::watch::Watch;
use crate::Error;
use crate::check::{CheckKind, Demand, Tally};
use crate::error::require;
use crate::judge::{Reason, Signal, Verdict, require_reached};
use crate::record::{Baseline, End, RunRecord};
use crate::sim::RunId;

impl<S: 'static> Tester<S> {
    /// Checks this test's facts and learned observations on a run of your own, such as the one
    /// that a production binary makes. `run` is its seed or [`RunId`], which violations carry.
    ///
    /// The run is made on the calling thread and neither `steps` nor `until` ends it. Handlers hear of each
    /// violation as it happens. The baseline is read only if there are observations; a run as long
    /// as the approved ones is then also scored against them, and is amber if it lies far out.
    /// What takes many runs is not judged: `sometimes`, relations and expectations.
    pub fn monitor(
        &self,
        run: impl Into<RunId>,
        driver: impl Driver<State = S>,
    ) -> Result<Verdict, Error> {
        let has_observations = !self.settings.bounds.is_empty();
        // A baseline has to agree with the test's steps, and nothing else here is bound by them.
        let steps = if has_observations { self.settings.steps } else { u64::MAX };
        let mut session = self.clone().steps(steps).session()?;
        let baseline = has_observations.then(|| session.adopt_baseline()).transpose()?;
        let order = Order { steps: u64::MAX, keeps_trace: true, ..session.order.clone() };
        session.tell_handlers(|handler| handler.start())?;
        let probes = Probes { until: None, ..self.probes.clone() };
        let watch = Watch::new(&probes, &run.into(), &order, &Arc::default());
        let record = watch_run(watch, true, |monitor| driver.drive(monitor));
        session.judge_alone(record, baseline.as_ref())
    }
}

impl Session {
    fn judge_alone(&self, run: RunRecord, baseline: Option<&Baseline>) -> Result<Verdict, Error> {
        let (judge, steps, is_stopped) = (&self.settings.judge, run.steps, run.end == End::Stopped);
        let observed = run.checks.iter().filter(|tally| tally.kind == CheckKind::Observation);
        let counts = Vec::from_iter(observed.map(|tally| {
            format!(
                "`{}` had {} violations in {} steps",
                tally.check, tally.violations, tally.checked
            )
        }));
        let mut verdict = Verdict::of_runs(&self.settings.name, judge.rate, vec![run]);
        verdict.notes.extend(counts);
        let finished = self.tell_handlers(|handler| handler.finish());
        if verdict.signal == Signal::Red {
            verdict.notes.extend(finished.err().map(|error| error.to_string()));
            return Ok(verdict);
        }
        finished?;
        if is_stopped {
            verdict.escalate(Reason::Unfinished);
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
        if self.settings.claims > 0 || checks.iter().any(is_unmet) {
            verdict.notes.push(
                "relations, expectations and `sometimes` take many runs, and were not judged"
                    .to_owned(),
            );
        }
        let Some(baseline) = baseline else { return Ok(verdict) };
        let lengths = || baseline.runs.iter().map(|run| run.steps);
        if lengths().any(|length| length <= steps) && lengths().any(|length| length >= steps) {
            let suspects = judge.suspects(Some(baseline), &verdict.runs);
            verdict.enter_suspects(suspects);
        } else {
            verdict.notes.push(format!(
                "no approved run is like its {steps} steps in length, so those counts are not judged"
            ));
            if !has_facts {
                verdict.escalate(Reason::Unfinished);
            }
        }
        Ok(verdict)
    }
}
