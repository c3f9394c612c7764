//! What a comparison found.

use crate::capture::Window;
use crate::judge::derived::put_derived_last;
use crate::judge::pairing::Pairing;
use crate::sim::RunId;
use crate::verdict::{Change, Count, Note, Reason, Sensitivity, Verdict};

/// What one look found.
pub(crate) struct Comparison {
    pub reason: Reason,
    /// Corrected for the look's share of the budget.
    pub p_value: Option<f64>,
    pub changes: Vec<Change>,
    pub first_seen: Option<Window>,
    pub clearest_run: Option<RunId>,
    pub sensitivity: Vec<Sensitivity>,
    /// Whether the runs that differ have the same summaries, up to rounding.
    pub is_rounding: bool,
    pub notes: Vec<Note>,
    /// The new runs that are not identical to their twins, out of those compared.
    pub differing: Count,
    /// Whether the changes' numbers take in identical twins too.
    pub(super) is_of_all_twins: bool,
}

impl Comparison {
    pub(in crate::judge) fn plain(reason: Reason) -> Self {
        let (p_value, changes, first_seen, clearest_run, sensitivity) = Default::default();
        Self {
            reason,
            p_value,
            changes,
            first_seen,
            clearest_run,
            sensitivity,
            is_rounding: false,
            notes: Vec::new(),
            differing: Count::default(),
            is_of_all_twins: false,
        }
    }

    /// That of runs which are not identical, though no summary has moved.
    pub(super) fn of_same_summaries(all: &Pairing) -> Self {
        let note = if all.has_same_values(true) { Note::OnlyRounding } else { Note::SameSummaries };
        Self { is_rounding: true, notes: vec![note], ..Self::plain(Reason::SameBehaviour) }
    }

    /// Whether more runs could tell anything that these do not.
    pub fn is_open(&self) -> bool {
        !(self.is_rounding || matches!(self.reason, Reason::Identical | Reason::Changed))
    }

    pub fn enter(self, verdict: &mut Verdict) {
        verdict.escalate(self.reason);
        verdict.p_value = self.p_value;
        let Count { hits, of } = self.differing;
        if !self.is_rounding
            && 0 < hits
            && hits < of
            && (!self.changes.is_empty() || 2 * hits <= of)
        {
            let are_measured_alone = !self.changes.is_empty() && !self.is_of_all_twins;
            verdict.note(Note::SomeDiffer { runs: self.differing, are_measured_alone });
        }
        self.notes.into_iter().for_each(|note| verdict.note(note));
        verdict.changes = put_derived_last(self.changes, &verdict.runs);
        verdict.first_seen = self.first_seen;
        verdict.sensitivity = self.sensitivity;
        verdict.clearest_run = verdict.clearest_run.take().or(self.clearest_run);
    }
}
