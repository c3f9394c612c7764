//! Approved runs, and the file that holds them.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Band, RunRecord, read_versioned, write_atomically};
use crate::Error;

const FORMAT: &str = "simwarden-baseline";
const VERSION: u64 = 1;

/// A model's approved runs.
///
/// The file is JSON with one run to a line. The same runs always give the same bytes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Baseline {
    /// What must stay the same for runs to be comparable: the step limit, and each tracker's and
    /// observation's schedule.
    pub(crate) setup: BTreeMap<String, String>,
    /// Whether a seed gave the same run twice when this was recorded.
    pub(crate) replayable: bool,
    /// What each observation learned.
    pub observations: BTreeMap<String, serde_json::Value>,
    /// Where the runs lay over time.
    pub(crate) bands: Vec<Band>,
    /// The runs.
    pub runs: Vec<RunRecord>,
    /// Odd runs that were approved one by one. They widen what counts as normal for a single run.
    /// They were picked for being odd, so they stay out of the comparison of behaviour.
    pub reviewed: Vec<RunRecord>,
    /// As the file states it, so that a lost line is noticed.
    run_count: usize,
}

impl Baseline {
    /// A baseline of these runs. Their traces become its bands.
    pub fn new(mut runs: Vec<RunRecord>) -> Self {
        let bands = Band::of(&runs);
        runs.iter_mut().for_each(keep_summaries_alone);
        Self { bands, run_count: runs.len(), runs, replayable: true, ..Self::default() }
    }

    /// Adds a run that someone has looked at and found healthy.
    pub fn approve(&mut self, mut run: RunRecord) {
        keep_summaries_alone(&mut run);
        self.reviewed.retain(|earlier| earlier.id != run.id);
        self.reviewed.push(run);
    }

    /// Reads a baseline file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let baseline: Self = read_versioned(path, FORMAT, VERSION)?;
        let (stated, found) = (baseline.run_count, baseline.runs.len());
        if stated != found || found == 0 {
            return Err(Error::file(
                path,
                format!("is corrupt: it should hold {stated} runs, and holds {found}"),
            ));
        }
        match RunRecord::first_doubled(&baseline.runs) {
            Some(run) => Err(Error::file(path, format!("is corrupt: it holds {run} twice"))),
            None => Ok(baseline),
        }
    }

    /// Writes the file, all at once or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        write_atomically(path.as_ref(), |out| {
            let Self { replayable, runs, .. } = self;
            write!(
                out,
                r#"{{"format":"{FORMAT}","version":{VERSION},"run_count":{},"#,
                runs.len()
            )?;
            write!(out, "\"replayable\":{replayable},\n\"setup\":")?;
            serde_json::to_writer(&mut *out, &self.setup)?;
            write!(out, ",\n\"observations\":")?;
            serde_json::to_writer(&mut *out, &self.observations)?;
            write_list(out, "bands", &self.bands)?;
            write_list(out, "reviewed", &self.reviewed)?;
            write_list(out, "runs", runs)?;
            writeln!(out, "}}")
        })
    }
}

fn keep_summaries_alone(run: &mut RunRecord) {
    run.checks = Vec::new();
    run.metrics.iter_mut().for_each(|metric| metric.trace = None);
}

fn write_list<T: Serialize>(out: &mut dyn Write, key: &str, items: &[T]) -> std::io::Result<()> {
    write!(out, ",\n\"{key}\":[")?;
    let mut line = Vec::new();
    for (index, item) in items.iter().enumerate() {
        line.clear();
        line.extend(if index == 0 { "\n" } else { ",\n" }.as_bytes());
        serde_json::to_writer(&mut line, item)?;
        out.write_all(&line)?;
    }
    write!(out, "{}]", if items.is_empty() { "" } else { "\n" })
}
