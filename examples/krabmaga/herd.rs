//! Sheep on a shared pasture, which are born and die. Like most krABMaga models it takes no seed.

use std::any::Any;

use krabmaga::engine::agent::Agent;
use krabmaga::engine::schedule::Schedule;
use krabmaga::engine::state::State;
use krabmaga::rand::{self, Rng};

pub const FULL: f64 = 20.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    None,
    /// A ewe keeps the energy that she gives her lamb.
    FreeLambs,
    /// Sheep eat when they are full.
    Gluttony,
}

#[derive(Clone, Copy, Debug)]
pub struct Sheep {
    pub energy: f64,
    pub age: u32,
}

impl Agent for Sheep {
    fn step(&mut self, state: &mut dyn State) {
        let pasture = state.as_any_mut().downcast_mut::<Pasture>().unwrap();
        let mut rng = rand::rng();
        self.age += 1;
        self.energy -= 1.0;
        if rng.random_bool((0.4 * pasture.capacity as f64 / pasture.sheep as f64).min(1.0)) {
            let limit = if pasture.fault == Fault::Gluttony { f64::INFINITY } else { FULL };
            self.energy = (self.energy + rng.random_range(2.0..4.0)).min(limit);
        }
        if self.energy > FULL / 2.0 && rng.random_bool(0.05) {
            pasture.lambs.push(Sheep { energy: self.energy / 2.0, age: 0 });
            if pasture.fault != Fault::FreeLambs {
                self.energy /= 2.0;
            }
        }
    }

    fn is_stopped(&mut self, _state: &mut dyn State) -> bool {
        self.energy <= 0.0
    }
}

pub struct Pasture {
    pub capacity: usize,
    pub sheep: usize,
    pub births: usize,
    lambs: Vec<Sheep>,
    fault: Fault,
}

impl Pasture {
    pub fn new(capacity: usize, fault: Fault) -> Self {
        Self { capacity, sheep: 0, births: 0, lambs: Vec::new(), fault }
    }
}

impl State for Pasture {
    fn init(&mut self, schedule: &mut Schedule) {
        self.sheep = self.capacity;
        for _ in 0..self.sheep {
            let sheep = Sheep { energy: rand::rng().random_range(1.0..FULL), age: 0 };
            schedule.schedule_repeating(Box::new(sheep), 0.0, 0);
        }
    }

    fn after_step(&mut self, schedule: &mut Schedule) {
        self.births = self.lambs.len();
        for lamb in self.lambs.drain(..) {
            schedule.schedule_repeating(Box::new(lamb), schedule.time + 1.0, 0);
        }
        self.sheep = schedule.events.len();
    }

    fn end_condition(&mut self, _schedule: &mut Schedule) -> bool {
        self.sheep == 0
    }

    fn update(&mut self, _step: u64) {}

    fn reset(&mut self) {
        *self = Self::new(self.capacity, self.fault);
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }

    fn as_state(&self) -> &dyn State {
        self
    }

    fn as_state_mut(&mut self) -> &mut dyn State {
        self
    }
}
