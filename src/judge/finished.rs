//! Judging runs that have already been made.

use super::checks::{require_reached, require_sometimes};
use super::difference::Retrial;
use super::outliers::LEAST_RUNS;
use super::settings::Judge;
use super::source::Finished;
use crate::Error;
use crate::error::require;
use crate::record::{Baseline, RunRecord};
use crate::verdict::{AccountEntry, Reason, Signal, Standing, Verdict};

impl Judge {
    /// Compares runs with approved ones: pair by pair where seeds and parameters match, and as two
    /// samples where they do not. If seeds match and some approved ones are absent, the verdict is
    /// amber at best, since a run that crashes may leave nothing behind. So it is if a metric has
    /// come or gone, which its [account](Verdict::account) then lists.
    pub fn compare(
        &self,
        name: &str,
        baseline: &Baseline,
        runs: Vec<RunRecord>,
    ) -> Result<Verdict, Error> {
        match self.edits(baseline, None, &runs).entries.is_empty() {
            true => self.compare_all(name, baseline, runs),
            false => self.review(name, baseline, runs),
        }
    }

    /// The same, with an account of every metric.
    pub(crate) fn review(
        &self,
        name: &str,
        baseline: &Baseline,
        runs: Vec<RunRecord>,
    ) -> Result<Verdict, Error> {
        self.require_sound(&runs)?;
        self.require_tolerated_metrics(&baseline.runs)?;
        if !runs.iter().any(RunRecord::has_failed) {
            let mut verdict = self.account(name, baseline, None, &runs, Retrial::default()).verdict;
            let is_resampled = |own: &AccountEntry| own.standing == Standing::SetUpOtherwise;
            if verdict.has_compared() || verdict.account.iter().any(is_resampled) {
                require_sometimes(&mut verdict);
                return Ok(verdict);
            }
        }
        self.compare_all(name, baseline, runs)
    }

    fn compare_all(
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

    fn require_sound(&self, runs: &[RunRecord]) -> Result<(), Error> {
        self.validate()?;
        if let Some(run) = RunRecord::first_doubled(runs) {
            return Err(Error::Setup(format!("the runs hold {run} twice")));
        }
        if runs.iter().any(RunRecord::has_failed) { Ok(()) } else { require_reached(runs) }
    }

    /// The verdict on all the runs of a test, of which none can have been lost.
    pub(crate) fn judge_finished(
        &self,
        name: &str,
        baseline: Option<&Baseline>,
        runs: Vec<RunRecord>,
    ) -> Result<Verdict, Error> {
        self.require_sound(&runs)?;
        if !runs.iter().any(RunRecord::has_failed) {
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
