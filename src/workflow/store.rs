//! Approving finished runs, whether they were made here or read from files.

use std::path::Path;

use super::approval::{Approval, Scope};
use crate::Error;
use crate::judge::{BaselineDifference, Judge, Pairing};
use crate::record::{ApprovalNote, Baseline};
use crate::verdict::{AccountEntry, Note, Reason, Standing, Verdict};

/// Where a baseline goes, and on what terms.
pub(crate) struct Destination<'a> {
    pub path: &'a Path,
    pub may_replace: bool,
    pub approval: &'a Approval,
}

/// Writes the baseline if the approval covers all that differs from the `earlier` one, and gives the
/// verdict the account of that. A file that it would not change is left alone.
pub(crate) fn store(
    judge: &Judge,
    mut baseline: Baseline,
    earlier: Option<(Baseline, BaselineDifference)>,
    Destination { path, may_replace, approval }: Destination,
    verdict: &mut Verdict,
) -> Result<(), Error> {
    judge.require_tolerated_metrics(&baseline.runs)?;
    let scope = &approval.scope;
    let mut approved = Vec::new();
    if let Some((earlier, BaselineDifference { verdict: found, edits, is_identical })) = earlier {
        if !scope.grants(&found.account) {
            withhold(scope, found, verdict);
            return Ok(());
        }
        let news = found.account.iter().filter(|entry| entry.standing.needs_approval());
        approved = news.map(|entry| entry.name.clone()).collect();
        let is_adoption = *scope != Scope::Everything
            && !found.account.iter().any(|own| scope.covers(own) && is_behaviour(own));
        tell_account(found, [&earlier, &baseline], verdict);

        let is_as_rich = earlier.run_count() == baseline.run_count()
            && (earlier.has_digests() || !baseline.has_digests());
        let can_keep = earlier.has_runs_of(&baseline) && edits.shared_steps.is_none();
        let is_same = is_identical && can_keep && is_as_rich && edits.entries.is_empty();
        if is_same && earlier.setup == baseline.setup && earlier.has_batches_of(&baseline) {
            verdict.escalate(Reason::Recorded);
            verdict.note(Note::LeftAsItIs(path.to_owned()));
            return Ok(());
        }
        match (is_identical, edits.entries.is_empty()) {
            (true, true) => baseline.reviewed = earlier.reviewed.clone(),
            (true, false) => {}
            (false, _) => baseline.reviewed.clear(),
        }
        let dropped = earlier.reviewed.len() - baseline.reviewed.len();
        (dropped > 0).then(|| verdict.note(Note::ReviewedDropped(dropped)));
        baseline.history = earlier.history.clone();
        if is_adoption && can_keep && (is_as_rich || !is_identical) {
            baseline =
                baseline.keeping(earlier, &|name, is_derived| edits.is_shared(name, is_derived));
            verdict.note(Note::RestKept);
        }
    }
    judge.require_enough(&Pairing::new(&baseline.runs, &baseline.runs), &judge.budget())?;
    baseline
        .history
        .extend(approval.reason.clone().map(|reason| ApprovalNote { approved, reason }));
    baseline.write(path, may_replace)?;
    verdict.escalate(Reason::Recorded);
    verdict.note(Note::Wrote(path.to_owned()));
    judge.runs_needed(&baseline.runs).into_iter().for_each(|note| verdict.note(note));
    Ok(())
}

/// Whether it is a metric that both sides have, with other values.
fn is_behaviour(entry: &AccountEntry) -> bool {
    !entry.standing.is_edit() && entry.standing != Standing::Identical
}

/// Makes the verdict that of the comparison, and says why nothing was written.
fn withhold(scope: &Scope, mut found: Verdict, verdict: &mut Verdict) {
    found.escalate(verdict.reason);
    found.notes.append(&mut verdict.notes);
    if let Scope::Only(_) = scope {
        let strays = scope.strays(&found.account).join(", ");
        (!strays.is_empty()).then(|| found.note(Note::NamesNothing(strays)));
        let news = found.account.iter().filter(|own| own.standing.needs_approval());
        let outside = Vec::from_iter(news.filter(|own| !scope.covers(own)).map(|own| &*own.name));
        found.note(match outside.is_empty() {
            true => Note::NotWritten,
            false => Note::OutsideApproval(outside.join(", ")),
        });
    }
    let (claims, run_count) = (std::mem::take(&mut verdict.claims), verdict.run_count);
    *verdict = Verdict { claims, run_count, planned_runs: run_count, rate: verdict.rate, ..found };
}

fn tell_account(found: Verdict, sides: [&Baseline; 2], verdict: &mut Verdict) {
    verdict.notes.extend(found.notes);
    (verdict.changes, verdict.first_seen) = (found.changes, found.first_seen);
    (verdict.account, verdict.origin) = (found.account, found.origin);
    if found.reason == Reason::SameBehaviour {
        verdict.note(Note::OnlyRunsChanged);
    }
    let [then, now] = sides.map(Baseline::run_count);
    (then != now).then(|| verdict.note(Note::RunCountChanged(then, now)));
}
