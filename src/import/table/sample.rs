//! The first rows of a table, and the patterns in their columns.

use std::collections::HashMap;
use std::ops::Range;

use crate::import::batch::{FieldKind, RowBatch, RowSource};
use crate::import::cell::{FileCell, WordTable, mix};
use crate::import::date;
use crate::import::marks::{Unmarked, unmark};
use crate::record::TimeScale;

/// Enough rows to show several runs of most tables, and few enough to cost nothing beside the rest.
const MOST_ROWS: usize = 8000;
const MOST_CELLS: usize = 200_000;

pub(super) struct TableSample {
    /// Rows with the same run, seed and parameters are brought together, and keep their order.
    pub batch: RowBatch,
    /// The rows of each such group.
    pub groups: Vec<Range<usize>>,
    pub is_whole: bool,
    /// Whether the groups stood together in the file too.
    pub is_grouped: bool,
}

impl TableSample {
    pub fn take(rows: &RowSource, kinds: Vec<FieldKind>, keys: &[usize]) -> Self {
        let wanted = (MOST_CELLS / kinds.len().max(1)).clamp(50, MOST_ROWS);
        let mut batch = RowBatch::new(kinds.len());
        // A fault in the file is reported when it is read in earnest.
        _ = rows(kinds, &mut |more| {
            batch.append(more);
            Ok(batch.len() <= wanted)
        });
        let (count, mut known, mut moves) = (batch.len().min(wanted), HashMap::new(), 0);
        let key =
            |row: usize| keys.iter().fold(0, |hash, &key| mix(hash, batch.columns[key][row].0));
        let mut members: Vec<Vec<u32>> = Vec::new();
        for stretch in
            Vec::from_iter(0..count as u32).chunk_by(|&a, &b| key(a as usize) == key(b as usize))
        {
            let group = *known.entry(key(stretch[0] as usize)).or_insert(members.len());
            members.resize(known.len(), Vec::new());
            members[group].extend(stretch);
            moves += 1;
        }
        let is_whole = batch.len() <= wanted;
        batch.reorder(&members.concat());
        let groups = end_to_end(members.iter().map(Vec::len));
        Self { batch, groups, is_whole, is_grouped: 2 * moves <= count || moves == members.len() }
    }

    /// A column's numbers, with NaN for everything else.
    pub fn numbers(&self, column: usize) -> Vec<f64> {
        self.batch.columns[column].iter().map(|cell| cell.number()).collect()
    }

    /// The order of day and month that reads all of a column's dates, and leaves the smallest gaps.
    pub fn day_order(&self, column: usize, approved: Option<bool>) -> Option<bool> {
        let texts =
            || self.batch.columns[column].iter().filter_map(|&cell| self.batch.words.as_text(cell));
        let widest_gap = |is_day_first: bool| {
            let times: Vec<f64> =
                texts().map(|text| date::seconds(text, is_day_first)).collect::<Option<_>>()?;
            let gap = times.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max);
            (!times.is_empty()).then_some((
                approved != Some(is_day_first),
                gap as u64,
                is_day_first,
            ))
        };
        [false, true]
            .into_iter()
            .filter_map(widest_gap)
            .min()
            .map(|(.., is_day_first)| is_day_first)
    }

    /// A column as times, if all of it is numbers or dates.
    pub fn timeline(&self, column: usize) -> Option<Timeline> {
        let (cells, day_order) = (&self.batch.columns[column], self.day_order(column, None));
        let time = |&cell: &FileCell| {
            Some(time_in(cell, &self.batch.words, day_order)).filter(|time| time.is_finite())
        };
        let times: Vec<f64> =
            cells.iter().map(time).collect::<Option<_>>().filter(|_| !cells.is_empty())?;
        let rising =
            self.groups.iter().flat_map(|rows| times[rows.clone()].chunk_by(|a, b| a <= b));
        let stretches = end_to_end(rising.map(<[f64]>::len));
        Some(Timeline { column, day_order, times, stretches })
    }

    /// Whether a column keeps one value in each of these stretches.
    pub fn is_steady(&self, column: usize, stretches: &[Range<usize>]) -> bool {
        let cells = &self.batch.columns[column];
        stretches
            .iter()
            .all(|rows| cells[rows.clone()].iter().all(|cell| *cell == cells[rows.start]))
    }
}

/// Ranges of these lengths, one after another.
fn end_to_end(lengths: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let next = |end: &mut usize, length| {
        *end += length;
        Some(*end - length..*end)
    };
    lengths.scan(0, next).collect()
}

/// A cell of the step column as a number, or NaN.
pub(super) fn time_in(cell: FileCell, words: &WordTable, day_order: Option<bool>) -> f64 {
    let Some(text) = words.as_text(cell) else { return cell.number() };
    date::seconds(text, day_order.unwrap_or(false)).unwrap_or_else(|| match unmark(text, None) {
        Some(Unmarked::Numbers(_, numbers)) if numbers.len() == 1 => numbers[0].number(),
        _ => f64::NAN,
    })
}

/// A column that may be the time.
pub(super) struct Timeline {
    pub column: usize,
    /// For dates, whether the day comes before the month.
    pub day_order: Option<bool>,
    pub times: Vec<f64>,
    /// The rows over which it does not fall. If it is the time, these are the runs.
    pub stretches: Vec<Range<usize>>,
}

impl Timeline {
    /// The different times of each stretch.
    pub fn levels(&self) -> Vec<Vec<f64>> {
        let levels = |rows: &Range<usize>| {
            self.times[rows.clone()].chunk_by(|a, b| a == b).map(|same| same[0]).collect()
        };
        self.stretches.iter().map(levels).collect()
    }

    /// The times that every stretch goes through, until it ends.
    pub fn shared_levels(&self) -> Option<Vec<f64>> {
        let all = self.levels();
        let longest = all.iter().max_by_key(|levels| levels.len())?;
        all.iter().all(|levels| longest.starts_with(levels)).then(|| longest.clone())
    }

    /// The rows that share a stretch and a time.
    pub fn moments(&self) -> Vec<Range<usize>> {
        let same =
            self.stretches.iter().flat_map(|rows| self.times[rows.clone()].chunk_by(|a, b| a == b));
        end_to_end(same.map(<[f64]>::len))
    }

    /// Whether dates are days of the calendar, and not times of day or durations.
    pub fn has_dates(&self) -> bool {
        self.day_order.is_some() && self.times.iter().any(|time| time.abs() > 366.0 * date::DAY)
    }

    pub fn scale(&self) -> TimeScale {
        let span = |levels: Vec<f64>| (levels[0], levels[levels.len() - 1], levels.len() as u64);
        TimeScale::fit(&Vec::from_iter(self.levels().into_iter().map(span)), self.has_dates())
    }
}
