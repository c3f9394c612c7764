//! Running a sweep's flagged points again, to tell a chance outlier from a fault.

use super::approve::SPARE_REPLICATES;
use super::session::Session;
use crate::Error;
use crate::judge::{Count, Suspect};
use crate::record::{Baseline, RunRecord};
use crate::stats::describe::stride;

const MOST_POINTS: usize = 8;
const FRESH_SEEDS: usize = 8;
/// A healthy point gives so many odd runs out of eight less than once in a thousand.
const LEAST_REPEATS: usize = 3;
/// A larger sweep is thinned, to stand in for a baseline.
const MOST_NEIGHBOURS: usize = 20_000;

impl Session {
    /// The suspicious runs. In a sweep, the oddest are made again on fresh seeds.
    pub(crate) fn suspects(
        &self,
        baseline: Option<&Baseline>,
        runs: &[RunRecord],
    ) -> Result<Vec<Suspect>, Error> {
        let mut suspects = self.settings.judge.suspects(baseline, runs);
        let far = suspects.iter().take_while(|suspect| suspect.is_far).count().min(MOST_POINTS);
        if self.points.len() == 1 || far == 0 || self.is_cut_short {
            return Ok(suspects);
        }
        let stand_in = baseline.is_none().then(|| stand_in(runs, &suspects));
        let replicates = SPARE_REPLICATES..SPARE_REPLICATES + FRESH_SEEDS;
        let ids = suspects[..far].iter().flat_map(|suspect| {
            replicates.clone().map(|replicate| self.id(&suspect.run.params, replicate))
        });
        let again = self.make_quietly(ids.collect())?;
        let odd = self.settings.judge.suspects(baseline.or(stand_in.as_ref()), &again);
        for (suspect, again) in suspects.iter_mut().zip(again.chunks(FRESH_SEEDS)) {
            let hits = again
                .iter()
                .filter(|run| run.has_failed() || odd.iter().any(|odd| odd.run == run.id))
                .count();
            suspect.repeats = Some(Count { hits, of: again.len() });
        }
        // With no approved runs to say otherwise, a lone outlier is just the tail of the distribution.
        if baseline.is_none()
            && suspects
                .iter()
                .filter_map(|suspect| suspect.repeats)
                .all(|repeats| repeats.hits < LEAST_REPEATS)
        {
            suspects.iter_mut().for_each(|suspect| suspect.is_far = false);
        }
        Ok(suspects)
    }
}

/// The runs that are not far out, as if they were approved.
pub(crate) fn stand_in(runs: &[RunRecord], suspects: &[Suspect]) -> Baseline {
    let far: std::collections::HashSet<_> =
        suspects.iter().filter(|suspect| suspect.is_far).map(|suspect| &suspect.run).collect();
    let thinned = runs.iter().step_by(stride(runs.len(), MOST_NEIGHBOURS));
    Baseline::new(thinned.filter(|run| run.is_whole() && !far.contains(&run.id)).cloned().collect())
}
