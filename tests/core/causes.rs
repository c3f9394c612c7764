//! Where a red says that a change starts, which metric it leads with, and that its rows are true.

use simwarden::evidence::{Measure, Origin};
use simwarden::prelude::*;
use simwarden::record::{Statistic, Window};
use simwarden::{Reason, Verdict};

use crate::support::*;

/// Weather, a source that it does not touch, and an echo that magnifies the source a step later.
type Chain = Toy<[f64; 3]>;

/// From the step `start` on, the source is raised by `rise`.
fn chain(home: &Home, steps: u64, (start, rise): (u64, f64), burned: usize) -> Tester<Chain> {
    let rule = move |toy: &mut Chain| {
        let noise = [(); 3].map(|()| burn(toy, burned).normal());
        let source = 10.0 + noise[1] + if toy.step >= start { rise } else { 0.0 };
        toy.state = [
            toy.stream.normal(),
            source,
            0.8 * toy.state[2] + toy.state[1] - 9.0 + 0.1 * toy.stream.normal(),
        ];
    };
    let tester = toy([0.0, 10.0, 5.0], rule).steps(steps).runs(60).baseline(home.baseline());
    let track = |tester: Tester<Chain>, (name, place)| {
        tester.track(value(name, move |toy: &Chain| toy.state[place]))
    };
    [("echo", 2), ("weather", 0), ("source", 1)].into_iter().fold(tester, track)
}

fn approved(steps: u64) -> Home {
    let home = Home::new();
    let _ = chain(&home, steps, (0, 0.0), 0).record().unwrap();
    home
}

fn origin(verdict: &Verdict) -> &Origin {
    verdict.origin.as_ref().unwrap_or_else(|| panic!("no origin in {verdict}"))
}

#[test]
fn twins_give_the_very_step_the_first_metric_and_those_left_alone() {
    let home = approved(100);
    for start in [1, 2, 16, 17, 37, 98] {
        let verdict = chain(&home, 100, (start, 2.0), 0).run().unwrap();
        let origin = origin(&verdict);
        assert_eq!((origin.step, verdict.first_seen), (Some(start), Some(Window::of(start))));
        assert_eq!(
            (&origin.first_to_differ[..], &origin.identical[..]),
            (&["source".into()][..], &["weather".into()][..])
        );
        assert_eq!(
            (&*verdict.changes[0].metric, origin.cause.as_deref()),
            ("source", Some("source"))
        );
        assert_says(&verdict, &format!("twins first differ in step {start}, in source"));
    }
}

#[test]
fn a_late_jump_is_given_its_step_and_its_full_size() {
    let home = approved(1000);
    for burned in [0, 1] {
        let verdict = chain(&home, 1000, (900, 2.0), burned).run().unwrap();
        let departure = origin(&verdict).departure.as_ref().unwrap();
        assert_eq!((departure.is_estimate, departure.last_step), (burned > 0, None), "{verdict}");
        assert!(departure.first_step.abs_diff(900) <= 16 * burned as u64, "{verdict}");
        assert_eq!(&*departure.metric, "source", "{verdict}");
        assert!((departure.after / departure.before - 1.2).abs() < 0.02, "{verdict}");
    }
}

#[test]
fn with_the_stream_moved_the_metric_whose_rule_changed_leads_and_not_the_largest() {
    let verdict = chain(&approved(50), 50, (1, 0.5), 1).run().unwrap();
    assert_eq!((origin(&verdict).cause.as_deref(), origin(&verdict).step), (Some("source"), None));
    assert_eq!([&*verdict.changes[0].metric, &*verdict.changes[1].metric], ["source", "echo"]);
    let share = |row: usize| verdict.changes[row].after / verdict.changes[row].before;
    assert!(share(1) > share(0), "{verdict}");
}

#[test]
fn a_green_that_is_not_identical_says_where_the_runs_part() {
    let home = Home::new();
    let wasting = |at| {
        home.drawing(move |toy| {
            (0..=u8::from(toy.step == at)).map(|_| toy.stream.normal()).fold(0.0, |_, last| last)
        })
        .runs(60)
    };
    let _ = wasting(0).record().unwrap();
    let verdict = wasting(7).run().unwrap();
    assert_eq!((verdict.reason, origin(&verdict).step), (Reason::SameBehaviour, Some(7)));
}

#[test]
fn a_replay_leads_with_both_values_where_the_run_first_differs() {
    let home = approved(50);
    let faulty = chain(&home, 50, (1, 2.0), 0);
    let verdict = faulty.replay(faulty.run().unwrap().clearest_run.unwrap()).unwrap();
    let first = &verdict.changes[0];
    assert_eq!((&*first.metric, first.window), ("source", Window::of(1)));
    assert!((first.after - first.before - 2.0).abs() < 1e-4, "{verdict}");
}

#[test]
fn a_longer_run_is_reported_as_a_longer_run() {
    for (burned, runs) in [(0, Some(60)), (1, Some(60)), (1, None)] {
        let home = Home::new();
        let lasting = |more: u64, burned| {
            let tester = home.drawing(move |toy| {
                toy.is_over = toy.step
                    >= 12 + toy.seed % 6 + more * u64::from(runs.is_some() || toy.seed % 5 == 0);
                burn(toy, burned).normal()
            });
            runs.into_iter().fold(tester.steps(30), Tester::runs)
        };
        let _ = lasting(0, 0).record().unwrap();
        let verdict = lasting(if runs.is_some() { 6 } else { 2 }, burned).run().unwrap();
        assert!(
            verdict.changes.iter().all(|change| change.statistic != Statistic::Count),
            "{verdict}"
        );
        assert_eq!(&*verdict.changes[0].metric, "run length", "{verdict}");
    }
}

#[test]
fn no_row_spans_zero_or_falls_by_more_than_all_of_a_count() {
    let wild = |toy: &mut Toy<f64>| (30.0 * Stream::new(toy.seed, "luck").normal()).exp();
    let mut measures = Vec::new();
    for (factor, runs) in [(0.01, Some(60)), (30.0, Some(60)), (1e4, None)] {
        let home = Home::new();
        let scaled = |factor: f64| {
            runs.into_iter()
                .fold(home.drawing(move |toy| factor * wild(toy)).steps(2), Tester::runs)
        };
        let _ = scaled(1.0).record().unwrap();
        let verdict = scaled(factor).run().unwrap();
        assert!(!verdict.changes.is_empty(), "{verdict}");
        for change in &verdict.changes {
            let (low, high) = (change.interval.low, change.interval.high);
            assert!((low > 0.0 || high < 0.0) && low >= -change.before, "{verdict}");
            measures.push(change.measure);
        }
    }
    assert!(measures.iter().any(|&own| own != Measure::Mean), "{measures:?}");
}

#[test]
fn the_size_of_a_population_is_called_its_number_of_agents() {
    let home = Home::new();
    let herd = |size: usize| {
        let grazing = toy(vec![0.0; size], |toy| toy.state.fill_with(|| toy.stream.uniform()));
        let energy = agents(|toy: &Toy<Vec<f64>>| &toy.state).each("sheep energy", |&own| own);
        grazing.track(energy).runs(20).baseline(home.baseline())
    };
    let _ = herd(20).record().unwrap();
    assert_says(herd(5).run().unwrap(), "number of agents");
}
