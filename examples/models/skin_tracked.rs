//! Two tests of the skin model.

use simwarden::observations::std_devs;
use simwarden::prelude::*;

use super::skin::{Cell, Kind, Plate};

const DISTANCE: &str = "distance at differentiation";

impl Simulation for Plate {
    fn step(&mut self) -> Outcome {
        Plate::step(self);
        Ok(())
    }
}

/// The MASTER paper's 50 runs of 1,000 steps, its observation of the distance at a cell's first
/// differentiation, and the cell counts.
pub fn papers_test(noise: f64) -> Tester<Plate> {
    let cells = agents(|plate: &Plate| &plate.cells).id(|cell| cell.id);
    Tester::new("skin", move |seed| Plate::new(seed, noise))
        .steps(1000)
        .runs(50)
        .track(cells.first(DISTANCE, |cell| cell.differentiated.then_some(cell.distance)))
        .track(value("stem cells", |plate: &Plate| plate.count(Kind::Stem)))
        .track(value("transit cells", |plate: &Plate| plate.count(Kind::Transit)))
        .track(value("committed cells", |plate: &Plate| plate.count(Kind::Committed)))
        .observe(std_devs(DISTANCE, 2.0))
}

/// The same, and how far each transit cell's distance moves from one step to the next.
/// That needs no full plate, so it leaves out the last steps, which take most of the time.
pub fn closer_test(noise: f64) -> Tester<Plate> {
    let is_judging = |cell: &Cell| cell.kind == Kind::Transit && cell.distance > 0.0;
    let cells = agents(|plate: &Plate| &plate.cells).id(|cell| cell.id).only(is_judging);
    let moved = |before: &f64, now: &f64| (now - before).abs();
    papers_test(noise).steps(800).track(cells.change(
        "change in distance",
        |cell| cell.distance,
        moved,
    ))
}
