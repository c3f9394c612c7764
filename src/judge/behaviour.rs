//! Did the behaviour change? One permutation test over every metric, statistic and window.

use super::columns::Evidence;
use super::rare::is_rare_change;
use super::table::{Row, rows};
use super::{Change, Count, Judge, Pairing, Reason, Sensitivity, Verdict, effects};
use crate::Error;
use crate::capture::Window;
use crate::error::require;
use crate::sim::RunId;
use crate::stats::max_t::Columns;

/// One look at the data, with its part of the false-alarm budget.
#[derive(Clone, Copy)]
pub(crate) struct Look {
    share: f64,
    /// An early look only has to tell red from not yet, which takes far fewer relabellings.
    is_early: bool,
}

impl Look {
    pub fn early(share: f64) -> Self {
        Self { share, is_early: true }
    }

    pub fn last(share: f64) -> Self {
        Self { share, is_early: false }
    }
}

/// What one look found.
pub(crate) struct Comparison {
    pub reason: Reason,
    /// Corrected for the look's share of the budget.
    pub p_value: Option<f64>,
    pub raw_p_value: f64,
    pub changes: Vec<Change>,
    pub first_seen: Option<Window>,
    pub clearest_run: Option<RunId>,
    pub sensitivity: Vec<Sensitivity>,
    /// Whether the leading change rests on twins that still move together.
    pub is_coupled: bool,
    /// The new runs that are not identical to their twins, out of those compared.
    pub differing: Count,
    /// Whether the changes' numbers take in identical twins too.
    is_of_all_twins: bool,
}

impl Comparison {
    pub(super) fn plain(reason: Reason) -> Self {
        let (p_value, changes, first_seen, clearest_run, sensitivity) = Default::default();
        Self {
            reason,
            p_value,
            raw_p_value: 1.0,
            changes,
            first_seen,
            clearest_run,
            sensitivity,
            is_coupled: false,
            differing: Count::default(),
            is_of_all_twins: false,
        }
    }

    pub fn enter(self, verdict: &mut Verdict) {
        verdict.escalate(self.reason);
        verdict.p_value = self.p_value;
        let Count { hits, of } = self.differing;
        if 0 < hits && hits < of && (!self.changes.is_empty() || 2 * hits <= of) {
            let is_partial = !self.changes.is_empty() && !self.is_of_all_twins;
            let scope = if is_partial { "; the numbers are of those that differ" } else { "" };
            verdict.notes.push(format!(
                "{hits} of {of} runs differ from their twins, and the rest are identical{scope}"
            ));
        }
        verdict.changes = self.changes;
        verdict.first_seen = self.first_seen;
        verdict.sensitivity = self.sensitivity;
        verdict.clearest_run = verdict.clearest_run.take().or(self.clearest_run);
    }
}

impl Judge {
    /// Refuses a comparison that could not reach `level`, whatever the runs showed.
    pub(crate) fn require_enough(&self, pairing: &Pairing, level: f64) -> Result<(), Error> {
        let (before, after) = (pairing.before.len(), pairing.after.len());
        if pairing.is_paired {
            return self.require_pairs(after, level);
        }
        require!(
            !self.is_exact,
            "a deterministic model is compared run by run, and these runs have no twins"
        );
        require!(
            Columns::unpaired(after, before).least_p_value() <= level,
            "{after} new runs against {before} approved ones are too few to ever turn red at a \
             false-alarm rate of {}; make more runs, or raise the rate",
            self.rate
        );
        Ok(())
    }

    pub(crate) fn require_pairs(&self, pairs: usize, level: f64) -> Result<(), Error> {
        let needed = self.least_pairs(level);
        require!(
            pairs >= needed,
            "{pairs} runs that can be paired with approved ones are too few to ever turn red at a \
             false-alarm rate of {}; it takes {needed}, or a higher rate",
            self.rate
        );
        Ok(())
    }

    pub(crate) fn least_pairs(&self, level: f64) -> usize {
        (1..)
            .find(|&pairs| self.is_exact || Columns::paired(pairs).least_p_value() <= level)
            .unwrap_or(1)
    }

    pub(crate) fn look(&self, all: &Pairing, look: Look) -> Comparison {
        let pairing = all.differing();
        let differing = Count { hits: pairing.after.len(), of: all.after.len() };
        Comparison { differing, ..self.test(all, &pairing, look) }
    }

    pub(super) fn rows<'a>(&self, pairing: &Pairing<'a>) -> Vec<Row<'a>> {
        rows(&[&pairing.before[..], &pairing.after[..]].concat(), self)
    }

    fn test(&self, all: &Pairing, differing: &Pairing, look: Look) -> Comparison {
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
        let level = self.level() * look.share;
        let (most, enough) = if look.is_early { (1.0 / level, 1) } else { (4.0 / level, 12) };
        let result = columns.test((most.ceil() as usize).max(1000), enough);

        let explain = |reason| Comparison {
            is_of_all_twins,
            ..effects::explain(reason, &rows, pairing, &keys, &result)
        };
        let mut comparison = match result.p_value {
            p if p <= level => explain(Reason::Changed),
            _ if look.is_early => Comparison::plain(Reason::SameBehaviour),
            p if p <= self.amber_level() => explain(Reason::Suggestive),
            _ if is_rare_change(self, all, differing) => {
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
