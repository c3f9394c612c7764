//! The usual course of a test: make runs, look at them as they come, and follow up an amber.

use std::collections::HashSet;
use std::sync::Arc;

use super::runner::Bound;
use super::session::Session;
use super::settings::setup_changes;
use crate::Error;
use crate::harness::is_mutation_test;
use crate::judge::{Comparison, Look, Pairing, Reason, Signal, Verdict};
use crate::record::{Baseline, RunRecord};
use crate::sim::Params;

// The parts of the false-alarm budget. The last look gets whatever these leave.
const EARLY_SHARE: f64 = 0.3;
const FOLLOW_UP_SHARE: f64 = 0.1;
/// An amber is followed by this many times the planned runs, in two stages.
const FOLLOW_UPS: [usize; 2] = [1, 3];
/// A suggestive change is dropped if, with more runs, its p-value rises above this.
const CLEARED: [f64; 2] = [0.2, 0.05];

impl Session {
    pub(super) fn check(&mut self) -> Result<Verdict, Error> {
        let baseline = self.settings.uses_baseline().then(|| self.adopt_baseline()).transpose()?;
        let mut verdict = match &baseline {
            Some(baseline) => self.compare(baseline)?,
            None => self.check_alone()?,
        };
        if !self.is_cut_short && verdict.signal != Signal::Red {
            let approved = baseline.as_ref().map_or(&[][..], |baseline| &baseline.runs);
            self.require_substance(&mut verdict, approved)?;
            // With no recording to do it, nothing else would show that one run stands for all.
            if baseline.is_none() && self.settings.judge.is_exact {
                self.audit(&mut verdict)?;
            }
        }
        self.conclude(baseline.as_ref(), &mut verdict)?;
        if baseline.is_none() && self.settings.claims == 0 {
            verdict.note_confidence();
        }
        self.advise(&mut verdict)?;
        self.approved = baseline;
        Ok(verdict)
    }

    pub(crate) fn conclude(
        &mut self,
        baseline: Option<&Baseline>,
        verdict: &mut Verdict,
    ) -> Result<(), Error> {
        self.pool.on_run = None;
        self.settings
            .studies
            .clone()
            .iter()
            .try_for_each(|study| study.conclude(self, baseline, verdict))
    }

    /// Loads the baseline, and takes on what its observations learned.
    pub(crate) fn adopt_baseline(&mut self) -> Result<Baseline, Error> {
        let path = self.baseline_path();
        let prefix = if is_mutation_test() { "INSTA_UPDATE= " } else { "" };
        let command = || format!("{prefix}{}", self.invocation.update_command());
        if !path.exists() {
            return Err(Error::NoBaseline { path, command: command() });
        }
        let baseline = Baseline::load(&path)?;
        let changes = setup_changes(&baseline.setup, &self.settings.setup());
        if !changes.is_empty() {
            let cause = format!(
                "does not match the test: {}\n  to record it again:  {}",
                changes.join("; "),
                command()
            );
            return Err(Error::file(&path, cause));
        }
        self.adopt_observations(&baseline).map_err(|cause| Error::file(&path, cause))?;
        self.adopt_points(&baseline);
        Ok(baseline)
    }

    /// A design that has moved off the approved points gets them added, so that there are twins.
    fn adopt_points(&mut self, baseline: &Baseline) {
        let mut known: HashSet<&Params> = self.points.iter().collect();
        let approved = || baseline.runs.iter().map(|run| &run.id.params);
        if 2 * approved().filter(|point| known.contains(point)).count()
            < baseline.runs.len().min(self.points.len())
        {
            let is_in_space = |point: &&Params| {
                self.space.positions(point).is_some() && self.space.is_valid(point)
            };
            let added: Vec<Params> = approved()
                .filter(is_in_space)
                .filter(|point| known.insert(point))
                .cloned()
                .collect();
            self.points.extend(added);
        }
    }

    pub(super) fn adopt_observations(&mut self, baseline: &Baseline) -> Result<(), String> {
        let restore = |bound: &Bound| {
            let stored =
                baseline.observations.get(&*bound.name).unwrap_or(&serde_json::Value::Null);
            match bound.observation.restored(stored) {
                Ok(observation) => {
                    Ok(Bound { observation: Arc::from(observation), ..bound.clone() })
                }
                Err(error) => Err(format!("what `{}` learned cannot be read: {error}", bound.name)),
            }
        };
        self.learned = baseline.observations.clone();
        self.order.bounds = self.settings.bounds.iter().map(restore).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn check_alone(&mut self) -> Result<Verdict, Error> {
        let (planned, mut runs) = (self.points.len() * self.replicates(None), Vec::new());
        self.resume(planned)?;
        self.extend(&mut runs, 0..planned)?;
        let mut verdict = self.verdict(runs, planned);
        // Trackers that are there for a relation's sake are not ranked as well.
        if verdict.signal != Signal::Red && self.settings.claims == 0 {
            verdict.enter_suspects(self.suspects(None, &verdict.runs)?);
        }
        if !self.settings.has_checks() {
            verdict.escalate(Reason::Ranked);
        }
        Ok(verdict)
    }

    fn compare(&mut self, baseline: &Baseline) -> Result<Verdict, Error> {
        let judge = self.settings.judge.clone();
        judge.require_tolerated_metrics(&baseline.runs)?;
        let planned = self.points.len() * self.replicates(Some(baseline.runs.len()));
        let pairs = planned.min(baseline.runs.len());
        let looks = self.early_looks(pairs);
        // With few pairs the possible p-values are so coarse that the last look needs the whole rate.
        let may_follow_up =
            self.points.len() == 1 && pairs >= judge.least_pairs(judge.level() * FOLLOW_UP_SHARE);
        let spent = |is_spent: bool, share: f64| if is_spent { share } else { 0.0 };
        let last_share =
            1.0 - spent(may_follow_up, FOLLOW_UP_SHARE) - spent(!looks.is_empty(), EARLY_SHARE);
        judge.require_pairs(pairs, judge.level() * last_share)?;

        self.resume(planned)?;
        let mut runs = Vec::new();
        for &look in &looks {
            let made = runs.len();
            self.extend(&mut runs, made..look)?;
            if self.is_cut_short {
                break;
            }
            let comparison = judge.look(
                &Pairing::with(baseline, &runs),
                Look::early(EARLY_SHARE / looks.len() as f64),
            );
            if comparison.reason == Reason::Changed || runs.iter().any(RunRecord::has_failed) {
                return Ok(self.stop_at_red(runs, planned, comparison));
            }
        }
        let made = runs.len();
        self.extend(&mut runs, made..planned)?;
        let pairing = Pairing::with(baseline, &runs);
        let mut comparison = judge.look(&pairing, Look::last(last_share));
        if comparison.reason == Reason::Changed || runs.iter().any(RunRecord::has_failed) {
            return Ok(self.stop_at_red(runs, planned, comparison));
        }
        if !self.is_cut_short {
            judge.require_enough(&pairing, judge.level() * last_share)?;
        }

        let without_twin = runs.len() - pairing.after.len();
        // Where most twins are identical the stream has not moved, so chance did not bring a far run.
        let has_moved = 2 * comparison.differing.hits > comparison.differing.of;
        let mut suspects = self.suspects(Some(baseline), &runs)?;
        let has_far_runs = suspects.iter().any(|suspect| suspect.is_far);
        if (has_far_runs || comparison.reason == Reason::Suggestive)
            && self.points.len() == 1
            && !self.is_cut_short
        {
            self.follow_up(baseline, &mut runs, &mut comparison, has_far_runs, may_follow_up)?;
            if has_far_runs && has_moved {
                suspects = judge.suspects(Some(baseline), &runs);
            }
        }
        let mut verdict = self.verdict(runs, planned);
        comparison.enter(&mut verdict);
        verdict.enter_suspects(suspects);
        verdict.note_unapproved(baseline);
        if without_twin > 0 && verdict.signal == Signal::Green {
            verdict.notes.push(format!(
                "{without_twin} of the runs have no approved twin, and were only scored one by one"
            ));
        }
        Ok(verdict)
    }

    /// The numbers of runs after which a red ends the test. A sweep is always finished, since its
    /// failures are needed to say where the fault lies.
    fn early_looks(&self, pairs: usize) -> Vec<usize> {
        let doubling = std::iter::successors(Some(30usize), |runs| runs.checked_mul(2));
        let mut looks: Vec<usize> =
            [16].into_iter().chain(doubling).take_while(|&runs| runs + runs / 4 < pairs).collect();
        let least = self
            .settings
            .judge
            .least_pairs(self.settings.judge.level() * EARLY_SHARE / looks.len().max(1) as f64);
        looks.retain(|&runs| runs >= least && self.points.len() == 1);
        looks
    }

    fn stop_at_red(
        &mut self,
        runs: Vec<RunRecord>,
        planned: usize,
        comparison: Comparison,
    ) -> Verdict {
        let mut verdict = self.verdict(runs, planned);
        if comparison.reason == Reason::Changed {
            comparison.enter(&mut verdict);
        }
        verdict
    }

    /// Makes runs on fresh seeds, which have no twins, and compares all the runs as two samples.
    fn follow_up(
        &mut self,
        baseline: &Baseline,
        runs: &mut Vec<RunRecord>,
        comparison: &mut Comparison,
        has_far_runs: bool,
        may_turn_red: bool,
    ) -> Result<(), Error> {
        let (planned, judge) = (runs.len(), self.settings.judge.clone());
        let (first_fresh, size) =
            (planned.max(baseline.runs.len()), planned.min(baseline.runs.len()));
        let share = FOLLOW_UP_SHARE / FOLLOW_UPS.len() as f64;
        for (times, cleared) in FOLLOW_UPS.into_iter().zip(CLEARED) {
            let made = runs.len() - planned;
            self.extend(runs, first_fresh + made..first_fresh + times * size)?;
            if self.is_cut_short || runs.iter().any(RunRecord::has_failed) {
                break;
            }
            let further = judge.look(
                &Pairing::unpaired(baseline.runs.iter().collect(), runs.iter().collect()),
                Look::last(share),
            );
            // Twins that still move together show more than any number of unpaired runs can.
            let is_cleared = comparison.reason == Reason::Suggestive
                && further.raw_p_value > cleared
                && !comparison.is_coupled;
            if (may_turn_red && further.reason == Reason::Changed) || is_cleared {
                *comparison = further;
            }
            if comparison.reason == Reason::Changed
                || (comparison.reason != Reason::Suggestive && !has_far_runs)
            {
                break;
            }
        }
        Ok(())
    }
}
