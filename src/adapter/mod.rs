//! Ways to test a model without touching its source: a closure that steps it, or the adapter of
//! its framework. Each framework is behind the feature of its name.

#[cfg(feature = "bevy")]
pub mod bevy;
mod closure;
#[cfg(feature = "ixa")]
pub mod ixa;
#[cfg(feature = "krabmaga")]
pub mod krabmaga;

pub use closure::{stepped, try_stepped};
