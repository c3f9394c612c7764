//! A test's checks on a run of a production binary.

use simwarden::adapter::{Driver, pushed};
use simwarden::handlers::{CheckKind, Collect, JsonLines};
use simwarden::observations::std_devs;
use simwarden::prelude::*;
use simwarden::{Error, Reason};

use crate::support::{Home, assert_error, assert_says, fresh_name};

/// Normal noise, whose mean jumps at a step.
fn noise(seed: u64, steps: u64, jump: (u64, f64)) -> impl Driver<State = f64> {
    pushed(move |mut monitor| {
        let mut stream = Stream::new(seed, "noise");
        for step in 0..=steps {
            monitor.observe(&(stream.normal() + if step >= jump.0 { jump.1 } else { 0.0 }));
        }
        Ok(())
    })
}

fn facts_alone() -> Tester<f64> {
    Tester::new(&fresh_name(), |seed| noise(seed, 20, (0, 0.0))).steps(20).fact(within(
        "sane",
        |x: &f64| *x,
        -50.0..50.0,
    ))
}

fn learning(home: &Home) -> Tester<f64> {
    facts_alone()
        .track(value("x", |x: &f64| *x))
        .observe(std_devs("x", 6.0))
        .baseline(home.baseline())
}

#[test]
fn facts_are_checked_beyond_the_steps_of_the_test() {
    assert_eq!(facts_alone().monitor(7, noise(7, 500, (0, 0.0))).unwrap().signal, Signal::Green);
    let verdict = facts_alone().until(|_| true).monitor(7, noise(7, 500, (400, 99.0))).unwrap();
    let first = &verdict.broken[0].first;
    assert_eq!((verdict.signal, first.step, first.run.seed), (Signal::Red, 400, Some(7)));
    assert_eq!(verdict.broken[0].violations, 101);
}

#[test]
fn learned_observations_reach_handlers_as_the_model_runs() {
    let (home, heard) = (Home::new(), Collect::new());
    let missing = learning(&home).monitor(7, noise(7, 20, (0, 0.0)));
    assert!(matches!(missing, Err(Error::NoBaseline { .. })));
    assert_eq!(learning(&home).record().unwrap().reason, Reason::Recorded);
    let run = pushed(|mut monitor| {
        for (x, violations) in [(0.0, 0), (20.0, 1), (0.0, 1)] {
            assert!(monitor.observe(&x));
            assert_eq!(heard.count(), violations);
        }
        Ok(())
    });
    let verdict = learning(&home).handler(heard.clone()).monitor(7, run).unwrap();
    assert_eq!(
        (verdict.signal, heard.violations()[0].kind),
        (Signal::Green, CheckKind::Observation)
    );
    assert_says(&verdict, "had 1 violations in 3 steps");
    assert_says(&verdict, "not judged");

    let signal = |jump| learning(&home).monitor(7, noise(7, 20, (5, jump))).unwrap().signal;
    assert_eq!((signal(0.0), signal(20.0)), (Signal::Green, Signal::Amber));
}

#[test]
fn a_monitor_that_checks_nothing_is_an_error() {
    let tester = || Tester::new(&fresh_name(), |seed| noise(seed, 20, (0, 0.0)));
    let tracked = tester().track(value("x", |x: &f64| *x));
    assert_error(tracked.monitor(7, noise(7, 5, (0, 0.0))), "nothing to monitor");
    let late = tester().fact(always("late", |_: &f64| true).at(Schedule::range(10..)));
    assert_error(late.monitor(7, noise(7, 5, (0, 0.0))), "`late` had nothing to check");
}

#[test]
fn what_one_run_cannot_judge_is_never_said_to_hold() {
    let steady = |steps| noise(7, steps, (0, 0.0));
    let huge = || sometimes("huge", |x: &f64| *x > 1e9);
    let alone = Tester::new(&fresh_name(), |seed| noise(seed, 20, (0, 0.0))).fact(huge());
    assert_error(alone.monitor(7, steady(5)), "nothing to monitor");
    assert_says(facts_alone().fact(huge()).monitor(7, steady(5)).unwrap(), "were not judged");
    assert_error(facts_alone().monitor(7, steady(0)), "nothing but its start");

    let home = Home::new();
    let observing = Tester::new(&fresh_name(), |seed| noise(seed, 20, (0, 0.0)))
        .track(value("x", |x: &f64| *x))
        .observe(std_devs("x", 6.0))
        .baseline(home.baseline());
    assert_eq!(observing.record().unwrap().reason, Reason::Recorded);
    assert_eq!(observing.monitor(7, steady(200)).unwrap().reason, Reason::Incomplete);
}

#[test]
fn a_schedule_may_reach_past_the_steps_of_the_test() {
    let late = always("late", |_: &f64| false).at(Schedule::steps([300]));
    let verdict = facts_alone().fact(late).monitor(7, noise(7, 500, (0, 0.0))).unwrap();
    assert_eq!(verdict.broken[0].first.step, 300);
}

#[test]
fn one_file_keeps_the_violations_of_every_monitored_run() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("violations.jsonl");
    std::fs::write(&path, "stale\n").unwrap();
    let tester = facts_alone().handler(JsonLines::new(&path));
    for seed in [1, 2] {
        assert_eq!(tester.monitor(seed, noise(seed, 5, (5, 99.0))).unwrap().signal, Signal::Red);
    }
    let seed = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["seed"].clone();
    let text = std::fs::read_to_string(path).unwrap();
    assert_eq!(Vec::from_iter(text.lines().map(seed)), [1, 2]);
}
