//! Test stochastic and agent-based simulations.

mod capture;
mod check;
mod error;
mod judge;
mod record;
mod report;
mod sim;
pub mod stats;
mod tester;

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
pub use judge::{
    Advice, Broken, Change, Crash, Judge, Oddity, Reason, Sensitivity, Signal, Suspect, Tolerance,
    Verdict,
};
pub use record::{Band, Baseline, End, RunRecord};
pub use sim::{Outcome, Params, RunId, Schedule, Simulation, Stream};
pub use tester::Tester;

/// What most tests need: `use simwarden::prelude::*;`.
pub mod prelude {
    pub use crate::{
        Fact, Observation, Outcome, Schedule, Signal, Simulation, Stream, Tester, Tolerance,
        Tracker, agents, always, conserved, eventually, locate, never, sometimes, std_devs, value,
        within,
    };
}
