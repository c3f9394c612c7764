//! The main job, through the public API.

mod baselines;
mod capture;
mod claims;
mod events;
mod facts;
mod failures;
mod faults;
mod handlers;
mod locator;
mod observations;
mod stored;
#[path = "../support/mod.rs"]
mod support;
mod suspects;
mod sweeps;
mod verdicts;
