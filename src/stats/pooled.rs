//! Two samples in one rising order, which is all that a rank test needs of them.

use super::Error;
use super::error::check_samples;

/// Both samples as sorted integer keys, each followed by a key above all others.
pub(super) struct Pooled {
    keys: Vec<i64>,
    pub x_count: usize,
    pub y_count: usize,
}

impl Pooled {
    pub fn new(x: &[f64], y: &[f64]) -> Result<Self, Error> {
        check_samples(x, y, 1)?;
        let mut keys = Vec::with_capacity(x.len() + y.len() + 2);
        for sample in [x, y] {
            let start = keys.len();
            keys.extend(sample.iter().map(|&value| key(value)));
            keys[start..].sort_unstable();
            keys.push(i64::MAX);
        }
        Ok(Self { keys, x_count: x.len(), y_count: y.len() })
    }

    /// For each distinct value, rising, reports how many of `x` and of `y` are at or below it.
    #[inline]
    pub fn walk(&self, mut visit: impl FnMut(usize, usize)) {
        let (x, y) = self.keys.split_at(self.x_count + 1);
        let (mut i, mut j) = (0, 0);
        let (mut next_x, mut next_y) = (x[0], y[0]);
        for _ in 0..self.x_count + self.y_count {
            let value = next_x.min(next_y);
            i += usize::from(next_x <= next_y);
            j += usize::from(next_x > next_y);
            (next_x, next_y) = (x[i], y[j]);
            if next_x.min(next_y) != value {
                visit(i, j);
            }
        }
    }

    /// How often each distinct value occurs, rising.
    pub fn tie_sizes(&self) -> Vec<usize> {
        let (mut sizes, mut below) = (Vec::new(), 0);
        self.walk(|i, j| {
            sizes.push(i + j - below);
            below = i + j;
        });
        sizes
    }
}

/// An integer that sorts as the value does, with -0 equal to 0.
fn key(value: f64) -> i64 {
    let bits = (value + 0.0).to_bits() as i64;
    bits ^ ((bits >> 63) & i64::MAX)
}
