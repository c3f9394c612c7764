//! A plan, and what is done with it: check, record, replay or shard. It is the same for every kind
//! of model, in this process or outside it.

mod advice;
mod approval;
mod check;
mod design;
mod filming;
mod frontend;
mod illustrate;
mod monitored;
mod plan;
mod progress;
mod record;
mod replay;
mod resume;
mod retrial;
mod saved;
mod seed_use;
mod settings;
mod shards;
mod store;
mod study;
mod supply;
mod task;
mod training;
mod vacuity;

pub(crate) use advice::advise;
pub(crate) use approval::{Approval, Scope};
pub(crate) use check::judge_runs;
pub(crate) use design::{Design, MOST_RUNS};
#[cfg(feature = "cli")]
pub(crate) use frontend::{Frontend, Words};
pub(crate) use illustrate::{illustrate, keep_frames};
pub(crate) use monitored::judge_monitored;
pub(crate) use plan::Plan;
pub(crate) use settings::{BaselineLocation, Settings};
#[cfg(feature = "cli")]
pub(crate) use store::{Destination, store};
pub(crate) use study::{ClaimTest, Explainer, Studies};
#[cfg(feature = "cli")]
pub(crate) use supply::JOURNAL;
pub(crate) use supply::Supply;
pub(crate) use task::{Task, perform};
