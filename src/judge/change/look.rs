//! Comparing single runs: one permutation test over every metric, statistic and window.

use super::columns::{Aim, Key, SingleColumns};
use super::comparison::Comparison;
use super::effects;
use super::evidence::{LISTED, TestOutcome};
use super::rare::is_rare_change;
use super::unopposed::AMPLE_PAIRS;
use crate::Error;
use crate::error::require;
use crate::judge::budget::Budget;
use crate::judge::pairing::Pairing;
use crate::judge::settings::Judge;
use crate::stats::max_t::Columns;
use crate::verdict::{Count, Reason};

/// A test that may be amber goes on until so many relabellings have scored as high as the data.
pub(super) const PATIENCE: usize = 12;

/// One look at the data.
#[derive(Clone, Copy)]
pub(crate) enum Look {
    /// It only has to tell red from not yet, which takes far fewer relabellings.
    Early,
    /// It is amber at this p-value or below.
    Last(f64),
}

impl Judge {
    /// Refuses a comparison that could not turn red on this budget, whatever the runs showed.
    pub(crate) fn require_enough(&self, pairing: &Pairing, budget: &Budget) -> Result<(), Error> {
        let (before, after) = (pairing.before.len(), pairing.after.len());
        if pairing.is_paired {
            return self.require_pairs(after, budget);
        }
        require!(
            !self.is_exact,
            "a deterministic model is compared run by run, and these runs have no twins"
        );
        require!(
            budget.affords(Columns::unpaired(after, before).least_p_value()),
            "{after} new runs against {before} approved ones are too few to ever turn red at a \
             false-alarm rate of {}; make more runs, or raise the rate",
            self.rate
        );
        Ok(())
    }

    pub(crate) fn require_pairs(&self, pairs: usize, budget: &Budget) -> Result<(), Error> {
        let needed = (1..).find(|&pairs| self.can_decide(pairs, budget)).unwrap_or(1);
        require!(
            // One pair short of red, a gross fault is still an amber that fails.
            pairs >= needed || Columns::paired(pairs).least_p_value() <= budget.amber_level(),
            "{pairs} runs that can be paired with approved ones are too few to ever turn red at a \
             false-alarm rate of {}; it takes {needed}, or a higher rate",
            self.rate
        );
        Ok(())
    }

    /// Whether so many pairs could turn red on this budget.
    pub(crate) fn can_decide(&self, pairs: usize, budget: &Budget) -> bool {
        (self.is_exact && pairs > 0) || budget.affords(Columns::paired(pairs).least_p_value())
    }

    /// Compares runs that should be the same, where any difference beyond tolerance is a change.
    pub(crate) fn look_exactly(&self, pairing: &Pairing) -> Comparison {
        let differing = pairing.differing();
        match differing.after.is_empty() {
            true => Comparison::plain(Reason::Identical),
            false => effects::exact(self, &differing),
        }
    }

    pub(crate) fn look(&self, all: &Pairing, budget: Budget, look: Look) -> Comparison {
        let pairing = all.differing();
        let differing = Count { hits: pairing.after.len(), of: all.after.len() };
        Comparison { differing, ..self.test(all, &pairing, budget.spend(), look) }
    }

    fn test(&self, all: &Pairing, differing: &Pairing, level: f64, look: Look) -> Comparison {
        if differing.after.is_empty() {
            return match all.has_same_values(false) {
                true => Comparison::plain(Reason::Identical),
                false => Comparison::of_same_summaries(all),
            };
        }
        if self.is_exact {
            return effects::exact(self, differing);
        }
        // Identical twins are no evidence of a change, but they are part of a mean that is tolerated.
        let is_of_all_twins = !self.tolerances.is_empty();
        let pairing = if is_of_all_twins { all } else { differing };
        let rows = self.rows(pairing);
        let mut gathered = self.gather(&rows, pairing, Aim::Proof);
        if gathered.evidence.keys.is_empty() {
            return Comparison::of_same_summaries(all);
        }
        let proof =
            gathered.evidence.test(level, if matches!(look, Look::Early) { 1 } else { PATIENCE });
        let signs = |gathered: &mut SingleColumns, level: f64| {
            *gathered = self.gather(&rows, pairing, Aim::Signs);
            gathered.evidence.test(level, PATIENCE)
        };
        let explained = |reason, p_value: f64, outcome: &TestOutcome<Key>| Comparison {
            is_of_all_twins,
            p_value: Some(self.corrected(p_value, level)),
            ..effects::describe(reason, &rows, pairing, &outcome.leading)
        };
        let has_twins = pairing.shares_seeds();
        if proof.p_value <= level {
            let signs = has_twins.then(|| signs(&mut gathered, 1.0));
            let signs = signs.filter(|signs| signs.leading[0].1 <= LISTED);
            return explained(Reason::Changed, proof.p_value, signs.as_ref().unwrap_or(&proof));
        }
        let Look::Last(amber) = look else { return Comparison::plain(Reason::SameBehaviour) };
        let outcome = match has_twins.then(|| signs(&mut gathered, level)) {
            // In a sweep one scale serves all the points, so there no number of pairs is ample.
            Some(signs) if all.after.len() < AMPLE_PAIRS || all.is_sweep() => signs,
            Some(signs) if effects::is_any_unopposed(&rows, pairing, &signs.leading) => signs,
            _ => proof,
        };
        let p_value = Some(self.corrected(outcome.p_value, level));
        match outcome.p_value {
            p if p <= level => explained(Reason::Unproved, p, &outcome),
            p if p <= amber => explained(Reason::Suggestive, p, &outcome),
            _ if is_rare_change(self, all, differing, level) => {
                let mut exact = effects::exact(self, differing);
                // No one column stands out, so none is surer than the test as a whole.
                exact.changes.iter_mut().for_each(|change| change.p_value = outcome.p_value);
                let is_changed = exact.reason == Reason::Changed;
                let reason = if is_changed { Reason::FewDiffer } else { exact.reason };
                Comparison { reason, p_value, ..exact }
            }
            _ => {
                let column_level = level / gathered.evidence.keys.len() as f64;
                let sensitivity =
                    effects::sensitivity(self, all, column_level, &gathered.least_shifts);
                Comparison { sensitivity, p_value, ..Comparison::plain(Reason::SameBehaviour) }
            }
        }
    }

    /// A look's p-value, scaled by its share of the budget so that it can be held against the rate.
    pub(super) fn corrected(&self, p_value: f64, level: f64) -> f64 {
        (p_value * self.rate / level).min(1.0)
    }
}
