//! Wolves, sheep and grass on a grid: a discrete model with births and deaths.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

/// The side of the square grid, whose opposite edges are joined.
const SIDE: i32 = 30;
const FIRST_SHEEP: usize = 200;
const FIRST_WOLVES: usize = 30;
/// The share of patches that start with grass.
const FIRST_GRASS: f64 = 0.5;
/// The steps that a grazed patch takes to grow back.
const REGROWTH: u32 = 10;
const MOVE_COST: i32 = 1;

/// What sets one kind of animal apart.
struct Species {
    /// The energy in one meal.
    meal: i32,
    /// An animal with this much energy does not eat.
    sated: i32,
    /// The chance of giving birth in a step.
    fertility: f64,
    /// The age of the first birth.
    maturity: u32,
    lifespan: u32,
}

const SHEEP: Species = Species { meal: 5, sated: 20, fertility: 0.08, maturity: 3, lifespan: 40 };
const WOLF: Species = Species { meal: 14, sated: 25, fertility: 0.05, maturity: 6, lifespan: 50 };

/// A sheep or a wolf.
#[derive(Clone, Debug, Serialize)]
pub struct Animal {
    /// Its column.
    pub x: i32,
    /// Its row.
    pub y: i32,
    /// It starves when this runs out.
    pub energy: i32,
    /// Steps since its birth.
    pub age: u32,
}

impl Animal {
    fn scattered(species: &Species, rng: &mut ChaCha8Rng) -> Self {
        Self {
            x: rng.random_range(0..SIDE),
            y: rng.random_range(0..SIDE),
            energy: rng.random_range(1..=2 * species.meal),
            age: rng.random_range(0..species.lifespan / 2),
        }
    }

    fn patch(&self) -> usize {
        (self.y * SIDE + self.x) as usize
    }

    /// Steps to one of the eight patches around, or stays.
    fn wander(&mut self, rng: &mut ChaCha8Rng) {
        self.x = (self.x + rng.random_range(-1..=1)).rem_euclid(SIDE);
        self.y = (self.y + rng.random_range(-1..=1)).rem_euclid(SIDE);
        self.energy -= MOVE_COST;
        self.age += 1;
    }

    /// A newborn takes half of its parent's energy.
    fn breed(&mut self, species: &Species, rng: &mut ChaCha8Rng) -> Option<Self> {
        let able = self.age >= species.maturity && self.energy > species.meal;
        (able && rng.random::<f64>() < species.fertility).then(|| {
            let gift = self.energy / 2;
            self.energy -= gift;
            Self { energy: gift, age: 0, ..*self }
        })
    }

    fn survives(&self, species: &Species) -> bool {
        self.energy > 0 && self.age < species.lifespan
    }
}

/// The whole model.
#[derive(Clone, Debug, Serialize)]
pub struct Meadow {
    /// The living sheep.
    pub sheep: Vec<Animal>,
    /// The living wolves.
    pub wolves: Vec<Animal>,
    /// Animals born in the last step.
    pub births: usize,
    /// Sheep eaten in the last step.
    pub kills: usize,
    /// Animals that died of hunger or age in the last step.
    pub deaths: usize,
    /// For each patch, the steps until it has grass again.
    bare_for: Vec<u32>,
    #[serde(skip)]
    rng: ChaCha8Rng,
}

impl Meadow {
    /// Grass and animals scattered at random.
    pub fn new(seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let bare_for =
            (0..SIDE * SIDE)
                .map(|_| {
                    if rng.random::<f64>() < FIRST_GRASS {
                        0
                    } else {
                        rng.random_range(1..=REGROWTH)
                    }
                })
                .collect();
        let sheep = (0..FIRST_SHEEP).map(|_| Animal::scattered(&SHEEP, &mut rng)).collect();
        let wolves = (0..FIRST_WOLVES).map(|_| Animal::scattered(&WOLF, &mut rng)).collect();
        Self { sheep, wolves, births: 0, kills: 0, deaths: 0, bare_for, rng }
    }

    /// Throws away random numbers, so that later steps differ while the behaviour does not.
    pub fn burn(mut self, draws: usize) -> Self {
        for _ in 0..draws {
            self.rng.random::<u64>();
        }
        self
    }

    /// The number of patches with grass.
    pub fn grass(&self) -> usize {
        self.bare_for.iter().filter(|&&steps| steps == 0).count()
    }

    /// Sheep graze, wolves hunt, both breed and die, and the grass grows.
    pub fn step(&mut self) {
        (self.births, self.kills, self.deaths) = (0, 0, 0);
        self.graze();
        self.hunt();
        for (animals, species) in [(&mut self.sheep, &SHEEP), (&mut self.wolves, &WOLF)] {
            let before = animals.len();
            animals.retain(|animal| animal.survives(species));
            self.deaths += before - animals.len();
            let young: Vec<_> = animals
                .iter_mut()
                .filter_map(|animal| animal.breed(species, &mut self.rng))
                .collect();
            self.births += young.len();
            animals.extend(young);
        }
        for steps in &mut self.bare_for {
            *steps = steps.saturating_sub(1);
        }
    }

    fn graze(&mut self) {
        self.sheep.shuffle(&mut self.rng);
        for sheep in &mut self.sheep {
            sheep.wander(&mut self.rng);
            let bare_for = &mut self.bare_for[sheep.patch()];
            if *bare_for == 0 && sheep.energy < SHEEP.sated {
                *bare_for = REGROWTH;
                sheep.energy += SHEEP.meal;
            }
        }
    }

    fn hunt(&mut self) {
        self.wolves.shuffle(&mut self.rng);
        for wolf in &mut self.wolves {
            wolf.wander(&mut self.rng);
            if wolf.energy < WOLF.sated
                && let Some(prey) =
                    self.sheep.iter().position(|sheep| sheep.patch() == wolf.patch())
            {
                self.sheep.swap_remove(prey);
                wolf.energy += WOLF.meal;
                self.kills += 1;
            }
        }
    }
}
