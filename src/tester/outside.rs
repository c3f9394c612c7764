//! The course of a test whose model is another program.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::probes::Label;
use super::runner::Runner;
use super::session::{Session, Task};
use super::settings::{Home, Settings};
use crate::Error;
use crate::harness::Env;
use crate::judge::{Judge, Verdict};
use crate::sim::{Params, RunId, Schedule};

/// A test as the command line states it. The environment has no say in it.
pub(crate) struct Outside {
    pub name: String,
    pub judge: Judge,
    pub baseline: PathBuf,
    pub setup: BTreeMap<String, String>,
    pub metrics: Vec<Arc<str>>,
    pub points: Vec<Params>,
    /// The first runs to make, before those with the test's own seeds.
    pub first_runs: Vec<RunId>,
    pub runs: Option<usize>,
    pub threads: Option<usize>,
    /// A folder for whatever a test keeps under `target`.
    pub scratch: PathBuf,
}

impl Outside {
    pub fn perform(self, runner: Arc<dyn Runner>, task: Task) -> Result<Verdict, Error> {
        let label = |name| Label { name, schedule: Schedule::default(), demand: None };
        let absolute = std::path::absolute(&self.baseline);
        let settings = Settings {
            runs: self.runs,
            threads: self.threads,
            judge: self.judge,
            // The runner ends a process that hangs, which the pool cannot do.
            timeout: Duration::MAX,
            home: Home::At(absolute.map_err(|error| Error::file(&self.baseline, error))?),
            labels: self.metrics.into_iter().map(label).collect(),
            given_setup: Some(self.setup),
            ..Settings::new(&self.name)
        };
        let mut session = Session::new(settings, runner, self.points)?;
        session.env = Env::default();
        (session.invocation.package, session.invocation.program) = (self.scratch, PathBuf::new());
        session.first_runs = self.first_runs;
        session.perform(task)
    }
}
