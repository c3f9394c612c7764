//! Reading plain decimal numbers eight digits at a time.

const POWERS: [u64; 9] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// How many bytes from the start of a field are looked at, whatever its length.
pub(super) const WINDOW: usize = 32;

#[inline(always)]
pub(super) fn word_at(window: &[u8; WINDOW], at: usize) -> u64 {
    window[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes))
}

/// How many digits, up to eight, start at `at`, and their value.
#[inline(always)]
fn digits(window: &[u8; WINDOW], at: usize) -> (usize, u64) {
    let word = word_at(window, at) ^ (EACH_BYTE * b'0' as u64);
    let others = (word.wrapping_add(EACH_BYTE * 0x76) | word) & (EACH_BYTE * 0x80);
    let count = others.trailing_zeros() / 8;
    let word = word.unbounded_shl(64 - 8 * count);
    let pairs = (word.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (count as usize, fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

/// The first `length` bytes as a number, if they are a short one without an exponent, and whether
/// it has a decimal point. The result is the correctly rounded one.
#[inline(always)]
pub(super) fn short_number(window: &[u8; WINDOW], length: usize) -> Option<(f64, bool)> {
    let start = usize::from(window[0] == b'-');
    let signed = |size: f64| f64::from_bits(size.to_bits() | (start as u64) << 63);
    let (count, whole) = digits(window, start);
    let point = start + count;
    if count == 0 {
        return None;
    }
    if point == length {
        return Some((signed(whole as i64 as f64), false));
    }
    if window[point] != b'.' {
        return None;
    }
    let (places, fraction) = digits(window, point + 1);
    // Below 2^53 both operands are exact, so the one division rounds correctly.
    let scaled = whole * POWERS[places] + fraction;
    (point + 1 + places == length && scaled < 1 << 53)
        .then(|| (signed(scaled as i64 as f64 / POWERS[places] as i64 as f64), true))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<f64> {
        let mut window = [b','; WINDOW];
        window[..text.len()].copy_from_slice(text.as_bytes());
        short_number(&window, text.len()).map(|(number, _)| number)
    }

    #[test]
    fn agrees_with_the_standard_parser_to_the_bit() {
        let mut stream = crate::Stream::new(1, "numbers");
        for _ in 0..50_000 {
            let size = 10f64.powi(stream.below(8) as i32);
            let text = format!("{:.*}", stream.below(9), (stream.uniform() - 0.5) * size);
            assert_eq!(
                read(&text).map(f64::to_bits),
                text.parse().ok().map(f64::to_bits),
                "{text}"
            );
        }
    }

    #[test]
    fn leaves_everything_else_alone() {
        for text in ["", "-", ".", "1e5", "1.2.3", "12a", "123456789", "0.123456789", "1:", "é"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
