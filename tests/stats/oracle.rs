//! Every statistic against values from scipy 1.18. Each case in `oracle.json` names its call.

use crate::{SIDES, assert_close};
use serde::de::DeserializeOwned;
use serde_json::Value;
use simwarden::stats::{self, Alternative, Error, Method, Resampling, TestResult};
use std::sync::LazyLock;

static ORACLE: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("oracle.json")).unwrap());

struct Case {
    data: &'static Value,
    params: &'static Value,
    expected: &'static Value,
}

impl Case {
    fn input<T: DeserializeOwned>(&self, name: &str) -> T {
        serde_json::from_value(self.data[name].clone()).unwrap()
    }

    fn samples(&self) -> (Vec<f64>, Vec<f64>) {
        (self.input("x"), self.input("y"))
    }

    fn has_ties(&self) -> bool {
        let (mut pooled, y) = self.samples();
        pooled.extend(y);
        pooled.sort_by(f64::total_cmp);
        pooled.windows(2).any(|pair| pair[0] == pair[1])
    }
}

fn cases(test: &str) -> impl Iterator<Item = Case> {
    let all = ORACLE["cases"].as_array().unwrap();
    let chosen: Vec<_> = all.iter().filter(|case| case["test"] == test).collect();
    assert!(!chosen.is_empty(), "no case of {test}");
    chosen.into_iter().map(|case| {
        println!("{}", case["id"]);
        Case {
            data: &ORACLE["data"][case["data"].as_str().unwrap()],
            params: &case["params"],
            expected: &case["expected"],
        }
    })
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
}

#[track_caller]
fn assert_near(found: f64, expected: &Value) {
    let expected = number(expected);
    if (found - expected).abs() > 1e-13 || found.is_nan() {
        assert_close(found, expected, 1e-9);
    }
}

#[track_caller]
fn assert_matches(found: TestResult, expected: &Value) {
    assert_near(found.statistic, &expected["statistic"]);
    assert_close(found.p_value, number(&expected["pvalue"]), 1e-7);
}

type TwoSample = fn(&[f64], &[f64], Alternative) -> Result<TestResult, Error>;

#[test]
fn tests_of_means_and_spreads() {
    for (name, test) in [("welch_t", stats::welch_t as TwoSample), ("f_variances", stats::f_test)] {
        for case in cases(name) {
            let (x, y) = case.samples();
            for (side, alternative) in SIDES {
                assert_matches(test(&x, &y, alternative).unwrap(), &case.expected[side]);
            }
        }
    }
    for case in cases("welch_t") {
        let (x, y) = case.samples();
        let interval = stats::welch_interval(&x, &y, 0.95).unwrap();
        assert_near(interval.low, &case.expected["ci95"][0]);
        assert_near(interval.high, &case.expected["ci95"][1]);
    }
    for case in cases("brown_forsythe") {
        let (x, y) = case.samples();
        assert_matches(
            stats::brown_forsythe(&x, &y, Alternative::TwoSided).unwrap(),
            case.expected,
        );
    }
    for case in cases("tost_welch") {
        let (x, y) = case.samples();
        let margin = number(&case.params["low"])..=number(&case.params["high"]);
        assert_close(
            stats::equivalence(&x, &y, margin).unwrap().p_value,
            number(&case.expected["pvalue"]),
            1e-7,
        );
    }
}

/// Compares with the oracle wherever the test picks the oracle's method, and counts those cases.
fn matched(name: &str, test: TwoSample, method: Method) -> usize {
    let corrected =
        |case: &Case| case.params.as_object().unwrap().values().all(|flag| flag == true);
    let mut count = 0;
    for case in cases(name).filter(corrected) {
        let (x, y) = case.samples();
        assert_near(
            test(&x, &y, Alternative::Greater).unwrap().statistic,
            &case.expected["greater"]["statistic"],
        );
        for (side, alternative) in SIDES {
            let found = test(&x, &y, alternative).unwrap();
            if found.method == method {
                assert_close(found.p_value, number(&case.expected[side]["pvalue"]), 1e-7);
                count += 1;
            }
        }
    }
    count / SIDES.len()
}

#[test]
fn rank_tests() {
    assert_eq!(matched("mannwhitneyu_exact", stats::mann_whitney, Method::Exact), 5);
    assert_eq!(matched("mannwhitneyu_exact_ties", stats::mann_whitney, Method::Exact), 1);
    assert_eq!(matched("mannwhitneyu_asymptotic", stats::mann_whitney, Method::Asymptotic), 7);
    assert_eq!(matched("wilcoxon_exact", stats::wilcoxon, Method::Exact), 3);
    assert_eq!(matched("wilcoxon_exact_ties", stats::wilcoxon, Method::Exact), 1);
    assert_eq!(matched("wilcoxon_asymptotic", stats::wilcoxon, Method::Asymptotic), 2);
}

#[test]
fn kolmogorov_smirnov() {
    for case in cases("ks_2samp_exact") {
        let (x, y) = case.samples();
        for (side, alternative) in SIDES {
            // scipy names the sides after the distribution functions, which swaps them.
            let found = stats::kolmogorov_smirnov(&y, &x, alternative).unwrap();
            if case.has_ties() {
                assert_near(found.statistic, &case.expected[side]["statistic"]);
                assert!(found.p_value <= number(&case.expected[side]["pvalue"]) * (1.0 + 1e-9));
            } else {
                assert_matches(found, &case.expected[side]);
            }
        }
    }
}

#[test]
fn effect_sizes() {
    type Effect = fn(&[f64], &[f64]) -> f64;
    let effects: [(&str, Effect); 3] = [
        ("a12", |x, y| stats::mann_whitney(x, y, Alternative::TwoSided).unwrap().effect),
        ("roc_auc", |x, y| stats::Separation::learn(x, y).unwrap().auc),
        ("wasserstein1", |x, y| stats::wasserstein(x, y).unwrap()),
    ];
    for (name, effect) in effects {
        for case in cases(name) {
            let (x, y) = case.samples();
            assert_near(effect(&x, &y), &case.expected["statistic"]);
        }
    }
}

#[test]
fn tables_of_counts() {
    for name in ["chi2_homogeneity", "g_homogeneity"] {
        let mut asymptotic = 0;
        for case in cases(name).filter(|case| case.params["correction"] == false) {
            let table: Vec<Vec<u64>> = case.input("table");
            let found = if name == "g_homogeneity" {
                stats::g_test(&table)
            } else {
                stats::chi_square(&table)
            }
            .unwrap();
            assert_near(found.statistic, &case.expected["statistic"]);
            let p_value = number(&case.expected["pvalue"]);
            if found.method == Method::Asymptotic {
                assert_matches(found, case.expected);
                asymptotic += 1;
            } else if table[0].len() > 4 {
                assert_close(found.p_value.max(1e-4), p_value.max(1e-4), 0.25);
            }
        }
        assert_eq!(asymptotic, 2);
    }
    // With equal row sums, Pearson's statistic orders the tables as Fisher's test does.
    let mut balanced = 0;
    for case in cases("fisher_exact") {
        let table: [[u64; 2]; 2] = case.input("table");
        let found = stats::chi_square(&table).unwrap();
        if found.method == Method::Exact && table[0][0] + table[0][1] == table[1][0] + table[1][1] {
            assert_near(found.p_value, &case.expected["two-sided"]["pvalue"]);
            balanced += 1;
        }
    }
    assert_eq!(balanced, 3);
}

#[test]
fn binomial() {
    for case in cases("binomial_test") {
        for (side, alternative) in SIDES {
            let found = stats::binomial(
                case.input("k"),
                case.input("n"),
                number(&case.params["p"]),
                alternative,
            );
            assert_matches(found.unwrap(), &case.expected[side]);
        }
    }
    for case in cases("clopper_pearson") {
        let confidence = number(&case.params["confidence"]);
        let found = stats::binomial_interval(case.input("k"), case.input("n"), confidence).unwrap();
        assert_close(found.low, number(&case.expected["low"]), 1e-8);
        assert_close(found.high, number(&case.expected["high"]), 1e-8);
    }
}

#[test]
fn adjusted_p_values() {
    for name in ["holm", "benjamini_hochberg"] {
        let adjust = if name == "holm" { stats::holm } else { stats::benjamini_hochberg };
        for case in cases(name) {
            let found = adjust(&case.input::<Vec<f64>>("p")).unwrap();
            for (index, expected) in
                case.expected["adjusted"].as_array().unwrap().iter().enumerate()
            {
                assert_close(found[index], number(expected), 1e-12);
            }
        }
    }
}

#[test]
fn distances_between_distributions() {
    type Distance = fn(&[f64], &[f64]) -> Result<f64, Error>;
    let distances: [(&str, &str, Distance); 6] = [
        ("js_distance", "statistic", stats::jensen_shannon),
        ("js_distance", "statistic", |p, q| {
            Ok(stats::jensen_shannon_matrix(&[p, q])?.distance(0, 1))
        }),
        ("kl", "nats", stats::kullback_leibler),
        ("kl", "reverse_nats", |p, q| stats::kullback_leibler(q, p)),
        ("hellinger", "statistic", stats::hellinger),
        ("total_variation", "statistic", stats::total_variation),
    ];
    for (name, field, distance) in distances {
        for case in cases(name) {
            let p = stats::distribution(&case.input::<Vec<u64>>("p_counts"), 0.0).unwrap();
            assert_close(
                distance(&p, &case.input::<Vec<f64>>("q_counts")).unwrap() + 1e-4,
                number(&case.expected[field]) + 1e-4,
                1e-8,
            );
        }
    }
}

#[test]
fn energy_and_mmd() {
    let once = Resampling { resamples: 1, seed: 0 };
    let rows = |case: &Case| ["x", "y"].map(|name| case.input::<Vec<Vec<f64>>>(name));
    for case in cases("energy") {
        let [x, y] = rows(&case);
        assert_near(stats::energy(&x, &y, once).unwrap().statistic, &case.expected["u_statistic"]);
    }
    for case in cases("mmd2_unbiased") {
        let [x, y] = rows(&case);
        let found = stats::mmd(&x, &y, Some(number(&case.params["sigma"])), once).unwrap();
        assert_near(found.statistic, &case.expected["statistic"]);
    }
}
