//! Taking up runs that were made before, in a journal or in shards, if they come from this test.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use super::plan::Plan;
use crate::Error;
use crate::error::require;
use crate::record::{Journal, RunRecord, Shard, file_stem};
use crate::sim::stable_hash;
use crate::stats::describe::stride;
use crate::verdict::{Note, Verdict};

/// A quicker run is not journalled, since making it again costs about as much as reading it back.
const WORTH_KEEPING: Duration = Duration::from_micros(20);
/// How many runs from elsewhere are made again, to see that they come from this model.
const SPOT_CHECKS: usize = 4;
/// A journal may be old, so one of its runs in twenty is made again, up to this many.
const MOST_SPOT_CHECKS: usize = 300;

/// A journal in use. Trouble with it costs the power to resume, and never the verdict.
#[derive(Default)]
pub(super) struct Journalling {
    journal: Option<Journal>,
    trouble: OnceLock<String>,
    resumed: usize,
}

impl Journalling {
    /// Opens the journal, and gives the runs in it if this test could have made them.
    pub fn open(plan: &Plan, extension: &str) -> Result<(Self, Vec<RunRecord>), Error> {
        let stamp = |word| {
            let file = std::fs::metadata(&word).ok().filter(std::fs::Metadata::is_file);
            (word, file.map(|file| (file.len(), file.modified().ok())))
        };
        let program = Vec::from_iter(plan.frontend.model_words().into_iter().map(stamp));
        let origin = serde_json::json!([format!("{program:?}"), origin(plan)]);
        let (journal, runs) = match Journal::open(&plan.scratch_file(extension), &origin) {
            Ok(opened) => opened,
            Err(error) => {
                return Ok((
                    Self { trouble: error.to_string().into(), ..Self::default() },
                    Vec::new(),
                ));
            }
        };
        let spot_checks = (runs.len() / 20).clamp(SPOT_CHECKS, MOST_SPOT_CHECKS);
        Ok(match could_have_made(plan, &runs, spot_checks)? {
            true => (Self { journal: Some(journal), resumed: runs.len(), ..Self::default() }, runs),
            false => {
                let journal = journal.clear().is_ok().then_some(journal);
                (Self { journal, ..Self::default() }, Vec::new())
            }
        })
    }

    pub fn keep(&self, run: &RunRecord, took: Duration) {
        // Failures are made again, so that handlers hear of them.
        let is_worth_it = took >= WORTH_KEEPING && run.is_whole() && !run.has_failed();
        let journal = self.journal.as_ref().filter(|_| is_worth_it);
        if let Some(Err(error)) = journal.map(|journal| journal.append(run)) {
            _ = self.trouble.set(error.to_string());
        }
    }

    pub fn close(&self, is_finished: bool, verdict: &mut Verdict) {
        if self.resumed > 0 {
            verdict.note(Note::Resumed(self.resumed));
        }
        match (is_finished, self.trouble.get()) {
            (true, _) => self.journal.iter().for_each(|journal| _ = journal.remove()),
            (false, Some(trouble)) => verdict.note(Note::NotJournalled(trouble.clone())),
            (false, None) => {}
        }
    }
}

/// Every shard's runs, so that the test goes on as if it had made them itself.
pub(super) fn merged_shards(plan: &Plan, folder: &Path) -> Result<Vec<RunRecord>, Error> {
    let (prefix, mut paths, shown) = (shard_prefix(plan), Vec::new(), folder.display());
    collect_files(
        folder,
        4,
        &|name| name.starts_with(&prefix) && name.ends_with(".json"),
        &mut paths,
    );
    require!(!paths.is_empty(), "there is no shard of `{}` in {shown}", plan.settings.name);
    let merged = Shard::merge(&paths)?;
    if let Some(aspect) = merged.disagreement(&shard_origin(plan)) {
        return Err(Error::Setup(format!(
            "the shards in {shown} come from another {aspect} than this test"
        )));
    }
    let (held, planned) = (merged.runs.len(), plan.planned());
    require!(held == planned, "the shards hold {held} runs, and the test has {planned}");
    require!(
        could_have_made(plan, &merged.runs, SPOT_CHECKS)?,
        "the shards in {shown} hold runs that this model does not give"
    );
    Ok(merged.runs)
}

pub(super) fn shard_prefix(plan: &Plan) -> String {
    format!("{}.shard-", file_stem(&plan.settings.name))
}

/// All that decides what a run gives, but for the code.
fn origin(plan: &Plan) -> BTreeMap<String, String> {
    let Plan { settings, design, .. } = plan;
    let hex =
        |value: serde_json::Value| format!("{:016x}", stable_hash(value.to_string().as_bytes()));
    let labels = settings.labels.iter().map(|label| format!("{} {}", label.name, label.schedule));
    let (labels, by_window) = (Vec::from_iter(labels), plan.maker.options.by_window);
    let points =
        design.points.iter().fold(0u64, |hash, point| hash.rotate_left(5) ^ point.stable_hash());
    BTreeMap::from([
        ("test".to_owned(), settings.name.clone()),
        (
            "setup".to_owned(),
            hex(serde_json::json!([settings.setup(), labels, by_window, plan.learned])),
        ),
        (
            "design".to_owned(),
            hex(serde_json::json!([points, settings.runs, design.space.defaults])),
        ),
    ])
}

/// Machines build different bytes from one source, so it is the source that must agree.
pub(super) fn shard_origin(plan: &Plan) -> BTreeMap<String, String> {
    let mut paths = Vec::new();
    if let Some(package) = plan.frontend.invocation().map(|invocation| &*invocation.package) {
        let root = package.ancestors().find(|folder| folder.join("Cargo.lock").exists());
        let is_source =
            |name: &str| name.ends_with(".rs") || name == "Cargo.toml" || name == "Cargo.lock";
        collect_files(root.unwrap_or(package), 12, &is_source, &mut paths);
    }
    let texts = paths.iter().filter_map(|path| std::fs::read_to_string(path).ok());
    let hash = texts.fold(0u64, |hash, text| {
        hash.rotate_left(5) ^ stable_hash(text.replace('\r', "").as_bytes())
    });
    let (mut origin, claims) = (origin(plan), plan.settings.claims);
    origin.insert("version of the code".to_owned(), format!("{hash:016x}"));
    origin.extend((claims > 0).then(|| (Shard::CLAIMS.to_owned(), claims.to_string())));
    origin
}

/// Makes about `count` of the runs again, which shows up a changed input file or setting. A model that
/// never gives the same run twice has to be taken on trust.
fn could_have_made(plan: &Plan, runs: &[RunRecord], count: usize) -> Result<bool, Error> {
    let sample: Vec<&RunRecord> =
        runs.iter().filter(|run| run.is_whole()).step_by(stride(runs.len(), count)).collect();
    let make = || plan.maker.make_quietly(sample.iter().map(|run| run.id.clone()).collect());
    let again = make()?;
    if sample.iter().zip(&again).all(|(run, again)| run.has_same_summaries(again)) {
        return Ok(true);
    }
    Ok(make()?.iter().zip(&again).any(|(run, again)| !run.has_same_summaries(again)))
}

/// The wanted files below a folder, in order, leaving out hidden folders and build output.
fn collect_files(
    folder: &Path,
    depth: usize,
    wants: &dyn Fn(&str) -> bool,
    found: &mut Vec<PathBuf>,
) {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !path.is_dir() {
            found.extend(wants(&name).then(|| path.clone()));
        } else if depth > 0
            && !name.starts_with('.')
            && name != "target"
            && !path.join("CACHEDIR.TAG").exists()
        {
            collect_files(&path, depth - 1, wants, found);
        }
    }
}
