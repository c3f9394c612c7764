//! The values of a tracker, or of one field of its infolets.

use std::sync::Arc;

use super::calendar::Calendar;
use super::category::{self, Category};
use super::course::StepCourse;
use super::named::Named;
use super::sample::{
    AgentColumn, CourseKind, MOST_LABELS, Population, Samples, is_sampled, thinning,
};
use super::series::{NumberSeries, Totals};
use super::summary::Metric;
use super::trace::Trace;

/// In a list this short, as in `vec![s, i, r]`, each place has a meaning of its own.
const MOST_ELEMENTS: usize = 12;

#[derive(Debug, Default)]
pub(super) struct Channel {
    pub name: Arc<str>,
    pub series: NumberSeries,
    /// The agent behind each number of this step, where they are kept.
    pub owners: Vec<Option<u64>>,
    /// In a sampled step, the code of each category that came up, and the agent behind it.
    pub labels: Vec<(Option<u64>, usize)>,
    pub label_count: u64,
    pub fields: Named<usize>,
    pub categories: Named<Category>,
    /// Whether its values are the elements of one list a step.
    pub is_list: bool,
    /// Whether its values are the rows of a table, and so belong to the agent of that row.
    pub is_column: bool,
    /// The course of each element, so long as the list is short and keeps its length.
    elements: Option<Vec<StepCourse>>,
    /// Its agents, if they are not those of the whole tracker.
    pub population: Option<Population>,
    /// Why it gives no metric, if it gives none.
    pub omission: Option<&'static str>,
}

impl Channel {
    pub fn new(name: Arc<str>, keeps_trace: bool, keeps_course: bool) -> Self {
        let mut series = NumberSeries::new(keeps_trace);
        series.course = keeps_course.then(StepCourse::default);
        Self { name, series, ..Self::default() }
    }

    /// The agent behind the next value, given the one that its tracker names.
    pub fn owner(&self, named: Option<u64>) -> Option<u64> {
        if self.is_column { Some((self.owners.len() + self.labels.len()) as u64) } else { named }
    }

    /// Whether it must see the end of every step.
    pub fn has_elements(&self) -> bool {
        self.elements.as_ref().is_some_and(|elements| !elements.is_empty())
    }

    pub fn close_step(&mut self, step: u64) {
        if self.is_list && self.series.course.is_some() {
            let values = self.series.open_values();
            let count = if values.len() <= MOST_ELEMENTS { values.len() } else { 0 };
            let elements = self.elements.get_or_insert_with(|| vec![StepCourse::default(); count]);
            if elements.len() != values.len() {
                elements.clear();
            }
            for (course, &value) in elements.iter_mut().zip(values) {
                course.extend(&[value], step);
            }
        }
        self.series.close_step(step);
        self.owners.clear();
    }

    /// Sets this step's numbers and categories aside. `blank` says when, and of which agents.
    pub fn sample(&mut self, blank: &AgentColumn, samples: &mut Samples) {
        let is_of_agents = self.owners.first().is_some_and(Option::is_some);
        if let Some(log) = &mut self.series.log {
            log.is_of_agents |= is_of_agents && !self.is_column;
        }
        let (numbers, mut labels) = (self.series.open_values(), std::mem::take(&mut self.labels));
        let mut population = self.population.unwrap_or(blank.population);
        population.places.get_or_insert(numbers.len() + labels.len());
        // A file's rows come in any order, and their ids are not known yet.
        let thinning = if self.is_column { 0 } else { thinning(numbers.len() + labels.len()) };
        labels.retain(|label| label.0.is_none_or(|id| is_sampled(id, thinning)));
        let column = |values: Vec<f64>, owners: Option<Vec<u64>>, labels| {
            let is_by_place = self.is_list || (owners.is_none() && values.len() == 1);
            let ids = if is_by_place { Some((0..values.len() as u64).collect()) } else { owners };
            // Values of no agent go together only within one tracker.
            let own = std::ptr::from_ref(samples) as u64;
            let home = population.home.or(ids.is_none().then_some(own));
            let (name, population) = (self.name.clone(), Population { home, ..population });
            AgentColumn { name, population, ids, values, labels, ..*blank }
        };

        let is_short_list = self.is_list && numbers.len() <= MOST_ELEMENTS;
        let numbers = ((numbers.len() > 1 || (is_of_agents && !self.is_column)) && !is_short_list)
            .then(|| {
                if !is_of_agents {
                    return column(numbers.to_vec(), None, Vec::new());
                }
                let all =
                    self.owners.iter().map(|owner| owner.unwrap_or(0)).zip(numbers.iter().copied());
                let (ids, values) = match thinning {
                    0 => all.unzip(),
                    _ => all.filter(|(id, _)| is_sampled(*id, thinning)).unzip(),
                };
                column(values, Some(ids), Vec::new())
            });
        let labels = (!labels.is_empty()).then(|| {
            let names = self.categories.names().take(MOST_LABELS + 1);
            column(
                labels.iter().map(|label| label.1 as f64).collect(),
                labels.iter().map(|label| label.0).collect(),
                names.map(|label| format!("{}={label}", self.name).into()).collect(),
            )
        });
        if self.omission.is_none() {
            samples.columns.extend(numbers.into_iter().chain(labels));
        }
    }

    /// Appends its metrics, with so many windows. The calendar is settled.
    pub fn finish(
        self,
        calendar: &Calendar,
        windows: usize,
        metrics: &mut Vec<Metric>,
        samples: &mut Samples,
    ) {
        let NumberSeries { mut totals, trace, log, is_single, digest, course, .. } = self.series;
        if let Some((whole, parts)) = totals.split_first_mut() {
            parts.iter().for_each(|window| whole.merge(window));
            let (finite, count) = (whole.finite.count, whole.finite.count + whole.missing);
            totals.resize(windows, Totals::default());
            let summaries = totals.iter().zip(&calendar.by_window);
            let summaries = summaries.map(|(own, steps)| own.summary(steps.count, is_single));
            let mut metric = Metric::new(self.name.clone(), count, summaries.collect());
            metric.trace = trace.map(|bins| Box::new(Trace { log, ..bins.means() }));
            metrics.push(metric.with_digest(&digest));
            let elements = self.elements.unwrap_or_default().into_iter().enumerate();
            samples.courses.extend(elements.map(|(place, course)| {
                (format!("{}[{place}]", self.name).into(), CourseKind::Element, course)
            }));
            samples.courses.extend(course.map(|course| {
                let is_one = finite == course.span.0;
                (
                    self.name.clone(),
                    if is_one { CourseKind::Value } else { CourseKind::Aggregate },
                    course,
                )
            }));
        }
        metrics.extend(category::metrics(&self.name, self.categories, calendar, windows, samples));
    }
}
