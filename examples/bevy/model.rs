//! Rabbits that hop round a circular meadow, graze, breed and starve.

use bevy_ecs::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[derive(Clone, Copy, Debug, PartialEq, Resource)]
pub enum Fault {
    None,
    /// Grass grows a tenth faster.
    LushGrass,
    /// Only rabbits with exactly no energy left starve.
    NoStarving,
}

#[derive(Component)]
pub struct Patch(pub usize);

#[derive(Component, Debug)]
pub struct Energy(pub f64);

#[derive(Resource)]
pub struct Grass(pub Vec<f64>);

#[derive(Resource, Default)]
pub struct Census {
    pub births: u64,
    pub deaths: u64,
}

#[derive(Resource)]
struct Dice(ChaCha8Rng);

pub fn world(rabbits: usize, fault: Fault, seed: u64) -> World {
    let (mut world, mut rng) = (World::new(), ChaCha8Rng::seed_from_u64(seed));
    for _ in 0..rabbits {
        world.spawn((Patch(rng.random_range(0..4 * rabbits)), Energy(rng.random_range(1.0..9.0))));
    }
    world.insert_resource(Grass(vec![1.0; 4 * rabbits]));
    world.insert_resource(Dice(rng));
    world.insert_resource(fault);
    world.init_resource::<Census>();
    world
}

pub fn schedule() -> Schedule {
    let mut schedule = Schedule::default();
    schedule.add_systems((grow, hop_and_graze, breed, starve).chain());
    schedule
}

fn grow(mut grass: ResMut<Grass>, fault: Res<Fault>) {
    let growth = if *fault == Fault::LushGrass { 0.33 } else { 0.3 };
    grass.0.iter_mut().for_each(|height| *height = (*height + growth).min(3.0));
}

fn hop_and_graze(
    mut rabbits: Query<(&mut Patch, &mut Energy)>,
    mut grass: ResMut<Grass>,
    mut dice: ResMut<Dice>,
) {
    let patches = grass.0.len();
    for (mut patch, mut energy) in &mut rabbits {
        patch.0 = (patch.0 + patches + dice.0.random_range(0..=4) - 2) % patches;
        energy.0 += std::mem::take(&mut grass.0[patch.0]) - 1.0;
    }
}

fn breed(
    mut commands: Commands,
    mut rabbits: Query<(&Patch, &mut Energy)>,
    mut census: ResMut<Census>,
) {
    for (patch, mut energy) in &mut rabbits {
        if energy.0 > 10.0 {
            energy.0 /= 2.0;
            commands.spawn((Patch(patch.0), Energy(energy.0)));
            census.births += 1;
        }
    }
}

fn starve(
    mut commands: Commands,
    rabbits: Query<(Entity, &Energy)>,
    mut census: ResMut<Census>,
    fault: Res<Fault>,
) {
    for (rabbit, energy) in &rabbits {
        if energy.0 == 0.0 || (energy.0 < 0.0 && *fault != Fault::NoStarving) {
            commands.entity(rabbit).despawn();
            census.deaths += 1;
        }
    }
}
