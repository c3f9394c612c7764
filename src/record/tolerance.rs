//! How far a metric may move.

use serde::{Deserialize, Serialize};

/// A change in a metric that is too small to matter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tolerance {
    /// In the metric's own units. For a category, that is its share of all values.
    Absolute(f64),
    /// As a share of the metric's size: 0.01 is 1%. It covers the number of values too, such as
    /// the size of a population.
    Relative(f64),
}

impl std::str::FromStr for Tolerance {
    type Err = String;

    /// Reads `0.5` as absolute, and `2%` as relative.
    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.trim().trim_end_matches('%').trim();
        let size: f64 = number.parse().map_err(|_| format!("`{number}` is no number"))?;
        Ok(if text.contains('%') { Self::Relative(size / 100.0) } else { Self::Absolute(size) })
    }
}

impl std::fmt::Display for Tolerance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Absolute(size) => write!(f, "{size}"),
            Self::Relative(share) => write!(f, "{}%", (100.0 * share) as f32),
        }
    }
}
