use simwarden::prelude::*;
use simwarden::record::{Baseline, Window};
use simwarden::{Judge, Reason};

use crate::support::*;

/// Noise, with a spike at step 3 of the run with this seed.
fn spiked(home: &Home, seed: u64, spike: f64, burned: usize) -> Tester<Toy<f64>> {
    home.drawing(move |toy| {
        burn(toy, burned).normal() + if (toy.seed, toy.step) == (seed, 3) { spike } else { 0.0 }
    })
}

#[test]
fn one_run_far_out_is_never_averaged_into_a_green() {
    let home = Home::new();
    let seed = home.noise(0.0, 0).record().unwrap().runs[41].id.seed.unwrap();
    for (spike, burned) in [(30.0, 0), (30.0, 1), (-1e9, 2), (f64::NAN, 3)] {
        let verdict = spiked(&home, seed, spike, burned).run().unwrap();
        assert_eq!(
            (verdict.reason, verdict.suspects[0].run.seed),
            (Reason::OddRuns, Some(seed)),
            "{verdict}"
        );
        assert_eq!(verdict.suspects[0].oddities[0].window, Window::of(3));
        assert_eq!(verdict.suspects[0].p_value, 1.0 / 61.0);
    }
}

#[test]
fn a_reviewed_run_can_be_approved() {
    let home = Home::new();
    let seed = home.noise(0.0, 0).record().unwrap().runs[7].id.seed.unwrap();
    assert_says(spiked(&home, seed, 30.0, 0).run().unwrap(), "if that run is healthy");
    assert_eq!(spiked(&home, seed, 30.0, 0).approve(seed).unwrap().reason, Reason::Recorded);
    assert_eq!(spiked(&home, seed, 30.0, 0).run().unwrap().signal, Signal::Green);
    assert_eq!(spiked(&home, seed, -30.0, 0).run().unwrap().signal, Signal::Amber);
}

#[test]
fn a_broken_relation_is_caught_though_each_metric_looks_normal() {
    let home = Home::new();
    let market = |faulty: u64| {
        let trade = move |toy: &mut Toy<[f64; 3]>| {
            let (a, b) = (toy.stream.normal(), toy.stream.normal());
            let leak = if toy.seed == faulty { -0.5 * (a + b).signum() } else { 0.0 };
            toy.state = [a, b, a + b + 0.01 * toy.stream.normal() + leak];
        };
        let parts = value("sales", |toy: &Toy<[f64; 3]>| toy.state).at(Schedule::end());
        toy([0.0; 3], trade).steps(1).track(parts).baseline(home.baseline())
    };
    let seed = market(0).record().unwrap().runs[30].id.seed.unwrap();
    let verdict = market(seed).run().unwrap();
    assert_eq!(
        (verdict.reason, verdict.suspects[0].run.seed),
        (Reason::OddRuns, Some(seed)),
        "{verdict}"
    );
    assert_eq!(verdict.suspects[0].oddities[0].given.len(), 2);
}

#[test]
fn p_values_of_healthy_runs_are_calibrated() {
    let home = Home::new();
    let skewed = |seed| {
        home.drawing(|toy| toy.stream.normal().exp()).seed_set(seed).runs(250).make_runs().unwrap()
    };
    let listed: usize = (0..12)
        .map(|trial| {
            Judge::new()
                .compare("x", &Baseline::new(skewed(2 * trial)), skewed(2 * trial + 1))
                .unwrap()
        })
        .map(|verdict| verdict.suspects.iter().filter(|suspect| suspect.p_value <= 0.004).count())
        .sum();
    // 3,000 runs at 0.4% give 12, with a standard deviation of 5 since baselines vary too.
    assert!((2..=27).contains(&listed), "{listed}");
}
