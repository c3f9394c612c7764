//! Derived metrics of a table, whose columns are captured one by one and belong together row by row.
#![cfg_attr(not(test), expect(dead_code))]

use std::collections::HashMap;

use super::deriver::Deriver;
use crate::capture::sink::Capture;
use crate::capture::summary::Metric;
use crate::sim::Outcome;

/// Who each row is about, at each sampled step. By default, agents are known by place.
#[derive(Default)]
pub(crate) struct RowIds(HashMap<u64, Vec<f64>>);

impl RowIds {
    /// From a column that was captured like the others, with a number of its own for each agent.
    pub fn of(mut capture: Capture) -> Self {
        let columns = capture.samples().columns.drain(..);
        Self(columns.map(|column| (column.step, column.values)).collect())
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
            let known =
                ids.0.get(&column.step).filter(|ids| Some(ids.len()) == column.population.places);
            if let (Some(known), Some(rows)) = (known, &mut column.ids) {
                rows.iter_mut().for_each(|row| *row = known[*row as usize].to_bits());
                column.population.has_ids = true;
            }
        }
        // With one place for all, the attributes of a table's agents are paired in order of name.
        self.add(0, samples);
        capture.check().map(|()| metrics)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capture::{Statistic, Window};
    use crate::sim::Stream;

    /// Agents that gain their id at each step, and come in any order.
    fn derived(has_ids: bool) -> HashMap<String, f64> {
        let mut captures = ["id", "wealth", "debt", "kind"].map(Capture::new);
        captures.iter_mut().for_each(Capture::sample_rows);
        let (mut stream, mut agents) = (Stream::new(1, "rows"), Vec::from_iter(0..21));
        for step in 1..=40 {
            stream.shuffle(&mut agents);
            captures.iter_mut().for_each(|capture| capture.begin(step));
            let [id, wealth, debt, kind] = &mut captures;
            for rows in agents.chunks(8) {
                id.agents(0, rows);
                wealth.agents(0, rows.iter().map(|own| own * step));
                rows.iter().for_each(|own| debt.model(100 - own));
                rows.iter().for_each(|own| kind.model(if own % 2 == 0 { "even" } else { "odd" }));
            }
        }
        let [id, columns @ ..] = captures;
        let (ids, mut deriver) =
            (if has_ids { RowIds::of(id) } else { RowIds::default() }, Deriver::default());
        let metrics = columns.map(|column| deriver.finish_column(column, &ids).unwrap()).concat();
        let mean =
            |own: Metric| (own.name.to_string(), own.summary(Window::WHOLE).raw(Statistic::Mean));
        deriver.finish(metrics.iter()).into_iter().map(mean).collect()
    }

    #[test]
    fn columns_are_related_by_row_and_agents_followed_by_id() {
        for has_ids in [false, true] {
            let derived = derived(has_ids);
            assert_eq!(derived["correlation of debt and wealth"], -1.0);
            assert_eq!(derived["debt, among kind=odd"], 90.0);
            assert_eq!(derived.get("each agent's change in wealth"), has_ids.then_some(&10.0));
        }
    }
}
