//! The part of a verdict that needs no baseline: crashes, broken facts, and checks never made.

use crate::Error;
use crate::check::{CheckKind, Demand, Tally};
use crate::error::require;
use crate::record::{End, RunRecord};
use crate::verdict::{Broken, Crash, Note, Reason, Signal, Verdict};

impl Verdict {
    /// The verdict on these runs' crashes and facts alone.
    pub(crate) fn of_runs(name: &str, rate: f64, runs: Vec<RunRecord>) -> Self {
        let crash = |run: &RunRecord| match &run.end {
            End::Failed(cause) => {
                Some(Crash { run: run.id.clone(), step: run.steps, cause: cause.to_string() })
            }
            _ => None,
        };
        let crashes: Vec<Crash> = runs.iter().filter_map(crash).collect();
        let broken: Vec<Broken> = (0..check_count(&runs))
            .filter_map(|check| broken(tallies(&runs, check).filter(|tally| tally.is_strict())))
            .collect();
        let (reason, clearest_run) = match (crashes.first(), broken.first()) {
            (Some(crash), _) => (Reason::Crashed, Some(crash.run.clone())),
            (None, Some(fact)) => (Reason::FactBroken, Some(fact.first.run.clone())),
            (None, None) => (Reason::ChecksHold, None),
        };
        let mut verdict = Self { clearest_run, broken, crashes, ..Self::new(name, rate, runs) };
        verdict.escalate(reason);
        verdict
    }

    /// Says how rare a failure a green could have missed.
    pub(crate) fn note_confidence(&mut self) {
        if self.signal == Signal::Green && self.runs.len() >= 5 {
            let one_in = (1.0 / (1.0 - 0.05f64.powf(1.0 / self.runs.len() as f64))).floor();
            self.note(Note::RarestCaught(one_in as u64));
        }
    }
}

fn check_count(runs: &[RunRecord]) -> usize {
    runs.iter().map(|run| run.checks.len()).max().unwrap_or(0)
}

fn tallies(runs: &[RunRecord], check: usize) -> impl Iterator<Item = &Tally> + Clone {
    runs.iter().filter_map(move |run| run.checks.get(check))
}

fn broken<'a>(tallies: impl Iterator<Item = &'a Tally> + Clone) -> Option<Broken> {
    let failed = tallies.filter(|tally| tally.violations > 0);
    let first =
        failed.clone().filter_map(|tally| tally.first.as_deref()).min_by_key(|first| first.step)?;
    Some(Broken {
        violations: failed.clone().map(|tally| tally.violations).sum(),
        runs: failed.count(),
        first: first.clone(),
    })
}

/// Turns a finished test red if a fact that has to hold in some run held in none.
pub(crate) fn require_sometimes(verdict: &mut Verdict) {
    for check in 0..check_count(&verdict.runs) {
        let all = tallies(&verdict.runs, check);
        if all.clone().all(|tally| {
            tally.demand == Demand::SomeRun && (tally.violations > 0 || tally.checked == 0)
        }) {
            let unmet = broken(all);
            verdict.broken.extend(unmet);
            verdict.escalate(Reason::FactBroken);
        }
    }
}

/// A check that was made in no run could never have failed, so it must not pass.
/// An observation has had values to learn from, so their absence now is left to the comparison.
pub(crate) fn require_reached(runs: &[RunRecord]) -> Result<(), Error> {
    for check in 0..check_count(runs) {
        let name = tallies(runs, check).next().map_or("", |tally| &tally.check);
        require!(
            tallies(runs, check)
                .any(|tally| tally.checked > 0 || tally.kind == CheckKind::Observation),
            "`{name}` had nothing to check in any run: its steps were never reached, it met no \
             agent or event, it needs two steps and got one, or no deadline came while it waited"
        );
    }
    Ok(())
}
