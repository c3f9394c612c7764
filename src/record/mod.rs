//! What is kept of runs: their records and summaries, and baselines.

mod band;
mod baseline;
mod file;
mod journal;
mod run;
mod shard;

pub(crate) use band::Band;
pub use baseline::Baseline;
pub(crate) use file::{file_stem, read_versioned, write_atomically};
pub(crate) use journal::Journal;
pub use run::{End, RunRecord};
pub(crate) use shard::Shard;

pub use crate::capture::{Metric, Statistic, Summary, Trace, Window};
pub use crate::check::Tally;
