//! One number in each run of a pair, and the ranks that pairs are tested by.

use super::table::mean_of_present;
use crate::stats::describe::midranks;

/// Signed ranks are the sharpest evidence, but assume that differences are symmetric. A rewrite that
/// maps draws to outcomes in another order can skew them a little, and so many pairs would see that.
const MOST_SIGNED: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Twins {
    /// The approved run's, then the new run's.
    pub values: [f64; 2],
    /// Their difference, or 0 if that is mere rounding or either is absent.
    pub shift: f64,
}

/// The part of a mean shift that is tolerated, and whether any is left.
pub(super) fn forgiven(shift: f64, slack: f64) -> (f64, bool) {
    (shift.clamp(-slack, slack), slack == 0.0 || shift.abs() > slack)
}

impl Twins {
    /// Takes the tolerated part of the mean shift off every pair, and says whether any is left.
    pub fn forgive(pairs: &mut [Self], slack: f64) -> bool {
        if slack == 0.0 {
            return true;
        }
        let (part, is_left) = forgiven(mean_of_present(pairs.iter().map(|pair| pair.shift)), slack);
        for pair in pairs {
            (pair.values[1], pair.shift) = (pair.values[1] - part, pair.shift - part);
        }
        is_left
    }

    /// Each pair's signed rank or, for many pairs, the difference of its ranks among all the runs.
    /// That has a mean of 0 whenever the two sides share one distribution, however they are coupled.
    pub fn ranked(pairs: &[Self]) -> Vec<f64> {
        let unless_still = |(pair, rank): (&Self, f64)| if pair.shift == 0.0 { 0.0 } else { rank };
        if pairs.len() > MOST_SIGNED {
            let values = pairs.iter().flat_map(|pair| pair.values);
            let ranks = midranks(&Vec::from_iter(
                values.map(|value| if value.is_nan() { 0.0 } else { value }),
            ));
            return pairs
                .iter()
                .zip(ranks.chunks(2).map(|two| two[1] - two[0]))
                .map(unless_still)
                .collect();
        }
        let ranks = midranks(&Vec::from_iter(pairs.iter().map(|pair| pair.shift.abs())));
        let zeros = pairs.iter().filter(|pair| pair.shift == 0.0).count() as f64;
        let signed =
            pairs.iter().zip(ranks).map(|(pair, rank)| (rank - zeros).copysign(pair.shift));
        pairs.iter().zip(signed).map(unless_still).collect()
    }
}
