//! Runs' parameters as numbers, and the range of parameters that was approved.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::record::RunRecord;
use crate::sim::Params;
use crate::stats::describe::{quantile, sorted, stride};

/// A parameter with more different values than this, and not all numbers, is a label.
const MOST_LEVELS: usize = 12;
const MOST_AXES: usize = 24;

/// A column from about -1 to 1 for each parameter that varies, or for each of its categories.
/// It is empty if all the runs are at one point.
pub(super) fn coordinates(runs: &[&RunRecord]) -> Vec<Vec<f32>> {
    let Some(first) = runs.first() else { return Vec::new() };
    let mut columns = Vec::new();
    for (name, first_value) in first.id.params.iter() {
        let values = || runs.iter().map(|run| run.id.params.get(name).unwrap_or_default());
        if values().all(|value| value == first_value) {
            continue;
        }
        match values().map(|value| value.as_f64()).collect::<Option<Vec<f64>>>() {
            Some(numbers) => columns.push(scaled(numbers)),
            None => {
                let levels = levels(values()).unwrap_or_default();
                // Two levels need one column between them.
                for level in &levels[usize::from(levels.len() == 2)..] {
                    columns.push(
                        values().map(|value| if value == *level { 1.0 } else { -1.0 }).collect(),
                    );
                }
            }
        }
    }
    columns.truncate(MOST_AXES);
    columns
}

/// The distinct values, unless there are too many to be levels.
pub(super) fn levels<T: PartialEq>(values: impl Iterator<Item = T>) -> Option<Vec<T>> {
    let mut levels = Vec::new();
    for value in values {
        if !levels.contains(&value) {
            levels.push(value);
        }
        if levels.len() > MOST_LEVELS {
            return None;
        }
    }
    Some(levels)
}

/// Takes logs where they put the median nearer the middle.
fn scaled(mut numbers: Vec<f64>) -> Vec<f32> {
    let ends = |numbers: &[f64]| {
        numbers.iter().fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)))
    };
    let (low, high) = ends(&numbers);
    let sample: Vec<f64> = numbers.iter().step_by(stride(numbers.len(), 1000)).copied().collect();
    let middle = quantile(&sorted(&sample), 0.5);
    if low > 0.0
        && ((middle / low).ln() / (high / low).ln() - 0.5).abs() + 0.05
            < ((middle - low) / (high - low) - 0.5).abs()
    {
        numbers.iter_mut().for_each(|number| *number = number.ln());
    }
    let (low, high) = ends(&numbers);
    let width = (high - low).max(f64::MIN_POSITIVE);
    numbers.into_iter().map(|number| (2.0 * ((number - low) / width) - 1.0) as f32).collect()
}

/// The parameter values that approved runs span.
pub(crate) struct ApprovedRange<'a>(BTreeMap<&'a str, Span>);

enum Span {
    Numbers { low: f64, high: f64, margin: f64 },
    Levels(Vec<Value>),
    Any,
}

impl<'a> ApprovedRange<'a> {
    pub fn of(runs: &'a [RunRecord]) -> Self {
        let span = |name| {
            let values = runs.iter().filter_map(move |run| run.id.params.get(name));
            let Some(numbers) =
                values.clone().map(|value| value.as_f64()).collect::<Option<Vec<f64>>>()
            else {
                return levels(values).map_or(Span::Any, Span::Levels);
            };
            let mut distinct = sorted(&numbers);
            distinct.dedup();
            let (low, high) = (distinct[0], distinct[distinct.len() - 1]);
            // Sampled points stop a little short of the range that they were drawn from.
            let share =
                if distinct.len() > MOST_LEVELS { 8.0 / distinct.len() as f64 } else { 0.0 };
            Span::Numbers { low, high, margin: share * (high - low) }
        };
        Self(
            runs.iter()
                .take(1)
                .flat_map(|run| run.id.params.iter())
                .map(|(name, _)| (name, span(name)))
                .collect(),
        )
    }

    /// The first parameter that lies outside, if any does.
    pub fn excess<'p>(&self, params: &'p Params) -> Option<(&'p str, Value)> {
        params.iter().find(|(name, value)| match self.0.get(name) {
            Some(Span::Numbers { low, high, margin }) => {
                value.as_f64().is_none_or(|x| x < low - margin || x > high + margin)
            }
            Some(Span::Levels(levels)) => !levels.contains(value),
            Some(Span::Any) => false,
            None => true,
        })
    }
}
