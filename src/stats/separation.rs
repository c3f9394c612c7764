//! What a distance means, learned from pairs of runs known to be alike or to differ.

use super::describe::sorted;
use super::error::{Error, check_sample};
use serde::Serialize;

/// What happens if every distance above `threshold` counts as a failure.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct RocPoint {
    /// The largest distance that passes.
    pub threshold: f64,
    /// The share of the alike pairs that fail.
    pub false_alarm_rate: f64,
    /// The share of the differing pairs that fail.
    pub detection_rate: f64,
}

/// How well a distance parts alike pairs of runs from differing ones.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Separation {
    /// Distances above this count as failures. It maximises the detection rate less the
    /// false-alarm rate, and lies midway between two of the distances learned from.
    pub threshold: f64,
    /// The area under the ROC curve: 1 for perfect separation, 0.5 for none.
    pub auc: f64,
    /// The ROC curve, from failing nothing to failing everything.
    pub roc: Vec<RocPoint>,
    /// Rising distances, each with its failure probability.
    calibration: Vec<(f64, f64)>,
}

/// Neighbouring distances that share one failure probability.
struct DistanceBand {
    ends: [f64; 2],
    different: usize,
    pairs: usize,
}

impl Separation {
    /// Learns from the distances within pairs that are the `same`, and pairs that are `different`.
    pub fn learn(same: &[f64], different: &[f64]) -> Result<Self, Error> {
        check_sample("same", same, 1)?;
        check_sample("different", different, 1)?;
        let (same, different) = (sorted(same), sorted(different));
        let mut distances = sorted(&[&same[..], &different].concat());
        distances.dedup();
        let passing =
            |sample: &[f64], threshold: f64| sample.partition_point(|&value| value <= threshold);
        let failing = |sample: &[f64], threshold| {
            (sample.len() - passing(sample, threshold)) as f64 / sample.len() as f64
        };
        let point = |threshold| RocPoint {
            threshold,
            false_alarm_rate: failing(&same, threshold),
            detection_rate: failing(&different, threshold),
        };
        let roc: Vec<RocPoint> =
            distances.iter().rev().copied().chain([distances[0].next_down()]).map(point).collect();
        let area = |step: &[RocPoint]| {
            (step[1].false_alarm_rate - step[0].false_alarm_rate)
                * step[0].detection_rate.midpoint(step[1].detection_rate)
        };
        let gain = |index: usize| roc[index].detection_rate - roc[index].false_alarm_rate;
        // Of equally good thresholds, the highest raises the fewest false alarms.
        let best = (0..distances.len())
            .fold(0, |best, index| if gain(index) > gain(best) + 1e-12 { index } else { best });
        let (passes, fails) = (roc[best].threshold, roc[best.saturating_sub(1)].threshold);

        let alone = |&distance: &f64| {
            let at =
                |sample: &[f64]| passing(sample, distance) - passing(sample, distance.next_down());
            DistanceBand {
                ends: [distance; 2],
                different: at(&different),
                pairs: at(&same) + at(&different),
            }
        };
        Ok(Self {
            threshold: passes.midpoint(fails).min(fails.next_down()).max(passes),
            auc: roc.windows(2).map(area).sum::<f64>().min(1.0),
            calibration: rising_probabilities(distances.iter().map(alone)),
            roc,
        })
    }

    /// The chance that a pair at this distance differs, if differing pairs are as common as among
    /// those learned from. It never falls as the distance grows (isotonic regression).
    pub fn failure_probability(&self, distance: f64) -> Result<f64, Error> {
        check_sample("distance", &[distance], 1)?;
        let next = self.calibration.partition_point(|&(known, _)| known <= distance);
        let (from, low) = self.calibration[next.saturating_sub(1)];
        Ok(match self.calibration.get(next) {
            Some(&(to, high)) if next > 0 => low + (high - low) * (distance - from) / (to - from),
            _ => low,
        })
    }
}

/// Merges neighbouring bands until their shares of differing pairs rise.
fn rising_probabilities(singles: impl Iterator<Item = DistanceBand>) -> Vec<(f64, f64)> {
    let share = |band: &DistanceBand| band.different as f64 / band.pairs as f64;
    let mut bands: Vec<DistanceBand> = Vec::new();
    for mut band in singles {
        while let Some(earlier) = bands.pop_if(|earlier| share(earlier) >= share(&band)) {
            band.ends[0] = earlier.ends[0];
            band.different += earlier.different;
            band.pairs += earlier.pairs;
        }
        bands.push(band);
    }
    bands.iter().flat_map(|band| band.ends.map(|end| (end, share(band)))).collect()
}
