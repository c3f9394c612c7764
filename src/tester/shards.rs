//! Splitting a test over machines, and joining the parts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::resume::SPOT_CHECKS;
use super::session::{Session, TRACED_RUNS};
use crate::Error;
use crate::error::require;
use crate::judge::{Reason, Verdict};
use crate::record::{Baseline, Shard, file_stem};
use crate::sim::stable_hash;

impl Session {
    /// Makes one shard's runs and writes them to a file.
    pub(super) fn make_shard(
        &mut self,
        (index, count): (usize, usize),
        folder: Option<PathBuf>,
        updates: bool,
    ) -> Result<Verdict, Error> {
        let mut approved = None;
        if updates {
            let failed = self.train(&mut Baseline::default())?;
            if !failed.is_empty() {
                return Ok(self.verdict(failed, 0));
            }
        } else if self.settings.uses_baseline() {
            approved = Some(self.adopt_baseline()?.runs.len());
        }
        let positions = (index - 1..self.points.len() * self.replicates(approved)).step_by(count);
        let planned = positions.len();
        self.open_journal(&format!("journal-{index}-of-{count}"))?;
        self.watch(planned);
        let mut runs = Vec::new();
        for keeps_trace in [true, false] {
            self.made = if keeps_trace { 0 } else { TRACED_RUNS };
            let part =
                positions.clone().filter(|&position| (position < TRACED_RUNS) == keeps_trace);
            runs.extend(self.make(part.map(|position| self.id_at(position)).collect())?);
        }

        let shard = Shard { index, count, origin: self.shard_origin(), runs };
        let path = self
            .shard_folder(folder)
            .join(format!("{}{index}-of-{count}.json", self.shard_prefix()));
        let is_whole = shard.runs.len() == planned;
        if is_whole {
            shard.save(&path)?;
        }
        let mut verdict = self.verdict(shard.runs, planned);
        verdict.escalate(Reason::Sharded);
        verdict.notes.push(if is_whole {
            format!("wrote {}", path.display())
        } else {
            "the shard is unfinished, and was not written".to_owned()
        });
        self.advise(&mut verdict)?;
        Ok(verdict)
    }

    /// Takes up every shard's runs, so that the test goes on as if it had made them itself.
    pub(super) fn merge_shards(
        &mut self,
        folder: Option<PathBuf>,
        planned: usize,
    ) -> Result<(), Error> {
        let (folder, prefix) = (self.shard_folder(folder), self.shard_prefix());
        let mut paths = Vec::new();
        collect_files(
            &folder,
            4,
            &|name| name.starts_with(&prefix) && name.ends_with(".json"),
            &mut paths,
        );
        require!(
            !paths.is_empty(),
            "there is no shard of `{}` in {}",
            self.settings.name,
            folder.display()
        );
        let merged = Shard::merge(&paths)?;
        let origin = self.shard_origin();
        let aspect = merged.disagreement(&origin);
        require!(
            aspect.is_none(),
            "the shards in {} come from another {} than this test",
            folder.display(),
            aspect.unwrap_or("")
        );
        require!(
            merged.runs.len() == planned,
            "the shards hold {} runs, and the test has {planned}",
            merged.runs.len()
        );
        require!(
            self.could_have_made(&merged.runs, SPOT_CHECKS)?,
            "the shards in {} hold runs that this model does not give",
            folder.display()
        );
        self.take_ahead(merged.runs);
        Ok(())
    }

    fn shard_folder(&self, folder: Option<PathBuf>) -> PathBuf {
        folder.unwrap_or_else(|| self.invocation.scratch_file("shards", "").with_extension(""))
    }

    fn shard_prefix(&self) -> String {
        format!("{}.shard-", file_stem(&self.settings.name))
    }

    /// Machines build different bytes from one source, so it is the source that must agree.
    fn shard_origin(&self) -> BTreeMap<String, String> {
        let package = &self.invocation.package;
        let root = package
            .ancestors()
            .find(|folder| folder.join("Cargo.lock").exists())
            .unwrap_or(package);
        let mut paths = Vec::new();
        collect_files(
            root,
            12,
            &|name| name.ends_with(".rs") || name == "Cargo.toml" || name == "Cargo.lock",
            &mut paths,
        );
        let hash = paths
            .iter()
            .filter_map(|path| std::fs::read_to_string(path).ok())
            .fold(0u64, |hash, text| {
                hash.rotate_left(5) ^ stable_hash(text.replace('\r', "").as_bytes())
            });
        let mut origin = self.origin();
        origin.insert("version of the code".to_owned(), format!("{hash:016x}"));
        let claims = self.settings.claims;
        origin.extend((claims > 0).then(|| (Shard::CLAIMS.to_owned(), claims.to_string())));
        origin
    }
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
