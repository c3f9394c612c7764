//! The step loop, the run pool, and the course of a test from its settings to its verdict.

mod approve;
mod builder;
mod compare;
mod env;
#[cfg(unix)]
mod exit_guard;
mod invocation;
mod live;
mod monitor;
mod ownership;
mod panics;
mod pool;
mod probes;
mod replay;
mod runner;
mod saved;
mod session;
mod settings;

pub use builder::Tester;
