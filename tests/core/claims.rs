use std::cell::Cell;

use simwarden::prelude::*;
use simwarden::{Expectation, Reason, Relation};

use crate::support::*;

/// A position, and the drift that moves it.
type Walk = Toy<(f64, f64)>;

fn walk() -> Tester<Walk> {
    toy((0.0, 1.0), |toy| toy.state.0 += toy.state.1 + toy.stream.normal())
        .track(value("x", |walk: &Walk| walk.state.0))
}

fn drift(drift: f64) -> Relation<Walk> {
    Relation::start("drift", move |walk: &mut Walk| walk.state.1 = drift)
}

fn signal(relation: Relation<Walk>) -> Signal {
    walk().relation(relation).run().unwrap().signal
}

#[test]
fn directions_must_be_shown() {
    assert_eq!(signal(drift(1.01).larger("x")), Signal::Green);
    assert_eq!(signal(drift(1.01).smaller("x")), Signal::Red);
    assert_says(
        walk().relation(drift(1.0).larger("x")).run().unwrap(),
        "the change has no effect on any run",
    );
    let reseeded =
        Relation::start("noise", |walk: &mut Walk| walk.stream = Stream::new(walk.seed, "other"));
    assert_eq!(walk().relation(reseeded.larger("x")).run().unwrap().reason, Reason::ClaimUndecided);
}

#[test]
fn a_change_that_the_first_step_wipes_out_shows_no_direction() {
    let forgetful = || toy(0.0, |toy| toy.state = toy.stream.normal());
    let x = || value("x", |toy: &Toy<f64>| toy.state);
    let raised = || Relation::start("head start", |toy: &mut Toy<f64>| toy.state = 5.0).larger("x");
    let verdict = forgetful().track(x()).relation(raised()).run().unwrap();
    assert_eq!(verdict.signal, Signal::Red);
    assert_says(verdict, "the change has no effect on any run");

    let at_start = forgetful()
        .track(x().at(Schedule::start()))
        .track(value("later", |toy: &Toy<f64>| toy.state))
        .relation(raised());
    assert_eq!(at_start.run().unwrap().signal, Signal::Green);
}

#[test]
fn a_dip_along_an_axis_breaks_monotony() {
    let along = |drifts: [f64; 4]| {
        Relation::along("drift", drifts, |walk: &mut Walk, drift| walk.state.1 = drift).larger("x")
    };
    assert_eq!(signal(along([0.0, 1.0, 1.0, 2.0])), Signal::Green);
    assert_says(
        walk().relation(along([0.0, 1.0, 0.9, 2.0])).run().unwrap(),
        "from 1.0 to 0.9: the wrong way",
    );
}

#[test]
fn equality_equivalence_and_scale_are_told_apart() {
    assert_eq!(signal(drift(1.0).exactly_equal()), Signal::Green);
    assert_eq!(signal(drift(1.001).exactly_equal()), Signal::Red);
    assert_eq!(signal(drift(1.001).same_behaviour()), Signal::Amber);
    assert_eq!(signal(drift(1.03).same_behaviour()), Signal::Red);
    assert_eq!(signal(drift(1.001).equivalent(Tolerance::Relative(0.01))), Signal::Green);
    assert_eq!(signal(drift(1.02).equivalent(Tolerance::Relative(0.01))), Signal::Red);
    assert_eq!(signal(drift(2.0).scaled("x", 2.0, Tolerance::Relative(0.1))), Signal::Green);
    assert_eq!(signal(drift(2.0).scaled("x", 3.0, Tolerance::Relative(0.1))), Signal::Red);
}

#[test]
fn another_implementation_of_another_type_can_be_compared() {
    let other = |drift: f64| {
        toy(0.0, move |toy| toy.state += toy.stream.normal() + drift)
            .track(value("x", |toy: &Toy<f64>| toy.state))
    };
    assert_eq!(signal(Relation::against("rewrite", other(1.0)).exactly_equal()), Signal::Green);
    assert_eq!(signal(Relation::against("rewrite", other(1.1)).exactly_equal()), Signal::Red);
}

#[test]
fn parameters_change_at_each_point_of_a_sweep() {
    #[derive(PartialEq, serde::Serialize, serde::Deserialize)]
    struct Params {
        drift: f64,
    }
    let sweep = Sweep::new(Params { drift: 0.0 }).real("drift", -1.0..=1.0).sobol(32);
    let build = |params: &Params, seed| {
        Toy::new(seed, (0.0, params.drift), |toy| toy.state.0 += toy.state.1 + toy.stream.normal())
    };
    let tester = Tester::sweep(&fresh_name(), sweep, build)
        .steps(5)
        .track(value("x", |walk: &Walk| walk.state.0));
    let wind = || Relation::params("wind", |params: &mut Params| params.drift += 0.1);
    assert_eq!(tester.clone().relation(wind().larger("x")).run().unwrap().signal, Signal::Green);
    let mostly = Relation::params("mostly", |params: &mut Params| {
        params.drift += if params.drift > 0.6 { -0.1 } else { 1.0 }
    });
    assert_says(
        tester.clone().runs(4).relation(mostly.larger("x")).run().unwrap(),
        "in one part of the sweep",
    );
    assert_eq!(tester.relation(wind().smaller("x")).run().unwrap().signal, Signal::Red);
}

#[test]
fn relabelling_and_scaling_the_population_find_favouritism() {
    let race = |size: usize, bonus: f64| {
        move |seed| {
            let run = move |toy: &mut Toy<Vec<(usize, f64)>>| {
                toy.state.iter_mut().for_each(|runner| runner.1 += 1.0 + 0.1 * toy.stream.normal());
                toy.state[0].1 += bonus;
            };
            Toy::new(seed, Vec::from_iter((0..size).map(|id| (id, 0.0))), run)
        }
    };
    let test = |bonus, relation| {
        let runners = agents(|toy: &Toy<Vec<(usize, f64)>>| &toy.state);
        let tester = Tester::new(&fresh_name(), race(4, bonus))
            .steps(5)
            .track(runners.each("all", |runner| runner.1));
        tester
            .track(runners.only(|runner| runner.0 == 0).each("ours", |runner| runner.1))
            .relation(relation)
            .run()
            .unwrap()
            .signal
    };
    let reverse = || Relation::relabel(|toy: &mut Toy<Vec<(usize, f64)>>| toy.state.reverse());
    assert_eq!([0.0, 1.0].map(|bonus| test(bonus, reverse())), [Signal::Green, Signal::Red]);
    assert_eq!(
        [0.0, 1.0].map(|bonus| test(bonus, Relation::scale_population(race(8, bonus)))),
        [Signal::Green, Signal::Red]
    );
}

#[test]
fn a_mistaken_claim_is_an_error_and_a_crash_is_red() {
    assert_error(walk().relation(drift(2.0)).run(), "nothing is claimed");
    assert_error(
        walk().relation(drift(2.0).exactly_equal().except("x")).run(),
        "nothing is claimed",
    );
    assert_error(walk().relation(drift(2.0).larger("y")).run(), "the metrics are: x");
    assert_error(walk().expect(Expectation::uniform("x", 0..2)).run(), "no categories");
    assert_error(
        walk().expect(Expectation::distribution("x", |_| 0.5)).run(),
        "several values in a run",
    );
    let rigid = || {
        toy((0.0, 1.0), |toy| toy.state.0 += toy.state.1)
            .track(value("x", |walk: &Walk| walk.state.0))
    };
    assert_error(rigid().relation(drift(2.0).larger("x")).run(), "every seed gives the same run");
    assert_eq!(
        rigid().deterministic().relation(drift(2.0).larger("x")).run().unwrap().signal,
        Signal::Green
    );
    let crash = Relation::start("crash", |_: &mut Walk| panic!("no such drift")).exactly_equal();
    assert_says(walk().relation(crash).run().unwrap(), "the changed model crashed");
}

#[test]
fn a_claim_and_a_baseline_share_one_test() {
    let home = Home::new();
    let both = |relation| walk().baseline(home.baseline()).relation(relation);
    assert_eq!(both(drift(2.0).smaller("x")).record().unwrap().reason, Reason::ClaimFailed);
    assert_eq!(both(drift(2.0).larger("x")).record().unwrap().reason, Reason::Recorded);
    let verdict = both(drift(2.0).larger("x")).run().unwrap();
    assert_eq!((verdict.reason, verdict.claims.len()), (Reason::Identical, 1));
}

#[test]
fn the_audit_passes_a_sound_model_in_another_process() {
    assert_says(
        &walk().audit().run().unwrap().claims[0].evidence[0],
        "a second time, on another thread, in another process",
    );
}

#[test]
fn the_audit_sees_state_that_belongs_to_the_process() {
    let tester = toy(0.0, |toy| {
        toy.state = toy.stream.normal() + f64::from(std::process::id()) * f64::from(toy.step >= 7)
    });
    let verdict = tester.track(value("x", |toy: &Toy<f64>| toy.state)).audit().run().unwrap();
    assert_says(verdict, "in another process: x first differs at step 7");
}

#[test]
fn the_audit_sees_state_that_belongs_to_the_thread() {
    let is_ours = |name: Option<&str>| name.is_some_and(|name| name.contains("audit"));
    let tester = toy(0.0, move |toy| {
        toy.state = toy.stream.normal() + f64::from(is_ours(std::thread::current().name()))
    });
    assert_says(
        tester.track(value("x", |toy: &Toy<f64>| toy.state)).audit().run().unwrap(),
        "on another thread: x first differs at step 1",
    );
}

#[test]
fn the_audit_sees_a_tracker_that_disturbs_the_model() {
    let build =
        |seed| Toy::new(seed, Cell::new(seed % 1000), |toy| toy.state.set(toy.state.get() + 1));
    let sample = value("x", |toy: &Toy<Cell<u64>>| toy.state.replace(toy.state.get() + 1));
    assert_says(
        Tester::new(&fresh_name(), build).track(sample).audit().run().unwrap(),
        "observing disturbs the model",
    );
}

#[test]
fn a_changed_model_that_blows_up_or_breaks_a_fact_is_red() {
    let fragile = toy((0.0, 1.0), |toy| {
        toy.state.0 =
            if toy.state.1 < 1.0 && toy.step > 2 { f64::NAN } else { 100.0 + toy.stream.normal() }
    });
    let halved = Relation::halve_time_step(|walk: &mut Walk| walk.state.1 /= 2.0);
    let verdict = fragile
        .track(value("x", |walk: &Walk| walk.state.0).at(Schedule::range(1..)))
        .relation(halved)
        .run()
        .unwrap();
    assert_eq!(verdict.signal, Signal::Red);
    assert_says(verdict, "not finite");
    let near = within("near", |walk: &Walk| walk.state.0, ..100.0);
    assert_says(
        walk().fact(near).relation(drift(50.0).larger("x")).run().unwrap(),
        "`near` broke in the changed model",
    );
}

#[test]
fn runs_that_lose_a_metric_break_a_margin_and_leave_a_direction_open() {
    type Colony = Toy<(f64, Vec<f64>)>;
    let tester = |relation: fn(Relation<Colony>) -> Relation<Colony>, size: f64| {
        let live = |toy: &mut Colony| {
            let size = toy.state.0 + 0.01 * toy.stream.normal();
            toy.state.1 = if toy.state.0 > 1.0 && toy.seed % 5 < 2 { vec![] } else { vec![size] };
        };
        let cells = agents(|toy: &Colony| &toy.state.1).each("size", |&size| size);
        let change = Relation::start("deadly", move |toy: &mut Colony| toy.state.0 = size);
        toy((1.0, vec![]), live).track(cells).relation(relation(change)).run().unwrap()
    };
    let verdict = tester(|change| change.equivalent(Tolerance::Relative(0.05)), 1.001);
    assert_eq!(verdict.signal, Signal::Red);
    assert_says(verdict, "the share of runs with no value rises");
    assert_eq!(tester(|change| change.larger("size"), 2.0).signal, Signal::Amber);
}

#[test]
fn equal_twins_are_equivalent_in_any_units() {
    let small = toy(0.0, |toy| toy.state = 0.01 * toy.stream.uniform())
        .track(value("x", |toy: &Toy<f64>| toy.state));
    let verdict =
        small.relation(Relation::start("idle", |_| ()).equivalent(Tolerance::Relative(0.05)));
    assert_eq!(verdict.run().unwrap().signal, Signal::Green);
}

#[test]
fn a_relation_that_one_run_breaks_can_be_replayed() {
    let near = || within("near", |walk: &Walk| walk.state.0, ..40.0);
    let broken = [
        walk().fact(near()).relation(drift(9.0).larger("x")),
        walk().relation(drift(2.0).exactly_equal()),
    ];
    for tester in broken {
        let verdict = tester.run().unwrap();
        assert_eq!((verdict.reason, &*verdict.advice[0].purpose), (Reason::ClaimFailed, "replay"));
        assert_eq!(
            tester.replay(verdict.clearest_run.unwrap()).unwrap().reason,
            Reason::ClaimFailed
        );
    }
    let sound = walk().fact(near()).relation(drift(1.1).larger("x"));
    assert_eq!(sound.replay(7).unwrap().reason, Reason::Replayed);
}

#[test]
fn a_category_that_never_comes_up_is_an_error() {
    let state = value("state", |walk: &Walk| if walk.state.0 > 5.0 { "Dead" } else { "Alive" });
    assert_error(
        walk()
            .track(state)
            .expect(Expectation::mean("state=dead", 0.0, Tolerance::Absolute(0.1)))
            .run(),
        "state=Dead",
    );
}

#[test]
fn a_rare_event_on_one_side_alone_breaks_no_margin_until_it_is_common() {
    type Struck = Toy<(bool, f64)>;
    let model = |one_in: u64| {
        let step = |toy: &mut Struck| toy.state.1 = 100.0 + toy.stream.normal();
        move |seed: u64| Toy::new(seed, (seed.is_multiple_of(one_in), 0.0), step)
    };
    let calm = Tester::new(&fresh_name(), model(u64::MAX))
        .steps(2)
        .track(value("x", |toy: &Struck| toy.state.1));
    let flagged = calm.clone().track(value("flag", |toy: &Struck| toy.state.0));
    let keyed = calm.clone().track(value("map", |toy: &Struck| {
        let keys = ["usual", "struck"].into_iter().take(1 + usize::from(toy.state.0));
        std::collections::BTreeMap::from_iter(keys.map(|key| (key, 1)))
    }));
    let signals = |one_in: u64| {
        let relation =
            || Relation::model("other", model(one_in)).equivalent(Tolerance::Relative(0.05));
        [&flagged, &keyed].map(|tester| tester.clone().relation(relation()).run().unwrap().signal)
    };
    let first_seed = calm.make_runs().unwrap()[0].id.seed.unwrap();
    assert_eq!(signals(first_seed), [Signal::Amber; 2]);
    assert_eq!(signals(2), [Signal::Red; 2]);
}

#[test]
fn halving_the_time_step_keeps_populations_and_the_length_of_runs() {
    /// The time step, the time, and a population whose values never change.
    type Colony = Toy<(f64, f64, Vec<f64>)>;
    let verdict = |growth_is_scaled: bool, clock_is_scaled: bool, except: &str| {
        let step = move |toy: &mut Colony| {
            let dt = |is_scaled| if is_scaled { toy.state.0 } else { 1.0 };
            let (births, time) = (2.0 * dt(growth_is_scaled), dt(clock_is_scaled));
            toy.state.1 += time;
            toy.state.2.extend((0..births as usize).map(|_| 100.0 + toy.stream.uniform()));
        };
        let halved = Relation::halve_time_step(|toy: &mut Colony| toy.state.0 /= 2.0);
        let halved = if except.is_empty() { halved } else { halved.except(except) };
        let cells = agents(|toy: &Colony| &toy.state.2).each("cells", |&size| size);
        let tester = toy((1.0, 0.0, vec![100.0; 200]), step).steps(40).track(cells);
        // With an unscaled clock, this holds only between the two halves of a step.
        tester.until(|toy| toy.state.1 == 21.0).relation(halved).run().unwrap()
    };
    assert_eq!(verdict(true, true, "").signal, Signal::Green);
    for (verdict, metric) in
        [(verdict(false, true, ""), "number of cells"), (verdict(true, false, ""), "run length")]
    {
        assert_eq!(verdict.signal, Signal::Red);
        assert_says(verdict, &format!("{metric} differs from its twin"));
    }
    assert_eq!(verdict(true, false, "run length").signal, Signal::Green);
}

#[test]
fn the_audit_sees_ties_broken_in_hash_order_once_in_ten_runs() {
    for seeds in 0..5 {
        let tester = toy(0.0, |toy| {
            let tied = std::collections::HashSet::<u8>::from_iter(0..50);
            let winner = if toy.seed % 10 == 0 { *tied.iter().next().unwrap() } else { 0 };
            toy.state = toy.stream.normal() + f64::from(winner);
        });
        let tester = tester.steps(2).seed_set(seeds).track(value("x", |toy: &Toy<f64>| toy.state));
        assert_eq!(tester.audit().run().unwrap().signal, Signal::Red);
    }
}
