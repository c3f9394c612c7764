//! Cutting a chunk of delimited text into rows and fields.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::field::{DecimalMarks, FieldReader, LineFault};
use crate::import::batch::{FieldKind, RowBatch};
use crate::import::limits;
use crate::import::roles::Decimal;

/// Bytes that must follow a chunk in its buffer, so that wide loads stay inside it.
pub(super) const PADDING: usize = 64;

/// What the rows of a table look like.
#[derive(Clone, Debug)]
pub(super) struct RowShape {
    pub separator: u8,
    pub readings: Vec<FieldKind>,
    pub decimal: Option<Decimal>,
    /// The header's line, which comes again where files were joined end to end.
    pub header: Vec<u8>,
    /// Whether a row may leave out its last fields.
    pub is_ragged: bool,
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Scanner {
    /// Where each field starts. It ends one byte before the next starts.
    starts: Vec<u32>,
    /// For each line end, the number of fields before it.
    breaks: Vec<u32>,
    /// The first field of each row.
    rows: Vec<u32>,
    /// The number of fields in each row, for ragged tables.
    widths: Vec<u32>,
    pub marks: DecimalMarks,
}

impl Scanner {
    /// Fills the batch from the first `length` bytes, which end a line, and counts their lines.
    pub fn scan(
        &mut self,
        buffer: &[u8],
        length: usize,
        shape: &RowShape,
        batch: &mut RowBatch,
    ) -> Result<u64, LineFault> {
        batch.clear();
        dispatch!(Level::new(), simd => {
            let (breaks, has_quoted_break) = self.split(simd, buffer, length, shape.separator);
            let lines = self.find_rows(buffer, breaks, has_quoted_break, shape, batch)?;
            self.read_columns(buffer, shape, batch)?;
            Ok(lines)
        })
    }

    /// Finds the separators and line ends outside quotes. Returns the number of line ends, and
    /// whether there were others inside quotes.
    #[inline(always)]
    fn split<S: Simd>(
        &mut self,
        simd: S,
        buffer: &[u8],
        length: usize,
        separator: u8,
    ) -> (usize, bool) {
        let (mut fields, mut breaks, mut in_quotes, mut quoted_breaks) = (0, 0, 0u64, 0);
        for at in (0..length).step_by(64) {
            if self.starts.len() < fields + 130 || self.breaks.len() < breaks + 64 {
                self.starts.resize(self.starts.len().max(2 * fields + 130), 0);
                self.breaks.resize(self.breaks.len().max(2 * breaks + 64), 0);
            }
            let block = u8x64::from_slice(simd, &buffer[at..at + 64]);
            let inside = u64::MAX >> 64usize.saturating_sub(length - at);
            let mut quoted = block.simd_eq(b'"').to_bitmask() & inside;
            let mut ends = (block.simd_eq(b'\n') | block.simd_eq(b'\r')).to_bitmask() & inside;
            let mut cuts = block.simd_eq(separator).to_bitmask() & inside | ends;
            if quoted | in_quotes != 0 {
                for shift in [1, 2, 4, 8, 16, 32] {
                    quoted ^= quoted << shift;
                }
                quoted ^= in_quotes;
                in_quotes = (quoted.cast_signed() >> 63).cast_unsigned();
                quoted_breaks |= ends & quoted;
                (ends, cuts) = (ends & !quoted, cuts & !quoted);
            }
            // Both loops write past the last set bit, which is cheaper than a mispredicted exit.
            let count = ends.count_ones() as usize;
            for slots in
                self.breaks[breaks..].as_chunks_mut::<4>().0.iter_mut().take(count.div_ceil(4))
            {
                for slot in slots {
                    *slot = fields as u32 + (cuts & (ends ^ ends.wrapping_sub(1))).count_ones();
                    ends &= ends.wrapping_sub(1);
                }
            }
            breaks += count;
            let count = cuts.count_ones() as usize;
            let slots = self.starts[fields + 1..].as_chunks_mut::<8>().0;
            for slots in slots.iter_mut().take(count.div_ceil(8)) {
                for slot in slots {
                    *slot = at as u32 + 1 + cuts.trailing_zeros();
                    cuts &= cuts.wrapping_sub(1);
                }
            }
            fields += count;
        }
        (breaks, quoted_breaks != 0)
    }

    #[inline(always)]
    fn find_rows(
        &mut self,
        buffer: &[u8],
        breaks: usize,
        has_quoted_break: bool,
        shape: &RowShape,
        batch: &mut RowBatch,
    ) -> Result<u64, LineFault> {
        let width = shape.readings.len();
        self.rows.resize(breaks, 0);
        batch.lines.resize(breaks, 0);
        self.widths.clear();
        let (mut first, mut start, mut line, mut count) = (0, 0, 0, 0);
        let (starts, rows, lines) =
            (&self.starts[..], &mut self.rows[..], &mut batch.lines[..breaks]);
        let is_ragged = shape.is_ragged;
        for &next in &self.breaks[..breaks] {
            let end = starts[next as usize] as usize - 1;
            let found = (next - first) as usize;
            // Most rows start with a digit, and are then neither blank nor a header.
            let lead = buffer[start + usize::from(buffer[start] == b'"')];
            let is_usual = found == width && lead.is_ascii_digit();
            let fields = || &starts[first as usize..][..=found];
            if is_usual
                || (end > start
                    && is_row(&buffer[start..end], fields(), shape).map_err(|why| (line, why))?)
            {
                (rows[count], lines[count]) = (first, line);
                count += 1;
                if is_ragged {
                    self.widths.push(found as u32);
                }
            }
            line += u64::from(buffer[end] == b'\n' || buffer[end + 1] != b'\n');
            if has_quoted_break {
                line += memchr::memchr_iter(b'\n', &buffer[start..end]).count() as u64;
            }
            (first, start) = (next, end + 1);
        }
        self.rows.truncate(count);
        batch.lines.truncate(count);
        if shape.is_ragged && self.rows.len().saturating_mul(width) > limits::SORTED_CELLS / 10 {
            return Err((0, format!("the rows are far shorter than the header's {width} fields")));
        }
        Ok(line)
    }

    #[inline(always)]
    fn read_columns(
        &mut self,
        buffer: &[u8],
        shape: &RowShape,
        batch: &mut RowBatch,
    ) -> Result<(), LineFault> {
        let mut fields = FieldReader::new(buffer, shape.decimal, &mut batch.words, &batch.lines);
        for (index, (&reading, cells)) in shape.readings.iter().zip(&mut batch.columns).enumerate()
        {
            if reading == FieldKind::Skip {
                continue;
            }
            let (rows, widths) = (&self.rows[..], &self.widths[..]);
            let starts = self.starts.get(index..).unwrap_or_default();
            let span = |row: usize| {
                let pair = &starts[rows[row] as usize..][..2];
                (pair[0] as usize, pair[1] as usize - 1)
            };
            match shape.is_ragged {
                true => fields.read(
                    |row| if index < widths[row] as usize { span(row) } else { (0, 0) },
                    reading,
                    cells,
                )?,
                false => fields.read(span, reading, cells)?,
            }
        }
        self.marks = fields.marks;
        Ok(())
    }
}

/// Whether a line holds data. `starts` has the start of each of its fields, and of the next line.
fn is_row(text: &[u8], starts: &[u32], shape: &RowShape) -> Result<bool, String> {
    let is_blank = |text: &[u8]| {
        text.iter().all(|&byte| byte == shape.separator || matches!(byte, b' ' | b'\t' | b'"'))
    };
    let width = shape.readings.len();
    if is_blank(text) || text == shape.header || text.starts_with(b"```") {
        return Ok(false);
    }
    let found = starts.len() - 1;
    let fits = match found > width {
        true => is_blank(&text[(starts[width] - starts[0]) as usize..]),
        false => found == width || shape.is_ragged,
    };
    match (fits, found < width) {
        (true, _) => Ok(true),
        _ if text.starts_with(b"#") => Ok(false),
        (_, true) => Err(format!(
            "the row is cut off or is no data: it has {found} of the header's {width} fields"
        )),
        (_, false) => Err(format!("the row has {found} fields, and the header {width}")),
    }
}
