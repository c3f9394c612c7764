//! The `diff` command: what a new baseline approves that the old one did not.

use std::collections::{BTreeMap, BTreeSet};

use super::args::Diff;
use super::files::{design_gaps, metric_names, test_name};
use crate::error::require;
use crate::import::is_named_by;
use crate::record::{Baseline, Metric};
use crate::tester::setup_changes;
use crate::{Error, Judge, Reason, Verdict};

pub(super) fn run(diff: &Diff) -> Result<Verdict, Error> {
    let (old, new) = (Baseline::load(&diff.old)?, Baseline::load(&diff.new)?);
    between(&test_name(&diff.new), &diff.judging.against(Some(&old))?, old, new)
}

/// Compares the metrics and points that both have, and lists the rest.
pub(super) fn between(
    name: &str,
    judge: &Judge,
    mut old: Baseline,
    mut new: Baseline,
) -> Result<Verdict, Error> {
    respell(&mut new, &old);
    // What was guessed shows in the metrics and points.
    for baseline in [&mut old, &mut new] {
        baseline.setup.retain(|key, _| !key.starts_with("guess "));
    }
    let mut notes = setup_changes(&old.setup, &new.setup);
    notes.extend(design_gaps(&old.runs, &new.runs)?);
    let (before, after) = (metric_names(&old.runs), metric_names(&new.runs));
    let unshared = Vec::from_iter(before.symmetric_difference(&after).map(|&name| name.to_owned()));
    notes.extend(before.difference(&after).map(|name| format!("the metric `{name}` is gone")));
    notes.extend(after.difference(&before).map(|name| format!("the metric `{name}` is new")));
    let shared: BTreeSet<String> =
        before.intersection(&after).map(|&name| name.to_owned()).collect();
    require!(!shared.is_empty(), "the two baselines have no metric in common");
    let is_partial = !notes.is_empty();
    for (what, before, after) in [
        ("runs", old.runs.len(), new.runs.len()),
        ("runs approved one by one", old.reviewed.len(), new.reviewed.len()),
    ] {
        notes
            .extend((before != after).then(|| format!("the {what} went from {before} to {after}")));
    }
    for run in old.runs.iter_mut().chain(&mut new.runs) {
        run.metrics.retain(|metric| shared.contains(metric.source()));
    }
    let mut judge = judge.clone();
    judge
        .tolerances
        .retain(|(metric, _)| !unshared.iter().any(|name| Metric::comes_from(metric, name)));
    let mut verdict = judge.compare(name, &old, new.runs)?;
    if is_partial {
        verdict.escalate(Reason::Unfinished);
    }
    verdict.notes.extend(notes);
    Ok(verdict)
}

/// Gives the new metrics their old names, where only the letter case has changed.
fn respell(new: &mut Baseline, old: &Baseline) {
    let (before, after) = (metric_names(&old.runs), metric_names(&new.runs));
    let old_name = |name: &&str| {
        let known = before
            .difference(&after)
            .find(|known| is_named_by(known, name) && is_named_by(name, known))?;
        Some((name.to_string(), known.to_string()))
    };
    let names = BTreeMap::from_iter(after.difference(&before).filter_map(old_name));
    for metric in new.runs.iter_mut().flat_map(|run| &mut run.metrics) {
        if let Some(known) = names.get(metric.source()) {
            metric.name = format!("{known}{}", &metric.name[metric.source().len()..]).into();
        }
    }
}
