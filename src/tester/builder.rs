//! The `Tester`: where a test is put together.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Serialize;

use crate::Error;
use crate::capture::Tracker;
use crate::check::{Fact, Handler, Observation};
use crate::record::tolerance::Tolerance;
use crate::run::{Build, Driver, Label, Observer, Probes};
use crate::sim::{Outcome, Params, Space};
use crate::verdict::Strictness;
use crate::workflow::{BaselineLocation, ClaimTest, Explainer, Settings};

/// Runs a model over many seeds, checks it as it goes, and compares it with its baseline.
///
/// A test with trackers needs a baseline, `tests/baselines/NAME.json`, which `SIMWARDEN_UPDATE=1`
/// records. A test with facts alone needs none:
///
/// ```
/// use simwarden::prelude::*;
///
/// struct Walk { stream: Stream, position: i64, steps: i64 }
///
/// impl Simulation for Walk {
///     fn step(&mut self) -> Outcome {
///         self.position += if self.stream.chance(0.5) { 1 } else { -1 };
///         self.steps += 1;
///         Ok(())
///     }
/// }
///
/// Tester::new("walk", |seed| Walk { stream: Stream::new(seed, "walk"), position: 0, steps: 0 })
///     .fact(always("no faster than one a step", |walk: &Walk| walk.position.abs() <= walk.steps))
///     .fact(sometimes("strays", |walk: &Walk| walk.position > 10))
///     .assert();
/// ```
#[must_use = "a tester does nothing until `assert()` or `run()` is called"]
pub struct Tester<S> {
    pub(crate) settings: Settings,
    pub(crate) space: Arc<Space>,
    /// Gives the parameter points, from the number of the set of seeds.
    pub(crate) points: Arc<dyn Fn(u64) -> Result<Vec<Params>, Error> + Send + Sync>,
    pub(crate) build: Arc<Build<S>>,
    pub(crate) probes: Probes<S>,
    pub(crate) explainer: Option<Arc<dyn Explainer>>,
    /// Relations and expectations, each made into a test of the finished tester.
    pub(crate) claims: Vec<Arc<MakeClaimTest<S>>>,
}

type MakeClaimTest<S> = dyn Fn(Tester<S>) -> Box<dyn ClaimTest> + Send + Sync;

impl<S> Clone for Tester<S> {
    fn clone(&self) -> Self {
        Self {
            settings: self.settings.clone(),
            space: self.space.clone(),
            points: self.points.clone(),
            build: self.build.clone(),
            probes: self.probes.clone(),
            explainer: self.explainer.clone(),
            claims: self.claims.clone(),
        }
    }
}

impl<S: 'static> Tester<S> {
    /// A test of the model that `build` makes from a seed: a [`Simulation`](crate::Simulation) or
    /// any other [`Driver`]. The name is also the baseline's.
    #[track_caller]
    pub fn new<M: Driver<State = S>>(
        name: &str,
        build: impl Fn(u64) -> M + Send + Sync + 'static,
    ) -> Self {
        Self::try_new(name, move |seed| Ok(build(seed)))
    }

    /// The same, for a model whose making can fail.
    #[track_caller]
    pub fn try_new<M: Driver<State = S>>(
        name: &str,
        build: impl Fn(u64) -> Outcome<M> + Send + Sync + 'static,
    ) -> Self {
        Self::from_parts(name, Arc::new(move |_, seed, monitor| build(seed)?.drive(monitor)))
    }

    #[track_caller]
    pub(crate) fn from_parts(name: &str, build: Arc<Build<S>>) -> Self {
        let points = Arc::new(|_| Ok(vec![Params::default()]));
        Self {
            settings: Settings::new(name),
            space: Arc::default(),
            points,
            build,
            probes: Probes::new(),
            explainer: None,
            claims: Vec::new(),
        }
    }

    /// The same test, with each run's initial state changed.
    pub(crate) fn with_start(&self, change: impl Fn(&mut S) + Send + Sync + 'static) -> Self {
        let mut changed = self.clone();
        changed.probes.changes.push(Arc::new(change));
        changed
    }

    /// Sets the most steps that a run makes. The default is 100.
    pub fn steps(mut self, steps: u64) -> Self {
        self.settings.steps = steps;
        self
    }

    /// Ends each run once the condition holds, if it has not ended already. Each run gets a fresh
    /// clone of the closure.
    pub fn until(
        mut self,
        is_over: impl FnMut(&S) -> bool + Clone + Send + Sync + 'static,
    ) -> Self {
        self.probes.until = Some(Arc::new(move || Box::new(is_over.clone())));
        self
    }

    /// Fixes the number of runs or, in a sweep, of runs at each point. Runs beyond the baseline's have
    /// no twin, and are searched for suspicious ones.
    ///
    /// Left open, a test makes 60 runs, or one at each point of a larger sweep. A recording then goes
    /// on to up to 64 times as many, as about ten seconds of CPU allow, and a check follows it that
    /// deep only if the first runs differ without being red. That sees far smaller changes.
    pub fn runs(mut self, runs: usize) -> Self {
        self.settings.runs = Some(runs);
        self
    }

    /// Ends a check after five runs if they are identical to their twins, as `SIMWARDEN_QUICK=1` does
    /// for every test. The verdict says what that leaves unseen. If they differ, the check goes on.
    pub fn quick(mut self) -> Self {
        self.settings.is_quick = true;
        self
    }

    /// Picks another fixed set of seeds. The default is set 0.
    pub fn seed_set(mut self, set: u64) -> Self {
        self.settings.seed = set;
        self
    }

    /// Adds a tracker. Its metrics are compared with the baseline.
    pub fn track(mut self, tracker: impl Tracker<S>) -> Self {
        let label =
            Label { name: tracker.name().into(), schedule: tracker.schedule(), demand: None };
        self.probes.trackers.push((label, Arc::new(tracker)));
        self
    }

    /// Adds a fact.
    pub fn fact(mut self, fact: impl Fact<S>) -> Self {
        let label = Label {
            name: fact.name().into(),
            schedule: fact.schedule(),
            demand: Some(fact.demand()),
        };
        self.probes.facts.push((label, Arc::new(fact)));
        self
    }

    /// Adds an observation of a tracked metric. It is learned when the baseline is recorded.
    pub fn observe(mut self, observation: impl Observation) -> Self {
        self.settings.observers.push(Observer {
            name: observation.name().into(),
            metric: observation.metric().into(),
            schedule: observation.schedule(),
            observation: Arc::new(observation),
        });
        self
    }

    /// Adds a handler for violations. The verdict reports them whether or not there is one.
    pub fn handler(mut self, handler: impl Handler) -> Self {
        self.settings.handlers.add(handler);
        self
    }

    /// Writes every infolet of every run to a JSON Lines file.
    pub fn log_infolets(mut self, path: impl Into<PathBuf>) -> Self {
        self.settings.infolet_log = Some(path.into());
        self
    }

    /// Shows each state of a replay, with its step, to `view`. It is called on the test's own thread.
    pub fn viewer(mut self, view: impl FnMut(&S, u64) + Send + 'static) -> Self {
        self.probes.viewer = Some(Arc::new(Mutex::new(view)));
        self
    }

    /// Says how to write down the state. It is taken at the start of each run and when a fact first
    /// breaks, and goes with the violation.
    pub fn snapshot<T: Serialize>(
        mut self,
        take: impl Fn(&S) -> T + Send + Sync + 'static,
    ) -> Self {
        let as_json = move |state: &S| {
            serde_json::to_value(take(state))
                .unwrap_or_else(|error| format!("not writable as JSON: {error}").into())
        };
        self.probes.snapshot = Some(Arc::new(as_json));
        self
    }

    /// Sets the highest chance of a red for a model that has not changed. The default is 0.001.
    pub fn rate(mut self, rate: f64) -> Self {
        self.settings.judge = self.settings.judge.rate(rate);
        self
    }

    /// Lets a metric, or every metric of a tracker, move this far without counting as changed.
    pub fn tolerance(mut self, metric: &str, tolerance: Tolerance) -> Self {
        self.settings.judge = self.settings.judge.tolerance(metric, tolerance);
        self
    }

    /// Declares that the model uses no randomness. One run is made, and any difference is a change.
    pub fn deterministic(mut self) -> Self {
        self.settings.judge = self.settings.judge.deterministic();
        self
    }

    /// Lets [`assert`](Self::assert) pass on any amber, with a notice.
    pub fn lenient(mut self) -> Self {
        self.settings.strictness = Strictness::Lenient;
        self
    }

    /// Makes [`assert`](Self::assert) fail when the time budget runs out, as `SIMWARDEN_STRICT=1`
    /// does for every test, lenient or not.
    pub fn strict(mut self) -> Self {
        self.settings.strictness = Strictness::Strict;
        self
    }

    /// Sets the number of threads. The default is one for each core.
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = Some(threads);
        self
    }

    /// Declares that the model has global state. Its runs then overlap neither one another nor
    /// those of any other test in the process that says so.
    pub fn one_at_a_time(mut self) -> Self {
        self.settings.is_exclusive = true;
        self
    }

    /// Starts no run after this long. The verdict is then the best so far: red, or amber.
    /// Recording ignores it.
    pub fn time_budget(mut self, budget: Duration) -> Self {
        self.settings.time_budget = Some(budget);
        self
    }

    /// Sets how long a single step may take before its run counts as hung. The default is ten minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = timeout;
        self
    }

    /// Keeps the baseline in another file, given from the package's folder. Tests may share one
    /// that is named this way.
    pub fn baseline(mut self, path: impl Into<PathBuf>) -> Self {
        self.settings.location = BaselineLocation::At(path.into());
        self
    }

    /// Uses the trackers without a baseline. Runs are then ranked against one another.
    pub fn without_baseline(mut self) -> Self {
        self.settings.location = BaselineLocation::Nowhere;
        self
    }

    /// Writes a report to this file whatever the verdict, in the format that its name ends in:
    /// `.html`, `.json`, `.xml` (JUnit), `.md` or `.csv`. Call it once for each file.
    ///
    /// The path is taken from the package's folder. Unasked, a red or amber test writes
    /// `target/simwarden/NAME.html`.
    pub fn report(mut self, path: impl Into<PathBuf>) -> Self {
        self.settings.reports.push(path.into());
        self
    }

    /// Names the two metrics that hold each agent's position, so that the report can play a
    /// flagged run beside an approved one. Recording then keeps the frames of one run in
    /// `NAME.frames.json`, beside the baseline.
    pub fn positions(mut self, x: &str, y: &str) -> Self {
        self.settings.positions = Some([x.to_owned(), y.to_owned()]);
        self
    }
}
