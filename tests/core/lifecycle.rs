//! Editing a test, reviewing a change and approving only that.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use simwarden::evidence::Standing::{self, *};
use simwarden::observations::std_devs;
use simwarden::prelude::*;
use simwarden::record::Baseline;
use simwarden::{Judge, Reason, Verdict};

use crate::support::*;

type Three = Toy<[f64; 3]>;

/// Three numbers that grow with the step, each with noise and a shift of its own.
fn model(home: &Home, shifts: [f64; 3], burned: usize) -> Tester<Three> {
    let rule = move |toy: &mut Three| {
        toy.state = shifts.map(|shift| shift + toy.step as f64 + burn(toy, burned).normal())
    };
    toy([0.0; 3], rule).runs(40).baseline(home.baseline())
}

fn tracking(tester: Tester<Three>, names: [&str; 3]) -> Tester<Three> {
    let named = names.into_iter().enumerate().filter(|(_, name)| !name.is_empty());
    named.fold(tester, |tester, (at, name)| {
        tester.track(value(name, move |toy: &Three| toy.state[at]))
    })
}

fn abc(home: &Home, shifts: [f64; 3]) -> Tester<Three> {
    tracking(model(home, shifts, 0), ["a", "b", "c"])
}

fn approved(names: [&str; 3]) -> (Home, String) {
    let home = Home::new();
    let _ = tracking(model(&home, [0.0; 3], 0), names).record().unwrap();
    let text = text(&home);
    (home, text)
}

fn text(home: &Home) -> String {
    fs::read_to_string(home.baseline()).unwrap()
}

#[track_caller]
fn assert_account(verdict: &Verdict, reason: Reason, expected: &[(&str, Standing)]) {
    let mut account = Vec::from_iter(verdict.account.iter().map(|own| (&*own.name, own.standing)));
    account.sort();
    assert_eq!((verdict.reason, &account[..]), (reason, expected), "{verdict}");
}

/// The names in the command that a verdict offers.
fn offered(verdict: &Verdict) -> &str {
    let commands = verdict.advice.iter().map(|advice| &advice.command);
    let names = commands.filter_map(|own| own.split_once("SIMWARDEN_UPDATE=")).next().unwrap().1;
    names.split(" cargo").next().unwrap().trim_matches('\'')
}

/// The lines of `after` that `before` lacks.
fn added<'a>(before: &str, after: &'a str) -> Vec<&'a str> {
    after.lines().filter(|line| before.lines().all(|own| own != *line)).collect()
}

#[test]
fn a_new_tracker_fails_until_adopted_and_touches_only_its_lines() {
    let (home, before) = approved(["a", "b", ""]);
    let verdict = abc(&home, [0.0; 3]).run().unwrap();
    assert_account(&verdict, Reason::Incomplete, &[("a", Identical), ("b", Identical), ("c", New)]);
    assert!(!verdict.passes() && text(&home) == before);
    assert_eq!(abc(&home, [0.0; 3]).accept(offered(&verdict)).unwrap().reason, Reason::Recorded);
    assert_eq!(abc(&home, [0.0; 3]).run().unwrap().reason, Reason::Identical);
    let lost = added(&text(&home), &before).concat();
    assert!(lost.len() < 100, "{lost}");
}

#[test]
fn an_edit_hides_no_fault() {
    let (home, before) = approved(["a", "b", ""]);
    let faulty = abc(&home, [0.0, 3.0, 0.0]).lenient();
    for verdict in [faulty.run().unwrap(), faulty.accept("c").unwrap()] {
        assert_account(&verdict, Reason::Changed, &[("a", Identical), ("b", Changed), ("c", New)]);
        assert_eq!((verdict.changes.len(), offered(&verdict)), (1, "b,c"));
        let replay = faulty.replay(verdict.clearest_run.unwrap()).unwrap();
        assert_eq!((replay.reason, replay.changes.len()), (Reason::RunDiffers, 1));
    }
    assert_eq!(text(&home), before);
}

#[test]
fn adopting_keeps_the_approved_numbers_though_the_stream_has_moved() {
    let (home, _) = approved(["a", "b", ""]);
    let before = Baseline::load(home.baseline()).unwrap();
    let moved = tracking(model(&home, [0.0; 3], 1), ["a", "", "c"]);
    let verdict = moved.accept("b, c").unwrap();
    assert_account(&verdict, Reason::Recorded, &[("a", Unchanged), ("b", Gone), ("c", New)]);
    for (then, now) in before.runs.iter().zip(Baseline::load(home.baseline()).unwrap().runs) {
        assert_eq!((then.metric("a"), now.metric("b")), (now.metric("a"), None));
    }
    assert_eq!(moved.run().unwrap().reason, Reason::SameBehaviour);
}

#[test]
fn a_rename_is_known_by_its_values() {
    let (home, _) = approved(["a", "b", ""]);
    let renamed = |shift| tracking(model(&home, [0.0, shift, 0.0], 0), ["a", "z", ""]);
    let changed_too = renamed(0.01).run().unwrap();
    assert_account(&changed_too, Reason::Incomplete, &[("a", Identical), ("b", Gone), ("z", New)]);
    let verdict = renamed(0.0).run().unwrap();
    assert_account(&verdict, Reason::Incomplete, &[("a", Identical), ("z", Renamed)]);
    assert_says(&verdict, "`b` is renamed `z`");
    let _ = renamed(0.0).accept(offered(&verdict)).unwrap();
    assert_eq!(renamed(0.0).run().unwrap().reason, Reason::Identical);
}

#[test]
fn other_steps_and_seeds_are_compared_as_they_were_approved() {
    let (home, _) = approved(["a", "b", "c"]);
    let same = [("a", Identical), ("b", Identical), ("c", Identical)];
    for steps in [7, 14] {
        let expected = [&same[..], &[("steps", SetUpOtherwise)]].concat();
        let verdict = abc(&home, [0.0; 3]).steps(steps).run().unwrap();
        assert_account(&verdict, Reason::Incomplete, &expected);
        let faulty = abc(&home, [0.0, 0.0, 3.0]).steps(steps).accept("steps").unwrap();
        assert_eq!((faulty.reason, offered(&faulty)), (Reason::Changed, "c,steps"));
    }
    let reseeded = abc(&home, [0.0; 3]).seed_set(4).run().unwrap();
    assert_account(
        &reseeded,
        Reason::Incomplete,
        &[&same[..], &[("seed set", SetUpOtherwise)]].concat(),
    );
    let longer = abc(&home, [0.0; 3]).steps(14);
    let late = longer.clone().fact(always("early", |toy: &Three| toy.step < 13));
    assert_eq!(late.run().unwrap().reason, Reason::FactBroken);
    assert_eq!(longer.accept("steps").unwrap().reason, Reason::Recorded);
    assert_eq!(longer.run().unwrap().reason, Reason::Identical);
}

#[test]
fn steps_that_the_model_can_no_longer_make_are_left_out() {
    let home = Home::new();
    let ending = |last: u64, mean: f64| {
        let draw = move |toy: &mut Toy<f64>| {
            assert!(toy.step <= last, "out of input");
            mean + toy.stream.normal()
        };
        home.drawing(draw).runs(40).steps(last)
    };
    let _ = ending(20, 0.0).record().unwrap();
    let verdict = ending(6, 0.0).run().unwrap();
    assert_account(&verdict, Reason::Incomplete, &[("steps", SetUpOtherwise), ("x", Identical)]);
    assert_says(verdict, "nothing after step 4 was compared");
    assert_eq!(ending(6, 3.0).run().unwrap().reason, Reason::Changed);
}

#[test]
fn another_schedule_is_a_change_of_setup() {
    let home = Home::new();
    let sampled = |every| {
        let b = value("b", |toy: &Three| toy.state[1]).at(Schedule::every(every));
        tracking(model(&home, [0.0; 3], 0), ["a", "", ""]).track(b).observe(std_devs("b", 1.0))
    };
    let _ = sampled(1).record().unwrap();
    let verdict = sampled(5).run().unwrap();
    assert_eq!((verdict.reason, offered(&verdict)), (Reason::Incomplete, "b"), "{verdict}");
    assert!(verdict.changes.is_empty());
    let _ = sampled(5).accept("b").unwrap();
    assert_eq!(sampled(5).run().unwrap().reason, Reason::Identical);
}

#[test]
fn a_field_that_comes_is_an_edit_and_a_tracker_that_falls_silent_is_a_fault() {
    let home = Home::new();
    let fields = |names: &'static [&'static str]| {
        let read = move |toy: &Three| {
            let all = names.iter().zip(toy.state).map(|(name, own)| (name.to_string(), own.into()));
            serde_json::Value::Object(all.collect())
        };
        tracking(model(&home, [0.0; 3], 0), ["", "", "c"]).track(value("s", read))
    };
    let _ = fields(&["a"]).record().unwrap();
    let expected = [("c", Identical), ("s.a", Identical), ("s.b", New)];
    assert_account(&fields(&["a", "b"]).run().unwrap(), Reason::Incomplete, &expected);
    assert_eq!(fields(&[]).run().unwrap().reason, Reason::Changed);
    assert_eq!(fields(&["a", "b"]).accept("s").unwrap().reason, Reason::Recorded);
    assert_eq!(fields(&["a", "b"]).run().unwrap().reason, Reason::Identical);
}

#[test]
fn a_lenient_test_that_compares_nothing_does_not_pass() {
    let (home, _) = approved(["a", "", ""]);
    let other = tracking(model(&home, [0.0; 3], 0), ["", "b", ""]);
    assert_account(&other.run().unwrap(), Reason::Incomplete, &[("a", Gone), ("b", New)]);
    assert!(!other.clone().lenient().run().unwrap().passes());
    assert!(!other.time_budget(std::time::Duration::ZERO).run().unwrap().passes());
}

#[test]
fn an_approval_covers_what_it_names_and_nothing_else() {
    let (home, before) = approved(["a", "b", "c"]);
    let changed = abc(&home, [9.0, 0.3, 0.0]);
    let review = changed.account().unwrap();
    assert_eq!((review.reason, review.run_count, offered(&review)), (Reason::Changed, 40, "a,b"));
    assert!(review.report.is_some() && review.account[2].standing == Identical);
    let refused = changed.accept("a,bb").unwrap();
    assert!(!refused.passes() && text(&home) == before);
    assert_says(&refused, "does not cover: b");
    assert_says(&refused, "no metric or edit called: bb");
    let update = changed.accept("a,b").unwrap();
    assert_eq!((&update.account, &update.changes), (&review.account, &review.changes));
    assert_eq!(changed.run().unwrap().reason, Reason::Identical);
    assert_error(abc(&Home::new(), [0.0; 3]).accept("a"), "no baseline");
}

#[test]
fn an_approval_sees_as_deep_as_a_check() {
    let home = Home::new();
    let deep = |shift: f64, rare: f64, burned| {
        let draw = move |toy: &mut Toy<f64>| rare + burn(toy, burned).normal();
        home.drawing(draw).steps(2).track(value("y", move |toy: &Toy<f64>| shift + toy.step as f64))
    };
    let _ = deep(0.0, 0.0, 0).record().unwrap();
    let refused = deep(5.0, 0.15, 1).accept("y").unwrap();
    assert_account(&refused, Reason::Changed, &[("x", Changed), ("y", Changed)]);
    let longer = deep(0.0, 0.15, 1).steps(3).accept("steps").unwrap();
    assert_eq!(offered(&longer), "x,steps");
    let z = value("z", |toy: &Toy<f64>| toy.state.abs());
    assert_eq!(deep(0.0, 0.0, 0).track(z.clone()).accept("z").unwrap().reason, Reason::Recorded);
    let moved = deep(0.0, 0.0, 1).track(z).run().unwrap();
    assert_eq!((moved.reason, moved.run_count), (Reason::SameBehaviour, 3840));
}

#[test]
fn a_longer_or_shorter_life_needs_its_own_approval() {
    let home = Home::new();
    let living = |hazard: f64| {
        let draw = move |toy: &mut Toy<f64>| {
            toy.is_over = toy.stream.chance(hazard);
            toy.stream.normal()
        };
        home.drawing(draw).steps(40).runs(60)
    };
    let _ = living(0.02).record().unwrap();
    let refused = living(0.3).accept("x").unwrap();
    assert_says(&refused, "does not cover: run length");
    assert_eq!(living(0.3).accept(offered(&refused)).unwrap().reason, Reason::Recorded);
}

#[test]
fn a_run_approved_by_itself_outlives_an_adoption() {
    let (home, _) = approved(["a", "b", ""]);
    let _ = tracking(model(&home, [0.0; 3], 0), ["a", "b", ""]).approve(77).unwrap();
    let _ = abc(&home, [0.0; 3]).accept("c").unwrap();
    assert!(Baseline::load(home.baseline()).unwrap().reviewed[0].metric("c").is_some());
}

#[test]
fn recording_takes_up_the_runs_from_before_a_crash() {
    let (home, made) = (Home::new(), Arc::new(AtomicUsize::new(0)));
    let counter = made.clone();
    let draw = move |toy: &mut Toy<f64>| {
        assert!(counter.fetch_add(1, Relaxed) != 50, "killed");
        // Runs that are quicker than reading them back are not kept.
        std::thread::sleep(std::time::Duration::from_micros(50));
        toy.stream.normal()
    };
    let slow = home.drawing(draw).steps(1).runs(60);
    assert_eq!(slow.record().unwrap().reason, Reason::Crashed);
    let before = made.load(Relaxed);
    assert_says(slow.record().unwrap(), "59 runs come from an interrupted test");
    assert!(made.load(Relaxed) - before < 12);
    assert_eq!(slow.run().unwrap().reason, Reason::Identical);
}

#[test]
fn a_quick_check_stops_only_at_identical_twins() {
    let (home, _) = approved(["a", "b", "c"]);
    let quick = abc(&home, [0.0; 3]).quick().run().unwrap();
    assert_eq!((quick.reason, quick.run_count), (Reason::Identical, 5));
    assert_says(quick, "less than 45% of runs could be missed");
    assert_eq!(abc(&home, [0.0, 0.0, 3.0]).quick().run().unwrap().reason, Reason::Changed);
}

#[test]
fn a_gross_fault_fails_from_three_runs_and_from_ten_twins() {
    let home = Home::new();
    let _ = home.noise(0.0, 0).runs(60).record().unwrap();
    let verdict = |mean, burned, runs| home.noise(mean, burned).runs(runs).run().unwrap();
    assert_eq!((verdict(3.0, 0, 3).reason, verdict(3.0, 0, 3).run_count), (Reason::Changed, 3));
    assert_eq!(verdict(3.0, 0, 10).reason, Reason::Changed);
    assert_eq!(verdict(0.0, 0, 3).reason, Reason::Identical);
    assert!((1..=40).all(|burned| verdict(0.0, burned, 3).signal != Signal::Red));
    let _ = home.noise(0.0, 0).runs(10).record().unwrap();
    assert!(!verdict(3.0, 0, 10).passes() && verdict(0.0, 1, 10).passes());
}

#[test]
fn the_runs_that_a_recording_asks_for_see_the_change() {
    let home = Home::new();
    let noise = |mean, burned| home.noise(mean, burned).steps(1);
    let notes = noise(20.0, 0).runs(60).record().unwrap().notes.concat();
    let needed = notes.split("moved: x ").nth(1).unwrap().split(';').next().unwrap();
    let caught = |runs: usize| {
        let is_caught = |&trial: &u64| {
            let runs = |mean, burned| noise(mean, burned).seed_set(trial).runs(runs).make_runs();
            let baseline = Baseline::new(runs(20.0, 0).unwrap());
            Judge::new().compare("x", &baseline, runs(21.0, 1).unwrap()).unwrap().signal
                == Signal::Red
        };
        (1..=20).filter(is_caught).count()
    };
    let needed: usize = needed.parse().unwrap();
    assert!(caught(needed) >= 16 && caught(needed / 4) < 10, "{needed}");
}
