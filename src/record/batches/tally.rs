//! Adding runs up into batches as they come, so that none has to be kept.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::gauge::{Gauge, UsualRange};
use super::layout::BatchLayout;
use super::stored::{BatchedMetric, BatchedSummary, Batches};
use crate::capture::{Metric, Statistic, Summary, Window};
use crate::record::run::{RUN_LENGTH, RunRecord, metrics_by_name};
use crate::sim::{RunId, round_within};
use crate::stats::describe::sorted;

pub(crate) struct BatchTally {
    size: usize,
    batches: usize,
    points: usize,
    metrics: Vec<(Arc<str>, Vec<RunningSums>)>,
    known: HashSet<Arc<str>>,
}

struct RunningSums {
    summary: BatchedSummary,
    /// By point: the number of values, and the sums of their offsets and of the squares of those.
    moments: Vec<[f64; 3]>,
}

impl BatchTally {
    /// Empty batches, with the ranges that the `pilots` at each of the layout's points show.
    pub fn from_pilots(layout: &BatchLayout, pilots: &[Vec<&RunRecord>], size: usize) -> Self {
        let runs = pilots.concat();
        let ranges = |summaries: &[Summary], statistic, span| {
            let mut rest = summaries;
            let at_point = |pilots: &Vec<&RunRecord>| {
                let own = rest.split_off(..pilots.len()).unwrap_or_default();
                let values = Vec::from_iter(own.iter().filter_map(|own| own.get(statistic)));
                let slacks = own.iter().map(|own| own.harmless_shift(statistic, span));
                let slack = 2.0 * slacks.fold(0.0, f64::max);
                UsualRange::of(&sorted(&values), format!("{slack:.0e}").parse().unwrap_or(slack))
            };
            Vec::from_iter(pilots.iter().map(at_point))
        };
        let mut tally = Self::new(layout, size);
        for (name, cells) in metrics_by_name(&runs) {
            let span = Metric::span(cells.iter().flatten().copied());
            let windows = cells.iter().flatten().map(|metric| metric.windows.len()).max();
            let mut kept = Vec::new();
            for window in (0..windows.unwrap_or(0)).map(Window) {
                let summaries = Vec::from_iter(cells.iter().map(|cell| *summary_of(*cell, window)));
                for statistic in
                    Statistic::ALL.into_iter().filter(|&own| is_telling(&summaries, own))
                {
                    kept.push((window, statistic, ranges(&summaries, statistic, span)));
                }
            }
            tally.add_metric(name, kept);
        }
        let lengths = Vec::from_iter(runs.iter().map(|run| Summary::of_count(run.steps)));
        let length = (Window::WHOLE, Statistic::Mean, ranges(&lengths, Statistic::Mean, 0.0));
        tally.add_metric(RUN_LENGTH.into(), [length]);
        tally
    }

    /// Empty batches, with the size and ranges of approved ones.
    pub fn like(layout: &BatchLayout, approved: &Batches) -> Self {
        let mut tally = Self::new(layout, approved.size);
        for metric in &approved.metrics {
            let summaries = metric.summaries.iter();
            let kept = summaries.map(|own| (own.window, own.statistic, own.ranges.clone()));
            tally.add_metric(metric.name.clone(), kept);
        }
        tally
    }

    fn new(layout: &BatchLayout, size: usize) -> Self {
        let (batches, points) = (layout.len(), layout.points.len());
        Self { size, batches, points, metrics: Vec::new(), known: HashSet::new() }
    }

    fn add_metric(
        &mut self,
        name: Arc<str>,
        kept: impl IntoIterator<Item = (Window, Statistic, Vec<UsualRange>)>,
    ) {
        let empty = |(window, statistic, ranges)| RunningSums {
            summary: BatchedSummary {
                window,
                statistic,
                ranges,
                means: Vec::new(),
                sums: vec![[0.0; _]; self.batches],
                errors: Vec::new(),
                far_run: None,
            },
            moments: vec![[0.0; 3]; self.points],
        };
        self.known.insert(name.clone());
        self.metrics.push((name, kept.into_iter().map(empty).collect()));
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Adds a run to a batch, which is at the point with this place.
    pub fn add(&mut self, batch: usize, point: usize, run: &RunRecord) {
        let (mut found, length) = (0, Summary::of_count(run.steps));
        // Most runs list their metrics in one order, and need no map.
        let (mut in_order, mut by_name) = (run.all_metrics().peekable(), None);
        for (name, columns) in &mut self.metrics {
            let metric = in_order.next_if(|own| own.name == *name).or_else(|| {
                in_order.peek()?;
                let all =
                    || HashMap::<_, _>::from_iter(run.all_metrics().map(|own| (&own.name, own)));
                by_name.get_or_insert_with(all).get(&*name).copied()
            });
            found += usize::from(metric.is_some());
            let is_length = metric.is_none() && **name == *RUN_LENGTH;
            for column in columns {
                let summary =
                    if is_length { &length } else { summary_of(metric, column.summary.window) };
                column.add(batch, point, summary, &run.id);
            }
        }
        // Of a metric that no pilot had, all that is kept is how often it comes up.
        for metric in run.metrics.iter().filter(|_| found < run.all_metrics().count()) {
            if !self.known.contains(&metric.name) {
                let never = vec![UsualRange { low: 0.0, high: 0.0, slack: 0.0 }; self.points];
                self.add_metric(metric.name.clone(), [(Window::WHOLE, Statistic::Count, never)]);
                let column = self.metrics.last_mut().and_then(|(_, columns)| columns.first_mut());
                let summary = metric.summary(Window::WHOLE);
                column.into_iter().for_each(|column| column.add(batch, point, summary, &run.id));
            }
        }
    }

    /// The batches, given how many runs were added at each point.
    pub fn finish(self, layout: &BatchLayout) -> Batches {
        let mut runs = vec![0.0; self.points];
        (0..self.batches).for_each(|batch| runs[layout.point(batch)] += self.size as f64);
        let metric = |(name, columns): (Arc<str>, Vec<RunningSums>)| BatchedMetric {
            name,
            summaries: columns.into_iter().map(|column| column.finish(&runs)).collect(),
        };
        Batches { size: self.size, metrics: self.metrics.into_iter().map(metric).collect() }
    }
}

#[inline]
fn summary_of(metric: Option<&Metric>, window: Window) -> &Summary {
    metric.map_or(&Summary::EMPTY, |metric| metric.summary(window))
}

/// Whether some run has the statistic, and it is no mere copy of the mean, as of a single value.
fn is_telling(summaries: &[Summary], statistic: Statistic) -> bool {
    let may_be_copy = matches!(statistic, Statistic::Min | Statistic::Max | Statistic::Size);
    if summaries.iter().any(Summary::is_derived) {
        return statistic == Statistic::Mean;
    }
    summaries.iter().any(|own| match own.get(statistic) {
        Some(value) => {
            !may_be_copy || (value - own.raw(Statistic::Mean)).abs() > own.resolution(statistic)
        }
        None => false,
    })
}

/// The origin and unit in which values are summed, so that their squares stay in range.
#[inline]
fn frame(range: &UsualRange) -> (f64, f64) {
    match range.low {
        low if range.varies() => (low, range.width()),
        low if low.abs() > 0.0 => (low, low.abs()),
        _ => (0.0, 1.0),
    }
}

impl RunningSums {
    #[inline]
    fn add(&mut self, batch: usize, point: usize, summary: &Summary, run: &RunId) {
        let BatchedSummary { statistic, ranges, sums, far_run, .. } = &mut self.summary;
        let (value, range, sums) = (summary.raw(*statistic), &ranges[point], &mut sums[batch]);
        // Both are kept about the middle, where a summary that never varies adds nothing.
        let level = range.level(value) - 0.5;
        sums[Gauge::Level as usize] += level as f32;
        sums[Gauge::Scatter as usize] += 2.0 * level.abs() as f32;
        // Values may tie at the very middle, so the cut is a little off it.
        sums[Gauge::Upper as usize] += f32::from(level > 0.0123);
        if value.is_nan() {
            return;
        }
        let (below, above) = (range.low - value, value - range.high);
        if below > range.slack || above > range.slack {
            let [near, far] = match below > 0.0 {
                true => [Gauge::Below, Gauge::FarBelow],
                false => [Gauge::Above, Gauge::FarAbove],
            };
            let distance = below.max(above) - range.slack - summary.resolution(*statistic);
            sums[near as usize] += f32::from(distance > 0.0);
            if distance > range.width() {
                sums[far as usize] += 1.0;
                far_run.get_or_insert_with(|| run.clone());
            }
        }
        let (origin, unit) = frame(range);
        let (offset, moments) =
            (((value - origin) / unit).clamp(-1e100, 1e100), &mut self.moments[point]);
        *moments = [moments[0] + 1.0, moments[1] + offset, moments[2] + offset * offset];
    }

    /// `runs` are the numbers of runs at each point.
    fn finish(self, runs: &[f64]) -> BatchedSummary {
        let Self { mut summary, moments } = self;
        let (window, statistic, is_sweep) = (summary.window, summary.statistic, runs.len() > 1);
        for sums in &mut summary.sums {
            for (sum, gauge) in sums.iter_mut().zip(Gauge::ALL) {
                let is_kept = gauge.is_kept(window, statistic, is_sweep);
                *sum =
                    if is_kept { (*sum * gauge.unit(statistic) as f32).round() + 0.0 } else { 0.0 };
            }
        }
        for ((range, [count, sum, squares]), &runs) in summary.ranges.iter().zip(moments).zip(runs)
        {
            // Runs that came before a metric's first had none of it.
            let count = if statistic == Statistic::Count { runs } else { count };
            let ((origin, unit), mean) = (frame(range), sum / count);
            let error = unit * ((squares / count - mean * mean).max(0.0) / count).sqrt();
            let mean = (origin + unit * mean).clamp(f64::MIN, f64::MAX);
            summary.means.push(round_within(mean, (1e-3 * error).max(range.slack / 10.0)));
            summary.errors.push(error);
        }
        summary
    }
}
