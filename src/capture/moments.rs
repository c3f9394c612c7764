//! The moments of a batch of values, and how batches merge.

use fearless_simd::{Level, dispatch};

// Sums run in this many fixed lanes on every CPU, so the vector width never changes a result.
const LANES: usize = 8;

/// Count, mean, spread, extremes and mean size of finite values.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moments {
    pub count: u64,
    pub mean: f64,
    pub spread: f64,
    pub min: f64,
    pub max: f64,
    pub size: f64,
}

impl Moments {
    /// The moments of `values`, or `None` if any is not finite. `parts` cuts the values into
    /// steps, each given by its end, and `means` gets the mean of each.
    pub fn of(values: &[f64], parts: &[usize], means: &mut Vec<f64>) -> Option<Self> {
        means.clear();
        match *values {
            [] => Some(Self::default()),
            [only] if only.is_finite() => {
                means.push(only);
                Some(Self {
                    count: 1,
                    mean: only,
                    spread: 0.0,
                    min: only,
                    max: only,
                    size: only.abs(),
                })
            }
            _ => dispatch!(Level::new(), _simd => measure(values, parts, means)),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        if self.count == 0 || other.count == 0 {
            *self = if self.count == 0 { *other } else { *self };
            return;
        }
        self.count += other.count;
        let weight = other.count as f64 / self.count as f64;
        let half_gap = other.mean / 2.0 - self.mean / 2.0;
        // Squares are taken of ratios, which neither overflow nor underflow.
        let unit = self.spread.max(other.spread).max(half_gap.abs());
        if unit > 0.0 {
            let square = |value: f64| (value / unit) * (value / unit);
            let within = (1.0 - weight) * square(self.spread) + weight * square(other.spread);
            self.spread = unit * (within + 4.0 * weight * (1.0 - weight) * square(half_gap)).sqrt();
        }
        self.mean = self.mean + weight * half_gap + weight * half_gap;
        self.size += weight * (other.size - self.size);
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
    }
}

#[inline(always)]
fn measure(values: &[f64], parts: &[usize], means: &mut Vec<f64>) -> Option<Moments> {
    let lesser = |a: f64, b: f64| if b < a { b } else { a };
    let greater = |a: f64, b: f64| if b > a { b } else { a };
    let min = reduce(values, f64::INFINITY, |value| value, lesser);
    let max = reduce(values, f64::NEG_INFINITY, |value| value, greater);
    // A power of two that brings the values near 1, exactly, so that squares stay in range.
    let unit = f64::from_bits(min.abs().max(max.abs()).to_bits() & (0x7ff << 52));
    let unit = unit.clamp(f64::MIN_POSITIVE, 1.0 / f64::MIN_POSITIVE);
    let scale = 1.0 / unit;
    // Deviations from a value of the batch keep the digits of a small spread on a large mean.
    let pivot = values[0] * scale;
    let deviation = |value: f64| value * scale - pivot;
    let add = |a: f64, b: f64| a + b;

    let squares = reduce(values, 0.0, |value| deviation(value) * deviation(value), add);
    if !squares.is_finite() {
        return None;
    }
    let (mut total, mut start) = (0.0, 0);
    for &end in parts {
        let sum = reduce(&values[start..end], 0.0, deviation, add);
        means.push((pivot + sum / (end - start) as f64) * unit);
        total += sum;
        start = end;
    }
    let count = values.len() as f64;
    let offset = total / count;
    let mean = (pivot + offset) * unit;
    let size = match min < 0.0 && max > 0.0 {
        true => reduce(values, 0.0, |value| value.abs() * scale, add) / count * unit,
        false => mean.abs(),
    };
    let spread = (squares / count - offset * offset).max(0.0).sqrt() * unit;
    Some(Moments { count: values.len() as u64, mean, spread, min, max, size })
}

#[inline(always)]
fn reduce(
    values: &[f64],
    identity: f64,
    term: impl Fn(f64) -> f64,
    join: impl Fn(f64, f64) -> f64,
) -> f64 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut result = identity;
    if !chunks.is_empty() {
        let mut lanes = [identity; LANES];
        for chunk in chunks {
            // A counted loop costs far less than an iterator in an unoptimised build.
            let mut lane = 0;
            while lane < LANES {
                lanes[lane] = join(lanes[lane], term(chunk[lane]));
                lane += 1;
            }
        }
        let [a, b, c, d, e, f, g, h] = lanes;
        result = join(join(join(a, e), join(c, g)), join(join(b, f), join(d, h)));
    }
    for &value in rest {
        result = join(result, term(value));
    }
    result
}
