//! What each thread of a pool is doing, for those who watch it from outside.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::runner::StepCounter;
use crate::sim::RunId;

/// The job of a worker that has none.
pub(super) const IDLE: usize = usize::MAX;

/// One thread. Aligned, so that threads do not share a cache line.
#[repr(align(128))]
pub(super) struct Worker {
    /// The place of its run among the crew's.
    pub job: AtomicUsize,
    pub step: Arc<StepCounter>,
}

/// The workers of one test, and the runs that they share out.
pub(super) struct Crew {
    #[cfg_attr(not(unix), allow(dead_code))]
    pub test: Arc<str>,
    pub ids: Vec<RunId>,
    pub workers: Vec<Worker>,
}

impl Crew {
    pub fn new(test: Arc<str>, ids: Vec<RunId>, size: usize) -> Self {
        let idle = |_| Worker { job: AtomicUsize::new(IDLE), step: Arc::default() };
        Self { test, ids, workers: (0..size).map(idle).collect() }
    }

    /// The run that a worker is making.
    #[cfg_attr(not(unix), allow(dead_code))]
    pub fn run_of(&self, worker: &Worker) -> Option<&RunId> {
        self.ids.get(worker.job.load(Relaxed))
    }
}
