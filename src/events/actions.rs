//! Runs as distributions over actions.

use std::collections::BTreeSet;

use crate::record::RunRecord;
use crate::stats::{Error, distribution};

/// How often each category of one tracker came up in each run: the input to the distances in
/// [`stats`](crate::stats).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ActionCounts {
    /// The categories that came up in any run, in order of name.
    pub actions: Vec<String>,
    /// A row for each run, with a count for each action.
    pub counts: Vec<Vec<u64>>,
}

impl ActionCounts {
    /// The counts of the tracker called `tracker`.
    pub fn of<'a>(runs: impl IntoIterator<Item = &'a RunRecord> + Clone, tracker: &str) -> Self {
        let of_run = |run: &'a RunRecord| {
            run.metrics.iter().filter_map(|metric| {
                Some((metric.name.strip_prefix(tracker)?.strip_prefix('=')?, metric.count))
            })
        };
        let names: BTreeSet<&str> =
            runs.clone().into_iter().flat_map(of_run).map(|(action, _)| action).collect();
        let actions: Vec<String> = names.into_iter().map(str::to_owned).collect();
        let row = |run| {
            let mut row = vec![0; actions.len()];
            of_run(run).for_each(|(action, count)| {
                row[actions.partition_point(|known| **known < *action)] = count
            });
            row
        };
        Self { counts: runs.into_iter().map(row).collect(), actions }
    }

    /// Each run's shares, with `smoothing` added to every count: 0 for none, 1 for Laplace's rule.
    pub fn distributions(&self, smoothing: f64) -> Result<Vec<Vec<f64>>, Error> {
        self.counts.iter().map(|counts| distribution(counts, smoothing)).collect()
    }
}
