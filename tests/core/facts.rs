use simwarden::facts::{never_falls, never_rises, step_rule};
use simwarden::prelude::*;
use simwarden::{Reason, Violation};

use crate::support::*;

type Counter = Toy<f64>;

/// The first violation of a fact on a number that counts 0, 1, 2, ... 10.
fn violation(fact: impl Fact<Counter>) -> Option<Violation> {
    let verdict = toy(0.0, |toy| toy.state += 1.0).runs(2).fact(fact).run().unwrap();
    assert_eq!(verdict.signal, if verdict.broken.is_empty() { Signal::Green } else { Signal::Red });
    verdict.broken.into_iter().next().map(|broken| broken.first)
}

fn step_of(fact: impl Fact<Counter>) -> Option<u64> {
    violation(fact).map(|violation| violation.step)
}

#[test]
fn facts_of_one_state_break_at_the_right_step() {
    assert_eq!(step_of(always("small", |toy: &Counter| toy.state < 4.0)), Some(4));
    assert_eq!(step_of(always("small", |toy: &Counter| toy.state < 11.0)), None);
    assert_eq!(step_of(never("zero", |toy: &Counter| toy.state == 0.0)), Some(0));
    assert_eq!(
        step_of(always("small", |toy: &Counter| toy.state < 4.0).at(Schedule::every(3))),
        Some(6)
    );
    assert_eq!(step_of(within("a number", |_: &Counter| f64::NAN, ..)), Some(0));
    let outside = violation(within("range", |toy: &Counter| toy.state, 0.0..7.0)).unwrap();
    assert_eq!((&*outside.observed, &*outside.expected), ("7.0", "0.0..7.0"));
}

#[test]
fn facts_between_steps_compare_with_the_step_before() {
    assert_eq!(step_of(never_falls("count", |toy: &Counter| toy.state)), None);
    assert_eq!(step_of(never_falls("cycle", |toy: &Counter| toy.step % 4)), Some(4));
    assert_eq!(step_of(never_rises("count", |toy: &Counter| toy.state)), Some(1));
    assert_eq!(
        step_of(step_rule("square", |toy: &Counter| toy.step.pow(2), |a, b| b - a < 9)),
        Some(5)
    );
}

#[test]
fn conserved_catches_a_slow_leak_and_nan() {
    assert_eq!(step_of(conserved("mass", |toy: &Counter| toy.state, 2.5)), Some(3));
    assert_eq!(step_of(conserved("mass", |_: &Counter| f64::NAN, 1.0)), Some(1));
    assert_eq!(step_of(conserved("mass", |_: &Counter| 7u32, 0.0)), None);
}

#[test]
fn eventually_has_a_deadline() {
    assert_eq!(step_of(eventually("five", 5, |toy: &Counter| toy.state == 5.0)), None);
    assert_eq!(step_of(eventually("five", 4, |toy: &Counter| toy.state == 5.0)), Some(4));
    assert_eq!(step_of(eventually("fifty", 99, |toy: &Counter| toy.state == 50.0)), Some(10));
}

#[test]
fn sometimes_needs_one_run_and_tells_no_handler() {
    let collect = simwarden::handlers::Collect::new();
    let above = |level: f64| {
        let tester = toy(0.0, |toy| toy.state = toy.stream.uniform()).handler(collect.clone());
        tester.fact(sometimes("high", move |toy: &Counter| toy.state > level)).run().unwrap()
    };
    assert_eq!(above(0.98).reason, Reason::ChecksHold);
    assert_eq!(above(1.0).reason, Reason::FactBroken);
    assert_eq!(collect.count(), 0);
}

/// Agents are (id, age). One is born at each step, and agent 3 gets younger at step 6.
fn town() -> Tester<Toy<Vec<(u64, i64)>>> {
    toy(Vec::<(u64, i64)>::new(), |toy| {
        toy.state
            .iter_mut()
            .for_each(|agent| agent.1 += if (agent.0, toy.step) == (3, 6) { -1 } else { 1 });
        toy.state.insert(0, (toy.step, 0));
    })
}

#[test]
fn each_agent_has_its_own_memory_and_clock() {
    let people = agents(|toy: &Toy<Vec<(u64, i64)>>| &toy.state).id(|agent| agent.0);
    let ages = people.all(never_falls("ages", |agent: &(u64, i64)| agent.1));
    let matures = people.all(eventually("matures", 3, |agent: &(u64, i64)| agent.1 == 3));
    let verdict = town().runs(1).fact(ages).fact(matures).run().unwrap();
    let found = Vec::from_iter(
        verdict.broken.iter().map(|each| (each.first.agent, each.first.step, each.violations)),
    );
    assert_eq!(found, [(Some(3), 6, 1), (Some(3), 6, 1)]);
}

#[test]
fn a_check_that_could_never_fail_is_an_error() {
    let counter = || toy(0.0, |_| ());
    let fine = || always("fine", |_: &Counter| true);
    assert_error(counter().run(), "nothing is tested");
    assert_error(
        counter().fact(fine().at(Schedule::steps([5, 50]))).run(),
        "a run of 10 steps cannot meet",
    );
    assert_error(counter().fact(fine().at(Schedule::every(0))).run(), "cannot meet");
    assert_error(counter().fact(fine()).fact(fine()).run(), "both called `fine`");
    assert_error(counter().fact(fine()).runs(0).run(), "at least one run");
    let brief = toy(0.0, |toy| toy.is_over = true);
    assert_error(brief.fact(fine().at(Schedule::range(5..))).run(), "`fine` had nothing to check");
    let once = conserved("mass", |toy: &Counter| toy.state, 0.0).at(Schedule::end());
    assert_error(counter().fact(once).run(), "`mass` had nothing to check");
    let people = agents(|toy: &Toy<Vec<(u64, i64)>>| &toy.state).id(|agent| agent.0);
    assert_error(
        town().fact(people.all(eventually("late", 50, |_| false))).run(),
        "had nothing to check",
    );
    let nobody = agents(|toy: &Toy<Vec<u8>>| &toy.state).all(always("fine", |_: &u8| true));
    assert_error(toy(vec![], |_| ()).fact(nobody).run(), "had nothing to check");
}

#[test]
fn eventually_breaks_in_a_run_that_ends_before_its_first_check() {
    let settles = eventually("settles", 9, |toy: &Toy<()>| toy.step >= 6).at(Schedule::range(5..));
    let verdict = toy((), |toy| toy.is_over = toy.seed % 2 == 0).fact(settles).run().unwrap();
    assert_eq!(verdict.broken[0].runs, verdict.runs.iter().filter(|run| run.steps == 1).count());
}

#[test]
fn after_a_warm_up_an_agent_has_its_time_from_the_first_check() {
    let signal = |age: u64, warm_up: u64| {
        let cells = agents(|toy: &Toy<Vec<(u64, u64)>>| &toy.state).id(|cell| cell.0);
        let matures = cells.all(eventually("matures", 3, move |cell: &(u64, u64)| cell.1 >= age));
        let grow = |toy: &mut Toy<Vec<(u64, u64)>>| {
            toy.state.iter_mut().for_each(|cell| cell.1 += 1);
            toy.state.push((toy.step, 0));
        };
        toy(vec![], grow)
            .steps(20)
            .fact(matures.at(Schedule::range(warm_up..)))
            .run()
            .unwrap()
            .signal
    };
    assert_eq!([signal(3, 10), signal(4, 10)], [Signal::Green, Signal::Red]);
    // The youngest at step 19 has not had its time when the run ends.
    assert_eq!(signal(3, 19), Signal::Green);
}

#[test]
fn an_agent_of_a_closed_population_has_had_its_time_whenever_checks_begin() {
    let cells = agents(|toy: &Toy<Vec<u64>>| &toy.state);
    let ripens = cells.all(eventually("ripens", 5, |&cell: &u64| cell == 0));
    let verdict = toy(vec![0, 1], |_| ()).fact(ripens.at(Schedule::range(8..))).run().unwrap();
    assert_eq!(verdict.broken[0].first.agent, Some(1));
}

#[test]
fn a_deadline_that_the_schedule_skips_is_named_as_a_cause() {
    let observed = |from: u64| {
        let reached = eventually("reached", 6, move |toy: &Counter| toy.step >= from);
        violation(reached.at(Schedule::every(4))).unwrap().observed
    };
    assert!(observed(5).contains("its schedule skips"));
    assert_eq!(observed(9), "false so far");
}
