//! What a test found, as data.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::capture::{Statistic, Window};
use crate::check::Violation;
use crate::record::RunRecord;
use crate::sim::RunId;
use crate::stats::Interval;

/// The foggy traffic light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    /// Nothing is wrong, as far as the test can see.
    Green,
    /// Worth a look, or unfinished. It passes with a notice, unless the test is strict.
    Amber,
    /// Something is wrong.
    Red,
}

/// The main reason for a signal, from the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// Green: there is no baseline to compare with, and every check holds.
    ChecksHold,
    /// Green: every run is the same as its approved twin.
    Identical,
    /// Green: the runs differ from the approved ones, and the behaviour does not.
    SameBehaviour,
    /// Green: these runs are now approved.
    Recorded,
    /// Amber: a single run was replayed, which decides nothing about the rest.
    Replayed,
    /// Amber: this is one shard, and the verdict comes when all are merged.
    Sharded,
    /// Amber: the runs were ranked, and there was nothing to check them against.
    Ranked,
    /// Amber: the test ended before all its runs were made.
    Unfinished,
    /// Amber: some runs lie outside the range of parameters that was approved.
    OutsideRange,
    /// Amber: the runs could not tell whether a relation or an expectation holds.
    ClaimUndecided,
    /// Amber: there are signs of a change, short of the false-alarm rate.
    Suggestive,
    /// Amber: a few runs differ from their twins, too few to test, and the rest are identical.
    FewDiffer,
    /// Amber: some runs lie far outside anything approved.
    OddRuns,
    /// Red: a replayed run differs from its approved twin.
    RunDiffers,
    /// Red: the behaviour changed.
    Changed,
    /// Red: a relation or an expectation does not hold.
    ClaimFailed,
    /// Red: a fact broke.
    FactBroken,
    /// Red: a run panicked, returned an error or hung.
    Crashed,
}

impl Reason {
    fn signal(self) -> Signal {
        match self {
            reason if reason <= Self::Recorded => Signal::Green,
            reason if reason <= Self::OddRuns => Signal::Amber,
            _ => Signal::Red,
        }
    }
}

/// What a test found, with its evidence. `Display` gives the text that a failing test prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[must_use = "a red verdict fails nothing until you look at it; `assert()` panics on one"]
pub struct Verdict {
    /// The test's name.
    pub name: String,
    /// Green, amber or red.
    pub signal: Signal,
    /// The main reason for the signal.
    pub reason: Reason,
    /// The highest chance of a red for a model that has not changed.
    pub rate: f64,
    /// The p-value of the comparison with the baseline, corrected for every look at the data.
    pub p_value: Option<f64>,
    /// How many runs the test set out to make.
    pub planned_runs: usize,
    /// The metrics that moved, the clearest first.
    pub changes: Vec<Change>,
    /// The earliest window in which a change shows.
    pub first_seen: Option<Window>,
    /// The run that shows the fault or change best.
    pub clearest_run: Option<RunId>,
    /// For a green whose runs differ from the baseline, the shifts that it would have caught.
    pub sensitivity: Vec<Sensitivity>,
    /// The facts that broke.
    pub broken: Vec<Broken>,
    /// The runs that crashed.
    pub crashes: Vec<Crash>,
    /// The runs most worth a look, the oddest first.
    pub suspects: Vec<Suspect>,
    /// How each relation and expectation fared.
    pub claims: Vec<Claim>,
    /// Where in a sweep the failures lie.
    pub region: Option<Region>,
    /// The smallest failing case found in a sweep.
    pub shrunk: Option<Shrunk>,
    /// Anything else that the reader should know.
    pub notes: Vec<String>,
    /// What to type next.
    pub advice: Vec<Advice>,
    /// The web page that the test wrote, if it wrote one.
    #[serde(serialize_with = "lossy_path")]
    pub report: Option<PathBuf>,
    /// Every run made.
    #[serde(skip)]
    pub runs: Vec<RunRecord>,
}

/// serde refuses a path that is not UTF-8.
fn lossy_path<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_ref().map(|path| path.to_string_lossy()).serialize(serializer)
}

impl Verdict {
    /// Moves to a graver reason. A milder one changes nothing.
    pub(crate) fn escalate(&mut self, reason: Reason) {
        self.reason = self.reason.max(reason);
        self.signal = self.reason.signal();
    }

    pub(crate) fn enter_claim(&mut self, claim: Claim) {
        self.escalate(match claim.signal {
            Signal::Green => Reason::ChecksHold,
            Signal::Amber => Reason::ClaimUndecided,
            Signal::Red => Reason::ClaimFailed,
        });
        self.claims.push(claim);
    }

    pub(crate) fn advise(&mut self, purpose: &str, command: String) {
        self.advice.push(Advice { purpose: purpose.to_owned(), command });
    }
}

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
    /// The mean over the approved runs.
    pub before: f64,
    /// The mean over the new runs.
    pub after: f64,
    /// A 95% interval for `after - before`. It makes no allowance for this being the largest change.
    pub interval: Interval,
    /// The p-value, corrected for all metrics, statistics and windows.
    pub p_value: f64,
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

/// A command to type next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// What it is for.
    pub purpose: String,
    /// The command, quoted for a POSIX shell.
    pub command: String,
}
