//! Models in `f32`, whose rounding is no change.

use simwarden::observations::observed_range;
use simwarden::prelude::*;

use crate::support::*;

/// The signals of a rewrite and of a change by a thousandth.
fn signals<S: 'static>(tester: impl Fn(bool, f32) -> Tester<S>) -> [Signal; 2] {
    let home = Home::new();
    _ = tester(false, 1.0).baseline(home.baseline()).record().unwrap();
    [tester(true, 1.0), tester(false, 1.001)]
        .map(|new| new.baseline(home.baseline()).run().unwrap().signal)
}

#[test]
fn large_values_and_round_extremes_do_not_hide_the_type() {
    let price = |is_rewritten: bool, factor: f32| {
        let read = move |toy: &Toy<f64>| {
            let cents = factor * 1e8 * (100.1 + toy.state as f32);
            if is_rewritten { cents * 0.01 } else { cents / 100.0 }
        };
        toy(0.0, |toy| toy.state += toy.stream.normal()).track(value("price", read))
    };
    assert_eq!(signals(price), [Signal::Green, Signal::Red]);

    let rod = |is_rewritten: bool, factor: f32| {
        let (mut start, rate) = (vec![0.0; 20], 0.3 * factor);
        start[19] = 100.0;
        let heat = move |toy: &mut Toy<Vec<f32>>| {
            for (cell, near) in toy.state.clone().windows(3).enumerate() {
                toy.state[cell + 1] = match is_rewritten {
                    true => 0.4 * near[1] + rate * (near[0] + near[2]),
                    false => near[1] + rate * (near[0] - 2.0 * near[1] + near[2]),
                };
            }
        };
        let cells = value("heat", |toy: &Toy<Vec<f32>>| toy.state.clone());
        toy(start, heat).steps(300).deterministic().track(cells)
    };
    assert_eq!(signals(rod), [Signal::Green, Signal::Red]);
}

#[test]
fn an_observation_does_not_count_rounding_at_its_bound() {
    let price = |is_rewritten: bool, factor: f32| {
        let start = factor * if is_rewritten { 1.0 } else { [0.1f32; 10].iter().sum() };
        toy(0.0, |toy| toy.state += toy.stream.uniform())
            .track(value("price", move |toy: &Toy<f64>| start + toy.state as f32))
            .observe(observed_range("price"))
    };
    assert_eq!(signals(price), [Signal::Green, Signal::Red]);
}
