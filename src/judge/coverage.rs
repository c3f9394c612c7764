//! Runs that were compared with nothing: new ones off the approved design, and approved ones not made.

use std::collections::{BTreeMap, HashSet};

use super::coordinates::ApprovedRange;
use super::settings::Judge;
use crate::Error;
use crate::error::require;
use crate::record::{Baseline, RunRecord};
use crate::sim::Params;
use crate::verdict::{Count, Note, Reason, Verdict};

/// So few approved points say too little of what lies between them.
const FEW_POINTS: usize = 12;

impl Verdict {
    /// Turns the verdict amber if some runs have parameters that the baseline cannot speak for.
    pub(super) fn note_unapproved(&mut self, baseline: &Baseline) {
        let (range, mut points) = (ApprovedRange::of(&baseline.runs), HashSet::new());
        let are_few = baseline.runs.iter().all(|run| {
            points.insert(&run.id.params);
            points.len() <= FEW_POINTS
        });
        let new = || self.runs.iter().map(|run| &run.id.params);
        let mut outside = new().filter_map(|params| range.excess(params));
        let mut between = new().filter(|params| are_few && !points.contains(params));
        let note = match (outside.next(), between.next()) {
            (Some((name, value)), _) => {
                Note::OutsideRange { runs: 1 + outside.count(), name: name.to_owned(), value }
            }
            (None, Some(params)) => Note::BetweenPoints {
                runs: 1 + between.count(),
                example: params.clone(),
                approved: points.len(),
            },
            (None, None) => return,
        };
        self.note(note);
        self.escalate(Reason::OutsideRange);
    }

    /// Turns the verdict amber if some parameter points are on one side alone.
    pub(super) fn note_unshared_points(&mut self, baseline: &Baseline) {
        let notes = unshared_points(&baseline.runs, &self.runs);
        for note in notes {
            self.note(note);
            self.escalate(Reason::Incomplete);
        }
    }

    /// Turns the verdict amber if the runs follow the approved seeds, and some of those are absent.
    pub(super) fn note_absent(&mut self, baseline: &Baseline) {
        if let Some(note) = absent_twins(baseline, &self.runs) {
            self.note(note);
            self.escalate(Reason::Incomplete);
        }
    }
}

/// The approved seeds that the runs lack, if they follow those seeds.
pub(super) fn absent_twins(baseline: &Baseline, runs: &[RunRecord]) -> Option<Note> {
    let made: HashSet<_> = runs.iter().filter_map(|run| run.id.twin_key()).collect();
    let (present, absent): (Vec<_>, Vec<_>) = baseline
        .runs
        .iter()
        .filter_map(|run| Some((run.id.twin_key()?, &run.id)))
        .partition(|(key, _)| made.contains(key));
    let (approved, example) = (baseline.runs.len(), absent.first()?.1.clone());
    let absent = Count { hits: absent.len(), of: approved };
    (2 * present.len() >= approved.min(runs.len())).then_some(Note::AbsentTwins { absent, example })
}

/// The parameter points that only one side has.
pub(crate) fn unshared_points(approved: &[RunRecord], new: &[RunRecord]) -> Vec<Note> {
    let (before, after) = (RunRecord::points(approved), RunRecord::points(new));
    let alone = |own: &[&Params], others: &[&Params]| {
        let others: HashSet<_> = others.iter().collect();
        let mut alone = own.iter().filter(|point| !others.contains(point));
        let example = (*alone.next()?).clone();
        Some((Count { hits: 1 + alone.count(), of: own.len() }, example))
    };
    let absent =
        alone(&before, &after).map(|(points, example)| Note::AbsentPoints { points, example });
    let new =
        alone(&after, &before).map(|(points, example)| Note::UnapprovedPoints { points, example });
    absent.into_iter().chain(new).collect()
}

impl Judge {
    /// A metric that one side has throughout, and the other not at all, cannot be compared. Nor can
    /// a column of files that one side lacks.
    pub(super) fn require_same_metrics(
        &self,
        approved: &[RunRecord],
        new: &[RunRecord],
    ) -> Result<(), Error> {
        let mut counts: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
        for (side, runs) in [approved, new].into_iter().enumerate() {
            for metric in runs.iter().flat_map(|run| &run.metrics) {
                // Categories may come and go, so long as their column is there.
                counts.entry(metric.source()).or_default()[side] += 1;
            }
        }
        require!(!counts.is_empty(), "the runs have no metrics to compare");
        let is_chance =
            |count: usize, runs: &[RunRecord]| !self.reads_columns && count < runs.len();
        let remedy = if self.reads_columns { "leave it out with --ignore" } else { "leave it out" };
        for (name, [in_approved, in_new]) in counts {
            require!(
                in_new > 0 || is_chance(in_approved, approved),
                "`{name}` is in the baseline and not in the new runs; if that is intended, record the baseline again"
            );
            require!(
                in_approved > 0 || is_chance(in_new, new),
                "`{name}` is in the new runs and not in the baseline; {remedy}, or record the baseline again"
            );
        }
        Ok(())
    }
}
