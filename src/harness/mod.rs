//! Living inside cargo and libtest: the environment, printed commands, and who may write a baseline.

mod env;
mod invocation;
mod ownership;
mod turn;

pub(crate) use env::{Env, Sharding, is_mutation_test, truth, variable};
pub(crate) use invocation::Invocation;
pub(crate) use ownership::claim;
pub(crate) use turn::Turn;
