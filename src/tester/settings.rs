//! The settings of a test that do not depend on the model's type.

use std::collections::{BTreeMap, HashSet};
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::probes::Label;
use super::runner::Bound;
use super::session::Session;
use crate::Error;
use crate::capture::Metric;
use crate::check::Handlers;
use crate::error::require;
use crate::judge::{Judge, Verdict};
use crate::record::{Baseline, file_stem};

pub(super) const DEFAULT_RUNS: usize = 60;
/// Far above any real test, and low enough that a slip of the finger is refused at once.
pub(crate) const MOST_RUNS: usize = 20_000_000;

/// Work that follows a test's own runs, and adds to its verdict.
pub(crate) trait Study: Send + Sync {
    fn conclude(
        &self,
        session: &mut Session,
        baseline: Option<&Baseline>,
        verdict: &mut Verdict,
    ) -> Result<(), Error>;

    /// Adds what it can to the verdict on one replayed run, which is the session's first.
    fn replay(&self, _: &Session, _: &mut Verdict) -> Result<(), Error> {
        Ok(())
    }
}

/// Where a test's baseline is.
#[derive(Clone, PartialEq)]
pub(crate) enum Home {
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
    pub is_strict: bool,
    pub home: Home,
    pub labels: Vec<Label>,
    pub bounds: Vec<Bound>,
    pub studies: Vec<Arc<dyn Study>>,
    /// How many of the studies are relations and expectations.
    pub claims: usize,
    pub handlers: Handlers,
    pub infolet_log: Option<PathBuf>,
    pub reports: Vec<PathBuf>,
    /// The metrics that hold agents' x and y.
    pub positions: Option<[String; 2]>,
    /// The setup of a model that has no trackers of its own to derive one from.
    pub given_setup: Option<BTreeMap<String, String>>,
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
            is_strict: false,
            home: Home::Usual,
            labels: Vec::new(),
            bounds: Vec::new(),
            studies: Vec::new(),
            claims: 0,
            handlers: Handlers::default(),
            infolet_log: None,
            reports: Vec::new(),
            positions: None,
            given_setup: None,
        }
    }

    pub fn baseline_path(&self, package: &Path) -> PathBuf {
        package.join(match &self.home {
            Home::At(path) => path.clone(),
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

    pub fn uses_baseline(&self) -> bool {
        let is_wanted = match self.home {
            Home::Usual => self.claims == 0,
            Home::At(_) => true,
            Home::Nowhere => false,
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
        for (name, schedule, is_check) in
            labels.chain(self.bounds.iter().map(|bound| (&bound.name, &bound.schedule, true)))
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
        for bound in &self.bounds {
            require!(
                self.uses_baseline(),
                "`{}` is learned from approved runs, so the test needs a tracker and a baseline",
                bound.name
            );
            require!(
                self.trackers().any(|tracker| Metric::comes_from(&bound.metric, &tracker.name)),
                "`{}` observes `{}`, which no tracker captures; the trackers are: {}",
                bound.name,
                bound.metric,
                Vec::from_iter(self.trackers().map(|tracker| &*tracker.name)).join(", ")
            );
        }
        Ok(())
    }

    /// What a baseline must agree with.
    pub fn setup(&self) -> BTreeMap<String, String> {
        if let Some(setup) = &self.given_setup {
            return setup.clone();
        }
        let trackers = self
            .trackers()
            .map(|label| (format!("tracker {}", label.name), label.schedule.to_string()));
        let bounds = self
            .bounds
            .iter()
            .map(|bound| (format!("observation {}", bound.name), bound.schedule.to_string()));
        let mut setup: BTreeMap<_, _> = trackers.chain(bounds).collect();
        setup.insert("steps".to_owned(), self.steps.to_string());
        setup.extend((self.seed != 0).then(|| ("seed".to_owned(), self.seed.to_string())));
        setup.extend(self.judge.is_exact.then(|| ("randomness".to_owned(), "none".to_owned())));
        setup
    }
}

/// How two setups differ, a phrase for each difference.
pub(crate) fn setup_changes(
    before: &BTreeMap<String, String>,
    after: &BTreeMap<String, String>,
) -> Vec<String> {
    let gone = before
        .keys()
        .filter(|key| !after.contains_key(*key))
        .map(|key| format!("`{key}` is no longer in the test"));
    let changed = after.iter().filter_map(|(key, now)| match before.get(key) {
        None => Some(format!("`{key}` is new")),
        Some(then) => (then != now).then(|| format!("`{key}` went from {then} to {now}")),
    });
    gone.chain(changed).collect()
}
