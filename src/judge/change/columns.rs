//! The columns of the permutation test: one or more for each metric, window and statistic.

use std::collections::HashMap;
use std::sync::Arc;

use super::lag::{Gap, Parting};
use super::twins::{Lean, Twins, forgiven};
use crate::capture::{Statistic, Summary, Window};
use crate::judge::corners::corners;
use crate::judge::pairing::Pairing;
use crate::judge::settings::Judge;
use crate::judge::table::{Row, mean_of_present};
use crate::stats::describe::{mean, median, midranks};
use crate::stats::max_t::Columns;

/// What a column of the test is about.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key {
    pub row: usize,
    pub window: Window,
    pub statistic: Statistic,
    pub is_scatter: bool,
}

/// The columns of the test, as they are gathered.
pub(super) struct Evidence {
    pub columns: Columns,
    pub keys: Vec<Key>,
    /// By metric, the least shift in the whole run's mean that counts.
    pub least_shifts: HashMap<Arc<str>, f64>,
    /// How many runs are approved. They come first in each row.
    split: usize,
    corners: Vec<Vec<usize>>,
}

impl Judge {
    pub(super) fn gather(&self, rows: &[Row], pairing: &Pairing) -> Evidence {
        let split = pairing.before.len();
        let columns = match pairing.is_paired {
            true => Columns::paired(split),
            false => Columns::unpaired(pairing.after.len(), split),
        };
        let (keys, least_shifts) = Default::default();
        let mut evidence = Evidence {
            columns,
            keys,
            least_shifts,
            split,
            corners: if pairing.is_paired { corners(&pairing.after) } else { Vec::new() },
        };
        let is_sweep = pairing.after.windows(2).any(|two| two[0].id.params != two[1].id.params);
        for (index, row) in rows.iter().enumerate() {
            let mut parting = Parting::new(is_sweep, row.is_category);
            // The whole run comes last, when all that its twins have differed by is known.
            for window in row.windows().skip(1).chain([Window::WHOLE]) {
                let (summaries, earlier) = (row.summaries(window), parting);
                for statistic in Statistic::ALL {
                    let key = Key { row: index, window, statistic, is_scatter: false };
                    if !pairing.is_paired {
                        evidence.add_samples(
                            key,
                            &summaries,
                            self.approved_slack(row, statistic, &summaries, split),
                        );
                        continue;
                    }
                    let pairs = self.twins(row, statistic, &summaries, is_sweep);
                    let Some(gap) = Gap::of(&pairs) else { continue };
                    parting.note(&gap, statistic);
                    if (window, statistic) == (Window::WHOLE, Statistic::Mean) {
                        evidence
                            .least_shifts
                            .insert(row.name.clone(), earlier.least_shift(&gap, statistic));
                    }
                    evidence.add_pairs(key, &summaries, pairs, &earlier);
                }
            }
        }
        evidence
    }

    /// A fault must not widen its own tolerance. A share is bounded, and may be new.
    fn approved_slack(
        &self,
        row: &Row,
        statistic: Statistic,
        summaries: &[Summary],
        split: usize,
    ) -> f64 {
        self.slack(row, statistic, if row.is_category { summaries } else { &summaries[..split] })
    }

    /// One statistic of each pair. In a sweep, a tolerance follows the size of each.
    fn twins(
        &self,
        row: &Row,
        statistic: Statistic,
        summaries: &[Summary],
        is_sweep: bool,
    ) -> Vec<Twins> {
        let (before, after) = summaries.split_at(summaries.len() / 2);
        let common = self.approved_slack(row, statistic, summaries, before.len());
        let twins = |(before, after): (&Summary, &Summary)| Twins {
            values: [before.raw(statistic), after.raw(statistic)],
            shift: after.shift_from(before, statistic),
            slack: match is_sweep && common > 0.0 && !row.is_category {
                true => self.slack(row, statistic, &[*before]),
                false => common,
            },
        };
        before.iter().zip(after).map(twins).collect()
    }
}

// Every column of pairs changes sign when a pair is swapped, and every column of two samples is
// blind to the labels. That alone makes the test exact.
impl Evidence {
    fn add_pairs(
        &mut self,
        key: Key,
        summaries: &[Summary],
        mut pairs: Vec<Twins>,
        earlier: &Parting,
    ) {
        if let Some(scatter) = scatter(key, summaries) {
            let distances = |(place, pair): (usize, &Twins)| {
                let values = [scatter[place], scatter[self.split + place]];
                Twins {
                    values,
                    shift: if pair.shift == 0.0 { 0.0 } else { values[1] - values[0] },
                    ..*pair
                }
            };
            let mut distances: Vec<Twins> = pairs.iter().enumerate().map(distances).collect();
            let lean = discount(&mut distances, earlier, key);
            self.push(Key { is_scatter: true, ..key }, &Twins::ranked(&distances), lean);
        }
        if key.window == Window::WHOLE
            && matches!(key.statistic, Statistic::Mean | Statistic::Count)
        {
            self.add_corners(key, &pairs, earlier);
        }
        let lean = discount(&mut pairs, earlier, key);
        self.push(key, &Vec::from_iter(pairs.iter().map(|pair| pair.shift)), lean);
        self.push(key, &Twins::ranked(&pairs), lean);
    }

    fn add_corners(&mut self, key: Key, pairs: &[Twins], earlier: &Parting) {
        for index in 0..self.corners.len() {
            let mut inside: Vec<Twins> =
                self.corners[index].iter().map(|&pair| pairs[pair]).collect();
            let lean = discount(&mut inside, earlier, key);
            for values in [inside.iter().map(|pair| pair.shift).collect(), Twins::ranked(&inside)] {
                let mut column = vec![0.0; pairs.len()];
                self.corners[index]
                    .iter()
                    .zip(values)
                    .for_each(|(&pair, value)| column[pair] = value);
                self.push(key, &column, lean);
            }
        }
    }

    fn add_samples(&mut self, key: Key, summaries: &[Summary], slack: f64) {
        let mut present = summaries.iter().filter(|summary| summary.get(key.statistic).is_some());
        let Some(first) = present.next() else { return };
        if present.all(|summary| summary.shift_from(first, key.statistic) == 0.0) {
            return;
        }
        if let Some(scatter) = scatter(key, summaries) {
            self.push_samples(Key { is_scatter: true, ..key }, scatter, slack);
        }
        self.push_samples(
            key,
            summaries.iter().map(|summary| summary.raw(key.statistic)).collect(),
            slack,
        );
    }

    fn push_samples(&mut self, key: Key, mut values: Vec<f64>, slack: f64) {
        // The test takes the new runs first.
        values.rotate_left(self.split);
        let new_count = values.len() - self.split;
        let (after, before) = values.split_at_mut(new_count);
        let shift =
            mean_of_present(after.iter().copied()) - mean_of_present(before.iter().copied());
        let (forgiven, lean) = forgiven(shift, slack);
        after.iter_mut().for_each(|value| *value -= forgiven);
        let centre = mean_of_present(values.iter().copied());
        values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = centre);
        self.push(key, &values, lean);
        self.push(key, &midranks(&values), lean);
    }

    fn push(&mut self, key: Key, column: &[f64], lean: Lean) {
        let counts = match lean {
            Lean::Either => true,
            Lean::Neither => false,
            Lean::Towards(sign) => match column.split_at(column.len() - self.split) {
                ([], pairs) => sign * mean(pairs) > 0.0,
                (after, before) => sign * (mean(after) - mean(before)) > 0.0,
            },
        };
        self.columns.push(column, counts);
        self.keys.push(key);
    }
}

/// Takes what is tolerated off some pairs, and says which way they must lean to count.
fn discount(pairs: &mut [Twins], earlier: &Parting, key: Key) -> Lean {
    let is_lag = earlier.explains(pairs, key.statistic);
    // A sweep's median is far from most points, which would drown what its whole runs show.
    if !(earlier.is_sweep() && key.window == Window::WHOLE) {
        Twins::fill(pairs);
    }
    let lean = Twins::forgive(pairs);
    if is_lag { Lean::Neither } else { lean }
}

/// Each run's distance from the centre of all runs, which shows runs growing more or less alike.
pub(super) fn scatter(key: Key, summaries: &[Summary]) -> Option<Vec<f64>> {
    if !matches!(key.statistic, Statistic::Mean | Statistic::Count) {
        return None;
    }
    let present: Vec<f64> =
        summaries.iter().filter_map(|summary| summary.get(key.statistic)).collect();
    let centre = median(&present);
    let distance =
        |summary: &Summary| (summary.raw(key.statistic) - centre).abs().clamp(0.0, f64::MAX);
    Some(summaries.iter().map(distance).collect())
}
