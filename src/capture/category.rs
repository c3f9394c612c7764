//! Counts of text and enum values.

use super::calendar::{Calendar, Moment};
use super::course::StepCourse;
use super::digest::ValueDigest;
use super::named::Named;
use super::sample::{CourseKind, MOST_LABELS, Samples};
use super::step_log::StepLog;
use super::summary::{Metric, Statistic, Summary};
use super::trace::{Trace, TraceBins};
use super::trend::Trend;
use super::window::Window;

/// How often one value came up.
#[derive(Debug, Default)]
pub(super) struct Category {
    /// By window.
    tallies: Vec<CategoryTotals>,
    bins: Option<TraceBins>,
    log: Option<StepLog>,
    /// The latest capture at which it came up, and how often. That is not in the tallies yet.
    moment: Moment,
    count: u64,
    /// The ordinal and count of the capture before that at which it came up.
    last: (u64, u64),
    /// How many of its tracker's or field's categories came up before it.
    pub code: usize,
    pub digest: ValueDigest,
    course: Option<StepCourse>,
}

#[derive(Clone, Copy, Debug, Default)]
struct CategoryTotals {
    count: u64,
    /// The sum of each value's [`Moment::offset`].
    offsets: f64,
    /// The sum of the count's rises and falls from one capture to the next.
    change: u64,
}

impl Category {
    pub fn new(code: usize, keeps_trace: bool, keeps_course: bool) -> Self {
        let course = (keeps_course && code < MOST_LABELS).then(StepCourse::default);
        let log = (keeps_trace && code < MOST_LABELS).then(StepLog::default);
        Self { code, log, bins: keeps_trace.then(TraceBins::default), course, ..Self::default() }
    }

    /// Counts it at the calendar's last step. At the end of a window, every category has to be
    /// counted, if only 0 times, so that its last fall lands in that window.
    #[inline]
    pub fn add(&mut self, calendar: &Calendar, times: u64) {
        if calendar.ordinal() != self.moment.ordinal {
            self.settle();
            self.moment = calendar.moment();
        }
        self.count += times;
    }

    fn settle(&mut self) {
        let (count, Moment { ordinal, step, offset }) =
            (std::mem::take(&mut self.count), self.moment);
        let (last_ordinal, last_count) = std::mem::replace(&mut self.last, (ordinal, count));
        let window = Window::of(step).0;
        self.tallies.resize(window + 1, CategoryTotals::default());
        let tally = &mut self.tallies[window];
        tally.count += count;
        tally.offsets += count as f64 * offset as f64;
        let (change, jump) = match ordinal {
            0 | 1 => (0, 0),
            _ if ordinal == last_ordinal + 1 => {
                (count.abs_diff(last_count), count.abs_diff(last_count))
            }
            _ => (last_count + count, last_count.max(count)),
        };
        tally.change += change;
        if count > 0 {
            self.digest.note(step << 20 ^ count);
        }
        if let Some(course) = self.course.as_mut().filter(|_| ordinal > 0) {
            course.set(ordinal - 1, count as f64);
            course.jump = course.jump.max(jump as f64);
        }
        if let Some(log) = &mut self.log {
            log.count(step, count);
        }
        if let Some(bins) = &mut self.bins {
            bins.add(step, count as f64);
        }
    }

    /// Completes the tallies, the whole run's included.
    fn finish(&mut self, windows: usize) {
        self.settle();
        self.tallies.resize(windows, CategoryTotals::default());
        self.tallies[0].count = self.tallies.iter().map(|tally| tally.count).sum();
        self.tallies[0].change = self.tallies.iter().map(|tally| tally.change).sum();
    }

    /// The summaries of as many windows as `all` has, which holds the count of all categories in each.
    fn summaries(&self, calendar: &Calendar, all: &[u64]) -> Box<[Summary]> {
        let windows = || self.tallies.iter().zip(&calendar.by_window);
        let mut trends = vec![Trend::default()];
        for (tally, steps) in windows().skip(1) {
            let trend = Trend::of_counts(steps, tally.count as f64, tally.offsets);
            trends[0].merge(&trend);
            trends.push(trend);
        }
        let first_window = calendar.by_window.iter().skip(1).position(|steps| steps.count > 0);
        let summary = |(window, &all): (usize, &u64)| {
            let (tally, captures) = (self.tallies[window], calendar.by_window[window].count);
            let has_first = window == 0 || Some(window - 1) == first_window;
            let changes = captures.saturating_sub(has_first.into());
            Summary::new(&[
                (Statistic::Count, tally.count as f64 / captures.max(1) as f64),
                (Statistic::Mean, tally.count as f64 / all as f64),
                (Statistic::Change, tally.change as f64 / changes as f64),
                (Statistic::Trend, trends[window].rise()),
            ])
        };
        all.iter().enumerate().map(summary).collect()
    }
}

/// A metric for each of the categories of `source`, with so many windows. The calendar is settled.
pub(super) fn metrics(
    source: &str,
    categories: Named<Category>,
    calendar: &Calendar,
    windows: usize,
    samples: &mut Samples,
) -> Vec<Metric> {
    let mut categories = categories.into_sorted();
    if categories.is_empty() {
        return Vec::new();
    }
    categories.iter_mut().for_each(|(_, category)| category.finish(calendar.by_window.len()));
    let total = |window: usize| categories.iter().map(|(_, own)| own.tallies[window].count).sum();
    let all: Vec<u64> = (0..windows).map(total).collect();
    let are_few = categories.len() <= MOST_LABELS;
    let metric = |(label, category): (Box<str>, Category)| {
        let (name, count) = (format!("{source}={label}").into(), category.tallies[0].count);
        let mut metric = Metric::new(name, count, category.summaries(calendar, &all));
        let bins = category.bins.zip(calendar.bins.as_ref());
        let log = category.log.filter(|_| are_few);
        metric.trace = bins.map(|(own, all)| Box::new(Trace { log, ..own.per_capture(all) }));
        if let Some(mut course) = category.course.filter(|_| are_few) {
            course.close((category.moment.ordinal, category.moment.step));
            samples.courses.push((metric.name.clone(), CourseKind::Aggregate, course));
        }
        metric.with_digest(&category.digest)
    };
    categories.into_iter().map(metric).collect()
}
