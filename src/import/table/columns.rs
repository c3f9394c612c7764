//! A table's layout, as the loops over its rows need it.

use super::layout::TableLayout;
use crate::import::batch::RowBatch;
use crate::import::cell::mix;
use crate::import::draft::DraftRun;
use crate::import::names;
use crate::import::roles::{Format, Role, Rows};

pub(super) struct ColumnPositions<'a> {
    pub layout: &'a TableLayout,
    pub step: Option<usize>,
    pub times: Option<usize>,
    pub agent: Option<usize>,
    pub variables: Vec<usize>,
    pub measured: Vec<usize>,
    pub is_sorted: bool,
}

impl<'a> ColumnPositions<'a> {
    pub fn new(layout: &'a TableLayout, is_sorted: bool) -> Self {
        Self {
            layout,
            step: layout.find(Role::Step),
            times: layout.times(),
            agent: layout.find(Role::Agent),
            variables: layout.with_role(Role::Variable).collect(),
            measured: layout.measured(),
            is_sorted,
        }
    }

    /// Whether a row starts another run with the key of a finished one.
    pub fn starts_afresh(&self, batch: &RowBatch, row: usize, finished: &DraftRun) -> bool {
        let time = self.step.map_or(0.0, |step| batch.columns[step][row].number());
        let is_wide = self.agent.is_none() && self.variables.is_empty();
        is_wide
            && self.layout.rows.is_none_or(|rows| rows == Rows::Runs)
            && time == finished.first_time
    }

    pub fn fingerprint(&self, batch: &RowBatch, row: usize) -> u64 {
        self.measured.iter().fold(0, |hash, &column| mix(hash, batch.columns[column][row].0))
    }

    pub fn metric_name(&self, column: usize, batch: &RowBatch, row: usize) -> String {
        let own = &self.layout.columns[column];
        let label = |&variable: &usize| batch.words.show(batch.columns[variable][row]);
        let is_value = own.role == Some(Role::Value) || names::is_one_of(&own.name, names::VALUES);
        match self.layout.format {
            _ if is_value && !self.variables.is_empty() => {
                self.variables.iter().map(label).collect::<Vec<_>>().join(".")
            }
            _ if !self.variables.is_empty() => {
                let setting = |variable: &usize| {
                    format!("{}={}", self.layout.columns[*variable].name, label(variable))
                };
                format!(
                    "{}[{}]",
                    own.name,
                    self.variables.iter().map(setting).collect::<Vec<_>>().join(", ")
                )
            }
            Format::MesaBatch | Format::MesaDataCollector | Format::Ixa
                if self.agent.is_some() && !own.is_repeated =>
            {
                format!("agent.{}", own.name)
            }
            _ => own.name.to_string(),
        }
    }
}
