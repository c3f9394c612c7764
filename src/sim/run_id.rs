//! What identifies a run: its seed and parameters.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::stable_hash;

/// The parameters of a run, by name. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Params {
    // Sorted, and shared by all the points of a sweep.
    names: Arc<[String]>,
    values: Arc<[Value]>,
}

impl Params {
    /// The value of one parameter.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    /// The names and values, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.names.iter().map(String::as_str).zip(self.values.iter())
    }

    /// Whether there are no parameters.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// A hash that is the same in every release, so that seeds can rest on it.
    pub(crate) fn stable_hash(&self) -> u64 {
        let of_value = |value: &Value| match value.as_f64() {
            Some(number) => number.to_bits(),
            None => stable_hash(value.to_string().as_bytes()),
        };
        self.iter().fold(0, |hash, (name, value)| {
            let parts = [hash, stable_hash(name.as_bytes()), of_value(value)];
            stable_hash(parts.map(u64::to_le_bytes).as_flattened())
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
        Self { names: sorted.keys().cloned().collect(), values: sorted.into_values().collect() }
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
