//! Where twins first part.

use std::sync::Arc;

use crate::capture::{Statistic, Window};
use crate::judge::pairing::Pairing;
use crate::judge::table::Row;
use crate::record::{Baseline, MARKED_RUNS, RunRecord, pooled_marks, shortened};
use crate::stats::describe::{mean, standard_deviation};

/// Twins draw the same numbers if they are correlated by more than this.
const LEAST_CORRELATION: f64 = 0.4;

pub(super) struct TwinParting {
    pub window: Window,
    /// The very step, if the baseline shows it.
    pub step: Option<u64>,
    /// The metrics that differ there.
    pub first: Vec<Arc<str>>,
    pub identical: Vec<Arc<str>>,
    /// Whether twins drew the same numbers up to there. If not, it says only that the stream has moved.
    pub is_telling: bool,
}

impl TwinParting {
    /// `rows` are those of the pairing, without derived metrics. The last is the run length.
    pub fn of(baseline: &Baseline, pairing: &Pairing, rows: &[Row]) -> Option<Self> {
        let (length, rows) =
            rows.split_last().filter(|_| pairing.twins() == pairing.after.len())?;
        let pairs = || pairing.before.iter().zip(&pairing.after);
        let windows = Vec::from_iter(rows.iter().map(|row| first_window(row, pairing.after.len())));
        let window = windows.iter().flatten().copied().min()?;

        let twin = |approved: &RunRecord| {
            pairs().find(|(own, _)| own.id == approved.id).map(|pair| *pair.1)
        };
        let marked: Option<Vec<_>> = baseline.runs.iter().take(MARKED_RUNS).map(twin).collect();
        let earliest = || rows.iter().zip(&windows).filter(|(_, own)| **own == Some(window));
        let steps = Vec::from_iter(
            earliest().map(|(row, _)| first_step(baseline, marked.as_deref()?, row, window)),
        );
        let step = steps.iter().flatten().copied().min();
        let first = earliest()
            .zip(steps)
            .filter(|(_, own)| *own == step)
            .map(|((row, _), _)| row.name.clone());

        let has_same_values = |row: &Row| {
            let both = |(before, after): (&&RunRecord, &&RunRecord)| {
                Some(before.metric(&row.name)?.has_same_values(after.metric(&row.name)?, false))
            };
            pairs().filter_map(both).all(|is_same| is_same)
        };
        let identical =
            rows.iter().zip(&windows).filter(|(row, own)| own.is_none() && has_same_values(row));
        // Twins that are alike for as long as both go on differ in their length alone.
        let ends = pairs().filter(|(before, after)| before.steps != after.steps);
        let first_end = ends.map(|(before, after)| before.steps.min(after.steps)).min();
        let is_length = first_end.zip(step).is_some_and(|(end, step)| end < step);

        Some(Self {
            window: step.map_or(window, Window::of),
            step,
            first: if is_length { vec![length.name.clone()] } else { first.collect() },
            identical: identical.map(|(row, _)| row.name.clone()).collect(),
            is_telling: correlation(rows, window) > LEAST_CORRELATION,
        })
    }
}

/// The first window in which any of so many pairs differs by more than rounding.
fn first_window(row: &Row, pairs: usize) -> Option<Window> {
    row.windows().skip(1).find(|&window| {
        (0..pairs).any(|pair| {
            let (before, after) = (row.summary(pair, window), row.summary(pairs + pair, window));
            Statistic::ALL.iter().any(|&statistic| row.shift(&before, &after, statistic) != 0.0)
        })
    })
}

/// The step at which the marked twins part, if that is where the summaries have them part.
fn first_step(baseline: &Baseline, twins: &[&RunRecord], row: &Row, window: Window) -> Option<u64> {
    let approved = baseline
        .bands
        .iter()
        .find(|band| band.metric == row.name)
        .map_or(&[][..], |band| &band.marks);
    let now = pooled_marks(twins, &row.name);
    let lacks = |marks: &[u16], runs: &mut dyn Iterator<Item = &RunRecord>| {
        marks.is_empty() && runs.filter_map(|run| run.metric(&row.name)).next().is_some()
    };
    if lacks(approved, &mut baseline.runs.iter().take(MARKED_RUNS))
        || lacks(&now, &mut twins.iter().copied())
    {
        return None;
    }
    let differs = |&step: &u64| {
        let at = |marks: &[u16]| marks.get(step as usize).copied().unwrap_or(0);
        at(approved) != shortened(at(&now), approved.len())
    };
    let found = window
        .steps()
        .take_while(|&step| step < approved.len().max(now.len()) as u64)
        .find(differs)?;
    // A difference can start too small for the summaries to show, but not long before they do.
    let start = (0..found).rev().take_while(differs).last().unwrap_or(found);
    (start == found || start > *Window(window.0 - 1).steps().start()).then_some(start)
}

/// The mean correlation of twins up to this window. It is 1 if no run differs from another.
fn correlation(rows: &[Row], last: Window) -> f64 {
    let mut all = Vec::new();
    for row in rows {
        for window in row.windows().filter(|own| (last.min(Window::of(1))..=last).contains(own)) {
            let summaries = row.summaries(window);
            let (before, after) = summaries.split_at(summaries.len() / 2);
            for statistic in [Statistic::Count, Statistic::Mean] {
                let pairs = before
                    .iter()
                    .zip(after)
                    .map(|(before, after)| [before.raw(statistic), after.raw(statistic)]);
                let pairs =
                    Vec::from_iter(pairs.filter(|[before, after]| !(before + after).is_nan()));
                let spread = |read: fn(&[f64; 2]) -> f64| {
                    standard_deviation(&Vec::from_iter(pairs.iter().map(read)))
                };
                let (before, after) = (spread(|pair| pair[0]), spread(|pair| pair[1]));
                let gap = spread(|pair| pair[1] - pair[0]);
                let own = (before / after + after / before - (gap / before) * (gap / after)) / 2.0;
                all.extend(Some(own).filter(|own| own.is_finite()));
            }
        }
    }
    if all.is_empty() { 1.0 } else { mean(&all) }
}
