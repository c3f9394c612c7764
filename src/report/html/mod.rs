//! The web page. The views are worked out here as JSON, and the scripts in `assets` draw them.

mod actions;
mod limits;
mod metrics;
mod runs;
mod sweep;

use serde::Serialize;

use super::content::Report;
use super::digest::Digest;
use super::escape::{brief, markup, script};
use super::film::Scene;
use super::flags::Flags;
use super::phrases::sentence;
use crate::judge::Judge;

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
    match &report.flags {
        Some(flags) => page_with(report, flags),
        None => page_with(report, &Flags::of(report.verdict, report.baseline, &Judge::new())),
    }
}

fn page_with(report: &Report, flags: &Flags) -> String {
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
