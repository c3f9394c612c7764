//! Putting a comparison of batches into numbers.

use std::collections::HashMap;

use super::comparison::Comparison;
use super::deep_part::{PlainMeans, SummaryPair};
use super::effects::{
    FOUR_IN_FIVE, clearest_run, first_seen, is_about_length, one_per_metric, prominence,
};
use super::sides::t_above;
use crate::capture::{Statistic, Window};
use crate::judge::pairing::Pairing;
use crate::judge::settings::Judge;
use crate::record::{Gauge, RUN_LENGTH};
use crate::stats::Interval;
use crate::stats::describe::standard_error;
use crate::verdict::{Change, Measure, Note, Reason, Sensitivity};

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
    let rows = judge.rows(singles);
    let row_of = |name: &str| rows.iter().find(|row| &*row.name == name);
    let length = summaries.iter().position(|own| &*own.metric.name == RUN_LENGTH);
    let to_length = |&(finding, p_value): &(DeepFinding, f64)| {
        let SummaryPair { metric, after, .. } = summaries[finding.summary];
        let is_whole_count = |(other, _): &(DeepFinding, f64)| {
            let other = &summaries[other.summary];
            other.metric.name == metric.name
                && (other.after.window, other.after.statistic) == (Window::WHOLE, Statistic::Count)
        };
        let is_length = after.statistic == Statistic::Count
            && !found.iter().any(is_whole_count)
            && row_of(&metric.name)
                .is_some_and(|row| is_about_length(row, singles, after.statistic, after.window));
        let other = length.filter(|_| is_length).map(|summary| DeepFinding {
            summary,
            gauge: Gauge::Level,
            ..finding
        });
        (other.unwrap_or(finding), p_value)
    };
    let found = &Vec::from_iter(found.iter().map(to_length));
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
        let change = Some(measure(summary, part, gauge, p_value)).filter(Change::is_sure);
        let change = change.unwrap_or_else(|| measure_gauge(summary, part, finding.gauge, p_value));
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
        let single = row_of(&change.metric).map(|row| clearest_run(row, singles, change));
        comparison.clearest_run =
            summary.after.far_run.clone().filter(|_| is_far && after > before).or(single);
    }
    comparison.changes = best.into_iter().map(|(change, _)| change).collect();
    comparison
}

/// The change that a gauge points to, in the plain mean where it is about one.
fn measure(summary: &SummaryPair, part: &[usize], gauge: Gauge, p_value: f64) -> Change {
    let (plain, read) = (summary.means(part), readings(summary, part, gauge));
    let ratio = (plain.after - plain.before) / (read.after - read.before);
    match gauge {
        // Twins pin the shift down as well as they do that of the level.
        Gauge::Level if ratio > 0.0 && ratio.is_finite() => {
            change(summary, part, PlainMeans { error: read.error * ratio, ..plain }, p_value)
        }
        // A few extreme runs may have turned the plain mean the other way.
        Gauge::Level | Gauge::Scatter => measure_gauge(summary, part, gauge, p_value),
        _ => change(summary, part, plain, p_value),
    }
}

/// The change in the gauge itself: in the metric's own units, or as a share of the runs.
fn measure_gauge(summary: &SummaryPair, part: &[usize], gauge: Gauge, p_value: f64) -> Change {
    let width = summary.of_ranges(part, |range| range.width());
    let (origin, unit, measure) = match gauge {
        Gauge::Level => (
            summary.of_ranges(part, |range| range.low.midpoint(range.high)),
            width,
            Measure::ClippedMean,
        ),
        Gauge::Scatter => (0.0, width / 2.0, Measure::Mean),
        Gauge::Upper | Gauge::Above | Gauge::FarAbove => (0.0, 1.0, Measure::ShareHigh),
        Gauge::Below | Gauge::FarBelow => (0.0, 1.0, Measure::ShareLow),
    };
    let PlainMeans { before, after, error } = readings(summary, part, gauge);
    let means = PlainMeans {
        before: origin + unit * before,
        after: origin + unit * after,
        error: unit * error,
    };
    Change { measure, is_scatter: gauge == Gauge::Scatter, ..change(summary, part, means, p_value) }
}

/// A gauge's mean readings.
fn readings(summary: &SummaryPair, part: &[usize], gauge: Gauge) -> PlainMeans {
    let (runs, totals) = (summary.runs(part), summary.totals(part, gauge));
    let between_batches = standard_error(&summary.differences(part, gauge)) * part.len() as f64;
    // One batch may hold all of a count, and then the spread of batches says little.
    let error = if gauge.is_outside() { (totals[0] + totals[1]).sqrt() } else { between_batches };
    PlainMeans { before: totals[0] / runs, after: totals[1] / runs, error: error / runs }
}

fn change(summary: &SummaryPair, part: &[usize], means: PlainMeans, p_value: f64) -> Change {
    let PlainMeans { before, after, error } = means;
    let reach = error * t_above(0.025, (part.len() as f64 - 1.0).max(30.0));
    let change = Change {
        metric: summary.metric.name.clone(),
        statistic: summary.after.statistic,
        window: summary.after.window,
        is_scatter: false,
        measure: Measure::Mean,
        before,
        after,
        interval: Interval { low: after - before - reach, high: after - before + reach },
        p_value,
    };
    let may_be_negative =
        before.min(after) < 0.0 || summary.after.ranges.iter().any(|range| range.low < 0.0);
    if may_be_negative { change } else { change.never_negative() }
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
