//! Columns that tell when a run was made, or which one it was, and nothing of its behaviour.

use std::collections::HashMap;
use std::time::UNIX_EPOCH;

use crate::capture::{Statistic, Window};
use crate::import::date;
use crate::import::draft::{FileRuns, MetricOrigin};

const PARTS_OF_A_SECOND: [f64; 4] = [1.0, 1e3, 1e6, 1e9];

/// A run's parameter point, and its least and greatest value of a metric.
type RunRange = (u32, (f64, f64));

/// What a metric's values show it to be.
pub(super) enum ClockSign {
    /// It is the time of day, and rises from run to run.
    Sure,
    /// It may be a clock, for this reason.
    Doubtful(&'static str),
}

/// The sign of each metric that has one, by the position of its info. `points` numbers each run's
/// parameter point: a result may well rise from one point to the next. `is_fresh` says that the
/// runs were made just now.
pub(super) fn clock_signs(
    part: &FileRuns,
    points: &[u32],
    is_fresh: bool,
) -> Vec<(usize, ClockSign)> {
    let mut ranges = vec![Vec::new(); part.infos.len()];
    for (draft, &point) in part.drafts.iter().zip(points) {
        for (info, metric) in &draft.metrics {
            let whole = metric.summary(Window::WHOLE);
            ranges[*info].extend(
                whole
                    .get(Statistic::Min)
                    .zip(whole.get(Statistic::Max))
                    .map(|range| (point, range)),
            );
        }
    }
    let judge = |(index, ranges): (usize, &Vec<RunRange>)| {
        let info = &part.infos[index];
        if info.origin != MetricOrigin::Listed || ranges.len() < part.drafts.len() {
            return None;
        }
        match is_fresh {
            true => ranges
                .iter()
                .all(|(_, range)| is_now(range.0) && is_now(range.1))
                .then_some(ClockSign::Sure),
            false => sign(ranges, info.has_dates).filter(|_| ranges.len() > 2),
        }
        .map(|sign| (index, sign))
    };
    ranges.iter().enumerate().filter_map(judge).collect()
}

/// Whether this is today's time since 1970, in any time zone, and more exact than a day.
fn is_now(time: f64) -> bool {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
    time % date::DAY != 0.0
        && PARTS_OF_A_SECOND.iter().any(|parts| (time / parts - now).abs() < date::DAY)
}

fn sign(ranges: &[RunRange], has_dates: bool) -> Option<ClockSign> {
    let (mut last, mut rises, mut falls) = (HashMap::new(), Vec::new(), 0);
    for &(point, (least, most)) in ranges {
        match last.insert(point, (least, most)) {
            Some(before) if before == (least, most) => {}
            Some((_, before)) if least < before => falls += 1,
            Some(_) => rises.push(least),
            None => {}
        }
    }
    // Eight independent runs are in order once in 40,320 times.
    let is_rising = rises.len() >= 6 + last.len() && 10 * falls < rises.len();
    let starts = || ranges.iter().map(|(_, range)| range.0);
    let (first, latest) =
        (starts().fold(f64::INFINITY, f64::min), starts().fold(f64::NEG_INFINITY, f64::max));
    let longest = ranges.iter().map(|(_, range)| range.1 - range.0).fold(0.0, f64::max);
    // Seconds since 1970, or thousandths or less of them, between 2001 and 2039 and within a few months.
    let is_epoch = PARTS_OF_A_SECOND.iter().any(|unit| (1e9..2.2e9).contains(&(first / unit)))
        && latest - first < 0.01 * first
        && starts().any(|start| start % 1000.0 != 0.0);
    // A formula of the run's number rises smoothly, and a clock by fits and starts.
    let bends = Vec::from_iter(rises.windows(3).map(|three| three[2] - 2.0 * three[1] + three[0]));
    let turns = bends.windows(2).filter(|pair| {
        pair[0] * pair[1] < -1e-9 * (latest - first).powi(2) / rises.len().pow(2) as f64
    });
    match (has_dates || is_epoch, is_rising) {
        (true, true) => Some(ClockSign::Sure),
        (true, false) => (2.0 * longest <= latest - first)
            .then_some(ClockSign::Doubtful("looks like the time at which each run was made")),
        (false, true) => (4 * turns.count() > bends.len())
            .then_some(ClockSign::Doubtful("rises from each run to the next, as a clock does")),
        (false, false) => None,
    }
}
