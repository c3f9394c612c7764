//! The runs that were read, and what was understood of their files.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::roles::{Format, Role};
use crate::Error;
use crate::record::{RunRecord, TimeScale};

/// The runs that an [`Import`](super::Import) read, and what it understood of their files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Dataset {
    /// The formats that were met.
    pub formats: Vec<Format>,
    /// The number of files, with a folder of states counted as one.
    pub files: usize,
    /// The role of each column.
    pub columns: Vec<Column>,
    /// The parameters, as the toolkit lists them. A seed among them is used as the seed.
    pub parameters: Vec<Arc<str>>,
    /// Each metric over all runs.
    pub metrics: Vec<MetricTotals>,
    /// For each number of recorded steps, how many runs have that many.
    pub recorded_steps: BTreeMap<u64, usize>,
    /// The earliest and the latest step, or time. A date is given as seconds since 1970.
    pub step_range: (f64, f64),
    pub(crate) runs: Vec<RunRecord>,
    pub(crate) scale: TimeScale,
    /// What the values showed, as a baseline stores it.
    pub(super) learned: BTreeMap<String, String>,
    /// The metrics that keep one value in each run, and so could be sampled parameters.
    pub(crate) steady_metrics: Vec<Arc<str>>,
    pub(crate) doubts: Vec<String>,
    pub(crate) copies: Option<String>,
}

/// A column, and the role that it was given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Column {
    /// Its name.
    pub name: Arc<str>,
    /// Its role.
    pub role: Role,
    /// Whether the role follows from its values, and not from its name or place.
    pub is_guess: bool,
}

/// One metric over all runs, steps and agents.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MetricTotals {
    /// The metric's name.
    pub name: Arc<str>,
    /// The number of finite values, or of texts.
    pub count: u64,
    /// The mean of the finite values.
    pub mean: Option<f64>,
    /// The number of values that were missing or not finite.
    pub missing: u64,
    /// The different texts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<String>,
    /// Whether it is compared although the files do not list it as a metric: a MASON run's
    /// average, the number of events, or a parameter with one value.
    #[serde(skip)]
    pub is_derived: bool,
}

impl Dataset {
    /// The number of runs.
    pub fn run_count(&self) -> usize {
        self.runs.len()
    }

    /// What has to be settled before the runs can be judged. Each names the setting that does it.
    pub fn doubts(&self) -> impl Iterator<Item = &str> {
        self.doubts.iter().chain(&self.copies).map(String::as_str)
    }

    /// The runs, unless a wrong guess about them could change a verdict.
    pub fn into_runs(self) -> Result<Vec<RunRecord>, Error> {
        let doubt = self.doubts().next().map(str::to_owned);
        doubt.map_or(Ok(self.runs), |doubt| Err(Error::Setup(doubt)))
    }
}
