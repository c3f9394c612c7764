use simwarden::events::{ActionCounts, Event, Events, graph};
use simwarden::prelude::*;

use crate::support::*;

type Forum = Toy<Vec<(u64, &'static str)>>;

/// At each step bot 0 posts, and bot 1 likes or, at step 3, fails to report.
fn forum() -> Tester<Forum> {
    toy(vec![], |toy| {
        toy.state.extend([(0, "post"), (1, if toy.step == 3 { "report" } else { "like" })])
    })
    .runs(1)
}

fn events() -> Events<Forum> {
    let event = |&(actor, action): &(u64, &'static str)| Event {
        actor: Some(actor),
        error: (action == "report").then(|| "refused".to_owned()),
        ..Event::new(action)
    };
    Events::so_far(|forum: &Forum| &forum.state, event)
}

#[test]
fn actions_and_pairs_are_counted_once_each() {
    let runs = forum()
        .track(events().actions("did").at(Schedule::every(5)))
        .track(events().pairs("pair"))
        .make_runs()
        .unwrap();
    let (actions, pairs) = (ActionCounts::of(&runs, "did"), ActionCounts::of(&runs, "pair"));
    assert_eq!(actions.actions, ["like", "post", "report failed"]);
    assert_eq!(actions.counts, [[9, 10, 1]]);
    assert_eq!(actions.distributions(1.0).unwrap()[0][2], 2.0 / 23.0);
    assert_eq!(
        (pairs.actions, pairs.counts),
        (vec!["like > like".to_owned(), "post > post".to_owned()], vec![vec![8, 9]])
    );
}

#[test]
fn a_run_can_be_limited_by_its_number_of_actions() {
    assert_eq!(
        one_run(forum().track(events().actions("did")).until(events().at_least(7))).steps,
        4
    );
}

#[test]
fn facts_over_events_name_the_actor_and_keep_the_deadline() {
    let failed = forum()
        .fact(events().all(always("succeeds", |event: &Event| event.error.is_none())))
        .run()
        .unwrap();
    assert_eq!(
        (failed.broken[0].first.agent, failed.broken[0].first.step, failed.broken[0].violations),
        (Some(1), 3, 1)
    );

    let answered = |steps, action: &'static str| {
        forum()
            .fact(events().then_within(
                "answered",
                steps,
                move |event| event.action == action,
                |forum, _| forum.step >= 8,
            ))
            .run()
    };
    assert_eq!(answered(5, "report").unwrap().signal, Signal::Green);
    assert_eq!(answered(4, "report").unwrap().broken[0].first.step, 7);
    assert_error(answered(4, "ban"), "had nothing to check");
}

#[test]
fn a_log_that_shrinks_is_reported() {
    let cleared = toy(vec![(0, "post")], |toy| toy.state.clear()).track(events().actions("did"));
    assert_says(format!("{:?}", one_run(cleared).end), "Events::each_step");
}

#[test]
fn a_log_of_one_step_cannot_be_read_now_and_then() {
    let log = Events::each_step(
        |toy: &Toy<Vec<u64>>| &toy.state,
        |&step| Event { actor: Some(step), ..Event::new("post") },
    );
    let sparse = toy(vec![], |_| ()).track(log.actions("did").at(Schedule::every(2)));
    assert_says(format!("{:?}", one_run(sparse).end), "was not read between steps 0 and 2");
    let tester = |schedule| {
        let fact = log.all(never("3 posts", |event: &Event| event.actor == Some(3)));
        toy(vec![], |toy| toy.state = vec![toy.step]).fact(fact.at(schedule)).runs(1)
    };
    assert_says(tester(Schedule::every(2)).run().unwrap(), "must be a range of steps");
    assert_says(tester(Schedule::end()).run().unwrap(), "must be a range of steps");
    assert_eq!(tester(Schedule::range(3..)).run().unwrap().broken[0].first.step, 3);
    assert_eq!(tester(Schedule::range(4..)).run().unwrap().signal, Signal::Green);
}

#[test]
fn a_graph_is_tracked_by_its_shape() {
    let run =
        one_run(forum().track(graph("net", |_: &Forum| (5, vec![(0, 1), (1, 2), (2, 0), (2, 3)]))));
    let shape = ["degree", "components", "largest_component"]
        .map(|part| mean(&run, &format!("net.{part}")));
    assert_eq!(shape, [1.6, 2.0, 4.0]);
    assert!((mean(&run, "net.clustering") - 7.0 / 15.0).abs() < 1e-6);
}

#[test]
fn a_range_of_steps_picks_the_events_that_count() {
    let broken = |first: u64| {
        let succeeds = events().all(always("succeeds", |event: &Event| event.error.is_none()));
        forum().fact(succeeds.at(Schedule::range(first..))).run().unwrap().broken.len()
    };
    assert_eq!([broken(3), broken(4)], [1, 0]);
}

#[test]
fn a_halved_time_step_cannot_hide_a_step_s_events() {
    let log = Events::each_step(|toy: &Toy<Vec<f64>>| &toy.state, |_| Event::new("pay"));
    let verdict = toy(vec![1.0], |toy| toy.state[0] = 9.0 + toy.stream.uniform())
        .track(value("x", |toy: &Toy<Vec<f64>>| toy.state[0]))
        .fact(log.all(never("fraud", |event: &Event| event.action == "fraud")))
        .relation(simwarden::Relation::halve_time_step(|_| ()));
    assert_says(verdict.run().unwrap(), "every other step's events would be lost");
}
