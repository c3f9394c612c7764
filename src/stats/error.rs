//! Why a statistic could not be computed, and the input checks that say so.

/// Input for which a statistic has no meaning.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is too little data.
    #[error("`{name}` needs at least {needed} value(s) but has {found}")]
    TooFew {
        /// The argument at fault.
        name: &'static str,
        /// The least that would do.
        needed: usize,
        /// What was given.
        found: usize,
    },
    /// A value is NaN or infinite.
    #[error("`{name}` holds {value} at index {index}; only finite values can be tested")]
    NotFinite {
        /// The argument at fault.
        name: &'static str,
        /// The position of the value, or of its row.
        index: usize,
        /// The value.
        value: f64,
    },
    /// Two slices that must line up do not.
    #[error("`{name}` has length {found} where {expected} is needed")]
    LengthMismatch {
        /// The argument at fault.
        name: &'static str,
        /// The length of the slice it must match.
        expected: usize,
        /// Its own length.
        found: usize,
    },
    /// A number lies outside the range in which it has meaning.
    #[error("`{name}` must be {expected}, not {value}")]
    OutOfRange {
        /// The argument at fault.
        name: &'static str,
        /// What it must be.
        expected: &'static str,
        /// What it is.
        value: f64,
    },
    /// The statistic divides by a spread of zero.
    #[error("the samples have no spread to measure a difference against; use a rank test")]
    NoSpread,
}

pub(crate) fn check_count(name: &'static str, found: usize, needed: usize) -> Result<(), Error> {
    if found < needed {
        return Err(Error::TooFew { name, needed, found });
    }
    Ok(())
}

/// Requires at least `needed` values, all finite.
pub(crate) fn check_sample(name: &'static str, values: &[f64], needed: usize) -> Result<(), Error> {
    check_count(name, values.len(), needed)?;
    first_gap(values)
        .map_or(Ok(()), |index| Err(Error::NotFinite { name, index, value: values[index] }))
}

/// Requires rows of `width` finite values, and at least one.
pub(super) fn check_rows(
    name: &'static str,
    rows: &[impl AsRef<[f64]>],
    width: usize,
) -> Result<(), Error> {
    for (index, row) in rows.iter().map(AsRef::as_ref).enumerate() {
        check_count("each row", row.len(), 1)?;
        check_length("each row", row.len(), width)?;
        if let Some(gap) = first_gap(row) {
            return Err(Error::NotFinite { name, index, value: row[gap] });
        }
    }
    Ok(())
}

fn first_gap(values: &[f64]) -> Option<usize> {
    // A pass without an early exit vectorises.
    if values.iter().fold(true, |all, value| all & value.is_finite()) {
        return None;
    }
    values.iter().position(|value| !value.is_finite())
}

/// Requires at least `needed` finite values in each of `x` and `y`.
pub(crate) fn check_samples(x: &[f64], y: &[f64], needed: usize) -> Result<(), Error> {
    check_sample("x", x, needed)?;
    check_sample("y", y, needed)
}

pub(crate) fn check_length(name: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found != expected {
        return Err(Error::LengthMismatch { name, expected, found });
    }
    Ok(())
}

/// Fails with [`Error::OutOfRange`] unless `holds`.
pub(crate) fn check_range(
    name: &'static str,
    value: f64,
    holds: bool,
    expected: &'static str,
) -> Result<(), Error> {
    if !holds {
        return Err(Error::OutOfRange { name, expected, value });
    }
    Ok(())
}

pub(crate) fn check_probability(name: &'static str, value: f64) -> Result<(), Error> {
    check_range(name, value, (0.0..=1.0).contains(&value), "from 0 to 1")
}

/// Requires a probability other than 0 and 1.
pub(crate) fn check_rate(name: &'static str, value: f64) -> Result<(), Error> {
    check_range(name, value, value > 0.0 && value < 1.0, "above 0 and below 1")
}
