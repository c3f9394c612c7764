//! Where approved runs lie over time.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::marks::{MARKED_RUNS, pooled_marks, shortened};
use super::run::RunRecord;
use crate::capture::Trace;
use crate::sim::{float_noise, round_within};

/// The spread of one metric's [`Trace`] over many runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Band {
    /// The metric.
    pub metric: Arc<str>,
    /// Steps to a bin. Bin `i` starts at step `i * width`.
    pub width: u64,
    /// The 5th, 50th and 95th percentiles over runs, in each bin that had values.
    pub bins: Vec<Option<[f64; 3]>>,
    /// By step, the [marks](pooled_marks) of the first runs, [shortened]. Format 1 has none.
    #[serde(skip)]
    pub marks: Vec<u16>,
}

impl Band {
    /// A band for each metric, from the runs that kept a trace of it.
    pub fn of(runs: &[RunRecord]) -> Vec<Self> {
        let mut traces: BTreeMap<&Arc<str>, Vec<&Trace>> = BTreeMap::new();
        for metric in runs.iter().flat_map(|run| &run.metrics) {
            if let Some(trace) = &metric.trace {
                traces.entry(&metric.name).or_default().push(trace);
            }
        }
        let marked = Vec::from_iter(runs.iter().take(MARKED_RUNS));
        let band = |(metric, traces): (&Arc<str>, Vec<&Trace>)| {
            let all = pooled_marks(&marked, metric);
            let marks = all.iter().map(|&mark| shortened(mark, all.len())).collect();
            Self { marks, ..Self::of_traces(metric.clone(), &traces) }
        };
        traces.into_iter().map(band).collect()
    }

    /// The band of one metric, without marks.
    pub fn of_metric(metric: &Arc<str>, runs: &[RunRecord]) -> Option<Self> {
        let traces =
            Vec::from_iter(runs.iter().filter_map(|run| run.metric(metric)?.trace.as_deref()));
        (!traces.is_empty()).then(|| Self::of_traces(metric.clone(), &traces))
    }

    pub fn of_traces(metric: Arc<str>, traces: &[&Trace]) -> Self {
        // Short runs have finer bins, which are averaged into those of the longest.
        let width = traces.iter().map(|trace| trace.width).fold(1, u64::max);
        let mut columns: Vec<Vec<f64>> = Vec::new();
        for trace in traces {
            for (bin, fine) in trace.means.chunks((width / trace.width.max(1)) as usize).enumerate()
            {
                columns.resize(columns.len().max(bin + 1), Vec::new());
                let count = fine.iter().flatten().count();
                if count > 0 {
                    columns[bin].push(fine.iter().flatten().map(|mean| mean / count as f64).sum());
                }
            }
        }
        let percentiles = |mut values: Vec<f64>| {
            values.sort_by(f64::total_cmp);
            let last = values.len().checked_sub(1)? as f64;
            let three = [0.05, 0.5, 0.95].map(|share| values[(share * last).round() as usize]);
            let resolution = (1e-3 * (three[2] - three[0])).max(float_noise(three[1].abs()));
            Some(three.map(|value| round_within(value, resolution)))
        };
        Self {
            metric,
            width,
            bins: columns.into_iter().map(percentiles).collect(),
            marks: Vec::new(),
        }
    }
}
