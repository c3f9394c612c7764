//! Each feature at its usual size and at ten times that, in one direction at a time.
//!
//! `cargo bench --bench growth -- [FEATURE...]`. Each cell is timed in a process of its own, so that
//! its memory can be told.

mod timing;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use serde::Serialize;
use simwarden::events::{Event, Events, graph};
use simwarden::facts::never_falls;
use simwarden::handlers::{Collect, JsonLines};
use simwarden::observations::std_devs;
use simwarden::prelude::*;
use simwarden::trackers::Agents;
use simwarden::{Expectation, Relation};
use timing::{best_times, peak_megabytes};

const DIRECTIONS: [&str; 6] = ["agents", "steps", "runs", "metrics", "parameters", "violations"];
const USUAL: [usize; 6] = [100, 100, 60, 10, 5, 5];

#[derive(Clone, Copy)]
struct Size {
    agents: usize,
    steps: u64,
    runs: usize,
    metrics: usize,
    parameters: usize,
    /// At each step of each run.
    violations: u64,
}

#[derive(Serialize)]
struct Walker {
    id: u64,
    x: f64,
    age: u32,
    mood: &'static str,
}

/// Walkers, of whom the eldest gives way to a newborn at each step.
#[derive(Serialize)]
struct Crowd {
    walkers: Vec<Walker>,
    drift: f64,
    #[serde(skip)]
    stream: Stream,
}

impl Crowd {
    fn new(seed: u64, size: usize, drift: f64) -> Self {
        let walkers = (0..size as u64).map(|id| Walker { id, x: 0.0, age: 0, mood: "calm" });
        Self { walkers: walkers.collect(), drift, stream: Stream::new(seed, "crowd") }
    }
}

impl Simulation for Crowd {
    fn step(&mut self) -> Outcome {
        let eldest = self.walkers.remove(0);
        self.walkers.push(Walker {
            id: eldest.id + self.walkers.len() as u64 + 1,
            age: 0,
            ..eldest
        });
        for walker in &mut self.walkers {
            walker.x += self.drift + self.stream.uniform() - 0.5;
            walker.age += 1;
            walker.mood = if walker.x > 0.0 { "keen" } else { "calm" };
        }
        Ok(())
    }
}

fn walkers() -> Agents<Crowd, Walker> {
    agents(|crowd: &Crowd| &crowd.walkers).id(|walker| walker.id)
}

impl Size {
    /// A test with nothing to check yet. Each `version` has a random stream of its own.
    fn bare(self, version: u64, drift: f64) -> Tester<Crowd> {
        let build = move |seed| Crowd::new(seed + (version << 32), self.agents, drift);
        Tester::new("crowd", build).steps(self.steps).runs(self.runs).threads(1)
    }

    fn tracking(self, tester: Tester<Crowd>) -> Tester<Crowd> {
        let metric = |index: usize| {
            walkers()
                .each(format!("x{index}"), move |walker| (walker.x - index as f64 / 10.0).abs())
        };
        (0..self.metrics).map(metric).fold(tester, Tester::track)
    }

    fn tracked(self, version: u64, drift: f64, folder: &Path) -> Tester<Crowd> {
        self.tracking(self.bare(version, drift)).baseline(folder.join("crowd.json"))
    }

    /// Ten points for each of the usual runs, with a tenth of the usual agents and steps.
    fn sweep(self, version: u64) -> Tester<Crowd> {
        let names = || (0..self.parameters).map(|index| format!("p{index}"));
        let defaults = BTreeMap::from_iter(names().map(|name| (name, 0.0)));
        let sweep = names().fold(Sweep::new(defaults), |sweep, name| sweep.real(&name, 0.0..=1.0));
        let build = move |point: &BTreeMap<String, f64>, seed| {
            Crowd::new(seed + (version << 32), self.agents / 10, point["p0"] * point["p1"])
        };
        let tester = Tester::sweep("crowd", sweep.sobol(10 * self.runs), build);
        self.tracking(tester.steps(self.steps / 10).threads(1))
    }
}

type Work = Box<dyn FnMut()>;
/// A name, the directions that bear on it, and what sets up its work.
type Feature = (&'static str, &'static [usize], fn(Size, &Path) -> Work);

fn checking(tester: Tester<Crowd>, is_red: bool) -> Work {
    Box::new(move || assert_eq!(tester.run().expect("it runs").signal == Signal::Red, is_red))
}

fn against(approved: Tester<Crowd>, new: Tester<Crowd>, is_red: bool) -> Work {
    _ = approved.record().expect("it records");
    checking(new, is_red)
}

fn moves() -> Events<Crowd> {
    Events::each_step(
        |crowd: &Crowd| &crowd.walkers,
        |walker| Event { actor: Some(walker.id), ..Event::new(walker.mood) },
    )
}

const FEATURES: &[Feature] = &[
    ("Recording", &[0, 1, 2, 3], |size, folder| {
        let (tester, path) = (size.tracked(0, 0.0, folder), folder.join("crowd.json"));
        Box::new(move || {
            _ = std::fs::remove_file(&path);
            _ = tester.record().expect("it records");
        })
    }),
    ("Checking: identical", &[0, 1, 2, 3], |size, folder| {
        against(size.tracked(0, 0.0, folder), size.tracked(0, 0.0, folder), false)
    }),
    ("Checking: the stream moved", &[0, 1, 2, 3], |size, folder| {
        against(size.tracked(0, 0.0, folder), size.tracked(1, 0.0, folder), false)
    }),
    ("Checking: red, with a page that plays agents", &[0, 1, 2, 3], |size, folder| {
        let tester = |drift| size.tracked(0, drift, folder).positions("x0", "x1");
        against(tester(0.0), tester(0.01), true)
    }),
    ("An observation", &[0, 1, 2], |size, folder| {
        let tester =
            Size { metrics: 1, ..size }.tracked(0, 0.0, folder).observe(std_devs("x0", 2.0));
        against(tester.clone(), tester, false)
    }),
    ("Trackers and a fact that follow agents", &[0, 1, 2], |size, _| {
        let tester = size.bare(0, 0.0).without_baseline();
        let tester = tester
            .track(walkers().change("move", |walker| walker.x, |before, now| now - before))
            .track(walkers().first("age at 1", |walker| (walker.x > 1.0).then_some(walker.age)))
            .fact(walkers().all(never_falls("age", |walker: &Walker| walker.age)));
        checking(tester, false)
    }),
    ("A path to whole agents", &[0, 1, 2], |size, _| {
        checking(size.bare(0, 0.0).track(locate("walkers[*]")).without_baseline(), false)
    }),
    ("The infolet log", &[0, 1, 2], |size, folder| {
        let tester = Size { metrics: 1, ..size }.tracked(0, 0.0, folder).without_baseline();
        checking(tester.log_infolets(folder.join("infolets.jsonl")), false)
    }),
    ("Violations, collected and written", &[1, 2, 5], |size, folder| {
        let is_singled_out = move |walker: &Walker| walker.id % 100 < size.violations;
        let tester = size.bare(0, 0.0).fact(walkers().all(never("singled out", is_singled_out)));
        let file = JsonLines::new(folder.join("violations.jsonl"));
        checking(tester.handler(Collect::new()).handler(file), true)
    }),
    ("Events and a graph", &[0, 1, 2], |size, _| {
        let ring = |crowd: &Crowd| {
            let nodes = crowd.walkers.len();
            (nodes, Vec::from_iter((0..nodes).map(|node| (node, (node + 1) % nodes))))
        };
        let tester = size.bare(0, 0.0).without_baseline();
        let tester = tester
            .track(moves().actions("action"))
            .track(moves().pairs("pair"))
            .track(graph("ring", ring))
            .fact(moves().then_within("answered", 5, |_| true, |_, _| true));
        checking(tester, false)
    }),
    ("A relation and an expectation", &[0, 1, 2, 3], |size, _| {
        let wind = Relation::start("wind", |crowd: &mut Crowd| crowd.drift = 0.1).larger("x0");
        let tester = size
            .tracking(size.bare(0, 0.0))
            .relation(wind)
            .relation(Relation::relabel(|crowd: &mut Crowd| crowd.walkers.reverse()))
            .expect(Expectation::mean("x0", 0.0, Tolerance::Absolute(100.0)));
        checking(tester, false)
    }),
    ("The seed audit", &[0, 1, 2, 3], |size, _| {
        checking(size.tracking(size.bare(0, 0.0)).audit(), false)
    }),
    ("A sweep: the stream moved", &[2, 3, 4], |size, folder| {
        let tester = |version| size.sweep(version).baseline(folder.join("sweep.json"));
        against(tester(0), tester(1), false)
    }),
    ("A sweep: ranked, with no baseline", &[2, 3, 4], |size, _| {
        checking(size.sweep(0).without_baseline(), false)
    }),
    ("A sweep: red, with its region, shrinking and page", &[2, 3, 4], |size, _| {
        let slow = within("slow", |crowd: &Crowd| crowd.drift, ..0.6);
        checking(size.sweep(0).without_baseline().fact(slow), true)
    }),
    ("An attack", &[2, 3, 4], |size, _| {
        let slow = within("slow", |crowd: &Crowd| crowd.drift, ..2.0);
        let review = size.sweep(0).without_baseline().fact(slow).review().expect("it runs");
        Box::new(move || _ = review.attack(10 * size.runs).expect("it searches"))
    }),
];

/// Prints the seconds and megabytes of one cell. A direction past the last is the usual size.
fn cell(feature: usize, direction: usize) {
    let mut sizes = USUAL;
    sizes.get_mut(direction).into_iter().for_each(|size| *size *= 10);
    let [agents, steps, runs, metrics, parameters, violations] = sizes;
    let (steps, violations) = (steps as u64, violations as u64);
    let folder = tempfile::tempdir().expect("a temporary folder");
    let size = Size { agents, steps, runs, metrics, parameters, violations };
    let [seconds] = best_times(3, [&mut FEATURES[feature].2(size, folder.path())]);
    println!("[{seconds}, {}]", peak_megabytes());
}

fn measure(feature: usize, direction: usize) -> [f64; 2] {
    let mut command = Command::new(std::env::current_exe().expect("the program has a path"));
    let output = command.arg(format!("--cell={feature},{direction}")).output().expect("it starts");
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|each| each != "--bench"));
    if let Some(place) = arguments.first().and_then(|first| first.strip_prefix("--cell=")) {
        let [feature, direction] =
            serde_json::from_str(&format!("[{place}]")).expect("two numbers");
        return cell(feature, direction);
    }
    println!("| Feature | Usual, ms | {} | Most memory, MB |", DIRECTIONS.join(" | "));
    println!("|---|{}", "--:|".repeat(DIRECTIONS.len() + 2));
    for (feature, (name, directions, _)) in FEATURES.iter().enumerate() {
        if !arguments.is_empty() && !arguments.iter().any(|wanted| name.contains(wanted)) {
            continue;
        }
        let [usual, mut memory] = measure(feature, DIRECTIONS.len());
        let mut cells = vec![String::new(); DIRECTIONS.len()];
        for &direction in *directions {
            let [seconds, megabytes] = measure(feature, direction);
            (cells[direction], memory) =
                (format!("{:.1}x", seconds / usual), memory.max(megabytes));
        }
        println!("| {name} | {:.0} | {} | {memory:.0} |", 1e3 * usual, cells.join(" | "));
    }
}
