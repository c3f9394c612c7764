//! Reading a block of plain decimal numbers at once, with no branch, so that it vectorises.

use crate::import::cell::FileCell;

pub(super) const BLOCK: usize = 64;
/// Stands for a field that is no plain number, or is too long to be read here.
pub(super) const UNREAD: FileCell = FileCell(u64::MAX);

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// Fields without their signs, by where they end.
pub(super) struct NumberBlock {
    pub ends: [u32; BLOCK],
    pub lengths: [u32; BLOCK],
    pub signs: [u32; BLOCK],
}

/// The value of eight digits, the first in the lowest byte.
#[inline(always)]
fn eight_digits(word: u64) -> u64 {
    let pairs = (word.wrapping_mul(10).wrapping_add(word >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100).wrapping_add(pairs >> 16)) & 0x0000_ffff_0000_ffff;
    (fours & 0xffff_ffff) * 10_000 + (fours >> 32)
}

impl NumberBlock {
    /// Reads the fields that fit in `WORDS` times eight bytes, each correctly rounded. Returns
    /// whether any has a decimal point.
    #[inline(always)]
    pub fn read<const WORDS: usize>(&self, buffer: &[u8], cells: &mut [FileCell; BLOCK]) -> bool {
        // Word 0 holds the field's last eight bytes. Zero bytes are no digits, so they stay unread.
        let mut words = [[0u64; BLOCK]; WORDS];
        for (row, &end) in self.ends.iter().enumerate() {
            if let Some(bytes) = buffer
                .get(..end as usize)
                .and_then(|text| text.get(text.len().checked_sub(8 * WORDS)?..))
            {
                for (word, bytes) in words.iter_mut().zip(bytes.as_chunks::<8>().0.iter().rev()) {
                    word[row] = u64::from_le_bytes(*bytes);
                }
            }
        }
        let mut any_point = 0;
        for (row, cell) in cells.iter_mut().enumerate() {
            let length = u64::from(self.lengths[row]);
            let (mut digits, mut points, mut faults) = ([0; WORDS], [0; WORDS], 0);
            let mut has_point = 0;
            for index in 0..WORDS {
                let own = length.saturating_sub(8 * index as u64).min(8);
                let kept = !(u64::MAX >> (4 * own) >> (4 * own));
                let word = (words[index][row] ^ (EACH_BYTE * b'0' as u64)) & kept;
                let others = ((word.wrapping_add(EACH_BYTE * 0x76) | word) >> 7) & EACH_BYTE;
                let other_bytes = (others << 8).wrapping_sub(others);
                faults |= (word ^ (EACH_BYTE * (b'.' ^ b'0') as u64)) & other_bytes;
                faults |= others & others.wrapping_sub(1) | u64::from(others != 0) & has_point;
                has_point |= u64::from(others != 0);
                (digits[index], points[index]) = (word & !other_bytes, others);
            }
            // The digits before the point move up into its place. A 1 in its place, read as
            // digits, is the power of ten to divide by.
            let (mut mantissa, mut divisor, mut carried, mut is_before) =
                (0u64, 0.0, 0, has_point != 0);
            for index in (0..WORDS).rev() {
                let before = if is_before { points[index].wrapping_sub(1) } else { 0 };
                is_before &= points[index] == 0;
                let moved = digits[index] & before;
                let value = eight_digits(digits[index] & !before | moved << 8 | carried);
                carried = moved >> 56;
                faults |= u64::from(index == 2 && value >= 900);
                mantissa = mantissa.wrapping_mul(100_000_000).wrapping_add(value);
                divisor = divisor * 1e8 + eight_digits(points[index]) as i32 as f64;
            }
            let divisor = if has_point == 0 { 1.0 } else { divisor };
            let rounded = mantissa.cast_signed() as f64;
            // Up to 15 digits both operands are exact, so the one division rounds correctly.
            let mut size = rounded / divisor;
            if WORDS == 3 {
                let lost = mantissa.wrapping_sub(rounded as u64).cast_signed() as f64;
                let correction = ((-size).mul_add(divisor, rounded) + lost) / divisor;
                // The correction is nearly exact, so only a near tie is left to the slow way.
                faults |=
                    u64::from(size + correction * (1.0 + 1e-9) != size + correction * (1.0 - 1e-9));
                size += correction;
            }
            let is_read = faults == 0 && length > has_point && length <= [8, 15, 23][WORDS - 1];
            any_point |= has_point & u64::from(is_read);
            *cell = if is_read {
                FileCell(size.to_bits() | u64::from(self.signs[row]) << 63)
            } else {
                UNREAD
            };
        }
        any_point != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What each width makes of a text.
    fn read(text: &str) -> [FileCell; 3] {
        let (buffer, sign) = (format!("{:9>30},{text}", 9), u32::from(text.starts_with('-')));
        let (ends, lengths) = ([buffer.len() as u32; BLOCK], [text.len() as u32 - sign; BLOCK]);
        let block = NumberBlock { ends, lengths, signs: [sign; BLOCK] };
        [NumberBlock::read::<1>, NumberBlock::read::<2>, NumberBlock::read::<3>].map(|read| {
            let mut cells = [UNREAD; BLOCK];
            read(&block, buffer.as_bytes(), &mut cells);
            cells[0]
        })
    }

    #[test]
    fn agrees_with_the_standard_parser_to_the_bit() {
        let (mut stream, mut unread) = (crate::Stream::new(1, "numbers"), 0);
        for case in 0..6000 {
            let number = (stream.uniform() - 0.5) * 10f64.powi(stream.below(10) as i32 - 2);
            let text = if case % 2 == 0 {
                format!("{number}")
            } else {
                format!("{number:.*}", stream.below(12))
            };
            let cells = read(&text);
            assert!(
                cells
                    .iter()
                    .all(|&cell| cell == UNREAD || cell == FileCell::of(text.parse().unwrap())),
                "{text}"
            );
            unread += usize::from(cells[2] == UNREAD);
        }
        assert!(unread < 30, "{unread}");
    }

    #[test]
    fn leaves_ties_and_everything_else_alone() {
        for text in [
            "",
            "-",
            ".",
            "1e5",
            "1.2.3",
            "1.23456789.1",
            "12a",
            "1:",
            "é",
            "9007199254740993",
            "18446744073709551617",
        ] {
            assert_eq!(read(text), [UNREAD; 3], "{text}");
        }
    }
}
