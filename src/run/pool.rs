//! Making a batch of runs on several threads, with the same result on any number of them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use super::runner::{RunOptions, Runner, lock};
use super::worker::{Crew, IDLE, Worker};
use crate::Error;
use crate::record::{Blame, End, RunRecord};
use crate::sim::RunId;

/// As much as a program's main thread gets, twice over: models are not written for small stacks.
const STACK_BYTES: usize = 16 << 20;
/// A hung thread cannot be killed and keeps its core busy, so the batch ends after this many.
const MOST_HANGS: usize = 3;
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
    /// The time that its runs have taken so far, and their number.
    pub spent: Arc<Mutex<(Duration, u32)>>,
}

/// One call's runs, while they are being made.
struct Jobs {
    pool: Pool,
    runner: Arc<dyn Runner>,
    options: RunOptions,
    crew: Arc<Crew>,
    slots: Vec<Mutex<Option<RunRecord>>>,
    next: AtomicUsize,
    /// Runs from here on are not wanted.
    end: AtomicUsize,
}

impl Pool {
    /// How long a run has taken on average.
    pub fn time_per_run(&self) -> Duration {
        let (time, runs) = *lock(&self.spent);
        time / runs.max(1)
    }

    /// Makes the runs, and returns them in order. The last ones are missing if time ran out, a
    /// handler stopped the test, or too many hung.
    pub fn run(
        &self,
        runner: &Arc<dyn Runner>,
        options: &RunOptions,
        ids: Vec<RunId>,
    ) -> Result<Vec<RunRecord>, Error> {
        static GLOBAL_STATE: Mutex<()> = Mutex::new(());
        let _turn = self.is_exclusive.then(|| lock(&GLOBAL_STATE));
        let threads = if self.is_exclusive { 1 } else { self.threads }.min(ids.len());
        let jobs = Arc::new(Jobs {
            pool: self.clone(),
            runner: runner.clone(),
            options: options.clone(),
            slots: ids.iter().map(|_| Mutex::new(None)).collect(),
            next: AtomicUsize::new(0),
            end: AtomicUsize::new(ids.len()),
            crew: Arc::new(Crew::new(self.test.clone(), ids, threads + MOST_HANGS)),
        });
        #[cfg(unix)]
        let _guard = super::exit_guard::Guard::new(&jobs.crew);
        if options.is_replay {
            jobs.work(0);
        } else {
            supervise(&jobs, threads)?;
        }
        let wanted = &jobs.slots[..jobs.end.load(Relaxed)];
        Ok(wanted.iter().filter_map(|slot| lock(slot).take()).collect())
    }
}

impl Jobs {
    fn work(&self, index: usize) {
        let worker = &self.crew.workers[index];
        #[cfg(unix)]
        let _mark = super::exit_guard::mark_thread(worker);
        let options = self.options.clone();
        let (started, mut made) = (Instant::now(), 0);
        let mut now = started;
        while self.pool.deadline.is_none_or(|deadline| now < deadline) {
            let job = self.next.fetch_add(1, Relaxed);
            if job >= self.end.load(Relaxed) {
                break;
            }
            worker.step.0.store(0, Relaxed);
            worker.job.store(job, Relaxed);
            let record = self.runner.run(&self.crew.ids[job], &options, &worker.step);
            if worker.job.swap(IDLE, Relaxed) == ABANDONED {
                return;
            }
            if record.end == End::Stopped {
                self.end.fetch_min(job + 1, Relaxed);
            }
            made += 1;
            let last = std::mem::replace(&mut now, Instant::now());
            self.pool.on_run.iter().for_each(|on_run| on_run(&record, now - last));
            *lock(&self.slots[job]) = Some(record);
        }
        let mut spent = lock(&self.pool.spent);
        *spent = (spent.0 + (now - started), spent.1.saturating_add(made));
    }

    /// Gives up on a worker, unless it has just finished after all.
    fn abandon(&self, worker: &Worker, job: usize, step: u64) -> bool {
        let is_stuck = worker.job.compare_exchange(job, ABANDONED, Relaxed, Relaxed).is_ok();
        if is_stuck {
            let end = End::Failed(format!("hung: no progress in {:?}", self.pool.timeout).into());
            *lock(&self.slots[job]) = Some(RunRecord {
                id: self.crew.ids[job].clone(),
                steps: step,
                end,
                blame: Blame::Hang,
                ..RunRecord::default()
            });
        }
        is_stuck
    }
}

/// Starts the workers, and waits for them while watching for one that makes no progress.
fn supervise(jobs: &Arc<Jobs>, threads: usize) -> Result<(), Error> {
    let (done, finished) = mpsc::channel();
    let spawn = |index: usize| {
        let (jobs, done) = (jobs.clone(), done.clone());
        let work = move || {
            let result =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| jobs.work(index)));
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
        let patience = (jobs.pool.timeout / 4).min(Duration::from_secs(1));
        if let Ok((index, result)) = finished.recv_timeout(patience) {
            result.unwrap_or_else(|payload| std::panic::resume_unwind(payload));
            watched.retain(|entry| entry.0 != index);
        }
        for (index, was, since) in std::mem::take(&mut watched) {
            let worker = &jobs.crew.workers[index];
            let now = (worker.job.load(Relaxed), worker.step.0.load(Relaxed));
            if now != was || now.0 == IDLE {
                watched.push((index, now, Instant::now()));
            } else if since.elapsed() < jobs.pool.timeout || !jobs.abandon(worker, now.0, now.1) {
                watched.push((index, was, since));
            } else if hangs + 1 < MOST_HANGS {
                watched.push(spawn(threads + hangs)?);
                hangs += 1;
            } else {
                jobs.next.store(jobs.crew.ids.len(), Relaxed);
            }
        }
    }
    Ok(())
}
