//! Checks made while a run goes, and what becomes of their violations.

mod agent_facts;
mod fact;
pub mod facts;
mod findings;
mod handler;
pub mod handlers;
mod observation;
mod observations;
mod training;
mod try_fact;
mod violation;

pub use fact::Fact;
pub use findings::Findings;
pub(crate) use findings::Handlers;
pub use handler::{Flow, Handler};
pub(crate) use handlers::{JsonLines, StopEarly};
pub(crate) use observation::AnyObservation;
pub use observation::Observation;
pub use observations::{observed_range, quantile_band, std_devs};
pub use training::Training;
pub use try_fact::try_on;
pub use violation::{CheckKind, Demand, Tally, Violation};
