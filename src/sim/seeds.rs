//! Seeds for runs, and random streams for models.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A portable random stream for a model, with no rand type in its interface.
///
/// Streams of one seed with different names are independent. Give each part of a model its own,
/// and a change to one part leaves the others' draws alone, which makes comparisons sharper.
///
/// ```
/// let mut births = simwarden::Stream::new(7, "births");
/// assert!(births.below(6) < 6);
/// ```
#[derive(Clone, Debug)]
pub struct Stream(ChaCha8Rng);

/// Written as nothing, so that a state which holds a stream can derive `Serialize`.
impl serde::Serialize for Stream {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

impl Stream {
    /// The stream called `name` of the run with this seed.
    pub fn new(seed: u64, name: &str) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(stable_hash(name.as_bytes()));
        Self(generator)
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform on `[0, 1)`.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// Uniform on `0..n`. Panics if `n` is 0.
    #[inline]
    pub fn below(&mut self, n: usize) -> usize {
        self.0.random_range(0..n)
    }

    /// True with the given probability.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        self.uniform() < probability
    }

    /// Normal, with mean 0 and standard deviation 1. It has the same bits on every platform.
    pub fn normal(&mut self) -> f64 {
        // The standard `ln` and `cos` are the platform's, and their last bit varies. `sqrt` is exact.
        let radius = (-2.0 * libm::log(1.0 - self.uniform())).sqrt();
        radius * libm::cos(std::f64::consts::TAU * self.uniform())
    }

    /// Puts the items in a uniformly random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// FNV-1a. Unlike the standard hasher it is the same in every release, so seeds can rest on it.
pub(crate) fn stable_hash(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// The seed of one replicate in a family of runs.
///
/// Each step is a bijection, so a family never repeats a seed. Seeds have 31 bits: they are short
/// to type, and fit the `int` that other toolkits take.
pub(crate) fn replicate_seed(family: u64, replicate: u32) -> u64 {
    const MASK: u64 = (1 << 31) - 1;
    let mut seed = u64::from(replicate);
    for key in [family, family >> 31, family >> 17] {
        seed = seed.wrapping_add(key).wrapping_mul(0x9e37_79b9_7f4a_7c15) & MASK;
        seed ^= seed >> 15;
    }
    seed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_never_repeats_a_seed() {
        let seeds: std::collections::HashSet<u64> =
            (0..200_000).map(|replicate| replicate_seed(3, replicate)).collect();
        assert_eq!(seeds.len(), 200_000);
    }

    #[test]
    fn streams_depend_on_seed_and_name() {
        let first = |seed, name| Stream::new(seed, name).bits();
        assert_eq!(first(1, "a"), first(1, "a"));
        assert_ne!(first(1, "a"), first(1, "b"));
        assert_ne!(first(1, "a"), first(2, "a"));
    }

    #[test]
    fn the_hash_matches_the_published_fnv_vector() {
        assert_eq!(stable_hash(b"foobar"), 0x8594_4171_f739_67e8);
    }
}
