//! Turning the fields of delimited text into cells.

use std::borrow::Cow;

use super::number::{BLOCK, NumberBlock, UNREAD};
use crate::import::batch::FieldKind;
use crate::import::cell::{FileCell, WordTable, mix};
use crate::import::roles::Decimal;

/// A fault, at a line counted from the start of its chunk.
pub(super) type LineFault = (u64, String);

/// The decimal marks that were met.
#[derive(Clone, Debug, Default)]
pub(super) struct DecimalMarks {
    has_point: bool,
    /// Whether some comma can only be a decimal one, as in `0,125` or `12,5`.
    is_comma_sure: bool,
    /// The first number with a comma, and its line.
    comma: Option<(u64, String)>,
}

impl DecimalMarks {
    pub fn merge(&mut self, other: &mut Self, first_line: u64) {
        self.has_point |= other.has_point;
        self.is_comma_sure |= other.is_comma_sure;
        if self.comma.is_none() {
            self.comma = other.comma.take().map(|(line, text)| (first_line + line, text));
        }
    }

    /// Refuses a file whose commas could as well group thousands.
    pub fn check(&self) -> Result<(), LineFault> {
        let Some((line, text)) = &self.comma else { return Ok(()) };
        let cause = match (self.has_point, self.is_comma_sure) {
            (false, true) => return Ok(()),
            (true, _) => "has a comma, and other numbers have a decimal point",
            (false, false) => "may have a decimal comma or a thousands separator",
        };
        Err((*line, format!("`{text}` {cause}; say which with --decimal comma or --decimal point")))
    }
}

/// A field without its spaces and quotes. NetLogo quotes texts twice.
pub(super) fn unquote(field: &str) -> Cow<'_, str> {
    fn inner(text: &str) -> Option<&str> {
        text.strip_prefix('"')?.strip_suffix('"')
    }
    match inner(field.trim()) {
        Some(text) if text.contains('"') => {
            let text = text.replace("\"\"", "\"");
            inner(&text)
                .filter(|text| !text.contains('"'))
                .unwrap_or(&text)
                .trim()
                .to_owned()
                .into()
        }
        Some(text) => text.trim().into(),
        None => field.trim().into(),
    }
}

/// Reads the fields of one chunk.
pub(super) struct FieldReader<'a> {
    buffer: &'a [u8],
    decimal: Option<Decimal>,
    words: &'a mut WordTable,
    lines: &'a [u64],
    /// Short texts met lately, by their bytes and length.
    recent: [(u128, FileCell); 256],
    pub marks: DecimalMarks,
}

impl<'a> FieldReader<'a> {
    pub fn new(
        buffer: &'a [u8],
        decimal: Option<Decimal>,
        words: &'a mut WordTable,
        lines: &'a [u64],
    ) -> Self {
        let recent = [(0, FileCell::EMPTY); 256];
        Self { buffer, decimal, words, lines, recent, marks: DecimalMarks::default() }
    }

    /// Reads one column. `span` gives the start and end of the field in a row.
    #[inline(always)]
    pub fn read(
        &mut self,
        span: impl Fn(usize) -> (usize, usize),
        reading: FieldKind,
        cells: &mut Vec<FileCell>,
    ) -> Result<(), LineFault> {
        let (buffer, rows) = (self.buffer, self.lines.len());
        let mut block = NumberBlock { ends: [0; BLOCK], lengths: [0; BLOCK], signs: [0; BLOCK] };
        cells.clear();
        for first in (0..rows).step_by(BLOCK) {
            let (count, lead) = (BLOCK.min(rows - first), buffer[span(first).0]);
            let is_text = buffer[span(first).0 + usize::from(lead == b'"')].is_ascii_alphabetic();
            let mut read = [UNREAD; BLOCK];
            if !is_text && count > 4 && self.decimal != Some(Decimal::Comma) {
                let mut longest = 0;
                let mut set = |row: usize, start: usize, end: usize| {
                    let sign = u32::from(buffer[start] == b'-');
                    let length = (end as u32).wrapping_sub(start as u32 + sign);
                    (block.ends[row], block.lengths[row], block.signs[row]) =
                        (end as u32, length, sign);
                    longest = longest.max(length);
                };
                if lead == b'"' || lead == b' ' {
                    for row in 0..count {
                        let (start, end) = span(first + row);
                        let is_quoted =
                            end > start + 1 && buffer[start] == b'"' && buffer[end - 1] == b'"';
                        set(
                            row,
                            start + usize::from(is_quoted || buffer[start] == b' '),
                            end - usize::from(is_quoted),
                        );
                    }
                } else {
                    for row in 0..count {
                        let (start, end) = span(first + row);
                        set(row, start, end);
                    }
                }
                self.marks.has_point |= match longest {
                    ..=8 => block.read::<1>(buffer, &mut read),
                    _ if longest < 16 || reading == FieldKind::Label => {
                        block.read::<2>(buffer, &mut read)
                    }
                    _ => block.read::<3>(buffer, &mut read),
                };
            }
            if read[..count].iter().fold(false, |any, &cell| any | (cell == UNREAD)) {
                for (row, cell) in
                    (first..).zip(&mut read[..count]).filter(|(_, cell)| **cell == UNREAD)
                {
                    *cell = self.single(span(row), reading, row)?;
                }
            }
            cells.extend_from_slice(&read[..count]);
        }
        Ok(())
    }

    #[inline(always)]
    fn single(
        &mut self,
        (start, end): (usize, usize),
        reading: FieldKind,
        row: usize,
    ) -> Result<FileCell, LineFault> {
        let (text, length) = (&self.buffer[start..], end - start);
        if text[0] <= b'9'
            && reading != FieldKind::Label
            && self.decimal != Some(Decimal::Comma)
            && let Ok(number) = fast_float2::parse::<f64, _>(&text[..length])
            && number.is_finite()
        {
            self.marks.has_point = self.marks.has_point || text[..length].contains(&b'.');
            return Ok(FileCell::of(number));
        }
        let (Some(bytes), 1..16) = (text.first_chunk(), length) else {
            return if length == 0 {
                Ok(FileCell::EMPTY)
            } else {
                self.unusual(start, end, reading, row)
            };
        };
        let key = u128::from_le_bytes(*bytes) << (128 - 8 * length) | length as u128;
        let slot = mix(key as u64, (key >> 64) as u64) as usize % self.recent.len();
        if self.recent[slot].0 != key {
            self.recent[slot] = (key, self.unusual(start, end, reading, row)?);
        }
        Ok(self.recent[slot].1)
    }

    #[inline(never)]
    fn unusual(
        &mut self,
        start: usize,
        end: usize,
        reading: FieldKind,
        row: usize,
    ) -> Result<FileCell, LineFault> {
        let line = self.lines[row];
        let Ok(field) = str::from_utf8(&self.buffer[start..end]) else {
            return Err((line, "the text is not UTF-8; save the file as UTF-8".into()));
        };
        if field.contains(['\n', '\r']) && !field.trim_start().starts_with('"') {
            return Err((line, "a quotation mark stands in the middle of a field".into()));
        }
        if reading == FieldKind::Quoted && field == "\"\"" {
            return Ok(self.words.text(""));
        }
        let mut text = unquote(field);
        if text.starts_with('\u{2212}') {
            text = text.replacen('\u{2212}', "-", 1).into();
        }
        if reading == FieldKind::Label && !text.contains([',', '.']) {
            return Ok(self.words.label(&text));
        }
        Ok(self.marked(&text, line).unwrap_or_else(|| self.words.parse(&text)))
    }

    /// A number with a decimal comma, or with its thousands grouped.
    fn marked(&mut self, text: &str, line: u64) -> Option<FileCell> {
        let number = |text: &str| fast_float2::parse(text).ok().map(FileCell::of);
        let size = text.trim_start_matches(['-', '+']);
        if !size.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let groups = |mark: char, decimal: char| {
            let mut pieces = size.split(decimal).next().unwrap_or("").split(mark);
            size.contains(mark)
                && pieces.next().is_some_and(|first| first.len() <= 3 && !first.starts_with('0'))
                && pieces.all(|piece| piece.len() == 3)
        };
        match self.decimal {
            Some(Decimal::Point) => groups(',', '.').then(|| number(&text.replace(',', "")))?,
            Some(Decimal::Comma) if groups('.', ',') => {
                number(&text.replace('.', "").replace(',', "."))
            }
            Some(Decimal::Comma) => number(&text.replace(',', ".")),
            None if !text.contains(',') => {
                number(text).inspect(|_| self.marks.has_point |= text.contains('.'))
            }
            None => {
                let cell = number(&text.replace(',', "."))?;
                self.marks.is_comma_sure |= !groups(',', '.');
                self.marks.comma.get_or_insert_with(|| (line, text.to_owned()));
                Some(cell)
            }
        }
    }
}
