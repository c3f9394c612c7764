//! The box in parameter space that best matches where runs fail.

use std::collections::HashMap;

use serde_json::Value;

use crate::sim::Params;
use crate::verdict::{Condition, Count, Region};

/// A bound has to improve the match by this share, which keeps the rule short.
const WORTHWHILE: f64 = 0.03;
const MOST_ROUNDS: usize = 30;

impl Condition {
    pub(super) fn holds(&self, params: &Params) -> bool {
        let value = params.get(&self.parameter).unwrap_or_default();
        match value.as_f64() {
            Some(number) if self.one_of.is_empty() => {
                self.at_least.is_none_or(|low| low <= number)
                    && self.at_most.is_none_or(|high| number <= high)
            }
            _ => self.one_of.contains(&value),
        }
    }
}

/// One parameter over all the runs.
struct ParameterColumn<'a> {
    name: &'a str,
    /// The distinct values, ascending if all are numbers.
    levels: Vec<Value>,
    is_numeric: bool,
    level_of_run: Vec<usize>,
    /// Which levels the rule lets in.
    inside: Vec<bool>,
}

impl<'a> ParameterColumn<'a> {
    fn new(name: &'a str, points: &[&'a Params]) -> Self {
        let values: Vec<Value> =
            points.iter().map(|params| params.get(name).unwrap_or_default()).collect();
        let mut seen = std::collections::HashSet::new();
        let mut levels: Vec<Value> =
            values.iter().filter(|&value| seen.insert(value)).cloned().collect();
        let is_numeric = levels.iter().all(|level| level.is_number());
        if is_numeric {
            levels.sort_by(|a, b| number(a).total_cmp(&number(b)));
        }
        let index: HashMap<&Value, usize> = levels.iter().zip(0..).collect();
        let level_of_run = values.iter().map(|value| index[value]).collect();
        Self { name, inside: vec![true; levels.len()], levels, is_numeric, level_of_run }
    }

    fn bars(&self, run: usize) -> bool {
        !self.inside[self.level_of_run[run]]
    }

    /// The runs and failures at each level, among the runs that the other columns let in.
    fn tallies(&self, times_barred: &[usize], has_failed: &[bool]) -> Vec<Count> {
        let mut tallies = vec![Count::default(); self.levels.len()];
        for (run, &failed) in has_failed.iter().enumerate() {
            if times_barred[run] == usize::from(self.bars(run)) {
                let tally = &mut tallies[self.level_of_run[run]];
                *tally = Count { hits: tally.hits + usize::from(failed), of: tally.of + 1 };
            }
        }
        tallies
    }

    /// The ways to choose levels that gain most, where a failure gains 1 and each run costs `price`:
    /// all levels, then with one bound, then with two.
    fn choices(&self, tallies: &[Count], price: f64) -> Vec<Vec<bool>> {
        let gains: Vec<f64> =
            tallies.iter().map(|tally| tally.hits as f64 - price * tally.of as f64).collect();
        if !self.is_numeric {
            return vec![vec![true; gains.len()], gains.iter().map(|&gain| gain > 0.0).collect()];
        }
        let mut sums = vec![0.0];
        gains.iter().for_each(|gain| sums.push(sums[sums.len() - 1] + gain));
        let (mut lowest, mut highest, mut best) = (0, 0, (0, 0));
        for end in 1..sums.len() {
            lowest = if sums[end - 1] <= sums[lowest] { end - 1 } else { lowest };
            highest = if sums[end] > sums[highest] { end } else { highest };
            best = if sums[end] - sums[lowest] > sums[best.1] - sums[best.0] {
                (lowest, end)
            } else {
                best
            };
        }
        let all = gains.len();
        [(0, all), (lowest, all), (0, highest), best]
            .map(|(from, to)| (0..all).map(|level| (from..to).contains(&level)).collect())
            .into()
    }

    fn bounds(&self, inside: &[bool]) -> i32 {
        match self.is_numeric {
            true => i32::from(!inside[0]) + i32::from(!inside[inside.len() - 1]),
            false => i32::from(inside.contains(&false)),
        }
    }

    /// The condition, with each bound the roundest number between the runs on its two sides.
    fn condition(&self, tallies: &[Count]) -> Option<Condition> {
        let mut condition = Condition {
            parameter: self.name.to_owned(),
            at_least: None,
            at_most: None,
            one_of: Vec::new(),
        };
        let seen = |inside: bool| {
            (0..self.levels.len())
                .filter(move |&level| self.inside[level] == inside && tallies[level].of > 0)
        };
        let (first, last) = (seen(true).next()?, seen(true).next_back()?);
        if self.is_numeric {
            let between = |edge: usize, outer: usize| match self.levels.len() {
                // A grid says nothing of what lies between its levels.
                ..=20 => number(&self.levels[edge]),
                _ => roundest(number(&self.levels[edge]), number(&self.levels[outer])),
            };
            condition.at_least =
                seen(false).rfind(|&level| level < first).map(|outer| between(first, outer));
            condition.at_most =
                seen(false).find(|&level| level > last).map(|outer| between(last, outer));
        } else if self.inside.contains(&false) {
            condition.one_of = seen(true).map(|level| self.levels[level].clone()).collect();
        }
        (condition.at_least.or(condition.at_most).is_some() || !condition.one_of.is_empty())
            .then_some(condition)
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

/// The number with the fewest digits from `inner` up to, but not including, `outer`.
pub(super) fn roundest(inner: f64, outer: f64) -> f64 {
    let fits = |x: &f64| *x == inner || (x - inner) * (outer - x) > 0.0;
    let rounded = |digits: usize| format!("{:.digits$e}", inner / 2.0 + outer / 2.0).parse().ok();
    let whole = (inner.fract() == 0.0 && (outer - inner).abs() <= 1.0).then_some(inner);
    whole
        .or(Some(0.0).filter(fits))
        .or_else(|| (0..16).filter_map(rounded).find(fits))
        .unwrap_or(inner)
}

/// The short rule with the best balance of coverage and precision (their F1 score), found by
/// changing one parameter's condition at a time.
pub(super) fn describe(points: &[&Params], has_failed: &[bool]) -> Option<Region> {
    let failures = has_failed.iter().filter(|&&failed| failed).count();
    let mut columns: Vec<ParameterColumn> =
        points.first()?.iter().map(|(name, _)| ParameterColumn::new(name, points)).collect();
    let f1 = |count: Count| 2.0 * count.hits as f64 / (count.of + failures) as f64;
    let mut precision = Count { hits: failures, of: points.len() };
    for _ in 0..MOST_ROUNDS {
        let barred = times_barred(&columns);
        let mut best: (f64, Option<(usize, Vec<bool>, Count)>) = (1.0 + 1e-9, None);
        for (index, column) in columns.iter().enumerate() {
            let tallies = column.tallies(&barred, has_failed);
            for inside in column.choices(&tallies, f1(precision) / 2.0) {
                let kept = tallies.iter().zip(&inside).filter(|(_, inside)| **inside);
                let count = kept.fold(Count::default(), |sum, (tally, _)| Count {
                    hits: sum.hits + tally.hits,
                    of: sum.of + tally.of,
                });
                let added = column.bounds(&inside) - column.bounds(&column.inside);
                let gain = f1(count) / f1(precision) / (1.0 + WORTHWHILE).powi(added);
                if gain > best.0 {
                    best = (gain, Some((index, inside, count)));
                }
            }
        }
        let Some((index, inside, count)) = best.1 else { break };
        (columns[index].inside, precision) = (inside, count);
    }
    let barred = times_barred(&columns);
    let conditions: Vec<Condition> = columns
        .iter()
        .filter_map(|column| column.condition(&column.tallies(&barred, has_failed)))
        .collect();
    // Rounded bounds can let in a run that was outside on two counts.
    let inside = || {
        points
            .iter()
            .zip(has_failed)
            .filter(|(params, _)| conditions.iter().all(|condition| condition.holds(params)))
    };
    let precision =
        Count { hits: inside().filter(|(_, failed)| **failed).count(), of: inside().count() };
    let coverage = Count { hits: precision.hits, of: failures };
    (!conditions.is_empty()).then_some(Region {
        conditions,
        coverage,
        precision,
        fresh_inside: None,
        fresh_outside: None,
    })
}

/// For each run, how many columns keep it out.
fn times_barred(columns: &[ParameterColumn]) -> Vec<usize> {
    let runs = columns.first().map_or(0, |column| column.level_of_run.len());
    (0..runs).map(|run| columns.iter().filter(|column| column.bars(run)).count()).collect()
}
