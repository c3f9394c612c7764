//! Where a tracker puts its infolets.

use std::sync::Arc;

use super::calendar::Calendar;
use super::category::Category;
use super::channel::Channel;
use super::course::StepCourse;
use super::infolet::Infolet;
use super::sample::{AgentColumn, Population, Samples, steps_to_sample};
use super::summary::Metric;
use super::survey::inventory;
use super::window::Window;
use crate::sim::Outcome;

/// More fields or categories than this under one tracker means that it tracks ids or free text.
const MOST_METRICS: usize = 5000;
/// A tracker with more fields than this keeps no log of their steps, for the sake of memory.
const MOST_LOGGED: usize = 64;

/// Takes one tracker's infolets through one run, and reduces them to [`Metric`]s as they come.
///
/// A [`Tracker`](crate::Tracker) calls [`model`](Self::model) or [`agent`](Self::agent). To
/// summarise values from elsewhere, drive one yourself:
///
/// ```
/// use simwarden::record::{Statistic, Window};
/// use simwarden::trackers::Capture;
///
/// let mut capture = Capture::new("wealth");
/// for step in 0..10 {
///     capture.begin(step);
///     capture.agents(0, [1.0, 3.0]);
/// }
/// let metrics = capture.finish().unwrap();
/// assert_eq!(metrics[0].summary(Window::WHOLE).get(Statistic::Mean), Some(2.0));
/// ```
#[derive(Debug)]
pub struct Capture {
    step: u64,
    window_end: u64,
    /// Steps before this one need nothing but their numbers taken.
    plain_steps: u64,
    calendar: Calendar,
    /// The tracker's own channel comes first, then one for each field met.
    pub(super) channels: Vec<Channel>,
    /// The channel that numbers and categories go to.
    pub(super) current: usize,
    metrics: usize,
    problem: Option<String>,
    /// Why the tracker found nothing, if it knows.
    pub(crate) hint: Option<String>,
    /// Whether the tracker finds its fields by itself, and so has to say which.
    pub(super) lists_fields: bool,
    /// What such a tracker found and left out, once the run has ended.
    pub(crate) inventory: Option<String>,
    /// The agent being captured, where `keeps_owners` is set.
    pub(super) owner: Option<u64>,
    /// Whether observations are applied to its values.
    pub(crate) is_observed: bool,
    /// Whether to note the agent behind each value of this step. Observations and samples need it.
    pub(crate) keeps_owners: bool,
    /// The last step of a full run, if metrics are derived from its own.
    sampled_until: Option<u64>,
    /// Whether this step is sampled, and has yet to be set aside.
    is_sampled: bool,
    samples: Samples,
    pub(crate) population: Population,
    /// This step's infolets as JSON, with their agents, when they are being written out.
    pub(crate) log: Option<Vec<(Option<u64>, serde_json::Value)>>,
}

impl Capture {
    /// A capture for the tracker called `name`.
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        Self::with_trace(name.into(), true)
    }

    pub(crate) fn with_trace(name: Arc<str>, keeps_trace: bool) -> Self {
        let mut capture = Self {
            step: 0,
            window_end: 0,
            plain_steps: 0,
            calendar: Calendar::new(keeps_trace),
            channels: Vec::with_capacity(1),
            current: 0,
            metrics: 0,
            problem: None,
            hint: None,
            lists_fields: false,
            inventory: None,
            owner: None,
            is_observed: false,
            keeps_owners: false,
            sampled_until: None,
            is_sampled: false,
            samples: Samples::default(),
            population: Population::default(),
            log: None,
        };
        capture.add_channel(name);
        capture
    }

    /// Has it keep what a [`Deriver`](super::Deriver) needs. Call it before the first step.
    /// `last_step` is that of a full run, or `u64::MAX` if it is not known.
    pub(crate) fn sample(&mut self, last_step: u64) {
        self.sampled_until = Some(last_step);
        self.channels[0].series.course = Some(StepCourse::default());
    }

    /// What has been sampled and not yet taken away. No more values may come in this step.
    pub(super) fn samples(&mut self) -> &mut Samples {
        self.close_sample();
        &mut self.samples
    }

    fn close_sample(&mut self) {
        if std::mem::take(&mut self.is_sampled) {
            let (step, earlier, population) =
                (self.step, self.calendar.ordinal() - 1, self.population);
            let blank = AgentColumn { step, earlier, population, ..AgentColumn::default() };
            self.channels.iter_mut().for_each(|channel| channel.sample(&blank, &mut self.samples));
        }
    }

    /// Starts a step. Steps must not go back. A tester calls this before each capture.
    #[inline]
    pub fn begin(&mut self, step: u64) {
        match &mut self.channels[..] {
            [only] if self.step <= step && step < self.plain_steps => {
                only.series.close_step(self.step);
                self.step = step;
                self.calendar.count(step);
            }
            _ => self.begin_fully(step),
        }
    }

    fn begin_fully(&mut self, step: u64) {
        self.close_step();
        if self.step <= step && step <= self.window_end {
            self.step = step
        } else {
            self.leave_window(step)
        }
        let (earlier, step) = (self.calendar.ordinal(), self.step);
        let wait = self
            .sampled_until
            .map_or(u64::MAX, |last| steps_to_sample(earlier, last.saturating_sub(step)));
        self.is_sampled = wait == 0;
        self.keeps_owners = self.is_sampled || self.is_observed;
        self.plain_steps = match self.keeps_owners || self.channels[0].has_elements() {
            true => 0,
            false => step.saturating_add(wait).min(self.window_end.saturating_add(1)),
        };
        self.calendar.count(step);
    }

    fn close_step(&mut self) {
        self.close_sample();
        self.channels.iter_mut().for_each(|channel| channel.close_step(self.step));
    }

    #[cold]
    fn leave_window(&mut self, step: u64) {
        if step < self.step {
            return self.fail(format!("step {step} came after step {}", self.step));
        }
        self.close_window();
        (self.step, self.window_end) = (step, *Window::of(step).steps().end());
    }

    fn close_window(&mut self) {
        for channel in &mut self.channels {
            channel.series.reduce();
            channel.categories.iter_mut().for_each(|category| category.add(&self.calendar, 0));
        }
        self.calendar.settle();
    }

    /// The step being captured.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// Writes a value to the infolet log, if the test keeps one, without making a metric of it.
    pub fn log(&mut self, value: &impl serde::Serialize) {
        if self.log.is_some() {
            self.owner = None;
            self.write_log(serde_json::to_value(value));
        }
    }

    /// What [`agents`](Self::agents) does for numbers in a slice, in a fifth of the time when unoptimised.
    #[inline]
    pub(super) fn numbers<A, I: Infolet>(&mut self, agents: &[A], read: &impl Fn(&A) -> I) {
        let (fresh, mut index) = (self.room_for::<I>(agents.len()), 0);
        while index < agents.len() {
            fresh[index] = read(&agents[index]).number();
            index += 1;
        }
    }

    /// Notes that the latest numbers are of so many agents, whose ids count up.
    #[inline]
    pub(super) fn note_owners(&mut self, first_id: u64, count: usize) {
        let ids = (0..count as u64).map(|place| Some(first_id.wrapping_add(place)));
        self.channels[0].owners.extend(ids);
    }

    #[inline]
    pub(super) fn extend_numbers(&mut self, numbers: impl Iterator<Item = f64>) {
        self.channels[0].series.extend(numbers);
    }

    /// Places for so many numbers, which the caller must fill.
    #[inline]
    pub(super) fn room_for<I: Infolet>(&mut self, count: usize) -> &mut [f64] {
        self.note_type::<I>();
        self.channels[0].series.room_for(count)
    }

    #[inline(always)]
    pub(super) fn note_type<I: Infolet>(&mut self) {
        if I::IS_F32 {
            self.channels[self.current].series.is_single = true;
        }
    }

    /// Does what `begin` and `model` do for each number and its step, at less cost. The steps
    /// must not go back, and the capture must have no fields.
    #[cfg(feature = "import")]
    pub(crate) fn one_per_step(&mut self, mut steps: &[u64], mut numbers: &[f64]) {
        while let (Some(&step), Some(&number)) = (steps.first(), numbers.first()) {
            self.begin(step);
            self.number(number);
            let in_window = steps.partition_point(|&step| step < self.plain_steps).max(1);
            let taken = self.channels[0].series.extend_singly(&steps[..in_window], numbers);
            steps[1..taken].iter().for_each(|&step| self.calendar.count(step));
            self.step = steps[taken - 1];
            (steps, numbers) = (&steps[taken..], &numbers[taken..]);
        }
    }

    /// Says why nothing was captured. It is shown if the tracker yields nothing in any run.
    pub fn explain_nothing(&mut self, reason: impl Into<String>) {
        self.hint = Some(reason.into());
    }

    /// Ends the run, and gives its metrics in order of first appearance.
    pub fn finish(mut self) -> Outcome<Vec<Metric>> {
        let mut metrics = Vec::with_capacity(self.metrics);
        self.finish_into(&mut metrics, true);
        self.check().map(|()| metrics)
    }

    pub(super) fn write_log(&mut self, infolet: serde_json::Result<serde_json::Value>) {
        match (infolet, &mut self.log) {
            (Ok(infolet), Some(log)) => log.push((self.owner, infolet)),
            (Err(error), _) => self.fail(format!("an infolet cannot be written as JSON: {error}")),
            (Ok(_), None) => {}
        }
    }

    /// Whether anything downstream uses agents' ids.
    #[inline]
    pub(super) fn wants_ids(&self) -> bool {
        self.keeps_owners || self.log.is_some()
    }

    #[inline(always)]
    pub(super) fn number(&mut self, value: f64) {
        match self
            .channels
            .get_mut(self.current)
            .filter(|_| !self.keeps_owners)
            .and_then(|channel| channel.series.spare_place())
        {
            Some(place) => *place = value,
            None => self.number_fully(value),
        }
    }

    /// Kept apart so that the usual case saves no registers.
    #[inline(never)]
    fn number_fully(&mut self, value: f64) {
        let channel = &mut self.channels[self.current];
        channel.series.room_for(1)[0] = value;
        if self.keeps_owners {
            channel.owners.push(channel.owner(self.owner));
        }
    }

    pub(super) fn category(&mut self, label: &str) {
        self.count(label, 1);
    }

    /// Counts a category several times over.
    pub(crate) fn count(&mut self, label: &str, times: u64) {
        let channel = &mut self.channels[self.current];
        if let Some(category) = channel.categories.find(label) {
            category.add(&self.calendar, times);
            channel.label_count += 1;
            category.digest.note(channel.label_count);
            if self.is_sampled {
                let code = category.code;
                channel.labels.push((channel.owner(self.owner), code));
            }
        } else if self.has_room() {
            let categories = &mut self.channels[self.current].categories;
            let (keeps_trace, keeps_course) =
                (self.calendar.bins.is_some(), self.sampled_until.is_some());
            categories.add(label, Category::new(categories.len(), keeps_trace, keeps_course));
            self.count(label, times);
        }
    }

    /// The channel for a field of the current one.
    #[inline]
    pub(super) fn field(&mut self, name: &str) -> usize {
        match self.channels[self.current].fields.find(name) {
            Some(&mut known) => known,
            None => self.add_field(name),
        }
    }

    #[cold]
    fn add_field(&mut self, name: &str) -> usize {
        let added = self.add_channel(format!("{}.{name}", self.channels[self.current].name).into());
        *self.channels[self.current].fields.add(name, added)
    }

    fn add_channel(&mut self, name: Arc<str>) -> usize {
        if self.has_room() {
            self.channels.push(Channel::new(
                name,
                self.calendar.bins.is_some(),
                self.sampled_until.is_some(),
            ));
        }
        if self.channels.len() > MOST_LOGGED {
            // All go, since the keys of a map come in any order.
            let logged = self.channels.iter_mut().rev().take_while(|own| own.series.log.is_some());
            logged.for_each(|own| own.series.log = None);
        }
        self.channels.len() - 1
    }

    fn has_room(&mut self) -> bool {
        self.metrics += 1;
        if self.metrics == MOST_METRICS + 1 {
            self.fail(format!(
                "more than {MOST_METRICS} different fields and categories; ids and free text make poor metrics"
            ));
        }
        self.metrics <= MOST_METRICS
    }

    pub(super) fn fail(&mut self, problem: String) {
        self.problem.get_or_insert(problem);
    }

    /// Whether `step` has been begun.
    pub(crate) fn is_at(&self, step: u64) -> bool {
        self.step == step && self.calendar.has_begun()
    }

    /// Whether everything so far could be captured.
    #[inline]
    pub(crate) fn check(&self) -> Outcome {
        self.problem.as_deref().map_or(Ok(()), |problem| Err(problem.into()))
    }

    /// Each metric's name, its values in this step, and the agent behind each.
    pub(crate) fn open_values(&self) -> impl Iterator<Item = (&Arc<str>, &[f64], &[Option<u64>])> {
        self.channels
            .iter()
            .map(|channel| (&channel.name, channel.series.open_values(), &*channel.owners))
    }

    /// Appends the metrics. Without `by_window` they hold the whole run's summary alone.
    pub(crate) fn finish_into(&mut self, metrics: &mut Vec<Metric>, by_window: bool) {
        self.close_step();
        self.close_window();
        self.inventory = self.lists_fields.then(|| inventory(&self.channels));
        let windows = if by_window { self.calendar.by_window.len() } else { 1 };
        for channel in self.channels.drain(..).filter(|channel| channel.omission.is_none()) {
            channel.finish(&self.calendar, windows, metrics, &mut self.samples);
        }
        // The keys of a map come in any order, and which metrics are related must not depend on it.
        self.samples.courses.sort_by(|a, b| a.0.cmp(&b.0));
    }
}
