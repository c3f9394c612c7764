//! The `Tester`: the builder of a test, and the calls that run it.

mod builder;
mod perform;
mod production;

pub use builder::Tester;
