//! Distances between runs, what is learned from them, and graphs.

use crate::{Draws, assert_close};
use simwarden::stats::{self, Alternative, Separation};

#[test]
fn dice_and_coin_are_as_far_apart_as_published() {
    let dice = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0];
    let hundredths = |p: &[f64], q: &[f64]| (stats::jensen_shannon(p, q).unwrap() * 100.0).round();
    assert_eq!(hundredths(&dice, &[1.0; 11]), 22.0);
    assert_eq!(hundredths(&[0.5, 0.5], &[0.6, 0.4]), 9.0);
    assert!(stats::jensen_shannon(&dice, &dice.map(|weight| weight * 0.3)).unwrap() < 1e-15);
}

#[test]
fn smoothing_adds_to_every_count() {
    assert_eq!(stats::distribution(&[5, 0, 0], 1.0).unwrap(), [0.75, 0.125, 0.125]);
}

#[test]
fn ablation_is_the_distance_to_a_copy_without_the_action() {
    let weights = [533.0, 23.0, 0.0, 1.0];
    let found = stats::ablation(&weights).unwrap();
    for action in 0..weights.len() {
        let mut without = weights;
        without[action] = 0.0;
        assert_close(found[action], stats::jensen_shannon(&weights, &without).unwrap(), 1e-12);
    }
}

#[test]
fn the_matrix_holds_every_distance_and_finds_the_broken_run() {
    let mut draws = Draws::new();
    let mut run = |shares: &[f64]| stats::distribution(&draws.counts(500, shares), 0.0).unwrap();
    let mut runs: Vec<_> = (0..70).map(|_| run(&[0.5, 0.3, 0.198, 0.002])).collect();
    runs[4] = run(&[0.6, 0.4, 0.0, 0.0]);
    runs[40] = runs[1].clone();
    runs[41] = runs[1].iter().zip([1.0, 1.000_001, 1.0, 1.0]).map(|(a, b)| a * b).collect();
    let matrix = stats::jensen_shannon_matrix(&runs).unwrap();
    for (a, b) in (0..70).flat_map(|a| (0..70).map(move |b| (a, b))) {
        assert_close(
            matrix.distance(a, b),
            stats::jensen_shannon(&runs[a], &runs[b]).unwrap(),
            1e-7,
        );
    }
    let odd = matrix.odd_run().unwrap();
    assert!(odd.index == 4 && odd.distance > 5.0 * odd.typical_distance, "{odd:?}");
    assert_eq!(stats::jensen_shannon_matrix(&[[1.0, 2.0]; 5]).unwrap().odd_run(), None);
    assert_eq!(stats::jensen_shannon_matrix(&runs[3..5]).unwrap().odd_run(), None);
}

#[test]
fn the_matrix_keeps_its_digits_with_very_many_categories() {
    let even = vec![1.0; 10_000];
    for wobble in [2.6e-4, 3e-4, 4e-4, 1e-3, 3e-2] {
        let uneven = [1.0 + wobble, 1.0 - wobble].repeat(5000);
        let found = stats::jensen_shannon_matrix(&[&even, &uneven]).unwrap().distance(0, 1);
        // Categories in equal proportions act as one.
        let expected = stats::jensen_shannon(&even[..2], &uneven[..2]).unwrap();
        assert!((found - expected).abs() < 1e-9, "{found}, not {expected}");
    }
}

#[test]
fn a_separation_is_learned_from_pairs() {
    let learned = Separation::learn(&[1.0, 2.0, 3.0, 5.0], &[4.0, 6.0, 7.0, 8.0, 9.0]).unwrap();
    assert_eq!((learned.threshold, learned.auc), (5.5, 0.95));
    let rates: Vec<_> =
        learned.roc.iter().map(|point| (point.false_alarm_rate, point.detection_rate)).collect();
    assert_eq!([rates[0], rates[5], rates[9]], [(0.0, 0.0), (0.25, 0.8), (1.0, 1.0)]);
    let chances = [0.0, 3.0, 3.5, 4.5, 6.0, 99.0]
        .map(|distance| learned.failure_probability(distance).unwrap());
    assert_eq!(chances, [0.0, 0.0, 0.25, 0.5, 1.0, 1.0]);
    assert!(learned.failure_probability(f64::NAN).is_err());
    let wide = Separation::learn(&[1.0], &[5.0]).unwrap();
    assert_eq!(wide.failure_probability(2.0), Ok(0.25));
}

#[test]
fn of_equally_good_thresholds_the_highest_is_taken() {
    // Each gains a third, but 1 - 2/3 rounds to more than 1/3 does.
    assert_eq!(Separation::learn(&[1.0, 3.0, 5.0], &[2.0, 4.0, 6.0]).unwrap().threshold, 5.5);
}

/// The expected values come from networkx 3.6.1.
#[test]
fn a_graph_summary_matches_networkx() {
    let mut edges: Vec<_> = (0..200).map(|i| (i % 47, (i * i * 7 + i / 5) % 53)).collect();
    edges.extend([(57, 58), (58, 57), (59, 59)]);
    let found = stats::graph_summary(60, &edges).unwrap();
    assert_eq!((found.edges, found.triangles), (179, 39));
    assert_eq!(found.degrees[..6], [6, 8, 9, 9, 6, 6]);
    assert_eq!(found.component_sizes, [53, 2, 1, 1, 1, 1, 1]);
    assert_close(found.mean_degree, 179.0 / 30.0, 1e-12);
    assert_close(found.clustering, 0.09741582491582491, 1e-12);
    assert_close(found.transitivity, 0.10483870967741936, 1e-12);
}

/// The expected values come from `ttest_rel`, `ttest_1samp` and `power_divergence`.
#[test]
fn paired_means_and_fits_match_scipy() {
    let (x, y) = ([5.1, 4.8, 6.0, 5.5, 5.9, 4.7], [4.9, 4.9, 5.4, 5.0, 5.8, 4.2]);
    let (counts, weights) = ([230, 410, 560], [1.0, 2.0, 3.0]);
    for (found, expected) in [
        (stats::paired_t(&x, &y, Alternative::TwoSided), 0.044584823509798976),
        (stats::paired_equivalence(&x, &y, -0.6..=0.6), 0.022292411754899412),
        (stats::chi_square_fit(&counts, &weights), 0.02451835315922705),
        (stats::g_test_fit(&counts, &weights), 0.026431207210418344),
    ] {
        assert_close(found.unwrap().p_value, expected, 1e-9);
    }
}
