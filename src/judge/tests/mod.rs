//! The judges, on synthetic runs whose truth is known.

mod behaviour;
mod coverage;
mod effects;
mod lag;
mod normal;
mod parameters;
mod suspects;
mod tolerances;

use super::outliers::features::Feature;
use super::{Comparison, Judge, Look, Pairing};
use crate::capture::{Capture, Infolet, Metric, Statistic, Window};
use crate::record::{Baseline, RunRecord};
use crate::sim::{Params, RunId, Stream};
use crate::verdict::Verdict;

/// The metrics of a tracker that yields these infolets at steps 0, 1, 2 and so on.
pub(super) fn tracked<I: Infolet>(
    name: &str,
    steps: impl IntoIterator<Item = impl IntoIterator<Item = I>>,
) -> Vec<Metric> {
    let mut capture = Capture::with_trace(name.into(), false);
    for (step, infolets) in (0..).zip(steps) {
        capture.begin(step);
        capture.agents(0, infolets);
    }
    capture.finish().unwrap()
}

/// The metric of a tracker that yields one number at each step.
pub(super) fn series(name: &str, values: impl IntoIterator<Item = f64>) -> Vec<Metric> {
    tracked(name, values.into_iter().map(|value| [value]))
}

pub(super) fn record(seed: usize, metrics: Vec<Metric>) -> RunRecord {
    RunRecord::new(RunId::from(seed as u64), 0, metrics)
}

/// A run with one value of each metric.
pub(super) fn run(seed: usize, values: &[(&str, f64)]) -> RunRecord {
    record(seed, values.iter().flat_map(|&(name, value)| series(name, [value])).collect())
}

/// A run for each value of the metric `x`, with seeds that count up from `first_seed`.
pub(super) fn runs(first_seed: usize, values: impl IntoIterator<Item = f64>) -> Vec<RunRecord> {
    (first_seed..).zip(values).map(|(seed, value)| run(seed, &[("x", value)])).collect()
}

pub(super) fn point<V: Into<serde_json::Value> + Clone>(params: &[(&str, V)]) -> Params {
    params.iter().map(|(name, value)| (*name, value.clone().into())).collect()
}

pub(super) fn at(params: Params, mut run: RunRecord) -> RunRecord {
    run.id.params = params;
    run
}

pub(super) fn compare(judge: &Judge, before: &[RunRecord], after: &[RunRecord]) -> Verdict {
    judge.compare("test", &Baseline::new(before.to_vec()), after.to_vec()).unwrap()
}

impl Judge {
    /// An early look with this share of the budget, or else a last one with all of it.
    fn glance(&self, pairing: &Pairing, early: Option<f64>) -> Comparison {
        let look =
            if early.is_some() { Look::Early } else { Look::Last(self.budget().amber_level()) };
        self.look(pairing, self.budget().take(early.unwrap_or(1.0)), look)
    }
}

/// A whole-run mean, with no rounding and no tolerance.
pub(super) fn feature(values: impl IntoIterator<Item = f64>) -> Feature {
    Feature {
        row: 0,
        window: Window::WHOLE,
        statistic: Statistic::Mean,
        values: values.into_iter().collect(),
        slack: 0.0,
        tolerated: 0.0,
        fallback_scale: 0.0,
        scales: None,
    }
}

pub(super) fn stream(seed: u64) -> Stream {
    Stream::new(seed, "judge")
}

pub(super) fn normals(seed: u64, count: usize) -> Vec<f64> {
    let mut stream = stream(seed);
    (0..count).map(|_| stream.normal()).collect()
}

/// Evenly spaced shares between 0 and 1. Through an inverse distribution they give a sample with no noise.
pub(super) fn shares(count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |index| (index as f64 + 0.5) / count as f64)
}

#[track_caller]
pub(super) fn assert_near(found: f64, expected: f64, within: f64) {
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}
