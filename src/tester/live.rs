//! Running a model that lives in this process.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::monitor::{Doing, Monitor};
use super::panics;
use super::probes::Probes;
use super::runner::{Order, Runner};
use crate::record::{End, RunRecord};
use crate::sim::{Outcome, Params, RunId, Simulation};

pub(crate) type Build<S> = dyn Fn(&Params, u64) -> Outcome<S> + Send + Sync;

/// Builds a model for each run and steps it.
pub(super) struct Live<S> {
    pub build: Arc<Build<S>>,
    pub probes: Probes<S>,
}

impl<S: Simulation> Runner for Live<S> {
    fn run(&self, id: &RunId, order: &Order, progress: &AtomicU64) -> RunRecord {
        let mut monitor = Monitor::new(&self.probes, id, order);
        let result = panics::catch(order.is_replay, &mut || {
            let model = (self.build)(&id.params, id.seed.unwrap_or(0))?;
            step_through(model, &self.probes, &mut monitor, progress)
        });
        let end = result.unwrap_or_else(|cause| {
            End::Failed(format!("{} {cause}", monitor.ledger.culprit()).into())
        });
        monitor.ledger.into_record(end)
    }
}

/// The testing algorithm of the MASTER paper, Figure 5.
fn step_through<S: Simulation>(
    mut model: S,
    probes: &Probes<S>,
    monitor: &mut Monitor<S>,
    progress: &AtomicU64,
) -> Outcome<End> {
    monitor.ledger.findings.initial_state = model.snapshot().map(Arc::new);
    let (mut step, limit) = (0, monitor.ledger.order.steps);
    let mut until = probes.until.as_ref().map(|fresh| fresh());
    loop {
        model.prepare();
        let is_last =
            step == limit || model.is_over() || until.as_mut().is_some_and(|until| until(&model));
        monitor.ledger.findings.time = model.time();
        monitor.observe(&model, is_last)?;
        monitor.ledger.doing = Doing::Stepping;
        if is_last || monitor.ledger.findings.halt.is_some() {
            return Ok(if step == limit { End::Completed } else { End::Over });
        }
        step += 1;
        monitor.ledger.findings.step = step;
        progress.store(step, Ordering::Relaxed);
        model.step()?;
        if probes.steps_twice && !model.is_over() {
            model.step()?;
        }
    }
}
