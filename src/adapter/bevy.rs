//! Models on [bevy_ecs](https://docs.rs/bevy_ecs) 0.20. Trackers and facts see the [`World`].

use bevy_ecs::prelude::{Component, Entity, EntityRef, Schedule, World};

use super::closure::stepped;
use crate::capture::Agents;
use crate::run::Driver;

/// A run in which each step runs the schedule and then clears the world's change trackers.
pub fn model(world: World, mut schedule: Schedule) -> impl Driver<State = World> {
    stepped(world, move |world| {
        schedule.run(world);
        world.clear_trackers();
    })
}

/// The component `C` of each entity that has one, borrowed where it is.
pub fn agents<C: Component>() -> Agents<World, C> {
    Agents::visiting(|world: &World, visit| {
        // There is no query only if no entity has ever had the component.
        if let Some(mut query) = world.try_query::<(Entity, &C)>() {
            query.iter(world).for_each(|(entity, component)| visit(id(entity), component));
        }
    })
}

/// The entities of which `read` makes something, for agents that span several components.
pub fn entities<A: 'static>(
    read: impl Fn(EntityRef) -> Option<A> + Send + Sync + 'static,
) -> Agents<World, A> {
    Agents::visiting(move |world: &World, visit| {
        let mut query = world.try_query::<EntityRef>().expect("it names no component");
        for entity in query.iter(world) {
            if let Some(agent) = read(entity) {
                visit(id(entity.id()), &agent);
            }
        }
    })
}

/// The index, with the generation above it, since indices are reused.
fn id(entity: Entity) -> u64 {
    u64::from(entity.generation().to_bits()) << 32 | u64::from(entity.index_u32())
}
