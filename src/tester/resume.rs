//! Taking up runs that were made before: the last failures, a journal, or shards.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::progress::Progress;
use super::saved;
use super::session::Session;
use crate::Error;
use crate::harness::Sharding;
use crate::record::{Journal, RunRecord};
use crate::sim::stable_hash;
use crate::stats::describe::stride;

/// A quicker run is not journalled, since making it again costs about as much as reading it back.
const WORTH_KEEPING: Duration = Duration::from_micros(20);
/// How many runs from elsewhere are made again, to see that they come from this model.
pub(super) const SPOT_CHECKS: usize = 4;
/// A journal may be old, so one of its runs in twenty is made again, up to this many.
const MOST_SPOT_CHECKS: usize = 300;

impl Session {
    /// Gets ready to make `planned` runs.
    pub(super) fn resume(&mut self, planned: usize) -> Result<(), Error> {
        match self.env.sharding.clone() {
            Some(Sharding { part: None, folder }) => return self.merge_shards(folder, planned),
            None if self.points.len() > 1 => self.open_journal("journal")?,
            _ => {}
        }
        self.watch(planned);
        let mut ids = saved::load(&self.failures_path());
        ids.retain(|id| self.points.contains(&id.params) && !self.ahead.contains_key(id));
        let runs = self.make(ids)?;
        self.is_cut_short |=
            self.fails_fast && self.points.len() == 1 && runs.iter().any(RunRecord::has_failed);
        self.take_ahead(runs);
        Ok(())
    }

    pub(super) fn take_ahead(&mut self, runs: Vec<RunRecord>) {
        self.ahead.extend(runs.into_iter().map(|run| (run.id.clone(), run)));
    }

    /// Has each run counted on the terminal, and journalled.
    pub(super) fn watch(&mut self, planned: usize) {
        let progress =
            Progress::on_terminal(&self.settings.name, planned.saturating_sub(self.ahead.len()));
        let (journal, trouble) = (self.journal.clone(), self.journal_trouble.clone());
        self.pool.on_run = Some(Arc::new(move |run: &RunRecord, took: Duration| {
            progress.iter().for_each(Progress::count_run);
            // Failures are made again, so that handlers hear of them.
            let journal = journal
                .as_ref()
                .filter(|_| took >= WORTH_KEEPING && run.is_whole() && !run.has_failed());
            if let Some(Err(error)) = journal.map(|journal| journal.append(run)) {
                _ = trouble.set(error.to_string());
            }
        }));
    }

    /// Trouble with the journal costs the power to resume, and never the verdict.
    pub(super) fn open_journal(&mut self, extension: &str) -> Result<(), Error> {
        let program =
            self.invocation.program.metadata().map(|file| (file.len(), file.modified().ok()));
        let origin = serde_json::json!([format!("{program:?}"), self.origin()]);
        self.journal_trouble = Arc::new(OnceLock::new());
        match Journal::open(&self.invocation.scratch_file(&self.settings.name, extension), &origin)
        {
            Ok((journal, runs)) => {
                if self.could_have_made(
                    &runs,
                    (runs.len() / 20).clamp(SPOT_CHECKS, MOST_SPOT_CHECKS),
                )? {
                    self.resumed = runs.len();
                    self.take_ahead(runs);
                } else if journal.clear().is_err() {
                    return Ok(());
                }
                self.journal = Some(Arc::new(journal));
            }
            Err(error) => _ = self.journal_trouble.set(error.to_string()),
        }
        Ok(())
    }

    /// All that decides what a run gives, but for the code.
    pub(super) fn origin(&self) -> BTreeMap<String, String> {
        let hex = |hash: u64| format!("{hash:016x}");
        let labels = Vec::from_iter(
            self.settings.labels.iter().map(|label| format!("{} {}", label.name, label.schedule)),
        );
        let setup =
            serde_json::json!([self.settings.setup(), labels, self.order.by_window, self.learned]);
        let points =
            self.points.iter().fold(0u64, |hash, point| hash.rotate_left(5) ^ point.stable_hash());
        let design = serde_json::json!([points, self.settings.runs, self.space.defaults]);
        BTreeMap::from([
            ("test".to_owned(), self.settings.name.clone()),
            ("setup".to_owned(), hex(stable_hash(setup.to_string().as_bytes()))),
            ("design".to_owned(), hex(stable_hash(design.to_string().as_bytes()))),
        ])
    }

    /// Makes about `count` of the runs again, which shows up a changed input file or setting. A model that
    /// never gives the same run twice has to be taken on trust.
    pub(super) fn could_have_made(&self, runs: &[RunRecord], count: usize) -> Result<bool, Error> {
        let sample: Vec<&RunRecord> =
            runs.iter().filter(|run| run.is_whole()).step_by(stride(runs.len(), count)).collect();
        let make = || self.make_quietly(sample.iter().map(|run| run.id.clone()).collect());
        let again = make()?;
        if sample.iter().zip(&again).all(|(run, again)| run.is_same_as(again)) {
            return Ok(true);
        }
        Ok(make()?.iter().zip(&again).any(|(run, again)| !run.is_same_as(again)))
    }
}
