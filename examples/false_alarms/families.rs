//! Healthy models whose output is awkward for a statistical test.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use simwarden::observations::std_devs;
use simwarden::prelude::*;
use simwarden::{Error, Verdict};

use crate::study::Case;

/// A name, and how to test it.
pub type Family = (&'static str, fn(&Case) -> Result<Verdict, Error>);

pub const ALL: [Family; 15] = [
    ("1 metric", |case| chain(case, 1, 20, |x, stream| 0.9 * x + stream.normal())),
    ("500 metrics", |case| chain(case, 500, 2, |x, stream| 0.9 * x + stream.normal())),
    ("heavy tails: log-normal", |case| {
        chain(case, 3, 20, |_, stream| (2.0 * stream.normal()).exp())
    }),
    ("heavy tails: Cauchy", |case| {
        chain(case, 3, 20, |_, stream| stream.normal() / stream.normal())
    }),
    ("rare events", rare_events),
    ("tied counts", |case| chain(case, 3, 5, heads)),
    ("constants", constants),
    ("two modes", |case| epidemic(case, 2.0)),
    ("early extinction", |case| epidemic(case, 0.8)),
    ("an unseeded model", unseeded),
    ("categories", categories),
    ("an observation", |case| {
        case.run(
            chains(1, 20, stream_of(case), |x, stream| 0.9 * x + stream.normal())
                .observe(std_devs("x0", 2.0)),
        )
    }),
    ("a sweep", sweep),
    ("a tolerance on tied counts", |case| {
        case.run(chains(1, 5, stream_of(case), heads).tolerance("x0", Tolerance::Absolute(0.01)))
    }),
    ("a change within its tolerance", tolerated),
];

/// Numbers that each follow a rule of their own.
struct Chain {
    values: Vec<f64>,
    stream: Stream,
    rule: fn(f64, &mut Stream) -> f64,
}

impl Simulation for Chain {
    fn step(&mut self) -> Outcome {
        self.values.iter_mut().for_each(|value| *value = (self.rule)(*value, &mut self.stream));
        Ok(())
    }
}

fn chains(
    metrics: usize,
    steps: u64,
    stream: impl Fn(u64) -> Stream + Send + Sync + 'static,
    rule: fn(f64, &mut Stream) -> f64,
) -> Tester<Chain> {
    let tester = Tester::new("false alarms", move |seed| Chain {
        values: vec![0.0; metrics],
        stream: stream(seed),
        rule,
    });
    (0..metrics).fold(tester.steps(steps), |tester, index| {
        tester.track(value(&format!("x{index}"), move |chain: &Chain| chain.values[index]))
    })
}

fn stream_of(case: &Case) -> impl Fn(u64) -> Stream + use<> {
    let name = format!("version {}", case.version);
    move |seed| Stream::new(seed, &name)
}

fn chain(
    case: &Case,
    metrics: usize,
    steps: u64,
    rule: fn(f64, &mut Stream) -> f64,
) -> Result<Verdict, Error> {
    case.run(chains(metrics, steps, stream_of(case), rule))
}

fn heads(_: f64, stream: &mut Stream) -> f64 {
    (0..3).filter(|_| stream.chance(0.3)).count() as f64
}

/// A common label, an uncommon one, and one that most runs never see.
fn categories(case: &Case) -> Result<Verdict, Error> {
    let label = |chain: &Chain| match chain.values[0] {
        ..0.8 => "dry",
        0.8..0.99 => "wet",
        _ => "storm",
    };
    let noise = chains(1, 20, stream_of(case), |_, stream| stream.uniform());
    case.run(noise.track(value("weather", label)))
}

/// Walks at 64 points, whose start and size depend on the parameters.
fn sweep(case: &Case) -> Result<Verdict, Error> {
    type Point = BTreeMap<String, f64>;
    let defaults = Point::from(["start", "size"].map(|name| (name.to_owned(), 1.0)));
    let sweep = Sweep::new(defaults).real("start", 0.0..=20.0).log("size", 0.1..=10.0).sobol(64);
    let stream = stream_of(case);
    let build = move |point: &Point, seed| Chain {
        values: vec![point["start"], point["size"]],
        stream: stream(seed),
        rule: |x, stream| x * (0.05 * stream.normal()).exp(),
    };
    let product = value("product", |chain: &Chain| chain.values[0] * chain.values[1]);
    case.run_design(Tester::sweep("false alarms", sweep, build).steps(20).track(product), true)
}

/// On the same stream a chance rises from 0.30 to 0.32, so some twins stay identical.
fn tolerated(case: &Case) -> Result<Verdict, Error> {
    let chance = if case.version == 0 { 0.30 } else { 0.32 };
    let build = |seed| Chain {
        values: vec![1.0],
        stream: Stream::new(seed, "coin"),
        rule: |_, stream| stream.uniform(),
    };
    let hit = value("hit", move |chain: &Chain| chain.values[0] < chance);
    let tester = Tester::new("false alarms", build).steps(20).track(hit);
    case.run(tester.tolerance("hit", Tolerance::Absolute(0.03)))
}

/// Beside an ordinary metric, an event that one run in twenty has.
fn rare_events(case: &Case) -> Result<Verdict, Error> {
    let noise = chains(1, 20, stream_of(case), |_, stream| stream.uniform());
    case.run(noise.track(value("event", |chain: &Chain| chain.values[0] > 0.9975)))
}

/// Beside an ordinary metric, an exact constant and one with rounding errors.
fn constants(case: &Case) -> Result<Verdict, Error> {
    let noise = chains(1, 20, stream_of(case), |_, stream| 100.0 * stream.uniform());
    let rounded = value("rounded", |chain: &Chain| (chain.values[0] + 0.1) - chain.values[0]);
    case.run(noise.track(value("exact", |_: &Chain| 0.1)).track(rounded))
}

/// The seed is ignored: a run's numbers depend on how many runs came before it.
fn unseeded(case: &Case) -> Result<Verdict, Error> {
    let (runs, name) = (AtomicU64::new(0), format!("{} {}", case.seeds, case.version));
    case.run(chains(
        3,
        20,
        move |_| Stream::new(runs.fetch_add(1, Relaxed), &name),
        |x, stream| 0.9 * x + stream.normal(),
    ))
}

/// A Reed-Frost epidemic from one case, which ends when nobody is infected.
struct Epidemic {
    susceptible: usize,
    infected: usize,
    reproduction: f64,
    stream: Stream,
}

const PEOPLE: usize = 200;

impl Simulation for Epidemic {
    fn step(&mut self) -> Outcome {
        let risk = 1.0 - (1.0 - self.reproduction / PEOPLE as f64).powi(self.infected as i32);
        self.infected = (0..self.susceptible).filter(|_| self.stream.chance(risk)).count();
        self.susceptible -= self.infected;
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.infected == 0
    }
}

fn epidemic(case: &Case, reproduction: f64) -> Result<Verdict, Error> {
    let stream = stream_of(case);
    let build = move |seed| Epidemic {
        susceptible: PEOPLE - 1,
        infected: 1,
        reproduction,
        stream: stream(seed),
    };
    let tester = Tester::new("false alarms", build)
        .track(value("infected", |epidemic: &Epidemic| epidemic.infected));
    case.run(tester.track(value("susceptible", |epidemic: &Epidemic| epidemic.susceptible)))
}
