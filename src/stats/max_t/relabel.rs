//! Relabellings of the runs, as bit masks.

use std::collections::HashSet;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use crate::stats::points::Subset;

/// Makes masks, one bit to a unit: the pairs left unflipped, or the members of the first sample.
pub(super) struct Relabeller {
    units: usize,
    first_sample: Option<usize>,
    left: usize,
    /// The next mask, when there are few enough to list them all.
    listing: Option<u64>,
    /// The labellings met so far, the data's own included, where one is likely to be drawn again.
    seen: Option<HashSet<u64>>,
    /// The smaller of two samples.
    smaller: Option<Subset>,
    generator: Xoshiro256PlusPlus,
}

impl Relabeller {
    pub fn new(units: usize, first_sample: Option<usize>, most: usize, seed: u64) -> Self {
        let all = match first_sample {
            Some(first) => choose(units, first),
            None => Self::count(units, None),
        };
        let distinct = Self::count(units, first_sample);
        let can_list = distinct <= most as f64 && units < 64;
        let mut relabeller = Self {
            units,
            first_sample,
            left: if can_list { all as usize } else { most },
            listing: can_list.then(|| (1 << first_sample.unwrap_or(0)) - 1),
            seen: None,
            smaller: first_sample.map(|first| Subset::of(0..first.min(units - first), units)),
            generator: Xoshiro256PlusPlus::seed_from_u64(seed),
        };
        if !can_list && units < 64 && distinct < 1000.0 * most as f64 {
            relabeller.seen = Some(HashSet::new());
            relabeller.is_fresh(&((1u64 << first_sample.unwrap_or(units)) - 1).to_le_bytes());
        }
        relabeller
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
            if let Some(next) = &mut self.listing {
                mask.copy_from_slice(&next.to_le_bytes()[..width]);
                let is_paired = self.first_sample.is_none();
                *next = if is_paired { *next + 1 } else { next_with_same_ones(*next) };
            } else {
                self.draw(mask);
                while !self.is_fresh(mask) {
                    self.draw(mask);
                }
            }
        }
        masks
    }

    fn draw(&mut self, mask: &mut [u8]) {
        let Some(smaller) = &mut self.smaller else { return self.generator.fill_bytes(mask) };
        smaller.redraw(&mut self.generator);
        let is_second = self.first_sample.is_some_and(|first| 2 * first > self.units);
        let bytes = smaller.words.iter().flat_map(|word| word.to_le_bytes());
        mask.iter_mut()
            .zip(bytes)
            .for_each(|(own, byte)| *own = if is_second { !byte } else { byte });
    }

    /// Drawing without replacement is just as exact. Drawing the data's own labelling, or its
    /// mirror image, would tie with even the clearest change.
    fn is_fresh(&mut self, mask: &[u8]) -> bool {
        let Some(seen) = &mut self.seen else { return true };
        let all = (1 << self.units) - 1;
        let bits = mask.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)) & all;
        seen.insert(bits.min(bits ^ all))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_design_is_sampled_without_repeats_or_its_own_labelling() {
        // Units, first sample, the data's own mask, and all the other labellings up to mirroring.
        for (units, first_sample, own, others) in [
            (7, None, 0x7f, 63),
            (8, Some(4), 0x0f, 34),
            (8, Some(3), 0x07, 55),
            (8, Some(5), 0x1f, 55),
            (10, Some(4), 0x0f, 209),
        ] {
            let mut relabeller = Relabeller::new(units, first_sample, others, 1);
            assert!(!relabeller.is_exhaustive());
            let (all, bytes) = (u16::MAX >> (16 - units), relabeller.next_batch(1000));
            let number = |mask: &[u8]| u16::from_le_bytes([mask[0], *mask.get(1).unwrap_or(&0)]);
            let masks = bytes.chunks(units.div_ceil(8)).map(number).chain([own]);
            let distinct: HashSet<u16> = masks.map(|mask| (mask & all).min(!mask & all)).collect();
            assert_eq!(distinct.len(), others + 1);
        }
    }
}
