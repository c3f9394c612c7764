//! All that is settled before a test makes its first run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::Value;

use super::design::{Design, MOST_RUNS, USUAL_RUNS};
use super::frontend::Frontend;
use super::settings::Settings;
use crate::Error;
use crate::check::{Handler, JsonLines, Training};
use crate::error::require;
use crate::judge::Judge;
use crate::record::{Baseline, Metric, Setup, SetupChange};
use crate::run::{Observer, Pool, RunMaker, RunOptions, Runner, lock, panics};
use crate::sim::Outcome;

/// Past this many runs with no baseline, a summary of the whole run is all that memory has room for.
/// With a baseline, it has room for windows and not for derived metrics.
const MOST_BY_WINDOW: usize = 1 << 15;

/// A test that is ready to run. Nothing changes it: a variant is another plan.
#[derive(Clone)]
pub(crate) struct Plan {
    pub settings: Settings,
    pub design: Design,
    pub maker: RunMaker,
    pub frontend: Arc<dyn Frontend>,
    /// The baseline that runs are judged against, once it has been loaded.
    pub approved: Option<Arc<Baseline>>,
    /// What the observations in force have learned.
    pub learned: BTreeMap<String, Value>,
}

impl Plan {
    pub fn new(
        mut settings: Settings,
        design: Design,
        runner: Arc<dyn Runner>,
        frontend: Arc<dyn Frontend>,
    ) -> Result<Self, Error> {
        settings.validate()?;
        settings.judge.ignored = settings.forgiven_counts();
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let pool = Pool {
            test: settings.name.as_str().into(),
            threads: settings.threads.unwrap_or_else(cores),
            is_exclusive: settings.is_exclusive,
            timeout: settings.timeout,
            deadline: settings.time_budget.and_then(|budget| Instant::now().checked_add(budget)),
            on_run: None,
            spent: Arc::default(),
        };
        let log = settings.infolet_log.clone().map(JsonLines::new);
        let options = RunOptions {
            steps: settings.steps,
            by_window: settings.uses_baseline()
                || (!design.is_sweep() && settings.runs.unwrap_or(0) <= MOST_BY_WINDOW),
            derives: (settings.uses_baseline() || !design.is_sweep())
                && settings.runs.unwrap_or(0) <= MOST_BY_WINDOW,
            handlers: settings.handlers.clone(),
            log: log.map(|log| Arc::new(Mutex::new(log))),
            ..RunOptions::default()
        };
        let maker = RunMaker { runner, pool, options };
        let plan =
            Self { settings, design, maker, frontend, approved: None, learned: BTreeMap::new() };
        let runs = plan.planned();
        require!(runs <= MOST_RUNS, "{runs} runs are more than the limit of {MOST_RUNS}");
        Ok(plan)
    }

    pub fn judge(&self) -> &Judge {
        &self.settings.judge
    }

    pub fn baseline(&self) -> Option<&Baseline> {
        self.approved.as_deref()
    }

    pub fn baseline_path(&self) -> PathBuf {
        let package = self.frontend.invocation().map(|invocation| &*invocation.package);
        self.settings.baseline_path(package.unwrap_or(Path::new("")))
    }

    pub fn scratch_file(&self, extension: &str) -> PathBuf {
        self.frontend.scratch_file(&self.settings.name, extension)
    }

    /// How many runs it sets out to make. Left unset, a test at one point follows its baseline.
    pub fn planned(&self) -> usize {
        let points = self.design.points.len();
        points.saturating_mul(self.settings.runs.unwrap_or(match self.baseline() {
            _ if self.judge().is_exact && self.settings.trackers().next().is_some() => 1,
            Some(baseline) if points == 1 => baseline.runs.len(),
            _ => USUAL_RUNS.div_ceil(points),
        }))
    }

    /// The same plan with its baseline loaded, if it uses one. A test that was edited is an error.
    pub fn with_baseline(self) -> Result<Self, Error> {
        match self.load_baseline()? {
            Some(baseline) => self.judged_against(baseline),
            None => Ok(self),
        }
    }

    /// The baseline, if the test uses one. Its setup shows every way in which the test's differs.
    pub(super) fn load_baseline(&self) -> Result<Option<Baseline>, Error> {
        if !self.settings.uses_baseline() {
            return Ok(None);
        }
        let path = self.baseline_path();
        if !path.exists() {
            return Err(Error::NoBaseline { path, command: self.frontend.update_command(None) });
        }
        let (mut baseline, trackers) = (Baseline::load(&path)?, self.settings.setup().trackers);
        for observer in &self.settings.observers {
            let (name, was_edited) = (&*observer.name, has_unrecorded_change(observer, &baseline));
            let Setup { observations, trackers: then, .. } = &mut baseline.setup;
            let Some(setup) = observations.get_mut(name) else { continue };
            if was_edited == Some(true) {
                setup.untrained = baseline.observations.get(name).cloned();
            }
            // What was learned at one schedule of a tracker does not hold at another.
            let tracker = Metric::lineage(&observer.metric).find(|&own| trackers.contains_key(own));
            let then = tracker.and_then(|own| then.get(own).filter(|&then| *then != trackers[own]));
            then.iter().for_each(|then| setup.schedule += &format!(", tracked at {then}"));
        }
        Ok(Some(baseline))
    }

    pub(super) fn is_edited_since(&self, baseline: &Baseline) -> bool {
        !baseline.setup.changes_to(&self.settings.setup()).is_empty()
    }

    pub(super) fn judged_against(self, baseline: Baseline) -> Result<Self, Error> {
        let (path, changes) =
            (self.baseline_path(), baseline.setup.changes_to(&self.settings.setup()));
        if !changes.is_empty() {
            let cause = format!(
                "does not match the test: {}\n  run the test by itself, and adopt the edits",
                Vec::from_iter(changes.iter().map(SetupChange::to_string)).join("; "),
            );
            return Err(Error::file(&path, cause));
        }
        let plan = self.knowing(baseline.observations.clone());
        let plan = plan.map_err(|cause| Error::file(&path, cause))?;
        Ok(Self {
            design: plan.design.meeting(&baseline),
            approved: Some(Arc::new(baseline)),
            ..plan
        })
    }

    /// The same plan, with observations that have learned this.
    pub(super) fn knowing(mut self, learned: BTreeMap<String, Value>) -> Result<Self, String> {
        let restore = |observer: &Observer| {
            let stored = learned.get(&*observer.name).unwrap_or(&Value::Null);
            match observer.observation.restored(stored) {
                Ok(restored) => Ok(Observer { observation: restored.into(), ..observer.clone() }),
                Err(error) => {
                    Err(format!("what `{}` learned cannot be read: {error}", observer.name))
                }
            }
        };
        let observers = self.settings.observers.iter().map(restore).collect::<Result<_, _>>()?;
        self.maker.options.observers = observers;
        Ok(Self { learned, ..self })
    }

    /// The same plan, of which handlers and logs hear nothing.
    pub fn quiet(mut self) -> Self {
        self.maker.options = self.maker.options.quiet();
        self
    }

    /// The same plan with no time budget.
    pub(super) fn unhurried(mut self) -> Self {
        self.maker.pool.deadline = None;
        self
    }

    pub fn tell_handlers(&self, tell: fn(&mut dyn Handler) -> Outcome) -> Result<(), Error> {
        let options = &self.maker.options;
        let mut tell_all = || {
            options.log.iter().try_for_each(|log| tell(&mut *lock(log)))?;
            options.handlers.each(tell)
        };
        panics::catch(false, &mut tell_all)
            .map_err(|cause| Error::Setup(format!("a handler {cause}")))
    }
}

/// Format 1 kept an observation only as it was after learning. The fields that learning leaves alone
/// are its settings, so those are what can be held against the test's.
fn has_unrecorded_change(observer: &Observer, baseline: &Baseline) -> Option<bool> {
    let name = &*observer.name;
    baseline.setup.observations.get(name).filter(|setup| setup.untrained.is_none())?;
    let (stored, now) = (baseline.observations.get(name)?, observer.observation.untrained()?);
    let taught = [[-7.3, 1.1, 29.0], [310.0, 470.0, 2900.0]].map(|values| {
        panics::catch(false, &mut || observer.observation.learned(&Training::of(&values)?)).ok()
    });
    let fields = |all: &Value| match all {
        Value::Object(fields) => Vec::from_iter(fields.values().cloned()),
        Value::Array(fields) => fields.clone(),
        only => vec![only.clone()],
    };
    let [first, second] = taught.map(|taught| taught.as_ref().map(fields));
    let mut all = fields(&now).into_iter().zip(fields(stored)).zip(first?.into_iter().zip(second?));
    Some(all.any(|((now, then), (first, second))| now == first && now == second && now != then))
}
