use simwarden::prelude::*;
use simwarden::{Expectation, Verdict};

use crate::support::*;

fn draws(seed: u64, draw: fn(&mut Stream) -> f64) -> Tester<Toy<f64>> {
    toy(0.0, move |toy| toy.state = draw(&mut toy.stream))
        .steps(1)
        .seed_set(seed)
        .threads(1)
        .track(value("x", |toy: &Toy<f64>| toy.state).at(Schedule::end()))
}

fn count(signal: Signal, trials: u64, test: impl Fn(u64) -> Verdict) -> usize {
    (0..trials).filter(|&seed| test(seed).signal == signal).count()
}

#[test]
fn typically_holds_both_its_error_rates() {
    let test = |share: f64, seed| {
        let fact = always("low", move |toy: &Toy<f64>| toy.state < share);
        draws(seed, Stream::uniform)
            .runs(1)
            .rate(0.05)
            .expect(Expectation::typically(0.9, 0.7, fact).miss_rate(0.1))
            .run()
            .unwrap()
    };
    // The bounds are the 99.9th percentiles of 200 trials at the stated rates.
    assert!(count(Signal::Red, 200, |seed| test(0.9, seed)) <= 21);
    assert!(count(Signal::Green, 200, |seed| test(0.7, seed)) <= 34);
}

#[test]
fn a_known_mean_holds_both_its_error_rates_on_skewed_values() {
    let exponential = |stream: &mut Stream| -(1.0 - stream.uniform()).ln();
    let test = |known, seed| {
        let expectation = Expectation::mean("x", known, Tolerance::Absolute(0.3)).miss_rate(0.1);
        draws(seed, exponential).runs(12).rate(0.1).expect(expectation).run().unwrap()
    };
    // The true mean, 1, lies on the very edge of the margin.
    assert!(count(Signal::Red, 60, |seed| test(1.3, seed)) <= 14);
    assert!(count(Signal::Green, 60, |seed| test(0.7, seed)) <= 14);
    assert_eq!([1.0, 2.0].map(|known| test(known, 0).signal), [Signal::Green, Signal::Red]);
}

#[test]
fn shares_distributions_and_weights_are_checked() {
    let signal = |draw, expectation| draws(0, draw).expect(expectation).run().unwrap().signal;
    let coin = |stream: &mut Stream| f64::from(stream.chance(0.3));
    assert_eq!(
        [0.3, 0.5]
            .map(|share| signal(coin, Expectation::mean("x", share, Tolerance::Absolute(0.08)))),
        [Signal::Green, Signal::Red]
    );
    let steps = |x: f64| {
        if x < 0.0 {
            0.0
        } else if x < 1.0 {
            0.7
        } else {
            1.0
        }
    };
    assert_eq!(signal(coin, Expectation::distribution("x", steps)), Signal::Green);
    assert_eq!(
        signal(Stream::uniform, Expectation::distribution("x", |x| x.min(1.0))),
        Signal::Green
    );
    assert_eq!(
        signal(Stream::uniform, Expectation::distribution("x", |x| x.min(1.0).powi(2))),
        Signal::Red
    );

    // A choice that sticks for a whole run is far from independent, and its weights are still right.
    let sticky = |weights: [f64; 2]| {
        let side = value("side", |toy: &Toy<()>| {
            if Stream::new(toy.seed, "side").chance(0.25) { "left" } else { "right" }
        });
        toy((), |_| ())
            .steps(50)
            .track(side)
            .expect(Expectation::weighted("side", ["left", "right"].into_iter().zip(weights)))
            .run()
            .unwrap()
            .signal
    };
    assert_eq!([[1.0, 3.0], [1.0, 1.0]].map(sticky), [Signal::Green, Signal::Red]);
}

#[test]
fn typically_leaves_out_idle_runs_and_counts_short_ones_against_the_fact() {
    let few = || toy(vec![], |toy| toy.state = vec![1; toy.seed as usize % 2]);
    let ones = agents(|toy: &Toy<Vec<u8>>| &toy.state).all(always("one", |&each: &u8| each == 1));
    assert_eq!(
        few().expect(Expectation::typically(0.95, 0.8, ones)).run().unwrap().signal,
        Signal::Green
    );

    let late = always("any", |_: &Toy<Vec<u8>>| true).at(Schedule::steps([8]));
    let short =
        few().until(|toy| !toy.state.is_empty()).expect(Expectation::typically(0.95, 0.8, late));
    assert_says(short.run().unwrap(), "which ended before step 8");
}

#[test]
fn a_rare_option_may_stay_away_where_a_choice_lasts_the_run_but_not_for_ever() {
    let signal = |chance: f64, weight: f64, seed| {
        let choose = move |toy: &mut Toy<bool>| {
            toy.state = if toy.step == 1 { toy.stream.chance(chance) } else { toy.state }
        };
        let tester = toy(false, choose).steps(50).seed_set(seed).threads(1);
        let choice =
            value("choice", |toy: &Toy<bool>| toy.state.to_string()).at(Schedule::range(1..));
        let weights = Expectation::weighted("choice", [(false, 1.0 - weight), (true, weight)]);
        tester.track(choice).expect(weights).run().unwrap().signal
    };
    assert_eq!([0, 1, 2, 3, 4].map(|seed| signal(0.01, 0.01, seed)), [Signal::Green; 5]);
    assert_eq!([0.02, 0.001].map(|weight| signal(0.0, weight, 0)), [Signal::Red, Signal::Amber]);
}

#[test]
fn a_mean_that_is_far_off_is_red_at_the_first_look() {
    let expectation = Expectation::mean("x", 70.0, Tolerance::Absolute(1.5));
    let verdict = draws(0, |stream| 4.18 + stream.normal()).expect(expectation).run().unwrap();
    assert_eq!((verdict.signal, verdict.run_count), (Signal::Red, 60), "{verdict}");
}
