//! Many runs' summaries, read a metric at a time.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::pairing::Pairing;
use super::settings::Judge;
use crate::capture::{Metric, Statistic, Summary, Window};
use crate::record::tolerance::Tolerance;
use crate::record::{RUN_LENGTH, RunRecord, metrics_by_name};

/// One metric in each of several runs.
pub(in crate::judge) struct Row<'a> {
    pub name: Arc<str>,
    pub is_category: bool,
    pub is_derived: bool,
    cells: Cells<'a>,
    /// The [span](Metric::span) of its values, worked out when first needed.
    span: OnceCell<f64>,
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
    rows_with(runs, judge, &HashSet::new())
}

/// The same, with rows for these `derived` metrics too.
pub(super) fn rows_with<'a>(
    runs: &[&'a RunRecord],
    judge: &Judge,
    derived: &HashSet<&str>,
) -> Vec<Row<'a>> {
    let forgives_end = judge.tolerance_of(RUN_LENGTH).is_some();
    let mut kin_by_source: HashMap<&str, Arc<[_]>> = HashMap::new();
    let metrics = metrics_by_name(runs).into_iter().map(|(name, cells)| {
        let category = cells.iter().flatten().next().filter(|metric| metric.is_category());
        let kin = category.filter(|_| cells.iter().any(Option::is_none)).map(|&metric| {
            let find = || runs.iter().map(|run| run.category_of(metric.source())).collect();
            kin_by_source.entry(metric.source()).or_insert_with(find).clone()
        });
        Row {
            name,
            is_category: category.is_some(),
            is_derived: cells.iter().flatten().next().is_some_and(|metric| metric.is_derived()),
            cells: Cells::Metrics(cells),
            span: OnceCell::new(),
            kin,
            forgives_end,
        }
    });
    let lengths = Cells::Lengths(runs.iter().map(|run| run.steps).collect());
    metrics
        .filter(|row| {
            !judge.ignores(&row.name) && (!row.is_derived || derived.contains(&*row.name))
        })
        .chain([Row {
            name: RUN_LENGTH.into(),
            is_category: false,
            is_derived: false,
            cells: lengths,
            span: OnceCell::new(),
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

    /// How far a statistic moved, or 0 if rounding or another floating-point type could explain it.
    #[inline]
    pub fn shift(&self, before: &Summary, after: &Summary, statistic: Statistic) -> f64 {
        let shift = after.shift_from(before, statistic);
        // Most shifts are far too large to need the closer look.
        if shift == 0.0 || shift.abs() > 1e-4 * before.raw(Statistic::Size) {
            return shift;
        }
        let span = self.span.get_or_init(|| match &self.cells {
            Cells::Metrics(cells) => Metric::span(cells.iter().flatten().copied()),
            Cells::Lengths(_) => 0.0,
        });
        if shift.abs() > before.harmless_shift(statistic, *span) { shift } else { 0.0 }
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

impl Judge {
    /// The rows of the approved runs and then the new ones.
    pub(super) fn rows<'a>(&self, pairing: &Pairing<'a>) -> Vec<Row<'a>> {
        rows_with(
            &[&pairing.before[..], &pairing.after[..]].concat(),
            self,
            &self.comparable(pairing),
        )
    }

    /// How far a statistic of a metric may move, given its summaries in some runs.
    pub(super) fn slack(&self, row: &Row, statistic: Statistic, summaries: &[Summary]) -> f64 {
        let Some(tolerance) = self.tolerance_of(&row.name) else { return 0.0 };
        // A category's tolerance is about its share, and these statistics are in numbers of values.
        let is_counted = row.is_category && statistic != Statistic::Mean;
        let population =
            |summary: &Summary| summary.raw(Statistic::Count) / summary.raw(Statistic::Mean);
        match tolerance {
            _ if statistic == Statistic::Missing => 0.0,
            Tolerance::Absolute(share) if is_counted => {
                share * mean_of_present(summaries.iter().map(population))
            }
            Tolerance::Relative(share) if is_counted => {
                share * typical_size(summaries, Statistic::Count)
            }
            Tolerance::Absolute(slack) => {
                if statistic.has_units() {
                    slack
                } else {
                    0.0
                }
            }
            Tolerance::Relative(share) => share * typical_size(summaries, statistic),
        }
    }
}
