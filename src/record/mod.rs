//! What is kept of runs: their records and summaries, and baselines.

mod band;
mod baseline;
mod batches;
mod file;
mod journal;
mod marks;
mod rules;
mod run;
mod setup;
mod shard;
mod time_scale;
pub(crate) mod tolerance;

pub(crate) use band::Band;
pub(crate) use baseline::ApprovalNote;
pub use baseline::Baseline;
pub(crate) use batches::{
    BatchLayout, BatchTally, BatchedMetric, BatchedSummary, Batches, Gauge, UsualRange,
};
pub(crate) use file::{file_stem, read_versioned, write_atomically};
pub(crate) use journal::Journal;
pub(crate) use marks::{MARKED_RUNS, pooled_marks, shortened};
pub(crate) use run::{Blame, RUN_LENGTH, metric_names, metrics_by_name};
pub use run::{End, RunRecord};
pub(crate) use setup::{ObservationSetup, Setup, SetupChange};

pub(crate) use shard::Shard;
pub(crate) use time_scale::TimeScale;
#[cfg(feature = "import")]
pub(crate) use time_scale::days_to_month;

pub use crate::capture::{Metric, Statistic, Summary, Trace, Window};
pub use crate::check::Tally;
