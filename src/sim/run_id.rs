//! What identifies a run: its seed and parameters.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::params::Params;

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
