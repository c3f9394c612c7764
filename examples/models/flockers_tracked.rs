//! The test of Flockers: every attribute in Table 1 of the MASTER paper, for 1,500 steps.

use simwarden::prelude::*;

use super::flockers::{Flock, torus_distance};

impl Simulation for Flock {
    fn step(&mut self) -> Outcome {
        Flock::step(self);
        Ok(())
    }
}

/// The test, with `burned` random numbers thrown away after the set-up.
pub fn tester(name: &str, burned: usize) -> Tester<Flock> {
    tracked(Tester::new(name, move |seed| Flock::new(seed).burn(burned)))
}

/// The same test, with the whole state tracked in one call. The parameters are left out, since a
/// fault in one of them would be caught without the model's behaviour showing it.
#[allow(dead_code)]
pub fn whole(name: &str, burned: usize) -> Tester<Flock> {
    let tester = Tester::new(name, move |seed| Flock::new(seed).burn(burned));
    tester.steps(1500).track(everything().except("params"))
}

/// Adds the paper's steps and attributes to a test of any flock.
pub fn tracked(tester: Tester<Flock>) -> Tester<Flock> {
    let birds = agents(|flock: &Flock| &flock.birds);
    tester
        .steps(1500)
        .track(birds.each("position x", |bird| bird.pos.x))
        .track(birds.each("position y", |bird| bird.pos.y))
        .track(birds.each("momentum x", |bird| bird.momentum.x))
        .track(birds.each("momentum y", |bird| bird.momentum.y))
        .track(birds.each("avoidance x", |bird| bird.avoidance.x))
        .track(birds.each("avoidance y", |bird| bird.avoidance.y))
        .track(birds.each("cohesion x", |bird| bird.cohesion.x))
        .track(birds.each("cohesion y", |bird| bird.cohesion.y))
        .track(birds.each("consistency x", |bird| bird.consistency.x))
        .track(birds.each("consistency y", |bird| bird.consistency.y))
        .track(birds.each("orientation", |bird| bird.orientation))
        .track(birds.each("neighbours", |bird| bird.neighbours))
        .track(birds.change("distance", |bird| bird.pos, |&from, &to| torus_distance(from, to)))
}
