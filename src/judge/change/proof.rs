//! Columns of twins that can prove a change, however a harmless rewrite has related the twins.

use std::collections::HashMap;

use super::twins::Twins;
use crate::record::{RunRecord, UsualRange};

/// A point with fewer pairs than this is measured against the whole sweep.
const LEAST_PAIRS: usize = 4;

/// Pairs that are measured on one scale, in two halves. Each half's scale comes from the other, so
/// that no pair has a say in how it is measured itself.
pub(super) struct Halves(Vec<[Vec<usize>; 2]>);

/// Two readings of each pair: the new twin's less the approved one's.
pub(super) struct Readings {
    /// Of where a value lies in the usual range, from -1 to 1.
    pub levels: Vec<f64>,
    /// Of whether it lies above the median. With no change, 1 is exactly as likely as -1.
    pub crossings: Vec<f64>,
}

impl Halves {
    pub fn of(runs: &[&RunRecord]) -> Self {
        let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<usize>>::new());
        for (pair, run) in runs.iter().enumerate() {
            let place = *places.entry(&run.id.params).or_insert(groups.len());
            groups.resize(groups.len().max(place + 1), Vec::new());
            groups[place].push(pair);
        }
        let rest = groups.extract_if(.., |group| group.len() < LEAST_PAIRS).flatten().collect();
        groups.push(rest);
        // Neighbours in a design often alternate between two levels, so the halves do not.
        let halves = |group: Vec<usize>| {
            let mut halves = [Vec::new(), Vec::new()];
            for (place, pair) in group.into_iter().enumerate() {
                halves[place.count_ones() as usize % 2].push(pair);
            }
            halves
        };
        Self(groups.into_iter().map(halves).collect())
    }

    /// A tolerance is about the mean, so under one no value is clipped to the usual range.
    pub fn read(&self, pairs: &[Twins], is_tolerated: bool) -> Readings {
        let (mut levels, mut crossings) = (vec![0.0; pairs.len()], vec![0.0; pairs.len()]);
        for [own, other] in
            self.0.iter().flat_map(|[first, second]| [[first, second], [second, first]])
        {
            let values = other.iter().flat_map(|&pair| pairs[pair].values);
            let mut values = Vec::from_iter(values.filter(|value| !value.is_nan()));
            values.sort_unstable_by(f64::total_cmp);
            let ends = Vec::from_iter(values.first().into_iter().chain(values.last()).copied());
            let range = UsualRange::of(if is_tolerated { &ends } else { &values }, 0.0);
            let cut = middle_cut(&values);
            for &pair in own.iter().filter(|&&pair| pairs[pair].shift != 0.0) {
                let [before, after] = pairs[pair].values;
                levels[pair] = range.level(after) - range.level(before);
                crossings[pair] = f64::from(after > cut) - f64::from(before > cut);
            }
        }
        Readings { levels, crossings }
    }
}

/// A value between two unequal neighbours, as near the middle of these rising ones as ties allow.
fn middle_cut(sorted: &[f64]) -> f64 {
    let Some(&median) = sorted.get(sorted.len() / 2) else { return f64::NAN };
    let edges =
        [sorted.partition_point(|&own| own < median), sorted.partition_point(|&own| own <= median)];
    let inner = edges.into_iter().filter(|&edge| 0 < edge && edge < sorted.len());
    let nearest = inner.min_by_key(|edge| (2 * edge).abs_diff(sorted.len()));
    nearest.map_or(median, |edge| sorted[edge - 1].midpoint(sorted[edge]))
}
