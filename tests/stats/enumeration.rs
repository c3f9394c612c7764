//! Exact and resampled p-values against a count of every possible outcome.

use crate::{Draws, SIDES, assert_close};
use simwarden::stats::{self, Alternative, Resampling};

/// The statistic for every way to deal `values` into `size` and the rest, the given split first.
fn all_splits<T: Clone>(
    values: &[T],
    size: usize,
    statistic: impl Fn(&[T], &[T]) -> f64,
) -> Vec<f64> {
    let side = |bits: u32| -> Vec<T> {
        (0..values.len()).filter(|i| bits >> i & 1 == 1).map(|i| values[i].clone()).collect()
    };
    let splits = (0..1u32 << values.len()).filter(|bits| bits.count_ones() as usize == size);
    splits.map(|bits| statistic(&side(bits), &side(!bits))).collect()
}

fn share_at_least(all: &[f64], observed: f64) -> f64 {
    all.iter().filter(|&&value| value >= observed - 1e-9).count() as f64 / all.len() as f64
}

#[track_caller]
fn assert_sampled(found: f64, exact: f64, draws: f64) {
    assert!(
        (found - exact).abs() <= 4.0 * (exact / draws).sqrt() + 1.0 / draws,
        "{found} against {exact}"
    );
}

#[test]
fn rank_tests_are_exact_with_ties() {
    let mut draws = Draws::new();
    for round in 0..27 {
        let (values, size) = (draws.tied(10, [0.15, 0.4, 0.7][round / 9]), round % 9 + 1);
        let (x, y) = values.split_at(size);
        let wins = |x: &[f64], y: &[f64]| {
            x.iter().flat_map(|a| y.iter().map(move |b| (a - b).clamp(-1.0, 1.0))).sum()
        };
        let all = all_splits(&values, size, wins);
        let exact = share_at_least(&all, all[0]);
        assert_close(
            stats::mann_whitney(x, y, Alternative::Greater).unwrap().p_value,
            exact,
            1e-10,
        );
        assert_close(stats::mann_whitney(y, x, Alternative::Less).unwrap().p_value, exact, 1e-10);
        for (_, side) in SIDES {
            let test = |x: &[f64], y: &[f64]| stats::kolmogorov_smirnov(x, y, side).unwrap();
            let all = all_splits(&values, size, |x, y| test(x, y).statistic);
            assert_close(test(x, y).p_value, share_at_least(&all, all[0]), 1e-10);
        }
    }
}

#[test]
fn resampled_p_values_approach_the_exact_ones() {
    let mut draws = Draws::new();
    let once = Resampling { resamples: 1, seed: 0 };
    for (size, tied) in [(4, false), (5, true), (2, false), (4, true)] {
        let rows: Vec<_> =
            (0..8).map(|_| if tied { draws.tied(2, 0.5) } else { draws.normal(2) }).collect();
        let (x, y) = rows.split_at(size);
        let all = all_splits(&rows, size, |x, y| stats::energy(x, y, once).unwrap().statistic);
        assert_sampled(
            stats::energy(x, y, Resampling::default()).unwrap().p_value,
            share_at_least(&all, all[0]),
            9999.0,
        );
        let all = all_splits(&rows, size, |x, y| stats::mmd(x, y, None, once).unwrap().statistic);
        assert_sampled(
            stats::mmd(x, y, None, Resampling::default()).unwrap().p_value,
            share_at_least(&all, all[0]),
            9999.0,
        );
    }
}

#[test]
fn energy_of_zeros_and_ones_is_fishers_test_across_blocks() {
    let sample = |ones: usize| -> Vec<[f64; 1]> {
        (0..90).map(|i| [f64::from(i * 7 % 90 < ones)]).collect()
    };
    let exact = stats::chi_square(&[[30, 60], [41, 49]]).unwrap().p_value;
    let found =
        stats::energy(&sample(30), &sample(41), Resampling { resamples: 3000, seed: 0 }).unwrap();
    assert_sampled(found.p_value, exact, 3000.0);
    assert_close(
        found.statistic,
        2.0 * (30.0 * 49.0 + 60.0 * 41.0) / 8100.0 - 2.0 * (1800.0 + 41.0 * 49.0) / 8010.0,
        1e-9,
    );
}

#[test]
fn no_more_resamples_are_counted_than_asked_for() {
    let (x, y) = ([[0.0], [0.0]], [[1.0], [1.0]]);
    for resamples in [129, 257] {
        let found = stats::energy(&x, &y, Resampling { resamples, seed: 0 }).unwrap();
        assert_sampled(found.p_value, 2.0 / 6.0, resamples as f64);
    }
}

#[test]
fn signed_ranks_by_hand() {
    // The ranks are 1 to 4, and 5 of the 16 subsets of them sum to 7 or more.
    let found = stats::wilcoxon(&[1.0, 2.0, -3.0, 4.0], &[0.0; 4], Alternative::Greater).unwrap();
    assert_eq!((found.statistic, found.p_value), (7.0, 5.0 / 16.0));
    assert_close(found.effect, (7.0 - 3.0) / 10.0, 1e-12);
    // The same ranks, from differences beyond the largest number and next to the smallest.
    let huge = [0.6, 0.7, -0.8, 0.9].map(|share| share * f64::MAX);
    assert_eq!(stats::wilcoxon(&huge, &huge.map(|value| -value), Alternative::Greater), Ok(found));
    let tiny = [5e-324, 1e-323, -1.5e-323, 2e-323];
    assert_eq!(stats::wilcoxon(&tiny, &[0.0; 4], Alternative::Greater), Ok(found));
}

#[test]
fn drawn_p_values_of_counts_approach_the_exact_ones() {
    let factorial = |n: u64| (1..=n).product::<u64>() as f64;
    let shares = [0.7, 0.25, 0.05];
    let outcomes: Vec<[u64; 3]> =
        (0..=12).flat_map(|a| (0..=12 - a).map(move |b| [a, b, 12 - a - b])).collect();
    let pearson = |cells: &[u64; 3], expected: [f64; 3]| {
        (0..3).map(|i| (cells[i] as f64 - expected[i]).powi(2) / expected[i]).sum::<f64>()
    };
    let exact = |observed: &[u64; 3], expected, chance: &dyn Fn(usize, u64) -> f64| {
        let mass = |cells: &[u64; 3]| (0..3).map(|i| chance(i, cells[i])).product::<f64>();
        let extreme = outcomes
            .iter()
            .filter(|cells| pearson(cells, expected) >= pearson(observed, expected) - 1e-9);
        extreme.map(mass).sum::<f64>() / outcomes.iter().map(mass).sum::<f64>()
    };
    for first in [[8, 3, 1], [6, 4, 2], [5, 4, 3], [3, 7, 2], [11, 0, 1]] {
        let multinomial = |i: usize, count| f64::powi(shares[i], count as i32) / factorial(count);
        assert_close(
            stats::chi_square_fit(&first, &shares).unwrap().p_value,
            exact(&first, shares.map(|share| share * 12.0), &multinomial),
            0.25,
        );
        let columns = [13, 8, 3];
        let hypergeometric = |i: usize, count| {
            u64::checked_sub(columns[i], count)
                .map_or(0.0, |rest| 1.0 / (factorial(count) * factorial(rest)))
        };
        let table = [first, [0, 1, 2].map(|i| columns[i] - first[i])];
        assert_close(
            stats::chi_square(&table).unwrap().p_value,
            exact(&first, [6.5, 4.0, 1.5], &hypergeometric),
            0.25,
        );
    }
}

#[test]
fn a_fit_of_two_categories_is_the_binomial_test() {
    let binomial = stats::binomial(4, 1000, 0.0005, Alternative::Greater).unwrap().p_value;
    assert_close(stats::chi_square_fit(&[996, 4], &[1999.0, 1.0]).unwrap().p_value, binomial, 1e-9);
    assert_close(stats::g_test_fit(&[4, 996], &[1.0, 1999.0]).unwrap().p_value, binomial, 1e-9);
}
