//! Derived metrics and digests: shape, relations between metrics, and dynamics.

#[path = "../../examples/summaries/cases.rs"]
mod cases;

use cases::{CASES, Edit};
use simwarden::prelude::*;
use simwarden::record::{Baseline, RunRecord, Statistic};
use simwarden::{Judge, Reason};

use crate::support::{Home, Toy, assert_says, fresh_name, mean, one_run, toy};

fn derived(run: &RunRecord) -> Vec<&str> {
    run.derived.iter().map(|own| &*own.name).collect()
}

#[test]
fn each_fault_is_red_in_a_modellers_words_and_no_rewrite_is() {
    for case in &CASES {
        let (home, same) = (Home::new(), Edit::default());
        let tester = |edit| case.tester(&fresh_name(), edit, 0).runs(30).baseline(home.baseline());
        assert_eq!(tester(same).record().unwrap().signal, Signal::Green);
        for is_stream_moved in [false, true] {
            let verdict = tester(Edit { is_faulty: true, is_stream_moved, ..same }).run().unwrap();
            let is_shown = verdict.changes.iter().any(|change| &*change.metric == case.shown_by);
            // Twins may show a small shift in the mean, from which the rest follows.
            let follows = !is_stream_moved
                && verdict.changes.iter().any(|own| own.statistic == Statistic::Mean);
            assert!(
                verdict.signal == Signal::Red && (is_shown || follows),
                "{}: {verdict}",
                case.fault
            );
        }
        for edit in [
            Edit { is_stream_moved: true, ..same },
            Edit { is_reversed: true, is_single: true, ..same },
        ] {
            let verdict = tester(edit).run().unwrap();
            assert_eq!(verdict.signal, Signal::Green, "{}, {edit:?}: {verdict}", case.fault);
        }
    }
}

#[test]
fn no_derived_metric_depends_on_the_order_of_storage_or_on_rounding() {
    for case in &CASES {
        let run = |edit| one_run(case.tester(&fresh_name(), edit, 0));
        let (plain, rewritten) = (
            run(Edit::default()),
            run(Edit { is_reversed: true, is_single: true, ..Edit::default() }),
        );
        for name in derived(&plain) {
            let (before, after) = (mean(&plain, name), mean(&rewritten, name));
            assert!(
                (before - after).abs() <= 1.1e-3 * before.abs().max(1.0),
                "{name}: {before}, {after}"
            );
        }
        assert!(
            plain.is_same_as(&run(Edit { is_single: true, ..Edit::default() })),
            "{}",
            case.fault
        );
        assert!(
            !plain.is_same_as(&run(Edit { is_faulty: true, ..Edit::default() })),
            "{}",
            case.fault
        );
    }
}

/// The expected values are from `tests/core/reference.py`.
#[test]
fn the_values_are_those_of_numpy_and_scipy() {
    let reference: serde_json::Value =
        serde_json::from_str(include_str!("reference.json")).unwrap();
    let table =
        |name: &str| -> Vec<Vec<f64>> { serde_json::from_value(reference[name].clone()).unwrap() };
    let mut tester = toy((), |_| ()).steps(3);
    for name in ["x", "y", "ill"] {
        let rows = table(name);
        tester = tester.track(simwarden::trackers::from_fn(name, move |toy: &Toy<()>, out| {
            out.agents(0, &rows[toy.step as usize]);
            Ok(())
        }));
    }
    let mut series = toy((), |_| ()).steps(99);
    for (name, row) in ["a", "b"].into_iter().zip(table("series")) {
        series = series.track(value(name, move |toy: &Toy<()>| row[toy.step as usize]));
    }
    for (run, key) in [(one_run(tester), "of_agents"), (one_run(series), "of_series")] {
        for (name, expected) in reference[key].as_object().unwrap() {
            let (found, expected) = (mean(&run, name), expected.as_f64().unwrap());
            assert!(
                (found - expected).abs() <= 1e-3 * expected.abs().max(1.0),
                "{name}: {found}, not {expected}"
            );
        }
    }
}

type Table = Toy<Vec<[f64; 3]>>;

/// Fifty walkers as `[id, x, y]`, rearranged after each step without a draw from the model's stream.
fn walkers(has_ids: bool, rearrange: fn(&mut Table)) -> Tester<Table> {
    let tester = toy(Vec::from_iter((0..50).map(|id| [f64::from(id), 0.0, 0.0])), move |toy| {
        toy.state.sort_by(|a, b| a[0].total_cmp(&b[0]));
        for own in &mut toy.state {
            (own[1], own[2]) = (own[1] + toy.stream.normal(), own[2] + toy.stream.normal());
        }
        rearrange(toy);
    });
    let all = agents(|toy: &Table| &toy.state);
    let all = if has_ids { all.id(|own| own[0] as u64) } else { all };
    tester.track(all.each("x", |own| own[1])).track(all.each("y", |own| own[2]))
}

#[test]
fn agents_that_change_places_are_followed_by_id_or_not_at_all() {
    let rearrangements: [fn(&mut Table); 3] = [
        |toy| Stream::new(toy.step, "order").shuffle(&mut toy.state),
        |toy| toy.state.sort_by(|a, b| a[1].total_cmp(&b[1])),
        |toy| toy.state.rotate_left(toy.step as usize),
    ];
    let (plain, own_change) = (one_run(walkers(false, |_| ())), "each agent's change in y");
    for rearrange in rearrangements {
        let (by_id, by_place) =
            (one_run(walkers(true, rearrange)), one_run(walkers(false, rearrange)));
        assert_eq!(mean(&by_id, own_change), mean(&plain, own_change));
        assert!(by_place.metric(own_change).is_none() && !by_place.is_same_as(&plain));
        assert_eq!(mean(&by_place, "dependence of x and y"), mean(&plain, "dependence of x and y"));
    }
    let shrinking = one_run(walkers(false, |toy| _ = toy.state.swap_remove(0)));
    assert!(shrinking.metric(own_change).is_none());
}

#[test]
fn a_deep_baseline_forgives_agents_that_start_to_change_places() {
    let home = Home::new();
    let tester = |rearrange| walkers(false, rearrange).steps(3).baseline(home.baseline());
    assert_eq!(tester(|_| ()).record().unwrap().signal, Signal::Green);
    let verdict = tester(|toy| toy.stream.shuffle(&mut toy.state)).run().unwrap();
    assert!(verdict.signal == Signal::Green && verdict.run_count > 60, "{verdict}");
}

#[test]
fn only_the_same_values_in_the_same_order_are_called_identical() {
    let home = Home::new();
    let tester = |rearrange| walkers(true, rearrange).runs(20).baseline(home.baseline());
    assert_eq!(tester(|_| ()).record().unwrap().signal, Signal::Green);
    assert_eq!(tester(|_| ()).run().unwrap().reason, Reason::Identical);
    let verdict = tester(|toy| toy.state.reverse()).run().unwrap();
    assert_eq!(verdict.reason, Reason::SameBehaviour);
    assert_says(verdict, "as when agents are stored in another order");
}

#[test]
fn a_tolerance_or_an_older_baseline_leaves_derived_metrics_out() {
    let (case, faulty) = (&CASES[1], Edit { is_faulty: true, ..Edit::default() });
    let runs = |edit| case.tester(&fresh_name(), edit, 0).runs(30).make_runs().unwrap();
    let (mut baseline, new) = (Baseline::new(runs(Edit::default())), runs(faulty));
    let judge =
        |judge: Judge, baseline: &Baseline| judge.compare("tax", baseline, new.clone()).unwrap();
    assert_eq!(judge(Judge::new(), &baseline).signal, Signal::Red);
    let tolerant = Judge::new().tolerance("tax", Tolerance::Relative(0.01));
    assert_eq!(judge(tolerant, &baseline).signal, Signal::Green);
    baseline.runs.iter_mut().for_each(|run| run.derived.clear());
    assert_eq!(judge(Judge::new(), &baseline).signal, Signal::Green);
}

#[test]
fn two_populations_of_one_size_are_not_one() {
    type Two = Toy<[Vec<[f64; 2]>; 2]>;
    let tester = toy([vec![[0.0; 2]; 20], vec![[0.0; 2]; 20]], |toy| {
        toy.state.iter_mut().flatten().for_each(|own| own[0] = toy.stream.normal())
    });
    let side = |side: usize| agents(move |toy: &Two| &toy.state[side]);
    let run = one_run(
        tester.track(side(0).each("a", |own| own[0])).track(side(1).each("b", |own| own[0])),
    );
    assert!(run.metric("skew of a").is_some() && run.metric("correlation of a and b").is_none());
}

#[test]
fn rounding_noise_is_related_to_nothing() {
    let noise = |toy: &Toy<f64>| (toy.state + 0.1) - toy.state;
    let tester = toy(0.0, |toy| toy.state = toy.stream.normal())
        .steps(50)
        .track(value("x", |toy: &Toy<f64>| toy.state))
        .track(value("tenth", noise))
        .track(value("single", |toy: &Toy<f64>| (toy.state as f32 + 0.1) - toy.state as f32))
        .track(value("balance", move |toy: &Toy<f64>| noise(toy) - 0.1));
    let run = one_run(tester);
    assert!(
        derived(&run).iter().all(|name| name.contains(" x") && !name.contains(" and ")),
        "{:?}",
        derived(&run)
    );
}

#[test]
fn pairs_are_capped_at_twice_the_metrics() {
    for (count, pairs) in [(3, 3), (8, 28), (100, 200)] {
        let draw =
            |place: u64| move |toy: &Toy<()>| Stream::new(toy.step + 100 * place, "x").normal();
        let tester = (0..count).fold(toy((), |_| ()), |tester, place| {
            tester.track(value(&format!("m{place}"), draw(place)))
        });
        let run = one_run(tester);
        assert_eq!(
            derived(&run).iter().filter(|name| name.starts_with("correlation")).count(),
            pairs
        );
    }
}

#[test]
fn two_values_that_trade_places_are_not_identical() {
    // Step 40 is not sampled, so only the digest can tell.
    let row = |toy: &Toy<bool>| {
        let mut row = Vec::from_iter((0..1000).map(|place| place % 7));
        row.swap(3, if toy.state && toy.step == 40 { 515 } else { 3 });
        row
    };
    let label = move |toy: &Toy<bool>| Vec::from_iter(row(toy).iter().map(i32::to_string));
    let gap =
        move |toy: &Toy<bool>| Vec::from_iter(row(toy).iter().map(|&own| (own != 3).then_some(1)));
    let start = |is_swapped| toy(is_swapped, |_| ()).steps(50);
    let runs = |is_swapped| {
        [
            start(is_swapped).track(value("x", row)),
            start(is_swapped).track(value("x", label)),
            start(is_swapped).track(value("x", gap)),
        ]
        .map(one_run)
    };
    for ((plain, again), swapped) in runs(false).iter().zip(runs(false)).zip(runs(true)) {
        assert!(plain.is_same_as(&again) && !plain.is_same_as(&swapped));
    }
}

#[test]
fn a_crowd_is_sampled_alike_by_each_tracker() {
    let crowd = toy(Vec::from_iter((0..20_000u32).map(|own| own * 7 % 100)), |toy| {
        toy.state.iter_mut().for_each(|own| *own += 2)
    });
    let each = |name, factor: f64| {
        agents(|toy: &Toy<Vec<u32>>| &toy.state).each(name, move |&own| factor * f64::from(own))
    };
    let run = one_run(crowd.steps(1).track(each("x", 1.0)).track(each("y", -1.0)));
    assert_eq!(
        [mean(&run, "correlation of x and y"), mean(&run, "each agent's change in x")],
        [-1.0, 2.0]
    );
}
