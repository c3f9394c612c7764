//! Flockers, the first case study of the MASTER paper: birds on a torus that steer by their neighbours.

use std::ops::{Add, Div, Mul, Sub};

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

/// The side of the square world, whose opposite edges are joined.
pub const WIDTH: f64 = 150.0;

/// What a user of the model may set. The default is the paper's experiment.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Params {
    /// The number of birds, the dead included.
    pub flockers: usize,
    /// The chance that a bird is dead from the start.
    pub dead: f64,
    /// The weight of the pull towards the neighbours' centre.
    pub cohesion: f64,
    /// The weight of the push away from close neighbours.
    pub avoidance: f64,
    /// The weight of the neighbours' heading.
    pub consistency: f64,
    /// The weight of the random nudge.
    pub randomness: f64,
    /// The weight of a bird's own last move.
    pub momentum: f64,
    /// How far a bird sees.
    pub radius: f64,
    /// How far a live bird moves in a step.
    pub jump: f64,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            flockers: 40,
            dead: 0.1,
            cohesion: 1.0,
            avoidance: 1.0,
            consistency: 1.0,
            randomness: 1.0,
            momentum: 1.0,
            radius: 10.0,
            jump: 0.7,
        }
    }
}

/// A point or a move in the plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Vec2 {
    /// Along the horizontal axis.
    pub x: f64,
    /// Along the vertical axis.
    pub y: f64,
}

impl Vec2 {
    fn length_squared(self) -> f64 {
        self.x * self.x + self.y * self.y
    }

    /// The same direction at another length. Zero stays zero.
    fn resized(self, length: f64) -> Self {
        let current = self.length_squared().sqrt();
        if current > 0.0 { self * (length / current) } else { self }
    }
}

impl Add for Vec2 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Vec2 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Div<f64> for Vec2 {
    type Output = Self;

    fn div(self, divisor: f64) -> Self {
        Self { x: self.x / divisor, y: self.y / divisor }
    }
}

impl Mul<f64> for Vec2 {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// The shortest distance between two points of the torus.
pub fn torus_distance(a: Vec2, b: Vec2) -> f64 {
    offset(a, b).length_squared().sqrt()
}

/// The shortest way from `b` to `a`.
fn offset(a: Vec2, b: Vec2) -> Vec2 {
    let direct = a - b;
    let shortest = |d: f64| {
        if d.abs() > WIDTH / 2.0 { d - WIDTH.copysign(d) } else { d }
    };
    Vec2 { x: shortest(direct.x), y: shortest(direct.y) }
}

/// The size of [`offset`] on one axis, in a form without branches that the compiler vectorises.
fn gap(a: f64, b: f64) -> f64 {
    let direct = (a - b).abs();
    let around = WIDTH - direct;
    if direct < around { direct } else { around }
}

fn wrap(coordinate: f64) -> f64 {
    if coordinate < 0.0 {
        coordinate + WIDTH
    } else if coordinate >= WIDTH {
        coordinate - WIDTH
    } else {
        coordinate
    }
}

/// One flocker, with what it worked out in its last move.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Bird {
    /// Its place in [`Flock::birds`].
    pub id: u64,
    /// A dead bird never moves, but is avoided.
    pub dead: bool,
    /// Where it is.
    pub pos: Vec2,
    /// Its last move.
    pub momentum: Vec2,
    /// The push away from close neighbours.
    pub avoidance: Vec2,
    /// The pull towards the centre of its live neighbours.
    pub cohesion: Vec2,
    /// The mean last move of its live neighbours and itself.
    pub consistency: Vec2,
    /// Its heading in radians.
    pub orientation: f64,
    /// How many other birds it saw, dead or alive.
    pub neighbours: u32,
}

/// The whole model.
#[derive(Clone, Debug, Serialize)]
pub struct Flock {
    /// The settings in force.
    pub params: Params,
    /// Every bird, in order of id.
    pub birds: Vec<Bird>,
    #[serde(skip)]
    order: Vec<usize>,
    #[serde(skip)]
    space: Space,
    #[serde(skip)]
    rng: ChaCha8Rng,
}

impl Flock {
    /// The paper's flock.
    pub fn new(seed: u64) -> Self {
        Self::with_params(seed, &Params::default())
    }

    /// A flock scattered evenly over the world, at rest.
    pub fn with_params(seed: u64, params: &Params) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let birds = (0..params.flockers as u64)
            .map(|id| Bird {
                id,
                pos: Vec2 { x: rng.random::<f64>() * WIDTH, y: rng.random::<f64>() * WIDTH },
                dead: rng.random::<f64>() < params.dead,
                ..Bird::default()
            })
            .collect();
        let order = (0..params.flockers).collect();
        Self { params: *params, birds, order, space: Space::default(), rng }
    }

    /// Throws away random numbers, so that later steps differ while the behaviour does not.
    pub fn burn(mut self, draws: usize) -> Self {
        for _ in 0..draws {
            self.rng.random::<u64>();
        }
        self
    }

    /// Moves the live birds one at a time, in a fresh random order. Later birds see earlier moves.
    pub fn step(&mut self) {
        self.space.index(&self.birds);
        self.order.shuffle(&mut self.rng);
        for turn in 0..self.order.len() {
            let me = self.order[turn];
            if !self.birds[me].dead {
                self.look_around(me);
                self.fly(me);
            }
        }
        for bird in &mut self.birds {
            bird.orientation = bird.momentum.y.atan2(bird.momentum.x);
        }
    }

    fn look_around(&mut self, me: usize) {
        let Bird { pos, momentum, .. } = self.birds[me];
        let (mut away, mut apart, mut heading) = (Vec2::default(), Vec2::default(), momentum);
        let (mut others, mut live) = (0, 1.0);
        for &near in self.space.neighbours(me, self.params.radius) {
            let other = &self.birds[near];
            let d = offset(pos, other.pos);
            let squared = d.length_squared();
            away = away + d / (squared * squared + 1.0);
            others += 1;
            if !other.dead {
                apart = apart + d;
                heading = heading + other.momentum;
                live += 1.0;
            }
        }
        let bird = &mut self.birds[me];
        bird.neighbours = others;
        bird.avoidance = away * (400.0 / f64::from(others.max(1)));
        bird.cohesion = apart * (-0.1 / live);
        bird.consistency = heading / live;
    }

    fn fly(&mut self, me: usize) {
        let mut draw = || self.rng.random::<f64>() * 2.0 - 1.0;
        let nudge = Vec2 { x: draw(), y: draw() }.resized(0.05);
        let (weights, bird) = (&self.params, &mut self.birds[me]);
        let steer = bird.cohesion * weights.cohesion
            + bird.avoidance * weights.avoidance
            + bird.consistency * weights.consistency
            + nudge * weights.randomness
            + bird.momentum * weights.momentum;
        bird.momentum = steer.resized(weights.jump);
        let next = bird.pos + bird.momentum;
        bird.pos = Vec2 { x: wrap(next.x), y: wrap(next.y) };
        self.space.place(me, bird.pos);
    }
}

/// The birds' positions, laid out for a quick search.
#[derive(Clone, Debug, Default)]
struct Space {
    xs: Vec<f64>,
    ys: Vec<f64>,
    squared: Vec<f64>,
    found: Vec<usize>,
}

impl Space {
    fn index(&mut self, birds: &[Bird]) {
        self.xs.clear();
        self.xs.extend(birds.iter().map(|bird| bird.pos.x));
        self.ys.clear();
        self.ys.extend(birds.iter().map(|bird| bird.pos.y));
        self.squared.resize(birds.len(), f64::INFINITY);
        self.found.resize(birds.len(), usize::MAX);
    }

    fn place(&mut self, bird: usize, pos: Vec2) {
        (self.xs[bird], self.ys[bird]) = (pos.x, pos.y);
    }

    /// The other birds within `radius` of `me`.
    fn neighbours(&mut self, me: usize, radius: f64) -> &[usize] {
        let (my_x, my_y) = (self.xs[me], self.ys[me]);
        for ((squared, &x), &y) in self.squared.iter_mut().zip(&self.xs).zip(&self.ys) {
            *squared = Vec2 { x: gap(my_x, x), y: gap(my_y, y) }.length_squared();
        }
        self.squared[me] = f64::INFINITY;
        // Always writing, and only sometimes advancing, avoids a branch that can't be predicted.
        let mut count = 0;
        for (bird, &squared) in self.squared.iter().enumerate() {
            self.found[count] = bird;
            count += usize::from(squared <= radius * radius);
        }
        &self.found[..count]
    }
}
