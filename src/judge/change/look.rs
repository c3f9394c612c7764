//! Did the behaviour change? One permutation test over every metric, statistic and window.

use super::columns::Evidence;
use super::comparison::Comparison;
use super::effects;
use super::rare::is_rare_change;
use crate::Error;
use crate::error::require;
use crate::judge::budget::Budget;
use crate::judge::pairing::Pairing;
use crate::judge::settings::Judge;
use crate::stats::max_t::Columns;
use crate::verdict::{Count, Reason};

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
            pairs >= needed,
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
            return Comparison::plain(Reason::Identical);
        }
        if self.is_exact {
            return effects::exact(self, differing);
        }
        // Identical twins are no evidence of a change, but they are part of a mean that is tolerated.
        let is_of_all_twins = !self.tolerances.is_empty();
        let pairing = if is_of_all_twins { all } else { differing };
        let rows = self.rows(pairing);
        let Evidence { columns, keys, least_shifts, .. } = self.gather(&rows, pairing);
        let (is_early, amber) = match look {
            Look::Early => (true, 0.0),
            Look::Last(amber) => (false, amber),
        };
        let (most, enough) = if is_early { (1.0 / level, 1) } else { (4.0 / level, 12) };
        let result = columns.test((most.ceil() as usize).max(1000), enough);

        let explain = |reason| Comparison {
            is_of_all_twins,
            ..effects::explain(reason, &rows, pairing, &keys, &result)
        };
        let mut comparison = match result.p_value {
            p if p <= level => explain(Reason::Changed),
            _ if is_early => Comparison::plain(Reason::SameBehaviour),
            p if p <= amber => explain(Reason::Suggestive),
            _ if is_rare_change(self, all, differing, level) => {
                let mut exact = effects::exact(self, differing);
                // No one column stands out, so none is surer than the test as a whole.
                exact.changes.iter_mut().for_each(|change| change.p_value = result.p_value);
                let is_changed = exact.reason == Reason::Changed;
                Comparison {
                    reason: if is_changed { Reason::FewDiffer } else { exact.reason },
                    ..exact
                }
            }
            _ => Comparison {
                sensitivity: effects::sensitivity(
                    self,
                    all,
                    level / keys.len().max(1) as f64,
                    &least_shifts,
                ),
                ..Comparison::plain(Reason::SameBehaviour)
            },
        };
        comparison.raw_p_value = result.p_value;
        comparison.p_value = Some((result.p_value * self.rate / level).min(1.0));
        comparison
    }
}
