//! Checks that need no baseline: metamorphic relations, expectations and the seed audit.

mod audit;
mod child;
mod choice;
mod compare;
mod expectation;
mod expected;
mod mean;
mod metamorphic;
mod question;
mod sizes;
mod trial;

pub use expectation::Expectation;
pub use metamorphic::Relation;
