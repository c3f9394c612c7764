//! Judging runs that have already been made.

use super::checks::{require_reached, require_sometimes};
use super::outliers::LEAST_RUNS;
use super::settings::Judge;
use super::source::RunSource;
use crate::Error;
use crate::error::require;
use crate::record::{Baseline, Batches, RunRecord};
use crate::verdict::{Reason, Signal, Verdict};

/// A source with no more to give: single runs, and perhaps batches like the baseline's.
pub(super) struct Finished(pub Vec<RunRecord>, pub Option<Batches>);

impl RunSource for Finished {
    fn planned(&self) -> usize {
        self.0.len()
    }

    fn may_stop_early(&self) -> bool {
        false
    }

    fn may_go_deep(&self) -> bool {
        self.1.is_some()
    }

    fn take_batches(&mut self) -> Option<Batches> {
        self.1.take()
    }

    fn extend(&mut self, runs: &mut Vec<RunRecord>, _: usize) -> Result<(), Error> {
        *runs = std::mem::take(&mut self.0);
        Ok(())
    }
}

impl Judge {
    /// Compares runs with approved ones: pair by pair where seeds and parameters match, and as two
    /// samples where they do not. If seeds match and some approved ones are absent, the verdict is
    /// amber at best, since a run that crashes may leave nothing behind.
    pub fn compare(
        &self,
        name: &str,
        baseline: &Baseline,
        runs: Vec<RunRecord>,
    ) -> Result<Verdict, Error> {
        let mut verdict = self.judge_finished(name, Some(baseline), runs)?;
        verdict.note_absent(baseline);
        if self.reads_columns {
            verdict.note_unshared_points(baseline);
        }
        Ok(verdict)
    }

    /// Ranks runs by how odd each is among those with similar parameters, with no baseline.
    /// The verdict is amber, since nothing was checked, or red if a run crashed or broke a fact.
    pub fn rank(&self, name: &str, runs: Vec<RunRecord>) -> Result<Verdict, Error> {
        let count = runs.len();
        require!(count >= LEAST_RUNS, "ranking needs {LEAST_RUNS} runs, and there are {count}");
        let mut verdict = self.judge_finished(name, None, runs)?;
        verdict.escalate(Reason::Ranked);
        Ok(verdict)
    }

    /// The verdict on all the runs of a test, of which none can have been lost.
    pub(crate) fn judge_finished(
        &self,
        name: &str,
        baseline: Option<&Baseline>,
        runs: Vec<RunRecord>,
    ) -> Result<Verdict, Error> {
        self.validate()?;
        if let Some(run) = RunRecord::first_doubled(&runs) {
            return Err(Error::Setup(format!("the runs hold {run} twice")));
        }
        if !runs.iter().any(RunRecord::has_failed) {
            require_reached(&runs)?;
            baseline.iter().try_for_each(|own| self.require_same_metrics(&own.runs, &runs))?;
        }
        let source = &mut Finished(runs, None);
        let mut verdict = match baseline {
            Some(baseline) => self.decide(name, baseline, source, self.budget())?,
            None => self.decide_alone(name, source, true)?,
        };
        if verdict.signal != Signal::Red {
            require_sometimes(&mut verdict);
        }
        Ok(verdict)
    }
}
