//! The krABMaga adapter, against the framework's own `simulate!`.

use std::any::Any;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use krabmaga::engine::agent::Agent;
use krabmaga::engine::schedule::Schedule;
use krabmaga::engine::state::State;
use simwarden::adapter::krabmaga::Model;
use simwarden::facts::{always, never_falls};
use simwarden::record::{End, Statistic};
use simwarden::{Signal, Stream, Tester, Tracker};

use crate::history;
use crate::support::{fresh_name, mean};

/// Counts its clones.
struct Cell {
    age: u32,
    clones: Arc<AtomicUsize>,
}

impl Clone for Cell {
    fn clone(&self) -> Self {
        self.clones.fetch_add(1, Relaxed);
        Self { age: self.age, clones: self.clones.clone() }
    }
}

impl Agent for Cell {
    fn step(&mut self, state: &mut dyn State) {
        self.age += 1;
        dish(state).note(&format!("cell of age {}", self.age));
    }

    fn is_stopped(&mut self, state: &mut dyn State) -> bool {
        dish(state).stream.chance(0.4)
    }
}

#[derive(Clone)]
struct Lamp;

impl Agent for Lamp {
    fn step(&mut self, _: &mut dyn State) {}

    fn is_stopped(&mut self, _: &mut dyn State) -> bool {
        true
    }
}

fn dish(state: &mut dyn State) -> &mut Dish {
    state.as_any_mut().downcast_mut().unwrap()
}

/// Notes each call that the engine makes. Its queue empties, and fills again.
struct Dish {
    stream: Stream,
    calls: Arc<Mutex<Vec<String>>>,
    clones: Arc<AtomicUsize>,
}

impl Dish {
    fn new(seed: u64) -> Self {
        Self { stream: Stream::new(seed, "dish"), calls: Arc::default(), clones: Arc::default() }
    }

    fn note(&mut self, call: &str) {
        self.calls.lock().unwrap().push(format!("{call} {}", self.stream.bits()));
    }

    fn sow(&self, schedule: &mut Schedule, time: f32) {
        schedule.schedule_repeating(
            Box::new(Cell { age: 0, clones: self.clones.clone() }),
            time,
            0,
        );
    }
}

impl State for Dish {
    fn init(&mut self, schedule: &mut Schedule) {
        self.note("init");
        (0..3).for_each(|_| self.sow(schedule, 0.0));
        schedule.schedule_repeating(Box::new(Lamp), 0.0, 0);
    }

    fn after_step(&mut self, schedule: &mut Schedule) {
        self.note(&format!("{} left at {}", schedule.events.len(), schedule.time));
        if self.stream.chance(0.3) {
            self.sow(schedule, schedule.time + 1.0);
        }
    }

    fn end_condition(&mut self, _: &mut Schedule) -> bool {
        self.note("end_condition");
        self.stream.chance(0.05)
    }

    fn update(&mut self, step: u64) {
        self.note(&format!("update {step}"));
    }

    fn reset(&mut self) {
        self.note("reset");
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }

    fn as_state(&self) -> &dyn State {
        self
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_state_mut(&mut self) -> &mut dyn State {
        self
    }
}

fn tester() -> Tester<Model<Dish>> {
    Tester::new(&fresh_name(), |seed| Model::new(Dish::new(seed))).steps(15)
}

// The macro's terminal interface, which is switched off here, is compiled all the same.
#[allow(warnings, clippy::all)]
fn simulate_natively(dish: Dish) {
    use krabmaga::*;
    simulate!(dish, 15, 1, false);
}

#[test]
fn a_run_makes_the_same_calls_as_the_native_one() {
    let (mut ends, mut outlives_its_queue) = (Vec::new(), false);
    for seed in 0..20 {
        let dish = Dish::new(seed);
        let native = dish.calls.clone();
        simulate_natively(dish);
        let (end, calls) = history(tester(), seed, |model| model.calls.clone());
        let native = native.lock().unwrap();
        assert_eq!(*calls[0].lock().unwrap(), *native);
        let after_empty = native.iter().skip_while(|call| !call.starts_with("0 left"));
        outlives_its_queue |= after_empty.filter(|call| call.starts_with("cell")).count() > 1;
        ends.push(end);
    }
    assert!(ends.contains(&End::Over) && ends.contains(&End::Completed) && outlives_its_queue);
}

#[test]
fn agents_of_one_type_are_followed_through_births_and_deaths_without_a_clone() {
    let cells = Model::agents::<Cell>();
    let tester = tester()
        .track(cells.change("ageing", |cell| cell.age, |before, now| now - before))
        .track(cells.each("start", |cell| cell.age).at(simwarden::Schedule::start()))
        .fact(cells.all(never_falls("age", |cell: &Cell| cell.age)))
        .fact(always("no clones", |dish: &Model<Dish>| dish.clones.load(Relaxed) == 0))
        .without_baseline();
    let verdict = tester.run().unwrap();
    assert!(verdict.signal != Signal::Red, "{verdict}");
    for run in verdict.runs.iter().filter(|run| run.get("ageing", Statistic::Mean).is_some()) {
        assert_eq!((mean(run, "ageing"), run.get("start", Statistic::Count)), (1.0, Some(3.0)));
    }
}
