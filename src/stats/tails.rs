//! Tail probabilities that stay accurate far out and accept infinite statistics.

use statrs::function::{beta::beta_reg, erf::erfc, gamma::gamma_ur};

/// `P(Z > z)` for a standard normal.
pub(crate) fn normal_above(z: f64) -> f64 {
    0.5 * erfc(z / std::f64::consts::SQRT_2)
}

/// `P(T > t)` for Student's t.
pub(crate) fn student_above(t: f64, freedom: f64) -> f64 {
    let beyond = 0.5 * fisher_above(t * t, 1.0, freedom);
    if t > 0.0 { beyond } else { 1.0 - beyond }
}

/// `P(F > f)` for Fisher's F.
pub(crate) fn fisher_above(f: f64, numerator: f64, denominator: f64) -> f64 {
    // statrs cuts its continued fraction short near the centre of so narrow a distribution.
    // Paulson's cube root is as good as normal there.
    if numerator.min(denominator) > 1e5 {
        let (a, b, root) = (2.0 / (9.0 * numerator), 2.0 / (9.0 * denominator), f.cbrt());
        let z = ((1.0 - b) * root - (1.0 - a)) / (a + b * root * root).sqrt();
        if z.abs() < 2.0 {
            return normal_above(z);
        }
    }
    beta_reg(denominator / 2.0, numerator / 2.0, denominator / (denominator + numerator * f))
}

/// `P(X > x)` for chi-square.
pub(crate) fn chi_square_above(x: f64, freedom: f64) -> f64 {
    if x <= 0.0 {
        1.0
    } else if x.is_infinite() {
        0.0
    } else {
        gamma_ur(freedom / 2.0, x / 2.0)
    }
}

/// The upper tail of a standardised sum with this skewness: that of a matching gamma distribution
/// where it is heavier than the normal one.
pub(super) fn skewed_above(z: f64, skewness: f64) -> f64 {
    let normal = normal_above(z);
    if skewness < 0.01 {
        return normal;
    }
    let freedom = 8.0 / (skewness * skewness);
    normal.max(chi_square_above(freedom + z * (2.0 * freedom).sqrt(), freedom))
}

/// The point between `inside` and `outside` at which `holds` stops being true. Both ends are at
/// least 0. Halving the bit patterns gives full precision at any magnitude in 64 steps.
pub(super) fn boundary(inside: f64, outside: f64, holds: &dyn Fn(f64) -> bool) -> f64 {
    let (mut inside, mut outside) = (inside.to_bits(), outside.to_bits());
    while inside.abs_diff(outside) > 1 {
        let middle = inside.midpoint(outside);
        if holds(f64::from_bits(middle)) {
            inside = middle;
        } else {
            outside = middle;
        }
    }
    f64::from_bits(outside)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values come from scipy's `f.sf`.
    #[test]
    fn the_f_distribution_holds_for_huge_samples() {
        for (f, numerator, denominator, expected, relative) in [
            (1.0001, 1e8, 1e8, 0.30854634030436584, 1e-8),
            (0.99995, 1e8, 3e8, 0.6202606348401383, 1e-8),
            (1.001, 2e5, 6e5, 0.3919056723574616, 3e-7),
            (1.01, 2e5, 6e5, 0.0031871959851933686, 1e-8),
        ] {
            let found = fisher_above(f, numerator, denominator);
            assert!((found / expected - 1.0).abs() < relative, "{found}, not {expected}");
        }
    }
}
