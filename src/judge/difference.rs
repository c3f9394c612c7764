//! The account of what new runs would approve that a baseline did not.
//!
//! A check stops at the first red, and lists what stands out. An account goes on: it sets aside what
//! has changed and judges the rest again, until the rest would pass.

use std::collections::BTreeSet;

use super::coverage::{absent_twins, unshared_points};
use super::edits::Edits;
use super::pairing::Pairing;
use super::settings::Judge;
use super::source::Finished;
use crate::Error;
use crate::capture::{Metric, Statistic, Summary, Window, sources_of};
use crate::error::require;
use crate::record::tolerance::Tolerance;
use crate::record::{Baseline, Batches, RUN_LENGTH, RunRecord, Setup, metric_names};
use crate::verdict::{AccountEntry, Note, Reason, Signal, Standing, Verdict};

/// Runs of the new model, made as the old baseline's were.
#[derive(Default)]
pub(crate) struct Retrial {
    /// The single runs, if the new baseline's own have other steps, seeds or observations.
    pub runs: Option<Vec<RunRecord>>,
    /// The further runs, in batches like the old ones.
    pub batches: Option<Batches>,
}

pub(crate) struct BaselineDifference {
    /// What a check that made all the runs would say, with its account.
    pub verdict: Verdict,
    pub edits: Edits,
    /// Whether the single runs are identical in all that both sides have.
    pub is_identical: bool,
}

/// The two sides, less what has been set aside.
struct Remainder {
    judge: Judge,
    old: Baseline,
    new: Baseline,
}

impl Judge {
    /// The account of one stored baseline against another.
    pub(crate) fn difference(
        &self,
        name: &str,
        old: &Baseline,
        new: &Baseline,
    ) -> Result<Verdict, Error> {
        require_same_time(&old.setup, &new.setup)?;
        let verdict =
            self.account(name, old, Some(&new.setup), &new.runs, Retrial::default()).verdict;
        require!(verdict.has_compared(), "nothing can be compared: {}", verdict.notes.join("; "));
        Ok(verdict)
    }

    /// Compares the metrics, steps and points that both sides have, and lists the rest.
    pub(crate) fn account(
        &self,
        name: &str,
        old: &Baseline,
        setup: Option<&Setup>,
        new: &[RunRecord],
        retrial: Retrial,
    ) -> BaselineDifference {
        let is_retried = retrial.runs.is_some();
        let mut runs = retrial.runs.unwrap_or_else(|| new.to_vec());
        if let Some(scale) = setup.and_then(Setup::time_scale) {
            runs.iter_mut().for_each(|run| run.time_scale = Some(Box::new(scale)));
        }
        let edits = self.edits(old, setup, &runs);
        let setup = setup.unwrap_or(&old.setup);
        let candidate =
            Baseline { runs: runs.clone(), batches: retrial.batches, ..Baseline::default() };
        let mut sides = Remainder { judge: self.clone(), old: old.clone(), new: candidate };
        sides.keep(&|metric, is_derived| edits.is_shared(metric, is_derived));
        let last_step = edits.shared_steps.filter(|_| !is_retried).map(|own| sides.cut_to(own));
        let is_identical = Pairing::new(&sides.old.runs, &sides.new.runs).is_identical();

        let shared = metric_names(sides.old.runs.iter().chain(&sides.new.runs));
        let compared = require_same_time(&old.setup, setup).and_then(|()| sides.peel(name));
        let mut verdict = compared.unwrap_or_else(|error| {
            let mut verdict = Verdict::new(name, self.rate, Vec::new());
            verdict.note(Note::Trouble(error));
            let entry = |own| AccountEntry::metric(own, Standing::NotCompared, &runs);
            verdict.account = shared.iter().map(|own| entry(own)).collect();
            verdict
        });
        verdict.account.extend(edits.entries.iter().cloned());
        // A tracker's name approves all its fields. The dot in a column's name means nothing.
        for entry in verdict.account.iter_mut().filter(|_| !setup.trackers.is_empty()) {
            let within = entry.approved_by.iter().flat_map(|own| Metric::lineage(own).skip(1));
            entry.approved_by.extend(Vec::from_iter(within.map(str::to_owned)));
        }
        let points = unshared_points(&old.runs, new).into_iter();
        verdict.account.extend(points.map(|note| AccountEntry::setting("points", note)));
        // A job that crashed may have left no file. A live test would have heard of it.
        let absent = absent_twins(old, &runs).filter(|_| setup.trackers.is_empty());
        verdict.account.extend(absent.map(|note| AccountEntry::setting("runs", note)));
        if verdict.account.iter().any(|entry| entry.standing.needs_approval()) {
            verdict.escalate(Reason::Incomplete);
        }
        verdict.note_account();
        last_step.into_iter().for_each(|last| verdict.note(Note::ComparedUpTo(last)));
        (verdict.run_count, verdict.planned_runs) = (runs.len(), runs.len());
        verdict.runs = runs;
        BaselineDifference { verdict, edits, is_identical }
    }
}

fn require_same_time(old: &Setup, new: &Setup) -> Result<(), Error> {
    require!(
        old.time_scale() == new.time_scale(),
        "the two baselines divide their files' times into other steps; record the new files over a copy of the old baseline, with --overwrite, or check them against it"
    );
    Ok(())
}

impl Remainder {
    fn keep(&mut self, is_kept: &dyn Fn(&str, bool) -> bool) {
        self.old.retain_metrics(is_kept);
        self.new.retain_metrics(is_kept);
        let approved = Vec::from_iter(self.old.runs.iter().flat_map(RunRecord::all_metrics));
        self.judge.tolerances.retain(|(source, _)| {
            source == RUN_LENGTH || approved.iter().any(|own| Metric::comes_from(&own.name, source))
        });
    }

    /// Keeps the windows that end by this step. Returns the last step of those.
    fn cut_to(&mut self, steps: u64) -> u64 {
        let first_partial = Window::of(steps.saturating_add(1));
        let last = first_partial.steps().start() - 1;
        for side in [&mut self.old, &mut self.new] {
            side.batches = None;
            for run in side.runs.iter_mut().chain(&mut side.reviewed) {
                run.keep_statistics_alone();
                run.steps = run.steps.min(last);
                for metric in &mut run.metrics {
                    let early = metric.windows.iter().take(first_partial.0).skip(1).copied();
                    metric.windows = [Summary::UNKNOWN].into_iter().chain(early).collect();
                }
                let has_values = |own: &Summary| own.raw(Statistic::Count) > 0.0;
                run.metrics.retain(|metric| metric.windows.iter().any(has_values));
            }
        }
        last
    }

    fn decide(&self, name: &str) -> Result<Verdict, Error> {
        let source = &mut Finished(self.new.runs.clone(), self.new.batches.clone());
        self.judge.decide(name, &self.old, source, self.judge.budget())
    }

    /// The verdict on all that is shared, with every change and an entry for each metric.
    fn peel(&mut self, name: &str) -> Result<Verdict, Error> {
        let shared = metric_names(self.old.runs.iter().chain(&self.new.runs));
        require!(!shared.is_empty(), "no metric is on both sides under one name and schedule");
        let verdict = self.decide(name)?;
        let (mut rest, mut changes) = (verdict.clone(), Vec::new());
        let mut account = Vec::<AccountEntry>::new();
        while rest.reason.points_to_fault() {
            let standing = if rest.signal == Signal::Red {
                Standing::Changed
            } else {
                Standing::MayHaveChanged
            };
            let mut moved = blamed(&rest);
            // What the runs show to be the cause has changed, however little.
            let cause = rest.origin.and_then(|origin| origin.cause).filter(|_| account.is_empty());
            moved.extend(cause.map(|own| own.to_string()));
            moved.retain(|own| account.iter().all(|entry| entry.name != *own));
            if moved.is_empty() {
                // The fault is in no one metric, so none of the rest is cleared.
                let unlisted = |own: &&_| account.iter().all(|entry| *entry.name != **own);
                moved =
                    shared.iter().map(|own| &**own).filter(unlisted).map(String::from).collect();
                account.extend(moved.iter().map(|own| AccountEntry::new(own, standing)));
                break;
            }
            let has_it = |name: &str| rest.runs.iter().any(|run| run.metric(name).is_some());
            let runs = |name: &str| if has_it(name) { &rest.runs } else { &self.old.runs };
            account.extend(moved.iter().map(|own| AccountEntry::metric(own, standing, runs(own))));
            changes.extend(rest.changes.into_iter().filter(|own| moved.contains(&*own.metric)));
            if moved.contains(RUN_LENGTH) {
                self.judge.tolerances.retain(|(source, _)| source != RUN_LENGTH);
                self.judge.tolerances.push((RUN_LENGTH.to_owned(), Tolerance::Absolute(1e20)));
            }
            let has_moved = |metric: &str| moved.contains(metric);
            self.keep(&|metric, is_derived| {
                !(has_moved(metric) || is_derived && sources_of(metric).into_iter().any(has_moved))
            });
            rest = self.decide(name)?;
        }
        // The first look has put the likeliest cause first.
        let first_place = |metric| verdict.changes.iter().position(|own| own.metric == metric);
        changes.sort_by_key(|own| first_place(own.metric.clone()).unwrap_or(usize::MAX));
        let place = |name: &str| changes.iter().position(|own| *own.metric == *name);
        account.sort_by_key(|entry| place(&entry.name).unwrap_or(usize::MAX));

        let listed = BTreeSet::from_iter(account.iter().map(|entry| entry.name.clone()));
        let differing = self.differing();
        for metric in shared.iter().filter(|own| !listed.contains(&***own)) {
            let is_same = differing.as_ref().is_some_and(|all| !all.contains(&**metric));
            let standing = if is_same { Standing::Identical } else { Standing::Unchanged };
            account.push(AccountEntry::metric(metric, standing, &verdict.runs));
        }
        Ok(Verdict { changes, account, ..verdict })
    }

    /// The metrics that are not the same in all twins and batches, if there are twins.
    fn differing(&self) -> Option<BTreeSet<&str>> {
        let pairing = Pairing::with(&self.old, &self.new.runs);
        let mut names = BTreeSet::new();
        for (&before, &after) in pairing.before.iter().zip(&pairing.after) {
            for (own, other) in [(before, after), (after, before)] {
                let alone = |own: &Metric| RunRecord::new(before.id.clone(), 0, vec![own.clone()]);
                let differs = |(place, metric): &(usize, &Metric)| {
                    let twin = other.metric_near(&metric.name, *place);
                    twin.is_none_or(|twin| !alone(metric).is_same_as(&alone(twin)))
                };
                names
                    .extend(own.metrics.iter().enumerate().filter(differs).map(|own| &*own.1.name));
            }
        }
        if let Some((before, after)) = self.old.batches.as_ref().zip(self.new.batches.as_ref()) {
            let pairs = before.metrics.iter().zip(&after.metrics);
            names.extend(pairs.filter(|(a, b)| a != b).map(|(own, _)| &*own.name));
        }
        pairing.is_paired.then_some(names)
    }
}

/// The metrics that make a verdict fail. Others may be listed beside them on weaker evidence.
fn blamed(verdict: &Verdict) -> BTreeSet<String> {
    if verdict.reason == Reason::OddRuns && verdict.changes.is_empty() {
        let far = verdict.suspects.iter().filter(|suspect| suspect.is_far);
        return far.filter_map(|own| Some(own.oddities.first()?.metric.to_string())).collect();
    }
    let surest = verdict.changes.iter().map(|change| change.p_value).fold(1.0, f64::min);
    let sure = verdict.changes.iter().filter(|own| own.p_value <= surest.max(verdict.rate));
    sure.map(|change| change.metric.to_string()).collect()
}
