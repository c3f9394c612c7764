//! Putting the likeliest cause first.

use std::collections::HashMap;
use std::sync::Arc;

use super::departure::departure;
use super::parting::TwinParting;
use crate::capture::{Metric, Statistic, Window};
use crate::judge::change::{clearest_change, difference_in};
use crate::judge::pairing::Pairing;
use crate::judge::settings::Judge;
use crate::judge::table::{Row, rows, typical_size};
use crate::record::{Baseline, RUN_LENGTH};
use crate::stats::describe::{mean, standard_deviation};
use crate::verdict::{Origin, Reason, Verdict};

/// A metric's own rule has changed if the runs stray from it by so many standard errors.
const CLEAR_STRAIN: f64 = 4.5;
/// A metric that first moves by less than this share of what another does is taken to follow.
const LEAST_PUSH: f64 = 0.3;

impl Judge {
    /// Says where the verdict's runs part from the approved ones, and leads its changes with the
    /// likeliest cause.
    pub(crate) fn enter_origin(&self, baseline: &Baseline, verdict: &mut Verdict) {
        if verdict.changes.is_empty() && verdict.reason != Reason::SameBehaviour {
            return;
        }
        let pairing = Pairing::with(baseline, &verdict.runs);
        let rows = rows(&[&pairing.before[..], &pairing.after[..]].concat(), self);
        let parting =
            baseline.replayable.then(|| TwinParting::of(baseline, &pairing, &rows)).flatten();
        let parting = parting.filter(|parting| parting.is_telling || verdict.changes.is_empty());
        let mut origin = Origin::default();
        if let Some(parting) = &parting {
            verdict.first_seen = Some(parting.window);
            (origin.step, origin.first_to_differ) = (parting.step, parting.first.clone());
            origin.identical = parting.identical.clone();
        }
        if !verdict.changes.is_empty() {
            if let Some((row, is_clear)) = leading_row(baseline, verdict, &rows, parting.as_ref()) {
                let place = verdict.changes.iter().position(|change| change.metric == row.name);
                let own = match place {
                    Some(place) => Some(verdict.changes.remove(place)),
                    None => {
                        clearest_change(row, &pairing).filter(|_| is_clear || parting.is_some())
                    }
                };
                // In one run, where it first differs says more than how far it strays in the end.
                let window = parting
                    .as_ref()
                    .filter(|_| pairing.after.len() == 1 && !self.is_exact)
                    .map(|own| own.window);
                let first = window.and_then(|window| difference_in(row, &pairing, window));
                verdict.changes.splice(..0, first.or(own));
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
    verdict: &Verdict,
    rows: &'a [Row<'r>],
    parting: Option<&TwinParting>,
) -> Option<(&'a Row<'r>, bool)> {
    let could_be = |row: &&Row| {
        let own = verdict.runs.iter().chain(&baseline.runs).find_map(|run| run.metric(&row.name));
        parting.is_none_or(|parting| parting.first.contains(&row.name))
            && (&*row.name == RUN_LENGTH || own.is_some_and(Metric::is_measured))
    };
    let mut candidates = Vec::from_iter(rows.iter().filter(could_be));
    let best = |among: &[&'a Row<'r>], score: &dyn Fn(&Row) -> f64| {
        among.iter().rev().map(|&row| (row, score(row))).max_by(|a, b| a.1.total_cmp(&b.1))
    };
    let mut strains: HashMap<Arc<str>, f64> = HashMap::new();
    for (metric, strain) in baseline.rules.iter().flat_map(|rules| rules.strains(&verdict.runs)) {
        let most = strains.entry(metric).or_default();
        *most = most.max(strain);
    }
    let strain = |row: &Row| strains.get(&row.name).copied().unwrap_or(0.0);
    let clearest = |among: &[&'a Row<'r>]| {
        best(among, &strain).filter(|best| best.1 >= CLEAR_STRAIN).map(|best| (best.0, true))
    };
    let Some(parting) = parting else {
        let has_moved = |row: &&Row| verdict.changes.iter().any(|change| change.metric == row.name);
        let moved = Vec::from_iter(candidates.iter().copied().filter(has_moved));
        return clearest(&candidates)
            .or(best(&moved, &strain).filter(|best| best.1 > 0.0).map(|best| (best.0, false)));
    };
    let push = |row: &Row| first_push(baseline, row, parting.window);
    let (hardest, most) = best(&candidates, &push)?;
    candidates.retain(|row| push(row) >= LEAST_PUSH * most);
    clearest(&candidates).or(Some((hardest, candidates.len() == 1)))
}

/// How far twins have parted in a window, beside the spread of the approved runs there. Within one
/// step, what follows from a change has moved less than what it acts on.
fn first_push(baseline: &Baseline, row: &Row, window: Window) -> f64 {
    let summaries = row.summaries(window);
    let (before, after) = summaries.split_at(summaries.len() / 2);
    let push = |statistic: Statistic| {
        let approved = |window| {
            let values = baseline
                .runs
                .iter()
                .filter_map(|run| run.summary(&row.name, window).get(statistic));
            standard_deviation(&Vec::from_iter(values))
        };
        let shifts = before
            .iter()
            .zip(after)
            .map(|(before, after)| row.shift(before, after, statistic).abs());
        // Early on, runs may all be alike.
        let spread =
            Some(approved(window).max(0.1 * approved(Window::WHOLE))).filter(|&own| own > 0.0);
        mean(&Vec::from_iter(shifts)) / spread.unwrap_or_else(|| typical_size(before, statistic))
    };
    [Statistic::Count, Statistic::Missing, Statistic::Mean, Statistic::Spread]
        .map(push)
        .into_iter()
        .fold(0.0, f64::max)
}
