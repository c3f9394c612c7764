//! What the default number of runs must catch, and what it must let through.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use simwarden::prelude::*;
use simwarden::record::Baseline;
use simwarden::{Reason, Verdict};

use crate::support::*;

/// The next value, given the last one, the run's stream and its luck from 0 to 1.
type Rule = fn(f64, &mut Stream, f64) -> f64;
type Point = BTreeMap<String, f64>;

const HEALTHY: Rule = |_, stream, _| 20.0 + stream.normal();

fn model(seed: u64, stream: &str, rule: Rule) -> Toy<f64> {
    let mut stream = Stream::new(seed, stream);
    let luck = stream.uniform();
    let mut toy =
        Toy::new(seed, -1.0, move |toy| toy.state = rule(toy.state, &mut toy.stream, luck));
    toy.stream = stream;
    toy
}

fn at_one_point(home: &Home, stream: &'static str, rule: Rule) -> Tester<Toy<f64>> {
    Tester::new(&fresh_name(), move |seed| model(seed, stream, rule))
        .steps(3)
        .track(value("x", |toy: &Toy<f64>| toy.state).at(Schedule::range(1..)))
        .baseline(home.baseline())
}

/// The parameter is added to what is tracked.
fn in_a_sweep(home: &Home, stream: &'static str, rule: Rule) -> Tester<Toy<f64>> {
    let sweep = Sweep::new(Point::from([("level".to_owned(), 0.0)])).real("level", 0.0..=100.0);
    let build = move |point: &Point, seed| {
        let mut toy = model(seed, stream, rule);
        toy.seed = point["level"] as u64;
        toy
    };
    Tester::sweep(&fresh_name(), sweep.sobol(32), build)
        .steps(3)
        .track(value("x", |toy: &Toy<f64>| toy.state + toy.seed as f64).at(Schedule::range(1..)))
        .baseline(home.baseline())
}

type Design = fn(&Home, &'static str, Rule) -> Tester<Toy<f64>>;

fn checked(design: Design, approved: Rule, edited: Rule, stream: &'static str) -> Verdict {
    let home = Home::new();
    assert_eq!(design(&home, "kept", approved).record().unwrap().reason, Reason::Recorded);
    design(&home, stream, edited).run().unwrap()
}

const TOO_LARGE: Rule =
    |x, stream, luck| HEALTHY(x, stream, luck) * if luck < 0.1 { 1000.0 } else { 1.0 };
const MISSING: Rule =
    |x, stream, luck| HEALTHY(x, stream, luck) * if luck < 0.15 { f64::NAN } else { 1.0 };
const COLLAPSING: Rule = |x, stream, luck| HEALTHY(x, stream, luck) * f64::from(luck >= 0.1);

#[test]
fn a_fault_in_a_tenth_of_the_runs_is_red_with_the_stream_kept_or_moved() {
    for (approved, edited) in [(HEALTHY, TOO_LARGE), (HEALTHY, MISSING), (COLLAPSING, HEALTHY)] {
        for stream in ["kept", "moved"] {
            let verdict = checked(at_one_point, approved, edited, stream);
            assert_eq!(verdict.reason, Reason::Changed, "{verdict}");
        }
    }
}

#[test]
fn with_no_more_runs_to_be_had_wild_runs_still_fail_and_are_all_counted() {
    let home = Home::new();
    let _ = at_one_point(&home, "kept", HEALTHY).runs(60).record().unwrap();
    for edited in [TOO_LARGE, MISSING] {
        let verdict = at_one_point(&home, "moved", edited).runs(60).run().unwrap();
        assert!(!verdict.passes() && verdict.run_count == 60, "{verdict}");
        let is_wild = |run: &&simwarden::record::RunRecord| {
            run.get("x", simwarden::record::Statistic::Mean).is_none_or(|mean| mean > 1000.0)
        };
        let far = verdict.suspects.iter().filter(|suspect| suspect.is_far).count();
        assert_eq!(far, verdict.runs.iter().filter(is_wild).count(), "{verdict}");
    }
}

#[test]
fn outcomes_that_are_renumbered_or_lagged_pass() {
    let rewrites: [[Rule; 2]; 3] = [
        [
            |_, stream, _| stream.below(10) as f64,
            |_, stream, _| ((stream.below(10) + 1) % 10) as f64,
        ],
        [|_, _, luck| (12.0 * luck).floor(), |_, _, luck| ((12.0 * luck).floor() + 1.0) % 12.0],
        [
            |x, stream, _| (x + 2.0) * f64::from(!stream.chance(0.1)),
            |x, stream, _| {
                // One more draw at the start.
                if x == -1.0 {
                    stream.bits();
                }
                (x + 2.0) * f64::from(!stream.chance(0.1))
            },
        ],
    ];
    for design in [at_one_point as Design, in_a_sweep] {
        for [approved, edited] in rewrites {
            let verdict = checked(design, approved, edited, "kept");
            assert_eq!(verdict.signal, Signal::Green, "{verdict}");
        }
    }
}

#[test]
fn single_precision_made_double_passes_in_a_sweep() {
    let verdict = checked(
        in_a_sweep,
        |x, stream, _| f64::from(x as f32 * 0.99 + 0.1 + stream.uniform() as f32),
        |x, stream, _| x * 0.99 + 0.1 + stream.uniform(),
        "kept",
    );
    assert_eq!(verdict.signal, Signal::Green, "{verdict}");
}

#[test]
fn a_balance_that_is_zero_but_for_rounding_may_be_summed_in_any_order() {
    let home = Home::new();
    let balance = |is_reversed: bool| {
        let parts = |toy: &Toy<f64>| {
            let mut stream = toy.stream.clone();
            std::array::from_fn::<_, 16, _>(|_| 100.0 * stream.uniform())
        };
        at_one_point(&home, "kept", HEALTHY).track(value("balance", move |toy: &Toy<f64>| {
            let parts = parts(toy);
            let total: f64 = match is_reversed {
                true => parts.chunks(4).map(|four| four.iter().sum::<f64>()).sum(),
                false => parts.iter().sum(),
            };
            parts.iter().rfold(total, |left, part| left - part).abs()
        }))
    };
    let _ = balance(false).record().unwrap();
    let verdict = balance(true).run().unwrap();
    assert_eq!(verdict.signal, Signal::Green, "{verdict}");
}

#[test]
fn a_check_goes_only_as_deep_as_it_must_and_says_how_many_runs_it_made() {
    let (home, made) = (Home::new(), Arc::new(AtomicUsize::new(0)));
    let counted = |stream, rule| {
        let made = made.clone();
        made.store(0, Relaxed);
        let count =
            move |toy: &Toy<f64>| made.fetch_add(usize::from(toy.step == 1), Relaxed) < usize::MAX;
        at_one_point(&home, stream, rule).fact(always("counted", count))
    };
    let recorded = counted("kept", HEALTHY).record().unwrap();
    let approved = Baseline::load(home.baseline()).unwrap();
    assert_eq!((approved.runs.len(), approved.run_count(), recorded.run_count), (60, 3840, 3840));

    let same = counted("kept", HEALTHY).run().unwrap();
    assert_eq!((same.reason, same.run_count, made.load(Relaxed)), (Reason::Identical, 60, 60));
    let moved = counted("moved", HEALTHY).run().unwrap();
    assert_eq!((moved.signal, moved.run_count, made.load(Relaxed)), (Signal::Green, 3840, 3840));
    assert_says(&moved, "3,840 runs");
    assert_says(&moved, "recording again makes checks quick again");
    let capped = counted("moved", HEALTHY).runs(20).run().unwrap();
    assert_eq!((capped.run_count, made.load(Relaxed)), (20, 20));
}

#[test]
fn an_update_keeps_the_depth_however_slow_the_machine() {
    let (home, is_slow) = (Home::new(), Arc::new(AtomicBool::new(false)));
    let dawdles = is_slow.clone();
    let tester =
        at_one_point(&home, "kept", HEALTHY).fact(always("dawdles", move |_: &Toy<f64>| {
            if dawdles.swap(false, Relaxed) {
                std::thread::sleep(std::time::Duration::from_millis(400));
            }
            true
        }));
    let _ = tester.record().unwrap();
    let first = std::fs::read(home.baseline()).unwrap();
    is_slow.store(true, Relaxed);
    let _ = tester.record().unwrap();
    assert!(first == std::fs::read(home.baseline()).unwrap());
}

#[test]
fn a_fact_that_breaks_only_deep_in_a_recording_stops_it_and_is_replayable() {
    let home = Home::new();
    let tester = at_one_point(&home, "kept", |_, _, luck| luck)
        .fact(always("not that unlucky", |toy: &Toy<f64>| toy.state.abs() > 0.001));
    assert_eq!(tester.clone().runs(60).without_baseline().run().unwrap().broken, []);
    let verdict = tester.record().unwrap();
    assert!(verdict.signal == Signal::Red && !home.baseline().exists(), "{verdict}");
    assert_eq!(tester.replay(verdict.broken[0].first.run.clone()).unwrap().signal, Signal::Red);
}

#[test]
fn amber_fails_unless_the_test_is_lenient() {
    let home = Home::new();
    let _ = at_one_point(&home, "kept", HEALTHY).runs(60).record().unwrap();
    let nudged =
        at_one_point(&home, "kept", |x, stream, luck| HEALTHY(x, stream, luck) + 0.01).runs(60);
    let verdict = nudged.run().unwrap();
    assert_eq!((verdict.reason, verdict.passes()), (Reason::Unproved, false), "{verdict}");
    assert!(nudged.lenient().run().unwrap().passes());
}

#[test]
fn a_blunt_green_says_so_in_its_headline() {
    let (home, wild): (_, Rule) = (Home::new(), |_, _, luck| (1.0 - luck).ln().powi(4));
    let _ = at_one_point(&home, "kept", wild).runs(12).record().unwrap();
    let text = at_one_point(&home, "moved", wild).runs(12).lenient().run().unwrap().to_string();
    assert_says(&text, "no change shown, but");
    assert!(!text.contains("same behaviour"), "{text}");
}

#[test]
fn a_jump_back_to_a_run_that_never_varies_is_still_seen_in_a_sweep_of_single_runs() {
    let home = Home::new();
    // The state starts at -1, so month 0 leaves it as it was.
    let [approved, renumbered]: [Rule; 2] = [
        |_, _, luck| (12.0 * luck).floor() - 1.0,
        |_, _, luck| ((12.0 * luck).floor() + 1.0) % 12.0 - 1.0,
    ];
    let tester = |rule| {
        in_a_sweep(&home, "kept", rule).runs(3).track(value("month", |toy: &Toy<f64>| toy.state))
    };
    let _ = tester(approved).record().unwrap();
    let verdict = tester(renumbered).run().unwrap();
    assert_eq!(verdict.signal, Signal::Green, "{verdict}");
}
