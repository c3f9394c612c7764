//! How many digits a metric was saved with, so that saving it with fewer is no change.

use serde::{Deserialize, Serialize};

/// How many of a metric's values are looked at.
pub(super) const SAMPLED_VALUES: usize = 64;

/// The most significant digits, and the most decimals, that a metric's values have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Precision(i16, i16);

impl Precision {
    pub fn of(values: &[f64]) -> Option<Self> {
        let of_one = |value: &f64| {
            let text = format!("{:e}", value.abs());
            let (mantissa, exponent) = text.split_once('e')?;
            let digits = mantissa.replace('.', "").len() as i16;
            Some(Self(digits, digits - 1 - exponent.parse::<i16>().ok()?))
        };
        // A few values may all be short by chance.
        let values = values.iter().filter(|_| 4 * values.len() >= SAMPLED_VALUES);
        values.filter_map(of_one).reduce(|a, b| Self(a.0.max(b.0), a.1.max(b.1)))
    }

    /// Whether one of the two is shorter in both respects. Larger or smaller values alone change one.
    pub fn differs_from(self, other: Self) -> bool {
        self.0 != other.0 && self.0.cmp(&other.0) == self.1.cmp(&other.1)
    }

    /// How far two savings of a value of this size can differ. Values with fewer than four digits
    /// may have been rounded by the model itself, so the allowance goes no further than that.
    pub fn allowance(self, other: Self, size: f64) -> f64 {
        let last_place = |Self(digits, decimals): Self| {
            10f64.powf((size.log10().floor() + 1.0 - f64::from(digits)).max(-f64::from(decimals)))
        };
        last_place(self).max(last_place(other)).min(1e-3 * size)
    }
}

/// Whether two parameter values are one: `0.3` and `0.30000000000000004`, or `1/3` and `0.333333`.
pub(super) fn is_respelling(a: f64, b: f64) -> bool {
    let rounds_to = |long: f64, short: f64| {
        (5..15).any(|decimals| format!("{long:.decimals$e}").parse() == Ok(short))
    };
    (a - b).abs() <= 1e-5 * a.abs()
        && (a.fract() != 0.0 || b.fract() != 0.0)
        && ((a - b).abs() <= 1e-14 * a.abs() || rounds_to(a, b) || rounds_to(b, a))
}
