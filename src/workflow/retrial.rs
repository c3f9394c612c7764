//! Running an edited test as its baseline was run, so that like is compared with like.

use std::sync::Arc;

use super::plan::Plan;
use super::supply::Supply;
use crate::Error;
use crate::judge::{Deepened, Edits, Retrial, RunSource, batches_near};
use crate::record::{Baseline, BatchLayout, BatchTally, RunRecord, metric_names};

impl Plan {
    /// The same plan with the baseline's steps, seeds and points, and with those observations alone
    /// that the baseline has taught. Handlers hear nothing of it.
    pub(super) fn as_approved(&self, baseline: &Baseline) -> Result<Self, Error> {
        let mut plan = self.clone().quiet();
        let changes = baseline.setup.changes_to(&self.settings.setup());
        plan.settings.observers.retain(|own| {
            changes.iter().all(|change| change.what != format!("observation {}", own.name))
        });
        plan.maker.options.steps = baseline.setup.steps.unwrap_or(plan.maker.options.steps);
        plan.design.seed_set = baseline.setup.seed_set;
        plan.design = plan.design.meeting(baseline);
        let plan = plan.knowing(baseline.observations.clone());
        plan.map_err(|cause| Error::file(&self.baseline_path(), cause))
    }

    /// Whether this plan's runs can stand in for those of its variant [`as_approved`](Self::as_approved).
    pub(super) fn runs_like(&self, variant: &Self) -> bool {
        let shape =
            |own: &Self| (own.maker.options.steps, own.design.seed_set, own.design.points.len());
        let mut observers = variant.settings.observers.iter().map(|own| &*own.name);
        shape(self) == shape(variant)
            && observers.all(|name| self.learned.get(name) == variant.learned.get(name))
    }

    /// The same plan, to judge and to draw only what an edited test shares with its baseline.
    pub(super) fn sharing(
        mut self,
        mut baseline: Baseline,
        edits: &Edits,
        runs: &[RunRecord],
    ) -> Self {
        baseline.retain_metrics(&|metric, is_derived| edits.is_shared(metric, is_derived));
        let unshared =
            metric_names(runs.iter()).into_iter().filter(|own| !edits.is_shared(own, false));
        self.settings.judge.ignored.extend(unshared.map(|name| name.to_string()));
        Self { approved: Some(Arc::new(baseline)), ..self }
    }
}

/// Makes a plan's runs, and its batches like the baseline's. It gives none if some fail, as they
/// may at steps that the test no longer has.
pub(super) fn retry(plan: &Plan, baseline: &Baseline) -> Result<Retrial, Error> {
    let (mut supply, mut runs) = (Supply::new(plan, plan.planned()), Vec::new());
    supply.extend(&mut runs, plan.planned())?;
    if supply.shortfall().is_some() || runs.iter().any(RunRecord::has_failed) {
        return Ok(Retrial::default());
    }
    let (layout, mut batches) = (BatchLayout::of(&baseline.runs), None);
    if let Some(approved) = baseline.batches.as_ref().filter(|_| supply.may_go_deep()) {
        let (mut deepened, mut tally) =
            (Deepened::default(), [BatchTally::like(&layout, approved)]);
        deepened.fill(&mut supply, &layout, &batches_near(&layout, &runs), &mut tally)?;
        let [tally] = tally;
        let is_whole = deepened.failed.is_empty() && supply.shortfall().is_none();
        batches = is_whole.then(|| tally.finish(&layout));
    }
    Ok(Retrial { runs: Some(runs), batches })
}
