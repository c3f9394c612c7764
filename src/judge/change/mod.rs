//! Did the behaviour change? This is the only part of the judge whose statistics can turn a test red.

mod columns;
mod comparison;
pub(super) mod effects;
pub(super) mod lag;
mod look;
mod rare;
pub(super) mod twins;

pub(crate) use comparison::Comparison;
pub(crate) use look::Look;
