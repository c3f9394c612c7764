//! The max-T test, against scipy and by simulation.

use crate::{Draws, assert_close};
use simwarden::Stream;
use simwarden::stats::{max_t, paired_max_t};

const ROWS: [[f64; 3]; 10] = [
    [0.2, -0.92, -0.25],
    [1.42, 1.54, 0.11],
    [0.45, -0.38, 0.75],
    [2.63, 0.67, -1.23],
    [0.04, 2.0, 0.2],
    [-0.73, 0.32, -1.16],
    [0.37, -0.09, -0.71],
    [1.55, 0.34, -0.59],
    [1.41, 1.23, -1.64],
    [0.74, -0.58, -0.17],
];

/// The references are from the whole null distribution of the largest |t|, as scipy 1.17.1's
/// `permutation_test` lists it.
#[test]
fn adjusted_p_values_match_scipy() {
    let paired = paired_max_t(&ROWS, 9999).unwrap().adjusted;
    let unpaired = max_t(&ROWS[..4], &ROWS[4..], 9999).unwrap().adjusted;
    let expected = [
        [0.080078125, 0.4765625, 0.201171875],
        [0.7428571428571429, 0.9476190476190476, 0.6952380952380952],
    ];
    for (found, expected) in paired.iter().chain(&unpaired).zip(expected.as_flattened()) {
        assert!((found - expected).abs() < 1e-12, "{found}, not {expected}");
    }
}

#[test]
fn whole_numbers_get_the_p_value_that_counting_every_flip_gives() {
    let mut stream = Stream::new(2, "ties");
    for _ in 0..30 {
        let rows = [(); 9].map(|()| [stream.below(12) as f64 - 4.0]);
        let size = |flips: u32| {
            let signed =
                |pair: usize| if flips >> pair & 1 == 1 { -rows[pair][0] } else { rows[pair][0] };
            (0..9).map(signed).sum::<f64>().abs()
        };
        let as_large = (0..512).filter(|&flips| size(flips) >= size(0)).count();
        assert_eq!(
            paired_max_t(&rows, 999).unwrap().adjusted,
            [as_large as f64 / 512.0],
            "{rows:?}"
        );
    }
}

/// The references are scipy's `pearsonr` with the labels times the root of the number of runs, and
/// for pairs the sum over the root of the sum of squares.
#[test]
fn the_statistics_are_standardised_at_any_magnitude_and_offset() {
    let unpaired = [1.0428350131735904, -0.5295351856541789, 1.1574166038096263];
    let paired = [2.10133271, 1.31348275, -1.75934525];
    for factor in [1.0, 1e300, 1e-300] {
        let scaled = ROWS.map(|row| row.map(|value| value * factor));
        let moved = ROWS.map(|row| row.map(|value| (value + 1e7) * factor));
        let results = [max_t(&moved[..4], &moved[4..], 1), paired_max_t(&scaled, 1)];
        for (result, expected) in results.into_iter().zip([unpaired, paired]) {
            let found = result.unwrap().statistics;
            (0..3).for_each(|feature| assert_close(found[feature], expected[feature], 1e-4));
        }
    }
}

#[test]
fn the_soft_maximum_follows_one_clear_feature_and_adds_up_many_faint_ones() {
    let mut draws = Draws::new();
    // The p-value and the least adjusted one, when so many features have a mean of just `shift`.
    let mut p_values = |shifted: usize, shift: f64| {
        let mut rows = draws.rows(32, 200);
        for feature in 0..shifted {
            let mean = rows.iter().map(|row| row[feature]).sum::<f64>() / 32.0;
            rows.iter_mut().for_each(|row| row[feature] += shift - mean);
        }
        let result = paired_max_t(&rows, 999).unwrap();
        (result.p_value, result.adjusted.into_iter().fold(1.0, f64::min))
    };
    let (soft, hard) = p_values(1, 0.95);
    assert!(hard < 0.02 && soft < 0.02, "{soft} and {hard}");
    let (soft, hard) = p_values(150, 0.35);
    assert!(hard > 0.1 && soft < hard / 10.0, "{soft} and {hard}");
}

/// Skewed, heavy-tailed, tied and constant features, two of them correlated.
fn awkward(stream: &mut Stream, runs: usize) -> Vec<[f64; 5]> {
    let row = |_| {
        let (a, b) = (stream.normal(), stream.normal());
        [a.exp(), a + 0.1 * b, a / b, f64::from(stream.chance(0.2)), 0.1]
    };
    (0..runs).map(row).collect()
}

#[test]
fn the_error_rate_holds_for_small_large_and_lopsided_designs() {
    const TRIALS: usize = 400;
    let mut stream = Stream::new(0, "max-t");
    for (first, second, is_paired) in
        [(9, 9, true), (300, 300, true), (5, 20, false), (20, 5, false)]
    {
        let alarms = (0..TRIALS).filter(|_| {
            let (x, y) = (awkward(&mut stream, first), awkward(&mut stream, second));
            let differences = || {
                Vec::from_iter(
                    x.iter().zip(&y).map(|(x, y)| [0, 1, 2, 3, 4].map(|at| x[at] - y[at])),
                )
            };
            let result =
                if is_paired { paired_max_t(&differences(), 19) } else { max_t(&x, &y, 19) };
            result.unwrap().p_value <= 0.1
        });
        // 40 are expected, with a standard deviation of 6.
        let alarms = alarms.count();
        assert!((20..=60).contains(&alarms), "{alarms} with {first} and {second} runs");
    }
}

#[test]
fn one_shifted_feature_is_found_and_named() {
    let mut stream = Stream::new(1, "max-t");
    let (mut x, y) = (awkward(&mut stream, 30), awkward(&mut stream, 30));
    x.iter_mut().for_each(|row| row[1] += 2.0);
    let result = max_t(&x, &y, 999).unwrap();
    assert_eq!((result.p_value, result.adjusted[1], result.adjusted[4]), (0.001, 0.001, 1.0));
    assert!(result.statistics[1] > 4.0);
    assert!(paired_max_t(&[[f64::NAN]], 99).is_err());
}
