//! The part of a verdict that needs no baseline: crashes, broken facts, and checks never made.

use crate::Error;
use crate::check::{CheckKind, Demand, Tally};
use crate::error::require;
use crate::record::{End, RunRecord};
use crate::verdict::{Broken, Crash, Note, Reason, Signal, Verdict};

impl Verdict {
    /// The verdict on these runs' crashes and facts alone.
    pub(crate) fn of_runs(name: &str, rate: f64, runs: Vec<RunRecord>) -> Self {
        let mut verdict = Self::new(name, rate, runs);
        verdict.enter_failures();
        verdict
    }

    /// Enters the crashes and broken facts of all its runs.
    pub(super) fn enter_failures(&mut self) {
        let crash = |run: &RunRecord| match &run.end {
            End::Failed(cause) => {
                Some(Crash { run: run.id.clone(), step: run.steps, cause: cause.to_string() })
            }
            _ => None,
        };
        self.crashes = self.runs.iter().filter_map(crash).collect();
        self.broken = (0..check_count(&self.runs))
            .filter_map(|check| {
                broken(tallies(&self.runs, check).filter(|tally| tally.is_strict()))
            })
            .collect();
        let (reason, run) = match (self.crashes.first(), self.broken.first()) {
            (Some(crash), _) => (Reason::Crashed, crash.run.clone()),
            (None, Some(fact)) => (Reason::FactBroken, fact.first.run.clone()),
            (None, None) => return,
        };
        self.clearest_run = Some(run);
        self.escalate(reason);
    }

    /// Says how rare a failure a green could have missed.
    pub(crate) fn note_confidence(&mut self) {
        if let Some(one_in) = self.rarest_seen().filter(|_| self.signal == Signal::Green) {
            self.note(Note::RarestCaught(one_in));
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
