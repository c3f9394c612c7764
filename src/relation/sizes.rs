//! The length of runs and the sizes of populations, as metrics that a margin can be put on.

use crate::capture::{Metric, Statistic, Summary, Window};
use crate::record::tolerance::Tolerance;
use crate::record::{RUN_LENGTH, RunRecord};
use crate::stats::describe::mean;

const PREFIX: &str = "number of ";

/// The names of these metrics, each with its margin. An event has no size: it comes at most once a step.
pub(super) fn margins(
    runs: &[RunRecord],
    metrics: &[String],
    share: f64,
) -> Vec<(String, Tolerance)> {
    let is_population = |name: &&String| {
        let is_many = |run: &RunRecord| {
            run.get(name, Statistic::Spread).is_some()
                && run.get(name, Statistic::Count) > Some(1.0)
        };
        runs.iter().any(is_many)
    };
    let populations = metrics.iter().filter(is_population);
    // A run's end is rounded up to a whole step.
    let slack = 1.0 + share * mean(&Vec::from_iter(runs.iter().map(|run| run.steps as f64)));
    populations
        .map(|name| (format!("{PREFIX}{name}"), Tolerance::Relative(share)))
        .chain([(RUN_LENGTH.to_owned(), Tolerance::Absolute(slack))])
        .collect()
}

/// The same runs with these metrics alone.
pub(super) fn of(runs: &[RunRecord]) -> Vec<RunRecord> {
    let metric = |name: String, size: f64| {
        let summary = Summary::new(&[(Statistic::Mean, size), (Statistic::Spread, 0.0)]);
        Metric::new(name.into(), 1, Box::new([summary]))
    };
    let of_run = |run: &RunRecord| {
        let size = |own: &Metric| {
            metric(
                format!("{PREFIX}{}", own.name),
                own.summary(Window::WHOLE).raw(Statistic::Count),
            )
        };
        let length = metric(RUN_LENGTH.to_owned(), run.steps as f64);
        RunRecord::new(
            run.id.clone(),
            run.steps,
            run.metrics.iter().map(size).chain([length]).collect(),
        )
    };
    runs.iter().map(of_run).collect()
}
