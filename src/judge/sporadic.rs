//! Categories and map keys that come and go, such as the sizes of clusters.
//!
//! Where approved runs show several rare ones, more lie unseen, and a new one is no news.

use std::collections::HashMap;

use super::table::Row;
use crate::capture::{Statistic, Window};
use crate::stats::describe::stride;

/// A key is rare if at most one approved run in so many has it.
const RARE: usize = 4;
/// One rare key is as likely the odd variant of a closed set.
const LEAST_RARE_KEYS: usize = 2;

/// The tracker or field that a row is a category or key of.
fn family<'a>(row: &'a Row) -> Option<&'a str> {
    let parts = if row.is_category { row.name.split_once('=') } else { row.name.rsplit_once('.') };
    parts.map(|(family, _)| family)
}

/// For each row that is a rare or new key among several rare ones, the most values per step that any
/// of those had in an approved run.
pub(super) fn sporadic_counts(rows: &[Row], approved: usize) -> Vec<Option<f64>> {
    let most_if_rare = |row: &Row| {
        family(row)?;
        let runs = (0..approved).step_by(stride(approved, 1000));
        let counts = runs.clone().map(|run| row.summary(run, Window::WHOLE).raw(Statistic::Count));
        let seen = counts.clone().filter(|&count| count > 0.0).count();
        (RARE * seen <= runs.count()).then(|| counts.fold(0.0, f64::max))
    };
    let own = Vec::from_iter(rows.iter().map(most_if_rare));
    let mut families: HashMap<_, (usize, f64)> = HashMap::new();
    for (row, most) in rows.iter().zip(&own) {
        if let Some(most) = most.filter(|&most| most > 0.0) {
            let (keys, highest) = families.entry(family(row)).or_default();
            (*keys, *highest) = (*keys + 1, highest.max(most));
        }
    }
    let of_row = |(row, own): (&Row, Option<f64>)| {
        let &(keys, highest) = own.and(families.get(&family(row)))?;
        (keys >= LEAST_RARE_KEYS).then_some(highest)
    };
    rows.iter().zip(own).map(of_row).collect()
}
