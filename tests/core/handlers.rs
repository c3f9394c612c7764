use std::sync::{Arc, Mutex};

use simwarden::handlers::{Collect, Flow, JsonLines, StopEarly};
use simwarden::observations::std_devs;
use simwarden::prelude::*;
use simwarden::{Reason, Violation, handlers};

use crate::support::*;

fn crowd(size: usize) -> Tester<Toy<Vec<u8>>> {
    let people = agents(|toy: &Toy<Vec<u8>>| &toy.state);
    toy(vec![0; size], |_| ()).steps(9).fact(people.all(always("awake", |person: &u8| *person > 0)))
}

#[test]
fn a_million_violations_read_as_a_few_lines() {
    let verdict = crowd(10_000).runs(10).run().unwrap();
    assert_says(&verdict, "awake: 1,000,000 violations in 10 runs");
    assert!(verdict.to_string().lines().count() <= 6, "{verdict}");
}

#[test]
fn collect_is_bounded_and_does_not_depend_on_threads() {
    let collected = |threads| {
        let collect = Collect::new();
        let _ = crowd(300).runs(8).threads(threads).handler(collect.clone()).run().unwrap();
        (collect.count(), collect.violations())
    };
    let (count, kept) = collected(1);
    assert_eq!((count, kept.len()), (24_000, 1000));
    assert_eq!(collected(4), (count, kept));
}

struct Clock(f64);

impl Simulation for Clock {
    fn step(&mut self) -> Outcome {
        self.0 += 0.5;
        Ok(())
    }

    fn time(&self) -> Option<f64> {
        Some(self.0)
    }
}

#[test]
fn each_state_is_prepared_before_it_is_looked_at() {
    struct Cached {
        step: u64,
        cache: Option<u64>,
    }

    impl Simulation for Cached {
        fn step(&mut self) -> Outcome {
            self.step += 1;
            Ok(())
        }

        fn prepare(&mut self) {
            self.cache = Some(self.step);
        }
    }

    Tester::new(&fresh_name(), |_| Cached { step: 0, cache: None })
        .fact(always("up to date", |model: &Cached| model.cache == Some(model.step)))
        .assert();
}

#[test]
fn the_violation_file_holds_the_whole_story() {
    let home = Home::new();
    let tester =
        Tester::new(&fresh_name(), |_| Clock(1.0)).steps(3).runs(1).snapshot(|clock| clock.0);
    let tester = tester.fact(within("early", |clock: &Clock| clock.0, ..2.0));
    let verdict = tester.handler(JsonLines::new(home.file("new/violations.jsonl"))).run().unwrap();
    let text = std::fs::read_to_string(home.file("new/violations.jsonl")).unwrap();
    let lines: Vec<Violation> =
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines[0], verdict.broken[0].first);
    assert_eq!(
        (lines[0].step, lines[0].time, lines[0].initial_state.as_deref()),
        (2, Some(2.0), Some(&1.0.into()))
    );
    assert_eq!((lines.len(), &lines[1].initial_state), (2, &None));
}

fn unlucky() -> Tester<Toy<f64>> {
    toy(1.0, |toy| toy.state = toy.stream.uniform())
        .fact(always("lucky", |toy: &Toy<f64>| toy.state > 0.01))
}

#[test]
fn stop_early_ends_at_the_first_failing_run_on_any_number_of_threads() {
    let stopped = |threads| unlucky().threads(threads).handler(StopEarly).run().unwrap();
    let (verdict, full) = (stopped(1), unlucky().run().unwrap());
    assert_eq!(verdict.runs.len(), 1 + full.runs.iter().position(|run| run.has_failed()).unwrap());
    assert_eq!((verdict.reason, verdict.broken[0].violations), (Reason::FactBroken, 1));
    assert_says(&verdict, "replay: SIMWARDEN_SEED=");
    assert_eq!(stopped(8).runs, verdict.runs);
}

#[test]
fn a_failing_seed_is_tried_first_next_time() {
    let seeds = Arc::new(Mutex::new(Vec::new()));
    let seen = seeds.clone();
    let tester = unlucky().threads(1).fact(always("logged", move |toy: &Toy<f64>| {
        seen.lock().unwrap().push(toy.seed);
        true
    }));
    let first = tester.run().unwrap();
    let failing = first.runs.iter().find(|run| run.has_failed()).unwrap().id.seed;
    assert_ne!(first.runs[0].id.seed, failing);
    seeds.lock().unwrap().clear();
    assert_eq!(tester.run().unwrap(), first);
    assert_eq!(seeds.lock().unwrap().first().copied(), failing);
}

#[test]
fn a_replay_shows_each_step_to_the_viewer() {
    let frames = Arc::new(Mutex::new(Vec::new()));
    let seen = frames.clone();
    let tester = unlucky().viewer(move |toy, step| seen.lock().unwrap().push((step, toy.state)));
    let first = tester.run().unwrap().broken.remove(0).first;
    assert!(frames.lock().unwrap().is_empty());
    assert_eq!(tester.replay(first.run.clone()).unwrap().broken[0].first, first);
    let frames = frames.lock().unwrap();
    assert_eq!(frames.len(), 11);
    assert!(frames[first.step as usize].1 <= 0.01);
}

#[test]
fn a_failing_handler_is_reported_with_seed_and_step() {
    let failing =
        unlucky().handler(handlers::from_fn(|_| Err("disk on fire".into()))).run().unwrap();
    assert_says(&failing.crashes[0].cause, "a handler failed: disk on fire");
    let panicking = unlucky().handler(handlers::from_fn(|_| panic!("oops"))).run().unwrap();
    assert_says(&panicking.crashes[0].cause, "a handler panicked at");
    assert_eq!(
        (&panicking.crashes[0].run, panicking.crashes[0].step),
        (&failing.crashes[0].run, failing.crashes[0].step)
    );
    assert_eq!(panicking.runs.len(), 60);
}

#[test]
fn a_test_that_a_handler_stopped_is_not_green() {
    let home = Home::new();
    let tester = || home.noise(0.0, 0).observe(std_devs("x", 2.0));
    let _ = tester().record().unwrap();
    assert_eq!(
        tester().handler(handlers::from_fn(|_| Ok(Flow::Stop))).run().unwrap().reason,
        Reason::Incomplete
    );
}
