//! Orders up to 256 values with a bitonic network of vector instructions.
//!
//! Each value becomes a 32-bit key: its bin among 2^22, then its index. Only values that share a
//! bin are compared in full.

use super::bins::Bins;
use super::order_codes::{key, place};
use fearless_simd::{Level, dispatch, i32x16, prelude::*, u8x64};

pub(super) const CAPACITY: usize = 256;
const INDEX_BITS: u32 = 8;

/// Appends the places of the values, unless they cannot be binned.
pub(super) fn order(level: Level, x: &[f64], y: &[f64], places: &mut Vec<u8>) -> Option<()> {
    let mut values = [0.0; CAPACITY];
    let values = &mut values[..x.len() + y.len()];
    values[..x.len()].copy_from_slice(x);
    values[x.len()..].copy_from_slice(y);
    let start = places.len();
    places.resize(start + values.len(), 0);
    let mut keys = [i32::MAX; CAPACITY];
    let outcome =
        dispatch!(level, simd => by_bin(simd, values, x.len(), &mut keys, &mut places[start..]));
    if outcome != Some(false) {
        places.truncate(start);
    }
    if outcome? {
        let value = |sorted: i32| key(values[sorted as usize % CAPACITY]);
        for bin in keys[..values.len()].chunk_by_mut(|a, b| a >> INDEX_BITS == b >> INDEX_BITS) {
            bin.sort_unstable_by_key(|&sorted| value(sorted));
            places.extend(bin.iter().enumerate().map(|(at, &sorted)| {
                let tied = bin.get(at + 1).is_some_and(|&next| value(next) == value(sorted));
                place(sorted as usize % CAPACITY < x.len(), tied)
            }));
        }
    }
    Some(())
}

/// Sorts the keys, fills `places` as if no bin were shared, and tells whether one is.
#[inline(always)]
fn by_bin<S: Simd>(
    simd: S,
    values: &[f64],
    x_count: usize,
    keys: &mut [i32; CAPACITY],
    places: &mut [u8],
) -> Option<bool> {
    let bins = Bins::spanning(values, 1 << 22)?;
    for (index, (key, &value)) in keys.iter_mut().zip(values).enumerate() {
        *key = bins.of(value) << INDEX_BITS | index as i32;
    }
    sort(simd, keys);
    for (slot, &key) in places.iter_mut().zip(&*keys) {
        *slot = place(key & (CAPACITY as i32 - 1) < x_count as i32, false);
    }
    let mut shared = 0;
    for (a, b) in keys.iter().zip(&keys[1..values.len()]) {
        shared |= i32::from((a ^ b) >> INDEX_BITS == 0);
    }
    Some(shared != 0)
}

type Grid<S> = [i32x16<S>; 16];

/// Position `16 lane + row` is held in `grid[row]`, so that most steps compare whole rows.
#[inline(always)]
fn sort<S: Simd>(simd: S, keys: &mut [i32; CAPACITY]) {
    let mut grid = [i32x16::splat(simd, 0); 16];
    for (row, keys) in grid.iter_mut().zip(keys.as_chunks::<16>().0) {
        *row = i32x16::from_slice(simd, keys);
    }
    rows::<S, 1>(&mut grid);
    rows::<S, 3>(&mut grid);
    rows::<S, 1>(&mut grid);
    rows::<S, 7>(&mut grid);
    rows::<S, 2>(&mut grid);
    rows::<S, 1>(&mut grid);
    rows::<S, 15>(&mut grid);
    for round in 0..5 {
        match round {
            0 => {}
            1 => lanes::<S, 1, 15>(simd, &mut grid),
            2 => lanes::<S, 3, 15>(simd, &mut grid),
            3 => lanes::<S, 7, 15>(simd, &mut grid),
            _ => lanes::<S, 15, 15>(simd, &mut grid),
        }
        if round > 3 {
            lanes::<S, 4, 0>(simd, &mut grid);
        }
        if round > 2 {
            lanes::<S, 2, 0>(simd, &mut grid);
        }
        if round > 1 {
            lanes::<S, 1, 0>(simd, &mut grid);
        }
        if round > 0 {
            rows::<S, 8>(&mut grid);
        }
        rows::<S, 4>(&mut grid);
        rows::<S, 2>(&mut grid);
        rows::<S, 1>(&mut grid);
    }
    // Four perfect shuffles transpose the grid.
    for _ in 0..4 {
        let before = grid;
        for row in 0..8 {
            (grid[2 * row], grid[2 * row + 1]) = before[row].interleave(before[row + 8]);
        }
    }
    for (row, keys) in grid.iter().zip(keys.as_chunks_mut::<16>().0) {
        row.store_slice(keys);
    }
}

/// Orders each row against row `row ^ ROW`.
#[inline(always)]
fn rows<S: Simd, const ROW: usize>(grid: &mut Grid<S>) {
    for row in 0..16 {
        if row < row ^ ROW {
            let (a, b) = (grid[row], grid[row ^ ROW]);
            (grid[row], grid[row ^ ROW]) = (a.min(b), a.max(b));
        }
    }
}

/// Orders each key against the one in lane `lane ^ LANE` of row `row ^ ROW`.
#[inline(always)]
fn lanes<S: Simd, const LANE: usize, const ROW: usize>(simd: S, grid: &mut Grid<S>) {
    let is_earlier = i32x16::from_fn(simd, |lane| i32::from(lane < lane ^ LANE)).simd_eq(1);
    let partners = u8x64::from_fn(simd, |byte| (byte ^ (4 * LANE)) as u8);
    let before = *grid;
    for row in 0..16 {
        let (own, other) = (before[row], before[row ^ ROW].swizzle_dyn(partners));
        grid[row] = is_earlier.select(own.min(other), own.max(other));
    }
}
