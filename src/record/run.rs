//! The run record: all that is kept of a run.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::time_scale::TimeScale;
use crate::capture::{Metric, Statistic, Summary, Window};
use crate::check::{Tally, Violation};
use crate::sim::{Params, RunId};

/// The name under which the number of steps is compared.
pub(crate) const RUN_LENGTH: &str = "run length";

/// How a run ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum End {
    /// It made all its steps.
    #[default]
    Completed,
    /// The model said that it was over.
    Over,
    /// A handler stopped it.
    Stopped,
    /// It panicked, returned an error or hung, for this reason.
    Failed(Box<str>),
}

/// What a failed run is put down to, where that decides whether to make it again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Blame {
    /// The model, or the code that looks at it.
    #[default]
    Model,
    Handler,
    /// A step that outlasted the timeout.
    Hang,
}

impl Blame {
    fn is_model(&self) -> bool {
        *self == Self::Model
    }
}

/// All that is kept of a run. Live models, other toolkits' files and shards all yield these, and
/// every judge and report works on them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunRecord {
    /// The seed and parameters.
    #[serde(flatten)]
    pub id: RunId,
    /// The last step reached, or the one that failed.
    pub steps: u64,
    /// How the run ended.
    pub end: End,
    #[serde(default, skip_serializing_if = "Blame::is_model")]
    pub(crate) blame: Blame,
    /// The summaries.
    pub metrics: Vec<Metric>,
    /// The metrics that are [made from those](Metric::is_derived), such as `correlation of x and y`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub derived: Vec<Metric>,
    /// How each fact and observation fared. Past its first 32,768 runs, a test leaves this empty
    /// for most runs in which every check held.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Tally>,
    /// For a run from a file, the times that its steps stand for, unless they are the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) time_scale: Option<Box<TimeScale>>,
}

impl RunRecord {
    /// The record of a completed run with no checks.
    pub fn new(id: RunId, steps: u64, metrics: Vec<Metric>) -> Self {
        Self { id, steps, metrics, ..Self::default() }
    }

    /// The metric with this name, derived or not, if the run had any value of it.
    pub fn metric(&self, name: &str) -> Option<&Metric> {
        self.all_metrics().find(|metric| &*metric.name == name)
    }

    /// The metrics, and then the derived ones.
    pub(crate) fn all_metrics(&self) -> impl Iterator<Item = &Metric> {
        self.metrics.iter().chain(&self.derived)
    }

    /// Whether this is the name of a derived metric of these runs.
    pub(crate) fn is_derived_in(runs: &[Self], name: &str) -> bool {
        runs.iter().find_map(|run| run.metric(name)).is_some_and(Metric::is_derived)
    }

    /// Drops the derived metrics and the digests.
    pub(crate) fn keep_statistics_alone(&mut self) {
        self.derived = Vec::new();
        self.metrics.iter_mut().for_each(|metric| metric.digest = None);
    }

    /// The same, looking first at the `place` where another run has it.
    pub(crate) fn metric_near(&self, name: &str, place: usize) -> Option<&Metric> {
        self.metrics.get(place).filter(|metric| &*metric.name == name).or_else(|| self.metric(name))
    }

    /// One statistic of a metric over the whole run. A category that did not come up has a share of
    /// 0, so long as others did.
    pub fn get(&self, metric: &str, statistic: Statistic) -> Option<f64> {
        self.summary(metric, Window::WHOLE).get(statistic)
    }

    pub(crate) fn summary(&self, metric: &str, window: Window) -> Summary {
        if let Some(own) = self.metric(metric) {
            return *own.summary(window);
        }
        let kin = metric.split_once('=').and_then(|(source, _)| self.category_of(source));
        kin.map_or(Summary::EMPTY, |kin| kin.summary(window).of_absent_kin())
    }

    /// Any category of a tracker or field.
    pub(crate) fn category_of(&self, source: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.is_category() && metric.source() == source)
    }

    /// Whether the run crashed or broke a fact that must hold in every run.
    pub fn has_failed(&self) -> bool {
        matches!(self.end, End::Failed(_))
            || self.checks.iter().any(|tally| tally.is_strict() && tally.violations > 0)
    }

    /// The first violation of each fact that must hold in every run, and did not in this one.
    pub(crate) fn broken_facts(&self) -> impl Iterator<Item = &Violation> {
        self.checks
            .iter()
            .filter(|tally| tally.is_strict())
            .filter_map(|tally| tally.first.as_deref())
    }

    /// Whether the run went on to its natural end, so that its summaries can be compared.
    pub(crate) fn is_whole(&self) -> bool {
        matches!(self.end, End::Completed | End::Over)
    }

    /// Whether every check was made, and held.
    pub(crate) fn is_clean(&self) -> bool {
        self.checks.iter().all(|tally| tally.checked > 0 && tally.violations == 0)
    }

    pub(crate) fn has_hung(&self) -> bool {
        self.blame == Blame::Hang
    }

    pub(crate) fn has_trace(&self) -> bool {
        self.metrics.iter().any(|metric| metric.trace.is_some())
    }

    /// Whether the two runs have the same length, and captured the same values in the same order, up
    /// to rounding. Of a run from a baseline of format 1, only the summaries are known.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.has_same_summaries(other)
            && self.has_same_derived(other)
            && self.has_same_values(other, false)
    }

    /// Whether they have the same length and summaries, in whatever order their agents came.
    pub(crate) fn has_same_summaries(&self, other: &Self) -> bool {
        self.is_same_where(other, |_, _| true)
    }

    /// Whether the derived metrics that both have are the same.
    pub(crate) fn has_same_derived(&self, other: &Self) -> bool {
        if self.derived == other.derived {
            return true;
        }
        let theirs: HashMap<_, _> = other.derived.iter().map(|own| (&own.name, own)).collect();
        self.derived.iter().all(|own| {
            let before =
                theirs.get(&own.name).map_or(&Summary::UNKNOWN, |own| own.summary(Window::WHOLE));
            own.summary(Window::WHOLE).shift_from(before, Statistic::Mean) == 0.0
        })
    }

    /// Whether [the digests agree](Metric::has_same_values).
    pub(crate) fn has_same_values(&self, other: &Self, may_be_single: bool) -> bool {
        self.metrics.iter().enumerate().all(|(place, own)| {
            let theirs = other.metric_near(&own.name, place);
            theirs.is_none_or(|theirs| own.has_same_values(theirs, may_be_single))
        })
    }

    /// Whether they have the same length, and are the same in the summaries that count.
    pub(crate) fn is_same_where(
        &self,
        other: &Self,
        counts: impl Fn(Window, Statistic) -> bool,
    ) -> bool {
        let covers = |a: &Self, b: &Self| {
            a.metrics.iter().enumerate().all(|(place, own)| {
                b.metric_near(&own.name, place).is_some_and(|theirs| {
                    own.windows().all(|window| {
                        let (own, theirs) = (own.summary(window), theirs.summary(window));
                        Statistic::ALL.iter().all(|&each| {
                            own.shift_from(theirs, each) == 0.0 || !counts(window, each)
                        })
                    })
                })
            })
        };
        self.steps == other.steps && covers(self, other) && covers(other, self)
    }

    /// The runs' parameter points, each once, in order of first appearance.
    pub(crate) fn points(runs: &[Self]) -> Vec<&Params> {
        let mut seen = std::collections::HashSet::new();
        runs.iter().map(|run| &run.id.params).filter(|&point| seen.insert(point)).collect()
    }

    /// The names of the runs' metrics, with the categories of each tracker or column as one.
    pub(crate) fn sources(runs: &[Self]) -> BTreeSet<&str> {
        runs.iter().flat_map(|run| &run.metrics).map(Metric::source).collect()
    }

    /// The first seeded run that has come before.
    pub(crate) fn first_doubled(runs: &[Self]) -> Option<&RunId> {
        let mut seen = std::collections::HashSet::new();
        runs.iter().map(|run| &run.id).find(|&id| id.seed.is_some() && !seen.insert(id))
    }
}

/// Every metric that any of the runs has, in order of first appearance.
pub(crate) fn metric_names<'a>(runs: impl Iterator<Item = &'a RunRecord>) -> Vec<Arc<str>> {
    let mut names = MetricIndex::default();
    for run in runs {
        run.metrics
            .iter()
            .enumerate()
            .for_each(|(place, metric)| _ = names.index(&metric.name, place));
    }
    names.list
}

/// Each of those metrics and of the derived ones, with what each run has of it.
pub(crate) fn metrics_by_name<'a>(
    runs: &[&'a RunRecord],
) -> Vec<(Arc<str>, Vec<Option<&'a Metric>>)> {
    let mut names = MetricIndex::default();
    let mut cells: Vec<Vec<Option<&Metric>>> = Vec::new();
    for (position, run) in runs.iter().enumerate() {
        for (place, metric) in run.all_metrics().enumerate() {
            let index = names.index(&metric.name, place);
            cells.resize_with(names.list.len(), || vec![None; runs.len()]);
            cells[index][position] = Some(metric);
        }
    }
    names.list.into_iter().zip(cells).collect()
}

#[derive(Default)]
struct MetricIndex {
    list: Vec<Arc<str>>,
    indices: HashMap<Arc<str>, usize>,
}

impl MetricIndex {
    /// Most runs list their metrics in one order, so `guess` is tried before the map.
    fn index(&mut self, name: &Arc<str>, guess: usize) -> usize {
        if self.list.get(guess) == Some(name) {
            return guess;
        }
        *self.indices.entry(name.clone()).or_insert_with(|| {
            self.list.push(name.clone());
            self.list.len() - 1
        })
    }
}
