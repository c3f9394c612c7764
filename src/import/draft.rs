//! What one file, or one folder of states, was found to hold.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::cell::seed_of;
use super::findings::TableFindings;
use super::options::Import;
use super::roles::{Format, Role};
use super::source::FilePlace;
use super::{limits, names};
use crate::Error;
use crate::capture::{Deriver, Metric};
use crate::check::Tally;
use crate::record::TimeScale;

/// Only the first runs keep a trace: enough to draw, and no burden on a large file.
pub(super) const TRACED_RUNS: usize = 200;

/// Only so many runs of a file get derived metrics, for the sake of time and memory.
pub(super) const DERIVED_RUNS: usize = 4096;

pub(super) type NamedValues = Vec<(Arc<str>, Value)>;

pub(super) struct FileRuns {
    pub place: FilePlace,
    pub format: Format,
    /// Parts with the same signature hold the same metrics of different runs.
    pub signature: String,
    /// The columns in order. Those without a role are parameters or metrics, as all runs will show.
    pub columns: Vec<(Arc<str>, Option<Role>)>,
    pub infos: Vec<MetricInfo>,
    pub drafts: Vec<DraftRun>,
    pub findings: TableFindings,
    /// The scale of its times. A file that counts steps has none.
    pub scale: Option<TimeScale>,
    pub is_event_log: bool,
    pub lacks_line_end: bool,
    pub keeps_traces: bool,
    pub doubt: Option<String>,
    index: HashMap<Arc<str>, usize>,
    listed: HashMap<Box<str>, Arc<str>>,
    series: usize,
}

/// Why a metric is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MetricOrigin {
    /// The file has it under this name.
    Listed,
    /// One place of a vector. It is kept if all the vectors have that place.
    Component,
    /// A figure about the whole run, beside the listed metric.
    Derived,
    /// The same for a maximum that was started from 0, so that 0 stands for anything less.
    Floored,
    /// The time column itself, kept for event logs.
    Times,
    /// The number of events, kept for event logs.
    Events,
}

/// One metric over all the runs of a part.
#[derive(Clone, Debug)]
pub(super) struct MetricInfo {
    pub name: Arc<str>,
    /// The column, or the vector, that it comes from.
    pub column: Arc<str>,
    pub origin: MetricOrigin,
    pub is_category: bool,
    /// Whether its texts are labels, even where they look like dates or numbers.
    pub is_verbatim: bool,
    pub has_dates: bool,
    /// The wrapper or sign on its numbers, such as `tensor` or `$`.
    pub mark: Option<Box<str>>,
    /// Some values that show how many digits it was saved with.
    pub long_values: Vec<f64>,
    /// The facts that apply, by position.
    pub bounds: Vec<usize>,
    /// The number of finite values, and their sum.
    pub count: u64,
    pub sum: f64,
    pub missing: u64,
    pub texts: u64,
    /// Whether a vector lacked this place.
    pub is_patchy: bool,
    pub first_number: Option<FilePlace>,
    pub first_text: Option<(FilePlace, String)>,
}

/// A run whose parameters are not settled yet.
pub(super) struct DraftRun {
    pub place: FilePlace,
    pub last_line: u64,
    /// What the file calls the run.
    pub key: Option<Arc<str>>,
    pub seed: Option<u64>,
    pub params: NamedValues,
    /// The columns without a role that kept one value throughout.
    pub constants: NamedValues,
    /// Mesa's `iteration` or krABMaga's `Run`, and krABMaga's `Simulation`.
    pub replicate: u64,
    pub point: u64,
    pub first_time: f64,
    pub last_time: f64,
    pub last_step: u64,
    pub recorded_steps: u64,
    pub rows: u64,
    /// How often values zigzagged, counted only until it is many.
    pub turns: u64,
    pub failure: Option<String>,
    /// Each with the position of its info.
    pub metrics: Vec<(usize, Metric)>,
    pub derived: Vec<Metric>,
    /// Each with the position of its fact.
    pub tallies: Vec<(usize, Tally)>,
}

impl DraftRun {
    pub fn new(place: FilePlace) -> Self {
        Self {
            last_line: place.line,
            place,
            key: None,
            seed: None,
            params: Vec::new(),
            constants: Vec::new(),
            replicate: 0,
            point: 0,
            first_time: 0.0,
            last_time: 0.0,
            last_step: 0,
            recorded_steps: 0,
            rows: 0,
            turns: 0,
            failure: None,
            metrics: Vec::new(),
            derived: Vec::new(),
            tallies: Vec::new(),
        }
    }

    /// Notes a time at which something was recorded.
    #[inline]
    pub fn reach(&mut self, time: f64) {
        if self.recorded_steps == 0 {
            (self.first_time, self.last_time, self.recorded_steps) = (time, time, 1);
        } else if time > self.last_time {
            (self.last_time, self.recorded_steps) = (time, self.recorded_steps + 1);
        }
    }

    pub fn derive(&mut self, deriver: Deriver) {
        self.derived = deriver.finish(self.metrics.iter().map(|(_, metric)| metric));
    }

    /// The run as a message names it.
    pub fn name(&self) -> String {
        match (&self.key, self.seed) {
            (Some(key), _) => key.to_string(),
            (None, Some(seed)) => format!("the run with seed {seed}"),
            (None, None) => "the run".to_owned(),
        }
    }
}

/// The steps that a toolkit may count.
pub(super) const STEP_RANGE: std::ops::Range<f64> = 0.0..4e15;

impl FileRuns {
    pub fn new(place: FilePlace, format: Format, keeps_traces: bool) -> Self {
        Self {
            place,
            format,
            signature: format.to_string(),
            columns: Vec::new(),
            infos: Vec::new(),
            drafts: Vec::new(),
            findings: TableFindings::default(),
            scale: None,
            is_event_log: false,
            lacks_line_end: false,
            keeps_traces,
            doubt: None,
            index: HashMap::new(),
            listed: HashMap::new(),
            series: 0,
        }
    }

    /// Counts one more metric of one more run, and gives the position of its info.
    pub fn count_metric(
        &mut self,
        import: &Import,
        (name, column): (&str, &str),
        origin: MetricOrigin,
    ) -> Result<usize, Error> {
        self.series += 1;
        if self.series > limits::SERIES {
            return Err(self.place.error(format!(
                "has more than the limit of {} runs times metrics; if its rows are not runs, say --rows steps or --rows agents",
                limits::SERIES
            )));
        }
        match self.index.get(name) {
            Some(&known) => Ok(known),
            None => self.add_info(import, name, column, origin),
        }
    }

    fn add_info(
        &mut self,
        import: &Import,
        name: &str,
        column: &str,
        origin: MetricOrigin,
    ) -> Result<usize, Error> {
        if self.infos.len() == limits::COLUMNS {
            return Err(self
                .place
                .error(format!("has more metrics than the limit of {}", limits::COLUMNS)));
        }
        // Derived metrics are named after their sources, so those need their approved spelling now.
        let approved = import.approved.as_ref().and_then(|known| known.names.get(name));
        let bounds = import.bounds.iter().enumerate();
        let is_category =
            [name, column].iter().any(|name| import.role_of(name) == Some(Role::Category));
        let is_verbatim = is_category
            || import.approved.as_ref().is_some_and(|runs| runs.verbatim.contains(name));
        let info = MetricInfo {
            name: approved.unwrap_or_else(|| name.into()),
            column: column.into(),
            origin,
            is_category,
            is_verbatim,
            has_dates: false,
            mark: None,
            long_values: Vec::new(),
            bounds: bounds
                .filter(|(_, bound)| names::is_named_by(name, &bound.metric))
                .map(|(index, _)| index)
                .collect(),
            count: 0,
            sum: 0.0,
            missing: 0,
            texts: 0,
            is_patchy: false,
            first_number: None,
            first_text: None,
        };
        self.index.insert(name.into(), self.infos.len());
        self.infos.push(info);
        Ok(self.infos.len() - 1)
    }

    /// Gives a toolkit's parameter to a run, as its seed if it is one, unless it is to be ignored.
    pub fn set(&mut self, import: &Import, draft: &mut DraftRun, name: &str, value: Value) {
        let is_seed = names::is_one_of(name, names::SEEDS) && !value.is_boolean();
        let usual = if is_seed { Role::Seed } else { Role::Parameter };
        let role = import
            .role_of(name)
            .filter(|role| matches!(role, Role::Seed | Role::Ignore | Role::Parameter));
        let (role, name) = (role.unwrap_or(usual), self.column(name, role.or(Some(usual))));
        match role {
            Role::Seed => draft.seed = seed_of(&value),
            Role::Parameter => draft.params.push((name, value)),
            _ => {}
        }
    }

    pub fn sign_by_columns(&mut self) {
        let used = self.columns.iter().filter(|(_, role)| *role != Some(Role::Ignore));
        let mut names: Vec<String> = used.map(|(name, _)| name.to_lowercase()).collect();
        names.sort();
        self.signature = names.join("\n");
    }

    /// Lists a column, unless it is listed already.
    pub fn column(&mut self, name: &str, role: Option<Role>) -> Arc<str> {
        if !self.listed.contains_key(name) {
            self.listed.insert(name.into(), name.into());
            self.columns.push((self.listed[name].clone(), role));
        }
        self.listed[name].clone()
    }
}
