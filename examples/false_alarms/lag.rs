//! Small models under extra draws, which leave twins reading the same numbers out of step.

use std::collections::BTreeMap;

use simwarden::prelude::*;
use simwarden::trackers::from_fn;
use simwarden::{Error, Verdict};

use crate::Case;

/// What a model is checked with.
#[derive(Clone, Copy)]
pub enum Edit {
    /// So many unused draws before one step, or before each.
    Draws { count: usize, before: Option<u64> },
    /// A real fault, on the same stream: every draw is scaled.
    Scale(f64),
}

pub const EDITS: [(&str, Edit); 6] = [
    ("One more draw at the start", Edit::Draws { count: 1, before: Some(1) }),
    ("One more before step 3", Edit::Draws { count: 1, before: Some(3) }),
    ("One more before each step", Edit::Draws { count: 1, before: None }),
    ("Twenty more at the start", Edit::Draws { count: 20, before: Some(1) }),
    ("A fault: draws 2% larger", Edit::Scale(1.02)),
    ("A fault: draws 10% larger", Edit::Scale(1.1)),
];

/// An agent's first value, the steps, and its next value given a draw and the step.
pub type Rule = (f64, u64, fn(f64, &mut dyn FnMut() -> f64, f64) -> f64);

/// A colony, a record, a streak, a lifetime, an age, claims, a price, a queue, shocks and an urn.
pub const RULES: [Rule; 10] = [
    (1.0, 5, |x, draw, _| (0..x as usize).map(|_| (4.0 * draw()).floor()).sum()),
    (0.0, 20, |x, draw, _| x.max(draw())),
    (0.0, 20, |x, draw, _| if draw() < 0.7 { x + 1.0 } else { 0.0 }),
    (1.0, 100, |x, draw, _| if draw() < 0.05 { 0.0 } else { x }),
    (0.0, 100, |x, draw, _| if draw() < 0.03 { 0.0 } else { x + 1.0 }),
    (0.0, 50, |x, draw, _| x + draw().powf(-0.7)),
    (1.0, 50, |x, draw, _| x * (0.7 + 0.6 * draw())),
    (0.0, 50, |x, draw, _| {
        let length = x + f64::from(draw() < 0.45);
        length - f64::from(length > 0.0 && draw() < 0.5)
    }),
    (0.0, 50, |x, draw, _| 0.9 * x + f64::from(draw() < 0.05)),
    (1.0, 50, |x, draw, step| x + f64::from(draw() < x / (step + 1.0))),
];

struct Crowd {
    values: Vec<f64>,
    /// In a sweep, the parameter that is added to what is tracked.
    level: f64,
    step: u64,
    stream: Stream,
    rule: Rule,
    edit: Edit,
}

impl Simulation for Crowd {
    fn step(&mut self) -> Outcome {
        self.step += 1;
        let (unused, scale) = match self.edit {
            Edit::Draws { count, before } => {
                (if before.is_none_or(|step| step == self.step) { count } else { 0 }, 1.0)
            }
            Edit::Scale(scale) => (0, scale),
        };
        (0..unused).for_each(|_| _ = self.stream.bits());
        for value in &mut self.values {
            *value = self.rule.2(*value, &mut || scale * self.stream.uniform(), self.step as f64);
        }
        Ok(())
    }
}

pub fn test(
    case: &Case,
    rule: Rule,
    size: usize,
    edit: Edit,
    is_sweep: bool,
) -> Result<Verdict, Error> {
    let edit = if case.version == 0 { Edit::Scale(1.0) } else { edit };
    let build = move |level, seed| {
        let stream = Stream::new(seed, "crowd");
        Crowd { values: vec![rule.0; size], level, step: 0, stream, rule, edit }
    };
    let defaults = BTreeMap::from([("level".to_owned(), 0.0)]);
    let sweep = Sweep::new(defaults).real("level", 0.0..=100.0).sobol(60);
    let tester = match is_sweep {
        true => Tester::sweep("lag", sweep, move |point, seed| build(point["level"], seed)),
        false => Tester::new("lag", move |seed| build(0.0, seed)),
    };
    case.run(tester.steps(rule.1).track(from_fn("x", |crowd: &Crowd, out| {
        out.agents(0, crowd.values.iter().map(|value| value + crowd.level));
        Ok(())
    })))
}
