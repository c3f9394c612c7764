//! Putting a comparison of batches into numbers.

use std::collections::HashMap;

use super::comparison::Comparison;
use super::deep_part::{PlainMeans, SummaryPair};
use super::effects::{FOUR_IN_FIVE, clearest_run, first_seen, one_per_metric, prominence, t_above};
use crate::capture::{Statistic, Window};
use crate::judge::pairing::Pairing;
use crate::judge::settings::Judge;
use crate::record::{Gauge, RUN_LENGTH};
use crate::stats::Interval;
use crate::stats::describe::standard_error;
use crate::verdict::{Change, Note, Reason, Sensitivity};

/// About this share of runs lie inside the usual range, where a small shift moves their level.
const INSIDE: f64 = 0.9;

/// One gauge of one summary, in one part of the batches. Part 0 is all of them.
#[derive(Clone, Copy)]
pub(super) struct DeepFinding {
    pub summary: usize,
    pub part: usize,
    pub gauge: Gauge,
}

/// One change for each metric that was `found`, where those come with their p-values, the strongest first.
pub(super) fn describe(
    judge: &Judge,
    reason: Reason,
    found: &[(DeepFinding, f64)],
    (summaries, parts): (&[SummaryPair], &[Vec<usize>]),
    singles: &Pairing,
) -> Comparison {
    let name = |finding: &DeepFinding| &summaries[finding.summary].metric.name;
    // A metric is shown over the whole sweep if it moved there, and else where it moved most surely.
    let mut shown_part = HashMap::new();
    for (finding, _) in found {
        let part = shown_part.entry(name(finding)).or_insert(finding.part);
        *part = if finding.part == 0 { 0 } else { *part };
    }
    let shown = found.iter().filter(|(finding, _)| shown_part[name(finding)] == finding.part);
    let has_far_runs = |own: &DeepFinding| {
        found.iter().any(|(other, _)| {
            (other.summary, other.part) == (own.summary, own.part) && other.gauge.is_outside()
        })
    };
    let best = one_per_metric(shown.map(|&(finding, p_value)| {
        let (summary, part) = (&summaries[finding.summary], &parts[finding.part]);
        // Levels are clipped, so they would understate the error of a mean that far runs have moved.
        let gauge = match finding.gauge {
            Gauge::Level | Gauge::Upper if has_far_runs(&finding) => Gauge::FarAbove,
            Gauge::Upper => Gauge::Level,
            gauge => gauge,
        };
        let change = measure(summary, part, gauge, p_value);
        (prominence(&change, summary.typical_size(part)), change, finding)
    }));

    let mut comparison = Comparison::plain(reason);
    comparison.first_seen =
        first_seen(found.iter().map(|(own, _)| summaries[own.summary].after.window));
    if let Some((change, leading)) = best.first() {
        let (summary, part) = (&summaries[leading.summary], &parts[leading.part]);
        let far = [Gauge::FarBelow, Gauge::FarAbove].map(|gauge| summary.totals(part, gauge));
        let [before, after] = [0, 1].map(|side| (far[0][side] + far[1][side]) as usize);
        let (runs, is_far) = (summary.runs(part) as usize, has_far_runs(leading));
        if is_far && after < runs {
            comparison.notes.push(Note::FarRuns {
                metric: change.metric.clone(),
                before,
                after,
                runs,
            });
        }
        if leading.part > 0 {
            comparison.notes.push(Note::InPart(summary.point_of(part[0]).clone()));
        }
        let rows = judge.rows(singles);
        let single = rows
            .iter()
            .find(|row| row.name == change.metric)
            .map(|row| clearest_run(row, singles, change));
        comparison.clearest_run =
            summary.after.far_run.clone().filter(|_| is_far && after > before).or(single);
    }
    comparison.changes = best.into_iter().map(|(change, _)| change).collect();
    comparison
}

/// The change that a gauge shows, in the metric's own units.
fn measure(summary: &SummaryPair, part: &[usize], gauge: Gauge, p_value: f64) -> Change {
    let plain = summary.means(part);
    let (runs, width) = (summary.runs(part), summary.of_ranges(part, |range| range.width()));
    let [then, now] = summary.totals(part, gauge).map(|total| total / runs);
    let error = standard_error(&summary.differences(part, gauge)) * part.len() as f64 / runs;
    let PlainMeans { before, after, error } = match gauge {
        Gauge::Scatter => PlainMeans {
            before: then * width / 2.0,
            after: now * width / 2.0,
            error: error * width / 2.0,
        },
        // Twins pin the shift down as well as they do that of the level.
        Gauge::Level if (plain.after - plain.before) * (now - then) > 0.0 => {
            PlainMeans { error: error * (plain.after - plain.before) / (now - then), ..plain }
        }
        // A few extreme runs have turned the plain mean the other way.
        Gauge::Level => {
            let middle = summary.of_ranges(part, |range| range.low.midpoint(range.high));
            PlainMeans {
                before: middle + then * width,
                after: middle + now * width,
                error: error * width,
            }
        }
        _ => plain,
    };
    let reach = error * t_above(0.025, (part.len() as f64 - 1.0).max(30.0));
    Change {
        metric: summary.metric.name.clone(),
        statistic: summary.after.statistic,
        window: summary.after.window,
        is_scatter: gauge == Gauge::Scatter,
        before,
        after,
        interval: Interval { low: after - before - reach, high: after - before + reach },
        p_value,
    }
}

/// The shift in each metric's whole-run mean that its level alone would show four times in five,
/// in a test of so many columns.
pub(super) fn sensitivity(
    summaries: &[SummaryPair],
    all: &[usize],
    level: f64,
    columns: usize,
) -> Vec<Sensitivity> {
    let freedom = (all.len() as f64 - 1.0).max(1.0);
    let needed = t_above(level / (2 * columns.max(1)) as f64, freedom);
    let is_whole_mean = |own: &&SummaryPair| {
        (own.after.window, own.after.statistic) == (Window::WHOLE, Statistic::Mean)
            && &*own.metric.name != RUN_LENGTH
            && !own.metric.is_derived()
    };
    let of_summary = |summary: &SummaryPair| {
        let error = standard_error(&summary.differences(all, Gauge::Level)) * all.len() as f64;
        // The noise, and the unseen jumps, in widths of the usual range.
        let total = (needed + FOUR_IN_FIVE) * error + needed * needed / 2.0;
        let width = summary.of_ranges(all, |range| range.width());
        let least = total / summary.runs(all) * width / INSIDE
            + summary.of_ranges(all, |range| range.slack);
        let shift = match summary.tolerated(all) {
            0.0 => least,
            tolerated => tolerated + least.max((needed + FOUR_IN_FIVE) * summary.means(all).error),
        };
        Sensitivity { metric: summary.metric.name.clone(), shift, size: summary.typical_size(all) }
    };
    summaries.iter().filter(is_whole_mean).map(of_summary).collect()
}
