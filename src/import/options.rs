//! The settings of an import.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::approved::ApprovedRuns;
use super::dataset::Dataset;
use super::fact::RangeFact;
use super::findings::TableFindings;
use super::names;
use super::names::Spellings;
use super::roles::{Decimal, Role, Rows, from_json, from_stored, stored_as};
use crate::Error;
use crate::error::require;
use crate::record::{Baseline, TimeScale};

/// Reads the files of other toolkits. It recognises their formats and the roles of their columns,
/// and its settings override what it would guess.
#[derive(Clone, Default)]
pub struct Import {
    roles: Vec<(String, Role)>,
    /// The roles that a baseline was read with. Their columns need not be there.
    inherited: BTreeMap<String, Role>,
    lookup: Option<Arc<Spellings<Role>>>,
    pub(super) approved: Option<Arc<ApprovedRuns>>,
    /// What the tables' values showed. Once it is known, they are not looked at for it again.
    pub(super) findings: Option<Arc<[TableFindings]>>,
    /// The scale of times, once it is known, and that of a baseline which is being replaced.
    pub(super) scale: Option<TimeScale>,
    pub(super) earlier_scale: Option<TimeScale>,
    pub(super) bounds: Vec<RangeFact>,
    pub(super) rows: Option<Rows>,
    pub(super) decimal: Option<Decimal>,
    pub(super) trusts_runs: bool,
    pub(super) threads: Option<usize>,
    /// Whether the files are the output of one run, whose parameters are known.
    pub(crate) is_one_run: bool,
    /// Whether to keep a metric with no value, because runs that are yet to be read may have some.
    pub(crate) keeps_blank_metrics: bool,
    pub(crate) bytes_read: Arc<AtomicU64>,
}

impl Import {
    /// An import that works everything out for itself.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a column its role, whatever the letter case of its name.
    pub fn column(mut self, name: &str, role: Role) -> Self {
        self.roles.push((name.trim().to_owned(), role));
        self
    }

    /// Adds a fact that every value of a metric must meet, such as `wealth >= 0` or `0 <= p < 1`.
    /// Empty cells are not checked, and NaN breaks every fact.
    pub fn fact(mut self, fact: &str) -> Result<Self, Error> {
        let bound = RangeFact::parse(fact)?;
        self.bounds.retain(|earlier| earlier.text != bound.text);
        self.bounds.push(bound);
        Ok(self)
    }

    /// Says what the rows of a table are, where no column does.
    pub fn rows(self, rows: Rows) -> Self {
        Self { rows: Some(rows), ..self }
    }

    /// Says what the decimal mark is, where a file leaves it open.
    pub fn decimal(self, decimal: Decimal) -> Self {
        Self { decimal: Some(decimal), ..self }
    }

    /// Accepts runs that look copied, cut off or mistyped, for a model that makes such runs by itself.
    pub fn trust_runs(self) -> Self {
        Self { trusts_runs: true, ..self }
    }

    /// Sets the number of threads, which changes no result. The default is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads.max(1)), ..self }
    }

    /// Reads files as a baseline's own were read: with its roles, names and facts.
    pub fn like(self, baseline: &Baseline) -> Result<Self, Error> {
        let mut import = self.with_settings_of(baseline)?;
        let guesses = baseline
            .setup
            .reading
            .iter()
            .filter_map(|(key, role)| Some((key.strip_prefix("guess ")?, role)));
        for (name, role) in guesses {
            import.inherited.entry(name.to_owned()).or_insert(from_stored(role)?);
        }
        let stored = |key: &str| baseline.setup.reading.get(key);
        import.approved =
            Some(Arc::new(ApprovedRuns::new(&baseline.runs, from_json(stored("found digits"))?)));
        import.findings = Some(from_json::<Vec<_>>(stored("found tables"))?.into());
        import.scale = Some(import.earlier_scale.unwrap_or_default());
        Ok(import.with_lookup())
    }

    /// Takes on the settings that were made for a baseline, and none of its guesses.
    pub(crate) fn with_settings_of(mut self, baseline: &Baseline) -> Result<Self, Error> {
        for (key, value) in &baseline.setup.reading {
            match key.split_once(' ').unwrap_or((key, "")) {
                ("column", name) => _ = self.inherited.insert(name.to_owned(), from_stored(value)?),
                ("fact", fact) => self = self.fact(fact)?,
                ("rows", _) => self.rows = self.rows.or(Some(from_stored(value)?)),
                _ if key == TimeScale::KEY => self.earlier_scale = Some(from_json(Some(value))?),
                ("trusted", "runs") => self.trusts_runs = true,
                _ => {}
            }
        }
        Ok(self.with_lookup())
    }

    fn with_lookup(self) -> Self {
        let lookup = Spellings::new(self.inherited.iter().map(|(name, role)| (&**name, *role)));
        Self { lookup: Some(Arc::new(lookup)), ..self }
    }

    /// A baseline of a dataset's runs, which remembers how they were read.
    pub fn baseline(&self, dataset: Dataset) -> Result<Baseline, Error> {
        let setup = self.setup(&dataset);
        let mut baseline = Baseline::new(dataset.into_runs()?);
        baseline.setup.reading = setup;
        Ok(baseline)
    }

    /// What [`like`](Self::like) needs to read other files in the same way.
    fn setup(&self, dataset: &Dataset) -> BTreeMap<String, String> {
        let mut setup = dataset.learned.clone();
        let kept = self.inherited.iter().filter(|(name, role)| self.role_of(name) == Some(**role));
        let named = kept.chain(self.roles.iter().map(|(name, role)| (name, role)));
        setup.extend(named.map(|(name, role)| (format!("column {name}"), stored_as(role))));
        setup.extend(
            self.bounds.iter().map(|bound| (format!("fact {}", bound.text), "always".to_owned())),
        );
        setup.extend(self.rows.map(|rows| ("rows".to_owned(), stored_as(&rows))));
        setup.extend(self.trusts_runs.then(|| ("trusted runs".to_owned(), "yes".to_owned())));
        setup
    }

    pub(super) fn role_of(&self, name: &str) -> Option<Role> {
        let named = self.roles.iter().rev();
        let own = named
            .clone()
            .find(|(own, _)| own == name)
            .or_else(|| named.clone().find(|(own, _)| names::same(own, name)));
        own.map(|(_, role)| *role).or_else(|| self.lookup.as_ref()?.get(name))
    }

    /// Whether the baseline has this metric or parameter, if there is a baseline.
    pub(super) fn approves(&self, name: &str) -> Option<bool> {
        self.approved.as_ref().map(|approved| approved.names.get(name).is_some())
    }

    /// Whether the parameters were named, so that none need be looked for among outcomes.
    pub(super) fn names_parameters(&self) -> bool {
        self.roles
            .iter()
            .map(|(_, role)| role)
            .chain(self.inherited.values())
            .any(|role| *role == Role::Parameter)
    }

    /// A misspelt name must not pass for a setting that took effect.
    pub(super) fn require_named_columns(
        &self,
        dataset: &Dataset,
        met: &[Arc<str>],
    ) -> Result<(), Error> {
        let columns =
            dataset.columns.iter().map(|column| &*column.name).filter(|name| !name.is_empty());
        for (name, role) in &self.roles {
            require!(
                columns
                    .clone()
                    .chain(met.iter().map(|name| &**name))
                    .any(|own| names::same(own, name))
                    || (name == "seed" && *role == Role::Ignore),
                "there is no column `{name}`; the columns are: {}",
                columns.clone().take(50).collect::<Vec<_>>().join(", ")
            );
        }
        Ok(())
    }
}

/// What a reader is told besides its file.
#[derive(Clone, Copy)]
pub(super) struct ReadTask<'a> {
    pub import: &'a Import,
    pub threads: usize,
    pub keeps_traces: bool,
    /// Whether no other file holds runs, and this one should hold several.
    pub is_alone: bool,
}
