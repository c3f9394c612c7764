//! One number that stands for all of a metric's values, in order.
//!
//! A hash of floats would change with their last bits. So values are summed, each times a weight of
//! its own, and rounding moves the sum no more than it moves a value. What is exact, such as steps
//! and categories, is hashed.

use super::moments::dot;

const WEIGHTS_IN_TABLE: usize = 2048;

/// Aligned, so that no vector load spans two cache lines.
#[repr(align(64))]
struct WeightTable([f64; WEIGHTS_IN_TABLE]);

static WEIGHTS: WeightTable = {
    let (mut weights, mut place) = ([0.0; WEIGHTS_IN_TABLE], 0);
    while place < WEIGHTS_IN_TABLE {
        weights[place] = weight(place as u64);
        place += 1;
    }
    WeightTable(weights)
};

/// The digest of a metric, as it grows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ValueDigest {
    sum: f64,
    count: u64,
    /// How often the table of weights has been begun. Each round has a factor of its own.
    rounds: u64,
    hash: u64,
}

impl ValueDigest {
    /// Takes the next finite values. Runs with the same counts must come in the same portions.
    pub fn add(&mut self, values: &[f64]) {
        for portion in values.chunks(WEIGHTS_IN_TABLE) {
            self.rounds += 1;
            self.sum += weight(!self.rounds) * dot(portion, &WEIGHTS.0);
        }
        self.count += values.len() as u64;
    }

    /// Takes something that must be exactly the same.
    #[inline(always)]
    pub fn note(&mut self, exact: u64) {
        self.hash = (self.hash.rotate_left(23) ^ exact).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    /// The digest, on the scale of one value, given their mean `size`.
    pub fn value(&self, size: f64) -> f64 {
        let scale = if size > 0.0 { size } else { 1.0 };
        self.sum / (self.count.max(1) as f64).sqrt() + scale * weight(self.hash)
    }
}

/// From 0.5 to 1.5, with either sign.
const fn weight(key: u64) -> f64 {
    let mut bits = key.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 31).wrapping_mul(0xd6e8_feb8_6659_fd93);
    bits = (bits ^ bits >> 29).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let size = 0.5 + (bits >> 11) as f64 / (1u64 << 53) as f64;
    if bits >> 40 & 1 == 0 { size } else { -size }
}
