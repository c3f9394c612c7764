//! Metrics whose names differ in letter case alone.

use std::collections::BTreeMap;

use crate::import::is_named_by;
use crate::record::{Baseline, RunRecord};

/// Gives the metrics of `new` the names that they have in `old`, where only the letter case has changed.
pub(super) fn respell(new: &mut Baseline, old: &Baseline) {
    let (before, after) = (RunRecord::sources(&old.runs), RunRecord::sources(&new.runs));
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
