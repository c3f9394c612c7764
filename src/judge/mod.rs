//! Run records in, verdict out.

mod behaviour;
mod checks;
mod effects;
mod features;
mod normal;
mod pairing;
mod relations;
mod settings;
mod suspects;
mod table;
mod verdict;

pub(crate) use behaviour::{Comparison, Look};
pub(crate) use checks::{require_reached, require_sometimes};
pub(crate) use pairing::Pairing;
pub use settings::{Judge, Tolerance};
pub use verdict::{
    Advice, Broken, Change, Crash, Oddity, Reason, Sensitivity, Signal, Suspect, Verdict,
};
