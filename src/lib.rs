//! Test stochastic and agent-based simulations.

pub mod stats;
