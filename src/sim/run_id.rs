//! What identifies a run: its seed and parameters.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::stable_hash;

/// The parameters of a run, by name. Cheap to clone.
#[derive(Clone, Default)]
pub struct Params {
    table: Option<Arc<Table>>,
    row: usize,
}

/// Many points in one allocation, which is what lets a million of them fit in memory.
struct Table {
    /// Sorted.
    names: Vec<String>,
    values: Vec<Value>,
}

impl Params {
    /// One point for each row of `values`. The names must be sorted.
    pub(crate) fn table(names: Vec<String>, values: Vec<Value>) -> Vec<Self> {
        let rows = values.len().checked_div(names.len()).unwrap_or(1);
        let table = (!names.is_empty()).then(|| Arc::new(Table { names, values }));
        (0..rows).map(|row| Self { table: table.clone(), row }).collect()
    }

    /// The value of one parameter.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    /// The names and values, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        let (names, values) =
            self.table.as_deref().map_or((&[][..], &[][..]), |table| (&table.names, &table.values));
        names.iter().map(String::as_str).zip(&values[self.row * names.len()..])
    }

    /// Whether there are no parameters.
    pub fn is_empty(&self) -> bool {
        self.table.is_none()
    }

    /// A hash that is the same in every release, so that seeds can rest on it.
    pub(crate) fn stable_hash(&self) -> u64 {
        Self::hash_of(self.iter())
    }

    pub(crate) fn hash_of<'a>(pairs: impl Iterator<Item = (&'a str, &'a Value)>) -> u64 {
        let of_value = |value: &Value| match value.as_f64() {
            Some(number) => (number + 0.0).to_bits(),
            None => stable_hash(value.to_string().as_bytes()),
        };
        pairs.fold(0, |hash, (name, value)| {
            [stable_hash(name.as_bytes()), of_value(value)].into_iter().fold(hash, |hash, part| {
                let mixed = (hash ^ part ^ (part >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                mixed ^ (mixed >> 29)
            })
        })
    }

    /// A copy with one parameter set.
    pub fn with(&self, name: &str, value: impl Into<Value>) -> Self {
        let kept = self.iter().map(|(name, value)| (name, value.clone()));
        kept.chain([(name, value.into())]).collect()
    }
}

impl<N: Into<String>> FromIterator<(N, Value)> for Params {
    fn from_iter<I: IntoIterator<Item = (N, Value)>>(pairs: I) -> Self {
        let sorted: BTreeMap<String, Value> =
            pairs.into_iter().map(|(name, value)| (name.into(), value)).collect();
        let (names, values) = sorted.into_iter().unzip();
        Self::table(names, values).remove(0)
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

/// What identifies a run. Two runs with one seed and the same parameters are twins.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunId {
    /// The seed. Only runs read from files can lack one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The parameters, empty for a model that takes none.
    #[serde(default, skip_serializing_if = "Params::is_empty")]
    pub params: Params,
    /// What a run read from a file is called there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<Arc<str>>,
}

impl RunId {
    /// The run with this seed and these parameters.
    pub fn new(seed: u64, params: Params) -> Self {
        Self { seed: Some(seed), params, label: None }
    }

    /// What twins have in common, if the run can have a twin.
    pub(crate) fn twin_key(&self) -> Option<(u64, &Params)> {
        Some((self.seed?, &self.params))
    }
}

impl From<u64> for RunId {
    fn from(seed: u64) -> Self {
        Self::new(seed, Params::default())
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.label, self.seed) {
            (Some(label), Some(seed)) => write!(f, "{label}, seed {seed}")?,
            (Some(label), None) => write!(f, "{label}")?,
            (None, Some(seed)) => write!(f, "seed {seed}")?,
            (None, None) => write!(f, "an unnamed run")?,
        }
        if self.params.is_empty() { Ok(()) } else { write!(f, " ({})", self.params) }
    }
}
