//! Which derived metrics are compared, and which of their changes are news.

use std::collections::{HashMap, HashSet};

use super::pairing::Pairing;
use super::settings::Judge;
use crate::capture::sources_of;
use crate::record::RunRecord;
use crate::verdict::Change;

impl Judge {
    /// The derived metrics that both sides have about as often, and whose sources must not move.
    ///
    /// One that comes or goes says nothing by itself: the baseline may be older than derived
    /// metrics, or agents may have begun to change places.
    pub(super) fn comparable<'a>(&self, pairing: &Pairing<'a>) -> HashSet<&'a str> {
        let mut shares: HashMap<&str, [f64; 2]> = HashMap::new();
        for (side, runs) in [&pairing.before, &pairing.after].into_iter().enumerate() {
            for metric in runs.iter().flat_map(|run| &run.derived) {
                shares.entry(&metric.name).or_default()[side] += 1.0 / runs.len() as f64;
            }
        }
        let is_free = |source: &&str| self.ignores(source) || self.tolerance_of(source).is_some();
        shares.retain(|name, [before, after]| {
            2.0 * before.min(*after) >= before.max(*after) && !sources_of(name).iter().any(is_free)
        });
        shares.into_keys().collect()
    }
}

/// Puts the changes of derived metrics last, and drops those that follow from a source's mean or
/// count. One that is over ten times as large, for its size, does not.
pub(super) fn put_derived_last(changes: Vec<Change>, runs: &[RunRecord]) -> Vec<Change> {
    let (derived, mut plain): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|change| RunRecord::is_derived_in(runs, &change.metric));
    let share =
        |own: &Change| (own.after - own.before).abs() / own.before.abs().max(own.after.abs());
    let moved = plain.iter().filter(|change| change.statistic.is_main() && !change.is_scatter);
    let moved: HashMap<_, _> = moved.map(|change| (change.metric.clone(), share(change))).collect();
    let is_news = |change: &Change| {
        let mut sources = sources_of(&change.metric).into_iter().filter_map(|own| moved.get(own));
        sources.all(|source| share(change) > 10.0 * source)
    };
    plain.extend(derived.into_iter().filter(is_news));
    plain
}
