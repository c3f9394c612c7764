//! Distances between two distributions.

use super::describe::{sorted, unit_scale};
use super::error::{Error, check_length, check_range, check_sample, check_samples};
use std::f64::consts::LN_2;

/// Turns counts into shares that sum to 1, after adding `smoothing` to each count: 0 for none, 1
/// for Laplace's rule.
pub fn distribution(counts: &[u64], smoothing: f64) -> Result<Vec<f64>, Error> {
    check_range(
        "smoothing",
        smoothing,
        (0.0..f64::INFINITY).contains(&smoothing),
        "finite and at least 0",
    )?;
    let weights: Vec<f64> = counts.iter().map(|&count| count as f64 + smoothing).collect();
    normalised("counts", &weights)
}

/// The Jensen-Shannon distance in base 2: 0 for equal distributions, 1 for disjoint ones.
///
/// Here and in the other distances, `p` and `q` are weights, which need not sum to 1.
pub fn jensen_shannon(p: &[f64], q: &[f64]) -> Result<f64, Error> {
    let (p, q) = both_normalised(p, q)?;
    Ok(jensen_shannon_of_shares(&p, &q))
}

/// The Kullback-Leibler divergence of `p` from `q`, in nats. It is infinite if `p` has weight
/// where `q` has none, which the smoothing of [`distribution`] prevents.
pub fn kullback_leibler(p: &[f64], q: &[f64]) -> Result<f64, Error> {
    sum_over(p, q, poisson_deviance)
}

/// The Hellinger distance, from 0 to 1.
pub fn hellinger(p: &[f64], q: &[f64]) -> Result<f64, Error> {
    Ok(sum_over(p, q, |p, q| (p.sqrt() - q.sqrt()).powi(2) / 2.0)?.sqrt().min(1.0))
}

/// The total variation distance: the share of the weight that would have to move, from 0 to 1.
pub fn total_variation(p: &[f64], q: &[f64]) -> Result<f64, Error> {
    Ok(sum_over(p, q, |p, q| (p - q).abs() / 2.0)?.min(1.0))
}

/// The first Wasserstein (earth mover's) distance between two *samples*, in their own unit.
pub fn wasserstein(x: &[f64], y: &[f64]) -> Result<f64, Error> {
    check_samples(x, y, 1)?;
    let scale = unit_scale(x.iter().chain(y));
    let (x, y) = (sorted(x), sorted(y));
    let (n, m) = (x.len() as u64, y.len() as u64);
    // Walks both quantile functions, in steps of 1 / (n m).
    let (mut reached, mut area) = (0, 0.0);
    while reached < n * m {
        let (i, j) = (reached / m, reached / n);
        let next = ((i + 1) * m).min((j + 1) * n);
        area += (x[i as usize] * scale - y[j as usize] * scale).abs() * (next - reached) as f64;
        reached = next;
    }
    Ok(area / (n * m) as f64 / scale)
}

/// For each category, the Jensen-Shannon distance that losing it alone would cause.
///
/// A loss that lies below the distance between healthy runs is one that the distance cannot show.
pub fn ablation(weights: &[f64]) -> Result<Vec<f64>, Error> {
    // The other categories keep their proportions, so they act as one.
    let without = |share: f64| {
        if share == 1.0 {
            1.0
        } else {
            jensen_shannon_of_shares(&[share, 1.0 - share], &[0.0, 1.0])
        }
    };
    Ok(normalised("weights", weights)?.into_iter().map(without).collect())
}

pub(super) fn jensen_shannon_of_shares(p: &[f64], q: &[f64]) -> f64 {
    // Doubling the shares, instead of halving their sum, cannot underflow.
    let term =
        |(p, q): (&f64, &f64)| poisson_deviance(2.0 * p, p + q) + poisson_deviance(2.0 * q, p + q);
    (p.iter().zip(q).map(term).sum::<f64>() / (4.0 * LN_2)).sqrt().min(1.0)
}

/// `a ln(a / b) - a + b`. It is never negative, so sums of it do not cancel.
pub(super) fn poisson_deviance(a: f64, b: f64) -> f64 {
    if a == 0.0 {
        return b;
    }
    let excess = (a - b) / b;
    let log_ratio = if excess.abs() < 0.5 { excess.ln_1p() } else { a.ln() - b.ln() };
    (a * log_ratio - (a - b)).max(0.0)
}

pub(super) fn normalised(name: &'static str, weights: &[f64]) -> Result<Vec<f64>, Error> {
    check_sample(name, weights, 1)?;
    for &weight in weights {
        check_range(name, weight, weight >= 0.0, "at least 0 throughout")?;
    }
    let scale = unit_scale(weights);
    let total: f64 = weights.iter().map(|weight| weight * scale).sum();
    check_range(name, total, total > 0.0, "above 0 in total")?;
    Ok(weights.iter().map(|weight| weight.abs() * scale / total).collect())
}

fn both_normalised(p: &[f64], q: &[f64]) -> Result<(Vec<f64>, Vec<f64>), Error> {
    check_length("q", q.len(), p.len())?;
    Ok((normalised("p", p)?, normalised("q", q)?))
}

fn sum_over(p: &[f64], q: &[f64], term: fn(f64, f64) -> f64) -> Result<f64, Error> {
    let (p, q) = both_normalised(p, q)?;
    Ok(p.into_iter().zip(q).map(|(p, q)| term(p, q)).sum())
}
