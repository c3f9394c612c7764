//! Tests stochastic and agent-based simulations from `cargo test`, at a stated false-alarm rate.
//!
//! Implement [`Simulation`], give a [`Tester`] some trackers and facts, and call
//! [`assert`](Tester::assert). `SIMWARDEN_UPDATE=1 cargo test` approves the model's behaviour, and
//! later tests turn red if it changes. The [`prelude`] has what most tests need.
//!
//! | To | Use |
//! |---|---|
//! | capture values | [`value`], [`agents`], [`locate`], or your own [`Tracker`] and [`Infolet`] |
//! | check what must hold | [`always`], [`within`], [`conserved`] and the like, or your own [`Fact`] |
//! | learn bounds from approved runs | [`std_devs`], [`quantile_band`], or your own [`Observation`] |
//! | hear of each [`Violation`] | a [`Handler`] |
//! | vary parameters | a [`Sweep`], and its [`Review`] |
//! | test with no baseline | a [`Relation`], an [`Expectation`], or [`Tester::audit`] |
//! | test a model in a framework | an [`adapter`], or [`pushed`] |
//! | read the result | a [`Verdict`], its [`evidence`], and a [`Report`] |
//! | work with finished runs | [`record`], a [`Judge`], and [`stats`] |

pub mod adapter;
mod capture;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod error;
mod events;
#[cfg(feature = "import")]
pub mod import;
mod judge;
#[cfg(doctest)]
mod manual;
pub mod record;
mod relation;
mod report;
mod shell;
mod sim;
pub mod stats;
mod sweep;
mod tester;

pub use capture::{Agents, Capture, Infolet, Tracker, agents, locate, on_event, tracker, value};
pub use check::{
    Captured, CheckKind, Collect, Console, Demand, Fact, Findings, Flow, Handler, JsonLines,
    Observation, StopEarly, Violation, always, conserved, eventually, handler, never, never_falls,
    never_rises, observed_range, quantile_band, sometimes, std_devs, step_rule, within,
};
pub use error::Error;
pub use events::{ActionCounts, Event, Events, graph};
pub use judge::{Judge, Reason, Signal, Tolerance, Verdict};
pub use relation::{Expectation, Relation};
pub use report::{Report, SuiteReport};
pub use sim::{Outcome, Params, RunId, Schedule, Simulation, Stream};
pub use sweep::{Review, Sweep};
pub use tester::{Driver, Monitor, Tester, pushed, scratch_folder};

/// The parts of a [`Verdict`].
pub mod evidence {
    pub use crate::judge::{
        Advice, Broken, Change, Claim, Condition, Count, Crash, Oddity, Region, Sensitivity,
        Shrunk, Suspect,
    };
}

/// What most tests need: `use simwarden::prelude::*;`.
pub mod prelude {
    pub use crate::adapter::stepped;
    pub use crate::{
        Fact, Observation, Outcome, Schedule, Signal, Simulation, Stream, Sweep, Tester, Tolerance,
        Tracker, agents, always, conserved, eventually, locate, never, pushed, sometimes, std_devs,
        value, within,
    };
}
