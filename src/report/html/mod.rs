//! The web page. The views are worked out here as JSON, and the scripts in `assets` draw them.

mod actions;
mod metrics;
mod runs;
mod sweep;

use serde::Serialize;

use super::escape::{brief, markup, script};
use super::phrases::sentence;
use super::{Digest, Report, Scene};
pub(crate) use runs::Flags;

const STYLE: &str = include_str!("assets/page.css");
const SCRIPT: &str = concat!(
    include_str!("assets/base.js"),
    include_str!("assets/chart.js"),
    include_str!("assets/runs.js"),
    include_str!("assets/metrics.js"),
    include_str!("assets/sweep.js"),
    include_str!("assets/actions.js"),
    include_str!("assets/agents.js"),
    include_str!("assets/page.js"),
);

#[derive(Serialize)]
struct Data<'a> {
    summary: &'a Digest,
    sentence: String,
    has_baseline: bool,
    flagged_runs: usize,
    runs: Vec<runs::Shown<'a>>,
    metrics: Vec<metrics::Plot>,
    sweep: Option<sweep::Map>,
    actions: Vec<actions::Actions>,
    scene: Option<&'a Scene>,
    /// The name of each film's run, the reference's first.
    film_names: Vec<String>,
    left_out: Vec<String>,
}

pub(super) fn page(report: &Report) -> String {
    page_with(report, &Flags::of(report))
}

pub(crate) fn page_with(report: &Report, flags: &Flags) -> String {
    let (summary, mut left_out) = (report.digest(), report.left_out.clone());
    let (runs, scene) = (runs::shown(report, flags, &mut left_out), report.scene.as_ref());
    let films = scene.iter().flat_map(|scene| scene.reference.iter().chain(&scene.films));
    let data = Data {
        summary: &summary,
        sentence: sentence(&summary.headline),
        has_baseline: report.baseline.is_some(),
        flagged_runs: flags.ranked.len(),
        metrics: metrics::plots(report, flags, &runs, &mut left_out),
        sweep: sweep::map(report, flags, &runs, &mut left_out),
        actions: actions::all(report, flags, &runs, &mut left_out),
        film_names: films.map(|film| brief(&film.run.to_string())).collect(),
        scene,
        runs,
        left_out,
    };
    let data = serde_json::to_string(&data).expect("every key is text");
    format!(
        include_str!("assets/page.html"),
        title = markup(&format!("{}: {}", summary.signal.word(), brief(&summary.name))),
        text = markup(&summary.text),
        style = STYLE,
        data = script(&data),
        script = SCRIPT,
    )
}

/// At most so many items, evenly spread.
fn thinned<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let kept = items.len().min(most);
    (0..kept).map(|index| items[index * (items.len() - 1) / (kept - 1).max(1)]).collect()
}

/// Says so if only some of a kind are on the page.
fn note_cut(left_out: &mut Vec<String>, shown: usize, all: usize, what: &str) {
    if shown < all {
        left_out.push(format!("Only {shown} of {} {what}.", super::numbers::grouped(all as u64)));
    }
}
