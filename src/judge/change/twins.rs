//! One number in each run of a pair, and the ranks that pairs are tested by.

use crate::judge::table::mean_of_present;
use crate::stats::describe::{median, midranks};

/// Signed ranks are the sharpest evidence, but assume that differences are symmetric. A rewrite that
/// maps draws to outcomes in another order can skew them a little, and so many pairs would see that.
const MOST_SIGNED: usize = 100;

#[derive(Clone, Copy)]
pub(in crate::judge) struct Twins {
    /// The approved run's, then the new run's.
    pub values: [f64; 2],
    /// Their difference, or 0 if that is mere rounding or either is absent.
    pub shift: f64,
    /// How much of it is tolerated.
    pub slack: f64,
}

/// Which way a column must lean to count as evidence.
///
/// Taking the tolerated part off tied values turns them all the other way, which ranks would
/// take for a change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::judge) enum Lean {
    /// There is no tolerance.
    Either,
    /// The shift is all tolerated.
    Neither,
    /// The sign of what is left of the shift.
    Towards(f64),
}

/// The part of a mean shift that is tolerated, and which way the rest goes.
pub(in crate::judge) fn forgiven(shift: f64, slack: f64) -> (f64, Lean) {
    let lean = match slack {
        0.0 => Lean::Either,
        _ if shift.abs() > slack => Lean::Towards(shift.signum()),
        _ => Lean::Neither,
    };
    (shift.clamp(-slack, slack), lean)
}

impl Twins {
    /// A pair of which neither run has the number.
    pub const ABSENT: Self = Self { values: [f64::NAN; 2], shift: 0.0, slack: 0.0 };

    /// Where one twin lacks a value, gives it the median. Leaving such pairs out would compare the
    /// twins given that both have one, and lagged twins then differ on average.
    pub fn fill(pairs: &mut [Self]) {
        let is_half = |pair: &Self| pair.values[0].is_nan() != pair.values[1].is_nan();
        if !pairs.iter().any(is_half) {
            return;
        }
        let values = pairs.iter().flat_map(|pair| pair.values);
        let centre = median(&Vec::from_iter(values.filter(|value| !value.is_nan())));
        for pair in pairs.iter_mut().filter(|pair| is_half(pair)) {
            pair.values = pair.values.map(|value| if value.is_nan() { centre } else { value });
            pair.shift = (pair.values[1] - pair.values[0]).clamp(f64::MIN, f64::MAX);
            // The median has moved by about half of any shift.
            pair.slack /= 2.0;
        }
    }

    /// Takes the tolerated part of the mean shift off every pair, and says which way the rest goes.
    /// Pairs that lack a value are left out, since their zeros would water the shift down.
    pub fn forgive(pairs: &mut [Self]) -> Lean {
        if pairs.iter().all(|pair| pair.slack == 0.0) {
            return Lean::Either;
        }
        let is_whole = |pair: &&mut Self| !pair.values.iter().any(|value| value.is_nan());
        let whole: Vec<&mut Self> = pairs.iter_mut().filter(is_whole).collect();
        let slack = mean_of_present(whole.iter().map(|pair| pair.slack));
        let (tolerated, lean) =
            forgiven(mean_of_present(whole.iter().map(|pair| pair.shift)), slack);
        for pair in whole.into_iter().filter(|_| slack > 0.0) {
            let part = tolerated * (pair.slack / slack);
            (pair.values[1], pair.shift) = (pair.values[1] - part, pair.shift - part);
        }
        lean
    }

    /// Whether the largest differences all go against the way that the `ranks` lean, and undo a good
    /// part of it. So do those of outcomes that were renumbered, such as `k` to `(k + 1) % 10`.
    pub fn jump_back(pairs: &[Self], ranks: &[f64]) -> bool {
        const LEAST_UNDONE: f64 = 0.15;
        let side = ranks.iter().sum::<f64>().signum();
        let [with, against] = [side, -side].map(|side| {
            let sizes = pairs.iter().map(|pair| (side * pair.shift).max(0.0));
            sizes.fold((0.0, 0.0f64), |(sum, largest), size| (sum + size, largest.max(size)))
        });
        against.1 > 2.0 * with.1 && against.0 > LEAST_UNDONE * with.0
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

#[cfg(test)]
mod tests {
    use super::*;

    fn twins(values: impl IntoIterator<Item = [f64; 2]>) -> Vec<Twins> {
        let shift =
            |[before, after]: [f64; 2]| Some(after - before).filter(|shift| !shift.is_nan());
        values
            .into_iter()
            .map(|values| Twins { values, shift: shift(values).unwrap_or(0.0), slack: 4.0 })
            .collect()
    }

    #[test]
    fn signed_ranks_leave_out_zeros_and_share_ties() {
        let pairs = twins([0.0, 5.0, -2.0, f64::NAN, 2.0, -9.0, 1.0].map(|after| [0.0, after]));
        assert_eq!(Twins::ranked(&pairs), [0.0, 4.0, -2.5, 0.0, 2.5, -5.0, 1.0]);
    }

    #[test]
    fn over_a_hundred_pairs_are_ranked_among_all_runs() {
        // The two sides hold the same values, though all pairs but one rise.
        let total = |count: u32| {
            let rotated = (0..count).map(|pair| [pair, (pair + 1) % count].map(f64::from));
            Twins::ranked(&twins(rotated)).iter().sum::<f64>()
        };
        assert_eq!([total(100), total(101)], [99.0 * 50.0 - 100.0, 0.0]);
    }

    #[test]
    fn the_tolerated_part_comes_off_each_pair_that_has_both_values() {
        let mut pairs = twins([[10.0, 14.0], [20.0, 26.0], [f64::NAN, 7.0]]);
        assert_eq!(Twins::forgive(&mut pairs), Lean::Towards(1.0));
        let left = Vec::from_iter(pairs.iter().map(|pair| (pair.values[1], pair.shift)));
        assert_eq!(left, [(10.0, 0.0), (22.0, 2.0), (7.0, 0.0)]);
    }

    #[test]
    fn each_pair_is_forgiven_in_proportion_to_its_own_slack() {
        let mut pairs = twins([[10.0, 14.0], [20.0, 26.0]]);
        pairs[0].slack = 2.0;
        Twins::forgive(&mut pairs);
        assert!(pairs.iter().map(|pair| pair.shift).eq([2.0, 2.0]));
    }
}
