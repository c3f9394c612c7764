//! Harmless rewrites of small models that keep the random stream, so that twins stay related.

use std::collections::BTreeMap;

use simwarden::prelude::*;
use simwarden::{Error, Verdict};

use crate::study::Case;

/// A model of one number, and a rewrite of it.
#[derive(Clone, Copy)]
pub struct Rewrite {
    pub name: &'static str,
    start: f64,
    steps: u64,
    /// The next value. It is told the step, and whether this is the rewritten model.
    rule: fn(f64, &mut Stream, u64, bool) -> f64,
    /// Before this step, the rewritten model makes a draw that it does not use. 0 is before each.
    extra_draw: Option<u64>,
}

const fn rewritten(
    name: &'static str,
    (start, steps): (f64, u64),
    rule: fn(f64, &mut Stream, u64, bool) -> f64,
) -> Rewrite {
    Rewrite { name, start, steps, rule, extra_draw: None }
}

impl Rewrite {
    const fn lagged(self, name: &'static str, before: u64) -> Self {
        Self { name, extra_draw: Some(before), ..self }
    }
}

/// A draw from `0..sides`, turned by one if the model is rewritten.
fn turned(stream: &mut Stream, sides: usize, is_new: bool) -> f64 {
    ((stream.below(sides) + usize::from(is_new)) % sides) as f64
}

const COLONY: Rewrite = rewritten("", (1.0, 5), |x, stream, _, _| {
    (0..x as usize).map(|_| stream.below(4) as f64).sum()
});
const RECORD: Rewrite = rewritten("", (0.0, 20), |x, stream, _, _| x.max(stream.uniform()));
const LIFE: Rewrite =
    rewritten("", (1.0, 100), |x, stream, _, _| x * f64::from(!stream.chance(0.05)));
const AGE: Rewrite =
    rewritten("", (0.0, 100), |x, stream, _, _| (x + 1.0) * f64::from(!stream.chance(0.03)));
const CLAIMS: Rewrite = rewritten("", (0.0, 50), |x, stream, _, _| x + stream.uniform().powf(-0.7));
const PRICE: Rewrite =
    rewritten("", (1.0, 50), |x, stream, _, _| x * (0.7 + 0.6 * stream.uniform()));
const QUEUE: Rewrite = rewritten("", (0.0, 50), |x, stream, _, _| {
    let length = x + f64::from(stream.chance(0.45));
    length - f64::from(length > 0.0 && stream.chance(0.5))
});
const FAILURE: Rewrite =
    rewritten("", (1.0, 150), |x, stream, _, _| x * f64::from(!stream.chance(0.005)));

pub const ALL: [Rewrite; 20] = [
    rewritten("A digit a step: `k` to `(k + 1) % 10`", (0.0, 20), |_, stream, _, is_new| {
        turned(stream, 10, is_new)
    }),
    rewritten("A die's faces reordered, and summed", (0.0, 20), |x, stream, _, is_new| {
        x + [[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [2.0, 3.0, 4.0, 6.0, 5.0, 1.0]][usize::from(is_new)]
            [stream.below(6)]
    }),
    rewritten("Months renumbered, one draw a run", (0.0, 5), |x, stream, step, is_new| {
        if step == 1 { turned(stream, 12, is_new) } else { x }
    }),
    rewritten("Days of the year renumbered", (0.0, 5), |_, stream, _, is_new| {
        turned(stream, 365, is_new)
    }),
    rewritten("`(u + 0.2) % 1`, in a skewed draw", (0.0, 5), |_, stream, _, is_new| {
        -(1.0 - (stream.uniform() + 0.2 * f64::from(is_new)) % 1.0).ln()
    }),
    rewritten("`1 - u`, in a skewed draw", (0.0, 5), |x, stream, _, is_new| {
        let draw = stream.uniform();
        x + if is_new { 1.0 - draw } else { draw }.powi(4)
    }),
    rewritten("`f32` arithmetic made `f64`", (100.0, 50), |x, stream, step, is_new| {
        // The first steps draw nothing, so they differ by rounding alone.
        let noise = if step < 5 { 0.0 } else { stream.uniform() };
        match is_new {
            true => x * 0.99 + 0.1 + noise,
            false => f64::from(x as f32 * 0.99 + 0.1 + noise as f32),
        }
    }),
    rewritten("A rare branch that makes one more draw", (0.0, 20), |x, stream, _, is_new| {
        if stream.chance(0.0005) && is_new {
            stream.bits();
        }
        0.9 * x + stream.uniform()
    }),
    rewritten("An exponential drawn another way", (0.0, 10), |x, stream, _, is_new| {
        let draw = 1.0 - stream.uniform();
        x - if is_new {
            (draw * (1.0 - stream.uniform())).ln() * stream.uniform()
        } else {
            draw.ln()
        }
    }),
    COLONY.lagged("One more draw at the start: a colony", 1),
    RECORD.lagged("The same: a record", 1),
    LIFE.lagged("The same: a lifetime", 1),
    FAILURE.lagged("The same: a rare failure", 1),
    AGE.lagged("The same: an age", 1),
    CLAIMS.lagged("The same: heavy-tailed claims", 1),
    PRICE.lagged("The same: a price", 1),
    QUEUE.lagged("The same: a queue", 1),
    AGE.lagged("One more draw before step 3: an age", 3),
    LIFE.lagged("One more draw before each step: a lifetime", 0),
    rewritten(BALANCE, (0.0, 5), |_, stream, _, is_new| {
        let parts: [f64; 16] = std::array::from_fn(|_| 100.0 * stream.uniform());
        let total = if is_new { tree_sum(&parts) } else { parts.iter().sum() };
        parts.iter().rfold(total, |left, part| left - part)
    }),
];

/// The one model that has a second metric, since its first is nothing but rounding.
const BALANCE: &str = "A tree sum for a serial one, in a balance";

fn tree_sum(parts: &[f64]) -> f64 {
    match parts.split_at(parts.len() / 2) {
        ([], [only]) => *only,
        (left, right) => tree_sum(left) + tree_sum(right),
    }
}

struct Model {
    value: f64,
    /// The parameter of a sweep, which scales the value and is added to it.
    level: f64,
    step: u64,
    stream: Stream,
    rewrite: Rewrite,
    is_new: bool,
}

impl Simulation for Model {
    fn step(&mut self) -> Outcome {
        self.step += 1;
        if self.is_new && [Some(0), Some(self.step)].contains(&self.rewrite.extra_draw) {
            self.stream.bits();
        }
        self.value = (self.rewrite.rule)(self.value, &mut self.stream, self.step, self.is_new);
        Ok(())
    }
}

pub fn test(case: &Case, rewrite: Rewrite, is_sweep: bool) -> Result<Verdict, Error> {
    let is_new = case.version > 0;
    let build = move |level, seed| Model {
        value: rewrite.start,
        level,
        step: 0,
        stream: Stream::new(seed, "model"),
        rewrite,
        is_new,
    };
    let defaults = BTreeMap::from([("level".to_owned(), 0.0)]);
    let sweep = Sweep::new(defaults).real("level", 0.0..=100.0).sobol(60);
    let tester = match is_sweep {
        true => Tester::sweep("rewrites", sweep, move |point, seed| build(point["level"], seed)),
        false => Tester::new("rewrites", move |seed| build(0.0, seed)),
    };
    let tester = tester.steps(rewrite.steps);
    let tester = match rewrite.name {
        BALANCE => tester
            .track(value("balance", |model: &Model| model.value))
            .track(value("x", |model: &Model| model.stream.clone().uniform() + model.level)),
        _ => tester.track(value("x", |model: &Model| {
            model.value * (1.0 + model.level / 20.0) + model.level
        })),
    };
    case.run_design(tester, is_sweep)
}
