//! Every metric by name, with its state, and with plots as far as the page has room.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;

use super::course::Course;
use super::histogram::Histogram;
use super::limits::note_cut;
use super::runs::Shown;
use super::sides::{PlotSides, RunReading};
use crate::capture::{Metric, Statistic, Window, sources_of};
use crate::record::{RunRecord, metrics_by_name};
use crate::report::Report;
use crate::report::escape::brief;
use crate::report::flags::Flags;
use crate::verdict::{Change, Reason, Verdict};

/// Plots are added until they fill this much of the page.
const MOST_BYTES: usize = 1_700_000;
/// Later metrics have lines for the listed runs alone.
const MOST_WITH_SAMPLE: usize = 24;

#[derive(Serialize)]
pub(super) struct MetricEntry {
    name: String,
    /// `None` without a baseline.
    state: Option<MetricState>,
    /// The size of the change, if it moved.
    moved: Option<String>,
    /// Whether it moved, or makes a flagged run odd.
    is_telling: bool,
    /// The first and last step of the window in which it moved most clearly.
    window: Window,
    /// The step at which the verdict says that it starts to differ, and that in words.
    onset: Option<(u64, String)>,
    #[serde(flatten)]
    plots: Option<MetricPlots>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum MetricState {
    Moved,
    /// Derived from a metric that moved. A verdict does not repeat such a change.
    #[serde(rename = "source moved")]
    SourceMoved,
    /// Compared, and no change was found.
    Unchanged,
    /// The same in every pair of twins.
    Identical,
    #[serde(rename = "not compared")]
    NotCompared,
}

#[derive(Serialize)]
struct MetricPlots {
    /// The telling statistic over time, if `course` is of another.
    telling_course: Option<Course>,
    course: Option<Course>,
    /// Its marks are the listed runs.
    histogram: Histogram,
    /// Each run less its twin, in the metric's units, and the same for each listed run.
    shifts: Vec<f64>,
    listed_shifts: Vec<Option<f64>>,
}

/// The cause and the metrics that moved come first, in the verdict's order, then those that make a
/// run odd.
pub(super) fn entries(
    report: &Report,
    flags: &Flags,
    sides: &PlotSides,
    shown: &[Shown],
    left_out: &mut Vec<String>,
) -> Vec<MetricEntry> {
    let verdict = report.verdict;
    let approved = report.baseline.map_or(&[][..], |baseline| &baseline.runs);
    let metrics = [&verdict.runs[..], approved].map(examples_in);
    let [new, old] =
        metrics.each_ref().map(|all| HashSet::<_>::from_iter(all.iter().map(|m| m.source())));
    let changes: HashMap<_, _> = verdict.changes.iter().rev().map(|c| (&*c.metric, c)).collect();
    let cause = verdict.origin.iter().filter_map(|origin| origin.cause.as_deref());
    let cause = cause.filter(|name| !changes.contains_key(name)).map(|name| (name, None));
    let moved = verdict.changes.iter().map(|c| (&*c.metric, Some((c.statistic, c.window))));
    let moved = cause.chain(moved);
    let oddities = verdict.telling_suspects().into_iter().take(3).flat_map(|s| &s.oddities);
    let odd = oddities.map(|o| (&*o.metric, Some((o.statistic, o.window))));
    let examples: HashMap<&str, &Metric> =
        metrics.iter().flatten().map(|&m| (&*m.name, m)).collect();
    let mut wanted = Vec::from_iter(
        moved.chain(odd).chain(metrics.iter().flatten().map(|own| (&*own.name, None))),
    );
    let mut seen = HashSet::new();
    wanted.retain(|(name, _)| seen.insert(*name));

    // The verdict names identical metrics only if others differ, and never derived ones.
    let mut identical = identical_metrics(&sides.twins);
    identical.extend(verdict.origin.iter().flat_map(|origin| origin.identical.clone()));
    let was_judged = verdict.p_value.is_some()
        || !changes.is_empty()
        || matches!(verdict.reason, Reason::Identical | Reason::SameBehaviour);
    let is_derived = |name: &str| examples.get(name).is_some_and(|own| own.is_derived());
    let sources = |name| if is_derived(name) { sources_of(name) } else { Vec::new() };
    let is_compared = |name| {
        let is_shared = |own: &&Metric| [&old, &new].iter().all(|all| all.contains(own.source()));
        let is_free =
            |own: &&str| flags.judge.ignores(own) || flags.judge.tolerance_of(own).is_some();
        let is_left_alone = flags.judge.ignores(name) || sources(name).iter().any(is_free);
        was_judged && !is_left_alone && examples.get(name).is_some_and(is_shared)
    };
    wanted.sort_by_key(|(name, telling)| telling.is_none() && is_derived(name));
    let listed = shown.iter().filter(|run| run.details.is_some()).count();
    let mut bytes = 0;
    let entry = |(place, (name, telling)): (usize, (_, Option<(Statistic, Window)>))| {
        let change = changes.get(name).copied();
        let state = match change {
            Some(_) => MetricState::Moved,
            None if identical.contains(name) => MetricState::Identical,
            None if sources(name).iter().any(|own| changes.contains_key(own)) => {
                MetricState::SourceMoved
            }
            None if is_compared(name) => MetricState::Unchanged,
            None => MetricState::NotCompared,
        };
        let plots = (bytes < MOST_BYTES).then(|| {
            let shown = if place < MOST_WITH_SAMPLE { shown } else { &shown[..listed] };
            let is_category = examples.get(name).is_some_and(|metric| metric.is_category());
            plots(report, sides, shown, (name, is_category), telling, change)
        });
        bytes += serde_json::to_vec(&plots).map_or(0, |text| text.len());
        MetricEntry {
            name: brief(name),
            state: (report.baseline.is_some() || change.is_some()).then_some(state),
            moved: change.map(|change| verdict.wording().change_cells(change)[3].clone()),
            is_telling: telling.is_some(),
            window: telling.map_or(Window::WHOLE, |(_, window)| window),
            onset: onset(verdict, name),
            plots,
        }
    };
    let all = Vec::from_iter(wanted.into_iter().enumerate().map(entry));
    let plotted = all.iter().filter(|entry| entry.plots.is_some()).count();
    note_cut(left_out, plotted, all.len(), "metrics have plots, the telling ones first");
    all
}

/// A metric of each name that the runs have, in order of first appearance.
fn examples_in(runs: &[RunRecord]) -> Vec<&Metric> {
    // Most runs have the names of the one before, which is quicker to see than to look them up.
    let is_alike = |a: &RunRecord, b: &RunRecord| {
        a.all_metrics().map(|own| &own.name).eq(b.all_metrics().map(|own| &own.name))
    };
    let mut seen = HashSet::new();
    let all = runs.chunk_by(is_alike).flat_map(|alike| alike[0].all_metrics());
    all.filter(|metric| seen.insert(&metric.name)).collect()
}

fn onset(verdict: &Verdict, name: &str) -> Option<(u64, String)> {
    let (origin, wording) = (verdict.origin.as_ref()?, verdict.wording());
    let departure = origin.departure.as_ref().filter(|own| &*own.metric == name);
    let is_first = origin.first_to_differ.iter().any(|own| &**own == name);
    let (step, words) = match (origin.step.filter(|_| is_first), departure) {
        (Some(step), _) => (step, "twins first differ in"),
        (None, Some(own)) if own.is_estimate => (own.first_step, "departs from about"),
        (None, own) => (own?.first_step, "departs from"),
    };
    Some((step, format!("{words} {}", wording.step(step))))
}

/// The metrics that are the same, up to rounding, in the two runs of every pair.
fn identical_metrics(twins: &[[&RunRecord; 2]]) -> HashSet<Arc<str>> {
    let is_alike = |pair: &[Option<&Metric>]| match pair {
        [Some(before), Some(after)] => {
            after.has_same_values(before, false)
                && before.windows().chain(after.windows()).all(|window| {
                    let (before, after) = (before.summary(window), after.summary(window));
                    Statistic::ALL.iter().all(|&each| {
                        before.get(each).is_some() == after.get(each).is_some()
                            && after.shift_from(before, each) == 0.0
                    })
                })
        }
        _ => pair.iter().all(Option::is_none),
    };
    let all = metrics_by_name(twins.as_flattened()).into_iter();
    all.filter(|(_, runs)| runs.chunks(2).all(is_alike)).map(|(name, _)| name).collect()
}

fn plots(
    report: &Report,
    sides: &PlotSides,
    shown: &[Shown],
    (metric, is_category): (&str, bool),
    telling: Option<(Statistic, Window)>,
    change: Option<&Change>,
) -> MetricPlots {
    let has_mean = |run: &&RunRecord| run.get(metric, Statistic::Mean).is_some();
    let is_measured = sides.runs.iter().flatten().any(has_mean);
    let usual = if is_measured { Statistic::Mean } else { Statistic::Count };
    let (statistic, window) = telling.unwrap_or((usual, Window::WHOLE));
    let reading = RunReading { metric, statistic, window };
    let traced =
        RunReading { statistic: if is_category { Statistic::Count } else { usual }, ..reading };
    // A trend is a slope of the traces, and a category's share goes with its count.
    let is_traced = [usual, traced.statistic, Statistic::Trend].contains(&statistic);
    let by_window = |reading| Course::by_window(sides, shown, reading);

    let listed = shown.iter().filter(|run| run.details.is_some());
    let listed = Vec::from_iter(listed.map(|run| &report.verdict.runs[run.place]));
    let marks = Vec::from_iter(listed.iter().map(|run| reading.of(run)));
    // Runs that have become more or less alike have not shifted one way.
    let change = change.filter(|change| !change.is_scatter);
    let shift = |[before, after]: &[&RunRecord; 2]| {
        let shift = change.and_then(|_| Some(reading.of(after)? - reading.of(before)?))?;
        Some(shift).filter(|shift| shift.is_finite())
    };
    let own_shift =
        |run: &RunRecord| shift(sides.twins.iter().find(|[_, new]| std::ptr::eq(*new, run))?);
    MetricPlots {
        telling_course: (!is_traced).then(|| by_window(reading)).flatten(),
        course: Course::by_step(report, sides, shown, traced).or_else(|| by_window(traced)),
        histogram: Histogram::of(report, sides, reading, &marks),
        shifts: sides.some_twins().iter().filter_map(shift).collect(),
        listed_shifts: listed.into_iter().map(own_shift).collect(),
    }
}
