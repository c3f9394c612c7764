//! Summaries of one sample of finite values, safe from overflow, underflow and large offsets.

/// A power of two that brings the largest magnitude near 1. Multiplying by it is exact.
pub(crate) fn unit_scale<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    let largest = values.into_iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    let exponent = (largest.to_bits() >> 52).clamp(1, 2045);
    f64::from_bits((2046 - exponent) << 52)
}

/// The mean of `value * scale - origin`.
fn mean_from(values: &[f64], scale: f64, origin: f64) -> f64 {
    values.iter().map(|value| value * scale - origin).sum::<f64>() / values.len() as f64
}

/// The mean, exact for a constant sample. NaN if there are no values.
pub(crate) fn mean(values: &[f64]) -> f64 {
    let scale = unit_scale(values);
    let origin = values.first().map_or(f64::NAN, |first| first * scale);
    (origin + mean_from(values, scale, origin)) / scale
}

/// The sample standard deviation, exactly 0 for a constant sample or a single value.
pub(crate) fn standard_deviation(values: &[f64]) -> f64 {
    if values.len() < 2 {
        return 0.0;
    }
    let scale = unit_scale(values);
    let origin = values[0] * scale;
    let centre = mean_from(values, scale, origin);
    let deviations = values.iter().map(|value| value * scale - origin - centre);
    let squares: f64 = deviations.map(|deviation| deviation * deviation).sum();
    (squares / (values.len() - 1) as f64).sqrt() / scale
}

/// The standard error of the mean, exactly 0 for a constant sample or a single value.
pub(crate) fn standard_error(values: &[f64]) -> f64 {
    standard_deviation(values) / (values.len().max(1) as f64).sqrt()
}

/// The step that thins `count` items to about `kept`. It is odd, so as not to keep to one side of a
/// design that alternates.
pub(crate) fn stride(count: usize, kept: usize) -> usize {
    (count / kept) | 1
}

/// A copy in rising order.
pub(crate) fn sorted(values: &[f64]) -> Vec<f64> {
    let mut copy = values.to_vec();
    copy.sort_unstable_by(f64::total_cmp);
    copy
}

/// The linearly interpolated quantile of values in rising order. NaN if there are none.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else {
        return f64::NAN;
    };
    let position = share.clamp(0.0, 1.0) * last as f64;
    let (below, above) = (sorted[position as usize], sorted[position.ceil() as usize]);
    if below == above {
        return below;
    }
    below * (1.0 - position.fract()) + above * position.fract()
}

/// The median of values in any order. NaN if there are none.
pub(crate) fn median(values: &[f64]) -> f64 {
    quantile(&sorted(values), 0.5)
}

/// The indices of the values, from the smallest value to the largest.
pub(crate) fn rising_order(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}

/// Ranks from 1, in the order of the input. Tied values share the mean of their ranks.
pub(crate) fn midranks(values: &[f64]) -> Vec<f64> {
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
    for tied in rising_order(values).chunk_by(|&a, &b| values[a] == values[b]) {
        for &index in tied {
            ranks[index] = below as f64 + (tied.len() + 1) as f64 / 2.0;
        }
        below += tied.len();
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_survive_extreme_magnitudes() {
        for unit in [2f64.powi(1021), 2f64.powi(-1021)] {
            let values = [3.0, 5.0, 7.0].map(|value| value * unit);
            assert_eq!((mean(&values), standard_deviation(&values)), (5.0 * unit, 2.0 * unit));
        }
    }
}
