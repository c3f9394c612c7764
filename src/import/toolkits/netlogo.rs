//! BehaviorSpace's spreadsheet format, in which runs stand side by side.
//! Its table format is an ordinary table, and `layout` knows it.

use std::ops::Range;

use serde_json::Value;

use crate::Error;
use crate::import::batch::{FieldKind, RowBatch};
use crate::import::cell::FileCell;
use crate::import::delimited::header::TextHeader;
use crate::import::delimited::stream::DelimitedFile;
use crate::import::draft::{FileRuns, MetricOrigin, STEP_RANGE};
use crate::import::feed::{CellSource, RunFeeds};
use crate::import::options::ReadTask;
use crate::import::roles::{Format, Role};
use crate::import::{limits, names};

const STEP: &str = "[step]";

pub(in crate::import) fn is_spreadsheet(header: &TextHeader) -> bool {
    matches!(&header.names[..], [first, second, ..] if first.eq_ignore_ascii_case(names::NETLOGO_RUN) && second.parse::<f64>().is_ok())
}

struct SpreadsheetRun {
    columns: Range<usize>,
    sheet: RunFeeds,
    /// The last step, as the file states it.
    steps: Option<f64>,
    rows: u64,
}

struct Spreadsheet<'a> {
    part: FileRuns,
    task: ReadTask<'a>,
    runs: Vec<SpreadsheetRun>,
    /// The reporter in each column, once the data has begun.
    reporters: Vec<String>,
    has_all_steps: bool,
    /// Whether a row of reporters came before the data.
    promises_data: bool,
    last_line: u64,
}

pub(in crate::import) fn read(text: &DelimitedFile, task: ReadTask) -> Result<FileRuns, Error> {
    let (header, place) = (text.header, &text.source.place);
    let mut runs: Vec<SpreadsheetRun> = Vec::new();
    for (column, number) in header.names.iter().enumerate().skip(1) {
        match runs.last_mut() {
            Some(run) if number.is_empty() || *number == header.names[run.columns.start] => {
                run.columns.end += 1
            }
            _ => {
                let mut sheet = RunFeeds::new(place.at(header.line));
                sheet.draft.key = Some(format!("run {}", number.trim_end_matches(".0")).into());
                runs.push(SpreadsheetRun {
                    columns: column..column + 1,
                    sheet,
                    steps: None,
                    rows: 0,
                });
            }
        }
    }
    let part = FileRuns::new(place.clone(), Format::NetLogoSpreadsheet, task.keeps_traces);
    let mut own = Spreadsheet {
        part,
        task,
        runs,
        reporters: Vec::new(),
        has_all_steps: false,
        promises_data: false,
        last_line: header.line,
    };
    own.part.column(names::NETLOGO_RUN, Some(Role::Run));
    text.stream(vec![FieldKind::Quoted; header.names.len()], &mut |batch| {
        (0..batch.len()).try_for_each(|row| own.take(batch, row)).map(|()| true)
    })?;
    let Spreadsheet { mut part, runs, reporters, has_all_steps, promises_data, last_line, .. } =
        own;
    let from = CellSource { import: task.import, words: &Default::default(), file: place };
    for SpreadsheetRun { mut sheet, steps, rows, columns } in runs {
        let Some(steps) = steps else {
            return Err(place.at(last_line).error(
                "the file is cut off: it has no row [steps] or [total steps] for every run",
            ));
        };
        let has_step_column =
            reporters.get(columns.clone()).is_some_and(|own| own.iter().any(|name| name == STEP));
        // With a step column, steps may be skipped on purpose; but then the last recorded one is stated.
        let is_short = has_all_steps
            && if has_step_column { sheet.draft.last_time < steps } else { rows as f64 <= steps };
        if is_short || (rows == 0 && (promises_data || !reporters.is_empty())) {
            let run = sheet.draft.name();
            return Err(place.at(last_line).error(format!(
                "the file is cut off: {run} has {rows} rows, and goes on to step {steps}"
            )));
        }
        if reporters
            .iter()
            .skip(1)
            .all(|name| name == STEP || names::is_one_of(name, names::TIMINGS))
        {
            sheet.put(
                &mut part,
                from,
                (STEP, MetricOrigin::Listed),
                (steps, last_line),
                FileCell::of(steps),
            )?;
        }
        sheet.close(&mut part)?;
    }
    part.sign_by_columns();
    Ok(part)
}

impl Spreadsheet<'_> {
    fn take(&mut self, batch: &RowBatch, row: usize) -> Result<(), Error> {
        let cell = |column: usize| batch.columns[column][row];
        let label = batch.words.show(cell(0));
        self.last_line = batch.lines[row];
        match &*label.to_lowercase() {
            "" if !self.reporters.is_empty() => return self.take_values(batch, row),
            "[all run data]" | "[initial & final values]" | "[final value]" | "[final values]" => {
                self.has_all_steps = label.eq_ignore_ascii_case("[all run data]");
                let name = |column| {
                    Some(batch.words.show(cell(column)))
                        .filter(|name| !name.eq_ignore_ascii_case(STEP))
                };
                self.reporters = (0..batch.columns.len())
                    .map(|column| name(column).unwrap_or(STEP.to_owned()))
                    .collect();
            }
            "[steps]" | "[total steps]" => {
                for run in self.runs.iter_mut().filter(|run| run.steps.is_none()) {
                    run.steps = Some(cell(run.columns.start).number())
                        .filter(|steps| STEP_RANGE.contains(steps));
                }
            }
            "[reporter]" => {
                let has_step = |run: &SpreadsheetRun| {
                    batch.words.show(cell(run.columns.start)).eq_ignore_ascii_case(STEP)
                };
                (self.has_all_steps, self.promises_data) = (self.runs.iter().all(has_step), true);
            }
            // Here the first column of a run, if it is the step, holds the last one recorded.
            "[final]" if self.has_all_steps => {
                self.runs.iter_mut().for_each(|run| {
                    run.steps = Some(cell(run.columns.start).number())
                        .filter(|steps| STEP_RANGE.contains(steps))
                });
            }
            "[final]" | "[min]" | "[max]" | "[mean]" => {}
            _ if label.is_empty() || !self.reporters.is_empty() => {
                return Err(self.part.place.at(self.last_line).error(
                    "the row is neither a parameter nor data of a BehaviorSpace spreadsheet",
                ));
            }
            _ if self.part.columns.len() > limits::COLUMNS => {
                return Err(self
                    .part
                    .place
                    .at(self.last_line)
                    .error("there are more parameters than the limit on columns"));
            }
            _ => {
                for run in &mut self.runs {
                    let value = cell(run.columns.start);
                    self.part.set(
                        self.task.import,
                        &mut run.sheet.draft,
                        &label,
                        if is_void(batch, value) { Value::Null } else { batch.words.value(value) },
                    );
                }
            }
        }
        Ok(())
    }

    fn take_values(&mut self, batch: &RowBatch, row: usize) -> Result<(), Error> {
        let (place, line) = (self.part.place.clone(), batch.lines[row]);
        let from = CellSource { import: self.task.import, words: &batch.words, file: &place };
        let cell = |column: usize| batch.columns[column][row];
        for run in &mut self.runs {
            if run.columns.clone().all(|column| is_void(batch, cell(column))) {
                continue;
            }
            let step = run.columns.clone().find(|&column| self.reporters[column] == STEP);
            let time = match step {
                Some(column) => cell(column).number(),
                None if self.has_all_steps => run.rows as f64,
                None => run.steps.unwrap_or(0.0),
            };
            let draft = &mut run.sheet.draft;
            if !STEP_RANGE.contains(&time)
                || (step.is_some() && run.rows > 0 && time <= draft.last_time)
            {
                return Err(place.at(line).error(format!(
                    "{} has a step that is doubled, out of order or no number",
                    draft.name()
                )));
            }
            draft.reach(time);
            run.rows += 1;
            for column in run.columns.clone().filter(|&column| Some(column) != step) {
                let name = &self.reporters[column];
                if cell(column) == FileCell::EMPTY {
                    return Err(place.at(line).error(format!(
                        "the row is cut off: {} lacks `{name}`",
                        run.sheet.draft.name()
                    )));
                } else if names::is_one_of(name, names::SEEDS)
                    && ![FileCell::TRUE, FileCell::FALSE].contains(&cell(column))
                    || from.import.role_of(name) == Some(Role::Seed)
                {
                    self.part.set(
                        from.import,
                        &mut run.sheet.draft,
                        name,
                        batch.words.value(cell(column)),
                    );
                } else if !names::is_one_of(name, names::TIMINGS) {
                    if run.rows == 1 {
                        self.part.column(name, Some(Role::Metric));
                    }
                    run.sheet.put(
                        &mut self.part,
                        from,
                        (name, MetricOrigin::Listed),
                        (time, line),
                        cell(column),
                    )?;
                }
            }
        }
        Ok(())
    }
}

fn is_void(batch: &RowBatch, cell: FileCell) -> bool {
    cell == FileCell::EMPTY || batch.words.as_text(cell) == Some("")
}
