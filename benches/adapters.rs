//! Each adapter beside its framework's own loop, with two trackers and a fact of the whole model.
//!
//! `cargo bench --all-features --bench adapters -- [krabmaga] [ixa] [bevy]`.
//! Add `--profile dev` for the times of a plain `cargo test`.
#![allow(dead_code)]

#[path = "../examples/ixa/model.rs"]
mod epidemic;
#[path = "../examples/krabmaga/herd.rs"]
mod herd;
#[path = "../examples/bevy/model.rs"]
mod meadow;
mod timing;

use std::hint::black_box;

use bevy_ecs::world::World;
use ixa::{Context, ContextRandomExt};
use krabmaga::engine::schedule::Schedule;
use krabmaga::engine::state::State;
use simwarden::adapter;
use simwarden::prelude::*;

/// Agents, steps, runs in one timing, and timings.
const SIZES: [(usize, u64, usize, usize); 2] = match cfg!(debug_assertions) {
    true => [(100, 100, 4, 15), (100_000, 5, 1, 3)],
    false => [(100, 100, 60, 100), (100_000, 10, 1, 15)],
};

/// Times whole runs of the same seeds, from building the model to dropping it.
fn compare<S: 'static>(
    name: &str,
    tester: impl Fn(usize, u64) -> Tester<S>,
    native: impl Fn(usize, u64, u64) + Sync,
    reads: [fn(&S) -> f64; 2],
) {
    for (agents, steps, runs, rounds) in SIZES {
        let tester = tester(agents, steps)
            .track(value("first", reads[0]))
            .track(value("second", reads[1]))
            .fact(within("not negative", reads[0], 0.0..))
            .steps(steps)
            .runs(runs)
            .threads(1);
        let records = tester.make_runs().expect("the test is well formed");
        assert!(records.iter().all(|run| run.steps == steps && !run.has_failed()));
        let natively = || {
            records.iter().flat_map(|run| run.id.seed).for_each(|seed| native(agents, steps, seed))
        };
        // Both get a new thread, since the allocator treats the main one differently.
        let [alone, adapted] = timing::best_times(
            rounds,
            [&mut || std::thread::scope(|scope| drop(scope.spawn(natively))), &mut || {
                drop(black_box(tester.make_runs()))
            }],
        )
        .map(|seconds| 1e6 * seconds / runs as f64 / steps as f64);
        let extra = 100.0 * (adapted / alone - 1.0);
        println!("{name:<9} {agents:>7} {alone:>16.2} {adapted:>17.2} {extra:>+7.1}%");
    }
}

fn krabmaga() {
    use adapter::krabmaga::Model;
    use herd::{Fault, Pasture};
    compare(
        "krabmaga",
        |agents, _| Tester::new("herd", move |_| Model::new(Pasture::new(agents, Fault::None))),
        |agents, steps, _| {
            let (mut pasture, mut schedule) = (Pasture::new(agents, Fault::None), Schedule::new());
            let state = pasture.as_state_mut();
            state.init(&mut schedule);
            for _ in 0..steps {
                schedule.step(state);
                if state.end_condition(&mut schedule) {
                    break;
                }
            }
        },
        [|model: &Model<Pasture>| model.sheep as f64, |model: &Model<Pasture>| model.births as f64],
    );
}

fn ixa() {
    use epidemic::{Fault, Health, Parameters, count, init};
    let parameters =
        |population, days: u64| Parameters { population, days: days as f64, fault: Fault::None };
    compare(
        "ixa",
        |agents, steps| {
            let own = parameters(agents, steps);
            Tester::new("epidemic", move |seed| {
                adapter::ixa::model(seed, 1.0, move |context| Ok(init(context, own)?))
            })
        },
        |agents, steps, seed| {
            let mut context = Context::new();
            context.init_random(seed);
            init(&mut context, parameters(agents, steps)).expect("the parameters are valid");
            context.execute();
        },
        [
            |context| count(context, Health::Infected) as f64,
            |context| count(context, Health::Dead) as f64,
        ],
    );
}

fn bevy() {
    use meadow::{Census, Fault, schedule, world};
    compare(
        "bevy_ecs",
        |agents, _| {
            Tester::new("meadow", move |seed| {
                adapter::bevy::model(world(agents, Fault::None, seed), schedule())
            })
        },
        |agents, steps, seed| {
            let (mut world, mut schedule) = (world(agents, Fault::None, seed), schedule());
            for _ in 0..steps {
                schedule.run(&mut world);
                world.clear_trackers();
            }
        },
        [
            |world: &World| world.resource::<Census>().births as f64,
            |world: &World| world.resource::<Census>().deaths as f64,
        ],
    );
}

fn main() {
    println!("framework  agents  native, us/step  adapted, us/step    extra");
    timing::run_parts(&[("krabmaga", krabmaga), ("ixa", ixa), ("bevy", bevy)]);
}
