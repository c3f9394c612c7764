//! Columns of single runs: one or more for each metric, window and statistic.

use std::collections::HashMap;
use std::sync::Arc;

use super::evidence::{Evidence, provable_score};
use super::lag::{Gap, Parting};
use super::proof::{Halves, Readings};
use super::twins::{Lean, Twins, forgiven};
use crate::capture::{Statistic, Summary, Window, sources_of};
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

impl Key {
    pub fn whole_mean(row: usize) -> Self {
        Self { row, window: Window::WHOLE, statistic: Statistic::Mean, is_scatter: false }
    }
}

/// What the columns of twins are for. Runs that share no seed are independent, and need only one kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// To hold for every harmless rewrite. Only these can turn a test red.
    Proof,
    /// To be as sharp as can be, and to say where a change lies.
    Signs,
}

/// The columns, as they are gathered.
pub(super) struct SingleColumns {
    pub evidence: Evidence<Key>,
    /// By metric, the least shift in the whole run's mean that counts.
    pub least_shifts: HashMap<Arc<str>, f64>,
    /// How many runs are approved. They come first in each row.
    split: usize,
    /// Set if the columns are to prove a change in twins.
    halves: Option<Halves>,
    shares_seeds: bool,
    corners: Vec<Vec<usize>>,
}

impl Judge {
    pub(super) fn gather(&self, rows: &[Row], pairing: &Pairing, aim: Aim) -> SingleColumns {
        let (split, shares_seeds) = (pairing.before.len(), pairing.shares_seeds());
        let (columns, corners) = match pairing.is_paired {
            true => (Columns::paired(split), corners(&pairing.after)),
            false => (Columns::unpaired(pairing.after.len(), split), Vec::new()),
        };
        let halves = (shares_seeds && aim == Aim::Proof).then(|| Halves::of(&pairing.after));
        let guards_lag = shares_seeds && aim == Aim::Signs;
        let (evidence, least_shifts) = (Evidence::new(columns), HashMap::new());
        let mut gathered =
            SingleColumns { evidence, least_shifts, split, halves, shares_seeds, corners };
        let is_sweep = pairing.is_sweep();
        let mut partings = HashMap::<&str, Parting>::new();
        for (index, row) in rows.iter().enumerate() {
            let mut parting = match row.is_derived && guards_lag {
                true => Parting::of_derived(
                    sources_of(&row.name).into_iter().filter_map(|own| partings.get(own)),
                ),
                false => Parting::new(is_sweep, row.is_category),
            };
            // The whole run comes last, when all that its twins have differed by is known.
            for window in row.windows().skip(1).chain([Window::WHOLE]) {
                let (summaries, earlier) = (row.summaries(window), parting);
                for statistic in Statistic::ALL {
                    let key = Key { row: index, window, statistic, is_scatter: false };
                    if !pairing.is_paired {
                        let slack = self.approved_slack(row, statistic, &summaries, split);
                        gathered.add_samples(key, row, &summaries, slack);
                        continue;
                    }
                    let pairs = self.twins(row, statistic, &summaries, is_sweep);
                    if pairs.iter().all(|pair| pair.shift == 0.0) {
                        continue;
                    }
                    if let Some(gap) = guards_lag.then(|| Gap::of(&pairs)).flatten() {
                        parting.note(&gap, statistic);
                        if (window, statistic) == (Window::WHOLE, Statistic::Mean) {
                            let least = earlier.least_shift(&gap, statistic);
                            gathered.least_shifts.insert(row.name.clone(), least);
                        }
                    }
                    gathered.add_pairs(key, &summaries, pairs, &earlier);
                }
            }
            partings.insert(&row.name, parting);
        }
        gathered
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
            shift: row.shift(before, after, statistic),
            slack: match is_sweep && common > 0.0 && !row.is_category {
                true => self.slack(row, statistic, &[*before]),
                false => common,
            },
        };
        before.iter().zip(after).map(twins).collect()
    }
}

// Every column of pairs changes sign when a pair is swapped, and every column of two samples is
// blind to the labels. That makes the test exact for independent runs.
impl SingleColumns {
    fn add_pairs(
        &mut self,
        key: Key,
        summaries: &[Summary],
        mut pairs: Vec<Twins>,
        earlier: &Parting,
    ) {
        // A run lacks a derived metric when nothing in it varies, which is just where a jump back can land.
        if summaries.iter().any(Summary::is_derived) {
            Twins::fill(&mut pairs);
        }
        if let Some(scatter) = scatter(key, summaries) {
            let distances = |(place, pair): (usize, &Twins)| {
                let values = [scatter[place], scatter[self.split + place]];
                Twins {
                    values,
                    shift: if pair.shift == 0.0 { 0.0 } else { values[1] - values[0] },
                    ..*pair
                }
            };
            let distances = pairs.iter().enumerate().map(distances).collect();
            self.add_twins(Key { is_scatter: true, ..key }, distances, None, earlier);
        }
        if key.window == Window::WHOLE && key.statistic.is_main() {
            for corner in 0..self.corners.len() {
                let inside = self.corners[corner].iter().map(|&pair| pairs[pair]).collect();
                self.add_twins(key, inside, Some(corner), earlier);
            }
        }
        self.add_twins(key, pairs, None, earlier);
    }

    /// Adds the columns of all the pairs, or of those in one corner.
    fn add_twins(
        &mut self,
        key: Key,
        mut pairs: Vec<Twins>,
        corner: Option<usize>,
        earlier: &Parting,
    ) {
        let lean = discount(&mut pairs, earlier, key);
        let Some(halves) = &self.halves else {
            let shifts = pairs.iter().map(|pair| pair.shift);
            if !key.is_scatter {
                self.push(key, &self.spread(shifts.collect(), corner, 0.0), lean, f64::INFINITY);
            }
            // Ranks count a jump for no more than any other difference.
            let ranks = Twins::ranked(&pairs);
            let lean = if self.shares_seeds && Twins::jump_back(&pairs, &ranks) {
                Lean::Neither
            } else {
                lean
            };
            self.push(key, &self.spread(ranks, corner, 0.0), lean, f64::INFINITY);
            return;
        };
        let is_tolerated = lean != Lean::Either;
        let Readings { levels, crossings } =
            halves.read(&self.spread(pairs, corner, Twins::ABSENT), is_tolerated);
        self.push(key, &levels, lean, provable_score(&levels, 1, 0.0));
        // A crossing shows that twins moved, and not that they moved by more than a tolerance. Of
        // scatter, any large shift makes crossings both ways that would only drown its own.
        if !is_tolerated && !key.is_scatter {
            self.push(key, &crossings, lean, f64::INFINITY);
        }
    }

    /// The values of a corner's pairs in their places among all the pairs.
    fn spread<T: Copy>(&self, values: Vec<T>, corner: Option<usize>, outside: T) -> Vec<T> {
        let Some(corner) = corner else { return values };
        let mut all = vec![outside; self.split];
        self.corners[corner].iter().zip(values).for_each(|(&pair, value)| all[pair] = value);
        all
    }

    fn add_samples(&mut self, key: Key, row: &Row, summaries: &[Summary], slack: f64) {
        let mut present = summaries.iter().filter(|summary| summary.get(key.statistic).is_some());
        let Some(first) = present.next() else { return };
        if present.all(|summary| row.shift(first, summary, key.statistic) == 0.0) {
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
        self.push(key, &values, lean, f64::INFINITY);
        self.push(key, &midranks(&values), lean, f64::INFINITY);
    }

    fn push(&mut self, key: Key, column: &[f64], lean: Lean, most_score: f64) {
        let counts = match lean {
            Lean::Either => true,
            Lean::Neither => false,
            Lean::Towards(sign) => match column.split_at(column.len() - self.split) {
                ([], pairs) => sign * mean(pairs) > 0.0,
                (after, before) => sign * (mean(after) - mean(before)) > 0.0,
            },
        };
        self.evidence.push(key, column, if counts { most_score } else { 0.0 });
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
    if !key.statistic.is_main() {
        return None;
    }
    let present: Vec<f64> =
        summaries.iter().filter_map(|summary| summary.get(key.statistic)).collect();
    let centre = median(&present);
    let distance =
        |summary: &Summary| (summary.raw(key.statistic) - centre).abs().clamp(0.0, f64::MAX);
    Some(summaries.iter().map(distance).collect())
}
