//! What one baseline approves that another did not.

use std::collections::BTreeSet;

use super::settings::Judge;
use crate::Error;
use crate::capture::Metric;
use crate::error::require;
use crate::record::{Baseline, RunRecord};
use crate::verdict::{Note, Reason, Verdict};

/// How the settings and the lists of metrics differ.
pub(crate) fn setup_notes(old: &Baseline, new: &Baseline) -> Vec<Note> {
    let (before, after) = (RunRecord::sources(&old.runs), RunRecord::sources(&new.runs));
    let settings = old.setup.changes_to(&new.setup).into_iter().map(Note::SetupChanged);
    let gone = before.difference(&after).map(|&name| Note::MetricGone(name.to_owned()));
    let added = after.difference(&before).map(|&name| Note::MetricNew(name.to_owned()));
    settings.chain(gone).chain(added).collect()
}

impl Judge {
    /// Compares the metrics and points that both have, and lists the rest.
    pub(crate) fn difference(
        &self,
        name: &str,
        mut old: Baseline,
        mut new: Baseline,
    ) -> Result<Verdict, Error> {
        let mut notes = setup_notes(&old, &new);
        let is_partial = !notes.is_empty();
        let (before, after) = (RunRecord::sources(&old.runs), RunRecord::sources(&new.runs));
        let unshared =
            BTreeSet::from_iter(before.symmetric_difference(&after).map(|&own| own.to_owned()));
        require!(!before.is_disjoint(&after), "the two baselines have no metric in common");
        let (runs, reviewed) =
            ([&old, &new].map(|own| own.runs.len()), [&old, &new].map(|own| own.reviewed.len()));
        notes.extend((runs[0] != runs[1]).then_some(Note::RunCountChanged(runs[0], runs[1])));
        notes.extend(
            (reviewed[0] != reviewed[1])
                .then_some(Note::ReviewedCountChanged(reviewed[0], reviewed[1])),
        );
        for run in old.runs.iter_mut().chain(&mut new.runs) {
            run.metrics.retain(|metric| !unshared.contains(metric.source()));
        }
        let mut judge = self.clone();
        let is_shared =
            |metric: &str| !unshared.iter().any(|name| Metric::comes_from(metric, name));
        judge.tolerances.retain(|(metric, _)| is_shared(metric));
        let mut verdict = judge.compare(name, &old, new.runs)?;
        if is_partial {
            verdict.escalate(Reason::Unfinished);
        }
        notes.into_iter().for_each(|note| verdict.note(note));
        Ok(verdict)
    }
}
