//! The Mann-Whitney and Wilcoxon tests.

use super::describe::{midranks, unit_scale};
use super::error::{Error, check_length, check_samples};
use super::pooled::Pooled;
use super::rank_sums::{rank_sum_bound, rank_sum_tails, signed_rank_tails};
use super::result::{Alternative, Method, TestResult};
use super::tails::skewed_above;

/// Above these sizes the normal approximation is close, and errs on the safe side far out.
const SMALL_SAMPLE: usize = 25;
const FEW_PAIRS: usize = 60;

/// One value this common makes a rank sum too coarse for the normal approximation.
fn is_heavily_tied(largest_tie: usize, count: usize) -> bool {
    5 * largest_tie > 2 * count
}

/// The Mann-Whitney test of whether values of `x` tend to lie above or below those of `y`.
///
/// The statistic is the U of `x`. The effect is Vargha and Delaney's A12: the chance that a value
/// of `x` exceeds one of `y`, with ties counting half.
pub fn mann_whitney(x: &[f64], y: &[f64], alternative: Alternative) -> Result<TestResult, Error> {
    let pooled = Pooled::new(x, y)?;
    let (mut twice_u, mut x_below, mut y_below) = (0, 0, 0);
    let (mut tie_cubes, mut score_cubes, mut largest_tie) = (0.0, 0.0, 1);
    let count = x.len() + y.len();
    pooled.walk(|i, j| {
        twice_u += (i - x_below) as u64 * (j + y_below) as u64;
        let tie = i + j - x_below - y_below;
        if tie > 1 {
            let centred_rank = (i + j) as f64 - (tie + count) as f64 / 2.0;
            let excess = (tie as f64).powi(3) - tie as f64;
            tie_cubes += excess;
            // Untied ranks are symmetric, so only what a tie takes from their cubes counts.
            score_cubes -= centred_rank * excess / 4.0;
            largest_tie = largest_tie.max(tie);
        }
        (x_below, y_below) = (i, j);
    });
    let (n, m, total) = (x.len() as f64, y.len() as f64, count as f64);
    let u = twice_u as f64 / 2.0;
    let result = |(lower, upper), method| {
        TestResult::new(u, alternative.p_value(lower, upper), u / (n * m), method)
    };
    if largest_tie == count {
        return Ok(result((1.0, 1.0), Method::Exact));
    }
    let heavily_tied = is_heavily_tied(largest_tie, count);
    let small = x.len().min(y.len()) <= SMALL_SAMPLE;
    let is_coarse = heavily_tied || small;
    if is_coarse && let Some(tails) = rank_sum_tails(&pooled.tie_sizes(), x.len(), twice_u) {
        return Ok(result(tails, Method::Exact));
    }
    let variance = n * m / 12.0 * (total + 1.0 - tie_cubes / (total * (total - 1.0)));
    let third_moment = score_cubes * n * m * (m - n) / (total * (total - 1.0) * (total - 2.0));
    let skewness = if heavily_tied { third_moment / variance.powf(1.5) } else { 0.0 };
    let offset = u - n * m / 2.0;
    // A value that leaves a tie moves U by at least half the size of that tie.
    let step = if is_coarse { (largest_tie as f64 / 2.0).max(1.0) } else { 1.0 };
    let (mut lower, mut upper) = approximate_tails(offset, step, variance, skewness);
    if small && lower.min(upper) < 0.1 {
        // A few values are never many deviations out, however far they lie beyond all the others.
        let tail = if offset < 0.0 { &mut lower } else { &mut upper };
        let of_smaller = if n <= m { offset } else { -offset };
        *tail = tail.min(rank_sum_bound(&pooled.tie_sizes(), n.min(m), of_smaller));
    }
    Ok(result((lower, upper), Method::Asymptotic))
}

/// The Wilcoxon signed-rank test of whether `x[i] - y[i]` tends to lie above or below zero.
///
/// Equal pairs are left out; if all are equal the p-value is 1. The statistic is the rank sum of
/// the positive differences. The effect is the rank-biserial correlation, from -1 to 1.
pub fn wilcoxon(x: &[f64], y: &[f64], alternative: Alternative) -> Result<TestResult, Error> {
    check_samples(x, y, 1)?;
    check_length("y", y.len(), x.len())?;
    // Halving the very largest values keeps their differences finite.
    let scale = if unit_scale(x.iter().chain(y)) < 1e-307 { 0.5 } else { 1.0 };
    let differences = x.iter().zip(y).map(|(a, b)| a * scale - b * scale);
    let differences: Vec<f64> = differences.filter(|&difference| difference != 0.0).collect();
    if differences.is_empty() {
        return Ok(TestResult::new(0.0, 1.0, 0.0, Method::Exact));
    }
    let ranks = midranks(&differences.iter().map(|d| d.abs()).collect::<Vec<_>>());
    let positive = ranks
        .iter()
        .zip(&differences)
        .filter(|(_, d)| **d > 0.0)
        .fold(0.0, |sum, (rank, _)| sum + rank);
    let middle = ranks.iter().sum::<f64>() / 2.0;

    let mut doubled: Vec<usize> = ranks.iter().map(|rank| (2.0 * rank) as usize).collect();
    doubled.sort_unstable();
    let largest_tie = doubled.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0);
    let exact = (ranks.len() <= FEW_PAIRS || is_heavily_tied(largest_tie, ranks.len()))
        .then(|| signed_rank_tails(&doubled, (2.0 * positive) as usize))
        .flatten();
    let method = exact.map_or(Method::Asymptotic, |_| Method::Exact);
    let (lower, upper) = exact.unwrap_or_else(|| {
        let variance = ranks.iter().map(|rank| rank * rank).sum::<f64>() / 4.0;
        approximate_tails(positive - middle, 1.0, variance, 0.0)
    });
    Ok(TestResult::new(
        positive,
        alternative.p_value(lower, upper),
        positive / middle - 1.0,
        method,
    ))
}

/// The lower and upper tail at `offset` from the mean, of a statistic that moves by `step`.
fn approximate_tails(offset: f64, step: f64, variance: f64, skewness: f64) -> (f64, f64) {
    let spread = variance.sqrt();
    (
        skewed_above((-offset - step / 2.0) / spread, -skewness),
        skewed_above((offset - step / 2.0) / spread, skewness),
    )
}
