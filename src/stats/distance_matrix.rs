//! The Jensen-Shannon distance between every two runs.

use super::describe::median;
use super::distance::{jensen_shannon_of_shares, normalised};
use super::error::{Error, check_count, check_rows};
use super::points::{check_row_count, transposed};
use fearless_simd::{Level, dispatch};
use serde::Serialize;
use std::f64::consts::FRAC_1_SQRT_2;

const LANES: usize = 32;
/// Added to shares so that none is 0.
const NEGLIGIBLE: f64 = 1e-100;
/// Below this distance, a difference of entropies has too few digits left. Its rounding error grows
/// with the number of categories, so the limit is per hundred of them.
const CLOSE: f64 = 1e-4;

/// The distances between all pairs of runs.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct DistanceMatrix {
    runs: usize,
    /// For each run in turn, its distances to the runs before it.
    lower_triangle: Vec<f64>,
}

/// The run that lies farthest from the rest. Healthy runs have one too: this is no test.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OddRun {
    /// Its position among the runs.
    pub index: usize,
    /// Its median distance to the other runs.
    pub distance: f64,
    /// The median of that figure over all runs.
    pub typical_distance: f64,
}

impl DistanceMatrix {
    /// The number of runs.
    pub fn runs(&self) -> usize {
        self.runs
    }

    /// The distance between two runs.
    ///
    /// # Panics
    /// If either is not below [`runs`](Self::runs).
    pub fn distance(&self, a: usize, b: usize) -> f64 {
        let (earlier, later) = (a.min(b), a.max(b));
        assert!(later < self.runs, "there is no run {later} among {}", self.runs);
        if a == b { 0.0 } else { self.lower_triangle[later * (later - 1) / 2 + earlier] }
    }

    /// The run with the largest median distance to the others. `None` if there are only two runs,
    /// or all are equal.
    pub fn odd_run(&self) -> Option<OddRun> {
        let remoteness = |run: usize| {
            let others = (0..self.runs()).filter(|&other| other != run);
            median(&others.map(|other| self.distance(run, other)).collect::<Vec<_>>())
        };
        let medians: Vec<f64> = (0..self.runs()).map(remoteness).collect();
        let (index, &distance) = medians.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
        (self.runs() > 2 && distance > 0.0).then(|| OddRun {
            index,
            distance,
            typical_distance: median(&medians),
        })
    }
}

/// The [`jensen_shannon`](super::jensen_shannon) distance between every two of up to 10,000 runs,
/// each a row of weights, to within 1e-9.
pub fn jensen_shannon_matrix(runs: &[impl AsRef<[f64]>]) -> Result<DistanceMatrix, Error> {
    matrix(Level::new(), &runs.iter().map(AsRef::as_ref).collect::<Vec<_>>())
}

fn matrix(level: Level, runs: &[&[f64]]) -> Result<DistanceMatrix, Error> {
    check_count("runs", runs.len(), 2)?;
    check_row_count(runs.len())?;
    check_rows("runs", runs, runs[0].len())?;
    let shares_of = |run: &&[f64]| normalised("each run", run);
    let shares = runs.iter().map(shares_of).collect::<Result<Vec<_>, _>>()?;
    let mut own: Vec<f64> =
        shares.iter().map(|run| run.iter().map(|&share| times_log2(2.0 * share)).sum()).collect();
    let blocks: Vec<_> = shares.chunks(LANES).map(transposed::<LANES>).collect();
    let mut lower_triangle = Vec::with_capacity(runs.len() * (runs.len() - 1) / 2);
    own.resize(blocks.len() * LANES, 0.0);
    let close = CLOSE * (runs[0].len() as f64 / 100.0).max(1.0);
    for run in 1..runs.len() {
        let start = lower_triangle.len();
        for (block, columns) in blocks[..run.div_ceil(LANES)].iter().enumerate() {
            let others = &own.as_chunks().0[block];
            let found = dispatch!(level, _ => distances(&shares[run], own[run], columns, others));
            lower_triangle.extend_from_slice(&found[..LANES.min(run - block * LANES)]);
        }
        for (distance, other) in lower_triangle[start..].iter_mut().zip(&shares) {
            if *distance < close {
                let same = shares[run] == *other;
                *distance = if same { 0.0 } else { jensen_shannon_of_shares(&shares[run], other) };
            }
        }
    }
    Ok(DistanceMatrix { runs: runs.len(), lower_triangle })
}

/// The distance from one run to each lane, from the sum over categories of `t log2 t`, where `t`
/// is the sum of the two shares. `own` and `others` hold that sum for each run with itself.
#[inline(always)]
fn distances(
    shares: &[f64],
    own: f64,
    columns: &[[f64; LANES]],
    others: &[f64; LANES],
) -> [f64; LANES] {
    // Each series is summed one round after its division was started, which hides the wait.
    let [mut sums, mut weights, mut exponents, mut ratios] = [[0.0; LANES]; 4];
    for (share, column) in shares.iter().zip(columns) {
        let share = share + NEGLIGIBLE;
        for lane in 0..LANES {
            sums[lane] += weights[lane] * (exponents[lane] + log2_of_factor(ratios[lane]));
            weights[lane] = share + column[lane];
            (exponents[lane], ratios[lane]) = split(weights[lane]);
        }
    }
    for lane in 0..LANES {
        sums[lane] += weights[lane] * (exponents[lane] + log2_of_factor(ratios[lane]));
        sums[lane] = (0.25 * (own + others[lane]) - 0.5 * sums[lane]).clamp(0.0, 1.0).sqrt();
    }
    sums
}

/// `t log2 t`, and 0 at 0, from operations that vectorise and round alike on every CPU.
fn times_log2(t: f64) -> f64 {
    let (exponent, ratio) = split(t + NEGLIGIBLE);
    t * (exponent + log2_of_factor(ratio))
}

/// Writes `t` as a power of two times a factor between the roots of 1/2 and 2. Returns the exponent
/// and `(factor - 1) / (factor + 1)`.
#[inline(always)]
fn split(t: f64) -> (f64, f64) {
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    let raised = t.to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let power = f64::from_bits(raised >> 52 << 52);
    let exponent = f64::from_bits(raised >> 52 | TWO_TO_52.to_bits()) - (TWO_TO_52 + 1023.0);
    (exponent, (t - power) / (t + power))
}

/// A least-squares fit to `2 atanh(ratio) / ln 2`, good to 1e-13.
#[inline(always)]
fn log2_of_factor(ratio: f64) -> f64 {
    const C: [f64; 6] = [
        2.8853900817774267,
        0.9617966944021145,
        0.5770778874103519,
        0.4122135197159253,
        0.3197607390163453,
        0.28469060303097316,
    ];
    let z = ratio * ratio;
    let z2 = z * z;
    ratio * ((C[0] + C[1] * z) + z2 * ((C[2] + C[3] * z) + z2 * (C[4] + C[5] * z)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_width_changes_no_bit() {
        let runs: Vec<Vec<f64>> =
            (0..70).map(|run| (1..20).map(|k| f64::from(run * k % 23 + k % 2)).collect()).collect();
        let runs: Vec<&[f64]> = runs.iter().map(Vec::as_slice).collect();
        assert_eq!(matrix(Level::new(), &runs).unwrap(), matrix(Level::baseline(), &runs).unwrap());
    }

    /// The matrix redoes every small distance, which would hide a kernel that gave only those.
    #[test]
    fn the_kernel_alone_gives_the_distance() {
        let runs = [vec![0.5, 0.0, 0.5], vec![0.1, 0.7, 0.2], vec![0.0, 1.0, 0.0]];
        let own = |run: &Vec<f64>| run.iter().map(|share| times_log2(2.0 * share)).sum();
        let others = std::array::from_fn(|lane| runs.get(lane).map_or(0.0, own));
        let found = distances(&runs[0], others[0], &transposed(&runs), &others);
        assert!((found[1] - jensen_shannon_of_shares(&runs[0], &runs[1])).abs() < 1e-12);
        assert!((found[2] - 1.0).abs() < 1e-12);
    }
}
