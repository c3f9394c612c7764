//! Making an audit's runs in another process, by running the same test again.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::audit::{Audit, Place};
use crate::Error;
use crate::harness::variable;
use crate::record::RunRecord;
use crate::sim::RunId;
use crate::tester::Session;

/// Set for the child alone. It holds a [`Request`].
const VARIABLE: &str = "SIMWARDEN_AUDIT_CHILD";

#[derive(Serialize, Deserialize)]
struct Request {
    ordinal: usize,
    ids: Vec<RunId>,
    steps: u64,
    log: Option<PathBuf>,
    answer: PathBuf,
}

/// Counts this test function's audits, so that the child knows which one is meant.
pub(super) fn next_ordinal() -> usize {
    thread_local!(static AUDITS: Cell<usize> = const { Cell::new(0) });
    AUDITS.replace(AUDITS.get() + 1)
}

/// Only a test can be run again on its own, and a child starts no children.
pub(super) fn is_possible(session: &Session) -> bool {
    session.invocation.test.is_some() && variable(VARIABLE).is_none()
}

pub(super) fn ask(
    audit: &Audit,
    ids: &[RunId],
    steps: u64,
    log: Option<&Path>,
) -> Result<Vec<RunRecord>, Error> {
    let invocation = &audit.session.invocation;
    let attempt = || -> Result<_, Box<dyn std::error::Error>> {
        let folder = tempfile::tempdir()?;
        let answer = folder.path().join("runs.json");
        let request = Request {
            ordinal: audit.ordinal,
            ids: ids.to_vec(),
            steps,
            log: log.map(Path::to_owned),
            answer,
        };
        let output = Command::new(&invocation.program)
            .args(["--exact", "--include-ignored", "--nocapture"])
            .args(&invocation.test)
            .env(VARIABLE, serde_json::to_string(&request)?)
            .env_remove("SIMWARDEN_UPDATE")
            .env_remove("SIMWARDEN_SHARD")
            .stdin(Stdio::null())
            .output()?;
        let ended = |_| {
            format!("it ended before the audit: {}", String::from_utf8_lossy(&output.stderr).trim())
        };
        Ok(serde_json::from_slice(&std::fs::read(&request.answer).map_err(ended)?)?)
    };
    attempt().map_err(|error| {
        Error::Setup(format!("the test could not be run in another process: {error}"))
    })
}

/// In the child, makes the runs that were asked for, and ends the process.
pub(super) fn serve(audit: &Audit) -> Result<(), Error> {
    let request = variable(VARIABLE).and_then(|text| serde_json::from_str::<Request>(&text).ok());
    let Some(request) = request.filter(|request| request.ordinal == audit.ordinal) else {
        return Ok(());
    };
    let runs =
        audit.make(Place::ThisThread, &request.ids, request.steps, request.log.as_deref())?;
    crate::record::write_atomically(&request.answer, |out| Ok(serde_json::to_writer(out, &runs)?))?;
    // The parent reads the file and not the status, so a stray variable cannot make a test pass.
    std::process::exit(3)
}
