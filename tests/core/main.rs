//! The main job, through the public API.

mod axes;
mod baselines;
mod capture;
mod categories;
mod causes;
mod claims;
mod depth;
mod events;
mod everything;
mod expectations;
mod facts;
mod failures;
mod faults;
mod handlers;
mod lifecycle;
mod locator;
mod observations;
mod singles;
mod spatial;
mod stored;
mod summaries;
#[path = "../support/mod.rs"]
mod support;
mod suspects;
mod sweeps;
mod traits;
mod vacuity;
mod verdicts;
