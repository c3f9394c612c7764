//! Some rows of a table, column by column.

use super::cell::{FileCell, WordTable};
use crate::Error;

#[derive(Debug, Default)]
pub(super) struct RowBatch {
    pub columns: Vec<Vec<FileCell>>,
    /// The line of the file on which each row starts.
    pub lines: Vec<u64>,
    pub words: WordTable,
}

/// How a column's text is turned into cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FieldKind {
    Value,
    /// A name or seed: a long integer keeps all its digits.
    Label,
    /// A value that is always quoted, so that `""` is a text, and only nothing is empty.
    Quoted,
    Skip,
}

impl RowBatch {
    pub fn new(width: usize) -> Self {
        Self { columns: vec![Vec::new(); width], ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(Vec::clear);
        self.lines.clear();
        self.words.0.clear();
    }

    /// Sends and clears a batch that has grown large enough, and says whether to go on.
    pub fn send_if_full(&mut self, sink: &mut BatchSink) -> Result<bool, Error> {
        if self.len() * (self.columns.len() + 1) < 1 << 15 && self.words.0.len() < 1024 {
            return Ok(true);
        }
        sink(self).inspect(|_| self.clear())
    }

    pub fn append(&mut self, other: &Self) {
        for (own, theirs) in self.columns.iter_mut().zip(&other.columns) {
            own.extend_from_slice(theirs);
        }
        self.lines.extend_from_slice(&other.lines);
        self.words.0.extend(other.words.0.iter().map(|(&cell, word)| (cell, word.clone())));
    }

    /// Puts the rows in the given order.
    pub fn reorder(&mut self, order: &[u32]) {
        for column in self.columns.iter_mut().filter(|column| !column.is_empty()) {
            *column = order.iter().map(|&row| column[row as usize]).collect();
        }
        self.lines = order.iter().map(|&row| self.lines[row as usize]).collect();
    }
}

/// Takes each batch in turn, and says whether to go on.
pub(super) type BatchSink<'a> = dyn FnMut(&mut RowBatch) -> Result<bool, Error> + Send + 'a;

/// Sends a table's rows to a sink, from the top each time, and says whether the last line was ended.
pub(super) type RowSource<'a> = dyn Fn(Vec<FieldKind>, &mut BatchSink) -> Result<bool, Error> + 'a;
