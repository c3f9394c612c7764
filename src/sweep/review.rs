//! Follow-up questions about a verdict: the reviewer "Pat" of the WW paper.

use std::cell::Cell;
use std::collections::HashSet;
use std::ops::Deref;

use serde::Serialize;

use super::design::{require_value, to_json};
use super::{search, shrink};
use crate::Error;
use crate::error::require;
use crate::judge::stand_in;
use crate::record::{Baseline, RunRecord};
use crate::run::RunOptions;
use crate::sim::{Params, Replicates, RunId};
use crate::tester::Tester;
use crate::verdict::{Count, Reason, Verdict};
use crate::workflow::{Design, Plan, Settings, Supply, advise, judge_runs};

/// Runs made to answer a what-if.
const WHAT_IF_RUNS: usize = 20;
/// More than a claim adds to a test's runs, so that follow-ups never share a seed.
const MOST_CLAIM_RUNS: usize = 50_000;

/// A [`Verdict`] that can be asked more. It dereferences to the verdict.
///
/// Each answer is a test of its own, at the tester's false-alarm rate. Handlers hear nothing of it.
pub struct Review<S> {
    tester: Tester<S>,
    verdict: Verdict,
    /// The first replicate whose seed has not been used.
    next_replicate: Cell<usize>,
}

impl<S: 'static> Tester<S> {
    /// Runs the test as [`run`](Self::run) does, and keeps it ready for follow-up questions.
    pub fn review(&self) -> Result<Review<S>, Error> {
        Ok(Review {
            tester: self.clone(),
            verdict: self.run()?,
            next_replicate: Cell::new(Replicates::FollowUps.nth(0)),
        })
    }
}

impl<S> Deref for Review<S> {
    type Target = Verdict;

    fn deref(&self) -> &Verdict {
        &self.verdict
    }
}

impl<S> std::fmt::Display for Review<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.verdict.fmt(f)
    }
}

impl<S: 'static> Review<S> {
    /// Makes so many more runs, on seeds not used before, and judges them. Relations and expectations
    /// are decided afresh, starting from that many.
    pub fn more(&self, runs: usize) -> Result<Verdict, Error> {
        require!(runs > 0, "a follow-up needs at least one run");
        let plan = self.tester.plan()?.quiet().with_baseline()?;
        let (first_replicate, replicates) =
            (self.next_replicate.get(), runs.div_ceil(plan.design.points.len()));
        self.next_replicate.set(first_replicate + replicates.max(MOST_CLAIM_RUNS));
        let plan = Plan {
            design: Design { first_replicate, ..plan.design },
            settings: Settings { runs: Some(replicates), ..plan.settings },
            ..plan
        };
        let mut supply = Supply::new(&plan, runs);
        let mut verdict = judge_runs(&plan, &self.tester.studies(), &mut supply, |_| Ok(()))?;
        if verdict.claims.is_empty() {
            verdict.note_confidence();
        }
        close(&plan, supply, verdict)
    }

    /// Does the clearest run still fail with one parameter changed? It is made with its own seed
    /// and 19 others. A run fails if it crashes, breaks a fact, or is odd beside the baseline.
    pub fn what_if(&self, parameter: &str, value: impl Serialize) -> Result<Count, Error> {
        let value = to_json(value).map_err(Error::Setup)?;
        require_value(&self.tester.space, parameter, value.clone())?;
        let params = self.subject()?.params.with(parameter, value);
        require!(self.tester.space.is_valid(&params), "the sweep's filter turns down {params}");
        self.count_failures(&self.tester, params)
    }

    /// Does the clearest run still fail with its initial state changed? It is counted as in
    /// [`what_if`](Self::what_if).
    pub fn what_if_start(
        &self,
        change: impl Fn(&mut S) + Send + Sync + 'static,
    ) -> Result<Count, Error> {
        self.count_failures(&self.tester.with_start(change), self.subject()?.params.clone())
    }

    /// Makes the same runs with another build of the model, and compares them pair by pair. The
    /// other build is taken as the approved one. It may be of another type, with the same metrics.
    /// To make that a lasting part of a test, use [`Relation::against`](crate::Relation::against).
    pub fn compare_with<T: 'static>(&self, other: &Tester<T>) -> Result<Verdict, Error> {
        let ids: Vec<RunId> = self.verdict.runs.iter().map(|run| run.id.clone()).collect();
        let records = |plan: Plan| {
            let steps = self.tester.settings.steps;
            let options = RunOptions { by_window: true, steps, ..plan.maker.options.quiet() };
            plan.maker.make_aside(&options, ids.clone())
        };
        let theirs = records(other.plan()?)?;
        let crashed = theirs.iter().find(|run| !run.is_whole());
        require!(
            crashed.is_none(),
            "the other build crashed in {}",
            crashed.map(|run| run.id.to_string()).unwrap_or_default()
        );
        self.tester.settings.judge.compare(
            &self.verdict.name,
            &Baseline::new(theirs),
            records(self.tester.plan()?)?,
        )
    }

    /// Attacks a green: searches the sweep's space, in at most `budget` runs, for parameters that
    /// crash the model or break a fact, and shrinks what it finds.
    ///
    /// The search follows values as they near the bounds of [`within`](crate::facts::within) and
    /// [`conserved`](crate::facts::conserved), and drives each tracked metric to its extremes.
    pub fn attack(&self, budget: usize) -> Result<Verdict, Error> {
        require!(
            !self.tester.space.axes.is_empty(),
            "an attack searches a sweep's parameters, and this test has none"
        );
        require!(budget > 0, "an attack needs at least one run");
        let plan = self.tester.plan()?.quiet().with_baseline()?;
        let mut supply = Supply::new(&plan, budget);
        let runs = search::search(&plan, &mut supply, &self.verdict.runs, budget)?;
        let mut verdict = plan.judge().open_verdict(&self.verdict.name, runs, 0, &mut supply);
        shrink::shrink_clearest(&plan, &mut verdict)?;
        close(&plan, supply, verdict)
    }

    fn subject(&self) -> Result<&RunId, Error> {
        self.verdict
            .clearest_run
            .as_ref()
            // A relation's run fails only with the relation's change, which a what-if does not make.
            .filter(|_| self.verdict.reason != Reason::ClaimFailed)
            .ok_or_else(|| Error::Setup("no run failed, so there is none to ask about".to_owned()))
    }

    fn count_failures(&self, tester: &Tester<S>, params: Params) -> Result<Count, Error> {
        let plan = tester.plan()?.with_baseline()?;
        let is_odd_alone = plan.approved.is_none() && self.verdict.reason == Reason::OddRuns;
        let stand_in = is_odd_alone.then(|| stand_in(&self.verdict.runs, &self.verdict.suspects));
        let normal = plan.baseline().or(stand_in.as_ref());
        let fresh = (1..WHAT_IF_RUNS)
            .map(|replicate| plan.design.id(&params, Replicates::Spare.nth(replicate)));
        let runs = plan.maker.make_quietly(
            [RunId { params: params.clone(), ..self.subject()?.clone() }]
                .into_iter()
                .chain(fresh)
                .collect(),
        )?;
        let odd = normal.map_or(Vec::new(), |normal| plan.judge().suspects(Some(normal), &runs));
        let odd: HashSet<RunId> = odd.into_iter().map(|suspect| suspect.run).collect();
        let fails = |run: &&RunRecord| run.has_failed() || odd.contains(&run.id);
        Ok(Count { hits: runs.iter().filter(fails).count(), of: runs.len() })
    }
}

fn close(plan: &Plan, supply: Supply, mut verdict: Verdict) -> Result<Verdict, Error> {
    advise(plan, &mut verdict)?;
    supply.close(&mut verdict);
    Ok(Verdict { strictness: plan.settings.strictness, ..verdict })
}
