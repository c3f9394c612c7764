//! The model under test, and what tells its runs and steps apart.

mod axis;
mod params;
mod replicates;
mod rounding;
mod run_id;
mod schedule;
mod seeds;
mod simulation;
mod space;

pub(crate) use axis::{Axis, Values};
pub(crate) use params::ParamColumn;
pub use params::Params;
pub(crate) use replicates::Replicates;
pub(crate) use rounding::{
    fits_single, float_noise, looks_like_residue, looks_single, round_within, single_noise,
};
pub use run_id::RunId;
pub use schedule::Schedule;
pub use seeds::Stream;
pub(crate) use seeds::{replicate_seed, stable_hash};
pub use simulation::{Outcome, Simulation};
pub(crate) use space::Space;
