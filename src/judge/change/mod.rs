//! Did the behaviour change? This is the only part of the judge whose statistics can turn a test red.
//!
//! [`look`] tests single runs and [`deep`] tests batches. Both put columns into one permutation test.

mod columns;
mod comparison;
mod deep;
mod deep_effects;
mod deep_part;
pub(super) mod effects;
mod evidence;
pub(super) mod lag;
mod look;
mod proof;
mod rare;
mod sides;
pub(super) mod twins;
mod unopposed;

pub(crate) use comparison::Comparison;
pub(crate) use deep_part::BatchPairs;
pub(super) use effects::{clearest_change, difference_in};
pub(crate) use look::Look;
