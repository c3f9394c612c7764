//! Corrections for testing many things at once.

use super::describe::rising_order;
use super::error::{Error, check_probability, check_sample};

/// Holm's adjusted p-values, in the order given.
///
/// Rejecting those at or below a rate keeps the chance of any false alarm within that rate,
/// however the tests depend on each other.
pub fn holm(p_values: &[f64]) -> Result<Vec<f64>, Error> {
    let mut adjusted = p_values.to_vec();
    let mut highest: f64 = 0.0;
    for (smaller, index) in checked_order(p_values)?.into_iter().enumerate() {
        highest = highest.max(p_values[index] * (p_values.len() - smaller) as f64);
        adjusted[index] = highest.min(1.0);
    }
    Ok(adjusted)
}

/// Benjamini and Hochberg's adjusted p-values, in the order given.
///
/// Rejecting those at or below a rate keeps the expected share of false alarms among the
/// rejections within that rate, for independent or positively dependent tests.
pub fn benjamini_hochberg(p_values: &[f64]) -> Result<Vec<f64>, Error> {
    let mut adjusted = p_values.to_vec();
    let mut lowest: f64 = 1.0;
    for (smaller, index) in checked_order(p_values)?.into_iter().enumerate().rev() {
        lowest = lowest.min(p_values[index] * p_values.len() as f64 / (smaller + 1) as f64);
        adjusted[index] = lowest;
    }
    Ok(adjusted)
}

fn checked_order(p_values: &[f64]) -> Result<Vec<usize>, Error> {
    check_sample("p_values", p_values, 0)?;
    p_values.iter().try_for_each(|&p| check_probability("p_values", p))?;
    Ok(rising_order(p_values))
}
