//! Which of a verdict's runs are worth a look.

use std::collections::{HashMap, HashSet};

use crate::judge::{Judge, Pairing};
use crate::record::{Baseline, End, RunRecord};
use crate::sim::RunId;
use crate::verdict::{Reason, Signal, Suspect, Verdict};

/// The runs worth a look.
pub(crate) struct Flags {
    /// Places among the verdict's runs, the most telling first.
    pub ranked: Vec<usize>,
    /// Whether each run counts as a failure, as a sweep's region counts them.
    pub is_failure: Vec<bool>,
    /// Found here, since a test that stops at a change ranks nothing.
    pub(super) suspects: Vec<Suspect>,
    /// Knows which metrics the test leaves alone.
    pub(super) judge: Judge,
}

impl Flags {
    pub fn of(verdict: &Verdict, baseline: Option<&Baseline>, judge: &Judge) -> Self {
        let runs = &verdict.runs;
        let changed = baseline.filter(|_| verdict.reason == Reason::Changed);
        let suspects = match changed.filter(|_| verdict.suspects.is_empty()) {
            Some(baseline) => judge.suspects(Some(baseline), runs),
            None => Vec::new(),
        };
        let mut failed = Vec::from_iter(runs.iter().filter(|run| run.has_failed()));
        failed.sort_by_key(|run| (!matches!(run.end, End::Failed(_)), first_fault(run)));
        if let Some(baseline) = baseline
            && verdict.reason.points_to_fault()
            && failed.is_empty()
        {
            failed = Pairing::with(baseline, runs).few_that_differ();
        }
        let odd = verdict.suspects.iter().chain(&suspects).map(|suspect| &suspect.run);
        let mut failures: HashSet<&RunId> = failed.iter().map(|run| &run.id).collect();
        if failures.is_empty() {
            failures.extend(odd.clone());
        }
        let mut places: HashMap<&RunId, usize> =
            runs.iter().enumerate().map(|(place, run)| (&run.id, place)).collect();
        let clearest = verdict.clearest_run.iter().filter(|_| verdict.signal != Signal::Green);
        let only = runs.iter().filter(|_| runs.len() == 1).map(|run| &run.id);
        let ids = clearest.chain(failed.iter().map(|run| &run.id)).chain(odd).chain(only);
        Self {
            ranked: ids.filter_map(|id| places.remove(id)).collect(),
            is_failure: runs.iter().map(|run| failures.contains(&run.id)).collect(),
            suspects,
            judge: judge.clone(),
        }
    }

    /// The first of `ranked`, as many as a page lists.
    pub fn listed(&self) -> &[usize] {
        &self.ranked[..self.ranked.len().min(40)]
    }
}

pub(super) fn first_fault(run: &RunRecord) -> u64 {
    let firsts = run.broken_facts();
    firsts.map(|first| first.step).min().unwrap_or(run.steps)
}
