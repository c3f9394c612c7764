//! A column of numbers as short text, with nothing lost.
//!
//! | Text | Numbers |
//! |---|---|
//! | empty | all are NaN |
//! | `2.5` | all are 2.5 |
//! | `-125/2/7:...` | each is (-125 + a code of 7 bits) / 10^2 |
//! | `-125/2/7?...` | the same, and the highest code is NaN |
//! | `:...` | each code is the 64 bits of an `f64` |
//!
//! The codes follow one another, lowest bit first, six bits to a character.

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
/// The highest power of ten that an `f64` holds exactly.
const MOST_DECIMALS: u32 = 22;

pub(super) fn pack(values: &[f64]) -> String {
    let present = || values.iter().copied().filter(|value| !value.is_nan());
    let Some(first) = present().next() else { return String::new() };
    if values.iter().all(|&value| value == first) {
        return format!("{first:?}").trim_end_matches(".0").to_owned();
    }
    let fits = |&decimals: &u32| {
        let scale = power_of_ten(decimals);
        let is_kept = |whole: f64, value| whole.abs() < 2f64.powi(52) && whole / scale == value;
        present().all(|value| is_kept((value * scale).round(), value))
    };
    let Some(decimals) = (0..=MOST_DECIMALS).find(fits) else {
        return encode(":".to_owned(), 64, values.iter().map(|value| value.to_bits()));
    };
    let scale = power_of_ten(decimals);
    let whole = |value: f64| (value * scale).round() as i64;
    let [base, top] = [f64::min, f64::max].map(|pick| whole(present().fold(first, pick)));
    let has_gaps = values.iter().any(|value| value.is_nan());
    let bits = u64::BITS - (top.abs_diff(base) + u64::from(has_gaps)).leading_zeros();
    let code = |&value: &f64| match value.is_nan() {
        true => (1 << bits) - 1,
        false => whole(value).abs_diff(base),
    };
    let head = format!("{base}/{decimals}/{bits}{}", if has_gaps { '?' } else { ':' });
    encode(head, bits, values.iter().map(code))
}

/// `None` unless the text holds just `count` numbers.
pub(super) fn unpack(text: &str, count: usize) -> Option<Vec<f64>> {
    let Some((head, codes)) = text.split_once([':', '?']) else {
        let value = if text.is_empty() { f64::NAN } else { text.parse().ok()? };
        return (!value.is_infinite()).then(|| vec![value; count]);
    };
    if head.is_empty() {
        let values = Vec::from_iter(decode(codes, 64, count)?.into_iter().map(f64::from_bits));
        return values.iter().all(|value| !value.is_infinite()).then_some(values);
    }
    let mut parts = head.splitn(3, '/');
    let base: i64 = parts.next()?.parse().ok()?;
    let decimals = parts.next()?.parse().ok().filter(|&decimals| decimals <= MOST_DECIMALS)?;
    let bits: u32 = parts.next()?.parse().ok().filter(|bits| (1..=54).contains(bits))?;
    let (gap, scale) = (text.contains('?').then_some((1 << bits) - 1), power_of_ten(decimals));
    let value = |code: u64| match Some(code) == gap {
        true => f64::NAN,
        false => base.saturating_add_unsigned(code) as f64 / scale,
    };
    Some(decode(codes, bits, count)?.into_iter().map(value).collect())
}

fn power_of_ten(exponent: u32) -> f64 {
    10u128.pow(exponent) as f64
}

fn encode(mut text: String, bits: u32, codes: impl Iterator<Item = u64>) -> String {
    let (mut waiting, mut held) = (0u128, 0);
    for code in codes {
        (waiting, held) = (waiting | u128::from(code) << held, held + bits);
        while held >= 6 {
            text.push(DIGITS[waiting as usize % 64].into());
            (waiting, held) = (waiting >> 6, held - 6);
        }
    }
    text.extend((held > 0).then(|| char::from(DIGITS[waiting as usize])));
    text
}

fn decode(text: &str, bits: u32, count: usize) -> Option<Vec<u64>> {
    const VALUES: [u8; 256] = {
        let (mut values, mut value) = ([u8::MAX; 256], 0);
        while value < DIGITS.len() {
            values[DIGITS[value] as usize] = value as u8;
            value += 1;
        }
        values
    };
    if text.len() != count.checked_mul(bits as usize)?.div_ceil(6) {
        return None;
    }
    let (mut waiting, mut held, mut codes) = (0u128, 0, Vec::with_capacity(count));
    for &digit in text.as_bytes() {
        let value = VALUES[usize::from(digit)];
        if value == u8::MAX {
            return None;
        }
        (waiting, held) = (waiting | u128::from(value) << held, held + 6);
        while held >= bits && codes.len() < count {
            codes.push((waiting & ((1 << bits) - 1)) as u64);
            (waiting, held) = (waiting >> bits, held - bits);
        }
    }
    Some(codes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::{Stream, round_within};

    #[test]
    fn every_column_comes_back_as_it_was() {
        let mut stream = Stream::new(1, "packing");
        for trial in 0..3000 {
            let size = 10f64.powi(stream.below(40) as i32 - 20 + 250 * (trial % 50 / 49));
            let (resolution, gaps) = (size / 10f64.powi(stream.below(9) as i32), trial % 3);
            let value = |_| match stream.below(4) < gaps as usize {
                true => f64::NAN,
                false => round_within(size * (stream.uniform() - 0.3), resolution),
            };
            let values = Vec::from_iter((0..trial % 23).map(value));
            let again = unpack(&pack(&values), values.len()).unwrap();
            assert_eq!(format!("{again:?}"), format!("{values:?}"));
        }
    }

    #[test]
    fn the_forms_are_those_documented() {
        assert_eq!([pack(&[f64::NAN; 2]), pack(&[2.5; 9]), pack(&[30.0])], ["", "2.5", "30"]);
        // The codes 0, 3 and 1 make the six bits 011100, and 28 is written `c`.
        assert_eq!(pack(&[-1.25, -1.22, -1.24]), "-125/2/2:c");
        assert_eq!(pack(&[-1.25, f64::NAN, -1.24]), "-125/2/2?c");
    }

    #[test]
    fn damage_is_noticed() {
        for text in ["-125/2/2:cc", "-125/2/2:", "-125/2/2:!", "-125/23/2:c", "1/2:c", "x", "inf"] {
            assert_eq!(unpack(text, 3), None, "{text}");
        }
    }
}
