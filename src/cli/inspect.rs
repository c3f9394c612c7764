//! The `inspect` command.

use std::fmt::Write;

use serde_json::json;

use super::args::{Args, Inspect};
use super::{files, output};
use crate::Error;
use crate::import::{Dataset, MetricTotals, Role};
use crate::record::End;
use crate::report::{counted, digits};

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

fn as_text(dataset: &Dataset) -> String {
    let formats: Vec<String> = dataset.formats.iter().map(ToString::to_string).collect();
    let mut text = format!(
        "{} in {} ({})\n",
        counted(dataset.run_count() as u64, "run"),
        counted(dataset.files as u64, "file"),
        formats.join(", ")
    );
    let mut line = |label: &str, rest: &str| _ = writeln!(text, "  {label:11} {rest}");
    let (first, last) = dataset.step_range;
    let (fewest, most) = (
        dataset.recorded_steps.keys().min().unwrap_or(&0),
        dataset.recorded_steps.keys().max().unwrap_or(&0),
    );
    let recorded = if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
    line(
        "steps",
        &format!("{} to {}, {recorded} recorded in each run", digits(first, 6), digits(last, 6)),
    );
    line(
        "pairing",
        if seeded(dataset) == dataset.run_count() {
            "by seed and parameters"
        } else {
            "none, since seeds are lacking"
        },
    );
    if !dataset.parameters.is_empty() {
        let is_guess = |name: &str| {
            dataset.columns.iter().any(|column| *column.name == *name && column.is_guess)
        };
        let named = dataset
            .parameters
            .iter()
            .map(|name| format!("{name}{}", if is_guess(name) { " (guessed)" } else { "" }));
        line(
            "parameters",
            &format!(
                "{}; {}",
                named.collect::<Vec<_>>().join(", "),
                counted(points(dataset) as u64, "point")
            ),
        );
    }
    for role in
        [Role::Run, Role::Seed, Role::Step, Role::Agent, Role::Variable, Role::Value, Role::Ignore]
    {
        let columns = dataset.columns.iter().filter(|column| column.role == role);
        let names: Vec<&str> = columns
            .map(|column| if column.name.is_empty() { "(unnamed)" } else { &column.name })
            .collect();
        if !names.is_empty() {
            line(
                &if role == Role::Ignore { "ignored".to_owned() } else { format!("{role} is") },
                &names.join(", "),
            );
        }
    }
    if failed(dataset) > 0 {
        line("failed", &counted(failed(dataset) as u64, "run"));
    }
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
