//! Did the behaviour change? One permutation test over every metric, statistic and window.

use super::corners::corners;
use super::rare::is_rare_change;
use super::table::{Row, mean_of_present, rows};
use super::twins::{Lean, Twins, forgiven};
use super::{Change, Count, Judge, Pairing, Reason, Sensitivity, Verdict, effects};
use crate::Error;
use crate::capture::{Statistic, Summary, Window};
use crate::error::require;
use crate::sim::RunId;
use crate::stats::describe::{mean, median, midranks};
use crate::stats::max_t::Columns;

/// One look at the data, with its part of the false-alarm budget.
#[derive(Clone, Copy)]
pub(crate) struct Look {
    share: f64,
    /// An early look only has to tell red from not yet, which takes far fewer relabellings.
    is_early: bool,
}

impl Look {
    pub fn early(share: f64) -> Self {
        Self { share, is_early: true }
    }

    pub fn last(share: f64) -> Self {
        Self { share, is_early: false }
    }
}

/// What one look found.
pub(crate) struct Comparison {
    pub reason: Reason,
    /// Corrected for the look's share of the budget.
    pub p_value: Option<f64>,
    pub raw_p_value: f64,
    pub changes: Vec<Change>,
    pub first_seen: Option<Window>,
    pub clearest_run: Option<RunId>,
    pub sensitivity: Vec<Sensitivity>,
    /// Whether the leading change rests on twins that still move together.
    pub is_coupled: bool,
    /// The new runs that are not identical to their twins, out of those compared.
    pub differing: Count,
    /// Whether the changes' numbers take in identical twins too.
    is_of_all_twins: bool,
}

impl Comparison {
    pub(super) fn plain(reason: Reason) -> Self {
        let (p_value, changes, first_seen, clearest_run, sensitivity) = Default::default();
        Self {
            reason,
            p_value,
            raw_p_value: 1.0,
            changes,
            first_seen,
            clearest_run,
            sensitivity,
            is_coupled: false,
            differing: Count::default(),
            is_of_all_twins: false,
        }
    }

    pub fn enter(self, verdict: &mut Verdict) {
        verdict.escalate(self.reason);
        verdict.p_value = self.p_value;
        let Count { hits, of } = self.differing;
        if 0 < hits && hits < of && (!self.changes.is_empty() || 2 * hits <= of) {
            let is_partial = !self.changes.is_empty() && !self.is_of_all_twins;
            let scope = if is_partial { "; the numbers are of those that differ" } else { "" };
            verdict.notes.push(format!(
                "{hits} of {of} runs differ from their twins, and the rest are identical{scope}"
            ));
        }
        verdict.changes = self.changes;
        verdict.first_seen = self.first_seen;
        verdict.sensitivity = self.sensitivity;
        verdict.clearest_run = verdict.clearest_run.take().or(self.clearest_run);
    }
}

/// What a column of the test is about.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key {
    pub row: usize,
    pub window: Window,
    pub statistic: Statistic,
    pub is_scatter: bool,
}

/// The columns of the test, as they are gathered.
struct Evidence {
    columns: Columns,
    keys: Vec<Key>,
    /// How many runs are approved. They come first in each row.
    split: usize,
    corners: Vec<Vec<usize>>,
}

impl Judge {
    /// Refuses a comparison that could not reach `level`, whatever the runs showed.
    pub(crate) fn require_enough(&self, pairing: &Pairing, level: f64) -> Result<(), Error> {
        let (before, after) = (pairing.before.len(), pairing.after.len());
        if pairing.is_paired {
            return self.require_pairs(after, level);
        }
        require!(
            !self.is_exact,
            "a deterministic model is compared run by run, and these runs have no twins"
        );
        require!(
            Columns::unpaired(after, before).least_p_value() <= level,
            "{after} new runs against {before} approved ones are too few to ever turn red at a \
             false-alarm rate of {}; make more runs, or raise the rate",
            self.rate
        );
        Ok(())
    }

    pub(crate) fn require_pairs(&self, pairs: usize, level: f64) -> Result<(), Error> {
        let needed = self.least_pairs(level);
        require!(
            pairs >= needed,
            "{pairs} runs that can be paired with approved ones are too few to ever turn red at a \
             false-alarm rate of {}; it takes {needed}, or a higher rate",
            self.rate
        );
        Ok(())
    }

    pub(crate) fn least_pairs(&self, level: f64) -> usize {
        (1..)
            .find(|&pairs| self.is_exact || Columns::paired(pairs).least_p_value() <= level)
            .unwrap_or(1)
    }

    pub(crate) fn look(&self, all: &Pairing, look: Look) -> Comparison {
        let pairing = all.differing();
        let differing = Count { hits: pairing.after.len(), of: all.after.len() };
        Comparison { differing, ..self.test(all, &pairing, look) }
    }

    pub(super) fn rows<'a>(&self, pairing: &Pairing<'a>) -> Vec<Row<'a>> {
        rows(&[&pairing.before[..], &pairing.after[..]].concat(), &self.ignored)
    }

    fn test(&self, all: &Pairing, differing: &Pairing, look: Look) -> Comparison {
        if differing.after.is_empty() {
            return Comparison::plain(Reason::Identical);
        }
        if self.is_exact {
            return effects::exact(self, differing);
        }
        // Identical twins are no evidence of a change, but they are part of a mean that is tolerated.
        let is_of_all_twins = !self.tolerances.is_empty();
        let pairing = if is_of_all_twins { all } else { differing };
        let rows = self.rows(pairing);
        let Evidence { columns, keys, .. } = self.gather(&rows, pairing);
        let level = self.level() * look.share;
        let (most, enough) = if look.is_early { (1.0 / level, 1) } else { (4.0 / level, 12) };
        let result = columns.test((most.ceil() as usize).max(1000), enough);

        let explain = |reason| Comparison {
            is_of_all_twins,
            ..effects::explain(reason, &rows, pairing, &keys, &result)
        };
        let mut comparison = match result.p_value {
            p if p <= level => explain(Reason::Changed),
            _ if look.is_early => Comparison::plain(Reason::SameBehaviour),
            p if p <= self.amber_level() => explain(Reason::Suggestive),
            _ if is_rare_change(self, all, differing) => {
                let mut exact = effects::exact(self, differing);
                // No one column stands out, so none is surer than the test as a whole.
                exact.changes.iter_mut().for_each(|change| change.p_value = result.p_value);
                let is_changed = exact.reason == Reason::Changed;
                Comparison {
                    reason: if is_changed { Reason::FewDiffer } else { exact.reason },
                    ..exact
                }
            }
            _ => Comparison {
                sensitivity: effects::sensitivity(self, all, level / keys.len().max(1) as f64),
                ..Comparison::plain(Reason::SameBehaviour)
            },
        };
        comparison.raw_p_value = result.p_value;
        comparison.p_value = Some((result.p_value * self.rate / level).min(1.0));
        comparison
    }

    fn gather(&self, rows: &[Row], pairing: &Pairing) -> Evidence {
        let split = pairing.before.len();
        let columns = match pairing.is_paired {
            true => Columns::paired(split),
            false => Columns::unpaired(pairing.after.len(), split),
        };
        let mut evidence = Evidence { columns, keys: Vec::new(), split, corners: corners(pairing) };
        for (index, row) in rows.iter().enumerate() {
            for window in row.windows() {
                let summaries = row.summaries(window);
                // A fault must not widen its own tolerance. A share is bounded, and may be new.
                let yardstick = if row.is_category { &summaries } else { &summaries[..split] };
                for statistic in Statistic::ALL {
                    let slack = self.slack(row, statistic, yardstick);
                    let key = Key { row: index, window, statistic, is_scatter: false };
                    match pairing.is_paired {
                        true => evidence.add_pairs(key, &summaries, slack),
                        false => evidence.add_samples(key, &summaries, slack),
                    }
                }
            }
        }
        evidence
    }
}

// Every column of pairs changes sign when a pair is swapped, and every column of two samples is
// blind to the labels. That alone makes the test exact.
impl Evidence {
    fn add_pairs(&mut self, key: Key, summaries: &[Summary], slack: f64) {
        let (before, after) = summaries.split_at(self.split);
        let twins = |(before, after): (&Summary, &Summary)| Twins {
            values: [before, after].map(|summary| summary.raw(key.statistic)),
            shift: after.shift_from(before, key.statistic),
        };
        let mut pairs: Vec<Twins> = before.iter().zip(after).map(twins).collect();
        if pairs.iter().all(|pair| pair.shift == 0.0) {
            return;
        }
        if let Some(scatter) = scatter(key, summaries) {
            let distances = |(place, pair): (usize, &Twins)| {
                let values = [scatter[place], scatter[self.split + place]];
                Twins { values, shift: if pair.shift == 0.0 { 0.0 } else { values[1] - values[0] } }
            };
            let mut distances: Vec<Twins> = pairs.iter().enumerate().map(distances).collect();
            let lean = Twins::forgive(&mut distances, slack);
            self.push(Key { is_scatter: true, ..key }, &Twins::ranked(&distances), lean);
        }
        if key.window == Window::WHOLE
            && matches!(key.statistic, Statistic::Mean | Statistic::Count)
        {
            self.add_corners(key, &pairs, slack);
        }
        let lean = Twins::forgive(&mut pairs, slack);
        self.push(key, &Vec::from_iter(pairs.iter().map(|pair| pair.shift)), lean);
        self.push(key, &Twins::ranked(&pairs), lean);
    }

    fn add_corners(&mut self, key: Key, pairs: &[Twins], slack: f64) {
        for index in 0..self.corners.len() {
            let mut inside: Vec<Twins> =
                self.corners[index].iter().map(|&pair| pairs[pair]).collect();
            let lean = Twins::forgive(&mut inside, slack);
            let mut column = vec![0.0; pairs.len()];
            self.corners[index]
                .iter()
                .zip(Twins::ranked(&inside))
                .for_each(|(&pair, rank)| column[pair] = rank);
            self.push(key, &column, lean);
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
