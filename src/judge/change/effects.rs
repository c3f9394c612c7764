//! Putting a comparison into numbers: what moved, by how much, and what would have been seen.

use std::collections::HashMap;
use std::sync::Arc;

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::columns::{Key, scatter};
use super::comparison::Comparison;
use crate::capture::{Statistic, Summary, Window};
use crate::judge::pairing::Pairing;
use crate::judge::settings::Judge;
use crate::judge::table::{Row, mean_of_present, typical_size};
use crate::record::RUN_LENGTH;
use crate::stats::describe::standard_deviation;
use crate::stats::max_t::Columns;
use crate::stats::{Interval, MaxT};
use crate::verdict::{Change, Reason, Sensitivity};

/// A column is listed if its p-value, corrected for all the others, is at most this.
const LISTED: f64 = 0.05;
/// A normal value lies under so many standard deviations four times in five.
const FOUR_IN_FIVE: f64 = 0.84;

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
            (standard_deviation(&present), present.len().max(1) as f64)
        };
        if self.is_paired {
            let (spread, count) = of(&mut self.shifts());
            return (spread / count.sqrt(), (count - 1.0).max(1.0));
        }
        let mut sides = [&self.before, &self.after].map(|side| of(&mut side.iter().copied()));
        sides.sort_by(|a, b| a.1.total_cmp(&b.1));
        let [(few_spread, few), (spread, many)] = sides;
        // A lone run shows no spread, so it takes the other side's.
        let (few_spread, count) = if few == 1.0 { (spread, many) } else { (few_spread, few) };
        ((few_spread / few.sqrt()).hypot(spread / many.sqrt()), (count - 1.0).max(1.0))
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

    /// How large the change is beside the metric, favouring the statistics that are easiest to read.
    fn prominence(&self, change: &Change) -> f64 {
        let is_plain =
            matches!(change.statistic, Statistic::Mean | Statistic::Count | Statistic::Missing);
        let size = self.size.max(change.after.abs()).max(f64::MIN_POSITIVE);
        (change.after - change.before).abs() / size
            * if is_plain && !change.is_scatter { 1.0 } else { 0.1 }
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

    /// Whether twins differ much less than unrelated runs would.
    fn is_coupled(&self) -> bool {
        let unrelated = Self {
            before: self.before.clone(),
            after: self.after.clone(),
            is_paired: false,
            size: 0.0,
        };
        self.is_paired && self.error().0 <= 0.75 * unrelated.error().0
    }
}

/// The value that Student's t exceeds with this probability.
fn t_above(probability: f64, freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom.min(1000.0)).map_or(f64::NAN, |t| -t.inverse_cdf(probability))
}

/// Describes the columns that stand out in a test's result.
pub(super) fn explain(
    reason: Reason,
    rows: &[Row],
    pairing: &Pairing,
    keys: &[Key],
    result: &MaxT,
) -> Comparison {
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_by(|&a, &b| result.statistics[b].abs().total_cmp(&result.statistics[a].abs()));
    // Evidence pooled from many columns may leave none that is significant alone.
    let listed =
        order.iter().take_while(|&&column| result.adjusted[column] <= LISTED).count().max(1);
    let listed =
        order.into_iter().take(listed).map(|column| (keys[column], result.adjusted[column]));
    describe(reason, rows, pairing, &listed.collect::<Vec<_>>())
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
fn describe(reason: Reason, rows: &[Row], pairing: &Pairing, moved: &[(Key, f64)]) -> Comparison {
    let mut comparison = Comparison::plain(reason);
    comparison.first_seen =
        moved.iter().map(|(key, _)| key.window).filter(|&window| window != Window::WHOLE).min();
    let mut best: Vec<(f64, Key, Change)> = Vec::new();
    for (place, &(key, p_value)) in moved.iter().enumerate() {
        let sides = Sides::new(&rows[key.row], pairing, key);
        let change = sides.change(&rows[key.row], key, p_value);
        if place == 0 {
            comparison.is_coupled = sides.is_coupled();
        }
        let entry = (sides.prominence(&change), key, change);
        match best.iter_mut().find(|(_, known, _)| known.row == key.row) {
            Some(known) if entry.0 > known.0 => *known = entry,
            Some(_) => {}
            None => best.push(entry),
        }
    }
    best.sort_by(|a, b| b.0.total_cmp(&a.0));
    comparison.clearest_run = best.first().map(|(_, key, change)| {
        pairing.after[Sides::new(&rows[key.row], pairing, *key).clearest(change)].id.clone()
    });
    comparison.changes = best.into_iter().map(|(_, _, change)| change).collect();
    comparison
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
    judge.rows(pairing).iter().filter(|row| &*row.name != RUN_LENGTH).filter_map(of_row).collect()
}
