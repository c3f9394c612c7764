//! Telling a fault from a heavy tail, once there are many runs.
//!
//! Sixty approved runs say little about a tail, so a healthy run can lie far beyond them. More runs
//! then fill the way to it, while the runs that a fault strikes stay apart, beyond a gap.

use std::collections::HashMap;

use super::features::Feature;
use super::normal::Term;
use crate::stats::tails::fisher_above;

/// It takes so many runs to fill a tail.
const LEAST_RUNS: usize = 100;
/// How many runs below a gap show what spacing is usual.
const YARDSTICK: usize = 30;
/// A gap counts if a Pareto tail leaves one as wide with no more than this chance.
const BY_CHANCE: f64 = 3e-3;

pub(super) struct Gaps<'a> {
    features: &'a [Feature],
    /// The approved runs come first.
    approved: usize,
    total: usize,
    /// For a term and a side, the distance from which runs stand apart.
    known: HashMap<(usize, bool), f64>,
}

impl<'a> Gaps<'a> {
    pub fn new(features: &'a [Feature], approved: usize, total: usize) -> Self {
        Self { features, approved, total, known: HashMap::new() }
    }

    /// Whether a run lies beyond a gap on one term. With few runs, nothing speaks against it.
    pub fn sets_apart(&mut self, index: usize, term: &Term, run: usize) -> bool {
        let (features, approved, total) = (self.features, self.approved, self.total);
        if total - approved < LEAST_RUNS {
            return true;
        }
        let offset = |run| term.value(features, run) - term.law.centre;
        let side = offset(run).signum();
        let threshold = self.known.entry((index, side > 0.0)).or_insert_with(|| {
            let mut distances: Vec<f64> = (0..total)
                .map(|run| side * offset(run))
                .filter(|&distance| distance > 0.0)
                .collect();
            distances.sort_unstable_by(|a, b| b.total_cmp(a));
            let furthest_approved = (0..approved).map(|run| side * offset(run)).fold(0.0, f64::max);
            let beyond = distances.partition_point(|&distance| distance > furthest_approved);
            gap(&distances, if approved == 0 { beyond.min(total / 20) } else { beyond })
        });
        side * offset(run) >= *threshold
    }
}

/// The least of the first `candidates` of these descending distances that lies beyond a gap.
///
/// In a Pareto tail, rank times the log ratio of neighbours is the same exponential at every rank
/// (Rényi, 1953). In a lighter tail it shrinks towards the top, so the test errs towards no gap.
fn gap(distances: &[f64], candidates: usize) -> f64 {
    let spacing = |rank: usize| {
        distances
            .get(rank)
            .map_or(f64::INFINITY, |next| rank as f64 * (distances[rank - 1] / next).ln())
    };
    let yardstick = candidates + 1..distances.len().min(candidates + 1 + YARDSTICK);
    // One spacing of 1 is added, which stands in where the runs are few or tied.
    let known = yardstick.len() as f64 + 1.0;
    let usual = (1.0 + yardstick.map(spacing).sum::<f64>()) / known;
    let is_wide = |total: f64, count: f64| {
        total.is_infinite()
            || fisher_above(total / count / usual, 2.0 * count, 2.0 * known) <= BY_CHANCE
    };
    // A fault of varying size leaves no one gap, and stretches all the spacings from some rank down.
    let mut stretch = 0.0;
    for rank in (1..=candidates).rev() {
        stretch += spacing(rank);
        if is_wide(spacing(rank), 1.0) || is_wide(stretch, (candidates + 1 - rank) as f64) {
            return distances[rank - 1];
        }
    }
    f64::INFINITY
}
