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
