//! Standard scores, and averages that stay clear of rounding noise.

use super::kind::Derivation;
use crate::capture::moments::Moments;
use crate::capture::summary::Metric;
use crate::sim::round_within;

/// Variation below this share of the values' size may be the rounding of `f32` sums.
const NOISE: f64 = 1e-4;
/// The share of a derived value, or of 1 if it has no units, below which a change is no change.
const RESOLUTION: f64 = 1e-3;

/// How far some variation stands clear of rounding, from 0 to 1. It has no jump, so rounding never
/// decides whether a sample counts.
pub(super) fn clarity(variation: f64, size: f64) -> f64 {
    if variation > 0.0 {
        ((variation / size - NOISE) / (100.0 * NOISE)).clamp(0.0, 1.0)
    } else {
        0.0
    }
}

/// Values as standard deviations from their mean. A missing one has a score of 0.
#[derive(Default)]
pub(super) struct Scores {
    pub scores: Vec<f64>,
    pub moments: Moments,
    pub clarity: f64,
}

impl Scores {
    /// `size` is that of earlier values, beside which these may be no more than residue.
    pub fn of(values: &[f64], size: f64) -> Self {
        let moments = |values: &[f64]| Moments::of(values, &[values.len()], &mut Vec::new());
        let finite = || Vec::from_iter(values.iter().copied().filter(|value| value.is_finite()));
        let moments = moments(values).or_else(|| moments(&finite())).unwrap_or_default();
        let clarity = clarity(moments.spread, moments.size.max(size));
        let (mut scores, scale) = (vec![0.0; values.len()], 1.0 / moments.spread);
        if clarity > 0.0 {
            for (score, value) in scores.iter_mut().zip(values) {
                let own = (value - moments.mean) * scale;
                *score = if own.is_finite() { own } else { 0.0 };
            }
        }
        Self { scores, moments, clarity }
    }

    /// The sums of the scores' third and fourth powers.
    pub fn shape(&self) -> [f64; 2] {
        let (mut cubes, mut fourths) = (0.0, 0.0);
        for score in &self.scores {
            let square = score * score;
            (cubes, fourths) = (cubes + square * score, fourths + square * square);
        }
        [cubes, fourths]
    }
}

/// A ratio of two sums over samples, each weighted by its clarity.
#[derive(Clone, Copy, Default)]
pub(super) struct Average {
    sum: f64,
    weight: f64,
    clearest: f64,
}

impl Average {
    pub fn of(sum: f64, count: f64, clarity: f64) -> Self {
        Self { sum: clarity * sum, weight: clarity * count, clearest: clarity }
    }

    pub fn add(&mut self, sum: f64, count: f64, clarity: f64) {
        if clarity > 0.0 {
            self.sum += clarity * sum;
            self.weight += clarity * count;
            self.clearest = self.clearest.max(clarity);
        }
    }

    /// Takes changes of values of this size. The average is then 1 if all are rises and -1 if all
    /// are falls, with each weighted by its square. Returns the sum of their sizes.
    pub fn add_changes(&mut self, changes: &[f64], size: f64) -> f64 {
        let (mut sizes, mut squares, mut signed) = (0.0, 0.0, 0.0);
        for change in changes {
            sizes += change.abs();
            squares += change * change;
            signed += change * change.abs();
        }
        self.add(signed, squares, clarity((squares / changes.len() as f64).sqrt(), size));
        sizes
    }

    /// NaN if there was no clear sample.
    pub fn value(&self) -> f64 {
        self.sum / self.weight
    }
}

/// The derived metrics of a run, as they are made.
#[derive(Default)]
pub(super) struct DerivedList(pub Vec<Metric>);

impl DerivedList {
    /// Adds a value that has no units.
    pub fn ratio(&mut self, kind: Derivation, sources: [&str; 2], average: Average) {
        let coarseness = if average.clearest < 1.0 { 10.0 } else { 1.0 };
        let value = average.value();
        self.add(kind, sources, value, coarseness * RESOLUTION * (value.abs() / 3.0).max(1.0));
    }

    /// Adds a value in the units of a metric whose values have this size.
    pub fn amount(&mut self, kind: Derivation, sources: [&str; 2], value: f64, size: f64) {
        self.add(kind, sources, value, (RESOLUTION * value.abs()).max(NOISE * size));
    }

    fn add(&mut self, kind: Derivation, [first, second]: [&str; 2], value: f64, resolution: f64) {
        if value.is_finite() && resolution.is_finite() {
            // One digit of the resolution is enough, and packs well.
            let resolution = round_within(resolution, resolution).max(f64::MIN_POSITIVE);
            let name = kind.name(first, second).into();
            self.0.push(Metric::derived(name, round_within(value, resolution), resolution));
        }
    }
}
