//! Closures, and engines that own their loop.

use serde::{Deserialize, Serialize};
use simwarden::adapter::{Driver, Monitor};
use simwarden::adapter::{pushed, stepped, try_stepped};
use simwarden::handlers::StopEarly;
use simwarden::prelude::*;
use simwarden::record::{End, RunRecord};
use simwarden::{Reason, Relation, Tolerance};

use crate::support::{Home, assert_says, fresh_name, mean};
use crate::{cause, history};

struct Walk {
    stream: Stream,
    x: f64,
    drift: f64,
}

impl Walk {
    fn new(seed: u64, drift: f64) -> Self {
        Self { stream: Stream::new(seed, "walk"), x: 0.0, drift }
    }

    fn advance(&mut self) {
        self.x += self.drift + self.stream.normal();
    }
}

impl Simulation for Walk {
    fn step(&mut self) -> Outcome {
        self.advance();
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.x.abs() > 4.0
    }
}

/// The walk in an engine that runs on a thread of its own.
fn engine(mut walk: Walk) -> impl Driver<State = Walk> {
    pushed(move |mut monitor| {
        let run = move || {
            monitor.start(&mut walk);
            while monitor.observe(&walk) && !walk.is_over() {
                walk.advance();
            }
            monitor.finish(&walk);
        };
        std::thread::spawn(run).join().map_err(|_| "the engine panicked".into())
    })
}

fn x(walk: &Walk) -> f64 {
    walk.x
}

fn counting(run: impl Fn(Monitor<u32>) -> Outcome + Copy + Send + Sync + 'static) -> Tester<u32> {
    Tester::new(&fresh_name(), move |_| pushed(run)).steps(10).runs(1)
}

fn first_run<S: 'static>(tester: Tester<S>) -> RunRecord {
    tester.runs(1).make_runs().unwrap().remove(0)
}

fn count_to_three(mut monitor: Monitor<u32>) -> Outcome {
    (0..=3).for_each(|count| _ = monitor.observe(&count));
    Ok(())
}

#[test]
fn every_way_of_driving_gives_the_same_records() {
    let records = |tester: Tester<Walk>| {
        let tester = tester
            .steps(20)
            .track(value("x", x))
            .track(value("last", x).at(Schedule::end()))
            .fact(within("near", x, -3.0..3.0))
            .fact(within("ends near", x, -1.0..1.0).at(Schedule::end()))
            .fact(eventually("goes right", 30, |walk: &Walk| walk.x > 2.0));
        tester.make_runs().unwrap()
    };
    let looped = records(Tester::new("walk", |seed| Walk::new(seed, 0.0)));
    assert!([End::Over, End::Completed].iter().all(|end| looped.iter().any(|run| run.end == *end)));
    assert_eq!(records(Tester::new("walk", |seed| engine(Walk::new(seed, 0.0)))), looped);
    let closure = Tester::new("walk", |seed| stepped(Walk::new(seed, 0.0), Walk::advance));
    assert_eq!(records(closure.until(Walk::is_over)), looped);
}

#[test]
fn an_engine_gets_baselines_relations_and_replay() {
    let home = Home::new();
    let tester = |drift| {
        Tester::new(&fresh_name(), move |seed| engine(Walk::new(seed, drift)))
            .steps(10)
            .track(value("x", x))
    };
    let approved = |drift| tester(drift).baseline(home.baseline());
    assert_eq!(approved(0.0).record().unwrap().reason, Reason::Recorded);
    assert_eq!(approved(0.0).run().unwrap().reason, Reason::Identical);
    let changed = approved(0.2).run().unwrap();
    assert_eq!(changed.reason, Reason::Changed);
    let replayed = approved(0.2).replay(changed.clearest_run.unwrap()).unwrap();
    assert_eq!(replayed.reason, Reason::RunDiffers);

    let wind = || Relation::start("wind", |walk: &mut Walk| walk.drift = 0.3);
    assert_eq!(tester(0.0).relation(wind().larger("x")).run().unwrap().signal, Signal::Green);
    assert_eq!(tester(0.0).relation(wind().smaller("x")).run().unwrap().signal, Signal::Red);
}

#[test]
fn a_failure_in_an_engine_is_shrunk() {
    #[derive(PartialEq, Serialize, Deserialize)]
    struct Params {
        size: u32,
    }
    let sweep = Sweep::new(Params { size: 50 }).size("size", 1..=100).sobol(16);
    let run = |&Params { size }: &Params, _| {
        pushed(move |mut monitor| {
            monitor.observe(&size);
            Ok(())
        })
    };
    let tester = Tester::sweep(&fresh_name(), sweep, run).fact(always("small", |n: &u32| *n < 17));
    assert_eq!(tester.run().unwrap().shrunk.unwrap().run.params.get("size"), Some(17.into()));
}

#[test]
fn a_halved_time_step_shows_every_second_state_and_the_last() {
    let clock = |end: f64| {
        let run = move |_| {
            pushed(move |mut monitor| {
                let mut clock = [0.0, 1.0];
                monitor.start(&mut clock);
                while monitor.observe(&clock) && clock[0] < end {
                    clock[0] += clock[1];
                }
                monitor.finish(&clock);
                Ok(())
            })
        };
        let halved = Relation::halve_time_step(|clock: &mut [f64; 2]| clock[1] = 0.5);
        Tester::new(&fresh_name(), run)
            .deterministic()
            .track(value("time", |clock: &[f64; 2]| clock[0]).at(Schedule::end()))
            .relation(halved.equivalent(Tolerance::Absolute(0.1)))
    };
    assert_eq!(clock(1000.0).run().unwrap().signal, Signal::Green);
    // It ends at 4 with whole steps, and at 3.5 with halves.
    assert_says(clock(3.5).run().unwrap(), "differs from its twin by -0.5");
}

#[test]
fn a_changed_start_is_never_silently_dropped() {
    let relation = Relation::start("more", |count: &mut u32| *count += 1).exactly_equal();
    let tester = counting(count_to_three).track(value("count", |count: &u32| *count));
    let verdict = tester.deterministic().relation(relation).run().unwrap();
    assert_eq!(verdict.signal, Signal::Red);
    assert_says(verdict, "monitor.start(&mut state)");
}

#[test]
fn states_after_the_end_are_ignored() {
    let deaf = |mut monitor: Monitor<u32>| {
        let answers = Vec::from_iter((0..20).map(|count| monitor.observe(&count)));
        assert_eq!(answers.iter().filter(|&&goes_on| goes_on).count(), 10);
        Ok(())
    };
    assert_eq!(history(counting(deaf), 0, |count| *count), (End::Completed, (0..=10).collect()));
    let stopped = counting(count_to_three).fact(always("small", |n: &u32| *n < 2));
    let run = stopped.handler(StopEarly).run().unwrap().runs.remove(0);
    assert_eq!((run.end, run.steps, run.checks[0].violations), (End::Stopped, 2, 1));
}

#[test]
fn a_dropped_monitor_ends_the_run_unless_the_last_state_is_needed() {
    let run = first_run(counting(count_to_three).fact(eventually("5", 9, |n: &u32| *n == 5)));
    assert_eq!((&run.end, run.steps, run.checks[0].violations), (&End::Over, 3, 1));
    let last = value("last", |count: &u32| *count).at(Schedule::end());
    assert_says(cause(&first_run(counting(count_to_three).track(last)).end), "monitor.finish(");
}

#[test]
fn an_engine_that_misuses_the_monitor_is_red() {
    let end = |tester: Tester<u32>| first_run(tester.fact(always("even", |n: &u32| 6 / n > 0))).end;
    assert_says(cause(&end(counting(|_| Ok(())))), "without showing the monitor any state");
    let keeps = |monitor| {
        std::mem::forget(monitor);
        Ok(())
    };
    assert_says(cause(&end(counting(keeps))), "kept the monitor");
    let swallows = |mut monitor: Monitor<u32>| {
        _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| monitor.observe(&0)));
        monitor.observe(&1);
        Ok(())
    };
    assert_says(cause(&end(counting(swallows))), "check `even` panicked");
}

#[test]
fn a_failing_closure_names_its_step() {
    let step = |left: &mut u32| {
        *left = left.checked_sub(1).ok_or("nothing left")?;
        Ok(())
    };
    let tester = Tester::new(&fresh_name(), move |_| try_stepped(2, step));
    let run = first_run(tester.track(value("left", |left: &u32| *left)));
    assert_eq!((cause(&run.end), run.steps), ("the model failed: nothing left", 3));
    assert_eq!(mean(&run, "left"), 1.0);
}

#[test]
fn events_are_sampled_on_a_grid_of_model_time() {
    let events = |mut monitor: Monitor<u32>| {
        let times = [0.0, 0.2, 0.3, 1.0, 2.2, f64::INFINITY];
        for (happened, time) in (0..).zip(times) {
            assert_eq!(monitor.sample_before(time, 0.5, &happened), time.is_finite());
        }
        Ok(())
    };
    assert_eq!(
        history(counting(events).steps(7), 0, |n| *n),
        (End::Completed, vec![1, 3, 4, 4, 4, 5, 5, 5])
    );
    let verdict = counting(events).fact(always("few", |n: &u32| *n < 4)).run().unwrap();
    assert_eq!((verdict.broken[0].first.step, verdict.broken[0].first.time), (2, Some(1.0)));
    // A monitored run has no last step to go on to.
    let monitored = counting(events).fact(always("any", |_: &u32| true)).monitor(0, pushed(events));
    assert_eq!(monitored.unwrap().runs[0].steps, 5);
}
