//! The kinds of file, row and column that an import tells apart.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// It tells runs apart. Several columns can do so together.
    Run,
    /// The seed, by which runs are paired.
    Seed,
    /// The step or time.
    Step,
    /// The agent that a row is about.
    Agent,
    /// A setting of the run.
    Parameter,
    /// Something measured. Texts in it are categories.
    Metric,
    /// Something measured, whose numbers are codes for categories.
    Category,
    /// It names what a row measures, as in a long table.
    Variable,
    /// The value in a long table.
    Value,
    /// It is left out.
    Ignore,
}

/// What the rows of a table are, where no column says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Rows {
    /// Each row is a whole run.
    Runs,
    /// Each row is the next step of its run.
    Steps,
    /// Each row is an agent or event, and a step may have many.
    Agents,
}

/// The decimal mark. The other of the two groups thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// CSV or TSV, wide or long.
    Table,
    /// One JSON object to a row.
    JsonLines,
    /// A Parquet file, with the feature `parquet`.
    Parquet,
    /// A BehaviorSpace table.
    #[serde(rename = "netlogo-table")]
    NetLogoTable,
    /// A BehaviorSpace spreadsheet.
    #[serde(rename = "netlogo-spreadsheet")]
    NetLogoSpreadsheet,
    /// The XML states of FLAME and FLAME GPU.
    #[serde(rename = "flame-xml")]
    Flame,
    /// The JSON logs of FLAME GPU 2.
    FlameGpuLog,
    /// A MASON parameter sweep.
    #[serde(rename = "mason-sweep")]
    Mason,
    /// The result of Mesa's `batch_run`.
    MesaBatch,
    /// A data frame of Mesa's `DataCollector`.
    #[serde(rename = "mesa-datacollector")]
    MesaDataCollector,
    /// A data frame of Agents.jl.
    AgentsJl,
    /// A Repast Simphony file sink with its parameter map.
    Repast,
    /// The result of a krABMaga exploration.
    #[serde(rename = "krabmaga-explore")]
    Krabmaga,
    /// A report of events or people, as ixa writes.
    #[serde(rename = "ixa-report")]
    Ixa,
}

/// The word that a plain enum value is stored as.
pub(super) fn stored_as(value: &impl Serialize) -> String {
    serde_json::to_value(value)
        .ok()
        .and_then(|value| value.as_str().map(str::to_owned))
        .unwrap_or_default()
}

pub(super) fn from_stored<T: DeserializeOwned>(word: &str) -> Result<T, Error> {
    serde_json::from_value(word.into()).map_err(corrupt)
}

pub(super) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

pub(super) fn from_json<T: DeserializeOwned + Default>(json: Option<&String>) -> Result<T, Error> {
    json.map_or(Ok(T::default()), |json| serde_json::from_str(json).map_err(corrupt))
}

fn corrupt(error: serde_json::Error) -> Error {
    Error::Setup(format!("the baseline's setup is corrupt: {error}"))
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&stored_as(self))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&stored_as(self))
    }
}

impl Format {
    /// Whether the model's own code chose the columns, so that their values must show what they are.
    pub(super) fn is_plain(self) -> bool {
        use Format::*;
        matches!(self, Table | JsonLines | Parquet | MesaDataCollector | AgentsJl | Ixa)
    }
}
