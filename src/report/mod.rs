//! A verdict for people and programs to read.

pub(crate) mod numbers;
mod phrases;
mod text;

#[cfg(feature = "cli")]
pub(crate) use numbers::{counted, digits};
