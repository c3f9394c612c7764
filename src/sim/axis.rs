//! One parameter that a sweep varies.

use serde_json::Value;

use super::rounding::round_within;
use super::seeds::stable_hash;

/// The values that a parameter may take.
#[derive(Clone, Debug)]
pub(crate) enum Values {
    Real {
        low: f64,
        high: f64,
        is_log: bool,
    },
    /// `is_size` marks a count of agents or the like, which shrinks to `low` and not to its default.
    Whole {
        low: i64,
        high: i64,
        is_size: bool,
    },
    Choice(Vec<Value>),
}

#[derive(Clone, Debug)]
pub(crate) struct Axis {
    /// A field of the parameter struct, with dots for nested ones.
    pub name: String,
    pub values: Values,
}

impl Axis {
    /// The value at a position from 0 to 1. Reals are rounded to a millionth of the range, so that
    /// they are short to type, and the same on every machine.
    pub fn at(&self, position: f64) -> Value {
        let position = position.clamp(0.0, 1.0);
        let index = |count: f64| (position * count).floor().min(count - 1.0);
        match self.values {
            Values::Real { low, high, is_log } => {
                let (value, scale) = match is_log {
                    true => (low * (high / low).powf(position), 0.0),
                    false => (low + position * (high - low), high - low),
                };
                let resolution =
                    1e-6 * if is_log { value * (high / low).ln().min(1.0) } else { scale };
                round_within(value, resolution).clamp(low, high).into()
            }
            Values::Whole { low, high, .. } => {
                let count = high.abs_diff(low) as f64 + 1.0;
                // A position has too few digits for a huge range, so the last ones come from its hash.
                let coarseness =
                    if position % 1.0 == 0.0 { 0 } else { (count / 2f64.powi(52)) as u64 };
                let fine = stable_hash(&position.to_le_bytes()) % (coarseness + 1);
                let offset = if position == 1.0 {
                    u64::MAX
                } else {
                    (index(count) as u64).saturating_add(fine)
                };
                low.saturating_add_unsigned(offset).min(high).into()
            }
            Values::Choice(ref choices) => choices[index(choices.len() as f64) as usize].clone(),
        }
    }

    /// The position of a value, if the axis holds it.
    pub fn position(&self, value: &Value) -> Option<f64> {
        match self.values {
            Values::Real { low, high, is_log } => {
                let value = value.as_f64().filter(|value| (low..=high).contains(value))?;
                Some(if is_log {
                    (value / low).ln() / (high / low).ln()
                } else {
                    (value - low) / (high - low)
                })
            }
            Values::Whole { low, high, .. } => {
                let value = value.as_i64().filter(|value| (low..=high).contains(value))?;
                Some((value as f64 - low as f64 + 0.5) / (high as f64 - low as f64 + 1.0))
            }
            Values::Choice(ref choices) => Some(
                (choices.iter().position(|choice| choice == value)? as f64 + 0.5)
                    / choices.len() as f64,
            ),
        }
    }

    /// Evenly spaced values, ends included. A choice gives all of its own.
    pub fn levels(&self, count: usize) -> Vec<Value> {
        if let Values::Choice(choices) = &self.values {
            return choices.clone();
        }
        let position =
            |level: usize| if count == 1 { 0.5 } else { level as f64 / (count - 1) as f64 };
        let mut levels: Vec<Value> = (0..count).map(|level| self.at(position(level))).collect();
        levels.dedup();
        levels
    }

    /// Why the axis holds no values, if it does not.
    pub fn flaw(&self) -> Option<&'static str> {
        match self.values {
            Values::Real { low, high, .. } if !(low < high && (high - low).is_finite()) => {
                Some("needs a finite range that rises")
            }
            Values::Real { low, is_log: true, .. } if low <= 0.0 => {
                Some("is on a log scale, so it must start above 0")
            }
            Values::Whole { low, high, .. } if low > high => Some("has an empty range"),
            Values::Choice(ref choices) if choices.is_empty() => Some("has no choices"),
            _ => None,
        }
    }
}
