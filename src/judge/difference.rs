//! What one baseline approves that another did not.

use std::collections::BTreeSet;

use super::change::{BatchPairs, Comparison};
use super::pairing::Pairing;
use super::settings::Judge;
use crate::Error;
use crate::capture::Metric;
use crate::error::require;
use crate::record::{Baseline, BatchLayout, Batches, RunRecord};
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
    /// Compares the metrics and points that both have, and lists the rest. `again` holds the new
    /// baseline's further runs in batches like the old one's, if they could be had.
    pub(crate) fn difference(
        &self,
        name: &str,
        mut old: Baseline,
        mut new: Baseline,
        again: Option<Batches>,
    ) -> Result<Verdict, Error> {
        let time_scale = new.setup.time_scale();
        require!(
            old.setup.time_scale() == time_scale,
            "the two baselines divide their files' times into other steps; record the new files over a copy of the old baseline, with --overwrite, or check them against it"
        );
        new.runs.iter_mut().for_each(|run| run.time_scale = time_scale.map(Box::new));
        let mut notes = setup_notes(&old, &new);
        let is_partial = !notes.is_empty();
        let (before, after) = (RunRecord::sources(&old.runs), RunRecord::sources(&new.runs));
        let unshared =
            BTreeSet::from_iter(before.symmetric_difference(&after).map(|&own| own.to_owned()));
        require!(!before.is_disjoint(&after), "the two baselines have no metric in common");
        let (runs, reviewed) =
            ([&old, &new].map(|own| own.run_count()), [&old, &new].map(|own| own.reviewed.len()));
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
        judge.ignored.extend(unshared.iter().cloned());
        let mut verdict = judge.compare(name, &old, new.runs)?;
        // The batches say more than the single runs can. Nothing fails on this second look.
        if let Some((before, after)) =
            old.batches.as_ref().zip(again.as_ref()).filter(|(before, after)| before != after)
        {
            let (layout, singles) =
                (BatchLayout::of(&old.runs), Pairing::new(&old.runs, &verdict.runs));
            let pairs = BatchPairs {
                layout: &layout,
                before,
                after,
                made: &Vec::from_iter(0..layout.len()),
            };
            let (budget, earlier) = (judge.budget(), Comparison::plain(Reason::SameBehaviour));
            let amber = budget.amber_level();
            let deep = judge.look_deep(&pairs, &old.runs, (&singles, earlier), budget, amber);
            if deep.reason.points_to_fault() || verdict.reason != Reason::Changed {
                verdict = Verdict::new(name, self.rate, verdict.runs);
                deep.enter(&mut verdict);
            }
        }
        if is_partial {
            verdict.escalate(Reason::Incomplete);
        }
        notes.into_iter().for_each(|note| verdict.note(note));
        Ok(verdict)
    }
}
