//! The bevy_ecs adapter, against a plain loop over the schedule.

#[allow(dead_code)]
#[path = "../../examples/bevy/model.rs"]
mod meadow;

use bevy_ecs::prelude::{Commands, Component, Entity, Query, Schedule, World};
use meadow::{Census, Energy, Fault, Patch};
use simwarden::adapter::bevy::{agents, entities, model};
use simwarden::record::{End, Statistic};
use simwarden::{Tester, Tracker};

use crate::history;
use crate::support::{fresh_name, mean};

fn rabbits(world: &World) -> (Vec<(Entity, usize, f64)>, usize) {
    let mut query = world.try_query::<(Entity, &Patch, &Energy)>().unwrap();
    let all = query.iter(world).map(|(entity, patch, energy)| (entity, patch.0, energy.0));
    (all.collect(), world.removed::<Energy>().count())
}

#[test]
fn a_tracked_run_equals_the_native_one() {
    let (mut world, mut schedule) = (meadow::world(30, Fault::None, 3), meadow::schedule());
    let mut native = vec![rabbits(&world)];
    while world.resource::<Census>().deaths < 20 {
        schedule.run(&mut world);
        world.clear_trackers();
        native.push(rabbits(&world));
    }
    assert!(world.resource::<Census>().births > 0);

    let run = |seed| model(meadow::world(30, Fault::None, seed), meadow::schedule());
    let placed = entities(|entity| Some((entity.get::<Patch>()?.0, entity.get::<Energy>()?.0)));
    let tester = Tester::new(&fresh_name(), run)
        .steps(1000)
        .until(|world| world.resource::<Census>().deaths >= 20)
        .track(agents::<Energy>().each("energy", |energy| energy.0))
        .track(placed.each("placed", |rabbit| rabbit.1));
    assert_eq!(history(tester.clone(), 3, rabbits), (End::Over, native));
    let run = tester.runs(1).make_runs().unwrap().remove(0);
    assert_eq!(mean(&run, "energy"), mean(&run, "placed"));
}

#[test]
fn an_entity_that_reuses_an_index_is_a_new_agent() {
    #[derive(Component)]
    struct Mayfly;
    let run = |_| {
        let mut schedule = Schedule::default();
        schedule.add_systems(|mut commands: Commands, old: Query<(Entity, &Mayfly)>| {
            old.iter().for_each(|(entity, _)| commands.entity(entity).despawn());
            (0..500).for_each(|_| _ = commands.spawn(Mayfly));
        });
        model(World::new(), schedule)
    };
    let indices = entities(|entity| entity.contains::<Mayfly>().then(|| entity.id().index_u32()));
    let tester = Tester::new(&fresh_name(), run)
        .steps(10)
        .track(indices.each("index", |index| *index))
        .track(
            agents::<Mayfly>()
                .first("newborn", |_| Some(1))
                .at(simwarden::Schedule::steps([2, 4, 6, 8, 10])),
        );
    let run = tester.runs(1).make_runs().unwrap().remove(0);
    assert!(run.get("index", Statistic::Max).unwrap() < 2000.0, "indices are reused");
    assert_eq!(run.get("newborn", Statistic::Count), Some(500.0));
}
