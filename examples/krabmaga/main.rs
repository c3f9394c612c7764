//! Tests two krABMaga models: an unseeded herd with planted faults, and a flock that exposes real
//! faults in the neighbour queries of krabmaga 0.6.2.

mod flock;
mod herd;
#[path = "../verdicts/mod.rs"]
mod verdicts;

use flock::{Bird, Flock, SIDE, Search};
use herd::{FULL, Fault, Pasture, Sheep};
use serde::{Deserialize, Serialize};
use simwarden::Relation;
use simwarden::adapter::krabmaga::Model;
use simwarden::prelude::*;
use simwarden::trackers::Agents;
use verdicts::{is_replay, show};

fn herd(fault: Fault) -> Tester<Model<Pasture>> {
    let sheep = Model::agents::<Sheep>().describe(|sheep| format!("{sheep:?}"));
    Tester::new("herd", move |_| Model::new(Pasture::new(100, fault)))
        .track(value("births", |model: &Model<Pasture>| model.births))
        .track(sheep.each("energy", |sheep| sheep.energy))
        .track(sheep.each("age", |sheep| sheep.age))
        .fact(sheep.all(within("alive, not overfed", |sheep: &Sheep| sheep.energy, 0.0..=FULL)))
        .baseline("target/simwarden/examples/herd.json")
}

fn flock(search: Search) -> Tester<Model<Flock>> {
    let in_field = Agents::visiting(|model: &Model<Flock>, visit| {
        model.field.iter_objects(|_, bird| visit(bird.id.into(), bird));
    });
    Tester::new("flock", move |seed| Model::new(Flock::new(40, search, seed)))
        .steps(20)
        .track(Model::agents::<Bird>().each("neighbours", |bird| bird.neighbours))
        // The field reads as empty until the first step.
        .fact(
            in_field
                .all(within("on the torus", |bird: &Bird| bird.position.x, 0.0..=SIDE))
                .at(Schedule::range(1..)),
        )
}

/// Moves every bird, in the schedule and in the field.
fn shift() -> Relation<Model<Flock>> {
    Relation::shift(|model: &mut Model<Flock>| {
        model.state.field = Flock::empty_field();
        for (entry, _) in &mut model.schedule.events {
            let bird = entry.agent.downcast_mut::<Bird>().expect("all agents are birds");
            bird.move_by(37.0, 21.0);
            model.state.field.set_object_location(*bird, bird.position);
        }
    })
}

/// Each bird with a neighbour that the field does not find, across an edge of the torus or not.
fn missed(flock: &Flock, is_across: bool) -> Vec<(Bird, Bird)> {
    let mut pairs = Vec::new();
    for bird in flock.birds() {
        let found = flock.neighbours(&bird, Search::Field);
        for other in flock.neighbours(&bird, Search::BruteForce) {
            let (x, y) = (bird.position.x - other.position.x, bird.position.y - other.position.y);
            if !found.contains(&other) && is_across == (x.abs().max(y.abs()) > SIDE / 2.0) {
                pairs.push((bird, other));
            }
        }
    }
    pairs
}

fn queries() -> Tester<Model<Flock>> {
    #[derive(PartialEq, Serialize, Deserialize)]
    struct Params {
        birds: u32,
    }
    let none_missed = |name, is_across| {
        // The field reads as empty until the first step.
        within(name, move |model: &Model<Flock>| missed(model, is_across).len(), 0..=0)
            .at(Schedule::range(1..))
    };
    let sweep = Sweep::new(Params { birds: 40 }).size("birds", 2..=60).sobol(16);
    let build = |params: &Params, seed| Model::new(Flock::new(params.birds, Search::Field, seed));
    Tester::sweep("queries", sweep, build)
        .steps(20)
        .fact(none_missed("missed across the edge", true))
        .fact(none_missed("missed in the next cell but one", false))
        .viewer(|model, step| {
            for (bird, other) in [true, false].into_iter().flat_map(|across| missed(model, across))
            {
                println!(
                    "  step {step}: {bird} misses {other}, {:.1} away",
                    bird.distance_to(&other)
                );
            }
        })
}

fn main() -> Outcome {
    if is_replay() {
        println!("{}", queries().run()?);
        return Ok(());
    }
    println!("{}\n", herd(Fault::None).record()?);
    // Without a seed the runs are new each time, and a healthy model is now and then amber.
    show("The unseeded herd", &herd(Fault::None), &[Signal::Green, Signal::Amber])?;
    show("With lambs that cost nothing", &herd(Fault::FreeLambs), &[Signal::Red])?;
    show("With sheep that overeat", &herd(Fault::Gluttony), &[Signal::Red])?;

    let shifted = |search| flock(search).relation(shift());
    show("The flock, shifted, by brute force", &shifted(Search::BruteForce), &[Signal::Green])?;
    show("The flock, shifted, on Field2D", &shifted(Search::Field), &[Signal::Red])?;
    let brute_force =
        Relation::model("brute force", |seed| Model::new(Flock::new(40, Search::BruteForce, seed)));
    let compared = flock(Search::Field).relation(brute_force.same_behaviour());
    show("Field2D against brute force", &compared, &[Signal::Red])?;

    let verdict = queries().run()?;
    println!("Each query against brute force:\n{verdict}\n");
    assert_eq!(verdict.broken.len(), 2, "both faults show");
    let smallest = verdict.shrunk.ok_or("the failure was not shrunk")?;
    let birds = smallest.run.params.get("birds").and_then(|birds| birds.as_u64());
    assert!(birds.is_some_and(|birds| birds <= 4), "it shrinks to a few birds");
    println!("The smallest case, replayed:");
    assert_eq!(queries().steps(smallest.step).replay(smallest.run)?.signal, Signal::Red);
    Ok(())
}
