//! Many runs' summaries, read a metric at a time.

use std::collections::HashMap;
use std::sync::Arc;

use super::Judge;
use crate::capture::{Metric, Statistic, Summary, Window};
use crate::record::RunRecord;

/// The name under which the number of steps is compared.
pub(crate) const RUN_LENGTH: &str = "run length";

/// Every metric that any of the runs has, in order of first appearance.
pub(crate) fn metric_names<'a>(runs: impl Iterator<Item = &'a RunRecord>) -> Vec<Arc<str>> {
    let mut names = Names::default();
    for run in runs {
        run.metrics
            .iter()
            .enumerate()
            .for_each(|(place, metric)| _ = names.index(&metric.name, place));
    }
    names.list
}

#[derive(Default)]
struct Names {
    list: Vec<Arc<str>>,
    indices: HashMap<Arc<str>, usize>,
}

impl Names {
    /// Most runs list their metrics in one order, so `guess` is tried before the map.
    fn index(&mut self, name: &Arc<str>, guess: usize) -> usize {
        if self.list.get(guess) == Some(name) {
            return guess;
        }
        *self.indices.entry(name.clone()).or_insert_with(|| {
            self.list.push(name.clone());
            self.list.len() - 1
        })
    }
}

/// One metric in each of several runs.
pub(super) struct Row<'a> {
    pub name: Arc<str>,
    pub is_category: bool,
    cells: Cells<'a>,
    /// For a category that some runs lack, another of the same source in each run.
    kin: Option<Arc<[Option<&'a Metric>]>>,
    /// Whether a window that a run did not reach is left to the tolerance on its length.
    forgives_end: bool,
}

enum Cells<'a> {
    Metrics(Vec<Option<&'a Metric>>),
    Lengths(Vec<u64>),
}

/// A row for each metric that the judge does not ignore, and one for the run length.
pub(super) fn rows<'a>(runs: &[&'a RunRecord], judge: &Judge) -> Vec<Row<'a>> {
    let forgives_end = judge.tolerance_of(RUN_LENGTH).is_some();
    let mut names = Names::default();
    let mut cells: Vec<Vec<Option<&Metric>>> = Vec::new();
    for (position, run) in runs.iter().enumerate() {
        for (place, metric) in run.metrics.iter().enumerate() {
            let index = names.index(&metric.name, place);
            cells.resize_with(names.list.len(), || vec![None; runs.len()]);
            cells[index][position] = Some(metric);
        }
    }
    let mut kin_by_source: HashMap<&str, Arc<[_]>> = HashMap::new();
    let metrics = names.list.into_iter().zip(cells).map(|(name, cells)| {
        let category = cells.iter().flatten().next().filter(|metric| metric.is_category());
        let kin = category.filter(|_| cells.iter().any(Option::is_none)).map(|&metric| {
            let find = || runs.iter().map(|run| run.category_of(metric.source())).collect();
            kin_by_source.entry(metric.source()).or_insert_with(find).clone()
        });
        Row {
            name,
            is_category: category.is_some(),
            cells: Cells::Metrics(cells),
            kin,
            forgives_end,
        }
    });
    let lengths = Cells::Lengths(runs.iter().map(|run| run.steps).collect());
    metrics
        .filter(|row| !judge.ignored.iter().any(|name| **name == *row.name))
        .chain([Row {
            name: RUN_LENGTH.into(),
            is_category: false,
            cells: lengths,
            kin: None,
            forgives_end,
        }])
        .collect()
}

impl Row<'_> {
    /// The whole run, then each window that any run reached.
    pub fn windows(&self) -> impl Iterator<Item = Window> + use<> {
        let count = match &self.cells {
            Cells::Metrics(cells) => {
                cells.iter().flatten().map(|metric| metric.windows.len()).max()
            }
            Cells::Lengths(_) => None,
        };
        (0..count.unwrap_or(1)).map(Window)
    }

    /// The summary of one window in the run at `position`.
    #[inline]
    pub fn summary(&self, position: usize, window: Window) -> Summary {
        match &self.cells {
            Cells::Metrics(cells) => match cells[position] {
                Some(metric) if self.forgives_end && window.0 >= metric.windows.len() => {
                    Summary::UNKNOWN
                }
                Some(metric) => *metric.summary(window),
                None => match self.kin.as_ref().and_then(|kin| kin[position]) {
                    Some(kin) => kin.summary(window).of_absent_kin(),
                    None => Summary::EMPTY,
                },
            },
            Cells::Lengths(steps) => Summary::of_count(steps[position]),
        }
    }

    pub fn runs(&self) -> usize {
        match &self.cells {
            Cells::Metrics(cells) => cells.len(),
            Cells::Lengths(steps) => steps.len(),
        }
    }

    /// The summary of one window in each run.
    pub fn summaries(&self, window: Window) -> Vec<Summary> {
        (0..self.runs()).map(|position| self.summary(position, window)).collect()
    }
}

/// The size against which a relative tolerance on a statistic is measured.
pub(super) fn typical_size(summaries: &[Summary], statistic: Statistic) -> f64 {
    let scale = if statistic.has_units() { Statistic::Size } else { statistic };
    let size = |summary: &Summary| summary.raw(scale).max(summary.raw(statistic).abs());
    mean_of_present(summaries.iter().map(size))
}

/// The mean of the values that are not NaN, or 0 if there are none.
pub(super) fn mean_of_present(values: impl Iterator<Item = f64>) -> f64 {
    let present: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
    if present.is_empty() { 0.0 } else { crate::stats::describe::mean(&present) }
}
