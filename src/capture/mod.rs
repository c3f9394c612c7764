//! Taking values from a model, and reducing them to summaries as they stream.

mod agents;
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
mod walk;
mod window;

pub use agents::{Agents, agents};
pub use infolet::Infolet;
pub use locator::locate;
pub(crate) use moments::Moments;
pub(crate) use roster::Roster;
pub use sink::Capture;
pub use summary::{Metric, Statistic, Summary};
pub use trace::Trace;
pub(crate) use tracker::Scheduled;
pub use tracker::{Tracker, from_fn, on_event, value};
pub(crate) use walk::infinite_field;
pub use window::Window;
