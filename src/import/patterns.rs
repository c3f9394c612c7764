//! Patterns in a sequence of numbers, which show what a column is.

/// The share of gaps that differ from the one before by more than the lengths of months do.
pub(super) fn share_of_uneven_gaps(values: &[f64]) -> f64 {
    let is_uneven = |three: &&[f64]| {
        let (before, after) = (three[1] - three[0], three[2] - three[1]);
        (after - before).abs() > 0.12 * after.abs()
    };
    values.windows(3).filter(is_uneven).count() as f64 / (values.len().max(3) - 2) as f64
}

/// Whether the values go up one by one.
pub(super) fn is_count(values: &[f64]) -> bool {
    values.len() > 1
        && values[0].fract() == 0.0
        && values.windows(2).all(|pair| pair[1] - pair[0] == 1.0)
}

/// Whether they do so from 0 or 1.
pub(super) fn is_numbering(values: &[f64]) -> bool {
    is_count(values) && [0.0, 1.0].contains(&values[0])
}

/// Whether neighbours in these sequences are alike, as a run's steps are and independent runs are not.
///
/// For independent values, the squared gaps between neighbours add up to twice the squared
/// deviations from the mean. Here they must add up to much less.
pub(super) fn follows_on(sequences: impl Iterator<Item = impl AsRef<[f64]>>) -> bool {
    let (mut gaps, mut deviations, mut count) = (0.0, 0.0, 0);
    for values in sequences {
        let values: Vec<f64> =
            values.as_ref().iter().copied().filter(|value| value.is_finite()).collect();
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        gaps += values.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum::<f64>();
        deviations += values.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
        count += values.len().saturating_sub(1);
    }
    count >= 12 && gaps < 1.1 * deviations
}
