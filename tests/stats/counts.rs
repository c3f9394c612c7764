//! Each route by which a test of counts finds its p-value.

use crate::{assert_close, ln_choose};
use simwarden::stats::{self, Method};

#[test]
fn the_method_changes_where_the_manual_says() {
    for (categories, count, method) in [
        (2, 99, Method::Exact),
        (2, 100, Method::Asymptotic),
        (4, 99, Method::MonteCarlo),
        (4, 100, Method::Asymptotic),
        (256, 100, Method::Asymptotic),
        (512, 100, Method::MonteCarlo),
    ] {
        let found =
            stats::chi_square_fit(&vec![count; categories], &vec![1.0; categories]).unwrap();
        assert_eq!(found.method, method, "{categories} counts of {count}");
    }
}

#[test]
fn the_effect_does_not_grow_with_the_counts() {
    // The statistic is 100/40 + 100/40 for each hundred counts.
    for counts in [[50, 30, 20], [5000, 3000, 2000]] {
        let found = stats::chi_square_fit(&counts, &[2.0, 2.0, 1.0]).unwrap();
        assert_close(found.effect, 0.05f64.sqrt(), 1e-12);
    }
}

#[test]
fn a_lopsided_table_is_exact_whichever_cell_is_the_smallest() {
    // 3 are expected in the first cell, so only 7 or more are as far out.
    let (a, b, c, d) = (7, 993, 2993, 996_007);
    let ways = |first: u64| ln_choose(a + c, first) + ln_choose(b + d, a + b - first);
    let exact: f64 = (a..40).map(|first| (ways(first) - ln_choose(1_000_000, a + b)).exp()).sum();
    for table in [[[a, b], [c, d]], [[b, a], [d, c]], [[c, d], [a, b]], [[d, c], [b, a]]] {
        assert_close(stats::chi_square(&table).unwrap().p_value, exact, 1e-6);
    }
}

/// With an expected count of 90, the chi-square distribution is close. At two degrees of freedom
/// its tail is `exp(-statistic / 2)`.
#[test]
fn drawn_tables_of_large_counts_follow_the_chi_square_distribution() {
    for found in [
        stats::chi_square_fit(&[5070, 4920, 100], &[5000.0, 5000.0, 90.0]),
        stats::chi_square(&[[5050, 4950, 97], [4950, 5050, 83]]),
    ] {
        let found = found.unwrap();
        assert_eq!(found.method, Method::MonteCarlo);
        assert_close(found.p_value, (-found.statistic / 2.0).exp(), 0.25);
    }
}

#[test]
fn a_table_rarer_than_any_drawn_gets_a_small_valid_p_value() {
    // Only a count in the last category is as extreme, and two trials give it twice its share.
    let p_value =
        |share: f64| stats::chi_square_fit(&[1, 0, 1], &[0.5, 0.5 - share, share]).unwrap().p_value;
    // The observed table counts among the 99,999 drawn, of which 0.12 are expected to match it.
    let hits = p_value(6e-7) * 100_000.0;
    assert!([1.0, 2.0, 3.0].iter().any(|whole| (hits - whole).abs() < 1e-9), "{hits}");
    assert!((2e-8..1e-6).contains(&p_value(1e-8)));
}

#[test]
fn a_gross_misfit_reaches_below_the_draws() {
    let found = stats::chi_square_fit(&[0, 50, 50, 1], &[33.0, 33.0, 33.0, 1.0]).unwrap();
    assert!(found.p_value < 1e-9, "{found:?}");
}

#[test]
fn one_odd_cell_among_many_is_enough() {
    let mut counts = [10; 100];
    counts[0] = 60;
    // Chernoff's bound on a Poisson count, for both tails of every cell. It is doubled, as the
    // better of two bounds.
    let (count, expected) = (60.0, 10.5);
    let tail = f64::exp(count - expected) * f64::powf(expected / count, count);
    assert_close(stats::g_test_fit(&counts, &[1.0; 100]).unwrap().p_value, 400.0 * tail, 1e-9);
}
