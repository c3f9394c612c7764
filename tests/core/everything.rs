//! Tracking a whole `Serialize` state in one call.

use std::collections::HashMap;

use serde::Serialize;
use simwarden::prelude::*;

use crate::support::{Home, assert_says, fresh_name, mean, one_run};

#[derive(Clone, Copy, Serialize)]
enum Health {
    Well,
    Ill,
}

#[derive(Clone, Serialize)]
struct Person<R> {
    id: u64,
    name: String,
    health: Health,
    wealth: f64,
    luck: R,
}

#[derive(Serialize)]
struct Town {
    people: Vec<Person<Stream>>,
    stock_by_shop: HashMap<u32, f64>,
    sir: Vec<f64>,
    history: Vec<f64>,
    seed: u64,
    rng: u64,
    order: Stream,
    #[serde(skip)]
    is_shuffled: bool,
}

impl Simulation for Town {
    fn step(&mut self) -> Outcome {
        for person in &mut self.people {
            let is_ill = person.luck.chance(0.3);
            person.health = if is_ill { Health::Ill } else { Health::Well };
            person.wealth += if is_ill { -2.0 } else { 2.0 };
        }
        self.stock_by_shop.iter_mut().for_each(|(shop, stock)| *stock += f64::from(*shop));
        self.history.push(1.0);
        if self.is_shuffled {
            self.order.shuffle(&mut self.people);
        }
        Ok(())
    }
}

fn town(is_shuffled: bool) -> Tester<Town> {
    let person = |seed, id| {
        let name = format!("person {id}");
        Person { id, luck: Stream::new(seed, &name), name, health: Health::Well, wealth: 0.0 }
    };
    let town = move |seed| Town {
        people: (0..50).map(|id| person(seed, id)).collect(),
        stock_by_shop: (0..21).map(|shop| (shop, 0.0)).collect(),
        sir: vec![7.0, 2.0, 1.0],
        history: Vec::new(),
        seed,
        rng: seed,
        order: Stream::new(seed, "order"),
        is_shuffled,
    };
    Tester::new(&fresh_name(), town).steps(10).runs(20).track(everything().except("history"))
}

#[test]
fn it_finds_populations_and_follows_agents_by_id_or_key() {
    let run = one_run(town(true));
    let plain = Vec::from_iter(run.metrics.iter().map(|own| &*own.name));
    let people = ["state.people.health=Ill", "state.people.health=Well", "state.people.wealth"];
    assert_eq!(plain, [&people[..], &["state.stock_by_shop", "state.sir"]].concat());
    assert_eq!(mean(&run, "each agent's change in state.people.wealth"), 2.0);
    assert_eq!(mean(&run, "each agent's change in state.stock_by_shop"), 10.0);
    assert_eq!(mean(&run, "mean of state.sir[1]"), 2.0);
    let wealth =
        |health| mean(&run, &format!("state.people.wealth, among state.people.health={health}"));
    assert!(wealth("Ill") < wealth("Well"));
}

#[test]
fn a_recording_says_what_it_found_and_no_order_of_storage_fails() {
    let home = Home::new();
    let recorded = town(false).baseline(home.baseline()).record().unwrap();
    assert_says(
        &recorded,
        "tracked: state.people.health, state.people.wealth, state.sir, state.stock_by_shop;",
    );
    assert_says(
        &recorded,
        "left out: state.history (as asked), state.order (a generator), state.people.id (the agents' \
         id), state.people.luck (a generator), state.people.name (free text), state.rng (a \
         generator), state.seed (a seed)",
    );
    for is_shuffled in [false, true] {
        let verdict = town(is_shuffled).baseline(home.baseline()).run().unwrap();
        assert_eq!(verdict.signal, Signal::Green, "{verdict}");
    }
    town(false).audit().assert();
}
