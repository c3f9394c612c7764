//! Reading a table of any shape and order into runs.

use super::layout::{TableHead, TableLayout};
use super::numbered::NumberedColumns;
use super::open_run::OrderFault;
use super::sample::{TableSample, time_in};
use super::sorter::RowSorter;
use super::survey::survey_table;
use crate::Error;
use crate::import::batch::{BatchSink, FieldKind, RowBatch, RowSource};
use crate::import::cell::FileCell;
use crate::import::draft::FileRuns;
use crate::import::findings::TableFindings;
use crate::import::options::{Import, ReadTask};
use crate::import::patterns::is_numbering;
use crate::import::roles::{Format, Role, Rows};
use crate::import::source::FilePlace;
use crate::import::{limits, names};
use crate::record::TimeScale;

/// How many runs are kept open at each attempt: one after another, interleaved by the threads that
/// made them, or in any order. Most files need the first, and the others fail it early.
const OPEN_RUNS: [usize; 3] = [4, 256, usize::MAX];

pub(in crate::import) fn read_table(
    rows: &RowSource,
    head: &TableHead,
    task: ReadTask,
) -> Result<FileRuns, Error> {
    let import = task.import;
    let findings =
        TableFindings::about(head.names).recall(import.findings.as_deref().unwrap_or_default());
    let mut layout = TableLayout::of(head, findings, import)?;
    let (numbered, mut doubt) = (NumberedColumns::of(&layout), None);
    let is_open = import.findings.is_none() && layout.format.is_plain();
    let sample = sample_if_needed(rows, head, &layout, is_open && numbered.is_some(), import);
    if let Some(sample) = sample.as_ref().filter(|_| is_open) {
        let mut findings = layout.findings.clone();
        if let Some(numbered) = &numbered {
            (findings.numbered, doubt) = numbered.survey(&layout, sample, task);
        }
        if doubt.is_none()
            && findings.numbered.is_none()
            && layout.rows.is_none_or(|rows| rows == Rows::Agents)
        {
            (findings, doubt) = survey_table(&layout, sample, task);
        }
        layout = TableLayout::of(head, findings, import)?;
    }
    let mut part = match numbered.zip(layout.findings.numbered) {
        Some((numbered, are)) => read_numbered(rows, &numbered, are, layout, head, task)?,
        None => {
            if layout.is_bare() {
                layout.rows = Some(if task.is_alone { Rows::Runs } else { Rows::Steps });
                doubt = doubt.or((task.is_alone && head.sample.len() > 1).then(|| {
                    "no column is called run, seed or step; name one with --run, --seed or --step, or say --rows runs or --rows steps".to_owned()
                }));
            }
            read_timed(rows, layout, sample.as_ref(), &head.place.at(0), task)?
        }
    };
    part.doubt = doubt.map(|doubt| format!("{}: {doubt}", head.place));
    Ok(part)
}

/// The first rows, unless the layout and the scale are known without them.
fn sample_if_needed(
    rows: &RowSource,
    head: &TableHead,
    layout: &TableLayout,
    has_open_numbers: bool,
    import: &Import,
) -> Option<TableSample> {
    let step = layout.find(Role::Step);
    let first_times = head.sample.iter().filter_map(|row| row.get(step?));
    let first_times = Vec::from_iter(first_times.map(|text| text.parse().unwrap_or(f64::NAN)));
    let has_dates = first_times.first().is_some_and(|time| time.is_nan());
    let counts_rows = first_times.len() > 12
        && is_numbering(&first_times)
        && step.is_some_and(|step| !names::is_index(&head.names[step]));
    let is_open = layout.format.is_plain() && (import.findings.is_none() || import.scale.is_none());
    if !(has_dates || has_open_numbers || is_open && !counts_rows) {
        return None;
    }
    let mut kinds = layout.readings();
    // What its name alone marks as a wall clock may be the model's own time.
    layout.named("timestamp").into_iter().for_each(|column| kinds[column] = FieldKind::Value);
    Some(TableSample::take(rows, kinds, &layout.keys())).filter(|sample| sample.batch.len() > 0)
}

/// Reads a table whose numbered columns are runs or steps, as the long table that it stands for.
fn read_numbered(
    rows: &RowSource,
    numbered: &NumberedColumns,
    are: Rows,
    wide: TableLayout,
    head: &TableHead,
    task: ReadTask,
) -> Result<FileRuns, Error> {
    let names = numbered.long_names(&wide, are);
    let mut findings = TableFindings::about(&names);
    match are {
        Rows::Steps => _ = findings.roles.insert("step".to_owned(), Role::Step),
        _ if numbered.has_other_columns() => {
            _ = findings.roles.insert(names[0].clone(), Role::Step)
        }
        _ => findings.rows = Some(Rows::Steps),
    }
    let mut import = task.import.clone();
    import.rows = None;
    let long = TableHead {
        names: &names,
        sample: &[],
        parameters: &[],
        format: head.format,
        place: head.place.clone(),
    };
    let layout = TableLayout::of(&long, findings, &import)?;
    let rows = |_, sink: &mut BatchSink| numbered.send(rows, &wide, are, sink);
    let sample = TableSample::take(&rows, layout.readings(), &layout.keys());
    let mut part = read_timed(&rows, layout, Some(&sample), &head.place.at(0), task)?;
    let ignored = wide
        .with_role(Role::Ignore)
        .map(|column| (wide.columns[column].name.clone(), Some(Role::Ignore)));
    part.columns.extend(ignored);
    part.findings = wide.findings;
    Ok(part)
}

/// Reads a table with its dates as numbers. Until all runs are known, the sample gives the scale.
fn read_timed(
    rows: &RowSource,
    mut layout: TableLayout,
    sample: Option<&TableSample>,
    place: &FilePlace,
    task: ReadTask,
) -> Result<FileRuns, Error> {
    let Some(step) = layout
        .find(Role::Step)
        .filter(|_| layout.format.is_plain() || layout.format == Format::Repast)
    else {
        return read_rows(rows, layout, None, place, task);
    };
    let day_order = sample.and_then(|sample| sample.day_order(step, layout.findings.is_day_first));
    layout.findings.is_day_first = layout.findings.is_day_first.or(day_order);
    let scale =
        task.import.scale.or_else(|| Some(sample?.timeline(step)?.scale())).unwrap_or_default();
    let timed = |kinds, sink: &mut BatchSink| {
        rows(kinds, &mut |batch| {
            let (words, mut last) = (&batch.words, (FileCell::EMPTY, f64::NAN));
            for cell in batch.columns[step]
                .iter_mut()
                .take_while(|_| !words.0.is_empty())
                .filter(|cell| cell.is_word())
            {
                if *cell != last.0 {
                    last = (*cell, time_in(*cell, words, day_order));
                }
                *cell = if last.1.is_nan() { *cell } else { FileCell::of(last.1) };
            }
            sink(batch)
        })
    };
    read_rows(&timed, layout, Some(scale), place, task)
}

fn read_rows(
    rows: &RowSource,
    mut layout: TableLayout,
    scale: Option<TimeScale>,
    place: &FilePlace,
    task: ReadTask,
) -> Result<FileRuns, Error> {
    let (mut attempt, mut sorted, mut unsplit) = (0, None::<(RowBatch, bool)>, None);
    loop {
        let (mut part, import) =
            (FileRuns::new(place.clone(), layout.format, task.keeps_traces), task.import);
        part.scale = scale;
        let mut fold = RowSorter::new(part, &layout, import, OPEN_RUNS[attempt], sorted.is_some());
        let is_ended = match &sorted {
            Some((batch, is_ended)) => fold.take(batch).map(|_| *is_ended)?,
            None => rows(layout.readings(), &mut |batch| fold.take(batch))?,
        };
        match fold.snag.take() {
            None => return fold.finish().map(|part| described(part, layout, is_ended)),
            Some(OrderFault::Reopened) => attempt += 1,
            Some(OrderFault::Back(error)) => {
                drop(fold);
                if sorted.is_some()
                    || (layout.keys().is_empty() && layout.find(Role::Agent).is_none())
                {
                    return Err(error);
                }
                (attempt, sorted) = (0, Some(sort(rows, &layout, place)?));
            }
            Some(OrderFault::Repeat(error)) => {
                let before = layout.clone();
                if layout.find(Role::Agent).is_none() && layout.split_by_text() {
                    unsplit = Some(before);
                    continue;
                }
                // Events of one kind can fall at one time.
                layout = unsplit.take().unwrap_or(before);
                let has_kinds =
                    layout.measured().iter().any(|&column| layout.columns[column].is_text);
                if layout.rows.is_some() || layout.times().is_none() || !has_kinds {
                    return Err(error);
                }
                (layout.rows, layout.format) = (Some(Rows::Agents), Format::Ixa);
                if layout.find(Role::Agent).is_none() {
                    (layout.findings.rows, layout.findings.is_event_log) = (layout.rows, true);
                }
            }
        }
    }
}

fn described(mut part: FileRuns, layout: TableLayout, is_ended: bool) -> FileRuns {
    part.columns = layout.columns.into_iter().map(|column| (column.name, column.role)).collect();
    part.sign_by_columns();
    (part.findings, part.lacks_line_end) = (layout.findings, !is_ended);
    part
}

/// The whole table, by run and then by step.
fn sort(
    rows: &RowSource,
    layout: &TableLayout,
    place: &FilePlace,
) -> Result<(RowBatch, bool), Error> {
    let mut all = RowBatch::new(layout.columns.len());
    let is_ended = rows(layout.readings(), &mut |batch| {
        all.append(batch);
        match all.len() * (all.columns.len() + 1) > limits::SORTED_CELLS {
            true => Err(place.error(format!(
                "has its steps out of order, and more than the {} cells that can be sorted in memory; sort it by run and step",
                limits::SORTED_CELLS
            ))),
            false => Ok(true),
        }
    })?;
    let columns =
        layout.keys().into_iter().chain(layout.find(Role::Step)).chain(layout.find(Role::Agent));
    let columns: Vec<&[FileCell]> = columns.map(|column| &all.columns[column][..]).collect();
    let mut order: Vec<u32> = (0..all.len() as u32).collect();
    order.sort_by(|&a, &b| {
        let by_column = columns
            .iter()
            .map(|cells| cells[a as usize].number().total_cmp(&cells[b as usize].number()));
        by_column.fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
    });
    all.reorder(&order);
    Ok((all, is_ended))
}
