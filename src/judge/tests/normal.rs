//! What a single run is scored on, and the laws and relations that score it.

use super::*;
use crate::judge::outliers::features::features;
use crate::judge::outliers::normal::{NOVEL, Normal, TailFit};
use crate::judge::table::rows;

fn law(values: impl IntoIterator<Item = f64>) -> TailFit {
    TailFit::fit(values.into_iter(), 0.0, 0.0).unwrap()
}

#[test]
fn a_score_is_minus_the_log_of_the_chance_of_straying_so_far_on_that_side() {
    // Half the runs lie below 50 by an exponential of mean 1. Half lie above by a Pareto fit with a
    // shape of 0.25 and a scale of 2, whose chances are from scipy's genpareto.logsf.
    let below = shares(2000).map(|share| 50.0 + share.ln());
    let above = shares(2000).map(|share| 50.0 + 8.0 * (share.powf(-0.25) - 1.0));
    let fit = law(below.chain(above));
    for (value, rarity) in [(49.0, 1.0), (42.0, 8.0), (51.0, 0.471), (60.0, 3.244), (150.0, 10.411)]
    {
        assert_near(fit.score(value), 2f64.ln() + rarity, 0.02 * rarity);
    }
    assert_eq!(fit.score(fit.centre), 0.0);
}

#[test]
fn a_law_needs_four_finite_values() {
    let fits = |last| TailFit::fit([1.0, 2.0, 3.0, last].into_iter(), 0.0, 0.0).is_some();
    assert_eq!([4.0, f64::NAN, f64::INFINITY].map(fits), [true, false, false]);
}

#[test]
fn only_a_number_that_never_varied_gives_a_novel_value() {
    assert_eq!(law([7.0; 20]).score(7.001), NOVEL);
    let rounded = TailFit::fit([7.0, 7.0, 7.0, 7.0001].into_iter(), 0.001, 0.0).unwrap();
    assert_eq!([7.0005, 7.002, 6.998].map(|value| rounded.score(value)), [0.0, NOVEL, NOVEL]);
    // Straying to a new side is rare, and measured against the range.
    let one_sided = |low: f64, range: f64| law([low; 19].into_iter().chain([low + range]));
    let score = one_sided(7.0, 8.0).score(3.0);
    assert_near(score, 21f64.ln() + 2.0 * 2f64.ln(), 1e-9);
    assert_near(one_sided(-500.0, 80.0).score(-540.0), score, 1e-9);
    // However far out, it stays short of novel.
    assert!(law(normals(1, 200)).score(1e300) < 0.6 * NOVEL);
}

#[test]
fn a_window_counts_for_less_than_the_whole_run_and_its_novelty_is_still_novelty() {
    let score = |window, values: &[f64]| {
        let features = [Feature { window, ..feature(values.iter().copied().chain([9.0])) }];
        Normal::fit(&features, &Vec::from_iter(0..20)).score(&features, 20)
    };
    let varied = normals(1, 20);
    let (whole, part) = (score(Window::WHOLE, &varied), score(Window::START, &varied));
    assert!(0.0 < part.0 && part.0 < whole.0 && whole.0 == whole.1);
    for window in [Window::WHOLE, Window::START] {
        let (all, ordinary) = score(window, &[1.0; 20]);
        assert!(all > 0.9 * NOVEL && ordinary == 0.0);
    }
}

#[test]
fn a_relation_forgives_what_its_metrics_tolerances_add_up_to() {
    // y = 3x, so 0.1 in x and 0.5 in y can part them by 0.8.
    let x = normals(1, 40).into_iter().chain([0.0, 0.0]);
    let off = [0.0; 40].into_iter().chain([0.79, 0.81]);
    let y = x.clone().zip(off).map(|(x, off)| 3.0 * x + off);
    let features = [
        Feature { slack: 1e-9, tolerated: 0.1, ..feature(x) },
        Feature { slack: 1e-9, tolerated: 0.5, ..feature(y) },
    ];
    let normal = Normal::fit(&features, &Vec::from_iter(0..40));
    assert!(normal.score(&features, 40).0 < 2.0);
    assert_eq!(normal.score(&features, 41).0, NOVEL);
}

/// The features of these runs, of which the last is new.
fn features_of(judge: &Judge, runs: &[RunRecord]) -> Vec<Feature> {
    features(judge, &rows(&Vec::from_iter(runs), &Judge::new()), runs.len() - 1)
}

#[test]
fn what_never_varies_or_repeats_another_feature_is_left_out() {
    // A single positive value is its run's mean, least, greatest and size, in both its windows.
    let features = features_of(&Judge::new(), &runs(0, [1.0, 2.0, 4.0]));
    let [only] = &features[..] else { panic!("{} features", features.len()) };
    assert_eq!((only.statistic, only.window), (Statistic::Mean, Window::WHOLE));
    assert_eq!(only.values, [1.0, 2.0, 4.0]);
}

#[test]
fn a_metrics_own_range_is_the_yardstick_for_what_is_in_its_units() {
    let scales = |runs: &[RunRecord]| {
        let features = features_of(&Judge::new(), runs);
        let scale = |statistic| features.iter().find(|own| own.statistic == statistic).unwrap();
        [Statistic::Mean, Statistic::Count].map(|statistic| scale(statistic).fallback_scale)
    };
    // A quarter of the range of the approved runs, which for numbers says nothing about their count.
    let numbers = [&[10.0, 30.0][..], &[20.0, 50.0], &[0.0, 1.0, 900.0]];
    let numbers = numbers.map(|agents| record(0, tracked("x", [agents.iter().copied()])));
    assert_eq!(scales(&numbers), [10.0, 0.0]);
    let kinds = [["a", "b", "b", "b"], ["a", "a", "a", "b"], ["a"; 4]];
    assert_eq!(scales(&kinds.map(|agents| record(0, tracked("x", [agents])))), [0.125, 0.125]);
}

#[test]
fn a_relative_tolerance_is_measured_against_the_approved_runs_as_a_whole() {
    let judge = Judge::new().tolerance("x", crate::Tolerance::Relative(0.1));
    for count in [20, 150, 260] {
        let runs = runs(0, [10.0, 30.0].repeat(count / 2).into_iter().chain([900.0]));
        assert_near(features_of(&judge, &runs)[0].tolerated, 2.0, 0.02);
    }
}
