//! Putting the likeliest cause first.

use std::collections::HashMap;
use std::sync::Arc;

use super::departure::departure;
use super::parting::TwinParting;
use crate::capture::{Statistic, Window};
use crate::judge::change::clearest_change;
use crate::judge::pairing::Pairing;
use crate::judge::settings::Judge;
use crate::judge::table::{Row, rows};
use crate::record::{Baseline, RUN_LENGTH, RunRecord};
use crate::stats::describe::{mean, standard_error};
use crate::verdict::{Origin, Reason, Verdict};

/// A metric's own rule has changed if the runs stray from it by so many standard errors.
const CLEAR_STRAIN: f64 = 4.5;

impl Judge {
    /// Says where the verdict's runs part from the approved ones, and leads its changes with the
    /// likeliest cause.
    pub(crate) fn enter_origin(&self, baseline: &Baseline, verdict: &mut Verdict) {
        if verdict.changes.is_empty() && verdict.reason != Reason::SameBehaviour {
            return;
        }
        let pairing = Pairing::with(baseline, &verdict.runs);
        let rows = rows(&[&pairing.before[..], &pairing.after[..]].concat(), self);
        let parting = TwinParting::of(baseline, &pairing, &rows).filter(|_| baseline.replayable);
        let parting = parting.filter(|parting| parting.is_telling || verdict.changes.is_empty());
        let mut origin = Origin::default();
        if let Some(parting) = &parting {
            verdict.first_seen = Some(parting.window);
            (origin.step, origin.first_to_differ) = (parting.step, parting.first.clone());
            origin.identical = parting.identical.clone();
        }
        let has_moved = |name: &str| verdict.changes.iter().any(|change| &*change.metric == name);
        if !verdict.changes.is_empty() {
            let (leader, is_clear) =
                leading_row(baseline, &verdict.runs, &rows, parting.as_ref(), has_moved);
            if let Some(row) = leader {
                let place = verdict.changes.iter().position(|change| change.metric == row.name);
                let own = match place {
                    Some(place) => Some(verdict.changes.remove(place)),
                    None => {
                        clearest_change(row, &pairing).filter(|_| is_clear || parting.is_some())
                    }
                };
                verdict.changes.splice(..0, own);
                origin.cause = is_clear.then(|| row.name.clone());
            }
            // Counts of violations follow from the metrics that they are about.
            let is_count = |name: &str| {
                verdict
                    .runs
                    .iter()
                    .find_map(|run| run.metric(name))
                    .is_some_and(|own| !own.is_measured() && !own.is_derived())
            };
            verdict.changes.sort_by_cached_key(|change| is_count(&change.metric));
            origin.departure = (!pairing.is_sweep())
                .then(|| {
                    departure(baseline, &verdict.runs, &verdict.changes[0].metric, origin.step)
                })
                .flatten();
        }
        verdict.origin = Some(origin).filter(|origin| *origin != Origin::default());
    }
}

/// The metric that is likeliest to be the cause, and whether the runs show that it is.
fn leading_row<'a, 'r>(
    baseline: &Baseline,
    runs: &[RunRecord],
    rows: &'a [Row<'r>],
    parting: Option<&TwinParting>,
    has_moved: impl Fn(&str) -> bool,
) -> (Option<&'a Row<'r>>, bool) {
    let could_be = |row: &&Row| {
        let own = runs.iter().chain(&baseline.runs).find_map(|run| run.metric(&row.name));
        parting.is_none_or(|parting| parting.first.contains(&row.name))
            && (&*row.name == RUN_LENGTH || own.is_some_and(|own| own.is_measured()))
    };
    let candidates = Vec::from_iter(rows.iter().filter(could_be));
    if let ([only], Some(_)) = (&candidates[..], parting) {
        return (Some(only), true);
    }
    let mut strains: HashMap<Arc<str>, f64> = HashMap::new();
    for (metric, strain) in baseline.rules.iter().flat_map(|rules| rules.strains(runs)) {
        let most = strains.entry(metric).or_default();
        *most = most.max(strain);
    }
    let strain = |row: &Row| strains.get(&row.name).copied().unwrap_or(0.0);
    let best = |score: &dyn Fn(&Row) -> f64| {
        let scored = candidates.iter().rev().map(|&row| (row, score(row)));
        scored.max_by(|a, b| a.1.total_cmp(&b.1))
    };
    if std::env::var_os("CAUSE").is_some() {
        eprintln!(
            "   tight {:?} {:?}",
            parting.map(|p| p.step),
            Vec::from_iter(candidates.iter().map(|row| format!(
                "{} {:.1}/{:.1}{}",
                row.name,
                strain(row),
                parting.map_or(0.0, |p| steadiness(row, p.window)),
                if has_moved(&row.name) { "*" } else { "" }
            )))
        );
    }
    match (best(&strain), parting) {
        (Some((row, strain)), _) if strain >= CLEAR_STRAIN => (Some(row), true),
        (_, Some(parting)) => {
            (best(&|row| steadiness(row, parting.window)).map(|best| best.0), false)
        }
        _ => (
            best(&|row| if has_moved(&row.name) { strain(row) } else { 0.0 })
                .filter(|best| best.1 > 0.0)
                .map(|best| best.0),
            false,
        ),
    }
}

/// By how many standard errors twins move one way in a window. A change itself pushes each pair
/// alike, and what follows from it less so.
fn steadiness(row: &Row, window: Window) -> f64 {
    let summaries = row.summaries(window);
    let (before, after) = summaries.split_at(summaries.len() / 2);
    let score = |statistic: Statistic| {
        let shifts = Vec::from_iter(
            before.iter().zip(after).map(|(before, after)| row.shift(before, after, statistic)),
        );
        (mean(&shifts) / standard_error(&shifts)).abs()
    };
    Statistic::ALL.map(score).into_iter().fold(0.0, f64::max)
}
