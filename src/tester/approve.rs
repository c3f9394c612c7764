//! Recording a baseline, and adding a reviewed run to one.

use super::panics;
use super::runner::{Order, lock};
use super::session::Session;
use super::settings::setup_changes;
use crate::Error;
use crate::check::Training;
use crate::error::require;
use crate::harness::Turn;
use crate::judge::{Look, Pairing, Reason, Signal, Verdict};
use crate::record::{Baseline, RunRecord};
use crate::sim::RunId;

/// As many as the MASTER paper learned from.
const TRAINING_RUNS: usize = 30;
/// Replicates from here on belong to no design, so their seeds are free for other uses.
pub(crate) const SPARE_REPLICATES: usize = 1 << 30;
/// How many runs the audit makes again.
const AUDITED: usize = 4;

impl Session {
    pub(super) fn record(&mut self, is_update: bool) -> Result<Verdict, Error> {
        require!(
            self.settings.uses_baseline(),
            "there is nothing to record: the test has no tracker, or no baseline"
        );
        let (path, judge) = (self.baseline_path(), self.settings.judge.clone());
        let earlier = path.exists().then(|| Baseline::load(&path)).transpose().map_err(
            |error| match error {
                Error::File { path, cause } => Error::file(
                    &path,
                    format!("{cause}\n  restore it, or delete it to record afresh"),
                ),
                other => other,
            },
        )?;
        let planned = self.points.len() * self.replicates(None);
        judge.require_pairs(planned, judge.level())?;
        // Half a baseline would weaken every later test.
        self.pool.deadline = None;

        let mut taught = Baseline::default();
        let mut runs = self.train(&mut taught)?;
        if runs.is_empty() {
            self.resume(planned)?;
            self.extend(&mut runs, 0..planned)?;
        }
        let mut verdict = self.verdict(runs, planned);
        if verdict.signal == Signal::Green {
            self.require_substance(&mut verdict, &[])?;
        }
        self.conclude(None, &mut verdict)?;
        if verdict.signal == Signal::Red || self.is_cut_short {
            verdict.notes.push("the baseline was not written".to_owned());
            return self.advise(&mut verdict).map(|()| verdict);
        }
        judge.require_tolerated_metrics(&verdict.runs)?;

        let mut baseline = Baseline::new(verdict.runs.clone());
        baseline.replayable = self.audit(&mut verdict)?;
        (baseline.setup, baseline.observations) = (self.settings.setup(), taught.observations);
        verdict.escalate(Reason::Recorded);
        let turn = is_update.then(|| Turn::take(&path, &self.invocation)).flatten();
        if let Some(other) = turn.as_ref().and_then(Turn::earlier).filter(|_| path.exists()) {
            self.require_agreement(&baseline, &other)
                .inspect_err(|_| turn.into_iter().for_each(Turn::refuse))?;
            verdict
                .notes
                .push(format!("{} was left as {other} has just recorded it", path.display()));
        } else if earlier.is_some_and(|earlier| self.succeed(earlier, &mut baseline, &mut verdict))
        {
            verdict.notes.push(format!("nothing changed, so {} was left as it is", path.display()));
        } else {
            baseline.save(&path)?;
            verdict.notes.push(format!("wrote {}", path.display()));
        }
        Ok(verdict)
    }

    /// Where one update reaches a baseline twice, the second tester must not undo the first.
    fn require_agreement(&self, own: &Baseline, other: &str) -> Result<(), Error> {
        let theirs = Baseline::load(self.baseline_path())?;
        let look =
            || self.settings.judge.look(&Pairing::new(&theirs.runs, &own.runs), Look::last(1.0));
        require!(
            theirs.setup == own.setup && look().reason != Reason::Changed,
            "{other} has just recorded {}, and this tester disagrees with it; give each a baseline of \
             its own, or update with the right one alone",
            self.baseline_path().display()
        );
        Ok(())
    }

    /// Teaches the observations from runs of their own. Returns those runs only if one failed.
    pub(super) fn train(&mut self, baseline: &mut Baseline) -> Result<Vec<RunRecord>, Error> {
        if self.settings.bounds.is_empty() {
            return Ok(Vec::new());
        }
        let order = Order {
            is_training: true,
            bounds: self.settings.bounds.as_slice().into(),
            ..self.order.quiet()
        };
        let point = |run: usize| &self.points[run * self.points.len() / TRAINING_RUNS];
        let ids =
            (0..TRAINING_RUNS).map(|run| self.id(point(run), SPARE_REPLICATES + run)).collect();
        let runs = self.make_aside(&order, ids)?;
        if runs.iter().any(RunRecord::has_failed) {
            return Ok(runs);
        }
        let by_run = std::mem::take(&mut lock(&order.gleanings).captured);
        for (index, bound) in self.settings.bounds.iter().enumerate() {
            let mut captured = Training::default();
            by_run.values().for_each(|run| captured.merge(&run[index]));
            if captured.count() == 0 {
                self.require_yield(&runs, &[])?;
            }
            require!(
                captured.count() > 0,
                "`{}` has nothing to learn from: `{}` had no finite value at its steps",
                bound.name,
                bound.metric
            );
            captured.close();
            let learned = panics::catch(false, &mut || bound.observation.learned(&captured));
            let learned = learned
                .map_err(|cause| Error::Setup(format!("learning `{}` {cause}", bound.name)))?;
            baseline.observations.insert(bound.name.to_string(), learned);
        }
        self.adopt_observations(baseline).map_err(Error::Setup)?;
        Ok(Vec::new())
    }

    /// The cheap part of the seed audit. Returns whether a seed gives the same run again.
    pub(super) fn audit(&self, verdict: &mut Verdict) -> Result<bool, Error> {
        let runs = &verdict.runs;
        let sample: Vec<&RunRecord> = runs.iter().step_by(runs.len().div_ceil(AUDITED)).collect();
        let is_same = |again: Vec<RunRecord>| {
            sample.iter().zip(&again).all(|(first, again)| first.is_same_as(again))
        };
        let is_replayable =
            is_same(self.make_quietly(sample.iter().map(|run| run.id.clone()).collect())?);
        // Each replicate is set beside the first at its point, and some points get a spare one.
        let points = self.points.len();
        let ignores_seed =
            runs.iter().enumerate().all(|(position, run)| run.is_same_as(&runs[position % points]))
                && is_same(self.make_quietly(
                    sample.iter().map(|run| self.id(&run.id.params, SPARE_REPLICATES)).collect(),
                )?);
        match self.settings.judge.is_exact {
            true => require!(
                is_replayable && ignores_seed,
                "the test is declared deterministic, and its runs differ from one another"
            ),
            false => require!(
                !ignores_seed,
                "every seed gives the same run, so {} runs are no more evidence than one. Pass the seed on \
                 to the model, or track something that varies. If the model has no randomness, say `.deterministic()`",
                runs.len()
            ),
        }
        if !is_replayable {
            verdict.notes.push("one seed gave two different runs: verdicts are valid, but less sharp, and runs cannot be replayed".to_owned());
        }
        Ok(is_replayable)
    }

    /// Says what the new baseline changes, and carries over what still holds. Returns whether it
    /// changes nothing.
    fn succeed(&self, earlier: Baseline, baseline: &mut Baseline, verdict: &mut Verdict) -> bool {
        let changes = setup_changes(&earlier.setup, &baseline.setup);
        let comparison =
            self.settings.judge.look(&Pairing::new(&earlier.runs, &baseline.runs), Look::last(1.0));
        let is_same = changes.is_empty() && comparison.reason == Reason::Identical;
        verdict.notes.extend(changes);
        match comparison.reason {
            Reason::Identical => {}
            Reason::SameBehaviour => verdict.notes.push(
                "the runs differ from the earlier baseline, and the behaviour does not".to_owned(),
            ),
            _ => {
                (verdict.changes, verdict.first_seen) = (comparison.changes, comparison.first_seen)
            }
        }
        if is_same {
            baseline.reviewed = earlier.reviewed;
        } else if !earlier.reviewed.is_empty() {
            verdict.notes.push(format!(
                "the runs approved one by one ({}) came from the earlier model, and are dropped",
                earlier.reviewed.len()
            ));
        }
        is_same
            && earlier.runs.iter().map(|run| &run.id).eq(baseline.runs.iter().map(|run| &run.id))
    }

    pub(super) fn approve(&mut self, run: RunId) -> Result<Verdict, Error> {
        require!(self.settings.uses_baseline(), "there is no baseline to approve a run into");
        let mut baseline = self.adopt_baseline()?;
        require!(
            baseline.replayable,
            "a seed does not give this model the same run twice, so a run cannot be approved by its seed"
        );
        let runs = self.make_quietly(vec![self.complete(run)?])?;
        let mut verdict = Verdict::of_runs(&self.settings.name, self.settings.judge.rate, runs);
        if verdict.signal == Signal::Green {
            baseline.approve(verdict.runs[0].clone());
            baseline.save(self.baseline_path())?;
            verdict.escalate(Reason::Recorded);
            verdict.notes.push(format!(
                "added {} to {}",
                verdict.runs[0].id,
                self.baseline_path().display()
            ));
        }
        Ok(verdict)
    }
}
