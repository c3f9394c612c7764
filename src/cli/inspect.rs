//! The `inspect` command.

use std::fmt::Write;

use serde_json::json;

use super::args::{Args, Inspect};
use super::{files, output};
use crate::Error;
use crate::import::{Dataset, MetricTotals, Role};
use crate::record::End;
use crate::report::{counted, digits};
use crate::verdict::Note;

pub(super) fn run(inspect: &Inspect, args: &Args) -> Result<(), Error> {
    let dataset = files::read(&inspect.reading.import(&[], args)?, &inspect.paths)?;
    if args.json {
        output::json(&as_json(&dataset))
    } else {
        output::text(as_text(&dataset).trim_end())
    }
}

fn points(dataset: &Dataset) -> usize {
    crate::record::RunRecord::points(&dataset.runs).len()
}

fn seeded(dataset: &Dataset) -> usize {
    dataset.runs.iter().filter(|run| run.id.seed.is_some()).count()
}

fn failed(dataset: &Dataset) -> usize {
    dataset.runs.iter().filter(|run| matches!(run.end, End::Failed(_))).count()
}

fn as_json(dataset: &Dataset) -> serde_json::Value {
    let (derived, listed): (Vec<_>, Vec<_>) =
        dataset.metrics.iter().partition(|metric| metric.is_derived);
    json!({
        "formats": dataset.formats,
        "files": dataset.files,
        "runs": dataset.run_count(),
        "seeded_runs": seeded(dataset),
        "failed_runs": failed(dataset),
        "points": points(dataset),
        "recorded_steps": dataset.recorded_steps,
        "step_range": dataset.step_range,
        "parameters": dataset.parameters,
        "metrics": listed,
        "also_compared": derived,
        "columns": dataset.columns,
        "doubts": dataset.doubts().collect::<Vec<_>>(),
    })
}

/// What `record` says of its reading. The runs of a simulator have their seeds and parameters from it.
pub(super) fn notes(dataset: &Dataset, is_from_files: bool) -> Vec<Note> {
    let is_news = |(label, _): &(&str, String)| {
        is_from_files || !["read", "seed", "parameters"].contains(label)
    };
    reading(dataset)
        .into_iter()
        .filter(is_news)
        .map(|(label, text)| Note::Reading { label, text })
        .collect()
}

/// How the files were read, as labels and what they stand for.
fn reading(dataset: &Dataset) -> Vec<(&'static str, String)> {
    let named = |role: Role| {
        let columns = dataset.columns.iter().filter(|column| column.role == role);
        let names =
            columns.map(|column| if column.name.is_empty() { "(unnamed)" } else { &column.name });
        names.collect::<Vec<_>>().join(", ")
    };
    let joined = |pieces: &[String]| {
        Vec::from_iter(pieces.iter().filter(|piece| !piece.is_empty()).cloned()).join("; ")
    };
    let formats: Vec<String> = dataset.formats.iter().map(ToString::to_string).collect();
    let runs = format!(
        "{} in {} ({})",
        counted(dataset.run_count() as u64, "run"),
        counted(dataset.files as u64, "file"),
        formats.join(", ")
    );
    let (fewest, most) = (
        dataset.recorded_steps.keys().min().unwrap_or(&0),
        dataset.recorded_steps.keys().max().unwrap_or(&0),
    );
    let recorded = if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
    let [first, last] =
        [dataset.step_range.0, dataset.step_range.1].map(|time| dataset.scale.show(time));
    let span = match (*most, dataset.step_range) {
        (1, (0.0, 0.0)) => "one moment in each run".to_owned(),
        _ => format!("{first} to {last}, {recorded} recorded in each run"),
    };
    let pairing = match seeded(dataset) == dataset.run_count() {
        true => "runs are paired by seed and parameters",
        false => "none, so runs are not paired; if a column holds seeds, say --seed",
    };
    let is_guess =
        |name: &str| dataset.columns.iter().any(|column| *column.name == *name && column.is_guess);
    let parameters = dataset
        .parameters
        .iter()
        .map(|name| format!("{name}{}", if is_guess(name) { " (guessed)" } else { "" }));
    let parameters = match dataset.parameters.is_empty() {
        true => "none".to_owned(),
        false => format!(
            "{}; {}",
            parameters.collect::<Vec<_>>().join(", "),
            counted(points(dataset) as u64, "point")
        ),
    };
    let unless_empty = |text: String, rest: &str| if text.is_empty() { text } else { text + rest };
    let lines = [
        ("read", runs),
        ("run", named(Role::Run)),
        ("time", joined(&[named(Role::Step), span])),
        ("seed", joined(&[named(Role::Seed), pairing.to_owned()])),
        ("parameters", parameters),
        (
            "results",
            unless_empty(
                dataset.steady_metrics.join(", "),
                "; one value in each run. If you chose it, say --param",
            ),
        ),
        ("agent", named(Role::Agent)),
        ("variable", named(Role::Variable)),
        ("value", named(Role::Value)),
        ("ignored", named(Role::Ignore)),
        (
            "failed",
            if failed(dataset) > 0 {
                counted(failed(dataset) as u64, "run")
            } else {
                String::new()
            },
        ),
    ];
    lines.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

fn as_text(dataset: &Dataset) -> String {
    let mut lines = reading(dataset).into_iter();
    let mut text = lines.next().map(|(_, runs)| runs + "\n").unwrap_or_default();
    lines.for_each(|(label, rest)| _ = writeln!(text, "  {label:11} {rest}"));
    let width = dataset
        .metrics
        .iter()
        .map(|metric| metric.name.chars().count())
        .fold(6, usize::max)
        .min(48);
    _ = writeln!(text, "\n  {:width$}  {:>10}  mean", "metric", "values");
    for metric in &dataset.metrics {
        _ = writeln!(text, "  {:width$}  {:>10}  {}", metric.name, metric.count, describe(metric));
    }
    dataset.doubts().for_each(|doubt| _ = write!(text, "\nto settle before judging: {doubt}"));
    text
}

fn describe(metric: &MetricTotals) -> String {
    const SHOWN: usize = 5;
    let mut text = metric.mean.map(|mean| digits(mean, 6)).unwrap_or_default();
    if !metric.categories.is_empty() {
        let more = if metric.categories.len() > SHOWN { ", ..." } else { "" };
        text += &format!(
            "categories {}{more}",
            metric.categories[..metric.categories.len().min(SHOWN)].join(", ")
        );
    }
    if metric.is_derived {
        text += "  (also compared)";
    }
    if metric.missing > 0 {
        text += &format!("  ({} missing or not finite)", metric.missing);
    }
    text
}
