//! The energy and MMD permutation tests, which differ only in how they measure a pair of runs.

use super::bins::nearest_whole;
use super::describe::{quantile, sorted};
use super::error::{Error, check_range};
use super::points::{BLOCK, PooledPoints, Resampling, Subset, squared_distances, transposed};
use super::result::{Method, TestResult};
use fearless_simd::{Level, dispatch, i32x16, mask32x16, prelude::*};

/// Resamples that share one pass over the pairs, and so share its tables.
const BATCH: usize = 128;

/// The energy test of whether the rows of `x` and `y` come from one distribution.
///
/// Each row is one run, with up to 10,000 in all. Distances are Euclidean, so give the features
/// comparable scales. The statistic and the effect are the unbiased energy distance,
/// `2 E|x - y| - E|x - x'| - E|y - y'|`.
pub fn energy(
    x: &[impl AsRef<[f64]>],
    y: &[impl AsRef<[f64]>],
    resampling: Resampling,
) -> Result<TestResult, Error> {
    energy_of(Level::new(), PooledPoints::pool(x, y)?, resampling)
}

/// The maximum mean discrepancy test, with the kernel `exp(-distance² / (2 bandwidth²))`.
///
/// Without a `bandwidth` it takes the median distance between rows that differ. The statistic and
/// the effect are the unbiased MMD². Otherwise as [`energy`].
pub fn mmd(
    x: &[impl AsRef<[f64]>],
    y: &[impl AsRef<[f64]>],
    bandwidth: Option<f64>,
    resampling: Resampling,
) -> Result<TestResult, Error> {
    mmd_of(Level::new(), PooledPoints::pool(x, y)?, bandwidth, resampling)
}

fn energy_of(
    level: Level,
    mut points: PooledPoints,
    resampling: Resampling,
) -> Result<TestResult, Error> {
    let scale = points.rescale();
    let mut pairs = Pairs::squared_distances(level, &points.rows);
    pairs.cells().iter_mut().for_each(|cell| *cell = cell.sqrt());
    pairs.test(level, points.smaller, resampling, scale)
}

fn mmd_of(
    level: Level,
    mut points: PooledPoints,
    bandwidth: Option<f64>,
    resampling: Resampling,
) -> Result<TestResult, Error> {
    if let Some(width) = bandwidth {
        check_range("bandwidth", width, width > 0.0 && width.is_finite(), "finite and above 0")?;
    }
    let scale = points.rescale();
    let mut pairs = Pairs::squared_distances(level, &points.rows);
    let squared_width =
        bandwidth.map_or_else(|| positive_median(pairs.cells()), |width| (width * scale).powi(2));
    let rate = (0.5 / squared_width).min(f64::MAX);
    dispatch!(level, _ => gaussian_dissimilarity(pairs.cells(), rate));
    pairs.test(level, points.smaller, resampling, 1.0)
}

/// The upper median of the values above 0, or 1 if there are none.
fn positive_median(values: &[f64]) -> f64 {
    // A thin sample brackets the median, which leaves few values to select from.
    let thin: Vec<f64> = values.iter().copied().step_by(BLOCK + 3).filter(|&v| v > 0.0).collect();
    let thin = sorted(&thin);
    let count_below = |limit: f64| values.iter().filter(|&&value| value < limit).count();
    let smallest = 0f64.next_up();
    let middle = count_below(smallest).midpoint(values.len());
    let select_within = |low: f64, high: f64| {
        let (mut kept, mut buffer) = (Vec::new(), [0; BLOCK]);
        for chunk in values.chunks(BLOCK) {
            let mut count = 0;
            for &value in chunk {
                buffer[count] = value.to_bits();
                count += usize::from((low <= value) & (value <= high));
            }
            kept.extend_from_slice(&buffer[..count]);
        }
        let rank = middle.checked_sub(count_below(low)).filter(|&rank| rank < kept.len())?;
        Some(f64::from_bits(*kept.select_nth_unstable(rank).1))
    };
    select_within(quantile(&thin, 0.45), quantile(&thin, 0.55))
        .or_else(|| select_within(smallest, f64::INFINITY))
        .unwrap_or(1.0)
}

/// Replaces each value by `1 - exp(-rate value)`, with operations that round alike on every CPU.
#[inline(always)]
fn gaussian_dissimilarity(values: &mut [f64], rate: f64) {
    for value in values {
        // The series of exp(t) - 1 at 1/256 of the argument, which is then doubled eight times.
        let t = (*value * rate).min(40.0) * (-1.0 / 256.0);
        let mut less_one = 0.0;
        for inverse_factorial in
            [1.0 / 40320.0, 1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0]
        {
            less_one = (less_one + inverse_factorial) * t;
        }
        for _ in 0..8 {
            less_one *= less_one + 2.0;
        }
        *value = -less_one;
    }
}

/// A dissimilarity for each pair of points, in one strip for each block of points. A strip has a
/// line for every point up to the end of its block. A lane that is not for a later point than its
/// line holds 0.
struct Pairs {
    lines: Vec<[f64; BLOCK]>,
    count: usize,
}

/// For each line of the strips in turn: its point, the first point of its block, and its lanes in use.
fn layout(count: usize) -> impl Iterator<Item = (usize, usize, std::ops::Range<usize>)> {
    (0..count).step_by(BLOCK).flat_map(move |start| {
        let end = count.min(start + BLOCK);
        (0..end).map(move |point| (point, start, (point + 1).saturating_sub(start)..end - start))
    })
}

impl Pairs {
    fn squared_distances(level: Level, rows: &[Vec<f64>]) -> Self {
        let blocks: Vec<_> = rows.chunks(BLOCK).map(transposed::<BLOCK>).collect();
        let mut lines = Vec::with_capacity(layout(rows.len()).count());
        for (point, start, lanes) in layout(rows.len()) {
            let mut line = squared_distances(level, &rows[point], &blocks[start / BLOCK]);
            line[..lanes.start].fill(0.0);
            line[lanes.end..].fill(0.0);
            lines.push(line);
        }
        Self { lines, count: rows.len() }
    }

    fn cells(&mut self) -> &mut [f64] {
        self.lines.as_flattened_mut()
    }

    /// Makes the pairs of each point sum to 0. The statistic stays the same, but becomes a multiple
    /// of the sum within either sample, and a far outlier no longer dwarfs the other pairs.
    fn centre(&mut self) {
        let count = self.count as f64;
        let mut sums = vec![0.0; self.count.next_multiple_of(BLOCK)];
        for (line, (point, start, _)) in self.lines.iter().zip(layout(self.count)) {
            sums[point] += fold_lanes(line, |a, b| a + b);
            sums[start..].iter_mut().zip(line).for_each(|(sum, cell)| *sum += cell);
        }
        let common = sums.iter().sum::<f64>() / (2.0 * (count - 1.0));
        sums.iter_mut().for_each(|sum| *sum = (*sum - common) / (count - 2.0));
        for (line, (point, start, lanes)) in self.lines.iter_mut().zip(layout(self.count)) {
            let others = &sums[start + lanes.start..];
            line[lanes]
                .iter_mut()
                .zip(others)
                .for_each(|(cell, other)| *cell -= sums[point] + other);
        }
    }

    fn largest(&self) -> f64 {
        let larger = |most: f64, cell: f64| if cell.abs() > most { cell.abs() } else { most };
        let mut most = [0.0; BLOCK];
        for line in &self.lines {
            most.iter_mut().zip(line).for_each(|(most, &cell)| *most = larger(*most, cell));
        }
        fold_lanes(&most, larger)
    }

    /// The pairs as whole numbers, so small that `size` of them add up without overflow. Sums of
    /// whole numbers are fast, and the same in any order.
    fn rounded(&self, size: usize) -> Vec<[i32; BLOCK]> {
        let unit = (f64::from(i32::MAX / size.max(4) as i32 - 1) / self.largest()).min(f64::MAX);
        self.lines.iter().map(|line| line.map(|cell| nearest_whole(cell * unit))).collect()
    }

    /// The first `size` points are one sample. The statistic is divided by `scale`.
    fn test(
        mut self,
        level: Level,
        size: usize,
        resampling: Resampling,
        scale: f64,
    ) -> Result<TestResult, Error> {
        let mut rng = resampling.start()?;
        self.centre();
        let within = self
            .lines
            .iter()
            .zip(layout(self.count))
            .take_while(|(_, (_, start, _))| *start < size);
        let within: f64 =
            within.map(|(line, (_, start, _))| line.iter().take(size - start).sum::<f64>()).sum();
        let (n, m) = (size as f64, (self.count - size) as f64);
        let weight = 1.0 / (n * (n - 1.0)) + 1.0 / (m * (m - 1.0)) + 2.0 / (n * m);
        let statistic = 0.0 - 2.0 * within * weight / scale;

        let lines = self.rounded(size);
        let sums_within = |subsets: &[Subset]| dispatch!(level, simd => sums_within(simd, &lines, self.count, subsets));
        let mut batch = vec![Subset::of(0..size, self.count); BATCH];
        // The slack keeps rounding from parting two equally extreme splits.
        let limit = sums_within(&batch[..1])[0] + (size * size.min(32) / 2) as i64;
        let mut hits = 0;
        for done in (0..resampling.resamples).step_by(BATCH) {
            batch.truncate(resampling.resamples - done);
            batch.iter_mut().for_each(|subset| subset.redraw(&mut rng));
            hits += sums_within(&batch)[..batch.len()].iter().filter(|&&sum| sum <= limit).count();
        }
        Ok(TestResult::new(statistic, resampling.p_value(hits), statistic, Method::MonteCarlo))
    }
}

/// Folds in a fixed order that vectorises.
fn fold_lanes(line: &[f64; BLOCK], join: impl Fn(f64, f64) -> f64) -> f64 {
    let mut partial = [0.0; 8];
    for chunk in line.as_chunks::<8>().0 {
        partial = std::array::from_fn(|lane| join(partial[lane], chunk[lane]));
    }
    partial.into_iter().fold(0.0, join)
}

/// Half a line: two vectors.
const HALF: usize = BLOCK / 2;

/// For each subset, the sum over the pairs within it.
///
/// Every four lines get a table of their 16 possible sums, which four bits of a subset index. The
/// tables for one block of half lines fit the fastest cache.
#[inline(always)]
fn sums_within<S: Simd>(
    simd: S,
    mut lines: &[[i32; BLOCK]],
    count: usize,
    subsets: &[Subset],
) -> [i64; BATCH] {
    let mut totals = [0; BATCH];
    let zero = [i32x16::splat(simd, 0); 2];
    let mut tables = [[zero; 16]; BLOCK / 4];
    for start in (0..count).step_by(BLOCK) {
        let strip;
        (strip, lines) = lines.split_at(count.min(start + BLOCK));
        for first_lane in (0..strip.len() - start).step_by(HALF) {
            let mut sums = [zero; BATCH];
            for (block, lines) in strip.chunks(BLOCK).enumerate() {
                for (index, line) in lines.iter().enumerate() {
                    let (table, bit) = (&mut tables[index / 4], 1 << (index % 4));
                    let low = i32x16::from_slice(simd, &line[first_lane..][..16]);
                    let high = i32x16::from_slice(simd, &line[first_lane + 16..][..16]);
                    for without in 0..bit {
                        table[without + bit] = [table[without][0] + low, table[without][1] + high];
                    }
                }
                for (stored, subset) in sums.iter_mut().zip(subsets) {
                    let (mut sum, word) = (*stored, subset.words[block]);
                    for (index, table) in tables.iter().enumerate() {
                        let entry = &table[(word >> (4 * index)) as usize % 16];
                        sum = [sum[0] + entry[0], sum[1] + entry[1]];
                    }
                    *stored = sum;
                }
            }
            for ((total, sum), subset) in totals.iter_mut().zip(&sums).zip(subsets) {
                let word = subset.words[start / BLOCK] >> first_lane;
                let low = mask32x16::from_bitmask(simd, word).select(sum[0], zero[0]);
                let high = mask32x16::from_bitmask(simd, word >> 16).select(sum[1], zero[0]);
                // The upper and lower 16 bits are summed apart, so that neither overflows.
                *total += i64::from(((low >> 16) + (high >> 16)).reduce_sum()) << 16;
                *total += i64::from(((low & 0xffff) + (high & 0xffff)).reduce_sum());
            }
        }
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_leaves_out_zeros() {
        for count in [2, 3, 70, 71, 1000, 30_001] {
            let values: Vec<f64> =
                (0..count).map(|i| f64::from(i * 7919 % 1009 * (i % 3))).collect();
            let mut positive = sorted(&values);
            positive.retain(|&value| value > 0.0);
            assert_eq!(positive_median(&values), positive[positive.len() / 2]);
        }
    }

    #[test]
    fn the_vector_width_changes_no_bit() {
        let rows: Vec<[f64; 3]> =
            (0..150).map(|run| [1, 2, 3].map(|k| f64::from(run * run * k % 101).sqrt())).collect();
        let points = || PooledPoints::pool(&rows[..80], &rows[80..]).unwrap();
        let resampling = Resampling { resamples: 199, seed: 1 };
        let both = |level| {
            (
                energy_of(level, points(), resampling).unwrap(),
                mmd_of(level, points(), None, resampling).unwrap(),
            )
        };
        assert_eq!(both(Level::new()), both(Level::baseline()));
    }

    #[test]
    fn the_gaussian_kernel_is_good_to_the_last_digits() {
        for argument in [0.0, 1e-20, 0.3, 1.0, 5.0, 8.0, 20.0, 1e9] {
            let mut value = [argument];
            gaussian_dissimilarity(&mut value, 1.0);
            let expected = -f64::exp_m1(-argument);
            assert!((value[0] - expected).abs() <= 4e-15 * expected, "{value:?} at {argument}");
        }
    }

    #[test]
    fn the_tables_sum_exactly_the_pairs_within_a_subset() {
        let (count, size) = (170, 80);
        let pair = |a: usize, b: usize| ((a * 7919 + b) * 104_729 % 50_000_017) as i32 - 25_000_000;
        let line = |(point, start, lanes): (usize, usize, std::ops::Range<usize>)| {
            std::array::from_fn(
                |lane| if lanes.contains(&lane) { pair(point, start + lane) } else { 0 },
            )
        };
        let lines: Vec<[i32; BLOCK]> = layout(count).map(line).collect();
        let mut rng = Resampling::default().start().unwrap();
        let mut subsets = vec![Subset::of(0..size, count); 3];
        subsets.iter_mut().for_each(|subset| subset.redraw(&mut rng));
        let found = dispatch!(Level::new(), simd => sums_within(simd, &lines, count, &subsets));
        for (subset, found) in subsets.iter().zip(found) {
            let with_later = |a| subset.members().filter(move |&b| a < b).map(move |b| pair(a, b));
            assert_eq!(found, subset.members().flat_map(with_later).map(i64::from).sum::<i64>());
        }
    }
}
