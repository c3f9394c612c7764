//! What is kept of the batches.

use std::sync::Arc;

use super::gauge::{Gauge, UsualRange};
use crate::capture::{Statistic, Window};
use crate::record::run::RUN_LENGTH;
use crate::sim::RunId;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Batches {
    /// The runs in each.
    pub size: usize,
    pub metrics: Vec<BatchedMetric>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BatchedMetric {
    pub name: Arc<str>,
    pub summaries: Vec<BatchedSummary>,
}

/// One statistic of a metric in one window, over all the batches.
#[derive(Clone, Debug)]
pub(crate) struct BatchedSummary {
    pub window: Window,
    pub statistic: Statistic,
    /// By point.
    pub ranges: Vec<UsualRange>,
    /// By point, the plain mean over the runs that have it.
    pub means: Vec<f64>,
    /// By batch, the sum of each gauge, in the gauge's unit.
    pub sums: Vec<[f32; Gauge::ALL.len()]>,
    /// By point, the standard error of the mean. It is not stored.
    pub errors: Vec<f64>,
    /// The first run that lay far out. It is not stored.
    pub far_run: Option<RunId>,
}

impl BatchedSummary {
    pub fn has_far_runs(&self) -> bool {
        self.sums
            .iter()
            .any(|sums| sums[Gauge::FarBelow as usize] + sums[Gauge::FarAbove as usize] > 0.0)
    }

    /// A gauge's sum over one batch, in readings of 1.
    pub fn sum(&self, batch: usize, gauge: Gauge) -> f64 {
        f64::from(self.sums[batch][gauge as usize]) / gauge.unit(self.statistic)
    }
}

/// Two are equal if they would judge alike.
impl PartialEq for BatchedSummary {
    fn eq(&self, other: &Self) -> bool {
        let is_like = |(own, theirs): (&UsualRange, &UsualRange)| {
            let gap = (own.low - theirs.low).abs().max((own.high - theirs.high).abs());
            gap <= own.slack || (own.low.is_nan() && theirs.low.is_nan())
        };
        (self.window, self.statistic, &self.sums) == (other.window, other.statistic, &other.sums)
            && self.ranges.iter().zip(&other.ranges).all(is_like)
    }
}

impl BatchedMetric {
    /// What is kept of a statistic in a window. The mean stands for one that is a mere copy of it.
    pub fn summary(&self, window: Window, statistic: Statistic) -> Option<&BatchedSummary> {
        let find = |statistic| {
            self.summaries.iter().find(|own| (own.window, own.statistic) == (window, statistic))
        };
        find(statistic).or_else(|| find(Statistic::Mean))
    }

    /// Whether it is a derived metric. Every other that is tracked has its count kept first.
    pub fn is_derived(&self) -> bool {
        let first = self.summaries.first().map(|own| own.statistic);
        first == Some(Statistic::Mean) && &*self.name != RUN_LENGTH
    }

    pub fn has_far_runs(&self) -> bool {
        self.summaries.iter().any(BatchedSummary::has_far_runs)
    }
}

impl Batches {
    /// How many times the single runs there are in all.
    pub fn depth(&self) -> usize {
        self.size + 1
    }

    pub fn metric(&self, name: &str) -> Option<&BatchedMetric> {
        self.metrics.iter().find(|own| &*own.name == name)
    }
}
