//! The Jensen-Shannon distance between every two runs.

use super::Error;
use super::describe::median;
use super::distance::{jensen_shannon_of_shares, normalised};
use super::error::{check_count, check_length};
use super::points::{check_row_count, transposed};
use fearless_simd::{Level, dispatch};
use serde::Serialize;
use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

const LANES: usize = 32;
/// Below this divergence, a difference of entropies has too few digits left.
const CLOSE: f64 = 1e-9;

/// The distances between all pairs of runs.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct DistanceMatrix {
    /// Row `i` holds the distances to the runs before `i`.
    lower_triangle: Vec<Vec<f64>>,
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
        self.lower_triangle.len()
    }

    /// The distance between two runs.
    ///
    /// # Panics
    /// If either is not below [`runs`](Self::runs).
    pub fn distance(&self, a: usize, b: usize) -> f64 {
        let row = &self.lower_triangle[a.max(b)];
        if a == b { 0.0 } else { row[a.min(b)] }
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
    let shares_of = |run: &&[f64]| {
        check_length("each run", run.len(), runs[0].len())?;
        normalised("each run", run)
    };
    let shares = runs.iter().map(shares_of).collect::<Result<Vec<_>, _>>()?;
    let own: Vec<f64> =
        shares.iter().map(|run| run.iter().map(|&share| times_log2(2.0 * share)).sum()).collect();
    let mut lower_triangle: Vec<Vec<f64>> = (0..runs.len()).map(Vec::with_capacity).collect();
    for (block, earlier) in shares.chunks(LANES).enumerate() {
        let (start, columns) = (block * LANES, transposed::<LANES>(earlier));
        for (run, row) in lower_triangle.iter_mut().enumerate().skip(start + 1) {
            let mixed = dispatch!(level, _ => mixed_entropies(&shares[run], &columns));
            for (other, mixed) in (start..run).zip(mixed) {
                let divergence = 0.25 * (own[run] + own[other]) - 0.5 * mixed;
                row.push(if divergence > CLOSE {
                    divergence.min(1.0).sqrt()
                } else if shares[run] == shares[other] {
                    0.0
                } else {
                    jensen_shannon_of_shares(&shares[run], &shares[other])
                });
            }
        }
    }
    Ok(DistanceMatrix { lower_triangle })
}

/// For each lane, the sum over categories of `t log2 t`, where `t` is the sum of the two shares.
#[inline(always)]
fn mixed_entropies(shares: &[f64], columns: &[[f64; LANES]]) -> [f64; LANES] {
    let mut sums = [0.0; LANES];
    for (share, column) in shares.iter().zip(columns) {
        for lane in 0..LANES {
            sums[lane] += times_log2(share + column[lane]);
        }
    }
    sums
}

/// `t log2 t`, and 0 at 0, from operations that vectorise and round alike on every CPU.
#[inline(always)]
fn times_log2(t: f64) -> f64 {
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    // Splits t into a power of two and a factor between the roots of 1/2 and 2.
    let biased = (t.to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits())) >> 52;
    let factor =
        f64::from_bits(t.to_bits().wrapping_sub(biased << 52).wrapping_add(1f64.to_bits()));
    let exponent = f64::from_bits(biased | TWO_TO_52.to_bits()) - (TWO_TO_52 + 1023.0);
    // The series of 2 atanh(s), which is ln(factor).
    let s = (factor - 1.0) / (factor + 1.0);
    let (z, c) = (s * s, 2.0 * LOG2_E);
    let z2 = z * z;
    let low = (c + c / 3.0 * z) + z2 * (c / 5.0 + c / 7.0 * z);
    let high = (c / 9.0 + c / 11.0 * z) + z2 * (c / 13.0 + c / 15.0 * z);
    t * (exponent + s * (low + z2 * z2 * high))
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
}
