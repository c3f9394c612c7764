//! Comparing batches: the permutation test with a batch to a row, and an exact test of counts.

use super::comparison::Comparison;
use super::deep_effects::{self, DeepFinding};
use super::deep_part::{BatchPairs, SummaryPair};
use super::evidence::{Evidence, LISTED, provable_score};
use super::look::PATIENCE;
use super::unopposed::{is_repeated, is_unopposed};
use crate::capture::Window;
use crate::judge::budget::Budget;
use crate::judge::corners::corners;
use crate::judge::pairing::Pairing;
use crate::judge::settings::Judge;
use crate::judge::table::rows_with;
use crate::record::{Gauge, RunRecord};
use crate::stats::jumps::counts_p_value;
use crate::stats::max_t::Columns;
use crate::stats::tails::normal_above;
use crate::verdict::{Change, Reason};

/// The counts' share of the budget. They see a fault in too few batches for flipping those to show.
const COUNTS_SHARE: f64 = 0.2;

impl Judge {
    /// Compares the batches of `approved` single runs. `singles` pairs those with the new ones, and
    /// `earlier` is what they showed.
    pub(crate) fn look_deep(
        &self,
        batches: &BatchPairs,
        approved: &[RunRecord],
        (singles, earlier): (&Pairing, Comparison),
        mut budget: Budget,
        amber: f64,
    ) -> Comparison {
        let rows = rows_with(&Vec::from_iter(approved), self, &self.comparable(singles));
        let (summaries, made) = (batches.summaries(self, &rows), batches.made);
        let corners = corners(&Vec::from_iter(made.iter().map(|&batch| &approved[batch])));
        let in_corner =
            |corner: Vec<usize>| Vec::from_iter(corner.into_iter().map(|place| made[place]));
        // All the batches, each corner's, and then each point's.
        let mut parts =
            Vec::from_iter([made.to_vec()].into_iter().chain(corners.into_iter().map(in_corner)));
        let wide_parts = parts.len();
        let mut by_point = vec![Vec::new(); batches.layout.points.len()];
        made.iter().for_each(|&batch| by_point[batches.layout.point(batch)].push(batch));
        parts.extend(
            by_point.into_iter().filter(|point| !point.is_empty() && point.len() < made.len()),
        );

        let (counts_level, level) = (budget.take(COUNTS_SHARE).spend(), budget.spend());
        let evidence = gather(batches, &summaries, &parts[..wide_parts]);
        let (flipped, counted) = (evidence.test(level, PATIENCE), count(&summaries, &parts));
        let counts_p = counted.first().map_or(1.0, |(_, p_value)| *p_value);
        let p_value =
            self.corrected(flipped.p_value, level).min(self.corrected(counts_p, counts_level));
        // Both tests are amber at the same multiple of their own level.
        let is_within =
            |times: f64| flipped.p_value <= times * level || counts_p <= times * counts_level;
        let reason = match () {
            () if is_within(1.0) => Reason::Changed,
            () if is_within(amber / (level + counts_level)) => Reason::Suggestive,
            () => Reason::SameBehaviour,
        };
        let stands = |change: &Change| {
            let is_it = |own: &&SummaryPair| {
                own.metric.name == change.metric
                    && own
                        .metric
                        .summary(change.window, change.statistic)
                        .is_some_and(|kept| std::ptr::eq(kept, own.after))
            };
            summaries.iter().find(is_it).is_some_and(|summary| {
                let gauge = if change.is_scatter { Gauge::Scatter } else { Gauge::Level };
                let sum = |gauge| summary.differences(made, gauge).into_iter();
                // A summary that never varied has no level, and shows a change in its far counts alone.
                let far = sum(Gauge::FarAbove)
                    .zip(sum(Gauge::FarBelow))
                    .map(|(above, below)| above - below);
                let far = far.map(|far| if change.is_scatter { 0.0 } else { far });
                let sums = Vec::from_iter(sum(gauge).zip(far).map(|(level, far)| level + far));
                let size = summary.typical_size(made);
                is_unopposed(change, size, &sums, earlier.differing.hits)
                    || is_repeated(change, size, &sums, batches.after.size)
            })
        };
        if reason != Reason::Changed && earlier.changes.iter().any(stands) {
            return Comparison { reason: Reason::Unproved, ..earlier };
        }
        let mut comparison = match reason {
            Reason::SameBehaviour => Comparison {
                sensitivity: deep_effects::sensitivity(
                    &summaries,
                    made,
                    level,
                    evidence.keys.len(),
                ),
                ..Comparison::plain(reason)
            },
            _ => {
                let mut found = [flipped.leading, counted].concat();
                found.sort_by(|a, b| a.1.total_cmp(&b.1));
                found.truncate(found.partition_point(|(_, p_value)| *p_value <= LISTED).max(1));
                deep_effects::describe(self, reason, &found, (&summaries, &parts), singles)
            }
        };
        (comparison.p_value, comparison.differing) = (Some(p_value), earlier.differing);
        Comparison { is_of_all_twins: true, ..comparison }
    }
}

/// The parts that a summary is tested in, after the whole.
fn is_tested_in_parts(summary: &SummaryPair) -> bool {
    summary.after.window == Window::WHOLE && summary.after.statistic.is_main()
}

/// A column for each gauge that differs.
fn gather(
    batches: &BatchPairs,
    summaries: &[SummaryPair],
    parts: &[Vec<usize>],
) -> Evidence<DeepFinding> {
    let (made, size) = (batches.made, batches.after.size);
    let mut evidence = Evidence::new(Columns::paired(made.len()));
    for (index, summary) in summaries.iter().enumerate() {
        for (place, part) in
            parts.iter().enumerate().take(if is_tested_in_parts(summary) { usize::MAX } else { 1 })
        {
            let past_tolerance = summary.score_past_tolerance(part);
            for gauge in
                [Gauge::Level, Gauge::Upper, Gauge::Scatter, Gauge::FarBelow, Gauge::FarAbove]
            {
                let differences = summary.differences(part, gauge);
                if differences.iter().all(|&difference| difference == 0.0) {
                    continue;
                }
                let provable =
                    |more| provable_score(&differences, size, summary.forgiven(part, gauge, more));
                let most_score = match gauge {
                    Gauge::Level => provable(0.0).min(past_tolerance),
                    Gauge::Scatter => provable(summary.tolerated(part)),
                    // With no change, a difference of counts is exactly as likely as its opposite.
                    Gauge::Upper
                        if differences.iter().sum::<f64>().abs()
                            <= summary.forgiven(part, gauge, 0.0) =>
                    {
                        0.0
                    }
                    _ => past_tolerance,
                };
                let mut inside = part.iter().zip(differences).peekable();
                let of_batch =
                    |batch| inside.next_if(|(own, _)| *own == batch).map_or(0.0, |(_, own)| own);
                let finding = DeepFinding { summary: index, part: place, gauge };
                evidence.push(finding, &Vec::from_iter(made.iter().map(of_batch)), most_score);
            }
        }
    }
    evidence
}

/// The counts that stand out, in all the batches or in a part, each with its p-value corrected for
/// the number of them (Bonferroni). The strongest comes first.
fn count(summaries: &[SummaryPair], parts: &[Vec<usize>]) -> Vec<(DeepFinding, f64)> {
    // The whole has half of the level, unless there are no other parts.
    let (mut tests, mut found) = ([0.0; 2], Vec::new());
    for (index, summary) in summaries.iter().enumerate() {
        let (window, statistic) = (summary.after.window, summary.after.statistic);
        let is_counted =
            |gauge: &Gauge| gauge.is_outside() && gauge.is_kept(window, statistic, parts.len() > 1);
        for (place, part) in
            parts.iter().enumerate().take(if window == Window::WHOLE { usize::MAX } else { 1 })
        {
            for gauge in Gauge::ALL.into_iter().filter(is_counted) {
                tests[place.min(1)] += 1.0;
                let [before, after] = summary.totals(part, gauge);
                // Anything within three standard errors is far from significant.
                if (after - before) * (after - before) > 9.0 * (before + after) {
                    let least = normal_above(summary.score_past_tolerance(part));
                    let finding = DeepFinding { summary: index, part: place, gauge };
                    found.push((finding, counts_p_value(before, after).max(least)));
                }
            }
        }
    }
    let families = parts.len().min(2) as f64;
    found
        .iter_mut()
        .for_each(|(finding, p_value)| *p_value *= families * tests[finding.part.min(1)]);
    found.retain(|(_, p_value)| *p_value < 1.0);
    found.sort_by(|a, b| a.1.total_cmp(&b.1));
    found
}
