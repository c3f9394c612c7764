//! The moments of a batch of values, and how batches merge.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

// Sums run in this many fixed lanes on every CPU, so the vector width never changes a result.
const LANES: usize = 8;

/// A loop over the lanes. The optimiser makes it one vector operation, and without the optimiser it
/// costs far less than an iterator or a vector type does.
macro_rules! each_lane {
    ($lane:ident => $body:expr) => {
        let mut $lane = 0;
        while $lane < LANES {
            $body;
            $lane += 1;
        }
    };
}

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
            _ => dispatch!(Level::new(), simd => measure(simd, values, parts, means)),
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

/// The sum of the products of two lists, as far as the shorter goes.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, rest_a), (b, rest_b)) =
        (a[..length].as_chunks::<LANES>(), b[..length].as_chunks::<LANES>());
    let mut sum = dispatch!(Level::new(), _simd => {
        // Two sets of lanes take turns, so that no addition waits for the one before.
        let (mut even, mut odd, mut chunk) = ([0.0; LANES], [0.0; LANES], 0);
        while chunk + 1 < a.len() {
            let (a, b, next_a, next_b) = (&a[chunk], &b[chunk], &a[chunk + 1], &b[chunk + 1]);
            each_lane!(lane => even[lane] += a[lane] * b[lane]);
            each_lane!(lane => odd[lane] += next_a[lane] * next_b[lane]);
            chunk += 2;
        }
        if let (Some(a), Some(b)) = (a.get(chunk), b.get(chunk)) {
            each_lane!(lane => even[lane] += a[lane] * b[lane]);
        }
        each_lane!(lane => even[lane] += odd[lane]);
        across(even, |a, b| a + b)
    });
    for (a, b) in rest_a.iter().zip(rest_b) {
        sum += a * b;
    }
    sum
}

#[inline(always)]
fn measure<S: Simd>(
    simd: S,
    values: &[f64],
    parts: &[usize],
    means: &mut Vec<f64>,
) -> Option<Moments> {
    // Values far from 1 are measured again, scaled exactly by a power of two, so that their squares
    // stay in range.
    let sums = Sums::of(values, 1.0);
    let largest = sums.min.abs().max(sums.max.abs());
    if (1e-100..1e100).contains(&largest) || !largest.is_finite() || largest == 0.0 {
        return finish(simd, values, parts, means, sums, 1.0);
    }
    let unit = f64::from_bits(largest.to_bits() & (0x7ff << 52))
        .clamp(f64::MIN_POSITIVE, 1.0 / f64::MIN_POSITIVE);
    finish(simd, values, parts, means, Sums::of(values, 1.0 / unit), unit)
}

/// `sums` are of the values in this `unit`.
#[inline(always)]
fn finish<S: Simd>(
    simd: S,
    values: &[f64],
    parts: &[usize],
    means: &mut Vec<f64>,
    sums: Sums,
    unit: f64,
) -> Option<Moments> {
    let Sums { min, max, squares, sizes } = sums;
    if !squares.is_finite() {
        return None;
    }
    let (scale, pivot) = (1.0 / unit, values[0] / unit);
    let whole = [values.len()];
    let is_one_per_step = parts.len() == values.len();
    let ends = if is_one_per_step { &whole } else { parts };
    let (mut total, mut start) = (0.0, 0);
    means.resize(ends.len(), 0.0);
    for (mean, &end) in means.iter_mut().zip(ends) {
        let sum = sum(simd, &values[start..end], scale, pivot);
        *mean = (pivot + sum / (end - start) as i64 as f64) * unit;
        (total, start) = (total + sum, end);
    }
    if is_one_per_step {
        means.clear();
        means.extend_from_slice(values);
    }
    let count = values.len() as f64;
    let offset = total / count;
    let mean = (pivot + offset) * unit;
    let size = if min < 0.0 && max > 0.0 { sizes / count * unit } else { mean.abs() };
    let spread = (squares / count - offset * offset).max(0.0).sqrt() * unit;
    Some(Moments { count: values.len() as u64, mean, spread, min, max, size })
}

/// The sum of `value * scale - pivot`.
#[inline(always)]
fn sum<S: Simd>(simd: S, values: &[f64], scale: f64, pivot: f64) -> f64 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut sum = 0.0;
    if !chunks.is_empty() {
        let mut lanes = [0.0; LANES];
        for chunk in chunks {
            each_lane!(lane => lanes[lane] += chunk[lane] * scale - pivot);
        }
        // This comes once a step, so the lanes are joined in registers.
        let (low, high) = f64x8::simd_from(simd, lanes).split();
        let (low, high) = (low + high).split();
        let two = low + high;
        sum = two[0] + two[1];
    }
    for value in rest {
        sum += value * scale - pivot;
    }
    sum
}

/// The extremes of some values, and sums over the scaled values.
struct Sums {
    min: f64,
    max: f64,
    /// Of deviations from the first value, which keep the digits of a small spread on a large mean.
    /// It is not finite if any value is not, and then the rest mean nothing.
    squares: f64,
    sizes: f64,
}

impl Sums {
    #[inline(always)]
    fn of(values: &[f64], scale: f64) -> Self {
        let (chunks, rest) = values.as_chunks::<LANES>();
        let pivot = values[0] * scale;
        let [mut min, mut max, mut squares, mut sizes] =
            [[values[0]; LANES], [values[0]; LANES], [0.0; LANES], [0.0; LANES]];
        for chunk in chunks {
            each_lane!(lane => min[lane] = if chunk[lane] < min[lane] { chunk[lane] } else { min[lane] });
            each_lane!(lane => max[lane] = if chunk[lane] > max[lane] { chunk[lane] } else { max[lane] });
            each_lane!(lane => squares[lane] += (chunk[lane] * scale - pivot) * (chunk[lane] * scale - pivot));
            each_lane!(lane => sizes[lane] += (chunk[lane] * scale).abs());
        }
        let add = |a, b| a + b;
        let (lower, higher) = (|a, b| if b < a { b } else { a }, |a, b| if b > a { b } else { a });
        let mut sums = Self {
            min: across(min, lower),
            max: across(max, higher),
            squares: across(squares, add),
            sizes: across(sizes, add),
        };
        for &value in rest {
            (sums.min, sums.max) = (lower(sums.min, value), higher(sums.max, value));
            sums.squares += (value * scale - pivot) * (value * scale - pivot);
            sums.sizes += (value * scale).abs();
        }
        sums
    }
}

#[inline(always)]
fn across(lanes: [f64; LANES], join: impl Fn(f64, f64) -> f64) -> f64 {
    // Seeing the lanes taken apart, the optimiser would keep them apart in the loop before.
    let [a, b, c, d, e, f, g, h] = std::hint::black_box(lanes);
    join(join(join(a, e), join(c, g)), join(join(b, f), join(d, h)))
}
