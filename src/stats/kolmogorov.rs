//! The two-sample Kolmogorov-Smirnov test.

use super::error::Error;
use super::pooled::Pooled;
use super::result::{Alternative, Method, TestResult};

/// The most lattice points visited for one exact p-value.
const BUDGET: f64 = 2e7;

/// The Kolmogorov-Smirnov test of whether `x` and `y` come from one distribution.
///
/// The statistic and the effect are the largest gap between the two empirical distribution
/// functions. [`Alternative::Less`] looks for smaller values in `x`, as in every other test here;
/// scipy calls that side `greater`.
pub fn kolmogorov_smirnov(
    x: &[f64],
    y: &[f64],
    alternative: Alternative,
) -> Result<TestResult, Error> {
    if alternative == Alternative::Greater {
        super::error::check_samples(x, y, 1)?;
        return kolmogorov_smirnov(y, x, Alternative::Less);
    }
    let two_sided = alternative == Alternative::TwoSided;
    let pooled = Pooled::new(x, y)?;
    let (n, m) = (x.len() as i64, y.len() as i64);
    // Gaps are in units of 1 / (n m), which makes them whole.
    let (mut highest, mut lowest, mut distinct) = (0, 0, 0);
    pooled.walk(|i, j| {
        let gap = i as i64 * m - j as i64 * n;
        (highest, lowest) = (highest.max(gap), lowest.min(gap));
        distinct += 1;
    });
    let gap = if two_sided { highest.max(-lowest) } else { highest };
    let distance = gap as f64 / (n * m) as f64;
    let (p_value, method) = if gap == 0 {
        (1.0, Method::Exact)
    } else if n == m && distinct == n + m {
        (by_reflection(n, gap / n, two_sided), Method::Exact)
    } else if (n * m) as f64 <= BUDGET {
        (by_lattice(&pooled, gap, two_sided), Method::Exact)
    } else {
        let scaled = distance * ((n * m) as f64 / (n + m) as f64).sqrt();
        (in_the_limit(scaled, two_sided), Method::Asymptotic)
    };
    Ok(TestResult::new(distance, p_value, distance, method))
}

/// The chance that one of two untied samples of `n` ever leads by `lead` values.
fn by_reflection(n: i64, lead: i64, two_sided: bool) -> f64 {
    // `ratio` is C(2n, n - k) / C(2n, n), and the terms at multiples of `lead` alternate in sign.
    let (mut ratio, mut sum, mut sign) = (1.0, 0.0, 2.0);
    for multiple in 0..n / lead {
        for k in multiple * lead..(multiple + 1) * lead {
            ratio *= (n - k) as f64 / (n + k + 1) as f64;
            if ratio < f64::MIN_POSITIVE {
                return sum;
            }
        }
        if !two_sided {
            return ratio;
        }
        sum += sign * ratio;
        sign = -sign;
        if ratio < sum * 1e-9 {
            break;
        }
    }
    sum
}

/// Deals the sorted values to the samples at random, and sums the chance of first reaching `gap`.
/// The gap is only seen after the last of a group of tied values.
fn by_lattice(pooled: &Pooled, gap: i64, two_sided: bool) -> f64 {
    let (n, total) = (pooled.x_count, pooled.x_count + pooled.y_count);
    // `mass[i]` is the chance that `i` of the values dealt went to x. It is zero outside `low..high`.
    let mut mass = vec![0.0; n + 2];
    mass[0] = 1.0;
    let (mut low, mut high, mut dealt, mut reached) = (0, 1, 0, 0.0);
    for tie in pooled.tie_sizes() {
        for _ in 0..tie {
            let each = 1.0 / (total - dealt) as f64;
            let mut arriving = 0.0;
            for (i, here) in (low..).zip(&mut mass[low..high]) {
                let to_x = *here * (n - i) as f64 * each;
                *here = *here * (pooled.y_count + i - dealt) as f64 * each + arriving;
                arriving = to_x;
            }
            mass[high] = arriving;
            dealt += 1;
            high = (high + 1).min(n + 1);
            low = low.max(dealt.saturating_sub(pooled.y_count));
        }
        let gap_at = |i: usize| i as i64 * total as i64 - dealt as i64 * n as i64;
        while low < high && gap_at(high - 1) >= gap {
            high -= 1;
            reached += mass[high];
        }
        while two_sided && low < high && gap_at(low) <= -gap {
            reached += mass[low];
            low += 1;
        }
        if low == high {
            break;
        }
    }
    reached
}

/// Kolmogorov's limit. It ignores ties, which can only raise the p-value.
fn in_the_limit(scaled: f64, two_sided: bool) -> f64 {
    let term = |k: i32| (-2.0 * (f64::from(k) * scaled).powi(2)).exp();
    if !two_sided {
        term(1)
    } else if scaled < 0.15 {
        1.0
    } else {
        2.0 * (1..40).step_by(2).map(|k| term(k) - term(k + 1)).sum::<f64>()
    }
}
