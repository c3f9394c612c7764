//! Making an audit's runs in another process, by running the same test again.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::check::{Handler, JsonLines};
use crate::harness::variable;
use crate::record::RunRecord;
use crate::run::RunOptions;
use crate::sim::RunId;
use crate::workflow::Plan;

/// Set for the child alone. It holds a [`AuditRequest`].
const VARIABLE: &str = "SIMWARDEN_AUDIT_CHILD";

#[derive(Serialize, Deserialize)]
struct AuditRequest {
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
pub(super) fn is_possible(plan: &Plan) -> bool {
    plan.frontend.invocation().is_some_and(|invocation| invocation.test.is_some())
        && variable(VARIABLE).is_none()
}

pub(super) fn ask(
    plan: &Plan,
    ordinal: usize,
    ids: &[RunId],
    steps: u64,
    log: Option<&Path>,
) -> Result<Vec<RunRecord>, Error> {
    let attempt = || -> Result<_, Box<dyn std::error::Error>> {
        let invocation = plan.frontend.invocation().ok_or("it is no Rust test")?;
        let folder = tempfile::tempdir()?;
        let answer = folder.path().join("runs.json");
        let request = AuditRequest {
            ordinal,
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
pub(super) fn serve(plan: &Plan, ordinal: usize) -> Result<(), Error> {
    let request =
        variable(VARIABLE).and_then(|text| serde_json::from_str::<AuditRequest>(&text).ok());
    let Some(request) = request.filter(|request| request.ordinal == ordinal) else {
        return Ok(());
    };
    let runs = make_here(plan, true, &request.ids, request.steps, request.log.as_deref())?;
    crate::record::write_atomically(&request.answer, |out| Ok(serde_json::to_writer(out, &runs)?))?;
    // The parent reads the file and not the status, so a stray variable cannot make a test pass.
    std::process::exit(3)
}

/// Makes runs of so many steps in this process, with their infolets written to `log` if it is given.
pub(super) fn make_here(
    plan: &Plan,
    is_on_this_thread: bool,
    ids: &[RunId],
    steps: u64,
    log: Option<&Path>,
) -> Result<Vec<RunRecord>, Error> {
    let trouble = |error: Box<dyn std::error::Error>| Error::Setup(error.to_string());
    let mut file = log.map(JsonLines::new);
    file.iter_mut().try_for_each(Handler::start).map_err(trouble)?;
    let log = file.map(|file| Arc::new(Mutex::new(file)));
    let options =
        RunOptions { steps, log, is_replay: is_on_this_thread, ..plan.maker.options.quiet() };
    let runs = plan.maker.make_aside(&options, ids.to_vec())?;
    options
        .log
        .iter()
        .flat_map(|log| log.lock())
        .try_for_each(|mut log| log.finish())
        .map_err(trouble)?;
    Ok(runs)
}
