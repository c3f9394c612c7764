//! What a baseline's runs say about how to read new ones.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::date;
use super::marks::unmark;
use super::names::Spellings;
use super::precision::{Precision, is_respelling};
use crate::record::RunRecord;

pub(super) struct ApprovedRuns {
    /// The metrics and parameters.
    pub names: Spellings<Arc<str>>,
    /// Each category, as `metric=label`.
    pub categories: HashSet<Arc<str>>,
    /// The metrics whose labels look like dates or marked numbers, and so were kept as they stand.
    pub verbatim: HashSet<String>,
    pub precisions: BTreeMap<String, Precision>,
    /// Each parameter's numbers, in order.
    levels: HashMap<String, Vec<(f64, Value)>>,
}

impl ApprovedRuns {
    pub fn new(runs: &[RunRecord], precisions: BTreeMap<String, Precision>) -> Self {
        let (mut known, mut categories) = (BTreeSet::new(), HashSet::new());
        let mut levels = HashMap::<_, Vec<_>>::new();
        for run in runs {
            known.extend(run.metrics.iter().map(|metric| metric.source()));
            categories.extend(
                run.metrics
                    .iter()
                    .filter(|metric| metric.is_category())
                    .map(|metric| metric.name.clone()),
            );
            for (name, value) in run.id.params.iter() {
                known.insert(name);
                levels
                    .entry(name.to_owned())
                    .or_default()
                    .extend(value.as_f64().map(|number| (number, value)));
            }
        }
        for own in levels.values_mut() {
            own.sort_by(|a, b| a.0.total_cmp(&b.0));
            own.dedup();
        }
        let verbatim = categories.iter().filter_map(|name| {
            let (source, label) = name.split_once('=')?;
            let is_date = [false, true].iter().any(|&order| date::seconds(label, order).is_some());
            (is_date || unmark(label, None).is_some()).then(|| source.to_owned())
        });
        let names = Spellings::new(known.into_iter().map(|name| (name, name.into())));
        Self { names, verbatim: verbatim.collect(), categories, precisions, levels }
    }

    /// The approved value of a parameter that this one is another spelling of.
    pub fn spelling_of(&self, name: &str, value: &Value) -> Option<Value> {
        let (levels, number) = (self.levels.get(name)?, value.as_f64()?);
        let place = levels.binary_search_by(|level| level.0.total_cmp(&number)).err()?;
        let near = &levels[place.saturating_sub(1)..levels.len().min(place + 1)];
        let mut alike = near.iter().filter(|level| is_respelling(level.0, number));
        alike.next().filter(|_| alike.next().is_none()).map(|level| level.1.clone())
    }
}
