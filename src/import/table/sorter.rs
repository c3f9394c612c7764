//! Sorting the rows of a table into runs and steps, as they stream.

use std::collections::HashMap;
use std::ops::Range;

use super::columns::ColumnPositions;
use super::layout::TableLayout;
use super::open_run::{OpenRun, OrderFault};
use crate::Error;
use crate::import::batch::RowBatch;
use crate::import::cell::{FileCell, seed_of};
use crate::import::draft::{DraftRun, FileRuns};
use crate::import::names;
use crate::import::options::Import;
use crate::import::roles::{Format, Role, Rows};
use crate::import::source::FilePlace;

pub(super) struct RowSorter<'a> {
    pub part: FileRuns,
    /// Why the rows cannot be taken in this order.
    pub snag: Option<OrderFault>,
    import: &'a Import,
    columns: ColumnPositions<'a>,
    keys: Vec<usize>,
    /// For each key column, whether it has held a number, and its first word.
    key_kinds: Vec<(bool, Option<(FilePlace, String)>)>,
    /// How many runs may be under way at once.
    most_open: usize,
    /// The latest run with each key, by its position among the drafts.
    latest: HashMap<Box<[FileCell]>, usize>,
    /// The runs under way, each with the line on which it was last met.
    open: HashMap<usize, (OpenRun, u64)>,
}

impl<'a> RowSorter<'a> {
    pub fn new(
        part: FileRuns,
        layout: &'a TableLayout,
        import: &'a Import,
        most_open: usize,
        is_sorted: bool,
    ) -> Self {
        let (columns, keys) = (ColumnPositions::new(layout, is_sorted), layout.keys());
        Self {
            part,
            snag: None,
            import,
            columns,
            key_kinds: vec![(false, None); keys.len()],
            keys,
            most_open,
            latest: HashMap::new(),
            open: HashMap::new(),
        }
    }

    /// Takes a batch, and says whether it could.
    pub fn take(&mut self, batch: &RowBatch) -> Result<bool, Error> {
        let (mut start, mut key) = (0, Vec::new());
        while start < batch.len() {
            key.clear();
            key.extend(self.keys.iter().map(|&column| batch.columns[column][start]));
            let end = self.end_of_key(batch, start, &key);
            let mut run = self.latest.get(&key[..]).copied();
            if let Some(closed) = run.filter(|run| !self.open.contains_key(run)) {
                if !self.columns.starts_afresh(batch, start, &self.part.drafts[closed]) {
                    self.snag = Some(OrderFault::Reopened);
                    return Ok(false);
                }
                run = None;
            }
            while start < end {
                let index = run.map_or_else(|| self.start_run(batch, start, &key), Ok)?;
                start = match self.feed(index, batch, start..end)? {
                    Ok(next) => next,
                    Err(snag) => {
                        self.snag = Some(snag);
                        return Ok(false);
                    }
                };
                // The steps start again, so the rest is another run with the same key.
                if start < end {
                    self.close(index)?;
                    run = None;
                }
            }
        }
        Ok(true)
    }

    fn end_of_key(&self, batch: &RowBatch, start: usize, key: &[FileCell]) -> usize {
        // Looking a stretch at a time keeps a key that never changes from being searched often.
        let (mut end, mut stretch) = (start + 1, 4);
        loop {
            let far = batch.len().min(end + stretch);
            let same = self.keys.iter().zip(key).fold(far - end, |same, (&column, cell)| {
                batch.columns[column][end..end + same]
                    .iter()
                    .position(|other| other != cell)
                    .unwrap_or(same)
            });
            end += same;
            if end < far || end == batch.len() {
                return end;
            }
            stretch *= 4;
        }
    }

    fn feed(
        &mut self,
        index: usize,
        batch: &RowBatch,
        rows: Range<usize>,
    ) -> Result<Result<usize, OrderFault>, Error> {
        let (run, line) =
            self.open.get_mut(&index).expect("the run was found open, or was just started");
        *line = batch.lines[rows.start];
        run.take(&mut self.part, index, &self.columns, self.import, batch, rows)
    }

    fn start_run(
        &mut self,
        batch: &RowBatch,
        row: usize,
        key: &[FileCell],
    ) -> Result<usize, Error> {
        if self.open.len() >= self.most_open {
            let idlest = self.open.iter().map(|(&index, (_, line))| (*line, index)).min();
            idlest.into_iter().try_for_each(|(_, index)| self.close(index))?;
        }
        let layout = self.columns.layout;
        let mut draft = DraftRun::new(self.part.place.at(batch.lines[row]));
        let mut labels = Vec::new();
        for (&index, &cell) in self.keys.iter().zip(key) {
            let name = &layout.columns[index].name;
            match layout.columns[index].role {
                Some(Role::Seed) => draft.seed = seed_of(&batch.words.value(cell)),
                Some(Role::Parameter) => draft.params.push((name.clone(), batch.words.value(cell))),
                _ if cell.is_blank() => {
                    return Err(draft.place.error(format!("`{name}` is empty")));
                }
                _ => {
                    match (layout.format, &*name.to_lowercase()) {
                        (Format::MesaBatch, "iteration") => draft.replicate = cell.0,
                        (Format::Krabmaga, "run") => draft.replicate = cell.0,
                        (Format::Krabmaga, _) => draft.point = cell.0,
                        _ => {}
                    }
                    labels.push(format!("{} {}", names::run_label(name), batch.words.show(cell)));
                }
            }
        }
        self.refuse_stray_word(batch, key, &draft.place)?;
        labels.sort();
        draft.key = (!labels.is_empty()).then(|| labels.join(", ").into());
        let index = self.part.drafts.len();
        self.part.drafts.push(draft);
        self.latest.insert(key.into(), index);
        self.open.insert(index, (OpenRun::new(&self.columns, batch, row), 0));
        Ok(index)
    }

    /// A word among the numbers of runs or seeds would otherwise pass for one more run.
    fn refuse_stray_word(
        &mut self,
        batch: &RowBatch,
        key: &[FileCell],
        place: &FilePlace,
    ) -> Result<(), Error> {
        for ((&index, cell), (has_number, word)) in
            self.keys.iter().zip(key).zip(&mut self.key_kinds)
        {
            let column = &self.columns.layout.columns[index];
            let text = batch
                .words
                .as_text(*cell)
                .filter(|text| text.contains(|c: char| !c.is_ascii_digit() && c != '-'));
            *has_number |= cell.number().is_finite();
            *word = word.take().or_else(|| Some((place.clone(), text?.to_owned())));
            if let (true, Some((place, text)), Some(Role::Run | Role::Seed)) =
                (*has_number, word, column.role)
            {
                return Err(
                    place.error(format!("`{}` is `{text}`, and elsewhere a number", column.name))
                );
            }
        }
        Ok(())
    }

    fn close(&mut self, index: usize) -> Result<(), Error> {
        let run = self.open.remove(&index);
        run.map_or(Ok(()), |(run, _)| run.close(&mut self.part, index, &self.columns, self.import))
    }

    pub fn finish(mut self) -> Result<FileRuns, Error> {
        let mut open: Vec<usize> = self.open.keys().copied().collect();
        open.sort_unstable();
        open.into_iter().try_for_each(|index| self.close(index))?;
        if self.part.drafts.is_empty() {
            return Err(self.part.place.error("has a header and no rows"));
        }
        let layout = self.columns.layout;
        let has_repeats = layout.rows == Some(Rows::Agents) && layout.format == Format::Ixa;
        self.part.is_event_log |=
            layout.findings.is_event_log || has_repeats || layout.measured().is_empty();
        Ok(self.part)
    }
}
