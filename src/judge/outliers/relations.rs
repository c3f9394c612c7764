//! Linear relations between the means of different metrics.

use super::features::Feature;
use crate::capture::{Statistic, Window};
use crate::stats::describe::{mean, standard_deviation};

/// The search is quadratic in the number of metrics, so it keeps to the first so many.
const MOST_METRICS: usize = 128;
/// A relation has to explain this share of a metric's variance to be worth a term of its own.
const LEAST_EXPLAINED: f64 = 0.75;

/// A prediction of one feature from others, up to a constant.
pub(in crate::judge) struct Predictor {
    /// Each predictor's index, centre and weight.
    pub predictors: Vec<(usize, f64, f64)>,
}

impl Predictor {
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
pub(in crate::judge) fn find_relations(
    features: &[Feature],
    runs: &[usize],
) -> Vec<(usize, Predictor)> {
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
        Some((own.feature, Predictor { predictors }))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::tests::{assert_near, feature, normals};

    /// The relation found for the first of these metrics.
    fn relation(features: &[Feature]) -> Option<Predictor> {
        let runs = Vec::from_iter(0..features[0].values.len());
        let first = find_relations(features, &runs).into_iter().find(|(index, _)| *index == 0);
        first.map(|(_, relation)| relation)
    }

    /// A weighted sum of metrics plus `noise`, and then those metrics. Each has a centre of its
    /// own, and a correlation of 0.5 with the others.
    fn planted(weights: &[f64], noise: f64, runs: usize, seed: u64) -> Vec<Feature> {
        let draws = normals(seed, runs * (weights.len() + 2));
        let draws = || draws.chunks(weights.len() + 2);
        let part = |run: &[f64], index: usize| 10.0 * index as f64 + run[0] + run[index + 2];
        let sum = |run: &[f64]| {
            let parts = weights.iter().enumerate().map(|(index, weight)| weight * part(run, index));
            parts.sum::<f64>() + noise * run[1]
        };
        let parts = (0..weights.len()).map(|index| feature(draws().map(|run| part(run, index))));
        [feature(draws().map(sum))].into_iter().chain(parts).collect()
    }

    #[test]
    fn an_exact_relation_is_found_among_decoys_and_constants() {
        let weights = [0.0, 3.0, 0.0, -2.0, 1.5, 0.0];
        let mut features = planted(&weights, 0.0, 200, 1);
        features.push(feature([0.0; 200]));
        let relation = relation(&features).unwrap();
        assert_eq!(relation.predictors.len(), 3);
        for &(index, _, weight) in &relation.predictors {
            assert_near(weight, weights[index - 1], 1e-9);
        }
        let centre = mean(&features[0].values);
        for run in 0..200 {
            assert_near(centre + relation.predict(&features, run), features[0].values[run], 1e-9);
        }
    }

    #[test]
    fn a_relation_has_to_explain_three_quarters_of_the_variance() {
        // The predictor gives a variance of 2, so these leave it 80% and 70%.
        assert!(relation(&planted(&[1.0], 0.707, 2000, 1)).is_some());
        assert!(relation(&planted(&[1.0], 0.926, 2000, 1)).is_none());
    }

    #[test]
    fn useless_predictors_are_seldom_taken_and_a_weak_real_one_mostly_is() {
        let taken = |second: f64| {
            let weights = [&[3.0, second][..], &[0.0; 10]].concat();
            let count =
                |seed| relation(&planted(&weights, 1.0, 60, seed)).unwrap().predictors.len();
            (0..40).filter(|&seed| count(seed) > 1).count()
        };
        assert!(taken(0.0) <= 4, "{}", taken(0.0));
        // It explains 27% of what the first leaves.
        assert!(taken(0.5) >= 30, "{}", taken(0.5));
    }

    #[test]
    fn there_are_six_runs_or_more_to_each_predictor() {
        let weights = [1e3, 1e2, 1e1, 1.0];
        let count = |runs| relation(&planted(&weights, 0.0, runs, 1)).unwrap().predictors.len();
        assert_eq!([17, 18, 24].map(count), [2, 3, 4]);
    }

    #[test]
    fn the_next_predictor_is_the_one_that_explains_most_of_what_is_left() {
        // For independent u, v and w, the target is 0.8u + 0.6v, and the others are u,
        // 0.96u - 0.28v and 0.8v + 0.6w. Given u, the second settles v, and the third does not.
        let loadings = [[0.8, 0.6, 0.0], [1.0, 0.0, 0.0], [0.96, -0.28, 0.0], [0.0, 0.8, 0.6]];
        let correlation = |a: &[f64; 3], b: &[f64; 3]| a.iter().zip(b).map(|(a, b)| a * b).sum();
        let matrix = loadings.map(|a| Vec::from_iter(loadings.iter().map(|b| correlation(&a, b))));
        let weights = select(&matrix, 0, 1000).unwrap();
        assert_eq!(Vec::from_iter(weights.iter().map(|&(index, _)| index)), [2, 1]);
        assert_near(weights[0].1, -15.0 / 7.0, 1e-9);
        assert_near(weights[1].1, 20.0 / 7.0, 1e-9);
    }
}
