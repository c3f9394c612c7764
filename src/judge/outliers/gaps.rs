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

    /// Whether a run lies beyond a gap on one term. With few runs, it need only pass the approved ones.
    pub fn sets_apart(&mut self, index: usize, term: &Term, run: usize) -> bool {
        let (features, approved, total) = (self.features, self.approved, self.total);
        let offset = |run| term.value(features, run) - term.fit.centre;
        let side = offset(run).signum();
        let threshold = self.known.entry((index, side > 0.0)).or_insert_with(|| {
            let furthest_approved = (0..approved).map(|run| side * offset(run)).fold(0.0, f64::max);
            if total - approved < LEAST_RUNS {
                return furthest_approved.next_up();
            }
            let mut distances: Vec<f64> = (0..total)
                .map(|run| side * offset(run))
                .filter(|&distance| distance > 0.0)
                .collect();
            distances.sort_unstable_by(|a, b| b.total_cmp(a));
            let beyond = distances.partition_point(|&distance| distance > furthest_approved);
            gap(&distances, if approved == 0 { beyond.min(total / 20) } else { beyond })
        });
        side * offset(run) >= *threshold
    }
}

/// The sides of terms on which some run is far out. Other runs that lie nearer to that one than to
/// the approved runs, by ratio, are struck by the same thing and are counted with it.
#[derive(Default)]
pub(super) struct FarSides(Vec<(usize, f64)>);

impl FarSides {
    /// Takes a run that is far out on a term, and the number of approved runs.
    pub fn enter(
        &mut self,
        index: usize,
        term: &Term,
        features: &[Feature],
        (run, approved): (usize, usize),
    ) {
        let offset = |run| term.value(features, run) - term.fit.centre;
        let side = offset(run).signum();
        if !self.0.iter().any(|&(known, edge)| known == index && edge.signum() == side) {
            let furthest = (0..approved).map(|run| side * offset(run)).fold(0.0, f64::max);
            let edge = furthest.sqrt() * offset(run).abs().sqrt();
            self.0.extend((edge > furthest).then_some((index, side * edge)));
        }
    }

    pub fn holds(&self, terms: &[Term], features: &[Feature], run: usize) -> bool {
        let offset = |term: &Term| term.value(features, run) - term.fit.centre;
        self.0.iter().any(|&(index, edge)| offset(&terms[index]) / edge > 1.0)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::outliers::normal::TailFit;
    use crate::judge::tests::{feature, shares, stream};

    /// How many runs stand apart, where the candidates and the rest have these Rényi spacings.
    fn apart(candidates: &[f64], rest: &[f64]) -> usize {
        let mut distances = vec![1.0];
        for (index, spacing) in [candidates, rest].concat().iter().enumerate() {
            distances.push(distances[index] / (spacing / (index + 1) as f64).exp());
        }
        let least = gap(&distances, candidates.len());
        distances.iter().filter(|&&distance| distance >= least).count()
    }

    // scipy's f.isf(0.003, ...) is 6.389 for (2, 62), 3.349 for (8, 62) and 17.80 for (2, 6).

    #[test]
    fn one_spacing_is_a_gap_past_the_f_tests_critical_value() {
        // Only the nearest thirty spacings say what is usual.
        let rest = [[1.0; 30], [40.0; 30]].concat();
        assert_eq!(apart(&[1.0, 6.40, 0.1, 0.1], &rest), 2);
        assert_eq!(apart(&[1.0, 6.38, 0.1, 0.1], &rest), 0);
        assert_eq!([17.9, 17.7].map(|spacing| apart(&[spacing], &[1.0, 1.0])), [1, 0]);
        // Thirty spacings of 3 and the one that is added have a mean of 91 / 31.
        assert_eq!([18.8, 18.7].map(|spacing| apart(&[spacing], &[3.0; 30])), [1, 0]);
    }

    #[test]
    fn several_stretched_spacings_are_a_gap_together() {
        assert_eq!(apart(&[1.0, 3.36, 3.36, 3.36, 3.36], &[1.0; 30]), 2);
        assert_eq!(apart(&[1.0, 3.34, 3.34, 3.34, 3.34], &[1.0; 30]), 0);
    }

    #[test]
    fn a_pareto_tail_seldom_has_a_gap() {
        let mut stream = stream(1);
        let has_gap = |_: &u32| {
            let mut distances = Vec::from_iter((0..40).map(|_| stream.uniform().powf(-0.7)));
            distances.sort_unstable_by(|a, b| b.total_cmp(a));
            gap(&distances, 3).is_finite()
        };
        // Five tests, each at 0.3%.
        assert!((3..=30).contains(&(0..2000).filter(has_gap).count()));
    }

    /// So many offsets from the centre, with a Pareto tail on each side. Those of 400 reach 20.
    fn tails(count: usize) -> Vec<f64> {
        shares(count / 2).flat_map(|share| [-1.0, 1.0].map(|side| side / share.sqrt())).collect()
    }

    /// Which of the `odd` offsets stand apart, beside the approved ones and so many healthy runs.
    fn stand_apart(approved: &[f64], healthy: usize, odd: &[f64]) -> Vec<bool> {
        let values = |offsets: Vec<f64>| offsets.into_iter().map(|offset| 1e7 + offset);
        let features = [feature(values([approved, &tails(healthy), odd].concat()))];
        let fit = TailFit::fit(values(tails(60)), 0.0, 0.0).unwrap();
        let term = Term { feature: 0, relation: None, fit };
        let total = features[0].values.len();
        let mut gaps = Gaps::new(&features, approved.len(), total);
        (total - odd.len()..total).map(|run| gaps.sets_apart(0, &term, run)).collect()
    }

    #[test]
    fn each_side_has_its_own_gap() {
        for side in [-1.0, 1.0] {
            let odd = [3000.0, 25.0, -25.0, -2000.0, 3100.0].map(|offset| side * offset);
            for approved in [tails(60), Vec::new()] {
                assert_eq!(stand_apart(&approved, 400, &odd), [true, false, false, true, true]);
            }
        }
    }

    #[test]
    fn a_gap_that_an_approved_run_lies_beyond_does_not_count() {
        for side in [-1.0, 1.0] {
            let approved = [tails(60), vec![side * 2000.0]].concat();
            assert_eq!(
                stand_apart(&approved, 400, &[side * 2100.0, side * -2100.0]),
                [false, true]
            );
        }
    }

    #[test]
    fn it_takes_a_hundred_new_runs_or_an_approved_one_as_far_out_to_clear_one() {
        assert_eq!(stand_apart(&tails(60), 98, &[12.0]), [true]);
        assert_eq!(stand_apart(&[tails(60), vec![12.0]].concat(), 98, &[12.0]), [false]);
        assert_eq!(stand_apart(&tails(60), 98, &[12.0, -12.0]), [false; 2]);
    }

    #[test]
    fn with_no_approved_runs_a_large_group_is_not_a_fault() {
        let group = |count: usize| Vec::from_iter(shares(count).map(|share| 1e4 / share.sqrt()));
        assert_eq!(stand_apart(&[], 200, &group(60)), [false; 60]);
        assert_eq!(stand_apart(&tails(60), 200, &group(60)), [true; 60]);
    }
}
