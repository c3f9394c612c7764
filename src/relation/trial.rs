//! What every claim needs: its part of the error budget, runs on demand, and a place in the verdict.

use std::sync::Arc;

use crate::Error;
use crate::capture::Metric;
use crate::error::require;
use crate::judge::{Budget, Judge};
use crate::record::{End, RunRecord};
use crate::run::{Observer, RunOptions};
use crate::sim::RunId;
use crate::tester::Tester;
use crate::verdict::{Claim, Reason, Signal, Verdict};
use crate::workflow::{BaselineLocation, ClaimTest, Plan};

/// A claim goes on to this many times the test's own runs before it gives up.
const MOST_DOUBLINGS: u32 = 4;
/// Past this many runs, a large test is not multiplied.
const AMPLE_RUNS: usize = 2000;

/// A claim's two error rates: its part of the false-alarm budget, and the chance of a wrong green.
pub(super) struct Rates {
    pub budget: Budget,
    pub miss: f64,
}

/// A signal, and the sentences that back it.
pub(super) struct Finding {
    pub signal: Signal,
    pub evidence: Vec<String>,
    pub runs: usize,
    /// A run that shows the fault on its own.
    pub witness: Option<RunId>,
}

impl Finding {
    pub fn new(signal: Signal, runs: usize, evidence: String) -> Self {
        Self { signal, evidence: vec![evidence], runs, witness: None }
    }

    pub fn shown_by(self, run: &RunRecord) -> Self {
        Self { witness: Some(run.id.clone()), ..self }
    }

    /// The same, said of the part of a sweep that holds this run.
    pub fn in_part(mut self, run: &RunRecord) -> Self {
        self.evidence.push(format!("that is in one part of the sweep, as at {}", run.id.params));
        self
    }

    /// The same finding, or an undecided one if it is `excused`.
    pub fn unless(self, excused: bool) -> Self {
        Self { signal: if excused { Signal::Amber } else { self.signal }, ..self }
    }

    /// The gravest of several, with the evidence of all that are as grave.
    pub fn worst(findings: Vec<Self>) -> Self {
        let signal = findings.iter().map(|finding| finding.signal).max().unwrap_or(Signal::Green);
        let runs = findings.iter().map(|finding| finding.runs).max().unwrap_or(0);
        let witness = findings.iter().find_map(|finding| finding.witness.clone());
        let gravest = findings.into_iter().filter(|finding| finding.signal == signal);
        Self {
            signal,
            runs,
            witness,
            evidence: gravest.flat_map(|finding| finding.evidence).collect(),
        }
    }
}

/// Why a claim ended before its own test could decide it.
pub(super) enum Halt {
    Early(Finding),
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<crate::stats::Error> for Halt {
    fn from(error: crate::stats::Error) -> Self {
        Self::Error(Error::Setup(error.to_string()))
    }
}

/// One claim's view of the test.
pub(super) struct Trial<'a> {
    pub plan: &'a Plan,
    /// The test's own runs, which need not be made again.
    known: &'a [RunRecord],
    planned: usize,
    /// Whether there is one run, which is being replayed.
    pub is_replay: bool,
}

impl Trial<'_> {
    pub fn judge(&self) -> &Judge {
        self.plan.judge()
    }

    /// The numbers of runs at which a claim looks at its data.
    pub fn stages(&self) -> Vec<usize> {
        let doublings = if self.judge().is_exact { 0 } else { MOST_DOUBLINGS };
        let stages = (0..=doublings).map(|doubling| self.planned << doubling);
        stages.filter(|&runs| runs == self.planned || runs <= AMPLE_RUNS).collect()
    }

    /// The runs of the model as it is.
    pub fn base<S: 'static>(&self, tester: &Tester<S>) -> Result<Arm<'_>, Error> {
        let mut arm = self.arm(tester, "the model")?;
        let is_reusable = |(position, run): &(usize, &RunRecord)| {
            self.plan.maker.options.by_window && run.id == self.plan.design.id_at(*position)
        };
        arm.runs.extend(
            self.known.iter().enumerate().take_while(is_reusable).map(|(_, run)| run.clone()),
        );
        // Other arms check no observations, so they have no counts to compare.
        let is_count = |metric: &Metric| {
            !self.plan.maker.options.observers.is_empty()
                && Metric::comes_from(&metric.name, Observer::COUNTS)
        };
        arm.runs.iter_mut().for_each(|run| run.metrics.retain(|metric| !is_count(metric)));
        arm.runs.iter_mut().for_each(RunRecord::keep_statistics_alone);
        Ok(arm)
    }

    /// The runs of any tester, on this test's seeds and parameters.
    pub fn arm<S: 'static>(&self, tester: &Tester<S>, label: &str) -> Result<Arm<'_>, Error> {
        let mut tester = tester.clone();
        tester.settings.location = BaselineLocation::Nowhere;
        (tester.settings.observers, tester.settings.positions) = (Vec::new(), None);
        (tester.claims, tester.points) = (Vec::new(), Arc::new(|_| Ok(vec![Default::default()])));
        Ok(Arm {
            test: self.plan,
            own: tester.plan()?,
            label: label.to_owned(),
            counts_facts: false,
            is_replay: self.is_replay,
            runs: Vec::new(),
        })
    }
}

/// The runs of one version of the model, made as they are asked for.
pub(super) struct Arm<'a> {
    test: &'a Plan,
    pub own: Plan,
    pub label: String,
    /// Whether a broken fact is what the claim counts, and not a failure.
    pub counts_facts: bool,
    is_replay: bool,
    runs: Vec<RunRecord>,
}

impl Arm<'_> {
    /// The first `count` runs. A crash or a broken fact decides the claim, and so does the end of the time budget.
    pub fn first(&mut self, count: usize) -> Result<&[RunRecord], Halt> {
        let made = self.runs.len();
        if made < count {
            if self.test.maker.is_out_of_time() {
                return Err(Halt::Early(Finding::new(
                    Signal::Amber,
                    made,
                    "the time budget ran out".to_owned(),
                )));
            }
            let options = RunOptions {
                is_replay: self.is_replay,
                derives: false,
                ..self.own.maker.options.quiet()
            };
            self.runs
                .extend(self.own.maker.make_aside(&options, self.test.design.ids(made..count))?);
            // A claim's rules speak of the tracked metrics' statistics, and of nothing else.
            self.runs[made..].iter_mut().for_each(RunRecord::keep_statistics_alone);
        }
        for run in &self.runs {
            if let Some(first) = run.broken_facts().next().filter(|_| !self.counts_facts) {
                let evidence = format!("`{}` broke in {}: {first}", first.check, self.label);
                return Err(Halt::Early(
                    Finding::new(Signal::Red, self.runs.len(), evidence).shown_by(run),
                ));
            }
            if let End::Failed(cause) = &run.end {
                let evidence =
                    format!("{} crashed: {}, step {}: {cause}", self.label, run.id, run.steps);
                return Err(Halt::Early(
                    Finding::new(Signal::Red, self.runs.len(), evidence).shown_by(run),
                ));
            }
        }
        Ok(&self.runs[..count])
    }
}

/// Refuses to take many copies of one run for many runs.
pub(super) fn require_variety(trial: &Trial, arms: &[&[RunRecord]]) -> Result<(), Error> {
    let is_copies = |runs: &&[RunRecord]| runs.iter().all(|run| run.is_same_as(&runs[0]));
    require!(
        trial.judge().is_exact || !arms.iter().all(is_copies),
        "every seed gives the same run, so nothing can be said of the distribution. Pass the seed on to \
         the model, or say `.deterministic()` if it has no randomness"
    );
    Ok(())
}

impl<S: 'static> Tester<S> {
    /// Adds a claim that `decide` settles after the test's own runs and, if it `replays`, after a replay.
    pub(super) fn claim<F>(mut self, name: String, replays: bool, decide: F) -> Self
    where
        F: Fn(&Tester<S>, &Trial, Budget) -> Result<Finding, Halt> + Send + Sync + 'static,
    {
        let decide = Arc::new(decide);
        self.claims.push(Arc::new(move |tester| {
            let decide = decide.clone();
            Box::new(Claimed {
                name: name.clone(),
                replays,
                decide: Box::new(move |trial, budget| decide(&tester, trial, budget)),
            })
        }));
        self
    }
}

type Find = dyn Fn(&Trial, Budget) -> Result<Finding, Halt> + Send + Sync;

struct Claimed {
    name: String,
    replays: bool,
    decide: Box<Find>,
}

impl ClaimTest for Claimed {
    fn decide(&self, plan: &Plan, budget: Budget, verdict: &mut Verdict) -> Result<(), Error> {
        let planned = Plan { approved: None, ..plan.clone() }.planned();
        let finding =
            self.find(&Trial { plan, known: &verdict.runs, planned, is_replay: false }, budget)?;
        self.enter(finding, verdict);
        Ok(())
    }

    fn replay(&self, plan: &Plan, budget: Budget, verdict: &mut Verdict) -> Result<(), Error> {
        if self.replays {
            let finding = self
                .find(&Trial { plan, known: &verdict.runs, planned: 1, is_replay: true }, budget)?;
            // One seed can show that a relation is broken, and never that it holds.
            if finding.signal == Signal::Red {
                self.enter(Finding { witness: None, ..finding }, verdict);
            }
        }
        Ok(())
    }
}

impl Claimed {
    fn find(&self, trial: &Trial, budget: Budget) -> Result<Finding, Error> {
        match (self.decide)(trial, budget) {
            Ok(finding) | Err(Halt::Early(finding)) => Ok(finding),
            Err(Halt::Error(error)) => Err(Error::Setup(format!("in `{}`: {error}", self.name))),
        }
    }

    fn enter(&self, finding: Finding, verdict: &mut Verdict) {
        let Finding { signal, evidence, runs, witness } = finding;
        if self.replays && Reason::ClaimFailed.outranks(verdict.reason) {
            verdict.clearest_run = witness.or(verdict.clearest_run.take());
        }
        verdict.enter_claim(Claim { name: self.name.clone(), signal, evidence, runs });
    }
}
