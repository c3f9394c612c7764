//! A plan's runs, made as the judge asks for them.

use std::collections::HashMap;
use std::sync::Arc;

use super::plan::Plan;
use super::progress::RunCounter;
use super::resume::{Journalling, merged_shards};
use super::saved;
use crate::Error;
use crate::judge::RunSource;
use crate::record::{End, RunRecord};
use crate::run::{Pool, RunOptions};
use crate::sim::{Params, RunId};
use crate::verdict::{Reason, Verdict};

/// Only the first runs keep a trace: enough to draw, and no burden on a large test.
pub(super) const TRACED_RUNS: usize = 200;
/// The extension of the journal of a whole test.
pub(crate) const JOURNAL: &str = "journal";
/// Runs are handed to the pool this many at a time, to bound the memory that waits.
const MOST_AT_ONCE: usize = 1 << 15;

/// The only state that changes while a test runs.
pub(crate) struct Supply<'a> {
    plan: &'a Plan,
    planned: usize,
    /// Runs made ahead of their turn.
    ahead: HashMap<RunId, RunRecord>,
    shortfall: Option<Reason>,
    journal: Option<Arc<Journalling>>,
    counter: Arc<RunCounter>,
    is_recording: bool,
}

impl<'a> Supply<'a> {
    /// A supply that makes every run afresh.
    pub fn new(plan: &'a Plan, planned: usize) -> Self {
        let counter = Arc::new(RunCounter::new(&plan.settings.name, planned));
        Self {
            plan,
            planned,
            ahead: HashMap::new(),
            shortfall: None,
            journal: None,
            counter,
            is_recording: false,
        }
    }

    /// A supply that takes up what was made before: shards, or a journal and the last failures.
    pub(super) fn resuming(plan: &'a Plan, is_recording: bool) -> Result<Self, Error> {
        let mut supply = Self { is_recording, ..Self::new(plan, plan.planned()) };
        if let Some(folder) = &plan.settings.shards {
            supply.take_ahead(merged_shards(plan, folder)?);
            return Ok(supply);
        }
        if plan.design.is_sweep() || is_recording {
            supply = supply.journalled(JOURNAL)?;
        }
        let mut ids = saved::load(&saved::path(plan));
        ids.retain(|id| plan.design.points.contains(&id.params) && !supply.ahead.contains_key(id));
        let runs = supply.make(ids, true)?;
        let fails_fast = plan.settings.fails_fast && !plan.design.is_sweep();
        if fails_fast && runs.iter().any(RunRecord::has_failed) {
            supply.shortfall = Some(Reason::Incomplete);
        }
        supply.take_ahead(runs);
        Ok(supply)
    }

    /// The same, with its runs written down as they finish, and those of an earlier try taken up.
    pub(super) fn journalled(mut self, extension: &str) -> Result<Self, Error> {
        let (journal, runs) = Journalling::open(self.plan, extension)?;
        self.journal = Some(Arc::new(journal));
        self.take_ahead(runs);
        Ok(self)
    }

    pub(super) fn take_ahead(&mut self, runs: Vec<RunRecord>) {
        self.ahead.extend(runs.into_iter().map(|run| (run.id.clone(), run)));
    }

    /// Makes runs with handlers listening. The last are missing if the test is cut short.
    pub fn make(&mut self, ids: Vec<RunId>, keeps_trace: bool) -> Result<Vec<RunRecord>, Error> {
        let options = RunOptions { keeps_trace, ..self.plan.maker.options.clone() };
        self.make_with(&options, self.journal.clone(), ids)
    }

    fn make_with(
        &mut self,
        options: &RunOptions,
        journal: Option<Arc<Journalling>>,
        ids: Vec<RunId>,
    ) -> Result<Vec<RunRecord>, Error> {
        let (maker, counter, wanted) = (&self.plan.maker, self.counter.clone(), ids.len());
        let on_run = move |run: &RunRecord, took| {
            counter.count_run();
            journal.iter().for_each(|journal| journal.keep(run, took));
        };
        let pool = Pool { on_run: Some(Arc::new(on_run)), ..maker.pool.clone() };
        let runs = if self.ahead.is_empty() {
            pool.run(&maker.runner, options, ids)?
        } else {
            let missing =
                Vec::from_iter(ids.iter().filter(|id| !self.ahead.contains_key(id)).cloned());
            self.counter.expect(missing.len() as isize - wanted as isize);
            let mut fresh = pool.run(&maker.runner, options, missing)?.into_iter();
            ids.iter().map_while(|id| self.ahead.remove(id).or_else(|| fresh.next())).collect()
        };
        if runs.iter().any(|run| run.end == End::Stopped || run.has_hung()) {
            self.shortfall = Some(Reason::Incomplete);
        } else if runs.len() < wanted {
            self.shortfall.get_or_insert(Reason::Unfinished);
        }
        Ok(runs)
    }

    /// Keeps the verdict's failures for next time, and drops the journal of a finished test.
    pub fn close(self, verdict: &mut Verdict) {
        saved::store(&saved::path(self.plan), &verdict.runs);
        // A run may crash because something killed it, and a recording must not lose the rest to that.
        let is_finished =
            self.shortfall.is_none() && (!self.is_recording || verdict.crashes.is_empty());
        self.journal.iter().for_each(|journal| journal.close(is_finished, verdict));
    }
}

impl RunSource for Supply<'_> {
    fn planned(&self) -> usize {
        self.planned
    }

    fn may_stop_early(&self) -> bool {
        !self.plan.design.is_sweep()
    }

    fn extend(&mut self, runs: &mut Vec<RunRecord>, count: usize) -> Result<(), Error> {
        runs.reserve_exact(count - runs.len());
        while runs.len() < count && self.shortfall.is_none() {
            let (start, is_traced) = (runs.len(), runs.len() < TRACED_RUNS);
            let end = count.min(if is_traced { TRACED_RUNS } else { start + MOST_AT_ONCE });
            let mut made = self.make(self.plan.design.ids(start..end), is_traced)?;
            if start >= MOST_AT_ONCE {
                // In a very large test, one clean run's tallies stand for those of the rest.
                let clean = made.iter_mut().filter(|run| run.is_clean());
                clean.skip(1).for_each(|run| run.checks = Vec::new());
            }
            runs.append(&mut made);
        }
        Ok(())
    }

    fn shortfall(&self) -> Option<Reason> {
        self.shortfall
    }

    fn makes_more(&self) -> bool {
        true
    }

    fn may_go_deep(&self) -> bool {
        self.plan.settings.runs.is_none()
    }

    fn expect_more(&mut self, runs: usize) {
        self.counter.expect(runs as isize);
    }

    fn make_more(&mut self, wanted: &[(&Params, usize)]) -> Result<Vec<RunRecord>, Error> {
        let ids = wanted.iter().map(|&(point, replicate)| self.plan.design.id(point, replicate));
        self.make_with(&self.plan.maker.options.quiet(), None, ids.collect())
    }

    fn make_openly(&mut self, run: &RunId) -> Result<Option<RunRecord>, Error> {
        let options = RunOptions { keeps_trace: true, ..self.plan.maker.options.clone() };
        Ok(self.plan.maker.make_aside(&options, vec![run.clone()])?.pop())
    }

    fn other_failures(&mut self) -> Vec<RunRecord> {
        let mut failed =
            Vec::from_iter(self.ahead.extract_if(|_, run| run.has_failed()).map(|(_, run)| run));
        failed.sort_by_key(|run| run.id.seed);
        failed
    }
}
