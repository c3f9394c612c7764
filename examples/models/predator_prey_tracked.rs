//! The test of the predator-prey model: its counts and every attribute of an animal, for 300 steps.

use simwarden::prelude::*;

use super::predator_prey::Meadow;

/// About twenty times the usual number. A broken model must not fill the memory.
const MOST_ANIMALS: usize = 5000;

impl Simulation for Meadow {
    fn step(&mut self) -> Outcome {
        Meadow::step(self);
        if self.sheep.len() + self.wolves.len() > MOST_ANIMALS {
            return Err("the population exploded".into());
        }
        Ok(())
    }
}

/// The test, with `burned` random numbers thrown away after the set-up.
pub fn tester(name: &str, burned: usize) -> Tester<Meadow> {
    let mut tester = Tester::new(name, move |seed| Meadow::new(seed).burn(burned))
        .steps(300)
        .track(value("grass", Meadow::grass))
        .track(value("births", |meadow: &Meadow| meadow.births))
        .track(value("kills", |meadow: &Meadow| meadow.kills))
        .track(value("deaths", |meadow: &Meadow| meadow.deaths))
        .track(value("sheep", |meadow: &Meadow| meadow.sheep.len()))
        .track(value("wolves", |meadow: &Meadow| meadow.wolves.len()));
    let sheep = agents(|meadow: &Meadow| &meadow.sheep);
    let wolves = agents(|meadow: &Meadow| &meadow.wolves);
    for (kind, animals) in [("sheep", sheep), ("wolf", wolves)] {
        tester = tester
            .track(animals.each(format!("{kind} x"), |animal| animal.x))
            .track(animals.each(format!("{kind} y"), |animal| animal.y))
            .track(animals.each(format!("{kind} energy"), |animal| animal.energy))
            .track(animals.each(format!("{kind} age"), |animal| animal.age));
    }
    tester
}

/// The same test, with the whole state tracked in one call.
pub fn whole(name: &str, burned: usize) -> Tester<Meadow> {
    Tester::new(name, move |seed| Meadow::new(seed).burn(burned)).steps(300).track(everything())
}
