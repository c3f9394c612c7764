//! Making a batch of runs on several threads, with the same result on any number of them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use super::runner::{Order, Progress, Runner, lock};
use crate::Error;
use crate::record::{End, RunRecord};
use crate::sim::RunId;

/// As much as a program's main thread gets, twice over: models are not written for small stacks.
const STACK_BYTES: usize = 16 << 20;
/// A hung thread cannot be killed and keeps its core busy, so the batch ends after this many.
const MOST_HANGS: usize = 3;
const IDLE: usize = usize::MAX;
const ABANDONED: usize = usize::MAX - 1;

/// Called with each run as soon as it is made, and the time that it took.
pub(crate) type OnRun = dyn Fn(&RunRecord, Duration) + Send + Sync;

/// The limits within which runs are made. Each batch has threads of its own: a shared pool would
/// send output to the wrong test, and let a model that uses it steal another run.
#[derive(Clone)]
pub(crate) struct Pool {
    pub test: Arc<str>,
    pub threads: usize,
    /// Whether no other exclusive pool in the process may make runs meanwhile.
    pub is_exclusive: bool,
    /// How long one step may take.
    pub timeout: Duration,
    /// No run starts after this.
    pub deadline: Option<Instant>,
    pub on_run: Option<Arc<OnRun>>,
}

/// What one thread is doing. Aligned, so that threads do not share a cache line.
#[repr(align(128))]
pub(super) struct Worker {
    job: AtomicUsize,
    pub step: Arc<Progress>,
}

pub(super) struct Batch {
    pub pool: Pool,
    runner: Arc<dyn Runner>,
    order: Order,
    ids: Vec<RunId>,
    slots: Vec<Mutex<Option<RunRecord>>>,
    pub workers: Vec<Worker>,
    next: AtomicUsize,
    /// Runs from here on are not wanted.
    end: AtomicUsize,
}

impl Pool {
    /// Makes the runs, and returns them in order. The last ones are missing if time ran out, a
    /// handler stopped the test, or too many hung.
    pub fn run(
        &self,
        runner: &Arc<dyn Runner>,
        order: &Order,
        ids: Vec<RunId>,
    ) -> Result<Vec<RunRecord>, Error> {
        static GLOBAL_STATE: Mutex<()> = Mutex::new(());
        let _turn = self.is_exclusive.then(|| lock(&GLOBAL_STATE));
        let threads = if self.is_exclusive { 1 } else { self.threads }.min(ids.len());
        let idle = |_| Worker { job: AtomicUsize::new(IDLE), step: Arc::default() };
        let batch = Arc::new(Batch {
            pool: self.clone(),
            runner: runner.clone(),
            order: order.clone(),
            slots: ids.iter().map(|_| Mutex::new(None)).collect(),
            workers: (0..threads + MOST_HANGS).map(idle).collect(),
            next: AtomicUsize::new(0),
            end: AtomicUsize::new(ids.len()),
            ids,
        });
        #[cfg(unix)]
        let _guard = super::exit_guard::Guard::new(&batch);
        if order.is_replay {
            batch.work(0);
        } else {
            supervise(&batch, threads)?;
        }
        let wanted = &batch.slots[..batch.end.load(Relaxed)];
        Ok(wanted.iter().filter_map(|slot| lock(slot).take()).collect())
    }
}

impl Batch {
    fn work(&self, index: usize) {
        let worker = &self.workers[index];
        #[cfg(unix)]
        let _mark = super::exit_guard::mark_thread(worker);
        let order = self.order.clone();
        let mut now = Instant::now();
        while self.pool.deadline.is_none_or(|deadline| now < deadline) {
            let job = self.next.fetch_add(1, Relaxed);
            if job >= self.end.load(Relaxed) {
                return;
            }
            worker.step.0.store(0, Relaxed);
            worker.job.store(job, Relaxed);
            let record = self.runner.run(&self.ids[job], &order, &worker.step);
            if worker.job.swap(IDLE, Relaxed) == ABANDONED {
                return;
            }
            if record.end == End::Stopped {
                self.end.fetch_min(job + 1, Relaxed);
            }
            let started = std::mem::replace(&mut now, Instant::now());
            self.pool.on_run.iter().for_each(|on_run| on_run(&record, now - started));
            *lock(&self.slots[job]) = Some(record);
        }
    }

    /// The run that a worker is making.
    pub fn run_of(&self, worker: &Worker) -> Option<&RunId> {
        self.ids.get(worker.job.load(Relaxed))
    }

    /// Gives up on a worker, unless it has just finished after all.
    fn abandon(&self, worker: &Worker, job: usize, step: u64) -> bool {
        let is_stuck = worker.job.compare_exchange(job, ABANDONED, Relaxed, Relaxed).is_ok();
        if is_stuck {
            let end = End::Failed(format!("hung: no progress in {:?}", self.pool.timeout).into());
            *lock(&self.slots[job]) = Some(RunRecord {
                id: self.ids[job].clone(),
                steps: step,
                end,
                ..RunRecord::default()
            });
        }
        is_stuck
    }
}

/// Starts the workers, and waits for them while watching for one that makes no progress.
fn supervise(batch: &Arc<Batch>, threads: usize) -> Result<(), Error> {
    let (done, finished) = mpsc::channel();
    let spawn = |index: usize| {
        let (batch, done) = (batch.clone(), done.clone());
        let work = move || {
            let result =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| batch.work(index)));
            _ = done.send((index, result));
        };
        let thread =
            std::thread::Builder::new().name("simwarden".to_owned()).stack_size(STACK_BYTES);
        match thread.spawn(work) {
            Ok(_) => Ok((index, (IDLE, 0), Instant::now())),
            Err(error) => Err(Error::Setup(format!("a thread could not be started: {error}"))),
        }
    };
    // Each live worker, where it last was, and since when.
    let mut watched = (0..threads).map(spawn).collect::<Result<Vec<_>, _>>()?;
    let mut hangs = 0;
    while !watched.is_empty() {
        let patience = (batch.pool.timeout / 4).min(Duration::from_secs(1));
        if let Ok((index, result)) = finished.recv_timeout(patience) {
            result.unwrap_or_else(|payload| std::panic::resume_unwind(payload));
            watched.retain(|entry| entry.0 != index);
        }
        for (index, was, since) in std::mem::take(&mut watched) {
            let worker = &batch.workers[index];
            let now = (worker.job.load(Relaxed), worker.step.0.load(Relaxed));
            if now != was || now.0 == IDLE {
                watched.push((index, now, Instant::now()));
            } else if since.elapsed() < batch.pool.timeout || !batch.abandon(worker, now.0, now.1) {
                watched.push((index, was, since));
            } else if hangs + 1 < MOST_HANGS {
                watched.push(spawn(threads + hangs)?);
                hangs += 1;
            } else {
                batch.next.store(batch.ids.len(), Relaxed);
            }
        }
    }
    Ok(())
}
