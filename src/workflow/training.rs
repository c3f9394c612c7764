//! Teaching the observations, from runs of their own.

use std::collections::BTreeMap;

use super::plan::Plan;
use super::vacuity::require_yield;
use crate::Error;
use crate::check::Training;
use crate::error::require;
use crate::record::RunRecord;
use crate::run::{RunOptions, lock, panics};
use crate::sim::Replicates;

/// As many as the MASTER paper learned from.
const TRAINING_RUNS: usize = 30;

/// The plan with its observations taught or, if a training run failed, those runs.
pub(super) fn train(plan: &Plan) -> Result<Result<Plan, Vec<RunRecord>>, Error> {
    let (observers, design) = (&plan.settings.observers, &plan.design);
    if observers.is_empty() {
        return Ok(Ok(plan.clone()));
    }
    let options = RunOptions {
        is_training: true,
        observers: observers.as_slice().into(),
        ..plan.maker.options.quiet()
    };
    let point = |run: usize| &design.points[run * design.points.len() / TRAINING_RUNS];
    let ids = (0..TRAINING_RUNS).map(|run| design.id(point(run), Replicates::Spare.nth(run)));
    let runs = plan.maker.make_aside(&options, ids.collect())?;
    if runs.iter().any(RunRecord::has_failed) {
        return Ok(Err(runs));
    }
    let by_run = std::mem::take(&mut lock(&options.gleanings).captured);
    let mut learned = BTreeMap::new();
    for (index, observer) in observers.iter().enumerate() {
        let (name, mut captured) = (&observer.name, Training::default());
        by_run.values().for_each(|run| captured.merge(&run[index]));
        if captured.count() == 0 {
            require_yield(plan, &runs)?;
        }
        require!(
            captured.count() > 0,
            "`{name}` has nothing to learn from: `{}` had no finite value at its steps",
            observer.metric
        );
        captured.close();
        let taught = panics::catch(false, &mut || observer.observation.learned(&captured));
        let taught = taught.map_err(|cause| Error::Setup(format!("learning `{name}` {cause}")))?;
        learned.insert(name.to_string(), taught);
    }
    plan.clone().knowing(learned).map(Ok).map_err(Error::Setup)
}
