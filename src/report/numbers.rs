//! Numbers with no more digits than they need.

use serde::{Deserialize, Serialize};

/// A range, within which a value is drawn closely enough as a whole number from 0 to 9,999.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Scale(f64, f64);

impl Scale {
    /// The range of the finite values.
    pub fn over(values: impl Iterator<Item = f64>) -> Self {
        let (low, high) = values
            .filter(|value| value.is_finite())
            .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        if low <= high { Self(low, high) } else { Self(0.0, 0.0) }
    }

    pub fn place(self, value: f64) -> u32 {
        // Halved, so that the widest range does not overflow. An empty range gives NaN, and so 0.
        (9999.0 * ((value / 2.0 - self.0 / 2.0) / (self.1 / 2.0 - self.0 / 2.0))).round() as u32
    }
}

/// A number to so many significant digits.
pub(crate) fn digits(value: f64, count: usize) -> String {
    if value == 0.0 || !value.is_finite() {
        return format!("{}", value + 0.0);
    }
    let magnitude = value.abs().log10().floor() as i32;
    if !(-4..count.max(7) as i32).contains(&magnitude) {
        return format!("{value:.*e}", count - 1);
    }
    let text = format!("{value:.*}", (count as i32 - 1 - magnitude).max(0) as usize);
    if text.contains('.') {
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    } else {
        text
    }
}

/// Two numbers, with enough digits to show how they differ.
pub(crate) fn apart(a: f64, b: f64) -> (String, String) {
    let closeness = (a.abs().max(b.abs()) / (a - b).abs()).log10();
    let count = if closeness.is_finite() { (closeness as usize + 2).clamp(3, 16) } else { 3 };
    (digits(a, count), digits(b, count))
}

/// A number to two digits, with its sign.
pub(crate) fn signed(value: f64) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, digits(value, 2))
}

/// A count with its thousands set apart.
pub(super) fn grouped(count: u64) -> String {
    let plain = count.to_string();
    let groups: Vec<_> = plain.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A count and its noun.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn close_numbers_get_enough_digits_to_differ() {
        assert_eq!(apart(3.1234, 2.4111), ("3.12".into(), "2.41".into()));
        assert_eq!(apart(1e9, 1e9 + 0.002), ("1000000000".into(), "1000000000.002".into()));
        assert_eq!(apart(1e300, 0.0), ("1.00e300".into(), "0".into()));
        assert_eq!(counted(1_234_567, "run"), "1,234,567 runs");
    }
}
