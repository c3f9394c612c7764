//! Which runs are suspicious? This ranks runs, and can turn a test amber but never red.

pub(super) mod features;
mod gaps;
mod neighbours;
pub(super) mod normal;
mod relations;
mod repeats;
mod sporadic;
mod suspects;

pub(super) use repeats::clear_by_depth;
pub(super) use suspects::LEAST_RUNS;
pub(crate) use suspects::stand_in;
