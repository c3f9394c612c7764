//! Living inside cargo and libtest: the environment, printed commands, and who may write a baseline.

mod env;
mod invocation;
mod outlets;
mod ownership;
mod turn;

pub(crate) use env::{Env, Sharding, is_mutation_test, variable};
pub(crate) use invocation::Invocation;
pub(crate) use outlets::Outlets;
pub(crate) use ownership::claim;
pub(crate) use turn::Turn;
