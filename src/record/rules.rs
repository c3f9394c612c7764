//! How each metric follows from all of them a step before, by a linear fit to the approved runs.
//!
//! A metric that merely follows a changed one is predicted as well as ever. One whose own rule has
//! changed is not.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::run::{RunRecord, metric_names};
use crate::capture::{Metric, dot};
use crate::sim::{float_noise, round_within, single_noise};
use crate::stats::describe::{mean, standard_deviation};
use crate::stats::least_squares::least_squares;

/// Of more series than this, each is predicted from so many of its neighbours.
const MOST_SERIES: usize = 24;
const MOST_RUNS: usize = 64;
const FEWEST_RUNS: usize = 8;
/// A residual this small, in standard deviations of its series, is none.
const NEGLIGIBLE: f64 = 1e-3;

/// The rules of some series, each of which is predicted from all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RuleSet {
    /// How many approved runs were fitted.
    runs: usize,
    /// The first step that is read, and the gap to each next one.
    steps: (usize, usize),
    series: Vec<StepSeries>,
    rules: Vec<Rule>,
}

/// A metric's mean at each step, or its number of values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StepSeries {
    metric: Arc<str>,
    is_count: bool,
    centre: f64,
    spread: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Rule {
    /// Of a constant, and then of each series.
    weights: Vec<f64>,
    /// The mean and standard deviation, over the approved runs, of each of the [misfits](Rule::misfits).
    usual: Vec<[f64; 2]>,
}

/// One run's series in standard deviations, after a column of ones. A missing value is 0.
type StepTable = Vec<Vec<f64>>;

impl RuleSet {
    /// Fits the runs that kept a trace.
    pub fn fit(runs: &[RunRecord]) -> Vec<Self> {
        let runs = traced(runs);
        let steps = grid(&runs);
        let series = |metric: Arc<str>| {
            [false, true].map(|is_count| StepSeries::of(&metric, is_count, &runs, steps))
        };
        let series = Vec::from_iter(
            metric_names(runs.iter().copied()).into_iter().flat_map(series).flatten(),
        );
        let fit = |series: &[StepSeries]| {
            let mut set = Self { runs: 0, steps, series: series.to_vec(), rules: Vec::new() };
            let tables = set.tables(&runs);
            (set.runs, set.rules) = (tables.len(), Rule::fit(&tables));
            Some(set).filter(|set| set.runs >= FEWEST_RUNS && set.is_sound())
        };
        series.chunks(MOST_SERIES).filter(|_| series.len() > 1).filter_map(fit).collect()
    }

    pub fn metrics(&self) -> impl Iterator<Item = &str> {
        self.series.iter().map(|own| &*own.metric)
    }

    /// For each series, its metric and the most standard errors by which these runs fit it otherwise
    /// than the approved ones did.
    pub fn strains(&self, runs: &[RunRecord]) -> Vec<(Arc<str>, f64)> {
        let runs = traced(runs);
        let is_there = |own: &StepSeries| {
            own.metric.contains('=') || runs.iter().any(|run| run.metric(&own.metric).is_some())
        };
        if !self.is_sound() || !self.series.iter().all(is_there) {
            return Vec::new();
        }
        let tables = self.tables(&runs);
        let strain = |(place, rule): (usize, &Rule)| {
            let scores =
                rule.spreads(place, &tables).into_iter().zip(&rule.usual).map(|(now, then)| {
                    let variance = now[1] * now[1] / tables.len() as f64
                        + then[1] * then[1] / self.runs as f64;
                    (now[0] - then[0]).abs() / (variance.sqrt() + 0.1 * NEGLIGIBLE)
                });
            (self.series[place].metric.clone(), scores.fold(0.0, f64::max))
        };
        self.rules.iter().enumerate().filter(|_| tables.len() > 2).map(strain).collect()
    }

    /// A file may have been edited, and huge values may have overflowed.
    fn is_sound(&self) -> bool {
        let is_sound = |rule: &Rule| {
            rule.weights.iter().chain(rule.usual.as_flattened()).all(|own| own.is_finite())
        };
        self.steps.1 > 0 && self.rules.len() == self.series.len() && self.rules.iter().all(is_sound)
    }

    fn tables(&self, runs: &[&RunRecord]) -> Vec<StepTable> {
        let table = |run: &&RunRecord| {
            let columns = self.series.iter().map(|own| {
                let score = |value: f64| {
                    Some((value - own.centre) / own.spread).filter(|score| score.is_finite())
                };
                Vec::from_iter(own.read(run, self.steps).map(|value| score(value).unwrap_or(0.0)))
            });
            let columns = Vec::from_iter(columns);
            let length = Some(columns.first()?.len()).filter(|&length| length > 1)?;
            Some([vec![1.0; length]].into_iter().chain(columns).collect())
        };
        runs.iter().filter_map(table).collect()
    }
}

fn traced(runs: &[RunRecord]) -> Vec<&RunRecord> {
    runs.iter().filter(|run| run.is_whole() && run.has_trace()).take(MOST_RUNS).collect()
}

/// The first step that has a value, and the widest gap that leads to all the others.
fn grid(runs: &[&RunRecord]) -> (usize, usize) {
    let logs = runs.iter().flat_map(|run| &run.metrics).filter_map(Metric::step_log);
    let mut steps = std::collections::BTreeSet::new();
    for log in logs.take(MOST_RUNS) {
        steps.extend((0..log.counts.len()).filter(|&step| log.counts[step] > 0));
    }
    let first = steps.first().copied().unwrap_or(0);
    let span = steps.last().map_or(0, |last| last - first);
    (first, (1..=span).rfind(|gap| steps.iter().all(|step| (step - first) % gap == 0)).unwrap_or(1))
}

impl StepSeries {
    /// `None` if it does not vary.
    fn of(
        metric: &Arc<str>,
        is_count: bool,
        runs: &[&RunRecord],
        steps: (usize, usize),
    ) -> Option<Self> {
        let example = runs.iter().find_map(|run| run.metric(metric))?;
        let series = Self { metric: metric.clone(), is_count, centre: 0.0, spread: 1.0 };
        if !example.is_measured() || (example.is_category() && !is_count) {
            return None;
        }
        let values = Vec::from_iter(
            runs.iter().flat_map(|run| series.read(run, steps)).filter(|value| !value.is_nan()),
        );
        let (centre, spread) = (mean(&values), standard_deviation(&values));
        let [centre, rounded] = [centre, spread].map(|own| round_within(own, NEGLIGIBLE * spread));
        (spread > 100.0 * single_noise(centre.abs(), 0.0).max(float_noise(centre.abs()))
            && spread.is_finite())
        .then_some(Self { centre, spread: rounded, ..series })
    }

    /// Its values in a run. A mean is NaN at a step that has none.
    fn read(&self, run: &RunRecord, (first, gap): (usize, usize)) -> impl Iterator<Item = f64> {
        let end = run.metrics.iter().filter_map(Metric::step_log).map(|log| log.counts.len()).max();
        let log = run.metric(&self.metric).and_then(Metric::step_log);
        (first..end.unwrap_or(0)).step_by(gap).map(move |step| {
            let count = log.and_then(|log| log.counts.get(step)).copied().unwrap_or(0);
            let mean = log.and_then(|log| log.means.get(step)).filter(|_| count > 0);
            if self.is_count { f64::from(count) } else { mean.map_or(f64::NAN, |&own| own.into()) }
        })
    }
}

impl Rule {
    /// A rule for each column but the first.
    fn fit(tables: &[StepTable]) -> Vec<Self> {
        let width = tables.first().map_or(0, Vec::len);
        // Each column, so many steps later, times each input.
        let products = |column: usize, later: usize| {
            let with = |input: usize| {
                let of_run = |table: &StepTable| {
                    dot(&table[column][later..], &table[input][..table[input].len() - 1])
                };
                tables.iter().map(of_run).sum()
            };
            Vec::from_iter((0..width).map(with))
        };
        let inputs = Vec::from_iter((0..width).map(|column| products(column, 0)));
        let targets = Vec::from_iter((1..width).map(|column| products(column, 1)));
        let rule = |(place, weights): (usize, Vec<f64>)| {
            let weights = weights.iter().map(|&own| round_within(own, NEGLIGIBLE)).collect();
            let rule = Self { weights, usual: Vec::new() };
            let rounded = |own: [f64; 2]| {
                own.map(|part| round_within(part, (0.05 * own[1]).max(0.1 * NEGLIGIBLE)))
            };
            Self { usual: rule.spreads(place, tables).into_iter().map(rounded).collect(), ..rule }
        };
        least_squares(&inputs, &targets).into_iter().enumerate().map(rule).collect()
    }

    /// How the series at this place strays from the rule in one run: the logarithm of its mean
    /// squared residual, and the residual's mean product with each input.
    fn misfits(&self, place: usize, table: &StepTable) -> Vec<f64> {
        let mut residuals = table[place + 1][1..].to_vec();
        for (input, &weight) in table.iter().zip(&self.weights) {
            residuals
                .iter_mut()
                .zip(input)
                .for_each(|(residual, value)| *residual -= weight * value);
        }
        let with = |other: &[f64]| dot(&residuals, other) / residuals.len() as f64;
        let size = libm::log(with(&residuals) + NEGLIGIBLE * NEGLIGIBLE);
        [size].into_iter().chain(table.iter().map(|input| with(input))).collect()
    }

    /// The mean and standard deviation of each misfit, over some runs.
    fn spreads(&self, place: usize, tables: &[StepTable]) -> Vec<[f64; 2]> {
        let by_run = Vec::from_iter(tables.iter().map(|table| self.misfits(place, table)));
        let spread = |misfit: usize| {
            let values = Vec::from_iter(by_run.iter().map(|own| own[misfit]));
            [mean(&values), standard_deviation(&values)]
        };
        (0..by_run.first().map_or(0, Vec::len)).map(spread).collect()
    }
}
