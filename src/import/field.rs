//! Turning the fields of delimited text into cells.

use std::borrow::Cow;

use super::Decimal;
use super::batch::Reading;
use super::cell::{Cell, Words, mix};
use super::number::{WINDOW, short_number, word_at};
use super::scan::Fault;

/// The decimal marks that were met.
#[derive(Clone, Debug, Default)]
pub(super) struct Marks {
    has_point: bool,
    /// Whether some comma can only be a decimal one, as in `0,125` or `12,5`.
    is_comma_sure: bool,
    /// The first number with a comma, and its line.
    comma: Option<(u64, String)>,
}

impl Marks {
    pub fn merge(&mut self, other: &mut Self, first_line: u64) {
        self.has_point |= other.has_point;
        self.is_comma_sure |= other.is_comma_sure;
        if self.comma.is_none() {
            self.comma = other.comma.take().map(|(line, text)| (first_line + line, text));
        }
    }

    /// Refuses a file whose commas could as well group thousands.
    pub fn check(&self) -> Result<(), Fault> {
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
pub(super) struct Fields<'a> {
    buffer: &'a [u8],
    decimal: Option<Decimal>,
    words: &'a mut Words,
    lines: &'a [u64],
    /// Short texts met lately, by their bytes and length.
    recent: [([u64; 3], Cell); 256],
    pub marks: Marks,
}

impl<'a> Fields<'a> {
    pub fn new(
        buffer: &'a [u8],
        decimal: Option<Decimal>,
        words: &'a mut Words,
        lines: &'a [u64],
    ) -> Self {
        let recent = [([u64::MAX; 3], Cell::EMPTY); 256];
        Self { buffer, decimal, words, lines, recent, marks: Marks::default() }
    }

    #[inline(always)]
    pub fn read(
        &mut self,
        spans: impl ExactSizeIterator<Item = (usize, usize)>,
        reading: Reading,
        cells: &mut Vec<Cell>,
    ) -> Result<(), Fault> {
        let (buffer, points_group) = (self.buffer, self.decimal == Some(Decimal::Comma));
        let window_at =
            |at: usize| buffer[at..].first_chunk::<WINDOW>().expect("chunks are padded");
        let mut has_point = false;
        cells.resize(spans.len(), Cell::EMPTY);
        for (row, (cell, (start, end))) in cells.iter_mut().zip(spans).enumerate() {
            let (mut window, mut length) = (window_at(start), end - start);
            if window[0] <= b'"' && length >= 2 {
                if window[0] == b' ' {
                    (window, length) = (window_at(start + 1), length - 1);
                } else if window[0] == b'"' && buffer[end - 1] == b'"' {
                    (window, length) = (window_at(start + 1), length - 2);
                }
            }
            if window[0] <= b'9' {
                if length <= 18
                    && let Some((number, point)) = short_number(window, length)
                    && !(point && points_group)
                {
                    has_point |= point;
                    *cell = Cell::of(number);
                    continue;
                }
                if reading == Reading::Value
                    && !points_group
                    && let Some(Ok(number)) = window.get(..length).map(fast_float2::parse::<f64, _>)
                    && number.is_finite()
                {
                    has_point = has_point || window[..length].contains(&b'.');
                    *cell = Cell::of(number);
                    continue;
                }
            }
            if end - start > 23 {
                *cell = self.unusual(start, end, reading, row)?;
                continue;
            }
            let (window, length) = (window_at(start), end - start);
            let part = |at: usize| {
                word_at(window, at) & !u64::MAX.unbounded_shl(8 * length.saturating_sub(at) as u32)
            };
            let tag = (length as u64) << 57 | u64::from(reading == Reading::Label) << 56;
            let key = [part(0), part(8), part(16) | tag];
            let slot = mix(key[1] ^ key[2], key[0]) as usize % 256;
            let known = &self.recent[slot].0;
            if (known[0] ^ key[0]) | (known[1] ^ key[1]) | (known[2] ^ key[2]) != 0 {
                self.recent[slot] = (key, self.unusual(start, end, reading, row)?);
            }
            *cell = self.recent[slot].1;
        }
        self.marks.has_point |= has_point;
        Ok(())
    }

    #[inline(never)]
    fn unusual(
        &mut self,
        start: usize,
        end: usize,
        reading: Reading,
        row: usize,
    ) -> Result<Cell, Fault> {
        let line = self.lines[row];
        let Ok(field) = str::from_utf8(&self.buffer[start..end]) else {
            return Err((line, "the text is not UTF-8; save the file as UTF-8".into()));
        };
        if field.contains(['\n', '\r']) && !field.trim_start().starts_with('"') {
            return Err((line, "a quotation mark stands in the middle of a field".into()));
        }
        let mut text = unquote(field);
        if text.starts_with('\u{2212}') {
            text = text.replacen('\u{2212}', "-", 1).into();
        }
        let digits = text.trim_start_matches('-');
        if reading == Reading::Label
            && digits.len() > 15
            && digits.bytes().all(|b| b.is_ascii_digit())
        {
            return Ok(self.words.text(&text));
        }
        Ok(self.marked(&text, line).unwrap_or_else(|| self.words.parse(&text)))
    }

    /// A number with a decimal comma, or with its thousands grouped.
    fn marked(&mut self, text: &str, line: u64) -> Option<Cell> {
        let number = |text: &str| fast_float2::parse(text).ok().map(Cell::of);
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
            None if !text.contains(',') => None,
            None => {
                let cell = number(&text.replace(',', "."))?;
                self.marks.is_comma_sure |= !groups(',', '.');
                self.marks.comma.get_or_insert_with(|| (line, text.to_owned()));
                Some(cell)
            }
        }
    }
}
