//! Two samples whose runs are rows of features, pooled, and ways to deal them out anew.

use super::describe::unit_scale;
use super::error::{Error, check_count, check_range, check_rows};
use fearless_simd::{Level, dispatch};
use rand::{Rng, RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use serde::Serialize;

/// The points in one block: one for each bit of a word of a subset.
pub(super) const BLOCK: usize = 64;

/// The effort and the seed of a permutation test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Resampling {
    /// How often the runs are dealt out anew. No p-value is below `1 / (resamples + 1)`.
    pub resamples: usize,
    /// The same seed gives the same p-value on every machine.
    pub seed: u64,
}

impl Default for Resampling {
    /// 9,999 resamples, with the seed 0.
    fn default() -> Self {
        Self { resamples: 9999, seed: 0 }
    }
}

impl Resampling {
    pub(super) fn start(self) -> Result<Xoshiro256PlusPlus, Error> {
        check_count("resamples", self.resamples, 1)?;
        Ok(Xoshiro256PlusPlus::seed_from_u64(self.seed))
    }

    /// The observed split counts as one more hit, which makes the p-value valid.
    pub(super) fn p_value(self, hits: usize) -> f64 {
        (hits + 1) as f64 / (self.resamples + 1) as f64
    }
}

/// The smaller sample, followed by the larger.
pub(super) struct PooledPoints {
    pub rows: Vec<Vec<f64>>,
    pub smaller: usize,
}

impl PooledPoints {
    pub fn pool(x: &[impl AsRef<[f64]>], y: &[impl AsRef<[f64]>]) -> Result<Self, Error> {
        let rows = x.iter().map(AsRef::as_ref).chain(y.iter().map(AsRef::as_ref));
        Self::checked(rows.map(<[f64]>::to_vec).collect(), x.len())
    }

    fn checked(mut rows: Vec<Vec<f64>>, x_count: usize) -> Result<Self, Error> {
        check_row_count(rows.len())?;
        let (x, y) = rows.split_at(x_count);
        for (name, sample) in [("x", x), ("y", y)] {
            check_count(name, sample.len(), 2)?;
            check_rows(name, sample, x[0].len())?;
        }
        let smaller = x_count.min(y.len());
        if smaller < x_count {
            rows.rotate_left(x_count);
        }
        Ok(Self { rows, smaller })
    }

    /// Multiplies all values by a power of two, so that squared distances stay in range, and returns it.
    pub fn rescale(&mut self) -> f64 {
        let scale = unit_scale(self.rows.iter().flatten());
        self.rows.iter_mut().flatten().for_each(|value| *value *= scale);
        scale
    }
}

/// Work on all pairs takes memory that grows with the square of the runs.
pub(super) fn check_row_count(count: usize) -> Result<(), Error> {
    check_range("the number of runs", count as f64, count <= 10_000, "at most 10,000")
}

/// Up to `LANES` rows as one array for each feature, padded with zeros.
pub(super) fn transposed<const LANES: usize>(rows: &[Vec<f64>]) -> Vec<[f64; LANES]> {
    let mut columns = vec![[0.0; LANES]; rows[0].len()];
    for (lane, row) in rows.iter().enumerate() {
        for (column, &value) in columns.iter_mut().zip(row) {
            column[lane] = value;
        }
    }
    columns
}

/// The squared distance from `row` to each point of a [`transposed`] block.
pub(super) fn squared_distances(
    level: Level,
    row: &[f64],
    columns: &[[f64; BLOCK]],
) -> [f64; BLOCK] {
    #[inline(always)]
    fn kernel(row: &[f64], columns: &[[f64; BLOCK]]) -> [f64; BLOCK] {
        let mut sums = [0.0; BLOCK];
        for (value, column) in row.iter().zip(columns) {
            for lane in 0..BLOCK {
                let difference = column[lane] - value;
                sums[lane] += difference * difference;
            }
        }
        sums
    }
    dispatch!(level, _ => kernel(row, columns))
}

/// Some of the points, as bits.
#[derive(Clone)]
pub(super) struct Subset {
    pub words: Vec<u64>,
    size: usize,
    total: usize,
}

impl Subset {
    pub fn of(members: impl Iterator<Item = usize>, total: usize) -> Self {
        let (mut words, mut size) = (vec![0; total.div_ceil(BLOCK)], 0);
        for member in members {
            words[member / BLOCK] |= 1 << (member % BLOCK);
            size += 1;
        }
        Self { words, size, total }
    }

    pub fn members(&self) -> impl Iterator<Item = usize> {
        (0..self.total).filter(|&point| self.contains(point))
    }

    pub fn contains(&self, point: usize) -> bool {
        self.words[point / BLOCK] >> (point % BLOCK) & 1 == 1
    }

    /// Becomes a uniformly random subset of the same size, which is at most half of the points.
    ///
    /// Whole words of random bits give about the right size, and random single changes mend it.
    /// No step favours any point, so every subset is equally likely.
    pub fn redraw(&mut self, rng: &mut Xoshiro256PlusPlus) {
        let size = self.size;
        let share_in_256ths = size * 256 / self.total;
        for word in &mut self.words {
            *word = (share_in_256ths.trailing_zeros()..8).fold(0, |word, digit| {
                if share_in_256ths >> digit & 1 == 1 {
                    word | rng.next_u64()
                } else {
                    word & rng.next_u64()
                }
            });
        }
        let last = self.words.len() - 1;
        self.words[last] >>= self.words.len() * BLOCK - self.total;
        let count: usize = self.words.iter().map(|word| word.count_ones() as usize).sum();
        let mut wrong = count.abs_diff(size);
        while wrong > 0 {
            let point = rng.random_range(0..self.total as u32) as usize;
            let helps = self.contains(point) == (count > size);
            self.words[point / BLOCK] ^= u64::from(helps) << (point % BLOCK);
            wrong -= usize::from(helps);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_subset_is_equally_likely() {
        let mut rng = Resampling::default().start().unwrap();
        for (size, total, subsets) in [(3, 7, 35), (4, 8, 70), (1, 300, 300)] {
            let mut subset = Subset::of(0..size, total);
            let mut seen = std::collections::BTreeMap::new();
            for _ in 0..subsets * 200 {
                subset.redraw(&mut rng);
                assert_eq!(subset.members().count(), size);
                *seen.entry(subset.words.clone()).or_insert(0) += 1;
            }
            let counts: Vec<u64> = seen.into_values().collect();
            assert!(
                crate::stats::chi_square_fit(&counts, &vec![1.0; subsets]).unwrap().p_value > 0.001
            );
        }
    }
}
