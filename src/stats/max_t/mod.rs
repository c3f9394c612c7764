//! The Westfall-Young max-T permutation test, over many columns at one error rate.

mod kernel;
mod relabel;

use std::collections::HashMap;

use serde::Serialize;

use super::describe::unit_scale;
use super::error::{Error, check_count, check_rows};
use kernel::{ColumnBlock, LANES, Score};
use relabel::Relabeller;

/// More pairs than this are flipped in groups, which is just as exact and bounds the cost.
const MOST_UNITS: usize = 256;

const MOST_BATCH: usize = 5000;

/// The result of a max-T test.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MaxT {
    /// The p-value of "no column differs". It comes from a soft maximum, which follows the largest
    /// statistic where one stands out, and adds up evidence where several do.
    pub p_value: f64,
    /// Each column's standardised difference, positive where `x` is larger.
    pub statistics: Vec<f64>,
    /// Each column's p-value against the maximum over all columns.
    pub adjusted: Vec<f64>,
}

/// Tests whether two sets of runs differ in the mean of any feature. Each row is a run.
///
/// It is exact when the runs are exchangeable. The same data always gives the same result.
pub fn max_t<R: AsRef<[f64]>>(x: &[R], y: &[R], resamples: usize) -> Result<MaxT, Error> {
    check_count("x", x.len(), 1)?;
    check_count("y", y.len(), 1)?;
    check_rows("x", x, x[0].as_ref().len())?;
    check_rows("y", y, x[0].as_ref().len())?;
    let rows: Vec<&[f64]> = x.iter().chain(y).map(R::as_ref).collect();
    test_rows(Columns::unpaired(x.len(), y.len()), &rows, resamples)
}

/// Tests whether any feature differs between twins. Each row holds one pair's differences.
///
/// It is exact when swapping a pair changes nothing but the sign of its row.
pub fn paired_max_t<R: AsRef<[f64]>>(differences: &[R], resamples: usize) -> Result<MaxT, Error> {
    check_count("differences", differences.len(), 1)?;
    check_rows("differences", differences, differences[0].as_ref().len())?;
    let rows: Vec<&[f64]> = differences.iter().map(R::as_ref).collect();
    test_rows(Columns::paired(rows.len()), &rows, resamples)
}

fn test_rows(mut columns: Columns, rows: &[&[f64]], resamples: usize) -> Result<MaxT, Error> {
    check_count("resamples", resamples, 1)?;
    let mut column = Vec::new();
    for feature in 0..rows[0].len() {
        column.clear();
        column.extend(rows.iter().map(|row| row[feature]));
        columns.push(&column, f64::INFINITY);
    }
    Ok(columns.test(resamples, usize::MAX))
}

/// The columns of one test, as whole numbers, so that every sum is exact on every CPU.
pub(crate) struct Columns {
    units: usize,
    /// How many units the first sample has. `None` for pairs.
    first_sample: Option<usize>,
    blocks: Vec<ColumnBlock>,
    /// Where each distinct column is stored. Repeats would add cost and no evidence.
    stored: HashMap<(Vec<i32>, u64), usize>,
    /// Each pushed column's place, unless it is constant.
    places: Vec<Option<usize>>,
    /// Depends on the data but not on the labels, and seeds the relabellings.
    fingerprint: u64,
}

impl Columns {
    pub fn paired(pairs: usize) -> Self {
        Self::new(pairs.min(MOST_UNITS), None)
    }

    pub fn unpaired(first: usize, second: usize) -> Self {
        Self::new(first + second, Some(first))
    }

    fn new(units: usize, first_sample: Option<usize>) -> Self {
        let (blocks, stored, places) = Default::default();
        Self { units, first_sample, blocks, stored, places, fingerprint: 0 }
    }

    /// The smallest p-value that so many runs can give.
    pub fn least_p_value(&self) -> f64 {
        1.0 / Relabeller::count(self.units, self.first_sample)
    }

    /// Adds a column of finite values. It counts for no more than a normal score of `most_score`,
    /// and still takes its full part in the null distribution, so that this cannot favour the rest.
    pub fn push(&mut self, values: &[f64], most_score: f64) {
        let place = self.whole_numbers(values).map(|column| {
            let next = self.stored.len();
            *self.stored.entry((column, most_score.to_bits())).or_insert_with_key(|(column, _)| {
                if next.is_multiple_of(LANES) {
                    self.blocks.push(ColumnBlock::new(self.units));
                }
                let size = self.blocks[next / LANES].set(
                    next % LANES,
                    column,
                    self.first_sample,
                    most_score,
                );
                self.fingerprint = self.fingerprint.rotate_left(7) ^ size.to_bits();
                next
            })
        });
        self.places.push(place);
    }

    fn whole_numbers(&self, values: &[f64]) -> Option<Vec<i32>> {
        let scale = unit_scale(values);
        let mut units = vec![0.0; self.units];
        for group in values.chunks(self.units.max(1)) {
            units.iter_mut().zip(group).for_each(|(unit, value)| *unit += value * scale);
        }
        if self.first_sample.is_some() {
            let least = units.iter().copied().fold(f64::INFINITY, f64::min);
            units.iter_mut().for_each(|unit| *unit -= least);
        }
        let total: f64 = units.iter().map(|unit| unit.abs()).sum();
        // Sums stay below 2^23, where an f32 holds them exactly.
        let most = Some(8e6 / total).filter(|most| most.is_finite())?;
        // A power of two keeps counts and ranks exact, so that equal sums stay equal.
        let exact = 1.0 / unit_scale(&[most]);
        let is_whole = |unit: &f64| f64::from((unit * exact) as i32) == unit * exact;
        let stretch = if units.iter().all(is_whole) { exact } else { most };
        Some(units.iter().map(|unit| (unit * stretch) as i32).collect())
    }

    /// Relabels up to `most` times, and stops once `enough` relabellings score as high as the
    /// data. The p-value is valid either way (Besag and Clifford, 1991).
    pub fn test(&self, most: usize, enough: usize) -> MaxT {
        let (observed, correlations) = kernel::observe(&self.blocks, self.units, self.first_sample);
        let mut relabeller = Relabeller::new(self.units, self.first_sample, most, self.fingerprint);
        let is_exhaustive = relabeller.is_exhaustive();
        let (mut maxima, mut as_high) = (Vec::new(), 0);
        // Each batch builds its own tables, so small ones are made only while the test may soon stop.
        let mut batch = if enough > most { MOST_BATCH } else { 64 };
        while as_high < enough || is_exhaustive {
            let masks = relabeller.next_batch(batch);
            if masks.is_empty() {
                break;
            }
            for Score { pooled, max } in kernel::score(&self.blocks, self.units, &masks) {
                if as_high < enough || is_exhaustive {
                    as_high += usize::from(pooled >= observed.pooled);
                    maxima.push(max);
                }
            }
            batch = (batch * 8).min(MOST_BATCH);
        }
        // The data's own labelling is counted once, unless the relabellings already hold it.
        let own = usize::from(!is_exhaustive);
        let share =
            |count: usize, own: usize| (count + own).max(1) as f64 / (maxima.len() + own) as f64;
        let p_value = share(as_high, if as_high == enough { 0 } else { own });
        let mut sorted = maxima.clone();
        sorted.sort_unstable_by(f32::total_cmp);
        let correlations =
            self.places.iter().map(|place| place.map_or(0.0, |place| correlations[place]));
        let adjust = |r: f32| share(sorted.len() - sorted.partition_point(|&max| max < r * r), own);
        MaxT {
            p_value,
            adjusted: correlations.clone().map(adjust).collect(),
            statistics: correlations.map(|r| f64::from(r) * (self.units as f64).sqrt()).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clearest_change_gets_the_least_p_value() {
        // 2 of 2^6 sign patterns, 2 of C(8, 4) splits, and 1 of C(9, 3), C(9, 6) and C(6, 2).
        for (mut columns, one_in) in [
            (Columns::paired(6), 32.0),
            (Columns::unpaired(4, 4), 35.0),
            (Columns::unpaired(3, 6), 84.0),
            (Columns::unpaired(6, 3), 84.0),
            (Columns::unpaired(2, 4), 15.0),
        ] {
            let raised = columns.first_sample.unwrap_or(columns.units);
            columns.push(
                &Vec::from_iter((0..columns.units).map(|unit| f64::from(unit < raised))),
                f64::INFINITY,
            );
            assert_eq!(columns.least_p_value(), 1.0 / one_in);
            assert_eq!(columns.test(1000, 1).p_value, 1.0 / one_in);
        }
        assert_eq!(Columns::unpaired(0, 0).least_p_value(), 1.0);
        assert_eq!(Columns::unpaired(1999, 1).least_p_value(), 1.0 / 2000.0);
    }

    /// A seed that followed the labels would void the p-value, and a fixed one repeat its error.
    #[test]
    fn the_seed_depends_on_the_data_but_not_on_the_labels() {
        let seed = |last: [f64; 3]| {
            let mut columns = Columns::paired(3);
            (0..100).for_each(|value| columns.push(&[1.0, 2.0, f64::from(value)], f64::INFINITY));
            columns.push(&last, f64::INFINITY);
            columns.fingerprint
        };
        assert_eq!(seed([1.0, 5.0, 2.0]), seed([-1.0, 5.0, -2.0]));
        assert_ne!(seed([1.0, 5.0, 2.0]), seed([1.0, 5.0, 3.0]));
    }

    /// Besag and Clifford's p-value is the hits over the draws that it took to get them.
    #[test]
    fn stopping_early_keeps_the_p_value() {
        let (mut total, trials) = (0.0, 50);
        for trial in 0..trials {
            let mut columns = Columns::paired(40);
            let size = |pair| 1.0 + f64::from(pair * trial % 17) * 1e-3;
            let signed = |pair| if pair < 24 { size(pair) } else { -size(pair) };
            columns.push(&Vec::from_iter((0..40).map(signed)), f64::INFINITY);
            let p_value = columns.test(10_000, 31).p_value;
            let draws = 31.0 / p_value;
            assert!((draws - draws.round()).abs() < 1e-9, "{p_value}");
            total += p_value;
        }
        // By the sign test, 0.154 of all patterns are more lopsided and 0.268 at least as much.
        assert!((0.154..0.268).contains(&(total / f64::from(trials))), "{total}");
    }
}
