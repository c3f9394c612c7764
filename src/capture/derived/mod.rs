//! Metrics made from the tracked ones: shape, relations between metrics, and dynamics.
//!
//! Each has one number for the whole run. A run lacks one that its values cannot give, such as the
//! correlation with a constant.

mod attribute;
mod deriver;
mod kind;
mod over_time;
mod pair;
mod scores;
#[cfg(feature = "import")]
mod table;

pub(crate) use deriver::Deriver;
pub(crate) use kind::sources_of;
#[cfg(feature = "import")]
pub(crate) use table::RowIds;
