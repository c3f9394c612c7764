//! Running a model that lives in this process.

use std::sync::Arc;

use super::monitor::{Deposit, Monitor};
use super::probes::Probes;
use super::runner::{RunOptions, Runner, StepCounter, lock};
use super::watch::Watch;
use super::{panics, scratch};
use crate::record::{End, RunRecord};
use crate::sim::{Outcome, Params, RunId};

/// Builds a model from parameters and a seed, and drives it.
pub(crate) type Build<S> = dyn Fn(&Params, u64, Monitor<S>) -> Outcome + Send + Sync;

/// Builds and drives a model for each run.
pub(crate) struct Live<S> {
    pub build: Arc<Build<S>>,
    pub probes: Probes<S>,
}

impl<S> Runner for Live<S> {
    fn run(&self, id: &RunId, options: &RunOptions, progress: &Arc<StepCounter>) -> RunRecord {
        let _scratch = scratch::Lease::new(options.keeps_files);
        let drive = |monitor| (self.build)(&id.params, id.seed.unwrap_or(0), monitor);
        watch_run(Watch::new(&self.probes, id, options, progress), options.is_replay, drive)
    }
}

/// Hands a monitor to `drive`, and makes a record of whatever comes of it.
pub(crate) fn watch_run<S>(
    watch: Watch<S>,
    is_loud: bool,
    drive: impl FnOnce(Monitor<S>) -> Outcome,
) -> RunRecord {
    let (id, deposit) = (watch.run.findings.run.clone(), Deposit::default());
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
    watch.run.into_record(end)
}
