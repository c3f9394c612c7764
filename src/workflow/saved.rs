//! The runs that failed last time, kept under `target` to be tried first.
//!
//! The file is only a short cut, so trouble with it never fails a test.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::plan::Plan;
use crate::record::{RunRecord, read_versioned, write_atomically};
use crate::sim::RunId;

const FORMAT: &str = "simwarden-failures";
const VERSION: u64 = 1;
const MOST_RUNS: usize = 8;

#[derive(Serialize, Deserialize)]
struct Failures {
    format: String,
    version: u64,
    runs: Vec<RunId>,
}

pub(super) fn path(plan: &Plan) -> PathBuf {
    plan.scratch_file("failures.json")
}

pub(super) fn load(path: &Path) -> Vec<RunId> {
    read_versioned::<Failures>(path, FORMAT, VERSION).map_or(Vec::new(), |failures| failures.runs)
}

/// Keeps the failures among `runs`, and forgets the earlier ones.
pub(super) fn store(path: &Path, runs: &[RunRecord]) {
    let failed = runs.iter().filter(|run| run.has_failed()).take(MOST_RUNS);
    let failures = Failures {
        format: FORMAT.to_owned(),
        version: VERSION,
        runs: failed.map(|run| run.id.clone()).collect(),
    };
    if failures.runs.is_empty() {
        _ = std::fs::remove_file(path);
    } else {
        _ = write_atomically(path, |out| Ok(serde_json::to_writer(out, &failures)?));
    }
}

/// Writes down all that is known of a run that cannot be made again.
pub(super) fn store_evidence(path: &Path, run: &RunRecord) -> Result<(), crate::Error> {
    let evidence = serde_json::json!({ "format": "simwarden-run", "version": VERSION, "run": run });
    write_atomically(path, |out| Ok(serde_json::to_writer_pretty(out, &evidence)?))
}
