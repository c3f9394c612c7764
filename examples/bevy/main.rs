//! Tests a bevy_ecs model with births and deaths: green as it is, and red with each planted fault.

mod model;
#[path = "../verdicts/mod.rs"]
mod verdicts;

use bevy_ecs::world::World;
use model::{Census, Energy, Fault};
use simwarden::adapter::bevy;
use simwarden::prelude::*;
use verdicts::{is_replay, show};

fn tester(fault: Fault) -> Tester<World> {
    let rabbits = bevy::agents::<Energy>();
    Tester::new("meadow", move |seed| {
        bevy::model(model::world(100, fault, seed), model::schedule())
    })
    .track(value("births", |world: &World| world.resource::<Census>().births))
    .track(rabbits.each("energy", |energy| energy.0))
    .track(rabbits.change("gain", |energy| energy.0, |before, now| now - before))
    .fact(rabbits.all(within("has energy", |energy: &Energy| energy.0, 0.0..)))
    .fact(sometimes("some starve", |world: &World| world.resource::<Census>().deaths > 0))
    .baseline("target/simwarden/examples/meadow.json")
}

fn main() -> Outcome {
    if is_replay() {
        for fault in [Fault::LushGrass, Fault::NoStarving] {
            println!("With {fault:?}:\n{}\n", tester(fault).run()?);
        }
        return Ok(());
    }
    println!("{}\n", tester(Fault::None).record()?);
    show("The healthy model", &tester(Fault::None), &[Signal::Green])?;
    show("With lusher grass", &tester(Fault::LushGrass), &[Signal::Red])?;
    show("With rabbits that cannot starve", &tester(Fault::NoStarving), &[Signal::Red])?;
    Ok(())
}
