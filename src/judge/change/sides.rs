//! One statistic before and after, and the numbers that say how it moved.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::columns::{Key, scatter};
use crate::judge::pairing::Pairing;
use crate::judge::table::{Row, mean_of_present, typical_size};
use crate::stats::Interval;
use crate::stats::describe::{median, quantile, sorted, standard_error};
use crate::stats::max_t::Columns;
use crate::verdict::{Change, Measure};

/// One statistic in the approved and the new runs, with NaN where a run lacks it.
pub(super) struct Sides {
    before: Vec<f64>,
    after: Vec<f64>,
    is_paired: bool,
    pub size: f64,
}

impl Sides {
    pub fn new(row: &Row, pairing: &Pairing, key: Key) -> Self {
        let summaries = row.summaries(key.window);
        let plain = || summaries.iter().map(|summary| summary.raw(key.statistic)).collect();
        let mut before =
            key.is_scatter.then(|| scatter(key, &summaries)).flatten().unwrap_or_else(plain);
        let after = before.split_off(pairing.before.len());
        let mut sides = Self { before, after, is_paired: pairing.is_paired, size: 0.0 };
        sides.drop_lone_twins();
        sides.size = match key.statistic.has_units() {
            true => typical_size(&summaries[..sides.before.len()], key.statistic),
            false => mean_of_present(sides.before.iter().copied()),
        };
        sides
    }

    pub fn shifts(&self) -> impl Iterator<Item = f64> {
        self.before.iter().zip(&self.after).map(|(before, after)| after - before)
    }

    /// The standard error of the mean shift, and its degrees of freedom.
    pub fn error(&self) -> (f64, f64) {
        let of = |values: &mut dyn Iterator<Item = f64>| {
            let present: Vec<f64> = values.filter(|value| value.is_finite()).collect();
            (standard_error(&present), present.len().max(1) as f64)
        };
        if self.is_paired {
            let (error, count) = of(&mut self.shifts());
            return (error, (count - 1.0).max(1.0));
        }
        let mut sides = [&self.before, &self.after].map(|side| of(&mut side.iter().copied()));
        sides.sort_by(|a, b| a.1.total_cmp(&b.1));
        let [(few_error, few), (error, many)] = sides;
        // A lone run shows no spread, so it takes the other side's.
        let (few_error, count) =
            if few == 1.0 { (error * many.sqrt(), many) } else { (few_error, few) };
        (few_error.hypot(error), (count - 1.0).max(1.0))
    }

    /// That of a t test of the mean shift.
    pub fn p_value(&self) -> f64 {
        let ((error, freedom), [before, after]) = (
            self.error(),
            [&self.before, &self.after].map(|side| mean_of_present(side.iter().copied())),
        );
        let score = ((after - before) / error).abs();
        let tail =
            StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| score > 0.0).map(|t| t.sf(score));
        tail.map_or(1.0, |tail| (2.0 * tail).max(self.least_p_value()))
    }

    /// The least p-value that the runs which have the statistic could give.
    pub fn least_p_value(&self) -> f64 {
        let [before, after] = [&self.before, &self.after]
            .map(|side| side.iter().filter(|value| !value.is_nan()).count());
        if self.is_paired { Columns::paired(after) } else { Columns::unpaired(after, before) }
            .least_p_value()
    }

    /// Leaves out the runs that ended before the window.
    pub fn keep_reaching(&mut self, pairing: &Pairing, key: Key) {
        for (values, runs) in
            [(&mut self.before, &pairing.before), (&mut self.after, &pairing.after)]
        {
            let short = values
                .iter_mut()
                .zip(runs)
                .filter(|(_, run)| run.steps < *key.window.steps().start());
            short.for_each(|(value, _)| *value = f64::NAN);
        }
        self.drop_lone_twins();
    }

    fn drop_lone_twins(&mut self) {
        for (before, after) in
            self.before.iter_mut().zip(&mut self.after).filter(|_| self.is_paired)
        {
            if before.is_nan() || after.is_nan() {
                (*before, *after) = (f64::NAN, f64::NAN);
            }
        }
    }

    /// The change in the mean or, if wild runs leave that unsure, in the median or the clearest run.
    pub fn sure_change(&self, row: &Row, key: Key, p_value: f64) -> Change {
        let mean = self.mean_change(row, key, p_value);
        let with = |measure, before: f64, shift: f64, [low, high]: [f64; 2]| Change {
            measure,
            before,
            after: before + shift,
            interval: Interval { low, high },
            ..mean.clone()
        };
        let of_median = || {
            let [before, after] =
                [&self.before, &self.after].map(|side| present(side.iter().copied()));
            if self.is_paired {
                let shifts = present(self.shifts());
                return with(
                    Measure::Median,
                    median(&before),
                    median(&shifts),
                    median_bounds(&shifts),
                );
            }
            let [[a, b], [c, d]] = [&before, &after].map(|side| median_bounds(side));
            let (shift, reach) = (median(&after) - median(&before), (b - a).hypot(d - c) / 2.0);
            with(Measure::Median, median(&before), shift, [shift - reach, shift + reach])
        };
        let of_clearest = || {
            let run = self.clearest(&mean);
            let before = if self.is_paired { *self.before.get(run)? } else { mean.before };
            let shift = self.after.get(run)? - before;
            Some(with(Measure::ClearestRun, before, shift, [shift; 2])).filter(Change::is_sure)
        };
        let sure = Some(mean.clone())
            .filter(Change::is_sure)
            .or_else(|| Some(of_median()).filter(Change::is_sure));
        let change = sure.or_else(of_clearest).unwrap_or(mean);
        let may_be_negative = self.before.iter().chain(&self.after).any(|&value| value < 0.0);
        if may_be_negative { change } else { change.never_negative() }
    }

    pub fn mean_change(&self, row: &Row, key: Key, p_value: f64) -> Change {
        let before = mean_of_present(self.before.iter().copied());
        let after = mean_of_present(self.after.iter().copied());
        let (error, freedom) = self.error();
        let reach = error * t_above(0.025, freedom);
        Change {
            metric: row.name.clone(),
            statistic: key.statistic,
            window: key.window,
            is_scatter: key.is_scatter,
            measure: Measure::Mean,
            before,
            after,
            interval: Interval { low: after - before - reach, high: after - before + reach },
            p_value,
        }
    }

    /// The new run that moved furthest in the direction of the change.
    pub fn clearest(&self, change: &Change) -> usize {
        let direction = (change.after - change.before).signum();
        let moves: Vec<f64> =
            if self.is_paired { self.shifts().collect() } else { self.after.clone() };
        let present = moves.iter().enumerate().filter(|(_, value)| !value.is_nan());
        present
            .max_by(|a, b| (a.1 * direction).total_cmp(&(b.1 * direction)))
            .map_or(0, |(place, _)| place)
    }
}

/// The finite values, in rising order.
fn present(values: impl Iterator<Item = f64>) -> Vec<f64> {
    sorted(&Vec::from_iter(values.filter(|value| value.is_finite())))
}

/// The ends of a 95% interval for the median of values in rising order.
fn median_bounds(sorted: &[f64]) -> [f64; 2] {
    [-1.0, 1.0].map(|side| quantile(sorted, 0.5 + side * 0.98 / (sorted.len() as f64).sqrt()))
}

/// The value that Student's t exceeds with this probability.
pub(super) fn t_above(probability: f64, freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom.min(1000.0)).map_or(f64::NAN, |t| -t.inverse_cdf(probability))
}

impl Change {
    /// Whether its interval lies wholly on one side of zero.
    pub(super) fn is_sure(&self) -> bool {
        self.interval.low > 0.0 || self.interval.high < 0.0
    }

    /// The same, for a number that is never negative, and so cannot fall by more than it was.
    pub(super) fn never_negative(mut self) -> Self {
        self.after = self.after.max(0.0);
        self.interval.low = self.interval.low.max(-self.before);
        self.interval.high = self.interval.high.max(self.interval.low);
        self
    }
}
