//! What reports cost: the time that they add to a test, and their size for a very large one.
//!
//! `cargo bench --bench reports`. Add `--profile dev` for what `cargo test` sees, and `-- added`
//! or `-- large` for one table.

#[allow(dead_code)]
#[path = "../examples/models/flockers.rs"]
mod flockers;
#[allow(dead_code)]
#[path = "../examples/models/flockers_tracked.rs"]
mod flockers_tracked;
mod timing;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;

use flockers::{Flock, Params};
use simwarden::Judge;
use simwarden::prelude::*;
use simwarden::record::Baseline;
use simwarden::report::Report;
use timing::{best_times, run_parts};

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench-reports").join(name)
}

fn flock(cohesion: f64) -> Tester<Flock> {
    let params = Params { cohesion, ..Params::default() };
    let tester = Tester::new("bench-flock", move |seed| Flock::with_params(seed, &params));
    flockers_tracked::tracked(tester).baseline(scratch("flock.json"))
}

/// One red test. It has a process of its own, since only the environment turns the page off.
fn red(plays_agents: bool) {
    let tester = flock(1.1);
    let tester = if plays_agents { tester.positions("position x", "position y") } else { tester };
    assert_eq!(tester.run().unwrap().signal, Signal::Red);
}

/// The CPU time of the processes that this one has waited for, to 10 ms. Linux only.
fn child_time() -> f64 {
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
    let fields = stat.rsplit_once(')').unwrap().1.split_whitespace();
    fields.skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
}

fn added() {
    _ = std::fs::remove_file(scratch("flock.json"));
    _ = flock(1.0).positions("position x", "position y").record().unwrap();
    let mut times = [f64::INFINITY; 3];
    for _ in 0..5 {
        let ways = [("--red", "0"), ("--red", ""), ("--agents", "")];
        for ((part, setting), best) in ways.into_iter().zip(&mut times) {
            let (mut command, start) =
                (Command::new(std::env::current_exe().unwrap()), child_time());
            assert!(command.arg(part).env("SIMWARDEN_REPORT", setting).status().unwrap().success());
            *best = best.min(child_time() - start);
        }
    }
    println!("CPU time of a red Flockers test, 13 metrics and 1,500 steps");
    for (name, time) in ["no page", "with the page", "and the agents"].into_iter().zip(times) {
        println!("  {name:16}{:7.0} ms {:+5.0}%", 1e3 * time, 100.0 * (time / times[0] - 1.0));
    }
}

struct Drift {
    stream: Stream,
    values: [f64; 50],
    pull: f64,
}

impl Simulation for Drift {
    fn step(&mut self) -> Outcome {
        self.values.iter_mut().for_each(|value| *value += self.pull + self.stream.normal());
        Ok(())
    }
}

fn large() {
    let records = |pull: f64, runs: usize| {
        let build = move |seed| Drift { stream: Stream::new(seed, "x"), values: [0.0; 50], pull };
        let track = |tester: Tester<Drift>, index: usize| {
            tester.track(value(&format!("metric {index}"), move |own: &Drift| own.values[index]))
        };
        (0..50).fold(Tester::new("large", build).steps(63).runs(runs), track).make_runs().unwrap()
    };
    let baseline = Baseline::new(records(0.0, 200));
    let verdict = Judge::new().compare("large", &baseline, records(0.5, 10_000)).unwrap();
    let report = Report::new(&verdict).baseline(&baseline);
    println!("10,000 runs of 50 metrics, all changed");
    for format in ["html", "json", "xml", "md", "csv"] {
        let path = scratch(&format!("large.{format}"));
        let [time] = best_times(3, [&mut || black_box(&report).save(&path).unwrap()]);
        let kilobytes = std::fs::metadata(&path).unwrap().len() as f64 / 1e3;
        println!("  {format:6}{kilobytes:8.0} kB {:7.0} ms", 1e3 * time);
    }
}

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("--red") => red(false),
        Some("--agents") => red(true),
        _ => run_parts(&[("added", added), ("large", large)]),
    }
}
