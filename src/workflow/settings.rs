//! The settings of a test that do not depend on the model's type.

use std::collections::HashSet;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::approval::Approval;
use crate::Error;
use crate::capture::Metric;
use crate::check::Handlers;
use crate::error::require;
use crate::judge::Judge;
use crate::record::{ObservationSetup, Setup, file_stem};
use crate::run::{Label, Observer};
use crate::verdict::Strictness;

/// Where a test's baseline is.
#[derive(Clone, PartialEq)]
pub(crate) enum BaselineLocation {
    /// Under `tests/baselines`, by the test's name.
    Usual,
    At(PathBuf),
    Nowhere,
}

#[derive(Clone)]
pub(crate) struct Settings {
    pub name: String,
    /// Where the tester was made.
    pub caller: &'static Location<'static>,
    pub steps: u64,
    /// Runs at each parameter point.
    pub runs: Option<usize>,
    pub seed: u64,
    pub threads: Option<usize>,
    pub is_exclusive: bool,
    pub judge: Judge,
    pub time_budget: Option<Duration>,
    pub timeout: Duration,
    pub strictness: Strictness,
    /// Whether a run that failed last time, and still does, ends the test at once.
    pub fails_fast: bool,
    /// Whether a few identical twins end a check.
    pub is_quick: bool,
    /// A folder of shards, whose runs are taken in place of making them.
    pub shards: Option<PathBuf>,
    /// What a recording may approve.
    pub approval: Approval,
    pub location: BaselineLocation,
    pub labels: Vec<Label>,
    pub observers: Vec<Observer>,
    /// How many relations and expectations it has.
    pub claims: usize,
    pub handlers: Handlers,
    pub infolet_log: Option<PathBuf>,
    pub reports: Vec<PathBuf>,
    /// The metrics that hold agents' x and y.
    pub positions: Option<[String; 2]>,
    /// The setup of a model that has no trackers of its own to derive one from.
    pub given_setup: Option<Setup>,
}

impl Settings {
    #[track_caller]
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            caller: Location::caller(),
            steps: 100,
            runs: None,
            seed: 0,
            threads: None,
            is_exclusive: false,
            judge: Judge::new(),
            time_budget: None,
            timeout: Duration::from_secs(600),
            strictness: Strictness::default(),
            fails_fast: false,
            is_quick: false,
            shards: None,
            approval: Approval::default(),
            location: BaselineLocation::Usual,
            labels: Vec::new(),
            observers: Vec::new(),
            claims: 0,
            handlers: Handlers::default(),
            infolet_log: None,
            reports: Vec::new(),
            positions: None,
            given_setup: None,
        }
    }

    pub fn baseline_path(&self, package: &Path) -> PathBuf {
        package.join(match &self.location {
            BaselineLocation::At(path) => path.clone(),
            _ => {
                ["tests", "baselines", &format!("{}.json", file_stem(&self.name))].iter().collect()
            }
        })
    }

    pub fn trackers(&self) -> impl Iterator<Item = &Label> {
        self.labels.iter().filter(|label| label.demand.is_none())
    }

    pub fn has_checks(&self) -> bool {
        self.claims > 0 || self.labels.iter().any(|label| label.demand.is_some())
    }

    /// The metrics that count violations of a tolerated metric. They would show what is forgiven.
    pub fn forgiven_counts(&self) -> Vec<String> {
        let is_tolerated =
            |observer: &&Observer| self.judge.tolerance_of(&observer.metric).is_some();
        let counts = |observer: &Observer| Setup::violations_of(&observer.name);
        self.observers.iter().filter(is_tolerated).map(counts).collect()
    }

    pub fn uses_baseline(&self) -> bool {
        let is_wanted = match self.location {
            BaselineLocation::Usual => self.claims == 0,
            BaselineLocation::At(_) => true,
            BaselineLocation::Nowhere => false,
        };
        is_wanted && self.trackers().next().is_some()
    }

    /// Refuses, before any run is made, a test that is malformed or could never fail.
    pub fn validate(&self) -> Result<(), Error> {
        self.judge.validate()?;
        require!(!self.name.trim().is_empty(), "a test needs a name");
        require!(self.runs != Some(0), "a test needs at least one run");
        require!(self.threads != Some(0), "a test needs at least one thread");
        require!(!self.timeout.is_zero(), "the timeout must be above zero");
        require!(
            self.has_checks() || !self.labels.is_empty(),
            "nothing is tested: add a tracker or a fact"
        );
        let mut names = HashSet::new();
        let labels =
            self.labels.iter().map(|label| (&label.name, &label.schedule, label.demand.is_some()));
        for (name, schedule, is_check) in labels
            .chain(self.observers.iter().map(|observer| (&observer.name, &observer.schedule, true)))
        {
            require!(
                names.insert((name, is_check)),
                "two trackers or two checks are both called `{name}`"
            );
            require!(
                schedule.fits(self.steps),
                "`{name}` is scheduled for {schedule}, which a run of {} steps cannot meet",
                self.steps
            );
        }
        for observer in &self.observers {
            require!(
                self.uses_baseline(),
                "`{}` is learned from approved runs, so the test needs a tracker and a baseline",
                observer.name
            );
            require!(
                self.trackers().any(|tracker| Metric::comes_from(&observer.metric, &tracker.name)),
                "`{}` observes `{}`, which no tracker captures; the trackers are: {}",
                observer.name,
                observer.metric,
                Vec::from_iter(self.trackers().map(|tracker| &*tracker.name)).join(", ")
            );
        }
        for metric in self.positions.iter().flatten() {
            require!(
                self.trackers().any(|tracker| Metric::comes_from(metric, &tracker.name)),
                "`positions` names `{metric}`, which no tracker captures"
            );
        }
        Ok(())
    }

    /// What a baseline must agree with.
    pub fn setup(&self) -> Setup {
        let tracker = |label: &Label| (label.name.to_string(), label.schedule.to_string());
        let observation = |observer: &Observer| {
            let schedule = observer.schedule.to_string();
            (
                observer.name.to_string(),
                ObservationSetup { schedule, untrained: observer.observation.untrained() },
            )
        };
        self.given_setup.clone().unwrap_or_else(|| Setup {
            steps: Some(self.steps),
            seed_set: self.seed,
            is_deterministic: self.judge.is_exact,
            trackers: self.trackers().map(tracker).collect(),
            observations: self.observers.iter().map(observation).collect(),
            ..Setup::default()
        })
    }
}
