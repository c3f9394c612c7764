//! The step loop and the pool of threads: run ids in, run records out.

mod driver;
#[cfg(unix)]
mod exit_guard;
mod live;
mod maker;
mod monitor;
pub(crate) mod panics;
mod pool;
mod probes;
mod runner;
mod scratch;
mod state;
mod watch;
mod worker;

pub use driver::{Driver, pushed};
pub(crate) use live::{Build, Live, watch_run};
pub(crate) use maker::RunMaker;
pub use monitor::Monitor;
pub(crate) use pool::Pool;
pub(crate) use probes::{Label, Probes};
#[cfg(feature = "cli")]
pub(crate) use runner::StepCounter;
pub(crate) use runner::{Observer, RunOptions, Runner, lock};
#[cfg(feature = "ixa")]
pub(crate) use scratch::is_in_run;
pub use scratch::scratch_folder;
pub(crate) use watch::Watch;
