//! Test stochastic and agent-based simulations.

mod capture;
mod check;
mod error;
mod record;
mod sim;
pub mod stats;

pub use capture::{
    Agents, Capture, Infolet, Metric, Statistic, Summary, Trace, Tracker, Window, agents, locate,
    on_event, tracker, value,
};
pub use check::{
    Captured, CheckKind, Collect, Console, Demand, Fact, Findings, Flow, Handler, JsonLines,
    Observation, StopEarly, Tally, Violation, always, conserved, eventually, handler, never,
    never_falls, never_rises, observed_range, quantile_band, sometimes, std_devs, step_rule,
    within,
};
pub use error::Error;
pub use record::{Band, Baseline, End, RunRecord};
pub use sim::{Outcome, Params, RunId, Schedule, Simulation, Stream};
