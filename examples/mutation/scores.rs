//! What each rule makes of a mutant's stored runs.

use simwarden::record::{Baseline, RunRecord, Statistic};
use simwarden::{Judge, Outcome};

use crate::peers::{Cect, master, mvk};
use crate::trial::{BUDGETS, Tested, Trial};

/// The approved runs of the single-run study, which are also PyCECT's ensemble.
pub const ENSEMBLE: usize = 200;

/// The rules that are given each budget, in the order of [`Scores::caught`].
pub const RULES: [&str; 8] = [
    "simwarden Tester, red or amber",
    "simwarden Tester, red",
    "simwarden Judge",
    "simwarden Judge, stream moved",
    "MVK at 5%",
    "MVK at 5%, stream moved",
    "MVK at 0.1%",
    "MASTER counts at 5%",
];
/// The place of simwarden's whole test in [`RULES`].
pub const TESTER: usize = 0;
/// The place of MVK at its own rate.
pub const MVK: usize = 4;

/// What the rules compare a mutant with.
pub struct Reference {
    approved: Baseline,
    violations: Vec<f64>,
    ensemble: Baseline,
    cect: Cect,
    /// The score that 1% of healthy runs exceed.
    threshold: f64,
    /// The share of healthy runs with a p-value of 0.01 or less.
    pub healthy_flagged: f64,
}

/// How one version of the model fared.
pub struct Scores {
    /// By rule and budget.
    pub caught: [[bool; BUDGETS.len()]; RULES.len()],
    /// The share of disjoint sets of three runs that PyCECT fails.
    pub cect: f64,
    /// The share of single runs past the threshold, and with a p-value of 0.01 or less.
    pub flagged: [f64; 2],
    /// The mean count of two-sigma violations, unless the model crashed.
    pub violations: Option<f64>,
    /// The test with the number of runs left open.
    pub default: Tested,
}

impl Reference {
    /// From the original's own trial, and its runs on other seeds: the ensemble, and then those
    /// that set the single-run threshold.
    pub fn new(original: &Trial, mut runs: Vec<RunRecord>) -> Outcome<Self> {
        let others = runs.split_off(ENSEMBLE);
        let (cect, ensemble) = (Cect::fit(&runs), Baseline::new(runs));
        let ranked = Judge::new().score(&ensemble, &others)?;
        let flagged = ranked.iter().filter(|run| run.p_value <= 0.01).count();
        Ok(Self {
            approved: Baseline::new(original.runs.clone()),
            violations: original.violations.clone(),
            threshold: ranked[ranked.len() / 100].score,
            healthy_flagged: flagged as f64 / ranked.len() as f64,
            ensemble,
            cect,
        })
    }

    /// Applies every rule.
    pub fn score(&self, trial: &Trial) -> Outcome<Scores> {
        let mut caught = [[false; BUDGETS.len()]; RULES.len()];
        for (place, budget) in BUDGETS.into_iter().enumerate() {
            let approved = &self.approved.runs[..budget];
            let [runs, moved] = [&trial.runs, &trial.moved].map(|runs| unbroken(runs, budget));
            let judge = |runs: Option<&[RunRecord]>| -> Outcome<bool> {
                let Some(runs) = runs else { return Ok(true) };
                let twins = Baseline::new(approved.to_vec());
                let verdict = Judge::new().compare("mutant", &twins, runs.to_vec())?;
                Ok(!verdict.passes())
            };
            let counts = runs.and(trial.violations.get(..budget));
            let results = [
                trial.tests[place].fails,
                trial.tests[place].is_red,
                judge(runs)?,
                judge(moved)?,
                runs.is_none_or(|runs| mvk(approved, runs, 0.05)),
                moved.is_none_or(|runs| mvk(approved, runs, 0.05)),
                runs.is_none_or(|runs| mvk(approved, runs, 0.001)),
                counts.is_none_or(|counts| master(&self.violations[..budget], counts)),
            ];
            caught.iter_mut().zip(results).for_each(|(rule, result)| rule[place] = result);
        }
        let (triples, _) = trial.runs.as_chunks();
        let fails = |runs: &&[RunRecord; 3]| runs.iter().any(is_broken) || self.cect.fails(runs);
        let counted = trial.violations.len();
        Ok(Scores {
            caught,
            cect: triples.iter().filter(fails).count() as f64 / triples.len().max(1) as f64,
            flagged: self.flagged(&trial.runs)?,
            violations: (counted > 0)
                .then(|| trial.violations.iter().sum::<f64>() / counted as f64),
            default: trial.default.clone(),
        })
    }

    fn flagged(&self, runs: &[RunRecord]) -> Outcome<[f64; 2]> {
        if runs.iter().all(is_broken) {
            return Ok([1.0; 2]);
        }
        let ranked = Judge::new().score(&self.ensemble, runs)?;
        let below = ranked.iter().filter(|run| run.score <= self.threshold).count();
        let ordinary = ranked.iter().filter(|run| run.p_value > 0.01).count();
        // A run that crashed has no score, and needs none.
        Ok([below, ordinary].map(|passed| 1.0 - passed as f64 / runs.len() as f64))
    }
}

/// The first runs, unless one of them is broken. Every rule is credited with a broken run.
fn unbroken(runs: &[RunRecord], count: usize) -> Option<&[RunRecord]> {
    runs.get(..count).filter(|runs| !runs.iter().any(is_broken))
}

/// Whether a run crashed or hung, or gave a value that would make a plain mean NaN.
fn is_broken(run: &RunRecord) -> bool {
    let has_gaps = |name: &str| run.get(name, Statistic::Missing) != Some(0.0);
    run.has_failed() || run.metrics.iter().any(|metric| has_gaps(&metric.name))
}
