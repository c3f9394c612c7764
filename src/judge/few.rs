//! Judging a handful of runs of a slow model against a large baseline.
//!
//! Three pairs can lean only eight ways, so they prove nothing. But the three new runs are
//! independent of the other 57 approved ones, and can be picked from those 60 in 34,220 ways.

use std::collections::HashSet;

use super::budget::Budget;
use super::change::{Comparison, Look};
use super::pairing::Pairing;
use super::settings::Judge;
use crate::record::{Baseline, RunRecord};
use crate::stats::max_t::Columns;
use crate::verdict::Note;

/// Fewer are picked from sixty in too few ways to stand out among all the summaries.
const FEWEST_RUNS: usize = 3;

impl Judge {
    /// Whether so many new runs could turn red against the other approved runs, and not as twins.
    pub(super) fn is_for_others(&self, baseline: &Baseline, runs: usize, budget: &Budget) -> bool {
        (FEWEST_RUNS..baseline.runs.len()).contains(&runs)
            && !self.can_decide(runs, budget)
            && RunRecord::points(&baseline.runs).len() == 1
            && budget.affords(Columns::unpaired(runs, baseline.runs.len() - runs).least_p_value())
    }

    pub(super) fn look_at_few(
        &self,
        baseline: &Baseline,
        twins: &Pairing,
        budget: Budget,
        amber: f64,
    ) -> Comparison {
        if twins.differing().after.is_empty() {
            return self.look(twins, budget, Look::Last(amber));
        }
        let seeds = HashSet::<_>::from_iter(twins.after.iter().filter_map(|run| run.id.seed));
        let is_other = |run: &&RunRecord| run.id.seed.is_none_or(|seed| !seeds.contains(&seed));
        let others = Vec::from_iter(baseline.runs.iter().filter(is_other));
        let note = Note::AgainstOthers(others.len());
        let samples = Pairing::unpaired(others, twins.after.clone());
        let mut comparison = self.look(&samples, budget, Look::Last(amber));
        comparison.notes.push(note);
        comparison
    }
}
