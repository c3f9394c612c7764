//! A column's values as a way of dividing the runs, and the signs that someone chose them.

use std::collections::HashMap;
use std::hash::Hash;

/// A value for each run, numbered in order of first appearance.
#[derive(Clone)]
pub(super) struct Factor {
    pub levels: Vec<u32>,
    pub count: usize,
}

impl Factor {
    pub fn of<T: Hash + Eq>(values: impl Iterator<Item = T>) -> Self {
        let mut known = HashMap::new();
        let level = |value| {
            let next = known.len() as u32;
            *known.entry(value).or_insert(next)
        };
        Self { levels: values.map(level).collect(), count: known.len() }
    }

    pub fn cross(&self, other: &Self) -> Self {
        Self::of(self.levels.iter().zip(&other.levels))
    }

    pub fn tells_all_apart(&self) -> bool {
        self.count == self.levels.len()
    }

    /// The run in which each value first appears.
    pub fn first_runs(&self) -> impl Iterator<Item = usize> {
        let mut met = 0;
        (0..self.levels.len()).filter(move |&run| {
            let is_new = self.levels[run] == met;
            met += u32::from(is_new);
            is_new
        })
    }

    fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.levels.iter().for_each(|&level| sizes[level as usize] += 1);
        sizes
    }

    /// Whether every value is replicated equally often.
    pub fn is_balanced(&self) -> bool {
        let sizes = self.sizes();
        self.count > 1 && sizes.iter().all(|&size| size == sizes[0] && size > 1)
    }

    /// Whether the values are laid out as no outcome would be by chance.
    pub fn is_designed(&self) -> bool {
        let comes_round = self.is_balanced()
            || !self.levels.is_sorted() && self.sizes().iter().all(|&size| size > 3);
        (comes_round && self.is_looped() && self.levels.len() >= 8)
            || (self.is_balanced() && self.chance_of_balance() < 1e-3)
    }

    /// Whether most runs have another value than the run before, as in the innermost of nested loops.
    pub fn changes_often(&self) -> bool {
        2 * self.levels.windows(2).filter(|pair| pair[0] != pair[1]).count() > self.levels.len()
    }

    /// Whether the values come round as nested loops would make them.
    fn is_looped(&self) -> bool {
        let block = self.levels.iter().take_while(|&&level| level == 0).count();
        self.levels
            .iter()
            .enumerate()
            .all(|(run, &level)| run / block % self.count == level as usize)
    }

    /// Whether each value fills one stretch of at least three runs.
    pub fn is_blocked(&self) -> bool {
        self.count > 1 && self.levels.is_sorted() && self.sizes().iter().all(|&size| size > 2)
    }

    /// The chance that an outcome with equally likely values is balanced by luck.
    fn chance_of_balance(&self) -> f64 {
        let ln_factorial = |n: usize| statrs::function::factorial::ln_factorial(n as u64);
        let (runs, count) = (self.levels.len(), self.count as f64);
        (ln_factorial(runs) - count * ln_factorial(runs / self.count) - runs as f64 * count.ln())
            .exp()
    }
}
