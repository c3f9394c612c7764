//! After a sweep has failed: where, and in what smallest case?

use std::collections::HashSet;

use super::{region, shrink};
use crate::Error;
use crate::judge::{Pairing, stand_in};
use crate::record::{Baseline, RunRecord};
use crate::sim::{Params, Replicates, RunId, Stream};
use crate::stats::describe::stride;
use crate::stats::{Alternative, binomial};
use crate::verdict::{Count, Note, Reason, Region, Verdict};
use crate::workflow::{Explainer, Plan};

/// Fresh runs on each side of a rule.
const FRESH_RUNS: usize = 40;
/// A rule needs so many failures to rest on.
const LEAST_FAILURES: usize = 3;
/// A rule is fitted to at most about so many runs.
const MOST_FITTED: usize = 200_000;

pub(super) struct Explain {
    /// Whether fresh runs may be made between the design's points.
    pub is_continuous: bool,
}

/// What counts as a failure.
enum Symptom<'a> {
    Failed,
    /// Most twins are identical, and these are not.
    Differs,
    OddBeside(&'a Baseline),
}

impl Explainer for Explain {
    fn explain(&self, plan: &Plan, verdict: &mut Verdict) -> Result<(), Error> {
        let baseline = plan.baseline();
        if !verdict.reason.points_to_fault() || verdict.runs.iter().any(RunRecord::has_hung) {
            return Ok(());
        }
        let own_baseline = (baseline.is_none() && verdict.reason == Reason::OddRuns)
            .then(|| stand_in(&verdict.runs, &verdict.suspects));
        if let Some((symptom, failures)) =
            failures(plan, baseline.or(own_baseline.as_ref()), baseline.is_some(), verdict)
        {
            let fitted: Vec<&RunRecord> =
                verdict.runs.iter().step_by(stride(verdict.runs.len(), MOST_FITTED)).collect();
            let has_failed: Vec<bool> =
                fitted.iter().map(|run| failures.contains(&run.id)).collect();
            let points: Vec<&Params> = fitted.iter().map(|run| &run.id.params).collect();
            if let Some(mut region) = region::describe(&points, &has_failed)
                .filter(|region| region.coverage.of >= LEAST_FAILURES)
            {
                self.check_afresh(plan, &symptom, &mut region)?;
                if is_convincing(&region, points.len()) {
                    verdict.region = Some(region);
                } else if region.coverage.of >= 5 * LEAST_FAILURES {
                    verdict.note(Note::NoRegion);
                }
            }
        }
        shrink::shrink_clearest(plan, verdict)
    }
}

fn failures<'a>(
    plan: &Plan,
    normal: Option<&'a Baseline>,
    has_twins: bool,
    verdict: &Verdict,
) -> Option<(Symptom<'a>, HashSet<RunId>)> {
    let failed: HashSet<RunId> =
        verdict.runs.iter().filter(|run| run.has_failed()).map(|run| run.id.clone()).collect();
    if !failed.is_empty() {
        return Some((Symptom::Failed, failed));
    }
    let normal = normal?;
    if has_twins {
        let differing = Pairing::with(normal, &verdict.runs).few_that_differ();
        if !differing.is_empty() {
            return Some((Symptom::Differs, differing.iter().map(|run| run.id.clone()).collect()));
        }
    }
    let odd = plan.judge().suspects(Some(normal), &verdict.runs);
    Some((Symptom::OddBeside(normal), odd.into_iter().map(|suspect| suspect.run).collect()))
}

/// A box can be drawn round any few failures. Fresh runs, or a nearly clean split, show that it is real.
fn is_convincing(region: &Region, runs: usize) -> bool {
    let outside = region.fresh_outside.map_or(0.0, |fresh| fresh.hits as f64 / fresh.of as f64);
    let overall = outside.max(region.coverage.of as f64 / runs as f64);
    let (count, level) =
        region.fresh_inside.map_or((region.precision, 1e-4), |fresh| (fresh, 0.01));
    binomial(count.hits as u64, count.of as u64, overall, Alternative::Greater)
        .is_ok_and(|test| test.p_value <= level)
}

impl Explain {
    fn check_afresh(
        &self,
        plan: &Plan,
        symptom: &Symptom,
        region: &mut Region,
    ) -> Result<(), Error> {
        if matches!(symptom, Symptom::Differs) || plan.maker.is_out_of_time() {
            return Ok(());
        }
        let count = |inside: bool| {
            let runs = plan.maker.make_quietly(self.fresh_ids(plan, region, inside))?;
            let odd = match symptom {
                Symptom::OddBeside(normal) => plan.judge().suspects(Some(normal), &runs).len(),
                _ => 0,
            };
            let hits = odd + runs.iter().filter(|run| run.has_failed()).count();
            Ok::<_, Error>(
                Some(Count { hits: hits.min(runs.len()), of: runs.len() })
                    .filter(|count| count.of > 0),
            )
        };
        (region.fresh_inside, region.fresh_outside) = (count(true)?, count(false)?);
        Ok(())
    }

    fn fresh_ids(&self, plan: &Plan, region: &Region, inside: bool) -> Vec<RunId> {
        let mut stream = Stream::new(plan.settings.seed, "fresh points");
        let is_wanted = |params: &Params| {
            region.conditions.iter().all(|condition| condition.holds(params)) == inside
        };
        let mut points: Vec<Params> = Vec::new();
        if self.is_continuous {
            let draw = |_| {
                plan.design
                    .space
                    .at(&Vec::from_iter(plan.design.space.axes.iter().map(|_| stream.uniform())))
            };
            points.extend(
                (0..2000 * FRESH_RUNS)
                    .map(draw)
                    .filter(|params| is_wanted(params) && plan.design.space.is_valid(params))
                    .take(FRESH_RUNS),
            );
        }
        if points.is_empty() {
            points.extend(plan.design.points.iter().filter(|params| is_wanted(params)).cloned());
            stream.shuffle(&mut points);
        }
        points
            .iter()
            .cycle()
            .zip(Replicates::Spare.nth(0)..)
            .take(FRESH_RUNS)
            .map(|(params, replicate)| plan.design.id(params, replicate))
            .collect()
    }
}
