//! A model's approved runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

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
    /// The approvals that came with a reason, the earliest first.
    pub(crate) history: Vec<ApprovalNote>,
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

/// What an update approved, and the user's reason for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ApprovalNote {
    pub approved: Vec<String>,
    pub reason: String,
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

    /// Whether it has the same batches as another, in whatever order their metrics come.
    pub(crate) fn has_batches_of(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|side| {
            let metrics = side.batches.iter().flat_map(|batches| &batches.metrics);
            BTreeMap::from_iter(metrics.map(|metric| (&metric.name, metric)))
        });
        own == theirs
    }

    /// False for one that was recorded in format 1.
    pub(crate) fn has_digests(&self) -> bool {
        self.runs.iter().flat_map(|run| &run.metrics).any(|metric| metric.digest.is_some())
    }

    /// Drops all that is kept of some metrics. The test is given a name, and whether it is derived.
    pub(crate) fn retain_metrics(&mut self, is_kept: &dyn Fn(&str, bool) -> bool) {
        for run in self.runs.iter_mut().chain(&mut self.reviewed) {
            run.metrics.retain(|metric| is_kept(&metric.name, false));
            run.derived.retain(|metric| is_kept(&metric.name, true));
        }
        self.rules.retain(|rules| rules.metrics().all(|metric| is_kept(metric, false)));
        self.bands.retain(|band| is_kept(&band.metric, false));
        if let Some(batches) = &mut self.batches {
            batches.metrics.retain(|metric| is_kept(&metric.name, metric.is_derived()));
        }
    }

    /// This baseline with an `earlier` one's numbers, of the same runs, for the metrics that are kept.
    pub(crate) fn keeping(
        mut self,
        mut earlier: Self,
        is_kept: &dyn Fn(&str, bool) -> bool,
    ) -> Self {
        let (reviewed, rules) =
            (std::mem::take(&mut self.reviewed), std::mem::take(&mut self.rules));
        let rule_count = earlier.rules.len();
        earlier.retain_metrics(is_kept);
        self.retain_metrics(&|metric, is_derived| !is_kept(metric, is_derived));
        // A rule reads many metrics, so it is fitted again only if one of them is gone.
        let rules = if earlier.rules.len() == rule_count.max(1) { earlier.rules } else { rules };
        for (name, learned) in &mut self.observations {
            let approved = earlier.observations.remove(name);
            if let Some(approved) = approved.filter(|_| is_kept(&Setup::violations_of(name), false))
            {
                *learned = approved;
            }
        }
        for (kept, own) in earlier.runs.iter_mut().zip(self.runs) {
            kept.metrics.extend(own.metrics);
            kept.derived.extend(own.derived);
        }
        self.bands.extend(earlier.bands);
        self.bands.sort_by(|a, b| a.metric.cmp(&b.metric));
        let batches = earlier.batches.zip(self.batches).map(|(mut kept, own)| {
            kept.metrics.extend(own.metrics);
            kept
        });
        Self { runs: earlier.runs, batches, reviewed, rules, ..self }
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
