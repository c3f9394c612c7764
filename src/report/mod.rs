//! A verdict for people and programs to read.

pub(crate) mod numbers;
mod phrases;
mod text;
