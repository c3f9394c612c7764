//! Checking a run that is no part of a test.

use std::sync::Arc;

use super::builder::Tester;
use crate::Error;
use crate::run::{Driver, Probes, RunOptions, Watch, watch_run};
use crate::sim::RunId;
use crate::verdict::Verdict;
use crate::workflow::judge_monitored;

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
        let has_observations = !self.settings.observers.is_empty();
        // A baseline has to agree with the test's steps, and nothing else here is bound by them.
        let steps = if has_observations { self.settings.steps } else { u64::MAX };
        let plan = self.clone().steps(steps).plan()?;
        let plan = if has_observations { plan.with_baseline()? } else { plan };
        let options =
            RunOptions { steps: u64::MAX, keeps_trace: true, ..plan.maker.options.clone() };
        plan.tell_handlers(|handler| handler.start())?;
        let probes = Probes { until: None, ..self.probes.clone() };
        let watch = Watch::new(&probes, &run.into(), &options, &Arc::default());
        let record = watch_run(watch, true, |monitor| driver.drive(monitor));
        Ok(Verdict { strictness: plan.settings.strictness, ..judge_monitored(&plan, record)? })
    }
}
