//! The parts of a verdict.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::signal::Signal;
use crate::capture::{Statistic, Window};
use crate::check::Violation;
use crate::sim::RunId;
use crate::stats::Interval;

/// How one metric moved. Twins that lack the statistic are left out of its numbers, and so are
/// identical ones, unless the test has a tolerance.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The metric, or `run length`.
    pub metric: Arc<str>,
    /// The statistic that moved.
    pub statistic: Statistic,
    /// Where in the run.
    pub window: Window,
    /// Whether the numbers are the statistic's mean distance from its centre, over runs, and not
    /// its mean: the runs have become more, or less, alike.
    pub is_scatter: bool,
    /// How the runs are summed up in `before` and `after`.
    pub measure: Measure,
    /// The number for the approved runs.
    pub before: f64,
    /// The number for the new runs.
    pub after: f64,
    /// A 95% interval for `after - before`. It makes no allowance for this being the largest change.
    pub interval: Interval,
    /// The p-value, corrected for all metrics, statistics and windows.
    pub p_value: f64,
}

/// How the runs are summed up in a [`Change`]. It is their mean, unless that is too unsure to show
/// which way they moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// The mean over runs.
    Mean,
    /// The mean over runs, with those outside the usual range moved to its ends.
    ClippedMean,
    /// The median over runs, moved by the median shift.
    Median,
    /// The run that shows the change best, beside its twin or the approved mean.
    ClearestRun,
    /// The share of runs in which the statistic is high.
    ShareHigh,
    /// The share of runs in which it is low.
    ShareLow,
}

/// Where runs part from the approved ones, and why.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Origin {
    /// The step at which the first 16 twins part, where that says something and the baseline shows it.
    pub step: Option<u64>,
    /// The metrics that differ at that step or, without one, in the verdict's `first_seen`.
    pub first_to_differ: Vec<Arc<str>>,
    /// The metrics that are identical throughout, in all twins.
    pub identical: Vec<Arc<str>>,
    /// The metric whose own rule changed, if the runs can tell.
    pub cause: Option<Arc<str>>,
    /// When, and how far, the first of the verdict's changes leaves its approved course.
    pub departure: Option<Departure>,
}

/// A stretch of steps in which the median run is off a metric's approved course.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Departure {
    /// The metric.
    pub metric: Arc<str>,
    /// Where the stretch starts.
    pub first_step: u64,
    /// Whether that step is estimated from the runs' course, and not shown by twins.
    pub is_estimate: bool,
    /// Where it ends, unless it goes on to the end of the runs.
    pub last_step: Option<u64>,
    /// The approved level there. For a category, its count per step.
    pub before: f64,
    /// The new level.
    pub after: f64,
}

/// The shift in a metric's whole-run mean that the test would have caught four times in five.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sensitivity {
    /// The metric.
    pub metric: Arc<str>,
    /// The shift, in the metric's units.
    pub shift: f64,
    /// The metric's mean absolute value, for scale.
    pub size: f64,
}

/// A fact that broke.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Broken {
    /// The number of violations.
    pub violations: u64,
    /// The number of runs that had one.
    pub runs: usize,
    /// The violation that came at the earliest step.
    pub first: Violation,
}

/// A run that panicked, returned an error or hung.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Crash {
    /// The run.
    pub run: RunId,
    /// The step that failed.
    pub step: u64,
    /// What happened, and in whose code.
    pub cause: String,
}

/// A run worth a look.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suspect {
    /// The run.
    pub run: RunId,
    /// How odd it is. Only the order of scores means anything.
    pub score: f64,
    /// The chance that a healthy run is as odd. With n approved runs it is never below 1/(n+1).
    pub p_value: f64,
    /// Whether it lies so far out that it turns the test amber.
    pub is_far: bool,
    /// In a sweep, how many runs at the same point were odd too, on fresh seeds. Several mean that
    /// the parameters are the cause, and not chance.
    pub repeats: Option<Count>,
    /// What makes it odd, the strongest first.
    pub oddities: Vec<Oddity>,
}

/// One thing that makes a run odd.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Oddity {
    /// The metric.
    pub metric: Arc<str>,
    /// The statistic.
    pub statistic: Statistic,
    /// Where in the run it stands out most.
    pub window: Window,
    /// The run's value.
    pub observed: f64,
    /// The typical value.
    pub expected: f64,
    /// If not empty, the value is odd only given these other metrics: their relation broke.
    pub given: Vec<Arc<str>>,
}

/// How a relation or an expectation fared.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Claim {
    /// Its name.
    pub name: String,
    /// Green if it holds, red if it does not, and amber if the runs could not tell.
    pub signal: Signal,
    /// The evidence, a sentence at a time.
    pub evidence: Vec<String>,
    /// How many seeds it took.
    pub runs: usize,
}

/// So many runs out of so many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Count {
    /// The runs that failed, or were odd.
    pub hits: usize,
    /// All the runs.
    pub of: usize,
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.hits, self.of)
    }
}

/// A short rule for where a sweep's failures lie.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Region {
    /// The conditions, all of which hold inside.
    pub conditions: Vec<Condition>,
    /// The failures inside, out of all failures.
    pub coverage: Count,
    /// The failures inside, out of all runs inside.
    pub precision: Count,
    /// The failures among fresh runs made inside. A change that shows only beside an approved twin
    /// cannot be checked this way.
    pub fresh_inside: Option<Count>,
    /// The failures among fresh runs made outside.
    pub fresh_outside: Option<Count>,
}

/// A condition on one parameter.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Condition {
    /// The parameter.
    pub parameter: String,
    /// The least value inside, if there is one.
    pub at_least: Option<f64>,
    /// The greatest value inside, if there is one.
    pub at_most: Option<f64>,
    /// The values inside, for a parameter that is not a number.
    pub one_of: Vec<serde_json::Value>,
}

/// The smallest failing case found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Shrunk {
    /// Its seed and parameters.
    pub run: RunId,
    /// The step at which it fails.
    pub step: u64,
    /// The parameters that could not go back to their defaults.
    pub off_default: Vec<String>,
}
