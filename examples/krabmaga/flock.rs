//! Birds on a torus, which turn to the mean heading of the neighbours that `Field2D` finds.

use std::any::Any;
use std::cell::RefCell;
use std::f32::consts::TAU;
use std::fmt;
use std::hash::{Hash, Hasher};

use krabmaga::engine::agent::Agent;
use krabmaga::engine::fields::field::Field;
use krabmaga::engine::fields::field_2d::{
    Field2D, Location2D, toroidal_distance, toroidal_transform,
};
use krabmaga::engine::location::Real2D;
use krabmaga::engine::schedule::Schedule;
use krabmaga::engine::state::State;
use krabmaga::rand::rngs::StdRng;
use krabmaga::rand::{Rng, SeedableRng};

pub const SIDE: f32 = 100.0;
pub const RADIUS: f32 = 10.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    Field,
    BruteForce,
}

#[derive(Clone, Copy)]
pub struct Bird {
    pub id: u32,
    pub position: Real2D,
    pub heading: f32,
    pub neighbours: usize,
}

impl Bird {
    pub fn move_by(&mut self, x: f32, y: f32) {
        self.position.x = toroidal_transform(self.position.x + x, SIDE);
        self.position.y = toroidal_transform(self.position.y + y, SIDE);
    }

    pub fn distance_to(&self, other: &Self) -> f32 {
        let (own, other) = (self.position, other.position);
        let (x, y) =
            (toroidal_distance(own.x, other.x, SIDE), toroidal_distance(own.y, other.y, SIDE));
        (x * x + y * y).sqrt()
    }
}

impl Agent for Bird {
    fn step(&mut self, state: &mut dyn State) {
        let flock = state.as_any_mut().downcast_mut::<Flock>().unwrap();
        let near = flock.neighbours(self, flock.search);
        let sum = |part: fn(f32) -> f32| near.iter().map(|bird| part(bird.heading)).sum::<f32>();
        self.neighbours = near.len();
        self.heading = (sum(f32::sin) + self.heading.sin())
            .atan2(sum(f32::cos) + self.heading.cos())
            + flock.rng.random_range(-0.3..0.3);
        self.move_by(self.heading.cos(), self.heading.sin());
        flock.field.set_object_location(*self, self.position);
    }
}

impl Location2D<Real2D> for Bird {
    fn get_location(self) -> Real2D {
        self.position
    }

    fn set_location(&mut self, position: Real2D) {
        self.position = position;
    }
}

impl PartialEq for Bird {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Bird {}

impl Hash for Bird {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Display for Bird {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bird {} at ({:.1}, {:.1})", self.id, self.position.x, self.position.y)
    }
}

pub struct Flock {
    pub field: Field2D<Bird>,
    size: u32,
    search: Search,
    rng: StdRng,
}

impl Flock {
    pub fn new(size: u32, search: Search, seed: u64) -> Self {
        Self { field: Self::empty_field(), size, search, rng: StdRng::seed_from_u64(seed) }
    }

    pub fn empty_field() -> Field2D<Bird> {
        Field2D::new(SIDE, SIDE, RADIUS / 1.5, true)
    }

    pub fn birds(&self) -> Vec<Bird> {
        let all = RefCell::new(Vec::new());
        self.field.iter_objects(|_, bird| all.borrow_mut().push(*bird));
        all.into_inner()
    }

    pub fn neighbours(&self, bird: &Bird, search: Search) -> Vec<Bird> {
        let mut near = match search {
            Search::Field => self.field.get_neighbors_within_distance(bird.position, RADIUS),
            Search::BruteForce => self.birds(),
        };
        near.retain(|other| other != bird && bird.distance_to(other) <= RADIUS);
        near
    }
}

impl State for Flock {
    fn init(&mut self, schedule: &mut Schedule) {
        for id in 0..self.size {
            let [x, y, heading] = [SIDE, SIDE, TAU].map(|end| self.rng.random_range(0.0..end));
            let bird = Bird { id, position: Real2D { x, y }, heading, neighbours: 0 };
            self.field.set_object_location(bird, bird.position);
            schedule.schedule_repeating(Box::new(bird), 0.0, 0);
        }
    }

    fn update(&mut self, _step: u64) {
        self.field.lazy_update();
    }

    fn reset(&mut self) {
        self.field = Self::empty_field();
    }

    fn as_state_mut(&mut self) -> &mut dyn State {
        self
    }

    fn as_state(&self) -> &dyn State {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}
