//! The columns of one permutation test, with what each is about.

use crate::stats::MaxT;
use crate::stats::jumps::score_despite_jumps;
use crate::stats::max_t::Columns;

/// A column is listed if its p-value, corrected for all the others, is at most this.
pub(super) const LISTED: f64 = 0.05;
/// A column that leans by less than this normal score is not worth weighing against jumps.
const LEAST_SCORE: f64 = 2.0;

pub(super) struct Evidence<K> {
    columns: Columns,
    pub keys: Vec<K>,
}

/// What a permutation test found.
pub(super) struct TestOutcome<K> {
    pub p_value: f64,
    /// The columns that stand out, the strongest first, each with its corrected p-value. Evidence
    /// pooled from many may leave none that is significant alone, so the strongest is always there.
    pub leading: Vec<(K, f64)>,
}

impl<K: Copy> Evidence<K> {
    pub fn new(columns: Columns) -> Self {
        Self { columns, keys: Vec::new() }
    }

    /// Adds a column that counts for no more than this normal score.
    pub fn push(&mut self, key: K, column: &[f64], most_score: f64) {
        self.columns.push(column, most_score);
        self.keys.push(key);
    }

    /// Tests with enough relabellings to tell whether the p-value is at most `level`. It stops as
    /// soon as `patience` of them score as high as the data.
    pub fn test(&self, level: f64, patience: usize) -> TestOutcome<K> {
        let most = (patience.min(4) as f64 / level).ceil() as usize;
        let MaxT { p_value, statistics, adjusted } = self.columns.test(most.max(1000), patience);
        let mut order = Vec::from_iter(0..self.keys.len());
        order.sort_by(|&a, &b| statistics[b].abs().total_cmp(&statistics[a].abs()));
        let listed = order.iter().take_while(|&&column| adjusted[column] <= LISTED).count().max(1);
        let leading =
            order.into_iter().take(listed).map(|column| (self.keys[column], adjusted[column]));
        TestOutcome { p_value, leading: leading.collect() }
    }
}

/// The rule for what twins can prove: the most that a column may count for, as a normal score.
///
/// Each of `sums` adds up `size` differences between twins, each from -1 to 1. `forgiven` is the
/// part of their total that is put down to rounding or tolerated.
pub(super) fn provable_score(sums: &[f64], size: usize, forgiven: f64) -> f64 {
    let (rows, total) = (sums.len() as f64, sums.iter().sum::<f64>());
    let squares: f64 = sums.iter().map(|sum| (sum - total / rows) * (sum - total / rows)).sum();
    let excess = (total.abs() - forgiven).max(0.0);
    if excess * excess <= LEAST_SCORE * LEAST_SCORE * squares {
        return 0.0;
    }
    // Sums show the spread of single differences only as well as a t statistic knows it. This is
    // the spread at which a normal score is as rare as that statistic.
    let squares = match size > 1 && squares > 0.0 {
        true => excess * excess / (rows * libm::log1p(excess * excess / rows / squares)),
        false => squares,
    };
    score_despite_jumps(excess, squares, rows * size as f64)
}
