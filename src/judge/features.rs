//! The numbers on which a single run is scored.

use super::Judge;
use super::neighbours::Scales;
use super::table::{Row, mean_of_present, typical_size};
use crate::capture::{Statistic, Summary, Window};

/// One statistic of one metric in one window, over the reference runs and then the runs to score.
pub(super) struct Feature {
    pub row: usize,
    pub window: Window,
    pub statistic: Statistic,
    /// NaN where a run lacks it.
    pub values: Vec<f64>,
    /// A difference that means nothing: rounding, or within tolerance.
    pub slack: f64,
    /// The scale to use on a side where the reference runs never stray. It is 0 for a metric that
    /// never varies at all, where any difference is something new.
    pub fallback_scale: f64,
    /// Set where the values have been turned into residuals from the parameters.
    pub scales: Option<Scales>,
}

/// Every statistic of the whole run, and the mean of each window. More would let the heaviest
/// tails set the threshold for all.
pub(super) fn features(judge: &Judge, rows: &[Row], reference_count: usize) -> Vec<Feature> {
    let mut features: Vec<Feature> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let first_of_row = features.len();
        let (mut variation, is_category) = (0.0, row.is_category());
        for window in row.windows() {
            let summaries = row.summaries(window);
            let reference = &summaries[..reference_count];
            if window == Window::WHOLE {
                variation = range(reference);
            }
            let statistics =
                if window == Window::WHOLE { &Statistic::ALL[..] } else { &[Statistic::Mean] };
            for &statistic in statistics {
                let values: Vec<f64> =
                    summaries.iter().map(|summary| summary.raw(statistic)).collect();
                let is_repeat = |known: &Feature| {
                    known.values.iter().zip(&values).all(|(a, b)| a.to_bits() == b.to_bits())
                };
                if is_constant(&values) || features[first_of_row..].iter().any(is_repeat) {
                    continue;
                }
                let rounding = mean_of_present(
                    reference.iter().take(100).map(|summary| summary.resolution(statistic)),
                );
                let tolerated =
                    judge.slack(&row.name, statistic, || typical_size(reference, statistic));
                let fallback_scale =
                    if statistic.has_units() || is_category { variation / 4.0 } else { 0.0 };
                features.push(Feature {
                    row: index,
                    window,
                    statistic,
                    values,
                    slack: 2.0 * rounding + tolerated,
                    fallback_scale,
                    scales: None,
                });
            }
        }
    }
    features
}

/// From the smallest to the largest value that the metric took in any of the runs.
fn range(summaries: &[Summary]) -> f64 {
    let extreme = |statistic, pick: fn(f64, f64) -> f64| {
        let of_run =
            |summary: &Summary| summary.get(statistic).unwrap_or(summary.raw(Statistic::Mean));
        summaries.iter().map(of_run).fold(f64::NAN, pick)
    };
    (extreme(Statistic::Max, f64::max) - extreme(Statistic::Min, f64::min)).max(0.0).min(f64::MAX)
}

fn is_constant(values: &[f64]) -> bool {
    let mut present = values.iter().filter(|value| !value.is_nan());
    present.next().is_none_or(|first| present.all(|value| value == first))
}
