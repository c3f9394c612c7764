//! The numbers on which a single run is scored.

use std::sync::Arc;

use super::sporadic::sporadic_counts;
use crate::capture::{Statistic, Summary, Window};
use crate::judge::settings::Judge;
use crate::judge::table::{Row, mean_of_present, typical_size};
use crate::stats::describe::stride;

/// One statistic of one metric in one window, over the reference runs and then the runs to score.
pub(in crate::judge) struct Feature {
    pub row: usize,
    pub window: Window,
    pub statistic: Statistic,
    /// NaN where a run lacks it.
    pub values: Vec<f64>,
    /// A difference that is mere rounding.
    pub slack: f64,
    /// A further difference that the user forgives.
    pub tolerated: f64,
    /// The scale to use on a side where the reference runs never stray. It is 0 for a metric that
    /// never varies at all, where any difference is something new.
    pub fallback_scale: f64,
    /// Set where the values have been turned into residuals from the parameters.
    pub scales: Option<Scales>,
}

/// Every statistic of the whole run, and the mean of each window. More would let the heaviest
/// tails set the threshold for all.
pub(in crate::judge) fn features(
    judge: &Judge,
    rows: &[Row],
    reference_count: usize,
) -> Vec<Feature> {
    let mut features: Vec<Feature> = Vec::new();
    let sporadic = sporadic_counts(rows, reference_count);
    for (index, row) in rows.iter().enumerate() {
        let first_of_row = features.len();
        let (mut variation, mut one_value) = (0.0, 0.0);
        for window in row.windows() {
            let statistics =
                if window == Window::WHOLE { &Statistic::ALL[..] } else { &[Statistic::Mean] };
            let columns = columns(row, window, statistics);
            if window == Window::WHOLE {
                variation = range(&columns, reference_count);
                if row.is_category {
                    one_value = share_of_one(&columns, reference_count);
                }
            } else if row.is_category && variation > 0.0 {
                // A window may be a single step, where a category that is known to come up makes this much.
                variation = variation.max(one_value);
            }
            let sample: Vec<Summary> = (0..reference_count)
                .step_by(stride(reference_count, 100))
                .map(|run| row.summary(run, window))
                .collect();
            for (&statistic, values) in statistics.iter().zip(columns) {
                // Too few runs have such a key to say more than how many values it has, and of what size.
                let is_rough =
                    statistic == Statistic::Count || (window == Window::WHOLE && !row.is_category);
                if sporadic[index].is_some() && !is_rough {
                    continue;
                }
                let is_repeat = |known: &Feature| {
                    known.values.iter().zip(&values).all(|(a, b)| a.to_bits() == b.to_bits())
                };
                if is_constant(&values) || features[first_of_row..].iter().any(is_repeat) {
                    continue;
                }
                let rounding =
                    mean_of_present(sample.iter().map(|summary| summary.resolution(statistic)));
                let tolerated = judge.slack(row, statistic, &sample);
                let fallback_scale = match sporadic[index] {
                    Some(most) if statistic == Statistic::Count => most,
                    Some(_) if statistic.has_units() => typical_size(&sample, statistic),
                    _ if statistic.has_units() || row.is_category => variation / 4.0,
                    _ => 0.0,
                };
                features.push(Feature {
                    row: index,
                    window,
                    statistic,
                    values,
                    slack: 2.0 * rounding,
                    tolerated,
                    fallback_scale,
                    scales: None,
                });
            }
        }
    }
    features
}

/// Each statistic over all runs, gathered in one pass, since a million records are slow to visit.
fn columns(row: &Row, window: Window, statistics: &[Statistic]) -> Vec<Vec<f64>> {
    let mut columns: Vec<Vec<f64>> =
        statistics.iter().map(|_| Vec::with_capacity(row.runs())).collect();
    for run in 0..row.runs() {
        let summary = row.summary(run, window);
        columns
            .iter_mut()
            .zip(statistics)
            .for_each(|(column, &each)| column.push(summary.raw(each)));
    }
    columns
}

/// From the smallest to the largest value that the metric took in any reference run.
fn range(columns: &[Vec<f64>], reference_count: usize) -> f64 {
    let all = [Statistic::Min, Statistic::Mean, Statistic::Max]
        .into_iter()
        .flat_map(|each| &columns[each as usize][..reference_count]);
    let (low, high) =
        all.fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
    (high - low).clamp(0.0, f64::MAX)
}

/// For a category, the share that one value makes of a step's values.
fn share_of_one(columns: &[Vec<f64>], reference_count: usize) -> f64 {
    let [shares, counts] = [Statistic::Mean, Statistic::Count].map(|each| &columns[each as usize]);
    let runs = (0..reference_count).step_by(stride(reference_count, 1000));
    mean_of_present(runs.map(|run| shares[run] / counts[run]))
}

fn is_constant(values: &[f64]) -> bool {
    let mut present = values.iter().filter(|value| !value.is_nan());
    present.next().is_none_or(|first| present.all(|value| value == first))
}

/// The scale that turns a feature's residuals back into its own units, cell by cell.
#[derive(Clone)]
pub(in crate::judge) struct Scales {
    pub cell_of_run: Arc<[u32]>,
    pub stretch_of_run: Arc<[f64]>,
    pub by_cell: Vec<f64>,
}

impl Scales {
    pub fn of(&self, run: usize) -> f64 {
        self.by_cell[self.cell_of_run[run] as usize]
    }

    /// A run's scaled and stretched residual, in the feature's own units.
    pub fn in_units(&self, run: usize, residual: f64) -> f64 {
        residual * self.of(run) / self.stretch_of_run[run]
    }
}
