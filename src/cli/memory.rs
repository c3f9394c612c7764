//! The file in which `record` leaves its baseline and command, so that `check` needs neither.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::args::Test;
use crate::Error;
use crate::error::require;
use crate::record::{read_versioned, write_atomically};
use crate::verdict::Note;

const FILE: &str = "simwarden.json";
const FORMAT: &str = "simwarden-commands";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Memory {
    format: String,
    version: u64,
    baselines: BTreeMap<PathBuf, Remembered>,
}

/// Paths are left out: checking the very files that were approved would always pass.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Remembered {
    command: Vec<String>,
    timeout: Option<f64>,
}

fn load() -> Result<Memory, Error> {
    match Path::new(FILE).exists() {
        true => read_versioned(Path::new(FILE), FORMAT, VERSION),
        false => Ok(Memory { format: FORMAT.into(), version: VERSION, baselines: BTreeMap::new() }),
    }
}

fn key(baseline: &Path) -> &Path {
    baseline.strip_prefix(".").unwrap_or(baseline)
}

/// Fills in what the command line leaves out.
pub(super) fn recall(test: &mut Test) -> Result<(), Error> {
    let has_runs = !(test.paths.is_empty() && test.program.is_empty());
    if let Some(named) = test.named_baseline.as_ref().filter(|_| has_runs) {
        test.baseline = named.clone();
        return Ok(());
    }
    let known = load()?.baselines;
    let names = Vec::from_iter(known.keys().map(|path| path.to_string_lossy())).join(", ");
    test.baseline = match (&test.named_baseline, &Vec::from_iter(known.keys())[..]) {
        (Some(path), _) | (None, &[path]) => path.clone(),
        (None, []) => {
            return Err(Error::Setup(format!("give --baseline FILE; no {FILE} here names one")));
        }
        _ => return Err(Error::Setup(format!("give --baseline with one of: {names}"))),
    };
    if let Some(own) = known.get(key(&test.baseline)).filter(|_| !has_runs) {
        (test.program, test.timeout) = (own.command.clone(), test.timeout.or(own.timeout));
    }
    require!(
        has_runs || !test.program.is_empty(),
        "give the paths of the runs, or a simulator after `--`; no command is remembered for {}",
        test.baseline.display()
    );
    Ok(())
}

/// Keeps the command of a test that has been recorded. Returns what to tell the user.
pub(super) fn remember(test: &Test) -> Option<Note> {
    let attempt = || {
        let (mut memory, baseline) = (load()?, key(&test.baseline));
        let own = Remembered { command: test.program.clone(), timeout: test.timeout };
        // Recording from files says nothing new of a command.
        let is_known = |known: &Remembered| *known == own || own.command.is_empty();
        if memory.baselines.get(baseline).is_some_and(is_known) {
            return Ok(None);
        }
        memory.baselines.insert(baseline.to_owned(), own);
        write_atomically(Path::new(FILE), |out| {
            serde_json::to_writer_pretty(&mut *out, &memory)?;
            writeln!(out)
        })?;
        Ok(Some(Note::Remembered(FILE)))
    };
    // A path from the root would mean nothing in another checkout.
    test.baseline.is_relative().then(attempt)?.unwrap_or_else(|error| Some(Note::Trouble(error)))
}
