//! The `stats` module against outside references, awkward input and simulation.

mod awkward_input;
mod classifier;
mod counts;
mod enumeration;
mod error_rates;
mod large_samples;
mod max_t;
mod oracle;
mod runs_and_graphs;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use simwarden::stats::Alternative;

const SIDES: [(&str, Alternative); 3] = [
    ("two-sided", Alternative::TwoSided),
    ("less", Alternative::Less),
    ("greater", Alternative::Greater),
];

#[track_caller]
fn assert_close(found: f64, expected: f64, relative: f64) {
    assert!(
        found == expected
            || (found - expected).abs() <= relative * expected.abs() && expected.is_finite(),
        "found {found:e}, expected {expected:e}"
    );
}

/// `count` values in equal steps from `shift` to below `shift + 1`.
fn ramp(count: u32, shift: f64) -> Vec<f64> {
    (0..count).map(|i| f64::from(i) / f64::from(count) + shift).collect()
}

/// The logarithm of the number of ways to choose `some` of `all`.
fn ln_choose(all: u64, some: u64) -> f64 {
    (0..some).map(|i| (all.saturating_sub(i) as f64 / (i + 1) as f64).ln()).sum()
}

struct Draws(ChaCha8Rng);

impl Draws {
    fn new() -> Self {
        Self(ChaCha8Rng::seed_from_u64(1))
    }

    fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    fn normal(&mut self, count: usize) -> Vec<f64> {
        let mut one = || {
            (-2.0 * (1.0 - self.uniform()).ln()).sqrt()
                * (std::f64::consts::TAU * self.uniform()).cos()
        };
        (0..count).map(|_| one()).collect()
    }

    /// Whole numbers that are 0 with the chance `zero`, and ever more rarely larger.
    fn tied(&mut self, count: usize, zero: f64) -> Vec<f64> {
        (0..count).map(|_| (1.0 - self.uniform()).log(1.0 - zero).floor()).collect()
    }

    fn rows(&mut self, count: usize, features: usize) -> Vec<Vec<f64>> {
        (0..count).map(|_| self.normal(features)).collect()
    }

    fn counts(&mut self, total: usize, shares: &[f64]) -> Vec<u64> {
        let mut counts = vec![0; shares.len()];
        for _ in 0..total {
            let mut left = self.uniform();
            let category = shares.iter().position(|share| {
                left -= share;
                left < 0.0
            });
            counts[category.unwrap_or(0)] += 1;
        }
        counts
    }
}
