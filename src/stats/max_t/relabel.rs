//! Relabellings of the runs, as bit masks.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Makes masks, one bit to a unit: the pairs left unflipped, or the members of the first sample.
pub(super) struct Relabeller {
    units: usize,
    first_sample: Option<usize>,
    left: usize,
    /// The next mask, when there are few enough to list them all.
    listing: Option<u64>,
    order: Vec<usize>,
    generator: ChaCha8Rng,
}

impl Relabeller {
    pub fn new(units: usize, first_sample: Option<usize>, most: usize, seed: u64) -> Self {
        let all = match first_sample {
            Some(first) => choose(units, first),
            None => Self::count(units, None),
        };
        let can_list = all <= most as f64 && units < 64;
        Self {
            units,
            first_sample,
            left: if can_list { all as usize } else { most },
            listing: can_list.then(|| (1 << first_sample.unwrap_or(0)) - 1),
            order: (0..units).collect(),
            generator: ChaCha8Rng::seed_from_u64(seed),
        }
    }

    /// How many relabellings differ by more than the sign of every statistic.
    pub fn count(units: usize, first_sample: Option<usize>) -> f64 {
        match first_sample {
            None => 2f64.powi(units.max(1) as i32 - 1),
            Some(first) if 2 * first == units && first > 0 => choose(units, first) / 2.0,
            Some(first) => choose(units, first),
        }
    }

    pub fn is_exhaustive(&self) -> bool {
        self.listing.is_some()
    }

    /// Up to `size` masks, back to back.
    pub fn next_batch(&mut self, size: usize) -> Vec<u8> {
        let (size, width) = (size.min(self.left), self.units.div_ceil(8).max(1));
        self.left -= size;
        let mut masks = vec![0; size * width];
        for mask in masks.chunks_mut(width) {
            match (&mut self.listing, self.first_sample) {
                (Some(next), first_sample) => {
                    mask.copy_from_slice(&next.to_le_bytes()[..width]);
                    *next =
                        if first_sample.is_some() { next_with_same_ones(*next) } else { *next + 1 };
                }
                (None, None) => self.generator.fill_bytes(mask),
                (None, Some(first)) => {
                    for drawn in 0..first {
                        self.order.swap(drawn, self.generator.random_range(drawn..self.units));
                        mask[self.order[drawn] / 8] |= 1 << (self.order[drawn] % 8);
                    }
                }
            }
        }
        masks
    }
}

fn choose(all: usize, some: usize) -> f64 {
    (0..some.min(all - some))
        .fold(1.0, |ways, index| ways * (all - index) as f64 / (index + 1) as f64)
}

/// The next larger number with as many ones.
fn next_with_same_ones(mask: u64) -> u64 {
    let carried = mask + (mask & mask.wrapping_neg());
    carried | ((mask ^ carried) >> 2).checked_shr(mask.trailing_zeros()).unwrap_or(0)
}
