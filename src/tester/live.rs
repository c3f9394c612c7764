//! Running a model that lives in this process.

use std::sync::Arc;

use super::monitor::{Deposit, Monitor};
use super::probes::Probes;
use super::runner::{Order, Progress, Runner, lock};
use super::watch::Watch;
use super::{panics, scratch};
use crate::record::{End, RunRecord};
use crate::sim::{Outcome, Params, RunId};

/// Builds a model from parameters and a seed, and drives it.
pub(crate) type Build<S> = dyn Fn(&Params, u64, Monitor<S>) -> Outcome + Send + Sync;

/// Builds and drives a model for each run.
pub(super) struct Live<S> {
    pub build: Arc<Build<S>>,
    pub probes: Probes<S>,
}

impl<S> Runner for Live<S> {
    fn run(&self, id: &RunId, order: &Order, progress: &Arc<Progress>) -> RunRecord {
        let _scratch = scratch::Lease::new(order.keeps_files);
        let drive = |monitor| (self.build)(&id.params, id.seed.unwrap_or(0), monitor);
        watch_run(Watch::new(&self.probes, id, order, progress), order.is_replay, drive)
    }
}

/// Hands a monitor to `drive`, and makes a record of whatever comes of it.
pub(super) fn watch_run<S>(
    watch: Watch<S>,
    is_loud: bool,
    drive: impl FnOnce(Monitor<S>) -> Outcome,
) -> RunRecord {
    let (id, deposit) = (watch.ledger.findings.run.clone(), Deposit::default());
    let mut once = Some((drive, Monitor::new(watch, deposit.clone())));
    let driven = panics::catch(is_loud, &mut || {
        once.take().map_or(Ok(()), |(drive, monitor)| drive(monitor))
    });
    let Some(mut watch) = lock(&deposit).take() else {
        let cause = driven.err().unwrap_or("kept the monitor after the run had ended".to_owned());
        let end = End::Failed(format!("the model {cause}").into());
        return RunRecord { id, end, ..RunRecord::default() };
    };
    let end = watch.end(driven);
    watch.ledger.into_record(end)
}
