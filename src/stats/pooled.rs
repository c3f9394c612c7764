//! Two samples in one rising order, which is all that a rank test needs of them.

use super::bins::Bins;
use super::error::{Error, check_samples};
use super::order_codes::{FROM_X, TIED_WITH_NEXT, key, place};
use super::sorting_network::{self, CAPACITY};
use fearless_simd::Level;

/// Below this many values, a comparison sort is the fastest.
const FEW: usize = 40;
/// Values still not spread out after this many splits are left to a comparison sort.
const MOST_SPLITS: u32 = 3;

pub(super) struct Pooled {
    places: Vec<u8>,
    pub x_count: usize,
    pub y_count: usize,
}

impl Pooled {
    pub fn new(x: &[f64], y: &[f64]) -> Result<Self, Error> {
        check_samples(x, y, 1)?;
        let mut places = Vec::with_capacity(x.len() + y.len());
        order(Level::new(), x, y, MOST_SPLITS, &mut places);
        Ok(Self { places, x_count: x.len(), y_count: y.len() })
    }

    /// For each distinct value, rising, reports how many of `x` and of `y` are at or below it.
    #[inline]
    pub fn walk(&self, mut visit: impl FnMut(usize, usize)) {
        let mut from_x = 0;
        for (before, place) in self.places.iter().enumerate() {
            from_x += usize::from(place & FROM_X);
            if place & TIED_WITH_NEXT == 0 {
                visit(from_x, before + 1 - from_x);
            }
        }
    }

    /// How often each distinct value occurs, rising.
    pub fn tie_sizes(&self) -> Vec<usize> {
        self.places.split_inclusive(|place| place & TIED_WITH_NEXT == 0).map(<[u8]>::len).collect()
    }
}

/// Appends the places of the values. Every route gives the same ties and the same counts.
fn order(level: Level, x: &[f64], y: &[f64], splits: u32, places: &mut Vec<u8>) {
    let count = x.len() + y.len();
    let done = if count <= CAPACITY {
        count >= FEW && sorting_network::order(level, x, y, places).is_some()
    } else {
        splits > 0 && order_by_bins(level, x, y, splits, places).is_some()
    };
    if !done {
        order_by_comparing(x, y, places);
    }
}

/// Deals the values into bins of equal width, and orders a few bins at a time.
fn order_by_bins(
    level: Level,
    x: &[f64],
    y: &[f64],
    splits: u32,
    places: &mut Vec<u8>,
) -> Option<()> {
    let count = x.len() + y.len();
    // The range of a thin sample leaves outliers to the two end bins.
    let thin: Vec<f64> = [x, y]
        .iter()
        .flat_map(|sample| sample.iter().step_by((count / 128).max(16)))
        .copied()
        .collect();
    let bins = Bins::spanning(&thin, (count / 64).min(1 << 14) as u32)?;
    let mut dealt = vec![0.0; count];
    let (x_dealt, y_dealt) = dealt.split_at_mut(x.len());
    let (x_starts, y_starts) = (bins.deal(level, x, x_dealt), bins.deal(level, y, y_dealt));
    let (x, y) = (x_dealt, y_dealt);
    let mut first = 0;
    for end in 1..x_starts.len() {
        let size_up_to =
            |end: usize| x_starts[end] - x_starts[first] + y_starts[end] - y_starts[first];
        if end + 1 == x_starts.len() || size_up_to(end + 1) > CAPACITY {
            let splits = if size_up_to(end) > count / 2 { 0 } else { splits - 1 };
            order(
                level,
                &x[x_starts[first]..x_starts[end]],
                &y[y_starts[first]..y_starts[end]],
                splits,
                places,
            );
            first = end;
        }
    }
    Some(())
}

fn order_by_comparing(x: &[f64], y: &[f64], places: &mut Vec<u8>) {
    let mut keys = Vec::with_capacity(x.len() + y.len() + 2);
    for sample in [x, y] {
        let start = keys.len();
        keys.extend(sample.iter().map(|&value| key(value)));
        keys[start..].sort_unstable();
        keys.push(i64::MAX);
    }
    let (x_keys, y_keys) = keys.split_at(x.len() + 1);
    let (mut i, mut j) = (0, 0);
    places.extend((0..x.len() + y.len()).map(|_| {
        let (value, from_x) = (x_keys[i].min(y_keys[j]), x_keys[i] <= y_keys[j]);
        i += usize::from(from_x);
        j += usize::from(!from_x);
        place(from_x, x_keys[i].min(y_keys[j]) == value)
    }));
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    #[test]
    fn every_route_and_vector_width_gives_the_same_order() {
        let shapes: [fn(f64) -> f64; 7] = [
            |u| u,
            |u| (u * 9.0).round() * u.signum(),
            |u| u.powi(-9),
            |u| u * f64::MAX,
            |u| u * 1e-320,
            |u| u.signum() + (u * 300.0).round() * 1e-12,
            |u| if u > 0.99 { u } else { 0.0 * u },
        ];
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        for shape in shapes {
            for sizes in [[1, 39], [100, 100], [255, 1], [1, 256], [700, 90], [3000, 4000]] {
                let [x, y] = sizes.map(|size| {
                    (0..size).map(|_| shape(rng.random_range(-1.0..1.0))).collect::<Vec<_>>()
                });
                let steps = |fill: &dyn Fn(&mut Vec<u8>)| {
                    let (mut places, mut steps) = (Vec::new(), Vec::new());
                    fill(&mut places);
                    Pooled { places, x_count: x.len(), y_count: y.len() }
                        .walk(|i, j| steps.push((i, j)));
                    steps
                };
                let expected = steps(&|places| order_by_comparing(&x, &y, places));
                for level in [Level::new(), Level::baseline()] {
                    assert_eq!(
                        steps(&|places| order(level, &x, &y, MOST_SPLITS, places)),
                        expected
                    );
                }
            }
        }
    }

    /// Otherwise the test above could compare the fallback with itself.
    #[test]
    fn the_fast_routes_take_ordinary_values() {
        let values: Vec<f64> = (0..1000).map(f64::from).collect();
        let (level, places) = (Level::new(), &mut Vec::new());
        assert!(sorting_network::order(level, &values[..50], &values[50..100], places).is_some());
        assert!(
            order_by_bins(level, &values[..500], &values[500..], MOST_SPLITS, places).is_some()
        );
    }
}
