//! Sweeps over parameters: which runs to make, where the failures lie, and what to try next.

mod builder;
mod design;
mod explain;
mod region;
mod review;
mod search;
mod shrink;

pub use builder::Sweep;
pub use review::Review;
