//! Categories and map keys that come and go, such as the sizes of clusters.
//!
//! Where approved runs show several rare ones, more lie unseen, and a new one is no news.

use std::collections::{HashMap, HashSet};

use crate::capture::{Statistic, Window};
use crate::judge::table::Row;
use crate::stats::describe::stride;

/// A key is rare if at most one approved run in so many has it.
const RARE: usize = 4;
/// One rare key is as likely the odd variant of a closed set.
const LEAST_RARE_KEYS: usize = 2;
/// A new key is news again if so many runs have it that the approved ones would miss it this seldom.
const BY_CHANCE: f64 = 0.003;

/// The tracker or field that a row is a category or key of.
fn family<'a>(row: &'a Row) -> Option<&'a str> {
    let parts = if row.is_category { row.name.split_once('=') } else { row.name.rsplit_once('.') };
    parts.map(|(family, _)| family)
}

fn count(row: &Row, run: usize) -> f64 {
    row.summary(run, Window::WHOLE).raw(Statistic::Count)
}

/// The approved runs that have a key, if it is rare in them or too rare to have been among them.
fn holders_if_rare(row: &Row, approved: usize) -> Option<Vec<usize>> {
    family(row)?;
    let sample = (0..approved).step_by(stride(approved, 1000));
    let holders = Vec::from_iter(sample.clone().filter(|&run| count(row, run) > 0.0));
    let is_rare = match holders.len() {
        0 => {
            let new = (approved..row.runs()).filter(|&run| count(row, run) > 0.0).count();
            (1.0 - approved as f64 / row.runs() as f64).powf(new as f64) > BY_CHANCE
        }
        seen => RARE * seen <= sample.count(),
    };
    is_rare.then_some(holders)
}

/// For each row that is a rare or new key among several rare ones, the most values per step that any
/// of those had in an approved run.
pub(super) fn sporadic_counts(rows: &[Row], approved: usize) -> Vec<Option<f64>> {
    let holders = Vec::from_iter(rows.iter().map(|row| holders_if_rare(row, approved)));
    // The fields of one rare event come in the same runs, so they count as one key.
    let mut families: HashMap<_, (HashSet<&[usize]>, f64)> = HashMap::new();
    for (row, holders) in rows.iter().zip(&holders) {
        if let Some(holders) = holders.as_deref().filter(|holders| !holders.is_empty()) {
            let (keys, most) = families.entry(family(row)).or_default();
            keys.insert(holders);
            *most = holders.iter().map(|&run| count(row, run)).fold(*most, f64::max);
        }
    }
    let of_row = |(row, holders): (&Row, &Option<Vec<usize>>)| {
        let (keys, most) = holders.as_ref().and(families.get(&family(row)))?;
        (keys.len() >= LEAST_RARE_KEYS).then_some(*most)
    };
    rows.iter().zip(&holders).map(of_row).collect()
}
