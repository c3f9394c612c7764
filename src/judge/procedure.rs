//! The one procedure that pairs runs, tests them, ranks them and builds a verdict.
//!
//! A comparison's part of the false-alarm budget is spent here, and nowhere else:
//!
//! | Look | Share |
//! |---|---|
//! | The batches of a deep baseline, if the single runs differ and are not red | [`DEEP_SHARE`] |
//! | The first 16, 30, 60, ... single runs, while more are planned | [`EARLY_SHARE`] of the rest |
//! | All the single runs | what is left |

use super::budget::Budget;
use super::change::{BatchPairs, Comparison, Look};
use super::depth::{Deepened, batches_near};
use super::outliers::clear_by_depth;
use super::pairing::Pairing;
use super::settings::Judge;
use super::source::RunSource;
use crate::Error;
use crate::record::{Baseline, BatchLayout, BatchTally, RunRecord};
use crate::verdict::{Note, Reason, Signal, Verdict};

const DEEP_SHARE: f64 = 0.7;
const EARLY_SHARE: f64 = 0.3;
/// Handlers hear of at most so many of the failed runs that were made for depth.
const MOST_RETOLD: usize = 8;

impl Judge {
    /// The verdict on a source's runs against a baseline.
    pub(crate) fn decide(
        &self,
        name: &str,
        baseline: &Baseline,
        source: &mut dyn RunSource,
        mut budget: Budget,
    ) -> Result<Verdict, Error> {
        self.require_tolerated_metrics(&baseline.runs)?;
        let (planned, amber) = (source.planned(), budget.amber_level());
        let batches = baseline.batches.as_ref().filter(|_| source.may_go_deep());
        let deep_budget = budget.take(if batches.is_some() { DEEP_SHARE } else { 0.0 });
        let (mut runs, mut comparison) = self.compare_singles(baseline, source, budget, amber)?;

        let (mut deepened, mut cleared_by) = (Deepened::default(), None);
        let goes_on = |source: &dyn RunSource| source.shortfall().is_none();
        // Batches that are there already may show what the single runs are too few for.
        let ready = source.take_batches();
        let differs = ready.is_some() && ready.as_ref() != batches;
        let is_open = comparison.is_open() || (differs && comparison.reason != Reason::Changed);
        if let Some(approved) =
            batches.filter(|_| is_open && goes_on(source) && !has_failure(&runs))
        {
            let layout = BatchLayout::of(&baseline.runs);
            let (made, mut tally) =
                (batches_near(&layout, &runs), [BatchTally::like(&layout, approved)]);
            if ready.is_none() {
                deepened.fill(source, &layout, &made, &mut tally)?;
            }
            if deepened.failed.is_empty() && goes_on(source) && !made.is_empty() {
                let [tally] = tally;
                let after = ready.unwrap_or_else(|| tally.finish(&layout));
                let pairs =
                    BatchPairs { layout: &layout, before: approved, after: &after, made: &made };
                let singles = (&Pairing::with(baseline, &runs), comparison);
                comparison = self.look_deep(&pairs, &baseline.runs, singles, deep_budget, amber);
                cleared_by = Some(approved);
            }
        }

        let (singles, is_changed) = (runs.len(), comparison.reason == Reason::Changed);
        let is_red = is_changed || has_failure(&runs) || !deepened.failed.is_empty();
        // Ranking takes time, and beside a red it is news only to those who asked for all the runs.
        let mut suspects = match is_red && source.makes_more() {
            true => Vec::new(),
            false => self.rank_runs(Some(baseline), &runs, source)?,
        };
        let has_moved = 2 * comparison.differing.hits > comparison.differing.of;
        cleared_by.iter().for_each(|approved| clear_by_depth(&mut suspects, approved, has_moved));
        let pairing_notes = Pairing::with(baseline, &runs).notes(baseline, &runs);
        if let Some(id) =
            comparison.clearest_run.as_ref().filter(|&id| runs.iter().all(|run| run.id != *id))
        {
            runs.extend(source.make_openly(id)?);
        }

        let mut verdict = self.open_verdict(name, runs, planned, source);
        self.enter_depth(&mut verdict, singles, deepened, source)?;
        if is_changed || !is_red {
            comparison.enter(&mut verdict);
        }
        self.enter_origin(baseline, &mut verdict);
        verdict.enter_suspects(suspects);
        if !is_red {
            verdict.note_unapproved(baseline);
        }
        if !verdict.reason.is_outright() {
            pairing_notes.into_iter().for_each(|note| verdict.note(note));
        }
        let was_slow = cleared_by.is_some() && source.makes_more();
        if verdict.reason == Reason::SameBehaviour && was_slow && baseline.replayable {
            verdict.note(Note::RecordToBeQuick);
        }
        Ok(verdict)
    }

    /// The verdict on a source's runs with no baseline, which are ranked against one another if asked.
    pub(crate) fn decide_alone(
        &self,
        name: &str,
        source: &mut dyn RunSource,
        ranks: bool,
    ) -> Result<Verdict, Error> {
        let (planned, mut runs) = (source.planned(), Vec::new());
        source.extend(&mut runs, planned)?;
        let mut verdict = self.open_verdict(name, runs, planned, source);
        if ranks && (verdict.signal != Signal::Red || !source.makes_more()) {
            verdict.enter_suspects(self.rank_runs(None, &verdict.runs, source)?);
        }
        Ok(verdict)
    }

    /// Takes the planned runs, and stops as soon as they are red.
    fn compare_singles(
        &self,
        baseline: &Baseline,
        source: &mut dyn RunSource,
        mut budget: Budget,
        amber: f64,
    ) -> Result<(Vec<RunRecord>, Comparison), Error> {
        let (planned, mut runs) = (source.planned(), Vec::new());
        let pairs = planned.min(baseline.runs.len());
        let doubling = std::iter::successors(Some(30usize), |runs| runs.checked_mul(2));
        let counts =
            [16].into_iter().chain(doubling).take_while(|&count| count + count / 4 < pairs);
        let counts = Vec::from_iter(counts.filter(|_| source.may_stop_early()));
        let early = budget.take(if counts.is_empty() { 0.0 } else { EARLY_SHARE });
        if source.makes_more() && !self.is_for_others(baseline, pairs, &budget) {
            self.require_pairs(pairs, &budget)?;
        }
        for (&count, part) in counts.iter().zip(early.split(counts.len())) {
            source.extend(&mut runs, count)?;
            if source.shortfall().is_some() {
                break;
            }
            let comparison = match self.can_decide(count, &part) {
                true => self.look(&Pairing::with(baseline, &runs), part, Look::Early),
                false => Comparison::plain(Reason::SameBehaviour),
            };
            if comparison.reason == Reason::Changed || has_failure(&runs) {
                return Ok((runs, comparison));
            }
        }
        source.extend(&mut runs, planned)?;
        let pairing = Pairing::with(baseline, &runs);
        if self.is_for_others(baseline, pairing.after.len(), &budget) && pairing.is_paired {
            let comparison = self.look_at_few(baseline, &pairing, budget, amber);
            return Ok((runs, comparison));
        }
        // Crashes can leave too little to compare, and they are the news.
        if source.shortfall().is_none() && !has_failure(&runs) {
            self.require_enough(&pairing, &budget)?;
        }
        let comparison = self.look(&pairing, budget, Look::Last(amber));
        Ok((runs, comparison))
    }

    /// The verdict on crashes and facts, and on whether the runs were all made.
    pub(crate) fn open_verdict(
        &self,
        name: &str,
        mut runs: Vec<RunRecord>,
        planned: usize,
        source: &mut dyn RunSource,
    ) -> Verdict {
        runs.append(&mut source.other_failures());
        let mut verdict = Verdict::of_runs(name, self.rate, runs);
        verdict.planned_runs = planned;
        source.shortfall().into_iter().for_each(|reason| verdict.escalate(reason));
        verdict
    }

    /// Counts the runs that were made for depth, after so many `singles`, and enters their failures.
    pub(crate) fn enter_depth(
        &self,
        verdict: &mut Verdict,
        singles: usize,
        deepened: Deepened,
        source: &mut dyn RunSource,
    ) -> Result<(), Error> {
        if deepened.count == 0 && deepened.failed.is_empty() {
            return Ok(());
        }
        for (place, run) in deepened.failed.into_iter().enumerate() {
            let is_retold = place < MOST_RETOLD && !run.has_hung();
            let again = if is_retold { source.make_openly(&run.id)? } else { None };
            verdict.runs.push(again.filter(RunRecord::has_failed).unwrap_or(run));
        }
        verdict.enter_failures();
        verdict.run_count = verdict.runs.len().max(singles + deepened.count);
        source.shortfall().into_iter().for_each(|reason| verdict.escalate(reason));
        Ok(())
    }
}

fn has_failure(runs: &[RunRecord]) -> bool {
    runs.iter().any(RunRecord::has_failed)
}
