//! Ways to test a model without touching its source: a closure that steps it, a [`Monitor`] for an
//! engine that owns its loop, or the adapter of its framework, behind the feature of that name.

#[cfg(feature = "bevy")]
pub mod bevy;
mod closure;
#[cfg(feature = "ixa")]
pub mod ixa;
#[cfg(feature = "krabmaga")]
pub mod krabmaga;

pub use closure::{stepped, try_stepped};

pub use crate::run::{Driver, Monitor, pushed, scratch_folder};
