//! Runs that were compared with nothing: new ones off the approved design, and approved ones not made.

use std::collections::HashSet;

use super::coordinates::ApprovedRange;
use super::{Reason, Verdict};
use crate::record::Baseline;

/// So few approved points say too little of what lies between them.
const FEW_POINTS: usize = 12;

impl Verdict {
    /// Turns the verdict amber if some runs have parameters that the baseline cannot speak for.
    pub(crate) fn note_unapproved(&mut self, baseline: &Baseline) {
        let (range, mut points) = (ApprovedRange::of(&baseline.runs), HashSet::new());
        let are_few = baseline.runs.iter().all(|run| {
            points.insert(&run.id.params);
            points.len() <= FEW_POINTS
        });
        let new = || self.runs.iter().map(|run| &run.id.params);
        let mut outside = new().filter_map(|params| range.excess(params));
        let mut between = new().filter(|params| are_few && !points.contains(params));
        let note = match (outside.next(), between.next()) {
            (Some((name, value)), _) => format!(
                "{} runs lie outside the approved range, as with {name}={value}, and were compared with nothing",
                1 + outside.count()
            ),
            (None, Some(params)) => format!(
                "{} runs lie at new points, such as {params}, which {} approved points are too few to predict",
                1 + between.count(),
                points.len()
            ),
            (None, None) => return,
        };
        self.notes.push(note);
        self.escalate(Reason::OutsideRange);
    }

    /// Turns the verdict amber if the runs follow the approved seeds, and some of those are absent.
    pub(super) fn note_absent(&mut self, baseline: &Baseline) {
        let made: HashSet<_> = self.runs.iter().filter_map(|run| run.id.twin_key()).collect();
        let (present, absent): (Vec<_>, Vec<_>) = baseline
            .runs
            .iter()
            .filter_map(|run| Some((run.id.twin_key()?, &run.id)))
            .partition(|(key, _)| made.contains(key));
        let approved = baseline.runs.len();
        if let Some((_, first)) = absent.first()
            && 2 * present.len() >= approved.min(self.runs.len())
        {
            self.notes.push(format!(
                "{} of {approved} approved runs have no new twin, such as {first}; see that none crashed",
                absent.len()
            ));
            self.escalate(Reason::Unfinished);
        }
    }
}
