//! Approved batches beside new ones, and what one summary shows in some of them.

use std::collections::HashMap;

use crate::capture::{Statistic, Summary, Window};
use crate::judge::settings::Judge;
use crate::judge::table::{Row, mean_of_present, typical_size};
use crate::record::{
    BatchLayout, BatchedMetric, BatchedSummary, Batches, Gauge, RUN_LENGTH, UsualRange,
};
use crate::sim::Params;
use crate::stats::describe::mean;

/// The other gauges rise at most about this many times as fast as the level, over all runs.
const STEEPEST: f64 = 2.0;

/// Two sets of batches with the same layout and ranges.
pub(crate) struct BatchPairs<'a> {
    pub layout: &'a BatchLayout<'a>,
    pub before: &'a Batches,
    /// It has the approved metrics first, and then any that are new.
    pub after: &'a Batches,
    /// The batches that were made again. Each point has all of its own, or none.
    pub made: &'a [usize],
}

/// One summary of one metric, in the approved batches and the new ones.
pub(super) struct SummaryPair<'a> {
    pub metric: &'a BatchedMetric,
    /// `None` for a metric that no approved run had.
    before: Option<&'a BatchedSummary>,
    pub after: &'a BatchedSummary,
    /// The metric in the approved single runs, if any of them has it.
    row: Option<&'a Row<'a>>,
    judge: &'a Judge,
    layout: &'a BatchLayout<'a>,
    size: f64,
}

impl<'a> BatchPairs<'a> {
    /// Every summary that is to be compared. `rows` are of the approved single runs.
    pub(super) fn summaries(
        &'a self,
        judge: &'a Judge,
        rows: &'a [Row<'a>],
    ) -> Vec<SummaryPair<'a>> {
        let rows = HashMap::<_, _>::from_iter(rows.iter().map(|row| (&row.name, row)));
        let forgives_end = judge.tolerance_of(RUN_LENGTH).is_some();
        let (layout, size, mut pairs) = (self.layout, self.after.size as f64, Vec::new());
        for (place, metric) in self.after.metrics.iter().enumerate() {
            let (approved, row) = (self.before.metrics.get(place), rows.get(&metric.name).copied());
            // With no approved run that has it, a tolerance has no size to go by.
            if judge.ignores(&metric.name)
                || (row.is_none()
                    && (metric.is_derived() || judge.tolerance_of(&metric.name).is_some()))
            {
                continue;
            }
            for (index, after) in metric.summaries.iter().enumerate() {
                // How many runs reach a window is a matter of their length.
                if !(forgives_end
                    && after.statistic == Statistic::Count
                    && after.window != Window::WHOLE)
                {
                    let before = approved.map(|approved| &approved.summaries[index]);
                    pairs.push(SummaryPair { metric, before, after, row, judge, layout, size });
                }
            }
        }
        pairs
    }
}

/// The plain mean of a summary over some batches.
pub(super) struct PlainMeans {
    pub before: f64,
    pub after: f64,
    /// The standard error of their difference, had the runs been unrelated.
    pub error: f64,
}

impl SummaryPair<'_> {
    /// A gauge's sum in one batch, approved and new.
    pub fn sums(&self, batch: usize, gauge: Gauge) -> [f64; 2] {
        [self.before.map_or(0.0, |own| own.sum(batch, gauge)), self.after.sum(batch, gauge)]
    }

    pub fn totals(&self, part: &[usize], gauge: Gauge) -> [f64; 2] {
        let sums = part.iter().map(|&batch| self.sums(batch, gauge));
        sums.fold([0.0; 2], |totals, sums| [totals[0] + sums[0], totals[1] + sums[1]])
    }

    pub fn differences(&self, part: &[usize], gauge: Gauge) -> Vec<f64> {
        let sums = part.iter().map(|&batch| self.sums(batch, gauge));
        sums.map(|[before, after]| after - before).collect()
    }

    pub fn point_of(&self, batch: usize) -> &Params {
        self.layout.points[self.layout.point(batch)]
    }

    pub fn runs(&self, part: &[usize]) -> f64 {
        part.len() as f64 * self.size
    }

    /// The mean over some batches of something about their usual ranges, where those are known.
    pub fn of_ranges(&self, part: &[usize], read: impl Fn(&UsualRange) -> f64) -> f64 {
        let values = part.iter().map(|&batch| read(&self.after.ranges[self.layout.point(batch)]));
        mean_of_present(values)
    }

    pub fn means(&self, part: &[usize]) -> PlainMeans {
        let mut points = Vec::from_iter(part.iter().map(|&batch| self.layout.point(batch)));
        points.sort_unstable();
        points.dedup();
        let approved = |point: usize| self.before.map_or(0.0, |own| own.means[point]);
        points.retain(|&point| !(approved(point).is_nan() || self.after.means[point].is_nan()));
        let over_points = |read: &dyn Fn(usize) -> f64| {
            mean(&Vec::from_iter(points.iter().map(|&point| read(point))))
        };
        let errors = points.iter().fold(0.0f64, |all, &point| all.hypot(self.after.errors[point]));
        PlainMeans {
            before: over_points(&approved),
            after: over_points(&|point| self.after.means[point]),
            error: std::f64::consts::SQRT_2 * errors / points.len() as f64,
        }
    }

    /// The size of the summary in the single runs that go with some batches.
    pub fn typical_size(&self, part: &[usize]) -> f64 {
        self.row.map_or(0.0, |row| typical_size(&self.singles(row, part), self.after.statistic))
    }

    /// The shift that the user tolerates in some batches.
    pub fn tolerated(&self, part: &[usize]) -> f64 {
        let row = self.row.filter(|row| self.judge.tolerance_of(&row.name).is_some());
        row.map_or(0.0, |row| self.judge.slack(row, self.after.statistic, &self.singles(row, part)))
    }

    /// The normal score by which the plain mean moved more than is tolerated. A tolerance is about
    /// that mean, so no gauge may count for more.
    pub fn score_past_tolerance(&self, part: &[usize]) -> f64 {
        let tolerated = self.tolerated(part);
        if tolerated == 0.0 {
            return f64::INFINITY;
        }
        let PlainMeans { before, after, error } = self.means(part);
        let excess = (after - before).abs() - tolerated - self.of_ranges(part, |range| range.slack);
        if excess > 0.0 { excess / error } else { 0.0 }
    }

    /// The part of a gauge's total difference that a shift of rounding, and of so much more, makes.
    pub fn forgiven(&self, part: &[usize], gauge: Gauge, more: f64) -> f64 {
        let per_run = |range: &UsualRange| match range.varies() {
            true => (range.slack + more) / range.width(),
            false => 0.0,
        };
        self.runs(part)
            * self.of_ranges(part, per_run)
            * if gauge == Gauge::Level { 1.0 } else { STEEPEST }
    }

    fn singles(&self, row: &Row, part: &[usize]) -> Vec<Summary> {
        part.iter().map(|&batch| row.summary(batch, self.after.window)).collect()
    }
}
