//! The tester's cost, beside a bare loop and a hand-written loop that keeps the same summaries.
//!
//! `cargo bench --bench tester -- [capture] [memory] [flockers] [fact] [judge]`. For the memory, run
//! that part alone.
//! Add `--profile dev` for the times of a plain `cargo test`.

#[path = "../examples/models/flockers.rs"]
#[allow(dead_code)]
mod flockers;
#[path = "../examples/models/flockers_tracked.rs"]
mod flockers_tracked;
mod timing;

use std::hint::black_box;

use flockers::{Flock, Params};
use serde::Serialize;
use simwarden::Judge;
use simwarden::handlers::Collect;
use simwarden::prelude::*;
use simwarden::record::{Baseline, Statistic, Window};
use timing::{best_times, peak_megabytes};

const PROFILE: &str = if cfg!(debug_assertions) { "Debug" } else { "Release" };
const ROUNDS: usize = if cfg!(debug_assertions) { 3 } else { 25 };

#[derive(Clone, Copy, Serialize)]
struct Point {
    x: f64,
    y: f64,
}

#[derive(Clone, Serialize)]
struct Mote {
    id: u64,
    pos: Point,
    speed: f64,
}

/// The cheapest model that changes every agent, so that the tester's cost is all there is to see.
#[derive(Serialize)]
struct Dust {
    motes: Vec<Mote>,
}

impl Dust {
    fn new(seed: u64, size: usize) -> Self {
        let mut stream = Stream::new(seed, "dust");
        let mote = |id| Mote {
            id,
            pos: Point { x: stream.uniform() - 0.5, y: 0.0 },
            speed: stream.uniform() - 0.5,
        };
        Self { motes: (0..size as u64).map(mote).collect() }
    }
}

impl Simulation for Dust {
    fn step(&mut self) -> Outcome {
        self.motes.iter_mut().for_each(|mote| mote.pos.x += mote.speed);
        Ok(())
    }
}

fn dust(size: usize, steps: u64) -> Tester<Dust> {
    Tester::new("dust", move |seed| Dust::new(seed, size))
        .steps(steps)
        .runs(1)
        .threads(1)
        .without_baseline()
}

fn motes() -> simwarden::trackers::Agents<Dust, Mote> {
    agents(|dust: &Dust| &dust.motes)
}

fn make<S: Simulation + 'static>(tester: &Tester<S>) {
    black_box(tester.make_runs().expect("the test is well formed"));
}

/// The nine statistics of each window, as one would write them in a plain loop.
fn by_hand(mut dust: Dust, steps: u64) -> Vec<[f64; Statistic::ALL.len()]> {
    let (mut windows, mut current, mut last_mean) = (Vec::new(), None, 0.0);
    for step in 0..=steps {
        if current.replace(Window::of(step)) != Some(Window::of(step)) {
            windows.push([0.0, 0.0, 0.0, 0.0, f64::MAX, f64::MIN, 0.0, 0.0, 0.0]);
        }
        let last = windows.len() - 1;
        let [count, missing, total, mut squares, mut min, mut max, mut size, change, trend] =
            windows[last];
        let (mut sum, mut skipped) = (0.0, 0);
        for x in dust.motes.iter().map(|mote| mote.pos.x) {
            if x.is_finite() {
                (sum, squares, size) = (sum + x, squares + x * x, size + x.abs());
                (min, max) = (if x < min { x } else { min }, if x > max { x } else { max });
            } else {
                skipped += 1;
            }
        }
        let (finite, skipped) = ((dust.motes.len() - skipped) as f64, skipped as f64);
        let moved = (sum / finite - std::mem::replace(&mut last_mean, sum / finite)).abs();
        windows[last] = [
            count + finite,
            missing + skipped,
            total + sum,
            squares,
            min,
            max,
            size,
            change + moved,
            trend + step as f64 * last_mean,
        ];
        dust.step().expect("dust never fails");
    }
    windows
}

fn bare<S: Simulation>(mut model: S, steps: u64) {
    for _ in 0..steps {
        black_box(&mut model).step().expect("the model never fails");
    }
}

fn capture() {
    println!(
        "| Agents | {PROFILE}: bare loop | by hand | `each` | `locate` |\n|--:|--:|--:|--:|--:|"
    );
    for size in [10, 1000, 100_000] {
        let steps = if cfg!(debug_assertions) { 1_000_000 } else { 5_000_000 } / size as u64;
        let closure = dust(size, steps).track(motes().each("x", |mote| mote.pos.x));
        let path = dust(size, steps).track(locate("motes[*].pos.x"));
        let times = best_times(
            ROUNDS,
            [
                &mut || bare(Dust::new(0, size), steps),
                &mut || _ = black_box(by_hand(Dust::new(0, size), steps)),
                &mut || make(&closure),
                &mut || make(&path),
            ],
        );
        let [bare, hand, closure, path] =
            times.map(|time| 1e9 * time / (size as f64 * (steps + 1) as f64));
        println!("| {size} | {bare:.2} | {hand:.2} | {closure:.2} | {path:.1} |");
    }
    println!("\n| Work | {PROFILE} |\n|---|--:|");
}

fn flockers() {
    for runs in [1, 60] {
        let tracked = flockers_tracked::tester("flockers", 0).runs(runs).threads(1);
        let records = tracked.make_runs().expect("the test is well formed");
        let seeds = || records.iter().flat_map(|run| run.id.seed);
        let times = best_times(
            4 * ROUNDS / runs.min(4),
            [&mut || seeds().for_each(|seed| bare(Flock::new(seed), 1500)), &mut || make(&tracked)],
        );
        let [bare, tracked] = times.map(|time| 1e3 * time / runs as f64);
        println!(
            "| Flockers, a run in a test of {runs}: bare, then with 13 attributes | {bare:.2} ms, {tracked:.2} ms: {:.2}x |",
            tracked / bare
        );
    }
    let whole = flockers_tracked::whole("flockers", 0).runs(1).threads(1);
    let [time] = best_times(ROUNDS, [&mut || make(&whole)]);
    println!("| Flockers, a run with `everything()` | {:.2} ms |", 1e3 * time);
}

fn fact() {
    const STEPS: u64 = 2_000_000;
    let checked = dust(1, STEPS).fact(always("near", |dust: &Dust| dust.motes[0].pos.x < 1e9));
    let tracked = dust(1, STEPS).track(value("x", |dust: &Dust| dust.motes[0].pos.x));
    let times = best_times(
        ROUNDS,
        [&mut || bare(Dust::new(0, 1), STEPS), &mut || make(&checked), &mut || make(&tracked)],
    );
    let [bare, checked, tracked] = times.map(|time| 1e9 * time / STEPS as f64);
    println!("| A fact on every step of a tiny model | {:.1} ns a step extra |", checked - bare);
    println!("| A tracker on every step of it | {:.1} ns a step extra |", tracked - bare);
}

fn judge() {
    let records = |cohesion, burned| {
        let params = Params { cohesion, ..Params::default() };
        let tester =
            Tester::new("flockers", move |seed| Flock::with_params(seed, &params).burn(burned));
        flockers_tracked::tracked(tester).make_runs().expect("the test is well formed")
    };
    let baseline = Baseline::new(records(1.0, 0));
    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = folder.path().join("flockers.json");
    baseline.save(&path).expect("the baseline can be written");
    let [load] = best_times(ROUNDS, [&mut || _ = black_box(Baseline::load(&path))]);
    println!(
        "| Reading the Flockers baseline, {} KB | {:.1} ms |",
        path.metadata().map_or(0, |file| file.len() / 1000),
        1e3 * load
    );
    for (case, runs) in [
        ("identical", records(1.0, 0)),
        ("the stream moved", records(1.0, 1)),
        ("changed", records(1.1, 0)),
    ] {
        let [time] = best_times(
            ROUNDS,
            [&mut || _ = black_box(Judge::new().compare("flockers", &baseline, runs.clone()))],
        );
        println!("| Judging its 60 runs of 13 metrics: {case} | {:.1} ms |", 1e3 * time);
    }
}

fn memory() {
    for steps in [1000, 10_000] {
        make(&dust(10_000, steps).track(motes().each("x", |mote| mote.pos.x)));
        println!(
            "| Memory, tracking 10,000 agents for {steps} steps | {:.1} MB |",
            peak_megabytes()
        );
    }
    let faulty =
        dust(10_000, 1000).fact(motes().all(never("exists", |_| true))).handler(Collect::new());
    black_box(faulty.run().expect("the test is well formed").signal);
    println!("| Memory, collecting ten million violations | {:.1} MB |", peak_megabytes());
}

fn main() {
    timing::run_parts(&[
        ("capture", capture),
        ("memory", memory),
        ("flockers", flockers),
        ("fact", fact),
        ("judge", judge),
    ]);
}
