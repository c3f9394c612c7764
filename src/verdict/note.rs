//! Everything else that a verdict can tell its reader. Modules pass on these, and never sentences.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use super::evidence::Count;
use crate::Error;
use crate::sim::{Params, RunId};

/// A remark on a verdict. `thiserror` is here for its `Display` alone.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Note {
    // Comparing.
    #[error(
        "{runs} runs differ from their twins, and the rest are identical{}",
        if *.are_measured_alone { "; the numbers are of those that differ" } else { "" }
    )]
    SomeDiffer { runs: Count, are_measured_alone: bool },
    #[error("{0} of the runs have no approved twin, and were only scored one by one")]
    WithoutTwin(usize),
    #[error("{0} of the runs have no approved twin, and were paired with others at the same point")]
    PairedByPoint(usize),
    #[error(
        "no run has an approved twin, so only large changes can show; to get twins, run the \
         baseline's own seeds, such as {0}"
    )]
    NoTwins(RunId),
    #[error("the runs differ by rounding alone")]
    OnlyRounding,
    #[error(
        "all summaries are the same, but not all values are in the same places, as when agents are stored in another order"
    )]
    SameSummaries,
    #[error("{0}")]
    Inventory(String),
    #[error(
        "runs far outside the usual range of {metric}: {before} of {runs} approved, and {after} now"
    )]
    FarRuns { metric: Arc<str>, before: usize, after: usize, runs: usize },
    #[error("those numbers are of one part of the sweep, as at {0}")]
    InPart(Params),
    #[error(
        "the runs differ from the baseline's, so each check makes all of them; recording again makes checks quick again"
    )]
    RecordToBeQuick,
    #[error("{absent} approved runs have no new twin, such as {example}; see that none crashed")]
    AbsentTwins { absent: Count, example: RunId },
    #[error("{points} approved parameter points have no new run, such as {example}")]
    AbsentPoints { points: Count, example: Params },
    #[error("{points} parameter points have no approved run, such as {example}")]
    UnapprovedPoints { points: Count, example: Params },
    #[error(
        "{runs} runs lie outside the approved range, as with {name}={value}, and were compared \
         with nothing"
    )]
    OutsideRange { runs: usize, name: String, value: Value },
    #[error(
        "{runs} runs lie at new points, such as {example}, which {approved} approved points are \
         too few to predict"
    )]
    BetweenPoints { runs: usize, example: Params, approved: usize },
    #[error("a failure in 1 run of {0} would have been caught, with 95% confidence")]
    RarestCaught(u64),
    #[error("to settle it, record the approved code again with more runs")]
    NeedsMoreRuns,
    #[error(
        "this was a quick check: a change or a failure in less than {:.0}% of runs{} could be \
         missed, and no `sometimes` was judged",
        100.0 * (1.0 - 0.05f64.powf(1.0 / *.runs as f64)),
        if *.is_sweep { ", or at any other point," } else { "" }
    )]
    Quick { runs: usize, is_sweep: bool },
    #[error(
        "so few twins could not turn red, so they were compared with the other {0} approved runs"
    )]
    AgainstOthers(usize),
    #[error("to settle it, raise the time budget")]
    NeedsMoreTime,
    #[error("the failures keep to no one region of the parameters")]
    NoRegion,

    // Recording.
    #[error("wrote {}", .0.display())]
    Wrote(PathBuf),
    #[error("the baseline was not written")]
    NotWritten,
    #[error("nothing changed, so {} was left as it is", .0.display())]
    LeftAsItIs(PathBuf),
    #[error("{} was left as {recorder} has just recorded it", .path.display())]
    LeftAsRecorded { path: PathBuf, recorder: String },
    #[error("added {run} to {}", .path.display())]
    Added { run: RunId, path: PathBuf },
    #[error("the baseline was not written, since the approval does not cover: {0}")]
    OutsideApproval(String),
    #[error("this test has no metric or edit called: {0}")]
    NamesNothing(String),
    #[error(
        "runs needed to see a mean move by {percent}% after the random stream has moved: {needs}; \
         half the change takes up to four times the runs"
    )]
    RunsNeeded { percent: f64, needs: String },
    #[error("all other metrics keep their approved numbers")]
    RestKept,
    #[error("the runs differ in length, so nothing after step {0} was compared")]
    ComparedUpTo(u64),
    #[error("the comparison is of runs of {0} steps, as were approved")]
    ComparedOver(u64),
    #[error("the runs went from {0} to {1}")]
    RunCountChanged(usize, usize),
    #[error("the runs differ from the earlier baseline, and the behaviour does not")]
    OnlyRunsChanged,
    #[error("the runs approved one by one ({0}) came from the earlier model, and are dropped")]
    ReviewedDropped(usize),
    #[error(
        "one seed gave two different runs: verdicts are valid, but less sharp, and runs cannot \
         be replayed"
    )]
    NotReplayable,
    #[error("no agents are played: `{0}` and `{1}` never had numbers for one agent at one step")]
    NoPositions(String, String),

    // Replaying.
    #[error("it agrees with its approved twin")]
    AgreesWithTwin,
    #[error("no replay is offered: the same seed gave another run the second time")]
    NoReplay,
    #[error("its violations, snapshots and metrics are in {}", .0.display())]
    EvidenceIn(PathBuf),

    // Long tests and shards.
    #[error(
        "{0} runs come from an interrupted test; if a file that the model reads has changed \
         since, run this again"
    )]
    Resumed(usize),
    #[error("the finished runs could not be journalled: {0}")]
    NotJournalled(String),
    #[error("the shard is unfinished, and was not written")]
    ShardUnfinished,
    #[cfg(feature = "cli")]
    #[error(
        "the test's relations and expectations were not judged; merge with \
         `SIMWARDEN_SHARD=merge cargo test`"
    )]
    ClaimsNotMerged,

    // Monitoring one run.
    #[error("`{check}` had {violations} violations in {steps} steps")]
    Violations { check: Arc<str>, violations: u64, steps: u64 },
    #[error("relations, expectations and `sometimes` take many runs, and were not judged")]
    NeedsManyRuns,
    #[error("no approved run is like its {0} steps in length, so those counts are not judged")]
    UnlikeInLength(u64),

    // Files of other toolkits.
    #[cfg(feature = "cli")]
    #[error("{label}: {text}")]
    Reading { label: &'static str, text: String },
    #[cfg(feature = "cli")]
    #[error(
        "all runs were taken to share their parameters; if they do not, name them with --param"
    )]
    NoParameters,
    #[cfg(feature = "cli")]
    #[error("wrote {0}, so that `check` needs no flags; commit it with the baseline")]
    Remembered(&'static str),

    // Trouble that must not hide the verdict.
    #[error("{0}")]
    Trouble(Error),
    #[error("no report: {0}")]
    NoReport(Error),
}
