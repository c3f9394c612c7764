//! The two sets of runs that every plot sets against each other.

use super::limits::{note_cut, thinned};
use crate::capture::{Statistic, Window};
use crate::judge::Pairing;
use crate::record::{RUN_LENGTH, RunRecord};
use crate::report::Report;
use crate::report::flags::Flags;

/// Runs in each distribution.
const MOST_VALUES: usize = 500;
/// Runs from whose traces a band is made.
const MOST_TRACED: usize = 100;

/// The approved and the new runs or, with no baseline, the unflagged and the flagged ones.
pub(super) struct PlotSides<'a> {
    /// An even sample of each side.
    pub runs: [Vec<&'a RunRecord>; 2],
    /// The same, of the runs that kept a trace.
    pub traced: [Vec<&'a RunRecord>; 2],
    /// Every approved run that has a new twin, with that twin.
    pub twins: Vec<[&'a RunRecord; 2]>,
}

impl<'a> PlotSides<'a> {
    pub fn of(report: &Report<'a>, flags: &Flags, left_out: &mut Vec<String>) -> Self {
        let runs = &report.verdict.runs;
        let all: [Vec<&RunRecord>; 2] = match report.baseline {
            Some(baseline) => [baseline.runs.iter().collect(), runs.iter().collect()],
            None => [false, true].map(|wanted| {
                let marked = runs.iter().zip(&flags.is_failure);
                marked.filter(|(_, failed)| **failed == wanted).map(|(run, _)| run).collect()
            }),
        };
        let sample = all.each_ref().map(|side| thinned(side, MOST_VALUES));
        let (kept, total) = (sample[0].len() + sample[1].len(), all[0].len() + all[1].len());
        if runs.iter().any(|run| !run.metrics.is_empty()) {
            note_cut(left_out, kept, total, "runs, evenly picked, are in the histograms");
        }
        let traced = all.map(|mut side| {
            side.retain(|run| run.has_trace());
            thinned(&side, MOST_TRACED)
        });
        let pairs = report.baseline.map(|baseline| Pairing::with(baseline, runs));
        let pairs = pairs.into_iter().filter(|pairs| pairs.is_paired);
        let twins = pairs.flat_map(|pairs| pairs.before.into_iter().zip(pairs.after));
        let twins = twins.filter(|(before, after)| before.id.twin_key() == after.id.twin_key());
        Self { runs: sample, traced, twins: twins.map(Into::into).collect() }
    }

    /// An even sample of the twins.
    pub fn some_twins(&self) -> Vec<[&'a RunRecord; 2]> {
        thinned(&self.twins, MOST_VALUES)
    }
}

/// One number of each run.
#[derive(Clone, Copy)]
pub(super) struct RunReading<'a> {
    pub metric: &'a str,
    pub statistic: Statistic,
    pub window: Window,
}

impl RunReading<'_> {
    pub fn of(self, run: &RunRecord) -> Option<f64> {
        match self.metric == RUN_LENGTH && run.metric(self.metric).is_none() {
            true => Some(run.steps as f64),
            false => run.summary(self.metric, self.window).get(self.statistic),
        }
    }

    pub fn label(self, report: &Report) -> String {
        report.verdict.wording().place(self.metric, self.statistic, self.window)
    }
}
