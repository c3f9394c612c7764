//! Actions and graphs, as in Facebook's WW simulations.

mod actions;
mod event;
mod facts;
mod graph;
mod log;

pub use actions::ActionCounts;
pub use event::Event;
pub use graph::graph;
pub use log::Events;
