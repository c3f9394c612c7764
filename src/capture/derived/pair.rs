//! How two attributes of the same agents go together.

use super::attribute::{Attribute, CrossTable};
use super::kind::Derivation;
use super::scores::{Average, DerivedList};
use crate::capture::moments::dot;
use crate::capture::sample::MOST_LABELS;

/// Every pair of eight things is related. Of more, twice as many pairs as things.
const PAIRS_OF_FEW: usize = 28;

/// The pairs of `count` things in a row that are related: neighbours, then those two apart, and so
/// on up to the cap.
pub(super) fn capped_pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    let apart = move |gap| (gap..count).map(move |second| (second - gap, second));
    (1..count).flat_map(apart).take(PAIRS_OF_FEW.max(2 * count))
}

/// The number of levels into which a number is sorted, to see its dependence on another.
const LEVELS: usize = 5;
/// The distance between levels, in standard deviations.
const LEVEL_WIDTH: f64 = 0.7;

/// For each score, the level below it and how near it is to the next. It counts for both in
/// proportion, so rounding never moves it from one to the other.
pub(super) fn levels(scores: &[f64]) -> Vec<(u8, f64)> {
    let top = (LEVELS - 1) as f64;
    let level = |score: &f64| {
        let place = (score * (1.0 / LEVEL_WIDTH) + top / 2.0).clamp(0.0, top);
        let below = u8::from(place >= 1.0) + u8::from(place >= 2.0) + u8::from(place >= 3.0);
        (below, place - f64::from(below))
    };
    scores.iter().map(level).collect()
}

/// A number within one group of agents.
#[derive(Clone, Copy, Default)]
struct GroupSums {
    count: f64,
    /// Of the first value met, from which the others are measured to keep their digits.
    origin: f64,
    sum: f64,
    squares: f64,
}

#[derive(Default)]
pub(super) struct AttributePair {
    correlation: Average,
    dependence: Average,
    lead: Average,
    /// The first attribute in each group of the second, and the second in each of the first.
    groups: [[GroupSums; MOST_LABELS]; 2],
    labels: CrossTable,
}

impl AttributePair {
    /// Takes the latest sample of both, with the levels of their scores.
    pub fn take(&mut self, [a, b]: [&Attribute; 2], levels: [&[(u8, f64)]; 2]) {
        if a.is_label() && b.is_label() {
            for (&a, &b) in a.column.values.iter().zip(&b.column.values) {
                self.labels[a as usize][b as usize] += 1.0;
            }
            return;
        }
        for (groups, [own, by]) in self.groups.iter_mut().zip([[a, b], [b, a]]) {
            if !own.is_label() && (by.is_label() || !by.is_graded) {
                add_by_group(groups, &own.column.values, &by.column.values);
            }
        }
        let (clarity, count) = (a.now.clarity * b.now.clarity, a.column.values.len() as f64);
        if a.is_label() || b.is_label() || clarity == 0.0 {
            return;
        }
        self.correlation.add(dot(&a.now.scores, &b.now.scores), count, clarity);
        self.dependence.add(count * dependence(levels), count, clarity);
        if let (Some(old_a), Some(old_b)) = (&a.before, &b.before) {
            let lead = dot(&old_a.scores, &b.now.scores) - dot(&old_b.scores, &a.now.scores);
            self.lead.add(lead, count, clarity * old_a.clarity * old_b.clarity);
        }
    }

    pub fn finish(&self, [a, b]: [&Attribute; 2], is_followed: bool, list: &mut DerivedList) {
        let is_number = |own: &Attribute| own.is_graded && !own.is_label();
        let names = [&*a.column.name, &*b.column.name];
        if is_number(a) && is_number(b) {
            list.ratio(Derivation::CORRELATION, names, self.correlation);
            list.ratio(Derivation::DEPENDENCE, names, self.dependence);
        }
        if is_followed {
            list.ratio(Derivation::OWN_LEAD, names, self.lead);
        }
        for (group, counts) in a.column.labels.iter().zip(&self.labels) {
            for (label, &count) in b.column.labels.iter().zip(counts) {
                let share = Average::of(count, counts.iter().sum(), 1.0);
                list.ratio(Derivation::AMONG, [label, group], share);
            }
        }
        for (groups, [own, by]) in self.groups.iter().zip([[a, b], [b, a]]) {
            let named = match by.is_label() {
                _ if is_number(by) || !by.has_varied || !own.has_varied => continue,
                true => Vec::from_iter(by.column.labels.iter().zip(groups)),
                false => vec![(&by.column.name, &groups[1])],
            };
            for (group, sums) in named {
                let (names, offset) = ([&*own.column.name, &**group], sums.sum / sums.count);
                list.amount(Derivation::AMONG, names, sums.origin + offset, own.size);
                if own.is_graded && sums.count > 1.0 {
                    let spread = (sums.squares / sums.count - offset * offset).max(0.0).sqrt();
                    list.amount(Derivation::SPREAD_AMONG, names, spread, own.size);
                }
            }
        }
    }
}

fn add_by_group(groups: &mut [GroupSums], values: &[f64], codes: &[f64]) {
    for (&value, &code) in values.iter().zip(codes) {
        if (value + code).is_finite() {
            let group = &mut groups[code as usize];
            group.origin = if group.count == 0.0 { value } else { group.origin };
            let offset = value - group.origin;
            group.count += 1.0;
            group.sum += offset;
            group.squares += offset * offset;
        }
    }
}

/// The share of agents that would have to move for the two levels to be independent.
fn dependence([a, b]: [&[(u8, f64)]; 2]) -> f64 {
    let mut table = [[0.0; LEVELS]; LEVELS];
    for (&(row, down), &(column, across)) in a.iter().zip(b) {
        let (row, column, both) = (usize::from(row), usize::from(column), down * across);
        table[row][column] += 1.0 - down - across + both;
        table[row][column + 1] += across - both;
        table[row + 1][column] += down - both;
        table[row + 1][column + 1] += both;
    }
    let (count, mut columns, mut excess) = (a.len() as f64, [0.0; LEVELS], 0.0);
    for row in &table {
        columns.iter_mut().zip(row).for_each(|(total, cell)| *total += cell);
    }
    for row in &table {
        let share = row.iter().sum::<f64>() / count;
        excess +=
            row.iter().zip(&columns).map(|(cell, all)| (cell - share * all).abs()).sum::<f64>();
    }
    excess / (2.0 * count)
}
