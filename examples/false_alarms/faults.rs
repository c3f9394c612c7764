//! Plain faults that strike only some runs, or that hide in noise.

use std::collections::BTreeMap;

use simwarden::prelude::*;
use simwarden::{Error, Verdict};

use crate::study::Case;

/// What is tracked, given a healthy value, the run's luck from 0 to 1, and whether it is faulty.
type Reading = fn(f64, f64, bool) -> f64;

/// A name, whether it is tested in a sweep, and what is tracked. In a sweep the luck is a parameter.
pub const ALL: [(&str, bool, Reading); 9] = [
    ("Values 1,000 times too large in 10% of runs", false, |x, luck, is_faulty| {
        if is_faulty && luck < 0.1 { 1000.0 * x } else { x }
    }),
    (
        "NaN throughout in 15% of runs",
        false,
        |x, luck, is_faulty| {
            if is_faulty && luck < 0.15 { f64::NAN } else { x }
        },
    ),
    ("A collapse that strikes 10% of runs is removed", false, |x, luck, is_faulty| {
        if !is_faulty && luck < 0.1 { 0.0 } else { x }
    }),
    ("A fall of 17% in a metric that varies by 100% between runs", false, |x, luck, is_faulty| {
        -x * (1.0 - luck).ln() * if is_faulty { 0.83 } else { 1.0 }
    }),
    ("Values twice too large in 2% of runs", false, |x, luck, is_faulty| {
        if is_faulty && luck < 0.02 { 2.0 * x } else { x }
    }),
    ("A shift of a third of the spread between runs", false, |x, _, is_faulty| {
        x + 0.4 * f64::from(is_faulty)
    }),
    ("NaN at 3.5% of a 256-point sweep", true, |x, place, is_faulty| {
        if is_faulty && (0.4..0.435).contains(&place) { f64::NAN } else { x + 100.0 * place }
    }),
    ("A shift of 4 spreads at one point of 256", true, |x, place, is_faulty| {
        x + 100.0 * place + 5.0 * f64::from(is_faulty && (0.5..0.5 + 1.0 / 256.0).contains(&place))
    }),
    ("A shift of half a spread in a tenth of a sweep", true, |x, place, is_faulty| {
        x + 100.0 * place + 0.6 * f64::from(is_faulty && place > 0.9)
    }),
];

/// A level that wanders about 20. Its mean over a run varies by about 1.2.
struct Level {
    value: f64,
    luck: f64,
    stream: Stream,
}

impl Simulation for Level {
    fn step(&mut self) -> Outcome {
        self.value = 20.0 + 0.9 * (self.value - 20.0) + self.stream.normal();
        Ok(())
    }
}

pub fn test(
    case: &Case,
    is_sweep: bool,
    reading: Reading,
    is_moved: bool,
) -> Result<Verdict, Error> {
    let is_faulty = case.version > 0;
    let build = move |place: Option<f64>, seed| {
        let mut stream = Stream::new(seed, if is_faulty && is_moved { "moved" } else { "level" });
        Level { value: 20.0, luck: place.unwrap_or(stream.uniform()), stream }
    };
    let sweep = Sweep::new(BTreeMap::from([("place".to_owned(), 0.0)])).real("place", 0.0..=1.0);
    let tester = match is_sweep {
        true => {
            Tester::sweep("faults", sweep, move |point, seed| build(Some(point["place"]), seed))
        }
        false => Tester::new("faults", move |seed| build(None, seed)),
    };
    let tracker = value("x", move |level: &Level| reading(level.value, level.luck, is_faulty));
    case.run_design(tester.steps(30).track(tracker.at(Schedule::range(5..))), is_sweep)
}
