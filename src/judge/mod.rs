//! Run records in, verdict out. Start at [`procedure`], which holds the one way to a verdict.

mod budget;
mod cause;
mod change;
mod checks;
mod coordinates;
mod corners;
mod coverage;
mod depth;
mod derived;
mod difference;
mod edits;
mod few;
mod finished;
mod outliers;
mod pairing;
mod power;
mod procedure;
mod settings;
mod source;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use budget::Budget;
pub(crate) use change::{Comparison, Look};
pub(crate) use checks::{require_reached, require_sometimes};
pub(crate) use corners::corners;
#[cfg(feature = "cli")]
pub(crate) use coverage::unshared_points;
pub(crate) use depth::{Deepened, affordable_depth, batches_near};
pub(crate) use difference::{BaselineDifference, Retrial};
pub(crate) use edits::Edits;
pub(crate) use outliers::stand_in;
pub(crate) use pairing::Pairing;
pub use settings::Judge;
pub(crate) use source::RunSource;
