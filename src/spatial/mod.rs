//! Trackers of where agents are in relation to one another.

mod layout;
mod trackers;

pub use trackers::Spatial;
