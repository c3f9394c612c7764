//! The stretch of steps in which the median run has left its approved course.

use std::sync::Arc;

use crate::record::{Band, Baseline, RunRecord};
use crate::stats::describe::mean;
use crate::verdict::Departure;

/// A median's standard error, times the root of the runs, as a share of the range from the 5th to
/// the 95th percentile. It is that of normal values.
const MEDIAN_ERROR: f64 = 0.381;
/// A stretch counts if its medians are this many standard errors off at their furthest.
const LEAST_PEAK: f64 = 5.0;
/// Where runs are all alike, any difference counts as so many.
const MOST_SCORE: f64 = 100.0;

/// The place of a bin of steps, and its three percentiles before and after.
type BinPair = (u64, [f64; 3], [f64; 3]);

/// `from` is the step at which the change is known to start, if it is.
pub(super) fn departure(
    baseline: &Baseline,
    runs: &[RunRecord],
    metric: &Arc<str>,
    from: Option<u64>,
) -> Option<Departure> {
    let approved = baseline.bands.iter().find(|band| band.metric == *metric)?;
    let now = Band::of_metric(metric, runs).filter(|now| now.width == approved.width)?;
    let traced = runs.iter().filter(|run| run.has_trace()).count();
    let bins = approved.bins.iter().zip(&now.bins).zip(0u64..);
    let bins = Vec::from_iter(
        bins.filter_map(|((before, after), bin)| Some((bin, (*before)?, (*after)?))),
    );
    let error =
        |three: &[f64; 3], runs: usize| MEDIAN_ERROR * (three[2] - three[0]) / (runs as f64).sqrt();
    let score = |(_, before, after): &BinPair| {
        let (shift, error) =
            (after[1] - before[1], error(before, baseline.runs.len()).hypot(error(after, traced)));
        if shift.abs() > 1e-4 * before[1].abs() {
            (shift / error).clamp(-MOST_SCORE, MOST_SCORE)
        } else {
            0.0
        }
    };
    let scores = Vec::from_iter(bins.iter().map(score));
    let peak = (0..scores.len()).max_by(|&a, &b| scores[a].abs().total_cmp(&scores[b].abs()))?;
    let (side, height) = (scores[peak].signum(), scores[peak].abs());
    // From the peak outwards, a stretch gains by each bin that is further off than noise often is.
    let reach = |outwards: &mut dyn Iterator<Item = usize>| {
        let sums = outwards.scan(0.0, |sum, bin| {
            *sum += side * scores[bin] - (height / 2.0).min(2.5);
            Some((bin, *sum))
        });
        sums.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(peak, |best| best.0)
    };
    let (first, last) = (reach(&mut (0..=peak).rev()), reach(&mut (peak..scores.len())));
    let start = bins[first].0 * approved.width;
    let known = from.filter(|step| {
        (start.saturating_sub(approved.width)..start + approved.width).contains(step)
    });
    // The first bin may hold steps from before the change.
    let inside = &bins[(first + usize::from(approved.width > 1)).min(last)..=last];
    let level = |read: fn(&BinPair) -> f64| mean(&Vec::from_iter(inside.iter().map(read)));
    (height >= LEAST_PEAK).then(|| Departure {
        metric: metric.clone(),
        first_step: known.unwrap_or(start),
        is_estimate: known.is_none(),
        last_step: (last + 1 < bins.len()).then(|| (bins[last].0 + 1) * approved.width - 1),
        before: level(|bin| bin.1[1]),
        after: level(|bin| bin.2[1]),
    })
}
