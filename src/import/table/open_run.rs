//! One run of a table, while its rows come in.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;

use super::columns::ColumnPositions;
use crate::Error;
use crate::capture::{Deriver, RowIds};
use crate::import::batch::RowBatch;
use crate::import::cell::{FileCell, mix};
use crate::import::draft::{DraftRun, FileRuns, MetricOrigin};
use crate::import::feed::{CellSource, MetricFeed};
use crate::import::options::Import;
use crate::import::roles::Rows;
use crate::import::source::FilePlace;

/// Why rows cannot be taken as they come.
pub(super) enum OrderFault {
    /// A run that was thought finished goes on.
    Reopened,
    /// A step comes after a later one.
    Back(Error),
    /// A step has two rows, and nothing tells them apart.
    Repeat(Error),
}

/// The rows of a run that share their variables. A wide table has one.
struct Stratum {
    key: u64,
    time: f64,
    /// The time and agent of the first row.
    opening: (f64, FileCell),
    /// The agent and values of the step's first row.
    leader: (FileCell, u64),
    series: Vec<MetricFeed>,
    ids: RowIds,
    /// The rows waiting to be taken, and the time and end of each step among them.
    rows: Vec<u32>,
    steps: Vec<(f64, usize)>,
}

pub(super) struct OpenRun {
    strata: Vec<Stratum>,
    index: HashMap<u64, usize>,
    current: usize,
    /// The columns without a role that have kept their first value so far.
    constants: Vec<(usize, FileCell, Value)>,
    times: Option<MetricFeed>,

    gathered: Vec<FileCell>,
}

impl OpenRun {
    pub fn new(columns: &ColumnPositions, batch: &RowBatch, row: usize) -> Self {
        let open = columns
            .measured
            .iter()
            .filter(|&&column| columns.layout.columns[column].role.is_none());
        let first = |&column: &usize| {
            (column, batch.columns[column][row], batch.words.value(batch.columns[column][row]))
        };
        let constants = open.map(first).collect();
        Self {
            strata: Vec::new(),
            index: HashMap::new(),
            current: 0,
            constants,
            times: None,

            gathered: Vec::new(),
        }
    }

    /// Takes rows until the steps start again, and returns the first that it left.
    pub fn take(
        &mut self,
        part: &mut FileRuns,
        run: usize,
        columns: &ColumnPositions,
        import: &Import,
        batch: &RowBatch,
        rows: Range<usize>,
    ) -> Result<Result<usize, OrderFault>, Error> {
        let step_cells = columns.step.map(|step| &batch.columns[step][..]);
        let agents = columns.agent.map(|agent| &batch.columns[agent][..]);
        let has_many_rows = agents.is_some() || columns.layout.rows == Some(Rows::Agents);
        let counts_rows = columns.layout.rows == Some(Rows::Steps);
        let variables: Vec<&[FileCell]> =
            columns.variables.iter().map(|&column| &batch.columns[column][..]).collect();
        let (mut end, mut touched) = (rows.end, Vec::new());
        for row in rows.clone() {
            let key = match variables[..] {
                [] => 0,
                [only] => only[row].0,
                _ => variables.iter().fold(0, |hash, cells| mix(hash, cells[row].0)),
            };
            // Variables mostly come round in one order, or stay the same.
            let next = if self.current + 1 < self.strata.len() { self.current + 1 } else { 0 };
            if self.strata.get(next).is_some_and(|stratum| stratum.key == key) {
                self.current = next;
            } else if self.strata.get(self.current).is_none_or(|stratum| stratum.key != key) {
                self.turn_to(key, part, run, columns, import, (batch, row))?;
            }
            let stratum = &mut self.strata[self.current];
            let agent = agents.map_or(FileCell::EMPTY, |agents| agents[row]);
            let time = match step_cells {
                Some(cells) => cells[row].number(),
                None if counts_rows => (stratum.time + 1.0).max(0.0),
                None => 0.0,
            };
            let is_new_step = time != stratum.time;
            if is_new_step || !has_many_rows || agent == stratum.leader.0 {
                let place = || part.place.at(batch.lines[row]);
                if !time.is_finite() {
                    return Err(bad_step(columns, batch, row, &place()));
                }
                let values = if agents.is_some() { columns.fingerprint(batch, row) } else { 0 };
                let is_doubled = !is_new_step
                    && (!has_many_rows
                        || agents.is_some()
                            && (step_cells.is_none()
                                || columns.is_sorted
                                || values == stratum.leader.1)
                            && time.fract() == 0.0
                            && !columns.layout.findings.is_event_log);
                if is_doubled || time < stratum.time {
                    // With no run column, a crowd of agents may start again with another of them.
                    let draft = &part.drafts[run];
                    let is_crowd = draft.rows + (row - rows.start) as u64 > draft.recorded_steps;
                    let is_same_start = agent == stratum.opening.1
                        || (is_crowd && draft.key.is_none() && variables.is_empty());
                    if time == stratum.opening.0 && is_same_start && !columns.is_sorted {
                        end = row;
                        break;
                    }
                    return Ok(Err(snag(
                        is_doubled,
                        time,
                        stratum.time,
                        &part.drafts[run],
                        &place(),
                    )));
                }
                if stratum.time.is_nan() {
                    stratum.opening = (time, agent);
                }
                if is_new_step {
                    stratum.time = time;
                    stratum.leader = (agent, values);
                    part.drafts[run].reach(time);
                }
            }
            if stratum.rows.is_empty() {
                touched.push(self.current);
            }
            stratum.rows.push(row as u32);
            match stratum.steps.last_mut() {
                Some(step) if !is_new_step => step.1 += 1,
                _ => stratum.steps.push((time, stratum.rows.len())),
            }
        }
        let taken = rows.start..end;
        self.constants.retain(|(column, first, _)| {
            batch.columns[*column][taken.clone()].iter().all(|cell| cell == first)
        });
        let draft = &mut part.drafts[run];
        draft.rows += taken.len() as u64;
        draft.last_line = batch.lines[taken.clone()].last().map_or(draft.last_line, |&line| line);
        for stratum in touched {
            self.flush(stratum, part, columns, import, batch);
        }
        Ok(Ok(end))
    }

    #[inline(never)]
    fn turn_to(
        &mut self,
        key: u64,
        part: &mut FileRuns,
        run: usize,
        columns: &ColumnPositions,
        import: &Import,
        (batch, row): (&RowBatch, usize),
    ) -> Result<(), Error> {
        if let Some(&known) = self.index.get(&key) {
            self.current = known;
            return Ok(());
        }
        let mut series = |column: usize, name: &str, origin| {
            MetricFeed::start(
                part,
                import,
                run,
                (name, &columns.layout.columns[column].name),
                origin,
            )
        };
        if let (Some(times), true) = (columns.times, self.strata.is_empty()) {
            self.times =
                Some(series(times, &columns.layout.columns[times].name, MetricOrigin::Times)?);
        }
        let series = columns.measured.iter().map(|&column| {
            series(column, &columns.metric_name(column, batch, row), MetricOrigin::Listed)
        });
        let series = series.collect::<Result<_, _>>()?;
        self.current = self.strata.len();
        if !columns.variables.is_empty() {
            self.index.insert(key, self.current);
        }
        let (opening, leader) = ((0.0, FileCell::EMPTY), (FileCell::EMPTY, 0));
        self.strata.push(Stratum {
            key,
            time: f64::NAN,
            opening,
            leader,
            series,
            ids: RowIds::of_table(key),
            rows: Vec::new(),
            steps: Vec::new(),
        });
        Ok(())
    }

    /// Gives a stratum's waiting rows to its series, column by column.
    fn flush(
        &mut self,
        stratum: usize,
        part: &mut FileRuns,
        columns: &ColumnPositions,
        import: &Import,
        batch: &RowBatch,
    ) {
        let Stratum { series, rows, steps, ids, .. } = &mut self.strata[stratum];
        let from = CellSource { import, words: &batch.words, file: &part.place };
        let (first, last) = (rows[0] as usize, rows[rows.len() - 1] as usize);
        let place = || part.place.at(batch.lines[first]);
        if let Some(agent) = columns.agent {
            let (scale, mut start) = (part.scale.unwrap_or_default(), 0);
            for &(time, end) in steps.iter() {
                let agents =
                    rows[start..end].iter().map(|&row| batch.columns[agent][row as usize].0);
                ids.note(scale.step(time), agents);
                start = end;
            }
        }
        for (series, &column) in series.iter_mut().zip(&columns.measured) {
            let (all, info) = (&batch.columns[column], &mut part.infos[series.info]);
            let cells = if last + 1 - first == rows.len() {
                &all[first..=last]
            } else {
                self.gathered.clear();
                self.gathered.extend(rows.iter().map(|&row| all[row as usize]));
                &self.gathered
            };
            let is_repeated = columns.layout.columns[column].is_repeated;
            if !is_repeated && series.take_numbers(info, steps, cells, place) {
                continue;
            }
            let mut start = 0;
            for &(time, end) in steps.iter() {
                for (&cell, &row) in cells[start..end].iter().zip(&rows[start..end]) {
                    if is_repeated && series.has_just_taken(time, cell) {
                        continue;
                    }
                    series.begin(time);
                    let agent = columns.agent.map(|agent| batch.columns[agent][row as usize]);
                    // Mesa writes one row with no agent for a step that has none.
                    if is_repeated || !(cell.is_blank() && agent.is_some_and(FileCell::is_blank)) {
                        let id =
                            agent.map(FileCell::number).filter(|id| *id >= 0.0).map(|id| id as u64);
                        series.take(info, from, cell, batch.lines[row as usize], id);
                    }
                }
                start = end;
            }
        }
        if let (Some(series), Some(column), 0) = (&mut self.times, columns.times, stratum) {
            // Events are counted by whole step, which makes their count a rate.
            let scale = part.scale.unwrap_or_default();
            let rounded = |time: f64| scale.time(scale.step(time));
            steps.iter_mut().for_each(|step| step.0 = rounded(step.0));
            self.gathered.clear();
            self.gathered.extend(rows.iter().map(|&row| batch.columns[column][row as usize]));
            let info = &mut part.infos[series.info];
            if !series.take_numbers(info, steps, &self.gathered, place) {
                for (&cell, &row) in self.gathered.iter().zip(rows.iter()) {
                    series.begin(rounded(cell.number()));
                    series.take(info, from, cell, batch.lines[row as usize], None);
                }
            }
        }
        rows.clear();
        steps.clear();
    }

    pub fn close(
        self,
        part: &mut FileRuns,
        run: usize,
        columns: &ColumnPositions,
        import: &Import,
    ) -> Result<(), Error> {
        let mut all = Vec::from_iter(self.strata.into_iter().map(|own| (own.series, own.ids)));
        let mut draft = std::mem::replace(&mut part.drafts[run], DraftRun::new(part.place.clone()));
        if let Some(times) = self.times {
            let mut events = MetricFeed::start(
                part,
                import,
                run,
                ("number of rows", "number of rows"),
                MetricOrigin::Events,
            )?;
            let from = CellSource { import, words: &Default::default(), file: &part.place };
            events.begin(draft.last_time);
            events.take(
                &mut part.infos[events.info],
                from,
                FileCell::of(draft.rows as f64),
                draft.last_line,
                None,
            );
            all.push((vec![times, events], RowIds::of_table(0)));
        }
        draft.metrics.reserve_exact(all.iter().map(|(series, _)| series.len()).sum());
        let mut deriver = Deriver::default();
        for (series, ids) in all {
            series
                .into_iter()
                .try_for_each(|own| own.close(part, &mut draft, (&mut deriver, &ids)))?;
        }
        draft.derive(deriver);
        let named = |(column, _, value): (usize, FileCell, Value)| {
            (columns.layout.columns[column].name.clone(), value)
        };
        draft.constants = self.constants.into_iter().map(named).collect();
        draft.constants.shrink_to_fit();
        part.drafts[run] = draft;
        Ok(())
    }
}

#[cold]
fn bad_step(columns: &ColumnPositions, batch: &RowBatch, row: usize, place: &FilePlace) -> Error {
    let step = columns.step.unwrap_or(0);
    let (name, text) =
        (&columns.layout.columns[step].name, batch.words.show(batch.columns[step][row]));
    place.error(format!(
        "the step column `{name}` holds `{text}`, which is no number or date; mend or remove the row, name another column with --step, or say --rows steps and --ignore this one"
    ))
}

#[cold]
fn snag(
    is_repeat: bool,
    time: f64,
    before: f64,
    draft: &DraftRun,
    place: &FilePlace,
) -> OrderFault {
    let run = draft.name();
    match is_repeat {
        true => OrderFault::Repeat(place.error(format!(
            "{run} has step {time} twice, so the row or the run is doubled. If a column tells the rows apart, \
             name it with --run, --param, --agent or --variable; if they are unnamed agents, say --rows agents"
        ))),
        false => OrderFault::Back(place.error(format!(
            "step {time} comes after step {before}, and no column tells runs apart; name one with --run, or say --rows runs"
        ))),
    }
}
