//! Derived metrics of a table, whose columns are captured one by one and belong together row by row.

use std::collections::HashMap;

use super::deriver::Deriver;
use crate::capture::sample::steps_to_sample;
use crate::capture::sink::Capture;
use crate::capture::summary::Metric;
use crate::sim::Outcome;

/// Who the rows of some columns are about.
pub(crate) struct RowIds {
    /// Tells these rows from those of another table, if they have no ids.
    table: u64,
    /// At each sampled step, the agent of each row.
    by_step: HashMap<u64, Vec<u64>>,
    /// The latest step, and how many came before it.
    latest: Option<(u64, u64)>,
}

impl RowIds {
    pub fn of_table(table: u64) -> Self {
        Self { table, by_step: HashMap::new(), latest: None }
    }

    /// Takes the agents of the next rows, which are all at this step.
    pub fn note(&mut self, step: u64, agents: impl Iterator<Item = u64>) {
        let earlier =
            self.latest.map_or(0, |(latest, earlier)| earlier + u64::from(step != latest));
        self.latest = Some((step, earlier));
        if steps_to_sample(earlier, u64::MAX) == 0 {
            self.by_step.entry(step).or_default().extend(agents);
        }
    }
}

impl Capture {
    /// Makes it one column of a table: the values of a step are its rows, missing ones included.
    /// Call it before the first step.
    pub(crate) fn sample_rows(&mut self) {
        self.sample(u64::MAX);
        self.channels[0].is_column = true;
    }
}

impl Deriver {
    /// Does what [`Capture::finish`] does, for a column, and keeps what it has sampled.
    pub fn finish_column(&mut self, mut capture: Capture, ids: &RowIds) -> Outcome<Vec<Metric>> {
        let mut metrics = Vec::new();
        capture.finish_into(&mut metrics, true);
        let samples = capture.samples();
        for column in &mut samples.columns {
            let known = ids
                .by_step
                .get(&column.step)
                .filter(|ids| Some(ids.len()) == column.population.places);
            match (known, &mut column.ids) {
                (Some(known), Some(rows)) => {
                    rows.iter_mut().for_each(|row| *row = known[*row as usize]);
                    column.population.has_ids = true;
                }
                // The order of a file's rows means nothing, so no agent is followed by its place.
                _ => (column.ids, column.population.home) = (None, Some(ids.table)),
            }
        }
        // With one place for all, the attributes of a table's agents are paired in order of name.
        self.add(0, samples);
        capture.check().map(|()| metrics)
    }
}
