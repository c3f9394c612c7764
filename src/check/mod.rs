//! Checks made while a run goes, and what becomes of their violations.

mod agent_facts;
mod fact;
mod facts;
mod findings;
mod handler;
mod observation;
mod observations;
mod violation;

pub use fact::{Demand, Fact};
pub(crate) use facts::from_closure;
pub use facts::{
    always, conserved, eventually, never, never_falls, never_rises, sometimes, step_rule, within,
};
pub use findings::Findings;
pub(crate) use findings::Handlers;
pub use handler::{Collect, Console, Flow, Handler, JsonLines, StopEarly, handler};
pub(crate) use observation::AnyObservation;
pub use observation::{Captured, Observation};
pub use observations::{observed_range, quantile_band, std_devs};
pub use violation::{CheckKind, Tally, Violation};
