//! The model under test, and what tells its runs and steps apart.

mod run_id;
mod schedule;
mod seeds;
mod simulation;

pub use run_id::{Params, RunId};
pub use schedule::Schedule;
pub use seeds::Stream;
pub(crate) use seeds::{replicate_seed, stable_hash};
pub use simulation::{Outcome, Simulation};
