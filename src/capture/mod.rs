//! Taking values from a model, and reducing them to summaries as they stream.

mod agent_id;
mod agents;
mod boxed_tracker;
mod calendar;
mod category;
mod infolet;
mod intake;
mod locator;
mod moments;
mod named;
mod roster;
mod series;
mod sink;
mod summary;
mod trace;
mod tracker;
mod trend;
mod try_tracker;
mod walk;
mod window;

pub use agent_id::AgentId;
pub use agents::{Agents, agents};
pub use boxed_tracker::BoxedTracker;
pub use infolet::Infolet;
pub use locator::locate;
pub(crate) use moments::Moments;
pub(crate) use roster::Roster;
pub use sink::Capture;
pub use summary::{Metric, Statistic, Summary};
pub use trace::Trace;
pub(crate) use tracker::Scheduled;
pub use tracker::{Tracker, from_fn, on_event, value};
pub use try_tracker::{Captured, try_on};
pub(crate) use walk::infinite_field;
pub use window::Window;
