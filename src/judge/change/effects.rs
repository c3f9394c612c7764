//! Putting a comparison into numbers: what moved, by how much, and what would have been seen.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::columns::{Key, scatter};
use super::comparison::Comparison;
use super::unopposed::is_unopposed;
use crate::capture::{Statistic, Summary, Window};
use crate::judge::pairing::Pairing;
use crate::judge::settings::Judge;
use crate::judge::table::{Row, mean_of_present, rows, typical_size};
use crate::record::RUN_LENGTH;
use crate::sim::RunId;
use crate::stats::Interval;
use crate::stats::describe::standard_error;
use crate::stats::max_t::Columns;
use crate::verdict::{Change, Reason, Sensitivity};

/// A normal value lies under so many standard deviations four times in five.
pub(super) const FOUR_IN_FIVE: f64 = 0.84;

/// One statistic in the approved and the new runs, with NaN where a run lacks it.
struct Sides {
    before: Vec<f64>,
    after: Vec<f64>,
    is_paired: bool,
    size: f64,
}

impl Sides {
    fn new(row: &Row, pairing: &Pairing, key: Key) -> Self {
        let summaries = row.summaries(key.window);
        let plain = || summaries.iter().map(|summary| summary.raw(key.statistic)).collect();
        let mut before =
            key.is_scatter.then(|| scatter(key, &summaries)).flatten().unwrap_or_else(plain);
        let mut after = before.split_off(pairing.before.len());
        if pairing.is_paired {
            for (before, after) in before.iter_mut().zip(&mut after) {
                if before.is_nan() || after.is_nan() {
                    (*before, *after) = (f64::NAN, f64::NAN);
                }
            }
        }
        let approved = &summaries[..before.len()];
        let size = match key.statistic.has_units() {
            true => typical_size(approved, key.statistic),
            false => mean_of_present(before.iter().copied()),
        };
        Self { before, after, is_paired: pairing.is_paired, size }
    }

    fn shifts(&self) -> impl Iterator<Item = f64> {
        self.before.iter().zip(&self.after).map(|(before, after)| after - before)
    }

    /// The standard error of the mean shift, and its degrees of freedom.
    fn error(&self) -> (f64, f64) {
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

    /// The least p-value that the runs which have the statistic could give.
    fn least_p_value(&self) -> f64 {
        let [before, after] = [&self.before, &self.after]
            .map(|side| side.iter().filter(|value| !value.is_nan()).count());
        if self.is_paired { Columns::paired(after) } else { Columns::unpaired(after, before) }
            .least_p_value()
    }

    fn change(&self, row: &Row, key: Key, p_value: f64) -> Change {
        let before = mean_of_present(self.before.iter().copied());
        let after = mean_of_present(self.after.iter().copied());
        let (error, freedom) = self.error();
        let reach = error * t_above(0.025, freedom);
        Change {
            metric: row.name.clone(),
            statistic: key.statistic,
            window: key.window,
            is_scatter: key.is_scatter,
            before,
            after,
            interval: Interval { low: after - before - reach, high: after - before + reach },
            p_value,
        }
    }

    /// The new run that moved furthest in the direction of the change.
    fn clearest(&self, change: &Change) -> usize {
        let direction = (change.after - change.before).signum();
        let moves: Vec<f64> =
            if self.is_paired { self.shifts().collect() } else { self.after.clone() };
        let present = moves.iter().enumerate().filter(|(_, value)| !value.is_nan());
        present
            .max_by(|a, b| (a.1 * direction).total_cmp(&(b.1 * direction)))
            .map_or(0, |(place, _)| place)
    }
}

/// How large a change is beside its metric's `size`, favouring the statistics that are easiest to read.
pub(super) fn prominence(change: &Change, size: f64) -> f64 {
    let is_plain = change.statistic.is_main() || change.statistic == Statistic::Missing;
    let size = size.max(change.after.abs()).max(f64::MIN_POSITIVE);
    (change.after - change.before).abs() / size
        * if is_plain && !change.is_scatter { 1.0 } else { 0.1 }
}

/// The most prominent change of each metric, with what goes with it, the most prominent first.
pub(super) fn one_per_metric<T>(
    all: impl IntoIterator<Item = (f64, Change, T)>,
) -> Vec<(Change, T)> {
    let mut all = Vec::from_iter(all);
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut seen = HashSet::new();
    all.retain(|(_, change, _)| seen.insert(change.metric.clone()));
    all.into_iter().map(|(_, change, rest)| (change, rest)).collect()
}

/// The earliest of these windows, other than the whole run.
pub(super) fn first_seen(windows: impl Iterator<Item = Window>) -> Option<Window> {
    windows.filter(|&window| window != Window::WHOLE).min()
}

/// The value that Student's t exceeds with this probability.
pub(super) fn t_above(probability: f64, freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom.min(1000.0)).map_or(f64::NAN, |t| -t.inverse_cdf(probability))
}

/// Compares the runs of a deterministic model, where any difference beyond tolerance is a change.
pub(super) fn exact(judge: &Judge, pairing: &Pairing) -> Comparison {
    let (rows, mut moved) = (judge.rows(pairing), Vec::new());
    for (index, row) in rows.iter().enumerate() {
        for window in row.windows() {
            let summaries = row.summaries(window);
            let (before, after) = summaries.split_at(pairing.before.len());
            for statistic in Statistic::ALL {
                let differs = |(before, after): (&Summary, &Summary)| {
                    // A category that has not come up says nothing of the population.
                    let is_new = row.is_category && before.raw(Statistic::Count) == 0.0;
                    let slack =
                        judge.slack(row, statistic, &[*if is_new { after } else { before }]);
                    after.shift_from(before, statistic).abs() > slack
                };
                if before.iter().zip(after).any(differs) {
                    moved.push((Key { row: index, window, statistic, is_scatter: false }, 0.0));
                }
            }
        }
    }
    describe(
        if moved.is_empty() { Reason::SameBehaviour } else { Reason::Changed },
        &rows,
        pairing,
        &moved,
    )
}

/// One change per metric, from `moved`: columns and their p-values, the strongest first.
pub(super) fn describe(
    reason: Reason,
    rows: &[Row],
    pairing: &Pairing,
    moved: &[(Key, f64)],
) -> Comparison {
    let measured = moved.iter().map(|&(key, p_value)| {
        let sides = Sides::new(&rows[key.row], pairing, key);
        let change = sides.change(&rows[key.row], key, p_value);
        (prominence(&change, sides.size), change, key)
    });
    let best = one_per_metric(measured);
    Comparison {
        first_seen: first_seen(moved.iter().map(|(key, _)| key.window)),
        clearest_run: best
            .first()
            .map(|(change, key)| clearest_run(&rows[key.row], pairing, change)),
        changes: best.into_iter().map(|(change, _)| change).collect(),
        ..Comparison::plain(reason)
    }
}

/// Whether any of these columns moved, over many pairs, with nothing going the other way.
pub(super) fn is_any_unopposed(rows: &[Row], pairing: &Pairing, moved: &[(Key, f64)]) -> bool {
    const BATCHES: usize = 60;
    moved.iter().any(|&(key, p_value)| {
        let sides = Sides::new(&rows[key.row], pairing, key);
        let shifts = Vec::from_iter(sides.shifts().filter(|shift| !shift.is_nan()));
        let sums =
            shifts.chunks(shifts.len().div_ceil(BATCHES).max(1)).map(|batch| batch.iter().sum());
        is_unopposed(
            &sides.change(&rows[key.row], key, p_value),
            sides.size,
            &Vec::from_iter(sums),
            0,
        )
    })
}

/// The new run that shows a change in this row's metric best.
pub(super) fn clearest_run(row: &Row, pairing: &Pairing, change: &Change) -> RunId {
    let Change { window, statistic, is_scatter, .. } = *change;
    let sides = Sides::new(row, pairing, Key { row: 0, window, statistic, is_scatter });
    pairing.after[sides.clearest(change)].id.clone()
}

/// The shift in each metric's whole-run mean that a test at `column_level` finds four times in five.
///
/// It counts on that one column alone, so a shift that shows in several is caught more often.
/// A metric that too few runs have to ever turn red is left out.
pub(in crate::judge) fn sensitivity(
    judge: &Judge,
    pairing: &Pairing,
    column_level: f64,
    least_shifts: &HashMap<Arc<str>, f64>,
) -> Vec<Sensitivity> {
    let key = Key { row: 0, window: Window::WHOLE, statistic: Statistic::Mean, is_scatter: false };
    let mut known_factor = (0.0, 0.0);
    let of_row = |row: &Row| {
        let sides = Sides::new(row, pairing, key);
        if sides.least_p_value() > judge.rate {
            return None;
        }
        let (error, freedom) = sides.error();
        if known_factor.0 != freedom {
            known_factor = (freedom, t_above(column_level / 2.0, freedom) + t_above(0.2, freedom));
        }
        let slack = judge.slack(
            row,
            Statistic::Mean,
            &row.summaries(Window::WHOLE)[..pairing.before.len()],
        );
        let past_lag =
            least_shifts.get(&row.name).map_or(0.0, |least| least + FOUR_IN_FIVE * error);
        Some(Sensitivity {
            metric: row.name.clone(),
            shift: (known_factor.1 * error + slack).max(past_lag),
            size: sides.size,
        })
    };
    let rows = rows(&[&pairing.before[..], &pairing.after[..]].concat(), judge);
    rows.iter().filter(|row| &*row.name != RUN_LENGTH).filter_map(of_row).collect()
}
