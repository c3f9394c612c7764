//! Small models, and short cuts that the tests share.
#![allow(dead_code)]

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use simwarden::prelude::*;
use simwarden::record::{RunRecord, Statistic};
use simwarden::{Error, Verdict};

/// A model whose state is anything, and whose step is a closure.
pub struct Toy<T> {
    pub state: T,
    pub stream: Stream,
    pub seed: u64,
    pub step: u64,
    pub is_over: bool,
    rule: Arc<Rule<T>>,
}

type Rule<T> = dyn Fn(&mut Toy<T>) + Send + Sync;

impl<T> Simulation for Toy<T> {
    fn step(&mut self) -> Outcome {
        self.step += 1;
        (self.rule.clone())(self);
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.is_over
    }
}

impl<T> Toy<T> {
    pub fn new(seed: u64, state: T, rule: impl Fn(&mut Self) + Send + Sync + 'static) -> Self {
        let stream = Stream::new(seed, "toy");
        Self { state, stream, seed, step: 0, is_over: false, rule: Arc::new(rule) }
    }
}

/// A name that no other tester in this process, or an earlier one, has had.
pub fn fresh_name() -> String {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    format!("toy-{}-{}", std::process::id(), NEXT.fetch_add(1, Ordering::Relaxed))
}

/// A tester of ten steps of `rule`, from `start`.
pub fn toy<T: Clone + Send + Sync + 'static>(
    start: T,
    rule: impl Fn(&mut Toy<T>) + Clone + Send + Sync + 'static,
) -> Tester<Toy<T>> {
    Tester::new(&fresh_name(), move |seed| Toy::new(seed, start.clone(), rule.clone())).steps(10)
}

/// A folder for a baseline, removed afterwards.
pub struct Home(tempfile::TempDir);

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn baseline(&self) -> PathBuf {
        self.file("baseline.json")
    }

    /// A tester of one number, `x`, that `draw` makes anew at each step.
    pub fn drawing(
        &self,
        draw: impl Fn(&mut Toy<f64>) -> f64 + Clone + Send + Sync + 'static,
    ) -> Tester<Toy<f64>> {
        toy(0.0, move |toy| toy.state = draw(toy))
            .track(value("x", |toy: &Toy<f64>| toy.state).at(Schedule::range(1..)))
            .baseline(self.baseline())
    }

    /// Normal noise about a mean, after `burned` wasted draws.
    pub fn noise(&self, mean: f64, burned: usize) -> Tester<Toy<f64>> {
        self.drawing(move |toy| mean + burn(toy, burned).normal())
    }
}

/// The model's stream, moved on by some draws at the first step.
pub fn burn<T>(toy: &mut Toy<T>, draws: usize) -> &mut Stream {
    if toy.step == 1 && draws > 0 {
        toy.stream = Stream::new(toy.seed, &format!("moved {draws}"));
    }
    &mut toy.stream
}

/// The record of a tester's first run.
pub fn one_run<S: Simulation + 'static>(tester: Tester<S>) -> RunRecord {
    tester.runs(1).make_runs().unwrap().remove(0)
}

pub fn mean(run: &RunRecord, metric: &str) -> f64 {
    run.get(metric, Statistic::Mean).unwrap_or_else(|| panic!("no {metric} in {run:?}"))
}

#[track_caller]
pub fn assert_error(result: Result<Verdict, Error>, part: &str) {
    match result {
        Ok(verdict) => panic!("expected an error with `{part}`, and got {verdict}"),
        Err(error) => assert_says(error, part),
    }
}

/// Line breaks do not matter, since text is wrapped.
#[track_caller]
pub fn assert_says(text: impl ToString, part: &str) {
    let text = text.to_string();
    let flat = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(flat.contains(part), "`{part}` is not in:\n{text}");
}
