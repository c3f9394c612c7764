//! Tests stochastic and agent-based simulations from `cargo test`, at a stated false-alarm rate.
//!
//! Implement [`Simulation`], give a [`Tester`] some trackers and facts, and call
//! [`assert`](Tester::assert). `SIMWARDEN_UPDATE=1 cargo test` approves the model's behaviour, and
//! later tests turn red if it changes. The [`prelude`] has what most tests need.
//!
//! | To | Call | With one from | Or your own |
//! |---|---|---|---|
//! | capture values | [`Tester::track`] | [`trackers`], [`events`] | [`Tracker`], [`Infolet`] |
//! | check what must hold | [`Tester::fact`] | [`facts`] | [`Fact`] |
//! | learn bounds from approved runs | [`Tester::observe`] | [`observations`] | [`Observation`] |
//! | hear of each [`Violation`] | [`Tester::handler`] | [`handlers`] | [`Handler`] |
//! | vary parameters | [`Tester::sweep`] | [`Sweep`] | |
//! | test with no baseline | [`Tester::relation`], [`Tester::expect`] | [`Relation`], [`Expectation`] | |
//! | test a model in a framework | [`Tester::new`] | [`adapter`] | [`adapter::Driver`] |
//!
//! A test ends in a [`Verdict`], with its [`evidence`] and a [`report`]. Finished runs are in
//! [`record`], and the statistics in [`stats`].

pub mod adapter;
mod capture;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod error;
pub mod events;
mod harness;
#[cfg(feature = "import")]
pub mod import;
mod judge;
#[cfg(doctest)]
mod manual;
pub mod record;
mod relation;
pub mod report;
mod run;
mod shell;
mod sim;
mod spatial;
pub mod stats;
mod status;
mod sweep;
mod tester;
mod verdict;
mod workflow;

pub use capture::{Infolet, Tracker};
pub use check::{Fact, Handler, Observation, Violation};
pub use error::Error;
pub use judge::Judge;
pub use record::tolerance::Tolerance;
pub use relation::{Expectation, Relation};
pub use sim::{Outcome, Params, RunId, Schedule, Simulation, Stream};
pub use sweep::{Review, Sweep};
pub use tester::Tester;
pub use verdict::{Reason, Signal, Verdict};

/// The built-in [`Tracker`]s, and what one of your own writes to.
pub mod trackers {
    pub use crate::capture::{
        AgentId, Agents, BoxedTracker, Capture, Captured, Everything, agents, everything, from_fn,
        locate, on_event, try_on, value,
    };
    pub use crate::spatial::Spatial;
}

/// The built-in [`Fact`]s, and what one of your own reports to.
pub mod facts {
    pub use crate::check::facts::{
        always, conserved, eventually, from_fn, never, never_falls, never_rises, sometimes,
        step_rule, within,
    };
    pub use crate::check::{Demand, Findings, try_on};
}

/// The built-in [`Observation`]s, and what one of your own learns from.
pub mod observations {
    pub use crate::check::{Training, observed_range, quantile_band, std_devs};
}

/// The built-in [`Handler`]s, and what one of your own answers.
pub mod handlers {
    pub use crate::check::handlers::{Collect, Console, JsonLines, StopEarly, from_fn};
    pub use crate::check::{CheckKind, Flow};
}

/// The parts of a [`Verdict`].
pub mod evidence {
    pub use crate::verdict::{
        AccountEntry, Advice, Broken, Change, Claim, Condition, Count, Crash, Departure, Measure,
        Oddity, Origin, Region, Sensitivity, Shrunk, Standing, Suspect,
    };
}

/// What most tests need: `use simwarden::prelude::*;`.
pub mod prelude {
    pub use crate::facts::{always, conserved, eventually, never, sometimes, within};
    pub use crate::trackers::{agents, everything, locate, value};
    pub use crate::{
        Fact, Infolet, Observation, Outcome, Schedule, Signal, Simulation, Stream, Sweep, Tester,
        Tolerance, Tracker,
    };
}
