//! Columns of numbers as one line of text, with nothing lost. `docs/formats.md` gives the layout.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::bits::{BitReader, BitWriter};

/// The highest power of ten that an `f64` holds exactly.
const MOST_DECIMALS: u32 = 22;
/// In place of the decimals, for numbers that are kept as the bits of an `f64`.
const RAW: u32 = 31;
/// A column may be predicted from one of so many before it, as a mean size is from the mean.
const REMEMBERED: usize = 63;
/// That one is chosen by so many of its numbers.
const SAMPLED: usize = 64;

/// A metric's name, and its numbers.
#[derive(Serialize, Deserialize)]
pub(super) struct PackedLine(pub Arc<str>, pub String);

/// The latest columns of decimals, each less its centre, the last first.
#[derive(Default)]
struct Earlier(VecDeque<Vec<i64>>);

impl Earlier {
    fn remember(&mut self, offsets: Vec<i64>) {
        self.0.push_front(offsets);
        self.0.truncate(REMEMBERED);
    }

    /// The place, from 1, of the column that these follow most closely, and the slope's top 16 bits.
    fn guide(&self, offsets: &[i64]) -> Option<(usize, u32)> {
        let product = |a: &[i64], b: &[i64]| -> f64 {
            a.iter().zip(b).take(SAMPLED).map(|(&a, &b)| a as f64 * b as f64).sum()
        };
        let alike = self.0.iter().zip(1..).filter(|(own, _)| own.len() == offsets.len());
        let fits =
            alike.map(|(own, place)| (place, product(own, offsets), product(own, own) + 1.0));
        let (place, both, own) =
            fits.max_by(|a, b| (a.1 * a.1 / a.2).total_cmp(&(b.1 * b.1 / b.2)))?;
        Some((place, (((both / own) as f32).to_bits() + 0x8000) >> 16))
    }

    fn predicted(&self, (place, slope): (usize, u32)) -> Option<impl Iterator<Item = i64>> {
        let slope = f64::from(f32::from_bits(slope << 16));
        Some(self.0.get(place - 1)?.iter().map(move |&own| (slope * own as f64).round() as i64))
    }
}

/// How the codes of a column are written: each one's lowest `bits` and, if `is_open`, as many
/// ones as the rest of it counts and a zero (a Rice code).
#[derive(Clone, Copy)]
struct Coding {
    length: u64,
    bits: u32,
    is_open: bool,
}

impl Coding {
    fn shortest(offsets: &[i64]) -> Self {
        let (count, codes) = (offsets.len() as u64, || offsets.iter().map(|&own| unsigned(own)));
        let width = |code: u64| u64::BITS - code.leading_zeros();
        let most = width(codes().max().unwrap_or(0));
        let usual = width((codes().map(u128::from).sum::<u128>() / u128::from(count)) as u64);
        let open = (usual.saturating_sub(2)..=usual.min(63)).map(|bits| {
            let length = codes().map(|code| (code >> bits) + u64::from(bits) + 1).sum();
            Self { length, bits, is_open: true }
        });
        let flat = Self { length: count * u64::from(most), bits: most, is_open: false };
        open.fold(flat, |best, own| if own.length < best.length { own } else { best })
    }
}

#[derive(Default)]
pub(super) struct Packer {
    pub bits: BitWriter,
    earlier: Earlier,
}

impl Packer {
    pub fn column(&mut self, values: impl IntoIterator<Item = f64>) {
        let all = Vec::from_iter(values);
        let mut values = Vec::from_iter(all.iter().copied().filter(|value| !value.is_nan()));
        let Some(&first) = values.first() else { return self.bits.put(0, 2) };
        if all.iter().all(|&value| value == first) {
            self.bits.put(if first == 0.0 { 1 } else { 2 }, 2);
            values.truncate(usize::from(first != 0.0));
        } else {
            self.bits.put(3, 2);
            self.bits.put((values.len() < all.len()).into(), 1);
            let gaps = all.iter().filter(|_| values.len() < all.len());
            gaps.for_each(|value| self.bits.put(value.is_nan().into(), 1));
        }
        if !values.is_empty() {
            self.numbers(&values);
        }
    }

    fn numbers(&mut self, values: &[f64]) {
        let wholes = |decimals: u32| {
            let scale = power_of_ten(decimals);
            let whole = |&value: &f64| {
                let whole = (value * scale).round();
                (whole.abs() < 2f64.powi(52) && whole / scale == value).then_some(whole as i64)
            };
            Some((decimals, values.iter().map(whole).collect::<Option<Vec<_>>>()?))
        };
        let Some((decimals, wholes)) = (0..=MOST_DECIMALS).find_map(wholes) else {
            self.bits.put(RAW.into(), 5);
            return values.iter().for_each(|value| self.bits.put(value.to_bits(), 64));
        };
        let count = wholes.len() as i128;
        let total: i128 = wholes.iter().map(|&own| i128::from(own)).sum();
        let less = |centre: i64| Vec::from_iter(wholes.iter().map(|own| own - centre));
        let mean = (total + count / 2).div_euclid(count) as i64;
        self.bits.put(decimals.into(), 5);
        if count == 1 {
            return self.bits.put_number(unsigned(mean));
        }
        let offsets = less(mean);
        let guided = self.earlier.guide(&offsets).and_then(|guide| {
            let rest = offsets.iter().zip(self.earlier.predicted(guide)?);
            Some((mean, Some(guide), Vec::from_iter(rest.map(|(own, by)| own.wrapping_sub(by)))))
        });
        // Evenly spread numbers are shortest about the middle of their range.
        let [low, high] = [i64::min, i64::max].map(|pick| wholes.iter().copied().fold(mean, pick));
        let middle = low + (high - low + 1) / 2;
        let ways = [(mean, None, offsets), (middle, None, less(middle))].into_iter().chain(guided);
        let ways = ways.map(|way| (Coding::shortest(&way.2), way));
        let best = ways.min_by_key(|(coding, way)| coding.length + way.1.map_or(0, |_| 22));
        let Some((coding, (centre, guide, rest))) = best else { return };
        self.bits.put_number(unsigned(centre));
        self.bits.put(guide.is_some().into(), 1);
        if let Some((place, slope)) = guide {
            self.bits.put(place as u64, 6);
            self.bits.put(slope.into(), 16);
        }
        self.bits.put(coding.bits.into(), 6);
        self.bits.put(coding.is_open.into(), 1);
        for code in rest.into_iter().map(unsigned) {
            self.bits.put(code, coding.bits);
            if coding.is_open {
                (0..code >> coding.bits).for_each(|_| self.bits.put(1, 1));
                self.bits.put(0, 1);
            }
        }
        self.earlier.remember(less(centre));
    }

    pub fn line(self, metric: &Arc<str>) -> PackedLine {
        PackedLine(metric.clone(), self.bits.finish())
    }
}

/// Each read gives `None` if the line is damaged.
pub(super) struct Unpacker<'a> {
    pub bits: BitReader<'a>,
    earlier: Earlier,
}

impl<'a> Unpacker<'a> {
    pub fn new(line: &'a PackedLine) -> Option<Self> {
        Some(Self { bits: BitReader::new(&line.1)?, earlier: Earlier::default() })
    }

    pub fn column(&mut self, count: usize) -> Option<Vec<f64>> {
        let common = match self.bits.take(2)? {
            0 => f64::NAN,
            1 => 0.0,
            2 => self.numbers(1)?[0],
            _ if self.bits.take(1)? == 0 => return self.numbers(count),
            _ => {
                let gaps: Vec<_> = (0..count).map(|_| self.bits.take(1)).collect::<Option<_>>()?;
                let mut values =
                    self.numbers(gaps.iter().filter(|&&gap| gap == 0).count())?.into_iter();
                let value = |&gap: &u64| if gap == 0 { values.next() } else { Some(f64::NAN) };
                return gaps.iter().map(value).collect();
            }
        };
        Some(vec![common; count])
    }

    fn numbers(&mut self, count: usize) -> Option<Vec<f64>> {
        let bits = &mut self.bits;
        let decimals = bits.take(5)? as u32;
        if decimals == RAW {
            let value = |_| Some(f64::from_bits(bits.take(64)?)).filter(|own| own.is_finite());
            return (0..count).map(value).collect();
        }
        let scale = (decimals <= MOST_DECIMALS).then(|| power_of_ten(decimals))?;
        let (centre, mut offsets) = (signed(bits.take_number()?), vec![0; count]);
        if count != 1 {
            if bits.take(1)? == 1 {
                let guide = (bits.take(6)?.max(1) as usize, bits.take(16)? as u32);
                offsets
                    .iter_mut()
                    .zip(self.earlier.predicted(guide)?)
                    .for_each(|(own, by)| *own = by);
            }
            let (width, is_open) = (bits.take(6)? as u32, bits.take(1)? == 1);
            for offset in &mut offsets {
                let mut code = bits.take(width)?;
                while is_open && bits.take(1)? == 1 {
                    code = code.checked_add(1 << width)?;
                }
                *offset = offset.wrapping_add(signed(code));
            }
            self.earlier.remember(offsets.clone());
        }
        Some(offsets.iter().map(|&own| centre.wrapping_add(own) as f64 / scale).collect())
    }
}

fn power_of_ten(exponent: u32) -> f64 {
    10u128.pow(exponent) as f64
}

/// 0, -1, 1, -2 and so on become 0, 1, 2, 3.
fn unsigned(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

fn signed(code: u64) -> i64 {
    (code >> 1) as i64 ^ -(code as i64 & 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::{Stream, round_within};

    fn packed(columns: &[Vec<f64>]) -> PackedLine {
        let mut packer = Packer::default();
        columns.iter().for_each(|column| packer.column(column.iter().copied()));
        packer.line(&"x".into())
    }

    #[test]
    fn every_column_comes_back_as_it_was() {
        let mut stream = Stream::new(1, "packing");
        for line in 0..46 {
            let shared = Vec::from_iter((0..line % 23).map(|_| stream.normal().powi(3)));
            let column = |trial: usize| {
                let size =
                    10f64.powi(stream.below(40) as i32 - 20 + 250 * (trial % 50 / 49) as i32);
                let (resolution, gaps) =
                    (size / 10f64.powi(stream.below(17) as i32), trial % 5 / 2);
                let noise = stream.below(3) as f64;
                let value = |shared: &f64| match stream.below(4) < gaps {
                    true => f64::NAN,
                    false => {
                        round_within(size * (shared + noise * stream.uniform()), resolution) + 0.0
                    }
                };
                Vec::from_iter(shared.iter().map(value))
            };
            let columns = Vec::from_iter((0..100).map(column));
            let text = packed(&columns);
            let mut unpacker = Unpacker::new(&text).unwrap();
            for column in &columns {
                let again = unpacker.column(column.len()).unwrap();
                assert_eq!(format!("{again:?}"), format!("{column:?}"));
            }
        }
    }

    #[test]
    fn a_column_that_follows_another_takes_little_room() {
        let mut stream = Stream::new(2, "packing");
        let first = Vec::from_iter((0..60).map(|_| (1e6 * stream.normal()).round()));
        let second = Vec::from_iter(first.iter().map(|own| 7.0 - 2.0 * own));
        let alone = packed(std::slice::from_ref(&first)).1.len();
        assert!(alone < 220 && packed(&[first, second]).1.len() < alone + 30);
    }

    #[test]
    fn the_layout_is_that_documented() {
        // A constant (2), with one decimal, whose code 50 has six bits: 2 + 4 + 6 * 128 is 8 * 91 + 46.
        assert_eq!(&packed(&[vec![2.5; 9]]).1[..2], "Q*");
    }

    #[test]
    fn damage_is_noticed() {
        let PackedLine(name, text) = packed(&[vec![-1.25, -1.22, f64::NAN, 7.0]]);
        let altered = (0..text.len()).map(|at| format!("{} {}", &text[..at], &text[at + 1..]));
        for text in altered.chain((0..text.len()).map(|end| text[..end].to_owned())) {
            assert!(Unpacker::new(&PackedLine(name.clone(), text)).is_none());
        }
    }
}
