//! Each test's false-alarm rate by simulation, and that each catches a real change.

use crate::Draws;
use simwarden::stats::Alternative::{Greater, TwoSided};
use simwarden::stats::{self, Error, Resampling, SequentialShare, ShareDecision, TestResult};

#[track_caller]
fn assert_rate_holds(alarms: usize, trials: usize, rate: f64) {
    let excess = stats::binomial(alarms as u64, trials as u64, rate, Greater).unwrap();
    assert!(excess.p_value > 0.001, "{alarms} alarms in {trials} trials at {rate}");
}

/// The p-values keep every rate from 0.1% up, and are not all large.
#[track_caller]
fn assert_calibrated(
    trials: usize,
    mut trial: impl FnMut(&mut Draws) -> Result<TestResult, Error>,
) {
    let mut draws = Draws::new();
    let p_values: Vec<f64> = (0..trials).map(|_| trial(&mut draws).unwrap().p_value).collect();
    let alarms = |rate: f64| p_values.iter().filter(|&&p| p <= rate).count();
    for rate in [0.001, 0.01, 0.05, 0.2] {
        assert_rate_holds(alarms(rate), trials, rate);
    }
    assert!(alarms(0.2) > trials / 20, "only {} of {trials} at 20%", alarms(0.2));
}

fn moved(values: Vec<f64>, factor: f64, shift: f64) -> Vec<f64> {
    values.iter().map(|value| value * factor + shift).collect()
}

#[test]
fn means_and_spreads() {
    assert_calibrated(3000, |d| {
        stats::welch_t(&d.normal(20), &moved(d.normal(10), 4.0, 0.0), TwoSided)
    });
    assert_calibrated(3000, |d| stats::paired_t(&d.normal(6), &d.normal(6), Greater));
    assert_calibrated(3000, |d| stats::f_test(&d.normal(6), &d.normal(15), TwoSided));
    assert_calibrated(3000, |d| stats::brown_forsythe(&d.normal(20), &d.normal(20), TwoSided));
}

#[test]
fn equivalence_at_the_edge_of_its_margin() {
    assert_calibrated(3000, |d| {
        stats::equivalence(&moved(d.normal(15), 1.0, 2.0), &d.normal(12), -1.0..=2.0)
    });
    assert_calibrated(3000, |d| {
        stats::paired_equivalence(&moved(d.normal(10), 1.0, -1.0), &d.normal(10), -1.0..=2.0)
    });
}

#[test]
fn ranks_with_and_without_ties() {
    for test in [stats::mann_whitney, stats::kolmogorov_smirnov] {
        assert_calibrated(2000, |d| test(&d.normal(30), &d.normal(30), TwoSided));
        assert_calibrated(2000, |d| test(&d.tied(8, 0.95), &d.tied(100, 0.95), Greater));
    }
    assert_calibrated(2000, |d| stats::wilcoxon(&d.tied(15, 0.4), &d.tied(15, 0.4), TwoSided));
    assert_calibrated(1000, |d| stats::wilcoxon(&d.normal(70), &d.normal(70), TwoSided));
}

#[test]
fn counts_with_small_expectations() {
    let shares = [0.9, 0.09, 0.009, 0.001];
    for test in [stats::chi_square_fit, stats::g_test_fit] {
        // One count in the last category, as in 3% of trials, puts Pearson's statistic above 30.
        let mut known = std::collections::BTreeMap::new();
        assert_calibrated(10_000, |d| {
            let counts = d.counts(30, &shares);
            known.entry(counts.clone()).or_insert_with(|| test(&counts, &shares)).clone()
        });
    }
    let shares = [0.6, 0.3, 0.1];
    assert_calibrated(150, |d| {
        stats::g_test(&[d.counts(8, &shares), d.counts(20, &shares), d.counts(5, &shares)])
    });
    assert_calibrated(1000, |d| {
        stats::chi_square(&[d.counts(400, &[0.3, 0.3, 0.4]), d.counts(400, &[0.3, 0.3, 0.4])])
    });
    assert_calibrated(2000, |d| stats::binomial(d.counts(100, &[0.1, 0.9])[0], 100, 0.1, TwoSided));
}

#[test]
fn permutation_tests() {
    let few = Resampling { resamples: 99, seed: 0 };
    let seeded = |d: &mut Draws| Resampling { seed: d.uniform().to_bits(), ..few };
    let tied = |d: &mut Draws, count| (0..count).map(|_| d.tied(1, 0.6)).collect::<Vec<_>>();
    assert_calibrated(400, |d| stats::energy(&d.rows(5, 3), &d.rows(12, 3), seeded(d)));
    assert_calibrated(400, |d| stats::mmd(&tied(d, 12), &tied(d, 8), None, seeded(d)));
    assert_calibrated(400, |d| stats::classifier_test(&tied(d, 12), &tied(d, 8), seeded(d)));

    let mut draws = Draws::new();
    let (mut x, y) = (draws.rows(70, 3), draws.rows(60, 3));
    x.iter_mut().for_each(|row| row[1] = row[1] * 0.1 + 1.0);
    x[0][0] = 1e12;
    assert_eq!(stats::energy(&x, &y, few).unwrap().p_value, 0.01);
    assert_eq!(stats::mmd(&x, &y, None, few).unwrap().p_value, 0.01);
    let classified = stats::classifier_test(&x, &y, few).unwrap();
    assert!(classified.p_value == 0.01 && classified.effect > 0.75, "{classified:?}");
}

#[test]
fn a_sequential_share_keeps_both_rates() {
    let mut draws = Draws::new();
    for (share, wrong, rate) in [(0.9, ShareDecision::Bad, 0.01), (0.7, ShareDecision::Good, 0.05)]
    {
        let (mut errors, mut trials) = (0, 0);
        for _ in 0..2000 {
            let mut test = SequentialShare::new(0.9, 0.7, 0.01, 0.05).unwrap();
            while test.observe(draws.uniform() < share) == ShareDecision::Undecided {}
            errors += usize::from(test.decision() == wrong);
            trials += test.trials();
        }
        assert_rate_holds(errors, 2000, rate);
        assert!(errors > 0 && trials < 2000 * 35, "{errors} errors, {trials} trials");
    }
    let mut always = SequentialShare::new(1.0, 0.9, 0.001, 0.01).unwrap();
    let decisions = [true, false, true].map(|success| always.observe(success));
    assert_eq!(decisions, [ShareDecision::Undecided, ShareDecision::Bad, ShareDecision::Bad]);
    assert_eq!((always.successes(), always.trials()), (1, 2));
    let mut mixed = SequentialShare::new(0.6, 0.4, 0.001, 0.001).unwrap();
    for success in [true, false, true, true, false] {
        mixed.observe(success);
    }
    assert_eq!((mixed.successes(), mixed.trials()), (3, 5));
}
