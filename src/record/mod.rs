//! Run records, baselines, and their files.

mod band;
mod baseline;
mod file;
mod run;

pub use band::Band;
pub use baseline::Baseline;
pub(crate) use file::{file_stem, read_versioned, write_atomically};
pub use run::{End, RunRecord};
