//! The deep part of a baseline: many more runs, kept as one batch for each single run.
//!
//! A batch holds further runs at its single run's parameter point. Each summary of each run is put
//! on a few [gauges](Gauge), and the batch keeps their sums. So its size does not depend on the depth.

mod gauge;
mod layout;
mod stored;
mod tally;

pub(crate) use gauge::{Gauge, UsualRange};
pub(crate) use layout::BatchLayout;
pub(crate) use stored::{BatchedMetric, BatchedSummary, Batches};
pub(crate) use tally::BatchTally;
