//! What is normal for a single run, and how far one strays from it.

use super::features::Feature;
use super::relations::{Predictor, find_relations};
use crate::capture::Window;
use crate::stats::describe::quantile;

/// The score of a value where the reference runs never varied at all.
pub(in crate::judge) const NOVEL: f64 = 1000.0;
/// A window's mean has to be this much odder than a whole-run statistic to count for as much.
const WINDOW_HANDICAP: f64 = 1.0;

/// One side of a distribution: a generalised Pareto law for the distance from the median.
#[derive(Clone, Copy)]
struct Tail {
    /// Minus the log of the share of runs on this side.
    rarity: f64,
    scale: f64,
    shape: f64,
}

impl Tail {
    /// `distances` are positive and ascending, from `total` runs.
    fn fit(distances: &[f64], total: usize, fallback_scale: f64) -> Self {
        let count = distances.len() as f64;
        let rarity = ((total + 1) as f64 / (count + 1.0)).ln();
        let mean: f64 = distances.iter().map(|distance| distance / count).sum();
        if distances.len() < 5 {
            // Too few to show a shape, so they are joined by the metric's own range.
            let scale = (mean * count + fallback_scale) / (count + 1.0);
            return Self { rarity, scale, shape: 1.0 / (count + 2.0) };
        }
        // Probability-weighted moments (Hosking and Wallis, 1987).
        let weighted = |(rank, distance): (usize, &f64)| {
            distance / mean * (1.0 - (rank as f64 + 0.65) / count)
        };
        let ratio = distances.iter().enumerate().map(weighted).sum::<f64>() / count;
        let shape = 2.0 - 1.0 / (1.0 - 2.0 * ratio).max(0.5);
        // No tail is taken to be lighter than exponential, and a fit to few runs is made heavier.
        Self { rarity, scale: mean * (1.0 - shape).max(0.05), shape: shape + 1.0 / count }
    }

    /// Minus the log of the chance of straying this far.
    fn score(&self, distance: f64) -> f64 {
        match self.scale > 0.0 {
            true => {
                self.rarity
                    + ((self.shape * (distance / self.scale)).ln_1p() / self.shape).min(NOVEL / 2.0)
            }
            false => NOVEL,
        }
    }
}

/// The distribution of one number over the reference runs.
pub(in crate::judge) struct TailFit {
    pub centre: f64,
    slack: f64,
    /// Below the centre, and above.
    tails: [Tail; 2],
}

impl TailFit {
    pub fn fit(values: impl Iterator<Item = f64>, slack: f64, fallback_scale: f64) -> Option<Self> {
        let mut sorted: Vec<f64> = values.filter(|value| value.is_finite()).collect();
        if sorted.len() < 4 {
            return None;
        }
        sorted.sort_unstable_by(f64::total_cmp);
        let centre = quantile(&sorted, 0.5);
        let strays = |distance: &f64| *distance > slack;
        let below: Vec<f64> =
            sorted.iter().rev().map(|value| centre - value).filter(strays).collect();
        let above: Vec<f64> = sorted.iter().map(|value| value - centre).filter(strays).collect();
        // A number that varies at all is not new for straying to its other side.
        let fallback_scale = fallback_scale.max((sorted[sorted.len() - 1] - sorted[0]) / 4.0);
        let fallback_scale = if fallback_scale > slack { fallback_scale } else { 0.0 };
        let tails = [below, above].map(|side| Tail::fit(&side, sorted.len(), fallback_scale));
        Some(Self { centre, slack, tails })
    }

    /// The same fit, with distances counted from further out.
    fn forgiving(self, tolerated: f64) -> Self {
        Self { slack: self.slack + tolerated, ..self }
    }

    #[inline]
    pub fn score(&self, value: f64) -> f64 {
        let distance = (value - self.centre).abs() - self.slack;
        if distance > 0.0 {
            self.tails[usize::from(value > self.centre)].score(distance)
        } else {
            0.0
        }
    }
}

/// One thing that a run is scored on: a feature, or a feature given some others.
pub(in crate::judge) struct Term {
    pub feature: usize,
    pub relation: Option<Predictor>,
    pub fit: TailFit,
}

impl Term {
    /// The feature in one run, less what the relation predicts.
    #[inline]
    pub fn value(&self, features: &[Feature], run: usize) -> f64 {
        let predicted =
            self.relation.as_ref().map_or(0.0, |relation| relation.predict(features, run));
        features[self.feature].values[run] - predicted
    }

    #[inline]
    pub fn score(&self, features: &[Feature], run: usize) -> f64 {
        let feature = &features[self.feature];
        let handicap = if feature.window == Window::WHOLE { 0.0 } else { WINDOW_HANDICAP };
        self.fit.score(self.value(features, run)) - handicap
    }
}

/// A model of normal runs.
pub(in crate::judge) struct Normal {
    pub terms: Vec<Term>,
}

impl Normal {
    /// Fits to the runs at the given positions.
    pub fn fit(features: &[Feature], runs: &[usize]) -> Self {
        let mut terms = Vec::new();
        for (index, feature) in features.iter().enumerate() {
            let values = runs.iter().map(|&run| feature.values[run]);
            let fit = TailFit::fit(values, feature.slack, feature.fallback_scale)
                .map(|fit| fit.forgiving(feature.tolerated));
            terms.extend(fit.map(|fit| Term { feature: index, relation: None, fit }));
        }
        for (index, relation) in find_relations(features, runs) {
            let residuals = runs
                .iter()
                .map(|&run| features[index].values[run] - relation.predict(features, run));
            let reach =
                |of: fn(&Feature) -> f64| of(&features[index]) + relation.reach(features, of);
            let fit = TailFit::fit(residuals, reach(|feature| feature.slack), 0.0)
                .map(|fit| fit.forgiving(reach(|feature| feature.tolerated)));
            terms.extend(fit.map(|fit| Term { feature: index, relation: Some(relation), fit }));
        }
        Self { terms }
    }

    /// How odd a run is: its score on the term where it is oddest, and the same leaving out novelty.
    pub fn score(&self, features: &[Feature], run: usize) -> (f64, f64) {
        self.terms.iter().map(|term| term.score(features, run)).fold(
            (0.0, 0.0),
            |(all, ordinary), score| {
                (
                    score.max(all),
                    if score < NOVEL - WINDOW_HANDICAP { score.max(ordinary) } else { ordinary },
                )
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::tests::{assert_near, shares};

    #[track_caller]
    fn assert_fit(tail: Tail, [share, scale, shape]: [f64; 3]) {
        assert_near((-tail.rarity).exp(), share, 1e-9);
        assert_near(tail.scale, scale, 1e-5);
        assert_near(tail.shape, shape, 1e-5);
    }

    #[test]
    fn the_fit_is_hosking_and_wallis_estimate_made_heavier_by_one_over_the_count() {
        // Their estimator in numpy, with plotting positions (j - 0.35) / n.
        let distances = [0.2, 0.5, 0.9, 1.4, 2.3, 4.1, 9.7, 25.0];
        assert_fit(Tail::fit(&distances, 19, 99.0), [0.45, 2.479979, 0.550117 + 0.125]);
        assert_fit(Tail::fit(&distances[3..], 19, 99.0), [0.3, 6.311398, 0.257483 + 0.2]);
    }

    #[test]
    fn a_light_tail_is_taken_to_be_exponential() {
        assert_fit(Tail::fit(&Vec::from_iter(shares(100)), 100, 0.0), [1.0, 0.5, 0.01]);
    }

    #[test]
    fn a_few_distances_are_averaged_with_the_fallback() {
        assert_fit(Tail::fit(&[1.0, 2.0, 6.0], 39, 11.0), [0.1, 5.0, 0.2]);
        assert_fit(Tail::fit(&[], 39, 11.0), [0.025, 11.0, 0.5]);
    }
}
