//! Counts of text and enum values.

use super::calendar::Steps;
use super::named::Named;
use super::trace::Bins;
use super::trend::Trend;
use super::{Metric, Statistic, Summary, Window};

/// How often one value came up.
#[derive(Debug, Default)]
pub(super) struct Category {
    /// By window, the count and the sum of the steps at which it came up.
    tallies: Vec<(u64, f64)>,
    bins: Option<Bins>,
    /// The latest step at which it came up, and how often. That is not in the tallies yet.
    step: u64,
    count: u64,
}

impl Category {
    pub fn new(keeps_trace: bool) -> Self {
        Self { bins: keeps_trace.then(Bins::default), ..Self::default() }
    }

    #[inline]
    pub fn add(&mut self, step: u64, times: u64) {
        if step != self.step {
            self.settle();
            self.step = step;
        }
        self.count += times;
    }

    fn settle(&mut self) {
        let (count, window) = (std::mem::take(&mut self.count), Window::of(self.step).0);
        self.tallies.resize(window + 1, (0, 0.0));
        let tally = &mut self.tallies[window];
        *tally = (tally.0 + count, tally.1 + count as f64 * self.step as f64);
        if let Some(bins) = &mut self.bins {
            bins.add(self.step, count as f64);
        }
    }

    /// Leaves the tallies of the whole run and of so many windows in all.
    fn finish(&mut self, windows: usize) {
        self.settle();
        self.tallies[0] =
            self.tallies.iter().fold((0, 0.0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
        self.tallies.resize(windows, (0, 0.0));
    }
}

/// A metric for each of the categories of `source`, which was captured at these steps of each window.
pub(super) fn metrics(
    source: &str,
    categories: Named<Category>,
    steps: &[Steps],
    bins: Option<&Bins>,
) -> Vec<Metric> {
    let mut categories = categories.into_sorted();
    categories.iter_mut().for_each(|(_, category)| category.finish(steps.len()));
    let total =
        |window: usize| categories.iter().map(|(_, own)| own.tallies[window].0).sum::<u64>();
    let all = Vec::from_iter((0..steps.len()).take_while(|_| !categories.is_empty()).map(total));
    let summary = |((&(count, step_sum), steps), &all): ((&(u64, f64), &Steps), &u64)| {
        let count = count as f64;
        Summary::new(&[
            (
                Statistic::Trend,
                Trend::of_sums(steps.count as f64, steps.sums, count, step_sum).rise(),
            ),
            (Statistic::Count, count / steps.count.max(1) as f64),
            (Statistic::Mean, count / all as f64),
        ])
    };
    let metric = |(label, category): (Box<str>, Category)| Metric {
        name: format!("{source}={label}").into(),
        count: category.tallies[0].0,
        windows: category.tallies.iter().zip(steps).zip(&all).map(summary).collect(),
        trace: category.bins.zip(bins).map(|(own, all)| Box::new(own.per_capture(all))),
    };
    categories.into_iter().map(metric).collect()
}
