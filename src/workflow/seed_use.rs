//! The cheap part of the seed audit, which every recording makes.

use super::design::USUAL_RUNS;
use super::plan::Plan;
use crate::Error;
use crate::error::require;
use crate::record::RunRecord;
use crate::sim::Replicates;
use crate::stats::describe::stride;
use crate::verdict::{Note, Verdict};

/// How many runs are made again.
const AUDITED: usize = 4;

/// Refuses a model that ignores its seed, or that heeds it and is said not to. Returns whether a
/// seed gives the same run again.
pub(super) fn audit_seeds(plan: &Plan, verdict: &mut Verdict) -> Result<bool, Error> {
    let (runs, design) = (&verdict.runs, &plan.design);
    let sample: Vec<&RunRecord> = runs.iter().step_by(runs.len().div_ceil(AUDITED)).collect();
    let is_same = |again: Vec<RunRecord>| {
        sample.iter().zip(&again).all(|(first, again)| first.has_same_summaries(again))
    };
    let is_replayable =
        is_same(plan.maker.make_quietly(sample.iter().map(|run| run.id.clone()).collect())?);
    // Each replicate is set beside the first at its point.
    let points = design.points.len();
    let is_like_first =
        |position: usize, run: &RunRecord| run.has_same_summaries(&runs[position % points]);
    let mut ignores_seed =
        runs.iter().enumerate().all(|(position, run)| is_like_first(position, run));
    // A sweep may have one run at each point, and a model few outcomes, so spare seeds are tried
    // until one gives another run.
    let (mut tried, most) =
        (0, if plan.judge().is_exact { AUDITED } else { 2 * runs.len().max(USUAL_RUNS) });
    while ignores_seed && tried < most {
        let spares = tried..most.min(2 * tried + AUDITED);
        let point = |spare: usize| spare * stride(points, most) % points;
        let id = |spare| design.id(&design.points[point(spare)], Replicates::Spare.nth(spare));
        let again = plan.maker.make_quietly(spares.clone().map(id).collect())?;
        ignores_seed =
            spares.clone().zip(&again).all(|(spare, run)| is_like_first(point(spare), run));
        tried = spares.end;
    }
    match plan.judge().is_exact {
        true => require!(
            is_replayable && ignores_seed,
            "the test is declared deterministic, and its runs differ from one another"
        ),
        false => require!(
            !ignores_seed,
            "every seed gives the same run, so {} runs are no more evidence than one. Pass the seed on \
             to the model, or track something that varies. If the model has no randomness, say {}",
            runs.len(),
            plan.frontend.words().deterministic
        ),
    }
    if !is_replayable {
        verdict.note(Note::NotReplayable);
    }
    Ok(is_replayable)
}
