//! What makes one run, and what it is told.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::check::{AnyObservation, Handlers, JsonLines, Training};
use crate::record::RunRecord;
use crate::sim::{RunId, Schedule};

/// Makes runs. Everything above it is the same for every kind of model.
pub(crate) trait Runner: Send + Sync {
    /// Makes one run, storing each step in `progress` as it starts. A failure goes into the record.
    fn run(&self, id: &RunId, options: &RunOptions, progress: &Arc<StepCounter>) -> RunRecord;
}

/// The step that a run has reached. Aligned, so that threads do not share a cache line.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct StepCounter(pub AtomicU64);

/// An observation, with what the step loop needs to know of it.
#[derive(Clone)]
pub(crate) struct Observer {
    pub name: Arc<str>,
    pub metric: Arc<str>,
    pub schedule: Schedule,
    pub observation: Arc<dyn AnyObservation>,
}

impl Observer {
    /// The tracker name under which its violations are counted.
    pub const COUNTS: &str = crate::record::Setup::VIOLATIONS;
}

/// How a batch of runs is to be made.
#[derive(Clone, Default)]
pub(crate) struct RunOptions {
    pub steps: u64,
    pub keeps_trace: bool,
    /// Whether to summarise each window, and not just the whole run.
    pub by_window: bool,
    /// Whether to make derived metrics.
    pub derives: bool,
    /// Whether the observations learn from these runs, and do not check them.
    pub is_training: bool,
    /// Whether the run is shown to the viewer, on the calling thread.
    pub is_replay: bool,
    /// Whether the files in its scratch folder outlast the run.
    pub keeps_files: bool,
    pub observers: Arc<[Observer]>,
    pub handlers: Handlers,
    pub log: Option<Arc<Mutex<JsonLines>>>,
    pub gleanings: Arc<Mutex<Gleanings>>,
}

impl RunOptions {
    /// The same runs, made without handlers or logs hearing of them.
    pub fn quiet(&self) -> Self {
        Self { handlers: Handlers::default(), log: None, is_replay: false, ..self.clone() }
    }
}

/// What runs report besides their records.
#[derive(Default)]
pub(crate) struct Gleanings {
    /// Each training run's values, for each observation.
    pub captured: BTreeMap<Option<u64>, Vec<Training>>,
    /// Why a tracker found nothing.
    pub hints: BTreeMap<Arc<str>, String>,
    /// What the tracker of a whole state found, and left out.
    pub inventory: Option<String>,
}

/// Locks a mutex. A panic in another run must not take this one down with it.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
