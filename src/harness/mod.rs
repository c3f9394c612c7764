//! Living inside cargo and libtest: the environment, printed commands, and who may write a baseline.

mod baseline_claim;
mod built_program;
mod cargo_command;
mod claim_file;
mod env;
mod invocation;
mod outlets;
mod scratch;
mod update_lock;
mod workspace;

pub(crate) use baseline_claim::claim;
pub(crate) use env::{Env, Sharding, truth, variable};
pub(crate) use invocation::Invocation;
pub(crate) use outlets::Outlets;
#[cfg(feature = "cli")]
pub(crate) use scratch::default_reports_folder;
pub(crate) use update_lock::UpdateLock;
