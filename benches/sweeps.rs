//! Sweeps at scale: overhead, memory, threads, false alarms, and the search.
//!
//! `cargo bench --bench sweeps -- [trivial] [million] [threads] [healthy] [search]`. For its memory, run
//! either of the first two alone.

mod timing;

use std::hint::black_box;

use serde::{Deserialize, Serialize};
use simwarden::prelude::*;
use timing::{best_times, peak_megabytes};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Params {
    a: f64,
    b: f64,
    c: f64,
    d: f64,
    e: f64,
}

impl Params {
    fn all(self) -> [f64; 5] {
        [self.a, self.b, self.c, self.d, self.e]
    }
}

fn cube() -> Sweep<Params> {
    ["a", "b", "c", "d", "e"]
        .into_iter()
        .fold(Sweep::new(Params::default()), |sweep, name| sweep.real(name, 0.0..=1.0))
}

/// Noise about a level, from a generator that costs next to nothing.
struct Level {
    level: f64,
    spread: f64,
    value: f64,
    state: u64,
}

impl Level {
    fn new(level: f64, spread: f64, seed: u64) -> Self {
        Self { level, spread, value: level, state: seed }
    }
}

impl Simulation for Level {
    fn step(&mut self) -> Outcome {
        self.state =
            (self.state ^ (self.state >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
        self.value =
            self.level + self.spread * ((self.state >> 11) as f64 / (1u64 << 53) as f64 - 0.5);
        Ok(())
    }
}

fn shaped(points: usize, version: u64) -> Tester<Level> {
    let build = move |p: &Params, seed| {
        Level::new(10.0 * p.a * p.b + (3.0 * p.c).sin(), 1.0 + p.d, seed ^ (version << 40))
    };
    Tester::sweep("sweep", cube().sobol(points), build)
        .steps(10)
        .track(value("x", |level: &Level| level.value))
}

/// A whole test with a tracker and a fact, from the design to the ranking.
fn at_a_million(design: &str, tester: Tester<Level>) {
    let tester =
        tester.fact(within("finite", |level: &Level| level.value, ..1e9)).without_baseline();
    let mut run =
        || assert_eq!(tester.clone().threads(1).run().expect("it runs").signal, Signal::Green);
    run();
    let megabytes = peak_megabytes();
    let [time] = best_times(2, [&mut run]);
    println!("| {design} | {time:.1} µs a run, {megabytes:.0} MB |");
}

fn million() {
    at_a_million("1,000,000 points of 5 parameters", shaped(1_000_000, 0));
}

fn trivial() {
    let sweep = Sweep::new(Params::default()).real("a", 0.0..=1.0).grid(1000);
    let tester = Tester::sweep("trivial", sweep, |p: &Params, seed| Level::new(p.a, 1.0, seed));
    at_a_million(
        "1,000 points x 1,000 replicates",
        tester.runs(1000).steps(10).track(value("x", |level: &Level| level.value)),
    );
}

fn threads() {
    let tester = shaped(2000, 0).steps(20_000).without_baseline();
    let run = |threads| _ = black_box(tester.clone().threads(threads).run());
    let [one, two] = best_times(7, [&mut || run(1), &mut || run(2)]);
    println!(
        "| 2,000 runs of {:.1} ms | two threads are {:.2}x as fast as one |",
        one / 2.0,
        one / two
    );
}

fn healthy() {
    const TRIALS: u64 = 800;
    let folder = tempfile::tempdir().expect("a temporary folder");
    let (mut signals, mut listed) = (Vec::new(), Vec::new());
    for trial in 1..=TRIALS {
        let test = |version| {
            shaped(10_000, version)
                .runs(1)
                .seed_set(trial)
                .rate(0.05)
                .baseline(folder.path().join(format!("{trial}.json")))
        };
        _ = test(0).record().expect("it records");
        let verdict = test(1).run().expect("it checks");
        signals.push((verdict.p_value.unwrap_or(1.0), verdict.reason));
        listed.push(verdict.suspects.len() as f64 / 100.0);
        _ = std::fs::remove_file(folder.path().join(format!("{trial}.json")));
    }
    let at = |rate| signals.iter().filter(|signal| signal.0 <= rate).count();
    println!(
        "{TRIALS} healthy sweeps of 10,000 runs: p <= 0.05 in {}, p <= 0.01 in {}, a run far out in {}; listed for review: {:.2}% on average, {:.2}% at most",
        at(0.05),
        at(0.01),
        signals.iter().filter(|signal| signal.1 == simwarden::Reason::OddRuns).count(),
        listed.iter().sum::<f64>() / TRIALS as f64,
        listed.iter().copied().fold(0.0, f64::max),
    );
}

/// A ball that fills 0.1% of the cube, at a random place. Strain rises towards it, amid noise and a decoy.
fn search() {
    const TRIALS: u64 = 200;
    const RADIUS: f64 = 0.1802;
    let runs_to_failure = |trial: u64, is_random: bool| {
        let mut stream = Stream::new(trial, "place");
        let [centre, decoy] =
            [(); 2].map(|()| [(); 5].map(|()| RADIUS + (1.0 - 2.0 * RADIUS) * stream.uniform()));
        let build = move |params: &Params, seed| {
            let distance = |to: [f64; 5]| {
                params.all().iter().zip(to).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
            };
            match distance(centre) {
                near if near < RADIUS => Level::new(2.0, 0.0, seed),
                far => {
                    Level::new(f64::max(0.95 - (far - RADIUS), 0.7 - distance(decoy)), 0.1, seed)
                }
            }
        };
        let sweep = if is_random { cube().random(20_000) } else { cube().sobol(60) };
        let tester = Tester::sweep("search", sweep, build).seed_set(trial).steps(3).fact(within(
            "strain",
            |level: &Level| level.value,
            ..1.0,
        ));
        let review = tester.review().expect("it runs");
        match review.runs.iter().position(|run| run.has_failed()) {
            Some(first) if is_random => first + 1,
            Some(_) => review.runs.len(),
            None => review.runs.len() + review.attack(20_000).expect("it searches").runs.len(),
        }
    };
    let [random, guided] = [true, false].map(|is_random| {
        (0..TRIALS).map(|trial| runs_to_failure(trial, is_random)).sum::<usize>() as f64
            / TRIALS as f64
    });
    println!(
        "| Finding a ball that fills 0.1% of 5 dimensions, beside a decoy, at {TRIALS} random places | {guided:.0} runs on average by a 60-run sweep and an attack; {random:.0} at random |"
    );
}

fn main() {
    timing::run_parts(&[
        ("trivial", trivial),
        ("million", million),
        ("threads", threads),
        ("healthy", healthy),
        ("search", search),
    ]);
}
