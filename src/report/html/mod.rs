//! The web page. The views are worked out here as JSON, and the scripts in `assets` draw them.

mod actions;
mod course;
mod histogram;
mod limits;
mod metrics;
mod runs;
mod sides;
mod sweep;

use serde::Serialize;

use super::content::Report;
use super::digest::Digest;
use super::escape::{brief, markup, script};
use super::film::Scene;
use super::flags::Flags;
use super::phrases::sentence;
use crate::judge::Judge;
use crate::record::TimeScale;
use crate::verdict::Advice;

const STYLE: &str = include_str!("assets/page.css");
const SCRIPT: &str = concat!(
    include_str!("assets/base.js"),
    include_str!("assets/chart.js"),
    include_str!("assets/runs.js"),
    include_str!("assets/course.js"),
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
    /// The commands that only look, and those that approve.
    commands: [Vec<&'a Advice>; 2],
    /// Whether a crash or a broken fact leads, and the metrics that moved follow.
    is_outright: bool,
    has_baseline: bool,
    last_step: u64,
    time_scale: Option<TimeScale>,
    flagged_runs: usize,
    runs: Vec<runs::Shown<'a>>,
    metrics: Vec<metrics::MetricEntry>,
    sweep: Option<sweep::Map>,
    actions: Vec<actions::Actions>,
    scene: Option<&'a Scene>,
    /// The name of the reference film's run, and its twin's place among the films.
    reference_name: Option<String>,
    twin_film: Option<usize>,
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
    let sides = sides::PlotSides::of(report, flags, &mut left_out);
    let (runs, scene) = (runs::shown(report, flags, &sides, &mut left_out), report.scene.as_ref());
    let reference = scene.and_then(|scene| scene.reference.as_ref()).map(|film| &film.run);
    let mut films = scene.iter().flat_map(|scene| &scene.films);
    let (looks, approvals) = report.verdict.advice.iter().partition(|own| own.kind.is_harmless());
    let approved = report.baseline.iter().flat_map(|baseline| &baseline.runs);
    let data = Data {
        summary: &summary,
        sentence: sentence(&summary.headline),
        commands: [looks, approvals],
        is_outright: report.verdict.reason.is_outright(),
        has_baseline: report.baseline.is_some(),
        last_step: approved.chain(&report.verdict.runs).map(|run| run.steps).max().unwrap_or(0),
        time_scale: report.verdict.wording().time_scale(),
        flagged_runs: flags.ranked.len(),
        metrics: metrics::entries(report, flags, &sides, &runs, &mut left_out),
        sweep: sweep::map(report, flags, &mut left_out),
        actions: actions::all(report, flags, &mut left_out),
        reference_name: reference.map(|run| brief(&run.to_string())),
        twin_film: films.position(|film| Some(&film.run) == reference),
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
