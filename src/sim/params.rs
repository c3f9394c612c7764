//! The parameters of a run.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::axis::{Axis, Values};
use super::seeds::stable_hash;

/// The parameters of a run, by name. Cheap to clone.
#[derive(Clone, Default)]
pub struct Params {
    /// Many points, a column to a parameter, in order of name. It lets a million of them fit in memory.
    table: Option<Arc<Vec<(String, ParamColumn)>>>,
    row: usize,
}

/// One parameter's value at each of many points. A bare number takes a quarter of a JSON value's room.
pub(crate) enum ParamColumn {
    Reals(Vec<f64>),
    Wholes(Vec<i64>),
    Other(Vec<Value>),
}

impl ParamColumn {
    /// An empty column for the values of an axis.
    pub fn of(axis: &Axis) -> Self {
        match axis.values {
            Values::Real { .. } => Self::Reals(Vec::new()),
            Values::Whole { .. } => Self::Wholes(Vec::new()),
            Values::Choice(_) => Self::Other(Vec::new()),
        }
    }

    pub fn push(&mut self, value: Value) {
        match self {
            Self::Reals(reals) => reals.push(value.as_f64().expect("a real axis gives numbers")),
            Self::Wholes(wholes) => {
                wholes.push(value.as_i64().expect("a whole axis gives integers"))
            }
            Self::Other(values) => values.push(value),
        }
    }

    #[inline]
    fn get(&self, row: usize) -> Value {
        match self {
            Self::Reals(reals) => reals[row].into(),
            Self::Wholes(wholes) => wholes[row].into(),
            Self::Other(values) => values[row].clone(),
        }
    }
}

impl Params {
    /// One point for each of the columns' rows. The names must be sorted.
    pub(crate) fn table(columns: Vec<(String, ParamColumn)>, rows: usize) -> Vec<Self> {
        let table = (!columns.is_empty()).then(|| Arc::new(columns));
        (0..rows).map(|row| Self { table: table.clone(), row }).collect()
    }

    /// The value of one parameter.
    pub fn get(&self, name: &str) -> Option<Value> {
        let columns = self.columns();
        let place = columns.binary_search_by(|(own, _)| own.as_str().cmp(name)).ok()?;
        Some(columns[place].1.get(self.row))
    }

    /// The names and values, in order of name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, Value)> {
        self.columns().iter().map(|(name, column)| (name.as_str(), column.get(self.row)))
    }

    fn columns(&self) -> &[(String, ParamColumn)] {
        self.table.as_deref().map_or(&[], |table| table)
    }

    /// Whether there are no parameters.
    pub fn is_empty(&self) -> bool {
        self.table.is_none()
    }

    /// A hash that is the same in every release, so that seeds can rest on it.
    pub(crate) fn stable_hash(&self) -> u64 {
        Self::hash_of(self.iter())
    }

    pub(crate) fn hash_of<'a>(pairs: impl Iterator<Item = (&'a str, impl Borrow<Value>)>) -> u64 {
        // Past 2^53, neighbouring integers share one float.
        let of_value = |value: &Value| match value.as_f64() {
            Some(number) if value.is_f64() || number.abs() < 2f64.powi(53) => {
                (number + 0.0).to_bits()
            }
            _ => stable_hash(value.to_string().as_bytes()),
        };
        pairs.fold(0, |hash, (name, value)| {
            [stable_hash(name.as_bytes()), of_value(value.borrow())].into_iter().fold(
                hash,
                |hash, part| {
                    let mixed = (hash ^ part ^ (part >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                    mixed ^ (mixed >> 29)
                },
            )
        })
    }

    /// A copy with one parameter set.
    pub fn with(&self, name: &str, value: impl Into<Value>) -> Self {
        self.iter().chain([(name, value.into())]).collect()
    }
}

impl<N: Into<String>> FromIterator<(N, Value)> for Params {
    fn from_iter<I: IntoIterator<Item = (N, Value)>>(pairs: I) -> Self {
        let sorted: BTreeMap<String, Value> =
            pairs.into_iter().map(|(name, value)| (name.into(), value)).collect();
        let column = |(name, value)| (name, ParamColumn::Other(vec![value]));
        Self::table(sorted.into_iter().map(column).collect(), 1).remove(0)
    }
}

impl PartialEq for Params {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Params {}

impl std::hash::Hash for Params {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.stable_hash());
    }
}

impl fmt::Debug for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{self}}}")
    }
}

impl Serialize for Params {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Params {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(BTreeMap::<String, Value>::deserialize(deserializer)?.into_iter().collect())
    }
}

impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (name, value)) in self.iter().enumerate() {
            write!(f, "{}{name}={value}", if index == 0 { "" } else { ", " })?;
        }
        Ok(())
    }
}
