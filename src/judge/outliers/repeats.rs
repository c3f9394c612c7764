//! Asking more runs whether a far run is a fault, or just a rare healthy one.

use super::suspects::stand_in;
use crate::Error;
use crate::judge::settings::Judge;
use crate::judge::source::RunSource;
use crate::record::{
    Baseline, BatchedMetric, BatchedSummary, Batches, Gauge, RunRecord, UsualRange,
};
use crate::sim::Replicates;
use crate::verdict::{Count, Oddity, Suspect};

const MOST_POINTS: usize = 8;
const FRESH_SEEDS: usize = 8;
/// A healthy point gives so many odd runs out of eight less than once in a thousand.
const LEAST_REPEATS: usize = 3;

/// A run that is so many widths from the middle of the usual range is no mere tail.
const REMOTE: f64 = 3.0;

/// After batches have shown no change, clears the far runs that are the like of approved ones. If
/// the stream `has_moved`, chance picks the runs, so of the rest it keeps only several or the remote.
pub(in crate::judge) fn clear_by_depth(
    suspects: &mut [Suspect],
    approved: &Batches,
    has_moved: bool,
) {
    let summary =
        |oddity: &Oddity| approved.metric(&oddity.metric)?.summary(oddity.window, oddity.statistic);
    // Sixty runs say little of how metrics go together out in their tails.
    let rests_on_tails = |oddity: &Oddity| {
        let mut metrics =
            oddity.given.iter().chain([&oddity.metric]).filter_map(|own| approved.metric(own));
        has_moved
            && !oddity.given.is_empty()
            && metrics.any(|own| {
                own.summary(oddity.window, oddity.statistic)
                    .is_some_and(BatchedSummary::has_far_runs)
            })
    };
    let has_precedent = |oddity: &Oddity| {
        let gauge =
            if oddity.observed > oddity.expected { Gauge::FarAbove } else { Gauge::FarBelow };
        match summary(oddity) {
            Some(summary) => summary.sums.iter().any(|sums| sums[gauge as usize] > 0.0),
            // Only the count is kept of a metric that the batches alone had.
            None => approved.metric(&oddity.metric).is_some_and(BatchedMetric::has_far_runs),
        }
    };
    let is_remote = |oddity: &Oddity| {
        let widest =
            |own: &BatchedSummary| own.ranges.iter().map(UsualRange::width).fold(0.0, f64::max);
        (oddity.observed - oddity.expected).abs() > REMOTE * summary(oddity).map_or(0.0, widest)
    };
    for suspect in suspects.iter_mut() {
        suspect.is_far &= !(suspect.oddities.is_empty()
            || suspect.oddities.iter().any(|own| has_precedent(own) || rests_on_tails(own)));
    }
    if has_moved && suspects.iter().filter(|suspect| suspect.is_far).count() < LEAST_REPEATS {
        suspects
            .iter_mut()
            .for_each(|suspect| suspect.is_far &= suspect.oddities.iter().any(is_remote));
    }
    suspects.sort_by_key(|suspect| !suspect.is_far);
}

impl Judge {
    /// The suspicious runs. In a sweep, the oddest points are run again on fresh seeds, to tell a
    /// chance outlier from a fault.
    pub(in crate::judge) fn rank_runs(
        &self,
        baseline: Option<&Baseline>,
        runs: &[RunRecord],
        source: &mut dyn RunSource,
    ) -> Result<Vec<Suspect>, Error> {
        let mut suspects = self.suspects(baseline, runs);
        let far = suspects.iter().take_while(|suspect| suspect.is_far).count().min(MOST_POINTS);
        let is_sweep = runs.iter().any(|run| run.id.params != runs[0].id.params);
        if far == 0 || !is_sweep || !source.makes_more() || source.shortfall().is_some() {
            return Ok(suspects);
        }
        let stand_in = baseline.is_none().then(|| stand_in(runs, &suspects));
        let wanted = suspects[..far].iter().flat_map(|suspect| {
            (0..FRESH_SEEDS).map(|index| (&suspect.run.params, Replicates::Spare.nth(index)))
        });
        let again = source.make_more(&Vec::from_iter(wanted))?;
        let odd = self.suspects(baseline.or(stand_in.as_ref()), &again);
        let is_odd = |run: &&RunRecord| run.has_failed() || odd.iter().any(|odd| odd.run == run.id);
        for (suspect, again) in suspects.iter_mut().zip(again.chunks(FRESH_SEEDS)) {
            suspect.repeats =
                Some(Count { hits: again.iter().filter(is_odd).count(), of: again.len() });
        }
        // With no approved runs to say otherwise, a lone outlier is just the tail of the distribution.
        let mut repeats = suspects.iter().filter_map(|suspect| suspect.repeats);
        if baseline.is_none() && repeats.all(|repeats| repeats.hits < LEAST_REPEATS) {
            suspects.iter_mut().for_each(|suspect| suspect.is_far = false);
        }
        Ok(suspects)
    }
}
