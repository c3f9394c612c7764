//! Constants, gaps and extreme magnitudes give a right answer or a typed error.

use crate::{Draws, assert_close};
use simwarden::stats::Alternative::{Greater, Less, TwoSided};
use simwarden::stats::{self, Error, Resampling, TestResult};

const FEW: Resampling = Resampling { resamples: 99, seed: 0 };

fn rows(values: &[f64]) -> &[[f64; 1]] {
    values.as_chunks().0
}

type Test = fn(&[f64], &[f64]) -> Result<TestResult, Error>;
const TESTS: [Test; 10] = [
    |x, y| stats::welch_t(x, y, TwoSided),
    |x, y| stats::paired_t(x, y, TwoSided),
    |x, y| stats::f_test(x, y, TwoSided),
    |x, y| stats::brown_forsythe(x, y, TwoSided),
    |x, y| stats::mann_whitney(x, y, TwoSided),
    |x, y| stats::wilcoxon(x, y, TwoSided),
    |x, y| stats::kolmogorov_smirnov(x, y, Greater),
    |x, y| stats::energy(rows(x), rows(y), FEW),
    |x, y| stats::mmd(rows(x), rows(y), None, FEW),
    |x, y| stats::classifier_test(rows(x), rows(y), FEW),
];

#[test]
fn gaps_are_errors_that_name_the_place() {
    for test in TESTS {
        assert!(matches!(test(&[], &[1.0, 2.0]), Err(Error::TooFew { name: "x", .. })));
        for gap in [f64::NAN, f64::INFINITY] {
            let found = test(&[1.0, 2.0, 3.0], &[1.0, 2.0, gap]);
            assert!(matches!(found, Err(Error::NotFinite { name: "y", index: 2, .. })));
        }
    }
}

#[test]
fn a_gap_in_a_table_names_its_row() {
    let (sound, holed) = ([[1.0, 2.0]; 3], [[1.0, 2.0], [1.0, 2.0], [f64::INFINITY, 2.0]]);
    for (error, name) in [
        (stats::max_t(&holed, &sound, 9).err(), "x"),
        (stats::max_t(&sound, &holed, 9).err(), "y"),
        (stats::paired_max_t(&holed, 9).err(), "differences"),
        (stats::jensen_shannon_matrix(&holed).err(), "runs"),
    ] {
        assert_eq!(error, Some(Error::NotFinite { name, index: 2, value: f64::INFINITY }));
    }
}

#[test]
fn one_constant_is_no_difference() {
    for test in TESTS {
        assert_eq!(test(&[0.1; 30], &[0.1; 30]).unwrap().p_value, 1.0);
        assert_eq!(test(&[0.0; 30], &[-0.0; 30]).unwrap().p_value, 1.0);
    }
    assert_eq!(stats::welch_t(&[0.1; 7], &[0.1; 30], TwoSided).unwrap().p_value, 1.0);
    assert_eq!(stats::welch_t(&[0.1; 7], &[0.2; 30], TwoSided), Err(Error::NoSpread));
    assert_eq!(stats::equivalence(&[0.1; 7], &[0.2; 9], -0.2..=0.2).unwrap().p_value, 0.0);
    assert_eq!(stats::paired_equivalence(&[0.1; 7], &[0.4; 7], -0.2..=0.2).unwrap().p_value, 1.0);
    assert_eq!(stats::equivalence(&[1.0; 7], &[0.5; 9], -0.5..=0.5).unwrap().p_value, 0.0);
    assert_eq!(stats::f_test(&[0.1; 7], &[1.0, 2.0], TwoSided), Err(Error::NoSpread));
    assert_eq!(stats::f_test(&[1.0, 2.0], &[0.1; 7], TwoSided), Err(Error::NoSpread));
}

#[test]
fn magnitude_and_offset_change_no_p_value() {
    let mut draws = Draws::new();
    // Multiples of 2^-22 with a spread of 1e-3 stay exact when 1e9 is added.
    let mut sample = |shift: f64| -> Vec<f64> {
        draws.normal(30).iter().map(|v| ((v + shift) * 4096.0).round() / 4_194_304.0).collect()
    };
    let (x, y) = (sample(0.5), sample(0.0));
    for test in TESTS {
        let plain = test(&x, &y).unwrap();
        for (factor, offset) in [(2f64.powi(1010), 0.0), (2f64.powi(-990), 0.0), (1.0, 1e9)] {
            let [x, y] = [&x, &y]
                .map(|sample| sample.iter().map(|v| v * factor + offset).collect::<Vec<_>>());
            assert_close(test(&x, &y).unwrap().p_value, plain.p_value, 1e-9);
        }
    }
}

#[test]
fn no_mix_of_extremes_gives_nan() {
    let extremes = [0.0, 5e-324, 1e-300, 1.0, 1.0 + f64::EPSILON, 1e300, f64::MAX, f64::MIN];
    let mut draws = Draws::new();
    for round in 0..400 {
        let mut sample = || -> Vec<f64> {
            (0..2 + round % 3).map(|_| extremes[(draws.uniform() * 8.0) as usize]).collect()
        };
        let (x, y) = (sample(), sample());
        let others = [
            stats::equivalence(&x, &y, -1.0..=f64::INFINITY),
            stats::chi_square_fit(&[9, 1, 0, 2][..x.len()], &x),
        ];
        for (index, found) in TESTS.iter().map(|test| test(&x, &y)).chain(others).enumerate() {
            let sound = |r: &TestResult| {
                (0.0..=1.0).contains(&r.p_value) && !r.statistic.is_nan() && !r.effect.is_nan()
            };
            assert!(found.iter().all(sound), "test {index} of {x:?} and {y:?}: {found:?}");
        }
        if let Ok(distance) = stats::jensen_shannon(&x, &y) {
            let in_matrix = stats::jensen_shannon_matrix(&[&x, &y]).unwrap().distance(1, 0);
            assert!((in_matrix - distance).abs() < 1e-9, "{x:?} and {y:?}");
            assert!(stats::kullback_leibler(&x, &y).unwrap() >= 0.0);
        }
    }
}

#[test]
fn less_always_means_that_x_is_smaller() {
    let (x, y) = ([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [10.0, 30.0, 50.0, 70.0, 90.0, 110.0]);
    let tests = [
        stats::welch_t,
        stats::paired_t,
        stats::f_test,
        stats::brown_forsythe,
        stats::mann_whitney,
        stats::wilcoxon,
        stats::kolmogorov_smirnov,
    ];
    for test in tests {
        assert!(test(&x, &y, Less).unwrap().p_value < 0.02);
        assert!(test(&x, &y, Greater).unwrap().p_value > 0.98);
    }
    assert_eq!(stats::wilcoxon(&x, &y, Less).unwrap().effect, -1.0);
    assert_eq!(stats::welch_t(&x, &y, Less).unwrap().effect, -56.5);
}

#[test]
fn certain_and_impossible_counts() {
    for (successes, share, expected) in
        [(0, 0.0, 1.0), (1, 0.0, 0.0), (1, -0.0, 0.0), (9, 1.0, 1.0), (8, 1.0, 0.0)]
    {
        assert_eq!(stats::binomial(successes, 9, share, TwoSided).unwrap().p_value, expected);
    }
    assert_close(
        stats::binomial(500_000_000, 1_000_000_001, 0.5, Less).unwrap().p_value,
        0.5,
        1e-4,
    );
    assert_eq!(stats::chi_square_fit(&[5, 1], &[1.0, 0.0]).unwrap().p_value, 0.0);
    assert_eq!(stats::g_test_fit(&[5, 0], &[1.0, 0.0]).unwrap().p_value, 1.0);
    assert_eq!(stats::chi_square(&[[3, 0, 1], [1, 0, 3]]), stats::chi_square(&[[3, 1], [1, 3]]));
}

#[test]
fn bad_arguments_are_named() {
    let (pair, ragged) = ([1.0, 2.0], [vec![1.0], vec![1.0, 2.0]]);
    let failures = [
        (stats::binomial(3, 2, 0.5, Less).err(), "`successes`"),
        (stats::binomial(0, 0, 0.5, Less).err(), "`trials`"),
        (stats::binomial(1, 2, f64::NAN, Less).err(), "`share`"),
        (stats::binomial_interval(1, 2, 95.0).err(), "`confidence`"),
        (stats::binomial_interval(1, 2, 0.0).err(), "`confidence`"),
        (stats::binomial_interval(1, 2, 1.0).err(), "`confidence`"),
        (stats::equivalence(&pair, &pair, 3.0..=1.0).err(), "positive width, not -2"),
        (stats::max_t(&ragged[..1], &ragged[1..], 9).err(), "length 2 where 1"),
        (stats::wilcoxon(&pair, &[1.0], Less).err(), "`y` has length 1"),
        (stats::equivalence(&pair, &pair, 1.0..=1.0).err(), "`margin`"),
        (stats::holm(&[0.1, 1.5]).err(), "not 1.5"),
        (stats::chi_square(&[[0, 0], [1, 2]]).err(), "row"),
        (stats::chi_square_fit(&[1, 2], &[1.0, -1.0]).err(), "`weights`"),
        (stats::distribution(&[0, 0], 0.0).err(), "`counts`"),
        (stats::energy(&ragged, &ragged, FEW).err(), "row"),
        (stats::energy(rows(&[0.0; 10_000]), rows(&pair), FEW).err(), "10,000"),
        (stats::mmd(rows(&pair), rows(&pair), Some(0.0), FEW).err(), "`bandwidth`"),
        (stats::graph_summary(2, &[(0, 2)]).err(), "edge"),
        (stats::SequentialShare::new(0.5, 0.9, 0.01, 0.01).err(), "`bad`"),
    ];
    for (error, cause) in failures {
        let message = error.expect(cause).to_string();
        assert!(message.contains(cause), "{message}");
    }
}
