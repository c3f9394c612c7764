//! Linear relations between the means of different metrics.

use super::features::Feature;
use crate::capture::{Statistic, Window};
use crate::stats::describe::{mean, standard_deviation};

/// The search is quadratic in the number of metrics, so it keeps to the first so many.
const MOST_METRICS: usize = 128;
/// A relation has to explain this share of a metric's variance to be worth a term of its own.
const LEAST_EXPLAINED: f64 = 0.75;

/// A prediction of one feature from others, up to a constant.
pub(super) struct Relation {
    /// Each predictor's index, centre and weight.
    pub predictors: Vec<(usize, f64, f64)>,
}

impl Relation {
    pub fn predict(&self, features: &[Feature], run: usize) -> f64 {
        self.predictors
            .iter()
            .map(|&(index, centre, weight)| weight * (features[index].values[run] - centre))
            .sum()
    }

    /// How far the prediction can move if each predictor moves so far.
    pub fn reach(&self, features: &[Feature], of: fn(&Feature) -> f64) -> f64 {
        self.predictors.iter().map(|&(index, _, weight)| weight.abs() * of(&features[index])).sum()
    }
}

struct Standardised {
    feature: usize,
    centre: f64,
    spread: f64,
    values: Vec<f64>,
}

/// For each metric whose mean follows from a few others in these runs, that relation.
pub(super) fn find_relations(features: &[Feature], runs: &[usize]) -> Vec<(usize, Relation)> {
    let standardise = |(index, feature): (usize, &Feature)| {
        let values: Vec<f64> = runs.iter().map(|&run| feature.values[run]).collect();
        if values.iter().any(|value| !value.is_finite()) {
            return None;
        }
        let (centre, spread) = (mean(&values), standard_deviation(&values));
        let values = values.iter().map(|value| (value - centre) / spread).collect();
        (spread > feature.slack).then_some(Standardised { feature: index, centre, spread, values })
    };
    let is_mean = |(_, feature): &(usize, &Feature)| {
        (feature.statistic, feature.window) == (Statistic::Mean, Window::WHOLE)
    };
    let means: Vec<_> = features
        .iter()
        .enumerate()
        .filter(is_mean)
        .filter_map(standardise)
        .take(MOST_METRICS)
        .collect();
    let correlation = |a: &Standardised, b: &Standardised| {
        a.values.iter().zip(&b.values).map(|(a, b)| a * b).sum::<f64>() / (runs.len() - 1) as f64
    };
    let matrix: Vec<Vec<f64>> =
        means.iter().map(|a| means.iter().map(|b| correlation(a, b)).collect()).collect();
    let relation = |(target, own): (usize, &Standardised)| {
        let in_units = |(index, weight): (usize, f64)| {
            (means[index].feature, means[index].centre, weight * (own.spread / means[index].spread))
        };
        let predictors = select(&matrix, target, runs.len())?.into_iter().map(in_units).collect();
        Some((own.feature, Relation { predictors }))
    };
    means.iter().enumerate().filter_map(relation).collect()
}

/// Forward selection on a correlation matrix, by a Cholesky factor that grows a row at a time.
fn select(matrix: &[Vec<f64>], target: usize, runs: usize) -> Option<Vec<(usize, f64)>> {
    // The best of many useless predictors explains about this share by luck.
    let by_luck = (2.0 * (matrix.len() as f64).ln() + 4.0) / runs as f64;
    let mut variance = vec![1.0; matrix.len()];
    let mut shared = matrix[target].clone();
    let (mut chosen, mut factor): (Vec<usize>, Vec<Vec<f64>>) = Default::default();
    while chosen.len() < (runs / 6).min(8) && variance[target] > 1e-9 {
        let gain = |index: usize| shared[index] * shared[index] / variance[index];
        let candidates =
            (0..matrix.len()).filter(|&index| index != target && variance[index] > 1e-6);
        let best = candidates.max_by(|&a, &b| gain(a).total_cmp(&gain(b)));
        let Some(best) = best.filter(|&best| gain(best) > by_luck.min(0.9) * variance[target])
        else {
            break;
        };
        let explained = |index: usize| factor.iter().map(|row| row[best] * row[index]).sum::<f64>();
        let row: Vec<f64> = (0..matrix.len())
            .map(|index| (matrix[best][index] - explained(index)) / variance[best].sqrt())
            .collect();
        for index in 0..matrix.len() {
            variance[index] -= row[index] * row[index];
            shared[index] -= row[index] * row[target];
        }
        chosen.push(best);
        factor.push(row);
    }
    let mut weights: Vec<(usize, f64)> = Vec::new();
    for (row, &index) in factor.iter().zip(&chosen).rev() {
        let later: f64 = weights.iter().map(|&(other, weight)| row[other] * weight).sum();
        weights.push((index, (row[target] - later) / row[index]));
    }
    (1.0 - variance[target] >= LEAST_EXPLAINED).then_some(weights)
}
