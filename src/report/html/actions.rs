//! Runs as distributions over actions: Figures 3 and 4 of the WW paper, and the ROC curve.

use serde::Serialize;

use super::limits::{note_cut, thinned};
use crate::events::ActionCounts;
use crate::record::RunRecord;
use crate::report::Report;
use crate::report::escape::brief;
use crate::report::flags::Flags;
use crate::stats::{Separation, distribution, jensen_shannon_matrix};

const MOST_TRACKERS: usize = 3;
const MOST_ACTIONS: usize = 16;
/// Of the reference runs, and again of the runs set against them.
const MOST_RUNS: usize = 20;

#[derive(Serialize)]
pub(super) struct Actions {
    tracker: String,
    /// The runs of the matrix: these many reference runs, then the others.
    references: usize,
    names: Vec<String>,
    distances: Vec<Vec<f32>>,
    /// Each action, with its share in each run of the matrix.
    shares: Vec<(String, Vec<f32>)>,
    /// The distances between two reference runs, and between one and another run.
    within: Vec<f32>,
    across: Vec<f32>,
    roc: Option<Roc>,
    /// For each listed run in which anything happened.
    listed: Vec<Option<ListedActions>>,
}

/// A listed run, which need not be in the matrix.
#[derive(Serialize)]
struct ListedActions {
    shares: Vec<f32>,
    /// To each run of the matrix.
    distances: Vec<f32>,
}

#[derive(Serialize)]
struct Roc {
    area: f64,
    threshold: f64,
    /// False-alarm rates and detection rates.
    curve: Vec<[f32; 2]>,
}

pub(super) fn all(report: &Report, flags: &Flags, left_out: &mut Vec<String>) -> Vec<Actions> {
    let runs = &report.verdict.runs;
    let listed = flags.listed().iter().copied();
    let (references, others) = match report.baseline {
        Some(baseline) => {
            let mut places = Vec::from_iter(listed.take(3));
            let rest = Vec::from_iter((0..runs.len()).filter(|place| !places.contains(place)));
            places.extend(thinned(&rest, MOST_RUNS - places.len()));
            (Vec::from_iter(&baseline.runs), places)
        }
        None => {
            let healthy = runs.iter().zip(&flags.is_failure).filter(|(_, failed)| !**failed);
            let failed = listed.filter(|&place| flags.is_failure[place]).take(MOST_RUNS);
            (healthy.map(|(run, _)| run).collect(), failed.collect())
        }
    };
    let all = report.baseline.map_or(0, |baseline| baseline.runs.len()) + runs.len();
    let sides = [thinned(&references, MOST_RUNS), others.iter().map(|&p| &runs[p]).collect()];
    let metrics = sides.iter().flatten().flat_map(|run| &run.metrics).filter(|m| m.is_category());
    let mut trackers = Vec::from_iter(metrics.filter_map(|m| Some(m.name.split_once('=')?.0)));
    trackers.sort_unstable();
    trackers.dedup();
    let changes = &report.verdict.changes;
    trackers.sort_by_key(|name| !changes.iter().any(|change| change.metric.starts_with(name)));
    note_cut(left_out, MOST_TRACKERS, trackers.len(), "trackers of actions are mapped");
    let views = trackers.iter().take(MOST_TRACKERS);
    let views = Vec::from_iter(views.filter_map(|name| of(report, flags, name, &sides, left_out)));
    if !views.is_empty() {
        note_cut(
            left_out,
            sides[0].len() + sides[1].len(),
            all,
            "runs are in the views of actions",
        );
    }
    views
}

fn of(
    report: &Report,
    flags: &Flags,
    tracker: &str,
    sides: &[Vec<&RunRecord>; 2],
    left_out: &mut Vec<String>,
) -> Option<Actions> {
    let mut every = sides.concat();
    let in_matrix = every.len();
    every.extend(flags.listed().iter().map(|&place| &report.verdict.runs[place]));
    let ActionCounts { actions, counts } = ActionCounts::of(every.iter().copied(), tracker);
    actions.get(1)?;
    // A run in which nothing happened has no shares.
    let (places, rows): (Vec<usize>, Vec<Vec<f64>>) = (0..every.len())
        .filter_map(|place| Some((place, distribution(&counts[place], 0.0).ok()?)))
        .unzip();
    let matrix = jensen_shannon_matrix(&rows).ok()?;
    let [size, references] =
        [in_matrix, sides[0].len()].map(|n| places.partition_point(|&p| p < n));
    let (mut within, mut across) = (Vec::new(), Vec::new());
    for (a, b) in (0..references).flat_map(|a| (a + 1..size).map(move |b| (a, b))) {
        // Twins share their luck, so they are closer than any other pair.
        if every[places[a]].id != every[places[b]].id {
            if b < references { &mut within } else { &mut across }.push(matrix.distance(a, b));
        }
    }
    let mut order = Vec::from_iter(0..actions.len());
    let total = |action: usize| rows.iter().map(|row| row[action]).sum::<f64>();
    let changes = &report.verdict.changes;
    order.sort_by_cached_key(|&action| {
        let name = format!("{tracker}={}", actions[action]);
        let has_moved = changes.iter().any(|change| *change.metric == name);
        std::cmp::Reverse((has_moved, total(action).to_bits()))
    });
    let what = format!("actions of `{}` have a bar", brief(tracker));
    note_cut(left_out, MOST_ACTIONS, actions.len(), &what);
    let shares = |&action: &usize| {
        (brief(&actions[action]), rows[..size].iter().map(|row| row[action] as f32).collect())
    };
    let short = |values: &[f64]| values.iter().map(|&value| value as f32).collect();
    let row = |a| (0..size).map(|b| matrix.distance(a, b) as f32).collect();
    let listed = (in_matrix..every.len()).map(|place| {
        let own = places.binary_search(&place).ok()?;
        let shares = order.iter().take(MOST_ACTIONS).map(|&action| rows[own][action] as f32);
        Some(ListedActions { shares: shares.collect(), distances: row(own) })
    });
    Some(Actions {
        listed: listed.collect(),
        tracker: brief(tracker),
        references,
        names: places[..size].iter().map(|&place| brief(&every[place].id.to_string())).collect(),
        distances: (0..size).map(row).collect(),
        shares: order.iter().take(MOST_ACTIONS).map(shares).collect(),
        roc: Separation::learn(&within, &across).ok().map(|learned| Roc {
            area: learned.auc,
            threshold: learned.threshold,
            curve: Vec::from_iter(
                learned.roc.iter().map(|p| [p.false_alarm_rate as f32, p.detection_rate as f32]),
            ),
        }),
        within: short(&within),
        across: short(&across),
    })
}
