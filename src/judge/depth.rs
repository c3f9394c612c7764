//! Making the runs of a deep baseline, to record its batches or to compare with them.

use std::collections::HashSet;
use std::time::Duration;

use super::source::RunSource;
use crate::Error;
use crate::capture::Statistic;
use crate::record::{BatchLayout, BatchTally, RunRecord};
use crate::sim::Replicates;

/// How many times the usual runs a recording may make, the deepest first.
const DEPTHS: [usize; 3] = [64, 16, 4];
/// It goes as deep as this much time, summed over all threads, allows.
const CPU_TIME: Duration = Duration::from_secs(10);
/// Each point keeps its own range of each summary. More of those would make the file too large.
const MOST_RANGES: usize = 500_000;
/// A point's usual range comes from this many runs, or from half the depth if that is less.
const PILOT_RUNS: usize = 8;
/// Records are held only until about this many have been made.
const RUNS_AT_ONCE: usize = 1024;

/// The depth for these single runs, each of which took so long. It is 1 if none is affordable.
pub(crate) fn affordable_depth(singles: &[RunRecord], each: Duration) -> usize {
    let windows = |run: &RunRecord| run.metrics.iter().map(|own| own.windows.len()).sum::<usize>();
    let columns = singles.iter().map(|run| windows(run) * Statistic::ALL.len() + run.derived.len());
    let columns = columns.max().unwrap_or(0);
    let is_small = RunRecord::points(singles).len() * columns <= MOST_RANGES;
    let fits =
        |&depth: &usize| is_small && each.mul_f64((depth * singles.len()) as f64) <= CPU_TIME;
    DEPTHS.into_iter().find(fits).unwrap_or(1)
}

/// The runs that were made besides the single ones.
#[derive(Default)]
pub(crate) struct Deepened {
    pub count: usize,
    /// Those that crashed or broke a fact. No more are made after them.
    pub failed: Vec<RunRecord>,
}

impl Deepened {
    /// Empty batches of this depth, with ranges from the single runs and, where a point has too few
    /// of those, from runs made for the purpose.
    pub fn fix_ranges(
        &mut self,
        source: &mut dyn RunSource,
        singles: &[RunRecord],
        depth: usize,
    ) -> Result<BatchTally, Error> {
        let layout = BatchLayout::of(singles);
        let mut pilots = vec![Vec::new(); layout.points.len()];
        singles.iter().enumerate().for_each(|(batch, run)| pilots[layout.point(batch)].push(run));
        let lacking = |(point, own): (usize, &Vec<_>)| {
            (own.len()..PILOT_RUNS.min(depth / 2)).map(move |index| (point, index))
        };
        let lacking = Vec::from_iter(pilots.iter().enumerate().flat_map(lacking));
        let wanted = lacking
            .iter()
            .map(|&(point, index)| (layout.points[point], Replicates::Pilots.nth(index)));
        source.expect_more(lacking.len());
        let made = source.make_more(&Vec::from_iter(wanted))?;
        self.failed.extend(made.iter().filter(|run| run.has_failed()).cloned());
        lacking.iter().zip(&made).for_each(|((point, _), run)| pilots[*point].push(run));
        Ok(BatchTally::from_pilots(&layout, &pilots, depth - 1))
    }

    /// Makes these batches, and adds each run to every tally. The tallies are of one size.
    pub fn fill(
        &mut self,
        source: &mut dyn RunSource,
        layout: &BatchLayout,
        batches: &[usize],
        tallies: &mut [BatchTally],
    ) -> Result<(), Error> {
        let size = tallies[0].size();
        source.expect_more(batches.len() * size);
        for chunk in batches.chunks(RUNS_AT_ONCE.div_ceil(size)) {
            if !self.failed.is_empty() || source.shortfall().is_some() {
                break;
            }
            let of_batch = |&batch: &usize| {
                layout
                    .replicates(batch, size)
                    .map(move |each| (layout.points[layout.point(batch)], each))
            };
            let runs = source.make_more(&Vec::from_iter(chunk.iter().flat_map(of_batch)))?;
            self.count += runs.len();
            for (place, run) in runs.into_iter().enumerate() {
                let batch = chunk[place / size];
                tallies.iter_mut().for_each(|tally| tally.add(batch, layout.point(batch), &run));
                self.failed.extend(run.has_failed().then_some(run));
            }
        }
        Ok(())
    }
}

/// The batches at the points that these runs are at.
pub(crate) fn batches_near(layout: &BatchLayout, runs: &[RunRecord]) -> Vec<usize> {
    let points = HashSet::<_>::from_iter(runs.iter().map(|run| &run.id.params));
    (0..layout.len()).filter(|&batch| points.contains(layout.points[layout.point(batch)])).collect()
}
