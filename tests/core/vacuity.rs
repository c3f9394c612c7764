//! Tests that could never have failed are errors.

use simwarden::events::{Event, Events};
use simwarden::prelude::*;
use simwarden::{Expectation, Reason, Relation};

use crate::support::*;

fn noise() -> Tester<Toy<f64>> {
    toy(0.0, |toy| toy.state = toy.stream.normal())
}

fn x() -> impl Tracker<Toy<f64>> {
    value("x", |toy: &Toy<f64>| toy.state)
}

#[test]
fn a_check_that_sees_only_the_start_is_an_error() {
    let still = || always("still", |toy: &Toy<f64>| toy.state == 0.0);
    assert_error(noise().until(|_| true).fact(still()).run(), "saw nothing but the start");
    let sparse = noise().until(|toy| toy.step == 4).fact(still().at(Schedule::every(5)));
    assert_error(sparse.run(), "next due at step 5, and every run ended by step 4");
    assert_eq!(noise().steps(0).fact(still()).run().unwrap().signal, Signal::Green);
    assert_eq!(noise().fact(still().at(Schedule::start())).run().unwrap().signal, Signal::Green);
}

#[test]
fn a_deadline_that_no_run_lasts_to_is_an_error() {
    let log = Events::so_far(|toy: &Toy<Vec<()>>| &toy.state, |()| Event::new("report"));
    let tester = |steps| {
        toy(vec![], |toy| toy.state.push(())).fact(log.then_within(
            "answered",
            steps,
            |_| true,
            |_, _| true,
        ))
    };
    assert_eq!(tester(9).run().unwrap().signal, Signal::Green);
    assert_error(tester(10).run(), "had nothing to check");
}

#[test]
fn one_metric_name_cannot_come_from_two_trackers() {
    let home = Home::new();
    let tester = |name| {
        noise()
            .track(value("pair", |toy: &Toy<f64>| (toy.state, 1.0)))
            .track(value(name, |_: &Toy<f64>| 2.0))
            .baseline(home.baseline())
    };
    assert_error(tester("pair.0").record(), "two trackers make a metric called `pair.0`");
    assert_eq!(tester("pair.sum").record().unwrap().reason, Reason::Recorded);
}

#[test]
fn a_claim_to_be_deterministic_is_checked_with_no_baseline_too() {
    let up = Relation::start("up", |toy: &mut Toy<f64>| toy.state = 1.0).larger("x");
    let walk = toy(0.0, |toy| toy.state += toy.stream.normal()).track(x());
    assert_error(walk.deterministic().relation(up).run(), "declared deterministic");
}

#[test]
fn more_runs_decide_the_claims_again_and_make_no_green_of_a_ranking() {
    let review = |known| {
        noise()
            .track(x())
            .expect(Expectation::mean("x", known, Tolerance::Absolute(0.2)))
            .review()
            .unwrap()
    };
    assert_eq!(review(5.0).more(60).unwrap().reason, Reason::ClaimFailed);
    let (right, evidence) =
        (review(0.0), |verdict: &simwarden::Verdict| verdict.claims[0].evidence.clone());
    let again = right.more(60).unwrap();
    assert_eq!(again.signal, Signal::Green);
    assert_ne!(evidence(&again), evidence(&right));

    let ranked = noise().track(x()).without_baseline().review().unwrap();
    assert_eq!(ranked.more(60).unwrap().signal, Signal::Amber);
}

#[test]
fn a_judge_holds_finished_runs_to_what_a_tester_would() {
    let tracked = || {
        toy(0.0, |toy| toy.state = toy.stream.normal())
            .track(value("x", |toy: &Toy<f64>| toy.state))
    };
    let baseline = simwarden::record::Baseline::new(tracked().make_runs().unwrap());
    let judged = |tester: Tester<Toy<f64>>| {
        simwarden::Judge::new().compare("test", &baseline, tester.make_runs().unwrap())
    };
    let unmet = tracked().fact(sometimes("huge", |toy: &Toy<f64>| toy.state > 1e9));
    assert_eq!(judged(unmet).unwrap().signal, Signal::Red);
    let late = always("late", |_: &Toy<f64>| false).at(Schedule::range(8..));
    assert_error(judged(tracked().until(|toy| toy.step == 3).fact(late)), "had nothing to check");
}

#[test]
fn a_sweep_whose_seed_seldom_matters_is_not_said_to_ignore_it() {
    type Point = std::collections::BTreeMap<String, f64>;
    for seeds in 0..20 {
        let sweep = Sweep::new(Point::from([("risk".to_owned(), 0.1)])).real("risk", 0.05..=0.15);
        let build = |point: &Point, seed| {
            let risk = point["risk"];
            Toy::new(seed, 0.0, move |toy| toy.state = f64::from(toy.stream.chance(risk)))
        };
        let (home, tester) = (Home::new(), Tester::sweep(&fresh_name(), sweep.sobol(16), build));
        let tester = tester.steps(1).runs(1).seed_set(seeds).track(x()).baseline(home.baseline());
        assert_eq!(tester.record().unwrap().reason, Reason::Recorded);
    }
}
