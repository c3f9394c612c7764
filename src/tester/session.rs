//! One invocation of a test: which runs it makes, and what is done before and after them.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use super::pool::Pool;
use super::runner::{Bound, Order, Runner, lock};
use super::settings::{DEFAULT_RUNS, Home, MOST_RUNS, Settings};
use super::{panics, saved};
use crate::Error;
use crate::check::{Handler, JsonLines};
use crate::error::require;
use crate::harness::Invocation;
use crate::harness::{Env, Sharding};
use crate::judge::{Reason, Signal, Verdict};
use crate::record::{Baseline, End, Journal, RunRecord};
use crate::sim::{Outcome, Params, RunId, Space, replicate_seed, stable_hash};

/// Only the first runs keep a trace: enough to draw, and no burden on a large test.
pub(super) const TRACED_RUNS: usize = 200;
/// Runs are handed to the pool this many at a time, to bound the memory that waits.
const MOST_AT_ONCE: usize = 1 << 15;

/// What the caller wants of a test.
pub(crate) enum Task {
    /// What the environment says: check, unless told to record or replay.
    AsAsked,
    Record,
    /// Records because the environment says so, as it says to every other test.
    Update,
    Replay(RunId),
    Approve(RunId),
    /// Which shard of how many, and the folder for it.
    Shard((usize, usize), Option<PathBuf>),
}

pub(crate) struct Session {
    pub settings: Settings,
    pub runner: Arc<dyn Runner>,
    pub points: Vec<Params>,
    /// The first runs of the design, where a baseline dictates their seeds.
    pub first_runs: Vec<RunId>,
    /// The replicate at which the design starts. A follow-up moves it, for fresh seeds.
    pub first_replicate: usize,
    pub invocation: Invocation,
    pub pool: Pool,
    pub order: Order,
    /// Runs made ahead of their turn.
    pub ahead: HashMap<RunId, RunRecord>,
    /// Whether a saved run that still fails ends the test at once.
    pub fails_fast: bool,
    /// Set once a handler has stopped the test, or runs have been cut short.
    pub is_cut_short: bool,
    pub space: Arc<Space>,
    /// The baseline that the verdict rests on, kept for the report.
    pub(super) approved: Option<Baseline>,
    /// What the observations in force have learned.
    pub(super) learned: BTreeMap<String, serde_json::Value>,
    pub(super) journal: Option<Arc<Journal>>,
    pub(super) journal_trouble: Arc<OnceLock<String>>,
    /// How many runs came from the journal.
    pub(super) resumed: usize,
    pub(super) made: usize,
    pub(super) env: Env,
}

impl Session {
    pub fn new(
        mut settings: Settings,
        runner: Arc<dyn Runner>,
        points: Vec<Params>,
    ) -> Result<Self, Error> {
        settings.validate()?;
        let env = Env::read()?;
        settings.is_strict |= env.strict;
        // Counts of violations would show a shift that the metric's tolerance forgives.
        let is_tolerated = |bound: &&Bound| settings.judge.tolerance_of(&bound.metric).is_some();
        let counts = |bound: &Bound| format!("{}={}", Bound::COUNTS, bound.name);
        settings.judge.ignored = settings.bounds.iter().filter(is_tolerated).map(counts).collect();
        settings.judge.parts = (settings.claims + usize::from(settings.uses_baseline())).max(1);
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let session = Self {
            pool: Pool {
                test: settings.name.as_str().into(),
                threads: settings.threads.or(env.threads).unwrap_or_else(cores),
                is_exclusive: settings.is_exclusive,
                timeout: settings.timeout,
                deadline: settings
                    .time_budget
                    .and_then(|budget| Instant::now().checked_add(budget)),
                on_run: None,
            },
            order: Order {
                steps: settings.steps,
                by_window: settings.uses_baseline()
                    || (points.len() == 1 && settings.runs.unwrap_or(0) <= MOST_AT_ONCE),
                handlers: settings.handlers.clone(),
                log: settings
                    .infolet_log
                    .clone()
                    .map(|path| Arc::new(Mutex::new(JsonLines::new(path)))),
                ..Order::default()
            },
            invocation: Invocation::current(),
            first_runs: Vec::new(),
            first_replicate: 0,
            ahead: HashMap::new(),
            fails_fast: false,
            is_cut_short: false,
            space: Arc::default(),
            approved: None,
            learned: BTreeMap::new(),
            journal: None,
            journal_trouble: Arc::default(),
            resumed: 0,
            made: 0,
            settings,
            runner,
            points,
            env,
        };
        let runs = session.points.len().saturating_mul(session.replicates(None));
        require!(runs <= MOST_RUNS, "{runs} runs are more than the limit of {MOST_RUNS}");
        Ok(session)
    }

    /// Carries out a task, from the handlers' start to the advice at the end of the verdict.
    pub fn perform(&mut self, task: Task) -> Result<Verdict, Error> {
        if self.settings.uses_baseline() && self.settings.home == Home::Usual {
            crate::harness::claim(&self.settings.name, &self.invocation, self.settings.caller)?;
        }
        let (is_skipped, path) =
            (self.settings.claims > 0 && self.settings.home == Home::Usual, self.baseline_path());
        require!(
            !(is_skipped && path.exists()),
            "a test with relations or expectations has no baseline unless it names one, and {} \
             exists: pass it to `.baseline(...)`, or delete it",
            path.display()
        );
        let updates = self.env.update && self.settings.uses_baseline();
        if !matches!(task, Task::AsAsked) {
            self.env.sharding = None;
        }
        let task = match (task, self.env.replay.clone()) {
            (Task::AsAsked, Some(run)) if updates => Task::Approve(run),
            (Task::AsAsked, Some(run)) => Task::Replay(run),
            (Task::AsAsked, None) => match self.env.sharding.clone() {
                Some(Sharding { part: Some(part), folder }) => Task::Shard(part, folder),
                _ if updates => Task::Update,
                _ => Task::AsAsked,
            },
            (task, _) => task,
        };
        self.tell_handlers(|handler| handler.start())?;
        let verdict = match task {
            Task::AsAsked => self.check(),
            Task::Record => self.record(false),
            Task::Update => self.record(true),
            Task::Replay(run) => self.replay(run),
            Task::Approve(run) => self.approve(run),
            Task::Shard(part, folder) => self.make_shard(part, folder, updates),
        };
        self.pool.on_run = None;
        let finished = self.tell_handlers(|handler| handler.finish());
        let mut verdict = verdict?;
        if let Some(journal) = self.journal.take().filter(|_| !self.is_cut_short) {
            _ = journal.remove();
        }
        if self.resumed > 0 {
            verdict.notes.push(format!(
                "{} runs come from an interrupted test; if a file that the model reads has changed \
                 since, run this again",
                self.resumed
            ));
        }
        if let Some(trouble) = self.journal_trouble.get().filter(|_| self.is_cut_short) {
            verdict.notes.push(format!("the finished runs could not be journalled: {trouble}"));
        }
        match finished {
            Err(error) if verdict.signal == Signal::Red => verdict.notes.push(error.to_string()),
            other => other?,
        }
        Ok(verdict)
    }

    pub(super) fn tell_handlers(&self, tell: fn(&mut dyn Handler) -> Outcome) -> Result<(), Error> {
        let mut tell_all = || {
            self.order.log.iter().try_for_each(|log| tell(&mut *lock(log)))?;
            self.order.handlers.each(tell)
        };
        panics::catch(false, &mut tell_all)
            .map_err(|cause| Error::Setup(format!("a handler {cause}")))
    }

    pub fn baseline_path(&self) -> PathBuf {
        self.settings.baseline_path(&self.invocation.package)
    }

    /// Runs at each point. Left unset, a test at one point follows its baseline.
    pub fn replicates(&self, approved: Option<usize>) -> usize {
        self.settings.runs.unwrap_or(match self.points.len() {
            _ if self.settings.judge.is_exact && self.settings.trackers().next().is_some() => 1,
            1 => approved.unwrap_or(DEFAULT_RUNS),
            points => DEFAULT_RUNS.div_ceil(points),
        })
    }

    /// One replicate at one point. Its seed depends on nothing else in the design.
    pub fn id(&self, params: &Params, replicate: usize) -> RunId {
        let family = stable_hash(&self.settings.seed.to_le_bytes()) ^ params.stable_hash();
        RunId::new(replicate_seed(family, replicate as u32), params.clone())
    }

    /// A run by its position in the design: every point once, then every point again, and so on.
    pub fn id_at(&self, position: usize) -> RunId {
        if let Some(run) = self.first_runs.get(position) {
            return run.clone();
        }
        self.id(
            &self.points[position % self.points.len()],
            self.first_replicate + position / self.points.len(),
        )
    }

    pub fn ids(&self, positions: Range<usize>) -> Vec<RunId> {
        positions.map(|position| self.id_at(position)).collect()
    }

    /// Makes the runs at these positions, with handlers listening, and appends them.
    pub fn extend(
        &mut self,
        runs: &mut Vec<RunRecord>,
        mut positions: Range<usize>,
    ) -> Result<(), Error> {
        runs.reserve_exact(positions.len());
        while !positions.is_empty() && !self.is_cut_short {
            let room =
                TRACED_RUNS.checked_sub(self.made).filter(|&room| room > 0).unwrap_or(MOST_AT_ONCE);
            let end = positions.end.min(positions.start + room);
            let mut made = self.make(self.ids(positions.start..end))?;
            if positions.start >= MOST_AT_ONCE {
                // In a very large test, one clean run's tallies stand for those of the rest of its batch.
                made.iter_mut()
                    .filter(|run| run.is_clean())
                    .skip(1)
                    .for_each(|run| run.checks = Vec::new());
            }
            runs.append(&mut made);
            positions.start = end;
        }
        Ok(())
    }

    /// Makes runs with handlers listening. The last are missing if the test is cut short.
    pub fn make(&mut self, ids: Vec<RunId>) -> Result<Vec<RunRecord>, Error> {
        let (wanted, order) =
            (ids.len(), Order { keeps_trace: self.made < TRACED_RUNS, ..self.order.clone() });
        self.made += wanted;
        let runs = if self.ahead.is_empty() {
            self.pool.run(&self.runner, &order, ids)?
        } else {
            let missing = ids.iter().filter(|id| !self.ahead.contains_key(id)).cloned().collect();
            let mut fresh = self.pool.run(&self.runner, &order, missing)?.into_iter();
            ids.iter().map_while(|id| self.ahead.remove(id).or_else(|| fresh.next())).collect()
        };
        self.is_cut_short |=
            runs.len() < wanted || runs.iter().any(|run| run.end == End::Stopped || run.has_hung());
        Ok(runs)
    }

    /// Makes runs that nobody hears of, whatever the time.
    pub fn make_quietly(&self, ids: Vec<RunId>) -> Result<Vec<RunRecord>, Error> {
        self.make_aside(&self.order.quiet(), ids)
    }

    /// Makes runs that are no part of the design, whatever the time.
    pub fn make_aside(&self, order: &Order, ids: Vec<RunId>) -> Result<Vec<RunRecord>, Error> {
        Pool { deadline: None, on_run: None, ..self.pool.clone() }.run(&self.runner, order, ids)
    }

    pub fn failures_path(&self) -> PathBuf {
        self.invocation.scratch_file(&self.settings.name, "failures.json")
    }

    pub fn is_out_of_time(&self) -> bool {
        self.pool.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The verdict on crashes and facts, with any saved failure whose turn never came.
    pub fn verdict(&mut self, mut runs: Vec<RunRecord>, planned: usize) -> Verdict {
        let mut failed: Vec<RunRecord> =
            self.ahead.drain().map(|(_, run)| run).filter(RunRecord::has_failed).collect();
        failed.sort_by_key(|run| run.id.seed);
        runs.append(&mut failed);
        saved::store(&self.failures_path(), &runs);
        let mut verdict = Verdict::of_runs(&self.settings.name, self.settings.judge.rate, runs);
        verdict.planned_runs = planned.max(verdict.runs.len());
        if self.is_cut_short {
            verdict.escalate(Reason::Unfinished);
        }
        verdict
    }
}
