//! The one procedure that pairs runs, tests them, ranks them and builds a verdict.

use super::budget::Budget;
use super::change::{Comparison, Look};
use super::outliers::stand_in;
use super::pairing::Pairing;
use super::settings::Judge;
use super::source::RunSource;
use crate::Error;
use crate::record::{Baseline, RunRecord};
use crate::sim::Replicates;
use crate::verdict::{Count, Note, Reason, Signal, Suspect, Verdict};

// The parts of the false-alarm budget. The last look gets whatever these leave.
const EARLY_SHARE: f64 = 0.3;
const FOLLOW_UP_SHARE: f64 = 0.1;
/// An amber is followed by this many times the planned runs, in two stages.
const FOLLOW_UPS: [usize; 2] = [1, 3];
/// A suggestive change is dropped if, with more runs, its p-value rises above this.
const CLEARED: [f64; 2] = [0.2, 0.05];

impl Judge {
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

    /// The verdict on a source's runs against a baseline.
    pub(crate) fn decide(
        &self,
        name: &str,
        baseline: &Baseline,
        source: &mut dyn RunSource,
        budget: Budget,
        parts: usize,
    ) -> Result<Verdict, Error> {
        let (planned, mut runs) = (source.planned(), Vec::new());
        self.require_tolerated_metrics(&baseline.runs)?;
        let (mut budget, pairs) = (budget, planned.min(baseline.runs.len()));
        let amber = Look::Last(self.amber_level(parts));
        let mut spare =
            budget.take(if source.may_stop_early() && pairs >= 15 { FOLLOW_UP_SHARE } else { 0.0 });
        let doubling = std::iter::successors(Some(30usize), |runs| runs.checked_mul(2));
        let counts = [16].into_iter().chain(doubling).take_while(|&runs| runs + runs / 4 < pairs);
        let counts = Vec::from_iter(counts.filter(|_| source.may_stop_early()));
        let early = budget.take(if counts.is_empty() { 0.0 } else { EARLY_SHARE / 0.9 });
        if source.makes_more() {
            self.require_pairs(pairs, &budget)?;
        }
        let mut found = None;
        for (&count, part) in counts.iter().zip(early.split(counts.len())) {
            source.extend(&mut runs, count)?;
            if source.shortfall().is_some() {
                break;
            }
            let comparison = self.look(&Pairing::with(baseline, &runs), part, Look::Early);
            if comparison.reason == Reason::Changed || runs.iter().any(RunRecord::has_failed) {
                found = Some(comparison);
                break;
            }
        }
        let mut comparison = match found {
            Some(comparison) => comparison,
            None => {
                source.extend(&mut runs, planned)?;
                let pairing = Pairing::with(baseline, &runs);
                if source.shortfall().is_none() && !runs.iter().any(RunRecord::has_failed) {
                    if !source.makes_more() || self.reads_columns {
                        self.require_same_metrics(&baseline.runs, &runs)?;
                    }
                    self.require_enough(&pairing, &budget)?;
                }
                self.look(&pairing, budget, amber)
            }
        };
        let is_red = comparison.reason == Reason::Changed || runs.iter().any(RunRecord::has_failed);
        if is_red && source.makes_more() {
            let mut verdict = self.open_verdict(name, runs, planned, source);
            if comparison.reason == Reason::Changed {
                comparison.enter(&mut verdict);
            }
            return Ok(verdict);
        }
        let without_twin = runs.len() - comparison.differing.of;
        let has_moved = 2 * comparison.differing.hits > comparison.differing.of;
        let mut suspects = self.rank_runs(Some(baseline), &runs, source)?;
        let has_far_runs = suspects.iter().any(|suspect| suspect.is_far);
        if (has_far_runs || comparison.reason == Reason::Suggestive) && source.may_stop_early() {
            self.follow_up(
                baseline,
                source,
                &mut runs,
                &mut comparison,
                has_far_runs,
                spare.take(1.0),
                amber,
            )?;
            if has_far_runs && has_moved {
                suspects = self.suspects(Some(baseline), &runs);
            }
        }
        let mut verdict = self.open_verdict(name, runs, planned, source);
        comparison.enter(&mut verdict);
        verdict.enter_suspects(suspects);
        verdict.note_unapproved(baseline);
        if without_twin > 0 && verdict.signal == Signal::Green && source.makes_more() {
            verdict.note(Note::WithoutTwin(without_twin));
        }
        Ok(verdict)
    }

    /// Makes runs on fresh seeds, which have no twins, and compares all the runs as two samples.
    #[allow(clippy::too_many_arguments)]
    fn follow_up(
        &self,
        baseline: &Baseline,
        source: &mut dyn RunSource,
        runs: &mut Vec<RunRecord>,
        comparison: &mut Comparison,
        has_far_runs: bool,
        budget: Budget,
        look: Look,
    ) -> Result<(), Error> {
        let (planned, point) = (runs.len(), runs[0].id.params.clone());
        let (first, size) = (planned.max(baseline.runs.len()), planned.min(baseline.runs.len()));
        let may_turn_red = budget.affords(f64::MIN_POSITIVE);
        for ((times, cleared), part) in FOLLOW_UPS.into_iter().zip(CLEARED).zip(budget.split(2)) {
            let replicates = first + runs.len() - planned..first + times * size;
            runs.extend(source.make_more(&Vec::from_iter(replicates.map(|each| (&point, each))))?);
            if source.shortfall().is_some() || runs.iter().any(RunRecord::has_failed) {
                break;
            }
            let all = Pairing::unpaired(baseline.runs.iter().collect(), runs.iter().collect());
            let further = self.look(&all, if may_turn_red { part } else { self.budget() }, look);
            // Twins that still move together show more than any number of unpaired runs can.
            let is_cleared = comparison.reason == Reason::Suggestive
                && further.raw_p_value > cleared
                && !comparison.is_coupled;
            if (may_turn_red && further.reason == Reason::Changed) || is_cleared {
                *comparison = further;
            }
            if comparison.reason == Reason::Changed
                || (comparison.reason != Reason::Suggestive && !has_far_runs)
            {
                break;
            }
        }
        Ok(())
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
        verdict.planned_runs = planned.max(verdict.runs.len());
        source.shortfall().into_iter().for_each(|reason| verdict.escalate(reason));
        verdict
    }

    /// The suspicious runs. In a sweep, the oddest points are run again on fresh seeds, to tell a
    /// chance outlier from a fault.
    fn rank_runs(
        &self,
        baseline: Option<&Baseline>,
        runs: &[RunRecord],
        source: &mut dyn RunSource,
    ) -> Result<Vec<Suspect>, Error> {
        const MOST_POINTS: usize = 8;
        const FRESH_SEEDS: usize = 8;
        /// A healthy point gives so many odd runs out of eight less than once in a thousand.
        const LEAST_REPEATS: usize = 3;
        let mut suspects = self.suspects(baseline, runs);
        let far = suspects.iter().take_while(|suspect| suspect.is_far).count().min(MOST_POINTS);
        let is_sweep = runs.iter().any(|run| run.id.params != runs[0].id.params);
        if far == 0 || !is_sweep || !source.makes_more() || source.shortfall().is_some() {
            return Ok(suspects);
        }
        let stand_in = baseline.is_none().then(|| stand_in(runs, &suspects));
        let wanted = suspects[..far].iter().flat_map(|suspect| {
            (0..FRESH_SEEDS).map(|index| (&suspect.run.params, Replicates::Spare.nth(index)))
        });
        let again = source.make_more(&Vec::from_iter(wanted))?;
        let odd = self.suspects(baseline.or(stand_in.as_ref()), &again);
        let is_odd = |run: &&RunRecord| run.has_failed() || odd.iter().any(|odd| odd.run == run.id);
        for (suspect, again) in suspects.iter_mut().zip(again.chunks(FRESH_SEEDS)) {
            suspect.repeats =
                Some(Count { hits: again.iter().filter(is_odd).count(), of: again.len() });
        }
        // With no approved runs to say otherwise, a lone outlier is just the tail of the distribution.
        let mut repeats = suspects.iter().filter_map(|suspect| suspect.repeats);
        if baseline.is_none() && repeats.all(|repeats| repeats.hits < LEAST_REPEATS) {
            suspects.iter_mut().for_each(|suspect| suspect.is_far = false);
        }
        Ok(suspects)
    }
}
