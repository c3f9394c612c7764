//! Shrinking a failure to the fewest agents, the fewest steps and the parameters nearest the defaults.

use std::sync::Arc;

use serde_json::Value;

use super::region::roundest;
use crate::Error;
use crate::check::{Handlers, StopEarly};
use crate::record::{End, RunRecord};
use crate::run::RunOptions;
use crate::sim::{Axis, Params, Replicates, RunId, Values};
use crate::verdict::{Shrunk, Verdict};
use crate::workflow::Plan;

const MOST_RUNS: usize = 1500;
/// Seeds tried at a point before it is taken to pass, where the failure is a matter of chance.
const SEEDS: usize = 8;
/// The most seeds tried with few agents, where runs are cheap and a failure is rarer.
const MOST_SEEDS: usize = 128;
/// Reals are narrowed to this share of their axis.
const PRECISION: f64 = 0.01;

/// The step at which a run fails, and the fact that breaks. A crash has no fact.
fn failure(run: &RunRecord) -> Option<(u64, Option<Arc<str>>)> {
    let broken = run
        .broken_facts()
        .min_by_key(|first| first.step)
        .map(|first| (first.step, Some(first.check.clone())));
    broken.or(matches!(run.end, End::Failed(_)).then_some((run.steps, None)))
}

/// Shrinks the verdict's clearest run, if it crashed or broke a fact.
pub(super) fn shrink_clearest(plan: &Plan, verdict: &mut Verdict) -> Result<(), Error> {
    let clearest = verdict.runs.iter().find(|run| Some(&run.id) == verdict.clearest_run.as_ref());
    let Some((run, (step, fact))) = clearest.and_then(|run| Some((run.id.clone(), failure(run)?)))
    else {
        return Ok(());
    };
    let mut handlers = Handlers::default();
    handlers.add(StopEarly);
    let options = RunOptions { handlers, ..plan.maker.options.quiet() };
    let mut shrinker = Shrinker { plan, options, fact, run, step, seeds: SEEDS, spent: 0 };
    shrinker.shrink()?;
    let Shrinker { run, step, .. } = shrinker;
    let is_off = |(name, value): &(&str, Value)| {
        plan.design.space.default_of(name).is_ok_and(|default| default != *value)
    };
    let off_default = run.params.iter().filter(is_off).map(|(name, _)| name.to_owned()).collect();
    verdict.shrunk = Some(Shrunk { run, step, off_default });
    Ok(())
}

struct Shrinker<'a> {
    plan: &'a Plan,
    /// Stops at the first failure, so that neither later steps nor later seeds are paid for.
    options: RunOptions,
    /// The failure has to stay the same one.
    fact: Option<Arc<str>>,
    run: RunId,
    step: u64,
    seeds: usize,
    spent: usize,
}

impl Shrinker<'_> {
    fn shrink(&mut self) -> Result<(), Error> {
        // If other seeds fail too, chance plays little part, and two are enough.
        let mut others = 0;
        for replicate in 0..4 {
            others += usize::from(
                self.try_runs(vec![
                    self.plan.design.id(&self.run.params, Replicates::Spare.nth(replicate)),
                ])?
                .is_some(),
            );
        }
        let original = self.run.params.clone();
        let mut axes: Vec<&Axis> = self.plan.design.space.axes.iter().collect();
        axes.sort_by_key(|axis| !matches!(axis.values, Values::Whole { is_size: true, .. }));
        for _ in 0..3 {
            let before = self.run.params.clone();
            for &axis in &axes {
                let is_size = matches!(axis.values, Values::Whole { is_size: true, .. });
                self.seeds = if others == 4 && !is_size { 2 } else { SEEDS };
                self.shrink_axis(axis)?;
            }
            if self.run.params == before {
                break;
            }
        }
        for &axis in
            axes.iter().filter(|axis| matches!(axis.values, Values::Whole { is_size: true, .. }))
        {
            self.shrink_further(axis, &original)?;
        }
        for replicate in 0..2 * SEEDS {
            let id = self.plan.design.id(&self.run.params, Replicates::Spare.nth(replicate));
            if let Some(sooner) = self.try_runs(vec![id])?.filter(|(_, step)| *step < self.step) {
                (self.run, self.step) = sooner;
            }
        }
        Ok(())
    }

    /// Spends on more seeds what fewer agents have saved, for as long as the size keeps falling.
    fn shrink_further(&mut self, axis: &Axis, original: &Params) -> Result<(), Error> {
        let size =
            |params: &Params| params.get(&axis.name).and_then(|size| size.as_f64()).unwrap_or(1.0);
        let mut tried = SEEDS;
        loop {
            let saving = size(original) / size(&self.run.params).max(1.0);
            self.seeds = (SEEDS * saving as usize).min(MOST_SEEDS);
            if self.seeds <= tried {
                return Ok(());
            }
            tried = self.seeds;
            self.shrink_axis(axis)?;
        }
    }

    /// Tries the goal itself, then halves the gap between it and the nearest value known to fail.
    fn shrink_axis(&mut self, axis: &Axis) -> Result<(), Error> {
        let default = self.plan.design.space.default_of(&axis.name).unwrap_or_default();
        let goal = match axis.values {
            Values::Whole { low, is_size: true, .. } => low.into(),
            Values::Whole { low, high, .. } => {
                default.as_i64().unwrap_or(low).clamp(low, high).into()
            }
            Values::Real { low, high, .. } => {
                default.as_f64().unwrap_or(low).clamp(low, high).into()
            }
            Values::Choice(_) => default,
        };
        let current = |shrinker: &Self| shrinker.run.params.get(&axis.name).unwrap_or_default();
        let Some(mut passing) = axis.position(&goal) else { return Ok(()) };
        if current(self) == goal || self.try_value(axis, goal)? {
            return Ok(());
        }
        while let Some(failing) = axis.position(&current(self)) {
            let towards_goal = |share: f64| axis.at(failing + share * (passing - failing));
            let middle =
                match (&axis.values, towards_goal(0.35).as_f64(), towards_goal(0.65).as_f64()) {
                    (Values::Real { .. }, Some(near), Some(far))
                        if (failing - passing).abs() > PRECISION =>
                    {
                        roundest(near, far).into()
                    }
                    (Values::Whole { .. }, ..) => towards_goal(0.5),
                    _ => break,
                };
            let Some(position) = axis
                .position(&middle)
                .filter(|&position| position != failing && position != passing)
            else {
                break;
            };
            if !self.try_value(axis, middle)? {
                passing = position;
            }
        }
        Ok(())
    }

    /// Moves to this value if the failure is still there, with the same seed or another.
    fn try_value(&mut self, axis: &Axis, value: Value) -> Result<bool, Error> {
        let params: Params = self.run.params.with(&axis.name, value);
        if !self.plan.design.space.is_valid(&params) {
            return Ok(false);
        }
        let fresh = (1..self.seeds).map(|replicate| {
            self.plan.design.id(&params, Replicates::Spare.nth(self.spent + replicate))
        });
        let ids = [RunId { params: params.clone(), ..self.run.clone() }]
            .into_iter()
            .chain(fresh)
            .collect();
        Ok(self.try_runs(ids)?.map(|found| (self.run, self.step) = found).is_some())
    }

    /// The first of the runs to fail in the same way, and its step.
    fn try_runs(&mut self, ids: Vec<RunId>) -> Result<Option<(RunId, u64)>, Error> {
        if self.spent >= MOST_RUNS || self.plan.maker.is_out_of_time() {
            return Ok(None);
        }
        let runs = self.plan.maker.make_aside(&self.options, ids)?;
        self.spent += if runs.iter().any(RunRecord::has_hung) { MOST_RUNS } else { runs.len() };
        let same = |run: RunRecord| {
            failure(&run)
                .filter(|(_, fact)| *fact == self.fact && !run.has_hung())
                .map(|(step, _)| (run.id, step))
        };
        Ok(runs.into_iter().find_map(same))
    }
}
