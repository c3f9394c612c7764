//! MASON's parameter sweeps: a row is a run, and its sampled steps stand side by side.

use std::collections::HashSet;

use crate::Error;
use crate::import::batch::{FieldKind, RowBatch};
use crate::import::delimited::header::TextHeader;
use crate::import::delimited::stream::DelimitedFile;
use crate::import::draft::{FileRuns, MetricOrigin};
use crate::import::feed::{CellSource, RunFeeds};
use crate::import::options::ReadTask;
use crate::import::roles::{Format, Role};
use crate::import::{limits, names};

/// A metric, and the columns that hold it.
struct SweepMetric<'a> {
    name: &'a str,
    /// The columns labelled final, min, max and avg.
    figures: [Option<usize>; 4],
    samples: Vec<(u64, usize)>,
}

const LABELS: [&str; 4] = ["final", "min", "max", "avg"];

fn position(header: &TextHeader, name: &str) -> Option<usize> {
    header.names.iter().position(|own| own.eq_ignore_ascii_case(name))
}

pub(in crate::import) fn is_sweep(header: &TextHeader) -> bool {
    ["job", "trial"].iter().all(|name| position(header, name).is_some())
        && header.names.iter().any(|name| name.to_lowercase().ends_with("-final"))
}

fn dependents(header: &TextHeader) -> Vec<SweepMetric<'_>> {
    let split = || {
        header
            .names
            .iter()
            .enumerate()
            .filter_map(|(column, name)| Some((column, name.rsplit_once('-')?)))
    };
    let finals = split().filter(|(_, (_, label))| label.eq_ignore_ascii_case("final"));
    let mut all: Vec<_> = finals
        .map(|(_, (name, _))| SweepMetric { name, figures: [None; 4], samples: Vec::new() })
        .collect();
    let index: std::collections::HashMap<&str, usize> =
        all.iter().enumerate().map(|(index, own)| (own.name, index)).collect();
    for (column, (name, label)) in split() {
        let Some(own) = index.get(name).map(|&index| &mut all[index]) else { continue };
        match LABELS.iter().position(|known| label.eq_ignore_ascii_case(known)) {
            Some(figure) => own.figures[figure] = Some(column),
            None => own.samples.extend(label.parse::<u32>().ok().map(|step| (step.into(), column))),
        }
    }
    all.iter_mut().for_each(|own| own.samples.sort_unstable());
    if position(header, "job") > position(header, "trial") {
        all.reverse();
    }
    all
}

/// MASON labels its figures final, min, max, avg, and writes final, avg, min, max. A file that
/// keeps to its labels shows it by a value under "min" that is below the one under "max".
fn keeps_to_labels(batch: &RowBatch, first: &SweepMetric) -> bool {
    let [_, Some(min), Some(max), Some(avg)] = first.figures else { return false };
    let value = |column: usize, row: usize| batch.columns[column][row].number();
    let rows = 0..batch.len();
    rows.clone().all(|row| (value(min, row)..=value(max, row)).contains(&value(avg, row)))
        && rows.into_iter().any(|row| value(avg, row) < value(max, row))
}

pub(in crate::import) fn read(text: &DelimitedFile, task: ReadTask) -> Result<FileRuns, Error> {
    let (header, place, import) = (text.header, &text.source.place, task.import);
    let dependents = dependents(header);
    let figures = |own: &SweepMetric| {
        own.figures
            .into_iter()
            .flatten()
            .chain(own.samples.iter().map(|sample| sample.1))
            .collect::<Vec<_>>()
    };
    let measured: HashSet<usize> = dependents.iter().flat_map(figures).collect();
    let mut part = FileRuns::new(place.clone(), Format::Mason, task.keeps_traces);
    let others: Vec<usize> =
        (0..header.names.len()).filter(|column| !measured.contains(column)).collect();
    if others.len().max(dependents.len()) > limits::COLUMNS {
        return Err(text.source.place.at(header.line).too_wide(limits::COLUMNS));
    }
    let reading =
        |column| if measured.contains(&column) { FieldKind::Value } else { FieldKind::Label };
    let mut is_truthful = None;
    let is_ended = text.stream((0..header.names.len()).map(reading).collect(), &mut |batch| {
        let from = CellSource { import, words: &batch.words, file: place };
        let is_truthful =
            *is_truthful.get_or_insert_with(|| keeps_to_labels(batch, &dependents[0]));
        for (row, &line) in batch.lines.iter().enumerate() {
            let (mut sheet, cell) =
                (RunFeeds::new(place.at(line)), |column: usize| batch.columns[column][row]);
            for &column in &others {
                let name = &header.names[column];
                if name.eq_ignore_ascii_case("job") {
                    if !cell(column).number().is_finite() {
                        let job = batch.words.show(cell(column));
                        return Err(place
                            .at(line)
                            .error(format!("`job` is `{job}`, and should be a number")));
                    }
                    sheet.draft.key =
                        Some(format!("job {}", batch.words.show(cell(column))).into());
                }
                match names::is_one_of(name, &["job", "trial"]) {
                    true => _ = part.column(name, Some(Role::Run)),
                    false if name.is_empty() => {}
                    false => {
                        part.set(import, &mut sheet.draft, name, batch.words.value(cell(column)))
                    }
                }
            }
            for (index, own) in dependents.iter().enumerate() {
                part.column(own.name, Some(Role::Metric));
                for &(step, column) in &own.samples {
                    sheet.put(
                        &mut part,
                        from,
                        (own.name, MetricOrigin::Listed),
                        (step as f64, line),
                        cell(column),
                    )?;
                }
                let end = (own.samples.last().map_or(0.0, |sample| sample.0 as f64), line);
                let labels = if is_truthful { LABELS } else { ["final", "avg", "min", "max"] };
                for (label, column) in labels.into_iter().zip(own.figures) {
                    // MASON starts the extremes of every metric but the first at zero.
                    let is_floored = label == "max" && index > 0 && !is_truthful;
                    let origin =
                        if is_floored { MetricOrigin::Floored } else { MetricOrigin::Derived };
                    let Some(column) =
                        column.filter(|_| label != "min" || index == 0 || is_truthful)
                    else {
                        continue;
                    };
                    if label == "final" && own.samples.is_empty() {
                        sheet.put(
                            &mut part,
                            from,
                            (own.name, MetricOrigin::Listed),
                            end,
                            cell(column),
                        )?;
                    } else if import.role_of(own.name) != Some(Role::Ignore) {
                        sheet.put(
                            &mut part,
                            from,
                            (&format!("{}.{label}", own.name), origin),
                            end,
                            cell(column),
                        )?;
                    }
                }
            }
            sheet.close(&mut part)?;
        }
        Ok(true)
    })?;
    if part.drafts.is_empty() {
        return Err(place.error("has a header and no rows"));
    }
    part.lacks_line_end = !is_ended;
    part.sign_by_columns();
    Ok(part)
}
