use std::time::Duration;

use simwarden::prelude::*;
use simwarden::record::{Baseline, Statistic, Window};
use simwarden::{Judge, Reason};

use crate::support::*;

fn approved() -> Home {
    let home = Home::new();
    let _ = home.noise(10.0, 0).record().unwrap();
    home
}

#[test]
fn green_tells_identical_from_the_same_behaviour() {
    let home = approved();
    assert_eq!(home.noise(10.0, 0).run().unwrap().reason, Reason::Identical);
    assert_eq!(
        home.drawing(|toy| (toy.stream.normal() + 3.3) + 6.7).run().unwrap().reason,
        Reason::Identical
    );
    let moved = home.noise(10.0, 1).run().unwrap();
    assert_eq!(moved.reason, Reason::SameBehaviour);
    assert_says(&moved, "would have caught these shifts in the mean: x 0.");
}

#[test]
fn red_comes_early_with_the_effect_and_the_next_commands() {
    let verdict = approved().noise(12.0, 0).run().unwrap();
    let change = &verdict.changes[0];
    assert_eq!(
        (verdict.reason, verdict.runs.len(), change.statistic),
        (Reason::Changed, 16, Statistic::Mean)
    );
    assert!((change.after - change.before - 2.0).abs() < 1e-4);
    assert!(verdict.p_value.unwrap() <= 0.001);
    assert_says(&verdict, "after 16 of 60 runs");
    assert_says(&verdict, "if this change is intended");
    // Commands and paths are never broken, and a path's length depends on the checkout.
    let fits =
        |line: &str| line.len() <= 80 || line.contains("cargo test") || line.ends_with(".html");
    assert!(verdict.to_string().lines().all(fits), "{verdict}");
}

#[test]
fn the_first_window_of_a_change_is_named() {
    let verdict = approved()
        .drawing(|toy| 10.0 + toy.stream.normal() + f64::from(toy.step > 5))
        .run()
        .unwrap();
    assert_eq!(verdict.first_seen, Some(Window::of(6)));
    assert_says(&verdict, "twins first differ in step 6, in x");
}

#[test]
fn the_verdict_does_not_depend_on_threads() {
    let home = approved();
    let tester = home.noise(10.4, 1);
    assert_eq!(tester.clone().threads(1).run().unwrap(), tester.threads(5).run().unwrap());
}

#[test]
fn nan_extinction_and_an_early_end_are_evidence() {
    let home = approved();
    let changed = |tester: Tester<Toy<f64>>| {
        let verdict = tester.run().unwrap();
        assert_eq!(verdict.reason, Reason::Changed, "{verdict}");
        assert!(
            verdict
                .changes
                .iter()
                .all(|change| (change.p_value + change.interval.low + change.after).is_finite())
        );
        verdict
    };
    let poisoned =
        changed(home.drawing(|toy| 10.0 + toy.stream.normal() / f64::from(toy.step != 9)));
    assert_eq!(poisoned.changes[0].statistic, Statistic::Missing);
    assert_eq!(changed(home.drawing(|_| f64::NAN)).changes[0].after, 1.0);
    let brief = home.drawing(|toy| {
        toy.is_over = toy.step == 9;
        10.0 + toy.stream.normal()
    });
    assert_says(changed(brief), "run length");

    let herd = |lifespan: u64| {
        let live = move |toy: &mut Toy<Vec<f64>>| {
            toy.state = vec![toy.stream.normal(); usize::from(toy.step < lifespan)]
        };
        let ages = agents(|toy: &Toy<Vec<f64>>| &toy.state).each("age", |age| *age);
        toy(vec![], live).track(ages).baseline(home.file("herd.json"))
    };
    let _ = herd(99).record().unwrap();
    assert_eq!(herd(0).run().unwrap().changes[0].statistic, Statistic::Count);
}

#[test]
fn runs_that_grow_more_alike_are_a_change() {
    let home = Home::new();
    let level = |spread: f64, name| {
        home.drawing(move |toy| 50.0 + spread * Stream::new(toy.seed, name).normal())
    };
    let _ = level(1.0, "a").record().unwrap();
    assert!(level(0.1, "b").run().unwrap().changes[0].is_scatter);
}

#[test]
fn extreme_scales_are_judged_like_ordinary_ones() {
    for (offset, unit) in [(0.0, 1e300), (0.0, 1e-300), (1e9, 1e-3)] {
        let home = Home::new();
        let scaled = |shift: f64, burned| {
            home.drawing(move |toy| offset + unit * (shift + burn(toy, burned).normal()))
        };
        let _ = scaled(0.0, 0).record().unwrap();
        let reasons = [(0.0, 0), (0.0, 1), (1.0, 1)]
            .map(|(shift, burned)| scaled(shift, burned).run().unwrap().reason);
        assert_eq!(
            reasons,
            [Reason::Identical, Reason::SameBehaviour, Reason::Changed],
            "at {unit}"
        );
    }
}

#[test]
fn a_tolerance_forgives_small_changes_alone() {
    let home = approved();
    let signal = |mean, burned, tolerance| {
        home.noise(mean, burned).tolerance("x", tolerance).run().unwrap().signal
    };
    assert_eq!(signal(10.1, 0, Tolerance::Absolute(0.2)), Signal::Green);
    assert_eq!(signal(10.3, 0, Tolerance::Absolute(0.2)), Signal::Red);
    assert_eq!(signal(11.0, 1, Tolerance::Relative(0.12)), Signal::Green);
    assert_eq!(signal(12.5, 1, Tolerance::Relative(0.12)), Signal::Red);
    assert_error(
        home.noise(10.0, 0).tolerance("y", Tolerance::Absolute(1.0)).run(),
        "the metrics are: x",
    );
}

#[test]
fn the_rate_sets_how_many_runs_it_takes() {
    let home = approved();
    assert_error(home.noise(11.0, 0).runs(2).run(), "too few");
    assert_eq!(home.noise(14.0, 0).runs(8).rate(0.01).run().unwrap().signal, Signal::Red);
    assert_eq!(home.noise(14.0, 0).runs(12).run().unwrap().signal, Signal::Red);
    assert_error(home.noise(10.0, 0).rate(f64::NAN).run(), "false-alarm rate");
}

#[test]
fn a_spent_time_budget_is_amber() {
    let verdict = approved().noise(10.0, 0).time_budget(Duration::ZERO).run().unwrap();
    assert_eq!((verdict.reason, verdict.signal), (Reason::Unfinished, Signal::Amber));
}

#[test]
#[should_panic = "AMBER"]
fn a_strict_test_fails_on_amber() {
    approved().noise(10.0, 0).time_budget(Duration::ZERO).strict().assert();
}

#[test]
fn unpaired_runs_are_compared_as_two_samples() {
    let home = Home::new();
    let baseline = Baseline::new(home.noise(0.0, 0).runs(40).make_runs().unwrap());
    let compare = |mean, runs| {
        Judge::new().compare(
            "x",
            &baseline,
            home.noise(mean, 0).seed_set(9).runs(runs).make_runs().unwrap(),
        )
    };
    assert_eq!(compare(0.0, 25).unwrap().reason, Reason::SameBehaviour);
    assert_eq!(compare(0.6, 25).unwrap().reason, Reason::Changed);
    assert_error(compare(0.6, 2), "too few");
    let other = toy(0.0, |_| ()).track(value("y", |toy: &Toy<f64>| toy.seed)).make_runs().unwrap();
    assert_error(
        Judge::new().compare("x", &baseline, other),
        "`x` is in the baseline and not in the new runs",
    );
}

#[test]
fn a_replay_fails_until_the_run_agrees_with_its_twin() {
    let home = approved();
    let run = home.noise(11.0, 0).run().unwrap().clearest_run.unwrap();
    assert_eq!(home.noise(11.0, 0).replay(run.clone()).unwrap().reason, Reason::RunDiffers);
    assert_eq!(home.noise(10.0, 0).replay(run).unwrap().reason, Reason::Replayed);
}

#[test]
fn the_shift_that_a_green_states_is_caught_four_times_in_five() {
    let home = Home::new();
    let caught = (1..=20).filter(|&trial| {
        let runs =
            |mean, burned| home.noise(mean, burned).steps(1).seed_set(trial).make_runs().unwrap();
        let baseline = Baseline::new(runs(0.0, 0));
        let compare =
            |mean, burned| Judge::new().compare("x", &baseline, runs(mean, burned)).unwrap();
        compare(0.0, 1).sensitivity.first().is_none_or(|stated| !compare(stated.shift, 2).passes())
    });
    // At 80%, fewer than 11 of 20 has a chance of 0.3%.
    assert!(caught.count() >= 11);
}

#[test]
fn a_peak_that_moves_within_one_window_is_a_change() {
    let home = Home::new();
    let peaked = |peak: u64, burned| {
        home.drawing(move |toy| burn(toy, burned).normal() + 50.0 * f64::from(toy.step == peak))
            .steps(40)
    };
    let _ = peaked(20, 0).record().unwrap();
    assert_eq!(peaked(30, 1).run().unwrap().changes[0].statistic, Statistic::Trend);

    let state = |day: u64| {
        value("state", move |toy: &Toy<()>| if toy.step == day { "sick" } else { "well" })
    };
    let epidemic =
        |day| toy((), |_| ()).track(state(day)).deterministic().baseline(home.file("states.json"));
    let _ = epidemic(6).record().unwrap();
    assert_eq!([6, 8].map(|day| epidemic(day).run().unwrap().signal), [Signal::Green, Signal::Red]);
}

#[test]
fn a_change_to_a_few_runs_is_red_with_depth_and_amber_without() {
    let home = approved();
    let nudged = || {
        home.drawing(|toy| {
            10.0 + toy.stream.normal() + 0.2 * f64::from(toy.seed.is_multiple_of(20))
        })
    };
    assert_eq!(nudged().runs(60).run().unwrap().reason, Reason::FewDiffer);
    assert_eq!(nudged().run().unwrap().reason, Reason::Changed);
    assert_eq!(
        nudged().tolerance("x", Tolerance::Absolute(0.3)).run().unwrap().signal,
        Signal::Green
    );
}

#[test]
fn the_rounding_of_single_precision_is_no_change() {
    let home = Home::new();
    let single = |step: fn(f32, f32) -> f32| {
        home.drawing(move |toy| f64::from(step(toy.state as f32, toy.stream.uniform() as f32)))
            .steps(100)
    };
    let _ = single(|x, u| x + (u - x) / 10.0).record().unwrap();
    assert_eq!(single(|x, u| x * 0.9 + u * 0.1).run().unwrap().signal, Signal::Green);
    assert_eq!(single(|x, u| x + (u - x) / 10.01).run().unwrap().reason, Reason::Unproved);
    assert_eq!(single(|x, u| x + (u - x) / 10.1).run().unwrap().signal, Signal::Red);
}

#[test]
fn a_tolerance_covers_single_runs_and_the_size_of_a_population() {
    let home = Home::new();
    let crowd = |size: usize, level: f64| {
        let heights = agents(|toy: &Toy<Vec<f64>>| &toy.state)
            .each("height", |height| *height)
            .at(Schedule::range(1..));
        let tester = toy(vec![0.0; size], move |toy| {
            toy.state.fill_with(|| level + 0.1 * toy.stream.uniform())
        })
        .steps(2);
        tester
            .track(heights)
            .tolerance("height", Tolerance::Relative(0.01))
            .baseline(home.baseline())
    };
    let _ = crowd(200, 100.0).record().unwrap();
    assert_eq!(
        [201, 210].map(|size| crowd(size, 100.9).run().unwrap().signal),
        [Signal::Green, Signal::Red]
    );
}

#[test]
fn many_pairs_do_not_mistake_a_rotated_draw_for_a_change() {
    let home = Home::new();
    let rotated =
        |by: f64| home.drawing(move |toy| (toy.stream.uniform() + by) % 1.0).steps(1).runs(2000);
    let baseline = Baseline::new(rotated(0.0).make_runs().unwrap());
    let verdict = Judge::new().compare("x", &baseline, rotated(0.2).make_runs().unwrap()).unwrap();
    assert_eq!(verdict.signal, Signal::Green, "{verdict}");
}

#[test]
fn the_length_of_a_run_can_have_a_tolerance() {
    let home = Home::new();
    let tester = |end: f64| {
        let walk = toy(0.0, |toy| toy.state += toy.stream.uniform())
            .steps(300)
            .until(move |toy| toy.state > end);
        walk.track(value("x", |toy: &Toy<f64>| toy.state).at(Schedule::steps([9])))
            .baseline(home.baseline())
    };
    _ = tester(100.0).record().unwrap();
    let signal = |share| {
        tester(102.0).tolerance("run length", Tolerance::Relative(share)).run().unwrap().signal
    };
    assert_eq!([signal(0.005), signal(0.05)], [Signal::Red, Signal::Green]);
}
