//! Statistics, windows and changes in words.

use super::numbers::{apart, signed};
use crate::capture::{Statistic, Window};
use crate::record::{RunRecord, TimeScale};
use crate::verdict::{Change, Departure, Measure, Oddity};

/// Words about these runs, which say what kind each metric is and where the last window ends.
pub(crate) struct Wording<'a>(pub &'a [RunRecord]);

impl Wording<'_> {
    /// A statistic and its window, in words.
    pub fn place(&self, metric: &str, statistic: Statistic, window: Window) -> String {
        if RunRecord::is_derived_in(self.0, metric) {
            return self.window(window);
        }
        let is_category = || {
            self.0
                .iter()
                .find_map(|run| run.metric(metric))
                .map_or(metric.contains('='), |own| own.is_category())
        };
        let is_of_agents = || {
            self.0
                .iter()
                .find_map(|run| run.metric(metric)?.step_log())
                .is_some_and(|log| log.is_of_agents)
        };
        let statistic = match statistic {
            Statistic::Mean if is_category() => "share".to_owned(),
            Statistic::Count if is_category() => "per step".to_owned(),
            Statistic::Count if is_of_agents() => "number of agents".to_owned(),
            other => other.to_string(),
        };
        format!("{statistic}, {}", self.window(window))
    }

    pub fn window(&self, window: Window) -> String {
        let last_step = self.0.iter().map(|run| run.steps).max().unwrap_or(u64::MAX);
        let (first, last) = window.steps().into_inner();
        match self.time_scale().filter(|_| window > Window::START) {
            Some(scale) => scale.describe(first, last.min(last_step)),
            None => window.describe(last_step),
        }
    }

    /// One step, or the time that it stands for.
    pub fn step(&self, step: u64) -> String {
        self.time_scale().map_or(format!("step {step}"), |scale| scale.describe(step, step))
    }

    pub fn departure_phrase(&self, departure: &Departure) -> String {
        let Departure { ref metric, first_step, is_estimate, last_step, before, after } =
            *departure;
        let (about, (from, to)) = (if is_estimate { "about " } else { "" }, apart(before, after));
        let end = last_step.map_or("on".to_owned(), |last| format!("to about {}", self.step(last)));
        let (start, size) = (self.step(first_step), shift_in_words(before, after, after - before));
        format!("from {about}{start} {end}, {metric} is typically {to}, and was {from} ({size})")
    }

    /// The times that steps stand for, if the runs come from files that have their own.
    pub fn time_scale(&self) -> Option<TimeScale> {
        self.0.iter().find(|run| !run.metrics.is_empty())?.time_scale.as_deref().copied()
    }

    /// A change as four cells: the metric, the place, the two values, and the size with its interval.
    pub fn change_cells(&self, change: &Change) -> [String; 4] {
        let Change { before, after, interval, .. } = *change;
        let place = self.place(&change.metric, change.statistic, change.window);
        let place = match change.is_scatter {
            true if RunRecord::is_derived_in(self.0, &change.metric) => format!("scatter, {place}"),
            true => format!("scatter of {place}"),
            false => place,
        };
        let place = match change.measure {
            Measure::Mean => place,
            Measure::ClippedMean => format!("{place}, with wild runs clipped"),
            Measure::Median => format!("{place}, in the median run"),
            Measure::ClearestRun => format!("{place}, in the clearest run"),
            Measure::ShareHigh => format!("{place}, share of runs with it high"),
            Measure::ShareLow => format!("{place}, share of runs with it low"),
        };
        let (from, to) = apart(before, after);
        let size = |shift: f64| shift_in_words(before, after, shift);
        let effect = match interval.low == interval.high {
            true => size(after - before),
            false => format!(
                "{} [{}, {}]",
                size(after - before),
                size(interval.low),
                size(interval.high)
            ),
        };
        [change.metric.to_string(), place, format!("{from} -> {to}"), effect]
    }

    pub fn oddity_phrase(&self, oddity: &Oddity) -> String {
        let (observed, expected) = apart(oddity.observed, oddity.expected);
        let place = self.place(&oddity.metric, oddity.statistic, oddity.window);
        match oddity.given.is_empty() {
            true => format!("{} {place}: {observed}, typically {expected}", oddity.metric),
            false => format!(
                "{} {place}: {observed}, but {expected} given {}",
                oddity.metric,
                oddity.given.join(", ")
            ),
        }
    }
}

/// A shift of something that went from `before` to `after`, as a percentage if that means anything.
fn shift_in_words(before: f64, after: f64, shift: f64) -> String {
    match before * after > 0.0 && (after - before).abs() <= 10.0 * before.abs() {
        true => format!("{}%", signed(100.0 * shift / before.abs())),
        false => signed(shift),
    }
}
