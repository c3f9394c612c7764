//! The environment variables. A value that makes no sense is an error, never ignored.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::check::{CheckKind, Violation};
use crate::error::require;
use crate::sim::{Params, RunId};

#[derive(Default)]
pub(crate) struct Env {
    pub update: bool,
    /// The names that an update is limited to, with commas between them.
    pub only: Option<String>,
    pub reason: Option<String>,
    pub review: bool,
    pub quick: bool,
    pub strict: bool,
    pub replay: Option<RunId>,
    pub threads: Option<usize>,
    pub sharding: Option<Sharding>,
}

#[derive(Clone)]
pub(crate) struct Sharding {
    /// Which shard of how many. `None` merges them.
    pub part: Option<(usize, usize)>,
    pub folder: Option<PathBuf>,
}

/// `3/8` or `merge`, then perhaps a colon and a folder.
fn parse_sharding(text: &str) -> Result<Sharding, Error> {
    let (what, folder) =
        text.split_once(':').map_or((text, None), |(what, folder)| (what, Some(folder.into())));
    let numbers = what
        .split_once('/')
        .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    let part = numbers.filter(|(index, count)| (1..=*count).contains(index));
    require!(
        part.is_some() || what == "merge",
        "SIMWARDEN_SHARD must be `merge`, or like `3/8` counting from 1, not `{text}`"
    );
    Ok(Sharding { part, folder })
}

impl Env {
    pub fn read() -> Result<Self, Error> {
        let threads = |text: String| match text.parse() {
            Ok(count) if count > 0 => Ok(count),
            _ => Err(Error::Setup(format!(
                "SIMWARDEN_THREADS must be a positive number, not `{text}`"
            ))),
        };
        let update = variable("SIMWARDEN_UPDATE").filter(|_| !is_mutation_test());
        Ok(Self {
            update: update.as_deref().is_some_and(|text| truth(text) != Some(false)),
            only: update.filter(|text| truth(text).is_none()),
            reason: variable("SIMWARDEN_REASON"),
            review: switch("SIMWARDEN_REVIEW")?,
            quick: switch("SIMWARDEN_QUICK")?,
            strict: switch("SIMWARDEN_STRICT")?,
            replay: variable("SIMWARDEN_SEED").map(|text| parse_run(&text)).transpose()?,
            threads: variable("SIMWARDEN_THREADS").map(threads).transpose()?,
            sharding: variable("SIMWARDEN_SHARD").map(|text| parse_sharding(&text)).transpose()?,
        })
    }
}

/// cargo-mutants sets this so that snapshot tools approve nothing.
pub(crate) fn is_mutation_test() -> bool {
    variable("INSTA_UPDATE").is_some_and(|value| value == "no")
}

pub(crate) fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    Some(value).filter(|value| !value.is_empty())
}

pub(crate) fn truth(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "0" | "false" | "no" => Some(false),
        "1" | "true" | "yes" => Some(true),
        _ => None,
    }
}

fn switch(name: &str) -> Result<bool, Error> {
    variable(name).map_or(Ok(false), |text| {
        truth(&text).ok_or_else(|| Error::Setup(format!("{name} must be 1 or 0, not `{text}`")))
    })
}

/// A seed, a seed followed by parameters in JSON, or the path of a violation file.
fn parse_run(text: &str) -> Result<RunId, Error> {
    let (seed, params) = text.split_once(' ').unwrap_or((text, "{}"));
    match seed.parse() {
        Ok(seed) if params.starts_with('{') => match serde_json::from_str::<Params>(params) {
            Ok(params) => Ok(RunId::new(seed, params)),
            Err(error) => Err(Error::Setup(format!(
                "the parameters in SIMWARDEN_SEED are not valid JSON: {error}"
            ))),
        },
        _ if Path::new(text).is_file() => first_violation(Path::new(text)),
        _ => Err(Error::Setup(format!(
            "SIMWARDEN_SEED must be a seed or a violation file, and `{text}` is neither"
        ))),
    }
}

/// The run of the file's first broken fact or, if it has none, of its first violation.
fn first_violation(path: &Path) -> Result<RunId, Error> {
    let file = std::fs::File::open(path).map_err(|error| Error::file(path, error))?;
    let mut first = None;
    for (index, line) in std::io::BufReader::new(file).lines().enumerate() {
        let bad = |cause: &dyn std::fmt::Display| {
            Error::file(path, format!("line {} is not a violation: {cause}", index + 1))
        };
        let line = line.map_err(|error| bad(&error))?;
        let line = line.trim_start_matches('\u{feff}').trim();
        if !line.is_empty() {
            let violation: Violation = serde_json::from_str(line).map_err(|error| bad(&error))?;
            if violation.kind == CheckKind::Fact {
                return Ok(violation.run);
            }
            first.get_or_insert(violation.run);
        }
    }
    first.ok_or_else(|| Error::file(path, "holds no violation"))
}
