//! Reading a table of any shape and order into runs.

use super::layout::TableLayout;
use super::open_run::OrderFault;
use super::sorter::RowSorter;
use crate::Error;
use crate::import::batch::{BatchSink, FieldKind, RowBatch};
use crate::import::cell::FileCell;
use crate::import::draft::FileRuns;
use crate::import::limits;
use crate::import::options::Import;
use crate::import::roles::{Format, Role, Rows};
use crate::import::source::FilePlace;

/// Sends a table's rows to a sink, from the top each time, and says whether the last line was ended.
pub(in crate::import) type RowSource<'a> =
    dyn Fn(Vec<FieldKind>, &mut BatchSink) -> Result<bool, Error> + 'a;

/// How many runs are kept open at each attempt: one after another, interleaved by the threads that
/// made them, or in any order. Most files need the first, and the others fail it early.
const OPEN_RUNS: [usize; 3] = [4, 256, usize::MAX];

pub(in crate::import) fn read_table(
    rows: &RowSource,
    mut layout: TableLayout,
    import: &Import,
    place: &FilePlace,
    keeps_traces: bool,
) -> Result<FileRuns, Error> {
    let (mut attempt, mut sorted, mut unsplit) = (0, None::<(RowBatch, bool)>, None);
    loop {
        let part = FileRuns::new(place.clone(), layout.format, keeps_traces);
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
            }
        }
    }
}

fn described(mut part: FileRuns, layout: TableLayout, is_ended: bool) -> FileRuns {
    part.columns = layout.columns.into_iter().map(|column| (column.name, column.role)).collect();
    part.sign_by_columns();
    (part.doubt, part.lacks_line_end) = (layout.doubt, !is_ended);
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
    // The bits of numbers that are not negative sort as the numbers do.
    let key = |row: u32| columns.iter().map(move |cells| cells[row as usize]);
    order.sort_by(|&a, &b| key(a).cmp(key(b)));
    all.reorder(&order);
    Ok((all, is_ended))
}
