//! Tests an ixa epidemic, sampled once a day: green as it is, and red with each planted fault.

mod model;
#[path = "../verdicts/mod.rs"]
mod verdicts;

use ixa::Context;
use model::{Fault, Health, Parameters, Person, count};
use simwarden::adapter::ixa as adapter;
use simwarden::facts::step_rule;
use simwarden::prelude::*;
use verdicts::{is_replay, show};

fn tester(fault: Fault) -> Tester<Context> {
    let parameters = Parameters { population: 500, days: 60.0, fault };
    let set_up = move |context: &mut Context| {
        adapter::log_changes::<Person, Health>(context);
        Ok(model::init(context, parameters)?)
    };
    let stays_dead =
        |before: &Health, now: &Health| *before != Health::Dead || *now == Health::Dead;
    let people = adapter::agents::<Person, Health>();
    Tester::new("epidemic", move |seed| adapter::model(seed, 1.0, set_up))
        .track(value("infected", |context: &Context| count(context, Health::Infected)))
        .track(value("dead", |context: &Context| count(context, Health::Dead)))
        .track(adapter::changes::<Person, Health>().actions("incidence"))
        .track(adapter::time_in_state::<Person, Health>("days"))
        .fact(people.all(step_rule("the dead stay dead", |health: &Health| *health, stays_dead)))
        .baseline("target/simwarden/examples/epidemic.json")
}

fn main() -> Outcome {
    if is_replay() {
        for fault in [Fault::SlowRecovery, Fault::Resurrection] {
            println!("With {fault:?}:\n{}\n", tester(fault).run()?);
        }
        return Ok(());
    }
    println!("{}\n", tester(Fault::None).record()?);
    show("The healthy model", &tester(Fault::None), &[Signal::Green])?;
    show("With slower recovery", &tester(Fault::SlowRecovery), &[Signal::Red])?;
    show("With recovery after death", &tester(Fault::Resurrection), &[Signal::Red])?;
    Ok(())
}
