//! A model's approved runs.

use std::collections::BTreeMap;

use crate::record::band::Band;
use crate::record::batches::Batches;
use crate::record::rules::RuleSet;
use crate::record::run::RunRecord;
use crate::record::setup::Setup;

/// A model's approved runs.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Baseline {
    pub(crate) setup: Setup,
    /// Whether a seed gave the same run twice when this was recorded.
    pub(crate) replayable: bool,
    /// What each observation learned.
    pub observations: BTreeMap<String, serde_json::Value>,
    /// Where the runs lay over time.
    pub(crate) bands: Vec<Band>,
    /// How each metric followed from the others.
    pub(crate) rules: Vec<RuleSet>,
    /// The further runs of a deep recording, a batch for each of `runs`.
    pub(crate) batches: Option<Batches>,
    /// The runs that are kept singly.
    pub runs: Vec<RunRecord>,
    /// Odd runs that were approved one by one. They widen what counts as normal for a single run.
    /// They were picked for being odd, so they stay out of the comparison of behaviour.
    pub reviewed: Vec<RunRecord>,
}

impl Baseline {
    /// A baseline of these runs. Their traces become its bands.
    pub fn new(mut runs: Vec<RunRecord>) -> Self {
        let (bands, rules) = (Band::of(&runs), RuleSet::fit(&runs));
        runs.iter_mut().for_each(keep_summaries_alone);
        Self { bands, rules, runs, replayable: true, ..Self::default() }
    }

    /// How many runs were approved in all. A deep recording keeps most of them in batches, and only
    /// the first in [`runs`](Self::runs).
    pub fn run_count(&self) -> usize {
        self.runs.len() * self.batches.as_ref().map_or(1, Batches::depth)
    }

    /// Whether its runs have the same seeds and parameters as another's, in the same order.
    pub(crate) fn has_runs_of(&self, other: &Self) -> bool {
        self.runs.iter().map(|run| &run.id).eq(other.runs.iter().map(|run| &run.id))
    }

    /// Adds a run that someone has looked at and found healthy.
    pub fn approve(&mut self, mut run: RunRecord) {
        keep_summaries_alone(&mut run);
        self.reviewed.retain(|earlier| earlier.id != run.id);
        self.reviewed.push(run);
    }
}

fn keep_summaries_alone(run: &mut RunRecord) {
    (run.checks, run.time_scale) = (Vec::new(), None);
    run.metrics.iter_mut().for_each(|metric| metric.trace = None);
}
/// A file states how many runs it has, so that a lost line is noticed.
pub(super) fn require_run_count(stated: usize, found: usize) -> Result<(), String> {
    match stated == found && found > 0 {
        true => Ok(()),
        false => Err(format!("it should hold {stated} runs, and holds {found}")),
    }
}
