//! Rounding that gives the same digits on every machine.

/// How far floating-point error alone may move a value of this size.
///
/// Sums of ordinary numbers differ by far less than 1e-9 when reordered. Large numbers get a
/// tighter relative bound, so that 1e9 with a spread of 1e-3 is still resolved.
pub(crate) fn float_noise(size: f64) -> f64 {
    (1e-9 * size.min(1.0)).max(2e-13 * size)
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
