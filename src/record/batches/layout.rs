//! Which runs are in which batch.

use std::collections::HashMap;
use std::ops::Range;

use crate::record::run::RunRecord;
use crate::sim::{Params, Replicates};

/// The batches of some single runs, which have one each.
pub(crate) struct BatchLayout<'a> {
    /// The runs' points, each once.
    pub points: Vec<&'a Params>,
    /// For each batch, the place of its point, and how many batches came before it there.
    batches: Vec<(usize, usize)>,
}

impl<'a> BatchLayout<'a> {
    pub fn of(singles: &'a [RunRecord]) -> Self {
        let (mut points, mut met) = (Vec::new(), HashMap::new());
        let batch = |run: &'a RunRecord| {
            let (point, count) = met.entry(&run.id.params).or_insert_with(|| {
                points.push(&run.id.params);
                (points.len() - 1, 0)
            });
            *count += 1;
            (*point, *count - 1)
        };
        let batches = singles.iter().map(batch).collect();
        Self { points, batches }
    }

    pub fn len(&self) -> usize {
        self.batches.len()
    }

    /// The place of a batch's point.
    pub fn point(&self, batch: usize) -> usize {
        self.batches[batch].0
    }

    /// The replicates that a batch holds at its point.
    pub fn replicates(&self, batch: usize, size: usize) -> Range<usize> {
        let first = Replicates::Batches.nth(self.batches[batch].1 * size);
        first..first + size
    }
}
