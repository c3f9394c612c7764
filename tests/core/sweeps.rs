use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use simwarden::evidence::Count;
use simwarden::prelude::*;
use simwarden::{Reason, RunId};

use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Kind {
    Ant,
    Bee,
    Wasp,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Params {
    a: f64,
    b: f64,
    agents: u32,
    wraps: bool,
    kind: Kind,
}

const DEFAULTS: Params = Params { a: 0.5, b: 0.5, agents: 50, wraps: false, kind: Kind::Ant };

fn square() -> Sweep<Params> {
    Sweep::new(DEFAULTS).real("a", 0.0..=1.0).real("b", 0.0..=1.0)
}

fn everything() -> Sweep<Params> {
    square()
        .size("agents", 1..=100)
        .flag("wraps")
        .choice("kind", [Kind::Ant, Kind::Bee, Kind::Wasp])
}

type Model = Toy<f64>;

fn swept(
    sweep: Sweep<Params>,
    draw: impl Fn(&Params, &mut Model) -> f64 + Copy + Send + Sync + 'static,
) -> Tester<Model> {
    let build = move |&params: &Params, seed| {
        Toy::new(seed, 0.0, move |toy| toy.state = draw(&params, toy))
    };
    Tester::sweep(&fresh_name(), sweep, build).steps(4)
}

fn tracked(tester: Tester<Model>) -> Tester<Model> {
    tester.track(value("x", |toy: &Model| toy.state).at(Schedule::range(1..)))
}

fn bounded(tester: Tester<Model>) -> Tester<Model> {
    tester.fact(within("bounded", |toy: &Model| toy.state, ..1.0))
}

fn ids(sweep: Sweep<Params>, replicates: usize) -> Vec<RunId> {
    bounded(swept(sweep, |_, _| 0.0))
        .runs(replicates)
        .make_runs()
        .unwrap()
        .into_iter()
        .map(|run| run.id)
        .collect()
}

fn number(id: &RunId, name: &str) -> f64 {
    id.params.get(name).unwrap().as_f64().unwrap()
}

/// Strongly shaped by the parameters, in both centre and spread.
fn healthy(params: &Params, toy: &mut Model, burned: usize) -> f64 {
    50.0 * params.a * params.a + 20.0 * params.b + (0.5 + params.b) * burn(toy, burned).normal()
}

fn in_corner(params: &Params) -> f64 {
    f64::from(params.a > 0.85 && params.b < 0.15)
}

#[test]
fn designs_have_their_shapes() {
    assert_eq!(ids(everything().grid(3), 2).len(), 3 * 3 * 3 * 2 * 3 * 2);
    assert_eq!(
        ids(Sweep::new(DEFAULTS).list([DEFAULTS, DEFAULTS, Params { a: 2.0, ..DEFAULTS }]), 1)
            .len(),
        2
    );
    assert_eq!(ids(Sweep::new(DEFAULTS).flag("wraps").random(50), 1).len(), 2);
    for sweep in [square().latin_hypercube(64), square().sobol(64)] {
        let slices: HashSet<u32> =
            ids(sweep, 1).iter().map(|id| (64.0 * number(id, "b")) as u32).collect();
        assert_eq!(slices.len(), 64);
    }
    let logs = ids(Sweep::new(DEFAULTS).log("a", 1e-3..=1e3).grid(4), 1);
    assert_eq!(Vec::from_iter(logs.iter().map(|id| number(id, "a"))), [0.001, 0.1, 10.0, 1000.0]);
    let valid = ids(square().filter(|params| params.a < params.b).random(100), 1);
    assert!(valid.len() == 100 && valid.iter().all(|id| number(id, "a") < number(id, "b")));
}

#[test]
fn adding_points_or_replicates_leaves_other_seeds_alone() {
    for (small, large) in [
        (everything().random(20), everything().random(50)),
        (square().sobol(20), square().sobol(50)),
        (square().grid(3), square().grid(5)),
    ] {
        let large: HashSet<RunId> = ids(large, 3).into_iter().collect();
        assert!(ids(small, 2).iter().all(|id| large.contains(id)));
    }
}

#[test]
fn a_mistaken_sweep_is_an_error() {
    let run = |sweep| bounded(swept(sweep, |_, _| 0.0)).run();
    assert_error(run(square().real("c", 0.0..=1.0)), "there is: a, agents, b, kind, wraps");
    assert_error(run(square().real("agents", 0.5..=1.5)), "`agents` cannot be 0.5");
    assert_error(run(square().real("a", 0.0..=2.0)), "two axes for `a`");
    assert_error(run(Sweep::new(DEFAULTS).log("a", 0.0..=1.0)), "must start above 0");
    assert_error(run(square().filter(|_| false).grid(3)), "no valid point");
    assert_error(run(Sweep::new(DEFAULTS)), "either axes, or a list");
    assert_error(run(square().grid(100_000)), "limit");
}

#[test]
fn failures_are_described_shrunk_and_replayed() {
    let fault = |params: &Params, toy: &mut Model| {
        let is_exposed = params.a > 0.7 && params.kind != Kind::Ant && params.agents >= 7;
        2.0 * f64::from(is_exposed && toy.stream.chance(0.4))
    };
    let tester = bounded(swept(everything().sobol(600), fault));
    let verdict = tester.run().unwrap();
    let region = verdict.region.as_ref().unwrap();
    assert_says(region, "a >= 0.7");
    assert_says(region, r#"kind is one of ["#);
    assert!(
        region.fresh_inside.unwrap().hits >= 28 && region.fresh_outside.unwrap().hits <= 2,
        "{region}"
    );

    let shrunk = verdict.shrunk.as_ref().unwrap();
    assert_eq!(shrunk.off_default, ["a", "agents", "kind"]);
    assert_eq!((number(&shrunk.run, "agents"), shrunk.step), (7.0, 1));
    assert!((0.7..0.72).contains(&number(&shrunk.run, "a")));
    assert_eq!(tester.replay(shrunk.run.clone()).unwrap().broken[0].first.step, 1);
    let first = &verdict.broken[0].first;
    assert_eq!(tester.replay(first.run.seed.unwrap()).unwrap().broken[0].first, *first);
}

#[test]
fn failures_by_chance_get_no_region() {
    let verdict = bounded(swept(everything().sobol(400), |_, toy| 1.005 * toy.stream.uniform()))
        .run()
        .unwrap();
    assert_eq!((verdict.reason, verdict.region), (Reason::FactBroken, None));
}

#[test]
fn a_change_in_a_corner_is_found_with_or_without_the_stream_moving() {
    let home = Home::new();
    let sweep = || square().sobol(600);
    let test = |tester| tracked(tester).baseline(home.baseline());
    let _ = test(swept(sweep(), |params, toy| healthy(params, toy, 0))).record().unwrap();
    assert_eq!(
        test(swept(sweep(), |params, toy| healthy(params, toy, 1))).run().unwrap().signal,
        Signal::Green
    );

    let slight =
        test(swept(sweep(), |params, toy| healthy(params, toy, 0) + 0.01 * in_corner(params)))
            .run()
            .unwrap();
    assert_eq!(slight.reason, Reason::Unproved, "{slight}");
    assert_says(slight.region.unwrap(), "a >= 0.85");
    let moved =
        test(swept(sweep(), |params, toy| healthy(params, toy, 1) + 1.5 * in_corner(params)))
            .run()
            .unwrap();
    assert_eq!(moved.reason, Reason::Changed, "{moved}");
}

#[test]
fn normal_is_predicted_at_points_never_visited() {
    let home = Home::new();
    let test = |tester| tracked(tester).runs(1).baseline(home.baseline());
    let _ =
        test(swept(square().sobol(400), |params, toy| healthy(params, toy, 0))).record().unwrap();
    let more =
        test(swept(square().sobol(1400), |params, toy| healthy(params, toy, 0))).run().unwrap();
    assert!(more.signal == Signal::Green && more.suspects.len() <= 25, "{more}");

    // Well inside the range of all runs, and far from normal for its parameters.
    let pocket = |params: &Params, toy: &mut Model| {
        healthy(params, toy, 0) + 25.0 * f64::from((params.a - 0.3).hypot(params.b - 0.3) < 0.02)
    };
    let odd = test(swept(square().sobol(1400), pocket)).run().unwrap();
    assert_eq!(
        (odd.reason, odd.suspects[0].repeats),
        (Reason::OddRuns, Some(Count { hits: 8, of: 8 })),
        "{odd}"
    );
    assert!((odd.suspects[0].oddities[0].expected - 10.5).abs() < 3.0, "{odd}");

    let wider = Sweep::new(DEFAULTS).real("a", 0.0..=2.0).real("b", 0.0..=1.0).latin_hypercube(100);
    let outside = test(swept(wider, |params, toy| healthy(params, toy, 0))).run().unwrap();
    assert_eq!(outside.reason, Reason::OutsideRange, "{outside}");
}

#[test]
fn with_no_baseline_runs_are_ranked_among_their_neighbours() {
    let pocket = |params: &Params, toy: &mut Model| {
        healthy(params, toy, 0) + 20.0 * f64::from((params.a - 0.3).hypot(params.b - 0.3) < 0.04)
    };
    let verdict = tracked(swept(square().sobol(1000), pocket)).without_baseline().run().unwrap();
    assert_eq!(verdict.reason, Reason::OddRuns, "{verdict}");
    assert!(
        verdict.suspects[..3].iter().all(|suspect| (number(&suspect.run, "a") - 0.3).abs() < 0.04)
    );

    let fluke = |params: &Params, toy: &mut Model| {
        healthy(params, toy, 0) + 50.0 * f64::from(toy.seed.is_multiple_of(500))
    };
    let verdict = tracked(swept(square().sobol(1000), fluke)).without_baseline().run().unwrap();
    assert_eq!(
        (verdict.reason, verdict.suspects[0].repeats.map(|repeats| repeats.hits)),
        (Reason::Ranked, Some(0)),
        "{verdict}"
    );
}

#[test]
fn a_review_answers_what_if() {
    let fault = |params: &Params, toy: &mut Model| toy.state + 0.3 * f64::from(params.a > 0.8);
    let review = bounded(swept(square().sobol(64), fault)).review().unwrap();
    assert_eq!(review.what_if("a", 0.5).unwrap(), Count { hits: 0, of: 20 });
    assert_eq!(review.what_if("wraps", true).unwrap(), Count { hits: 20, of: 20 });
    assert_eq!(review.what_if_start(|toy| toy.state = -5.0).unwrap().hits, 0);
    assert_says(review.what_if("c", 1).unwrap_err(), "there is no parameter `c`");
}

#[test]
fn a_review_makes_more_runs_and_compares_builds() {
    let rare = bounded(swept(square().sobol(64), |_, toy| 1.0002 * toy.stream.uniform()))
        .review()
        .unwrap();
    assert_eq!((rare.signal, rare.more(20_000).unwrap().signal), (Signal::Green, Signal::Red));

    let build = |slope: f64| {
        tracked(swept(square().sobol(64), move |params, toy| {
            slope * params.a + toy.stream.normal()
        }))
        .without_baseline()
    };
    let review = build(1.0).review().unwrap();
    assert_eq!(review.compare_with(&build(1.0)).unwrap().reason, Reason::Identical);
    assert_eq!(review.compare_with(&build(4.0)).unwrap().reason, Reason::Changed);
}

#[test]
fn an_attack_breaks_a_green_by_following_a_value_to_its_bound() {
    let peak = |params: &Params, toy: &mut Model| {
        1.01 - (params.a - 0.2).hypot(params.b - 0.9) + 0.001 * toy.stream.normal()
    };
    let review = bounded(swept(square().sobol(32), peak)).review().unwrap();
    assert_eq!(review.signal, Signal::Green);
    assert_eq!(review.attack(400).unwrap().reason, Reason::FactBroken);

    let sound = bounded(swept(square().sobol(32), |params, _| 0.9 * params.a))
        .review()
        .unwrap()
        .attack(100)
        .unwrap();
    assert_eq!((sound.signal, sound.runs.len()), (Signal::Green, 100));
}
