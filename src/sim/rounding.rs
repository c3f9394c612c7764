//! Rounding that gives the same digits on every machine.

/// How far floating-point error alone may move a value of this size.
///
/// Sums of ordinary numbers differ by far less than 1e-9 when reordered. Large numbers get a
/// tighter relative bound, so that 1e9 with a spread of 1e-3 is still resolved.
pub(crate) fn float_noise(size: f64) -> f64 {
    (1e-9 * size.min(1.0)).max(2e-13 * size)
}

/// The same for `f32`s: a few units in the last place and, where that is nothing beside the spread,
/// what builds up in their sums.
pub(crate) fn single_noise(size: f64, spread: f64) -> f64 {
    (5e-7 * size).max((3e-5 * size).min(1e-2 * spread))
}

/// Whether a number is one that an `f32` can hold.
pub(crate) fn fits_single(value: f64) -> bool {
    f64::from(value as f32) == value
}

/// Whether these numbers were `f32`s before they were cast.
pub(crate) fn looks_single(values: &[f64]) -> bool {
    // Whole numbers and short fractions fit an f32 whatever their type.
    let is_long =
        |value: &f64| value.fract() != 0.0 && (*value as f32).to_bits().trailing_zeros() < 10;
    values.iter().copied().all(fits_single) && values.iter().any(is_long)
}

/// Whether these numbers are what is left when nearly equal ones cancel: tiny, and with few bits.
pub(crate) fn looks_like_residue(values: &[f64], is_single: bool) -> bool {
    const MOST_BITS: u32 = 16;
    // A larger one could be a few cells of a grid whose side is a power of two.
    let largest = if is_single { 2f64.powi(-12) } else { 2f64.powi(-20) };
    let is_residue = |value: &f64| {
        value.abs() < largest
            && value.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - MOST_BITS
    };
    values.iter().all(is_residue) && values.iter().any(|&value| value != 0.0)
}

/// Rounds to the largest power of ten that is no more than `resolution`.
///
/// It uses exact operations alone, so every machine gets the same digits.
pub(crate) fn round_within(value: f64, resolution: f64) -> f64 {
    const POWERS: [f64; 23] = {
        let mut powers = [1.0; 23];
        let mut index = 1;
        while index < powers.len() {
            powers[index] = powers[index - 1] * 10.0;
            index += 1;
        }
        powers
    };
    if !(1e-22..1.0).contains(&resolution) {
        return value;
    }
    let scale = POWERS[POWERS.partition_point(|power| power * resolution < 1.0).min(22)];
    // Adding zero turns -0 into 0.
    (value * scale).round() / scale + 0.0
}
