//! Makes the runs of one version of a model. The crate of mutants is built around this file.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use simwarden::handlers::CheckKind;
use simwarden::observations::std_devs;
use simwarden::prelude::*;
use simwarden::record::{Baseline, RunRecord};

/// The numbers of runs that the rules are given.
pub const BUDGETS: [usize; 4] = [12, 16, 30, 60];
/// The largest budget.
pub const RUNS: usize = BUDGETS[3];
/// The runs that each test has where `everything()` is held against the hand-picked trackers.
pub const SHORT_RUNS: usize = BUDGETS[2];
/// A step that takes this long has hung, which counts as a crash.
const TIMEOUT: Duration = Duration::from_secs(20);

/// Makes a model's test from a name and a number of random draws to throw away.
pub type Maker<S> = fn(&str, usize) -> Tester<S>;

/// All that the rules need to know of one version.
#[derive(Default, Serialize, Deserialize)]
pub struct Trial {
    /// Runs on the baseline's seeds.
    pub runs: Vec<RunRecord>,
    /// The same with the random stream moved by one draw.
    pub moved: Vec<RunRecord>,
    /// How often each run crossed its two-sigma bounds.
    pub violations: Vec<f64>,
    /// How a whole `Tester::run` came out with each budget.
    pub tests: Vec<Tested>,
    /// The same with the number of runs left open.
    pub default: Tested,
}

/// How a test came out.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tested {
    pub fails: bool,
    pub is_red: bool,
    pub runs: usize,
    /// The metric of the first row.
    pub leader: Option<String>,
}

impl Tested {
    fn of<S: Simulation + 'static>(test: &Tester<S>) -> Outcome<Self> {
        let verdict = test.run()?;
        let is_red = verdict.signal == Signal::Red;
        Ok(Self {
            fails: !verdict.passes(),
            is_red,
            runs: verdict.run_count,
            leader: verdict.changes.first().map(|change| change.metric.to_string()),
        })
    }
}

/// The files that the versions of one model share, and the set of seeds that they use.
#[derive(Clone, Copy)]
pub struct Bench<'a> {
    /// Where the baselines and trials are kept.
    pub folder: &'a Path,
    /// As given to `Tester::seed`.
    pub seeds: u64,
}

impl Bench<'_> {
    /// The test of a version, on the approved baseline.
    pub fn test<S: Simulation + 'static>(self, make: Maker<S>, name: &str) -> Tester<S> {
        make(name, 0)
            .seed_set(self.seeds)
            .timeout(TIMEOUT)
            .baseline(self.folder.join("approved.json"))
    }

    /// The same with MASTER's two-sigma observation of each metric. Its baseline is kept too small
    /// for an early look, so that every run is made and counted.
    pub fn observed<S: Simulation + 'static>(self, test: &Tester<S>) -> Outcome<Tester<S>> {
        let approved = Baseline::load(self.folder.join("approved.json"))?;
        let test = test.clone().baseline(self.folder.join("observed.json")).runs(BUDGETS[0]);
        let metrics = approved.runs[0].metrics.iter();
        Ok(metrics.fold(test, |test, metric| test.observe(std_devs(&metric.name, 2.0))))
    }

    /// A test of [`SHORT_RUNS`] with one set of trackers, on that set's baseline.
    pub fn short_test<S: Simulation + 'static>(
        self,
        make: Maker<S>,
        set: usize,
        name: &str,
        burned: usize,
    ) -> Tester<S> {
        let test = make(name, burned).seed_set(self.seeds).timeout(TIMEOUT).runs(SHORT_RUNS);
        test.baseline(self.folder.join(format!("approved-{set}.json")))
    }

    /// Stores whether a version is red with each set of trackers, with the stream kept and moved.
    #[allow(dead_code)]
    pub fn try_briefly<S: Simulation + 'static>(
        self,
        makers: [Maker<S>; 2],
        name: &str,
    ) -> Outcome {
        let is_red = |(set, burned): (usize, usize)| {
            Ok(Tested::of(&self.short_test(makers[set], set, name, burned))?.is_red)
        };
        let reds = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().map(is_red);
        store(self.folder, name, &reds.collect::<Outcome<Vec<_>>>()?)
    }

    /// Runs a version, and stores its [`Trial`] under its name.
    pub fn try_out<S: Simulation + 'static>(self, make: Maker<S>, name: &str) -> Outcome {
        let test = self.test(make, name);
        let mut trial = Trial { runs: records(&test.clone().runs(RUNS))?, ..Trial::default() };
        if !trial.runs.iter().any(RunRecord::has_failed) {
            trial.moved = records(&make(name, 1).seed_set(self.seeds).timeout(TIMEOUT).runs(RUNS))?;
            trial.violations = violations(&self.observed(&test)?, RUNS)?;
        }
        for budget in BUDGETS {
            trial.tests.push(Tested::of(&test.clone().runs(budget))?);
        }
        trial.default = Tested::of(&test)?;
        store(self.folder, name, &trial)
    }
}

/// A test's runs, without the traces that only reports use.
pub fn records<S: Simulation + 'static>(test: &Tester<S>) -> Outcome<Vec<RunRecord>> {
    Ok(Baseline::new(test.make_runs()?).runs)
}

/// How often each of so many runs crossed the bounds of the test's observations.
pub fn violations<S: Simulation + 'static>(test: &Tester<S>, runs: usize) -> Outcome<Vec<f64>> {
    Ok(test.clone().runs(runs).run()?.runs.iter().take(runs).map(crossings).collect())
}

fn crossings(run: &RunRecord) -> f64 {
    let observed = run.checks.iter().filter(|tally| tally.kind == CheckKind::Observation);
    observed.map(|tally| tally.violations as f64).sum()
}

/// Writes `NAME.json`.
pub fn store(folder: &Path, name: &str, value: &impl Serialize) -> Outcome {
    Ok(std::fs::write(folder.join(format!("{name}.json")), serde_json::to_vec(value)?)?)
}
