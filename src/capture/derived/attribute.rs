//! One attribute of a population: its shape, and how it changes in each agent.

use super::kind::Derivation;
use super::scores::{Average, DerivedList, Scores, clarity};
use crate::capture::moments::dot;
use crate::capture::sample::{AgentColumn, MOST_LABELS};

/// Counts by two categories.
pub(super) type CrossTable = [[f64; MOST_LABELS]; MOST_LABELS];

/// Fewer agents than this may well stand in order of a value by chance.
const FEWEST_RANKED: usize = 8;
/// A change of less than this share of the values' size counts in part as none, for rounding.
const UNCHANGED: f64 = 1e-5;

#[derive(Default)]
pub(super) struct Attribute {
    /// The latest sample, in order of id.
    pub column: AgentColumn,
    pub now: Scores,
    /// The scores of the same agents a capture earlier, if there are any.
    pub before: Option<Scores>,
    /// Whether the latest sample only opens a pair. The second says much the same, so it alone counts.
    pub is_opening: bool,
    /// The largest mean size of a sample.
    pub size: f64,
    /// Whether any value has been other than 0, 1 or missing.
    pub is_graded: bool,
    pub has_varied: bool,
    pub has_too_many_labels: bool,
    shape: [Average; 2],
    change: Average,
    rises: Average,
    still: Average,
    moves: CrossTable,
    /// The correlation of each agent's value with its last.
    persistence: (f64, f64),
    is_resized: bool,
    /// Whether values that changed were left in order each time, as when agents are kept sorted.
    is_ranked: Option<bool>,
}

impl Attribute {
    pub fn is_label(&self) -> bool {
        !self.column.labels.is_empty()
    }

    pub fn take(&mut self, mut column: AgentColumn) {
        let is_ranked = column.values.len() >= FEWEST_RANKED
            && (column.values.is_sorted() || column.values.iter().rev().is_sorted());
        put_in_order(&mut column);
        self.has_too_many_labels |= column.labels.len() > MOST_LABELS;
        let now = Scores::of(&column.values, self.size);
        let (last, before) =
            (std::mem::replace(&mut self.column, column), std::mem::replace(&mut self.now, now));
        self.before = None;
        self.is_opening = !last.values.is_empty() && last.earlier + 1 != self.column.earlier;
        if self.has_too_many_labels {
            return;
        }
        self.size = self.size.max(self.now.moments.size);
        self.has_varied |= self.now.clarity > 0.0;
        let is_graded = |value: &f64| *value != 0.0 && *value != 1.0 && !value.is_nan();
        self.is_graded = self.is_graded || self.column.values.iter().any(is_graded);
        if !self.is_label() && !self.is_opening && self.now.moments.count > 2 {
            for (average, sum) in self.shape.iter_mut().zip(self.now.shape()) {
                average.add(sum, self.now.moments.count as f64, self.now.clarity);
            }
        }
        if last.values.is_empty() {
            return;
        }
        self.is_resized |= last.population.places != self.column.population.places;
        if !self.is_opening && self.follow(&last, before) {
            *self.is_ranked.get_or_insert(true) &= is_ranked;
        }
    }

    /// Compares each agent with itself a capture earlier. Returns whether any has changed.
    fn follow(&mut self, last: &AgentColumn, before: Scores) -> bool {
        let (Some(old_ids), Some(new_ids)) = (&last.ids, &self.column.ids) else { return false };
        let (mut changes, mut old) = (Vec::with_capacity(new_ids.len()), 0);
        let is_label = self.is_label();
        for (id, &value) in new_ids.iter().zip(&self.column.values) {
            while old < old_ids.len() && old_ids[old] < *id {
                old += 1;
            }
            if old_ids.get(old) == Some(id) && (value - last.values[old]).is_finite() {
                changes.push(value - last.values[old]);
                if is_label {
                    self.moves[last.values[old] as usize][value as usize] += 1.0;
                }
            }
        }
        let moved = self.rises.add_changes(&changes, self.size);
        let (count, scale) = (changes.len() as f64, 1.0 / (UNCHANGED * self.size));
        let still = changes.iter().map(|change| (1.0 - change.abs() * scale).max(0.0)).sum();
        // At a step in which all are still, there is nothing for rounding to be told from.
        self.still.add(still, count, clarity(moved / count, self.size));
        self.change.add(moved, count, 1.0);
        if old_ids == new_ids {
            self.persistence.0 += dot(&before.scores, &self.now.scores);
            self.persistence.1 += new_ids.len() as f64;
            self.before = Some(before);
        }
        moved > 0.0
    }

    /// Whether each id stood for one agent, given the other attributes of the same agents.
    ///
    /// Places do, unless their number changed, they are kept in order of a value, or several
    /// attributes all lose track of their last values at once.
    pub fn is_followed(&self, others: &[&Self]) -> bool {
        let all = || others.iter().copied().chain([self]);
        let persists = |own: &Self| own.persistence.0.abs() > 4.0 * own.persistence.1.sqrt();
        self.column.population.has_ids
            || !(self.is_resized
                || all().any(|own| own.is_ranked == Some(true))
                || (others.iter().any(|own| own.has_varied) && !all().any(persists)))
    }

    pub fn finish(&self, is_followed: bool, list: &mut DerivedList) {
        let (own, labels) = ([&*self.column.name, ""], &self.column.labels);
        if self.is_graded {
            list.ratio(Derivation::SKEW, own, self.shape[0]);
            list.ratio(Derivation::KURTOSIS, own, self.shape[1]);
        }
        if !is_followed {
            return;
        }
        if !self.is_label() {
            list.amount(Derivation::OWN_CHANGE, own, self.change.value(), self.size);
            list.ratio(Derivation::OWN_RISES, own, self.rises);
        }
        if self.is_graded && !self.is_label() {
            list.ratio(Derivation::STILL, own, self.still);
        }
        for (from, moves) in labels.iter().zip(&self.moves) {
            for (to, &count) in labels.iter().zip(moves).filter(|(to, _)| *to != from) {
                list.ratio(
                    Derivation::MOVES,
                    [from, to],
                    Average::of(count, moves.iter().sum(), 1.0),
                );
            }
        }
    }
}

/// Sorts by id. Ids that repeat say nothing of who is who, and are dropped.
fn put_in_order(column: &mut AgentColumn) {
    let rise = |ids: &[u64]| ids.is_sorted_by(|a, b| a < b);
    let Some(ids) = column.ids.as_mut().filter(|ids| !rise(ids)) else { return };
    let mut rows = Vec::from_iter(ids.iter().copied().zip(column.values.iter().copied()));
    rows.sort_by_key(|row| row.0);
    (*ids, column.values) = rows.into_iter().unzip();
    if !rise(ids) {
        column.ids = None;
    }
}
