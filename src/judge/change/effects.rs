//! Putting a comparison into numbers: what moved, by how much, and what would have been seen.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::columns::Key;
use super::comparison::Comparison;
use super::evidence::LISTED;
use super::sides::{Sides, t_above};
use super::unopposed::is_unopposed;
use crate::capture::{Statistic, Summary, Window};
use crate::judge::pairing::Pairing;
use crate::judge::settings::Judge;
use crate::judge::table::{Row, rows};
use crate::record::RUN_LENGTH;
use crate::sim::RunId;
use crate::verdict::{Change, Measure, Reason, Sensitivity};

/// A normal value lies under so many standard deviations four times in five.
pub(super) const FOUR_IN_FIVE: f64 = 0.84;

/// How large a change is beside its metric's `size`, favouring the statistics that are easiest to read.
pub(super) fn prominence(change: &Change, size: f64) -> f64 {
    let is_plain = change.statistic.is_main() || change.statistic == Statistic::Missing;
    let size = size.max(change.after.abs()).max(f64::MIN_POSITIVE);
    (change.after - change.before).abs() / size
        * if is_plain && !change.is_scatter { 1.0 } else { 0.1 }
        * match change.measure {
            Measure::Mean => 1.0,
            Measure::ClearestRun => 1e-6,
            _ => 1e-3,
        }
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
    let length = Key::whole_mean(rows.len() - 1);
    let measured = moved.iter().map(|&(key, p_value)| {
        let key = if is_about_length(&rows[key.row], pairing, key.statistic, key.window) {
            length
        } else {
            key
        };
        let sides = Sides::new(&rows[key.row], pairing, key);
        let change = sides.sure_change(&rows[key.row], key, p_value);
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

/// Whether a count in a window may have moved only because more runs, or fewer, last that long.
pub(super) fn is_about_length(
    row: &Row,
    pairing: &Pairing,
    statistic: Statistic,
    window: Window,
) -> bool {
    let mut runs = pairing.before.iter().chain(&pairing.after);
    statistic == Statistic::Count && runs.any(|run| run.steps < *window.steps().start()) && {
        let key = Key { row: 0, window, statistic, is_scatter: false };
        let mut sides = Sides::new(row, pairing, key);
        sides.keep_reaching(pairing, key);
        sides.least_p_value() >= 0.5 || !sides.mean_change(row, key, 1.0).is_sure()
    }
}

/// The surest change in a metric that other evidence points to, if it is sure among the metric's
/// own summaries. Its p-value is corrected for those alone.
pub(in crate::judge) fn clearest_change(row: &Row, pairing: &Pairing) -> Option<Change> {
    let keys = row.windows().flat_map(|window| {
        Statistic::ALL.map(|statistic| Key { row: 0, window, statistic, is_scatter: false })
    });
    let keys = Vec::from_iter(
        keys.filter(|key| !is_about_length(row, pairing, key.statistic, key.window)),
    );
    let changes = keys.iter().map(|&key| {
        let sides = Sides::new(row, pairing, key);
        let change = sides.sure_change(row, key, sides.p_value() * keys.len() as f64);
        (prominence(&change, sides.size), change, ())
    });
    one_per_metric(changes.filter(|(_, change, ())| change.p_value <= LISTED))
        .pop()
        .map(|best| best.0)
}

/// The most prominent way in which one pair of twins differs in a window.
pub(in crate::judge) fn difference_in(
    row: &Row,
    pairing: &Pairing,
    window: Window,
) -> Option<Change> {
    let [before, after] = [0, 1].map(|run| row.summary(run, window));
    let differing = Statistic::ALL.into_iter().filter(|&own| after.shift_from(&before, own) != 0.0);
    let keys = Vec::from_iter(
        differing.map(|statistic| (Key { row: 0, window, statistic, is_scatter: false }, 0.0)),
    );
    describe(Reason::Changed, std::slice::from_ref(row), pairing, &keys).changes.pop()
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
            &sides.mean_change(&rows[key.row], key, p_value),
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
    let key = Key::whole_mean(0);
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
