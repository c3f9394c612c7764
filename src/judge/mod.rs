//! Run records in, verdict out.

mod behaviour;
mod checks;
mod columns;
mod coordinates;
mod corners;
mod coverage;
mod effects;
mod features;
mod gaps;
mod lag;
mod neighbours;
mod normal;
mod pairing;
mod rare;
mod relations;
mod settings;
mod sporadic;
mod suspects;
mod table;
#[cfg(test)]
mod tests;
mod twins;
mod verdict;

pub(crate) use behaviour::{Comparison, Look};
pub(crate) use checks::{require_reached, require_sometimes};
pub(crate) use corners::corners;
pub(crate) use pairing::Pairing;
pub use settings::{Judge, Tolerance};
pub(crate) use table::{RUN_LENGTH, metric_names};
pub use verdict::{
    Advice, Broken, Change, Claim, Condition, Count, Crash, Oddity, Reason, Region, Sensitivity,
    Shrunk, Signal, Suspect, Verdict,
};
