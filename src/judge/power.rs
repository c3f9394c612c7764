//! How many runs it takes to see a change, for whoever must choose a number.

use statrs::distribution::{ContinuousCDF, Normal};

use super::settings::Judge;
use super::table::{Row, rows, typical_size};
use crate::capture::{Statistic, Window};
use crate::record::RunRecord;
use crate::stats::describe::standard_deviation;
use crate::verdict::Note;

/// The change that is asked about, as a share of a metric's mean absolute value.
const CHANGE: f64 = 0.05;
/// Fewer twins than this seldom prove even a large change.
const FEWEST: f64 = 30.0;
const MOST_LISTED: usize = 12;

impl Judge {
    /// The runs that catch a shift in each metric's whole-run mean four times in five, where twins
    /// are unrelated. The metrics that need the most come first.
    pub(crate) fn runs_needed(&self, runs: &[RunRecord]) -> Option<Note> {
        if self.is_exact || RunRecord::points(runs).len() != 1 {
            return None;
        }
        let rows = rows(&Vec::from_iter(runs), self);
        let columns: usize =
            rows.iter().map(|row| row.windows().count() * Statistic::ALL.len()).sum();
        let score = |chance: f64| -Normal::standard().inverse_cdf(chance);
        let needed = score(self.rate / (2 * columns) as f64);
        let need = |row: &Row| {
            let summaries = row.summaries(Window::WHOLE);
            let means = Vec::from_iter(summaries.iter().filter_map(|own| own.get(Statistic::Mean)));
            let shift =
                CHANGE * typical_size(&summaries, Statistic::Mean) / standard_deviation(&means);
            // In standard deviations, n runs see a shift of noise / sqrt(n) + jumps / n. The second
            // term allows for unseen jumps across the usual range, which is about four wide.
            let noise = (needed + score(0.2)) * std::f64::consts::SQRT_2;
            let jumps = 2.0 * needed * needed;
            let root = (noise + (noise * noise + 4.0 * shift * jumps).sqrt()) / (2.0 * shift);
            let count = (root * root / 10.0).ceil() * 10.0;
            (count < 1e12).then(|| (row.name.clone(), count.max(FEWEST) as u64))
        };
        let mut needs = Vec::from_iter(rows.iter().filter_map(need));
        needs.sort_by_key(|(_, runs)| std::cmp::Reverse(*runs));
        let listed = needs.iter().take(MOST_LISTED).map(|(name, runs)| format!("{name} {runs}"));
        let rest = needs.get(MOST_LISTED).map(|(_, runs)| format!("the rest at most {runs}"));
        let needs = Vec::from_iter(listed.chain(rest)).join(", ");
        (!needs.is_empty()).then_some(Note::RunsNeeded { percent: 100.0 * CHANGE, needs })
    }
}
