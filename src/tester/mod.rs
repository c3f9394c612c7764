//! The step loop, the run pool, and the course of a test from its settings to its verdict.

mod approve;
mod builder;
mod compare;
mod driver;
#[cfg(unix)]
mod exit_guard;
mod filming;
mod ledger;
mod live;
mod monitor;
#[cfg(feature = "cli")]
mod outside;
mod panics;
mod pool;
mod probes;
mod production;
mod progress;
mod repeats;
mod replay;
mod reporting;
mod resume;
mod runner;
mod saved;
mod scratch;
mod session;
mod settings;
mod shards;
mod vacuity;
mod watch;

pub(crate) use approve::SPARE_REPLICATES;
pub use builder::Tester;
pub use driver::{Driver, pushed};
pub use monitor::Monitor;
pub(crate) use probes::Label;
pub(crate) use repeats::stand_in;
pub(crate) use runner::{Bound, Order};
#[cfg(feature = "ixa")]
pub(crate) use scratch::is_in_run;
pub use scratch::scratch_folder;
pub(crate) use session::Session;
pub(crate) use settings::{Home, MOST_RUNS, Study};
#[cfg(feature = "cli")]
pub(crate) use {
    outside::Outside,
    runner::{Progress, Runner, lock},
    session::Task,
    settings::setup_changes,
};
