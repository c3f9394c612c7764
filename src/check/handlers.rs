//! The built-in handlers.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;

use super::handler::{Flow, Handler};
use super::violation::{CheckKind, Violation};
use crate::sim::{Outcome, RunId};

/// A handler from a closure.
pub fn from_fn(handle: impl FnMut(&Violation) -> Outcome<Flow> + Send + 'static) -> impl Handler {
    struct ClosureHandler<F>(F);

    impl<F: FnMut(&Violation) -> Outcome<Flow> + Send + 'static> Handler for ClosureHandler<F> {
        fn handle(&mut self, violation: &Violation) -> Outcome<Flow> {
            (self.0)(violation)
        }
    }

    ClosureHandler(handle)
}

/// Prints the first three violations of each check to standard error, then a count of the rest.
#[derive(Debug, Default)]
pub struct Console {
    counts: BTreeMap<Arc<str>, u64>,
}

impl Console {
    const SHOWN: u64 = 3;

    /// A console handler.
    pub fn new() -> Self {
        Self::default()
    }
}

// These write to the stream itself, because the test harness hides `eprintln!` from passing tests.
impl Handler for Console {
    fn handle(&mut self, violation: &Violation) -> Outcome<Flow> {
        let count = self.counts.entry(violation.check.clone()).or_default();
        *count += 1;
        if *count <= Self::SHOWN {
            writeln!(std::io::stderr(), "{}: {violation}", violation.check)?;
        }
        Ok(Flow::Continue)
    }

    fn finish(&mut self) -> Outcome {
        for (check, count) in std::mem::take(&mut self.counts) {
            if count > Self::SHOWN {
                writeln!(std::io::stderr(), "{check}: {count} violations in all")?;
            }
        }
        Ok(())
    }
}

/// Writes each violation as a line of JSON. The file is replaced when the handler is first used, so
/// one that monitors several runs keeps them all.
///
/// A run's initial state is written with its first violation alone. `SIMWARDEN_SEED=FILE` replays
/// the run behind the file's first broken fact.
#[derive(Debug)]
pub struct JsonLines {
    path: PathBuf,
    file: Option<BufWriter<File>>,
    state_written: HashSet<RunId>,
}

impl JsonLines {
    /// A handler that writes to `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), file: None, state_written: HashSet::new() }
    }

    /// Appends any value as a versioned line.
    pub(crate) fn write(&mut self, value: &impl Serialize) -> Outcome {
        #[derive(Serialize)]
        struct VersionedLine<T> {
            version: u32,
            #[serde(flatten)]
            value: T,
        }
        let file = self.file.as_mut().ok_or("the handler was not started")?;
        let written = serde_json::to_writer(&mut *file, &VersionedLine { version: 1, value })
            .map_err(std::io::Error::from)
            .and_then(|()| file.write_all(b"\n"));
        self.located(written)
    }

    fn located<T>(&self, result: std::io::Result<T>) -> Outcome<T> {
        result.map_err(|error| format!("{}: {error}", self.path.display()).into())
    }
}

impl Handler for JsonLines {
    fn start(&mut self) -> Outcome {
        if self.file.is_none() {
            let folder = self.path.parent().map_or(Ok(()), std::fs::create_dir_all);
            self.file =
                Some(BufWriter::new(self.located(folder.and_then(|()| File::create(&self.path)))?));
        }
        self.state_written.clear();
        Ok(())
    }

    fn handle(&mut self, violation: &Violation) -> Outcome<Flow> {
        if violation.initial_state.is_some() && !self.state_written.insert(violation.run.clone()) {
            self.write(&Violation { initial_state: None, ..violation.clone() })?;
        } else {
            self.write(violation)?;
        }
        Ok(Flow::Continue)
    }

    fn finish(&mut self) -> Outcome {
        let flushed = self.file.as_mut().map_or(Ok(()), Write::flush);
        self.located(flushed)
    }
}

/// Keeps violations in memory: all their number, and up to 1,000 of them.
///
/// Give the tester a clone and read the original afterwards. Those kept are the facts first, then
/// the earliest steps, so they do not depend on the number of threads.
#[derive(Clone, Debug, Default)]
pub struct Collect(Arc<Mutex<Collected>>);

#[derive(Debug, Default)]
struct Collected {
    count: u64,
    kept: Vec<Violation>,
}

impl Collect {
    const KEPT: usize = 1000;

    /// An empty collection.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many violations there were.
    pub fn count(&self) -> u64 {
        self.lock().count
    }

    /// The violations kept.
    pub fn violations(&self) -> Vec<Violation> {
        let mut collected = self.lock();
        collected.trim();
        collected.kept.clone()
    }

    fn lock(&self) -> MutexGuard<'_, Collected> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Collected {
    fn trim(&mut self) {
        self.kept.sort_by_key(|each| (each.kind != CheckKind::Fact, each.step, each.run.seed));
        self.kept.truncate(Collect::KEPT);
    }
}

impl Handler for Collect {
    fn handle(&mut self, violation: &Violation) -> Outcome<Flow> {
        let mut collected = self.lock();
        collected.count += 1;
        collected.kept.push(violation.clone());
        if collected.kept.len() >= 2 * Self::KEPT {
            collected.trim();
        }
        Ok(Flow::Continue)
    }
}

/// Stops the test at the first broken fact.
#[derive(Clone, Copy, Debug, Default)]
pub struct StopEarly;

impl Handler for StopEarly {
    fn handle(&mut self, violation: &Violation) -> Outcome<Flow> {
        Ok(if violation.kind == CheckKind::Fact { Flow::Stop } else { Flow::Continue })
    }
}
