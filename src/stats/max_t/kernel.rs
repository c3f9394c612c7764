//! Scores of many relabellings, from tables of partial sums.
//!
//! For each eight units a table holds all 256 subset sums, so a relabelling costs one addition
//! per byte of its mask and not one per unit.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

pub(super) const LANES: usize = 16;
type LaneRow = [f32; LANES];

/// Sixteen columns side by side. Unused lanes hold zeros.
pub(super) struct ColumnBlock {
    /// One row per unit, padded to a multiple of eight. All are whole numbers.
    rows: Vec<LaneRow>,
    /// What turns a subset's sum into its correlation with the labels.
    centre: LaneRow,
    scale: LaneRow,
    /// The most that the data's own correlation is taken to be.
    ceiling: LaneRow,
}

/// One labelling's statistics over all columns.
#[derive(Clone, Copy)]
pub(super) struct Score {
    pub pooled: f32,
    /// The largest squared correlation.
    pub max: f32,
}

impl ColumnBlock {
    pub fn new(units: usize) -> Self {
        let zeros = [0.0; LANES];
        Self {
            rows: vec![zeros; units.next_multiple_of(8)],
            centre: zeros,
            scale: zeros,
            ceiling: zeros,
        }
    }

    /// Fills one lane, and returns the column's sum of squares.
    pub fn set(
        &mut self,
        lane: usize,
        column: &[i32],
        first_sample: Option<usize>,
        most_score: f64,
    ) -> f64 {
        let (mut total, mut squares) = (0.0, 0.0);
        for (row, &value) in self.rows.iter_mut().zip(column) {
            row[lane] = value as f32;
            total += f64::from(value);
            squares += f64::from(value) * f64::from(value);
        }
        let units = column.len() as f64;
        let (share, variation) = match first_sample {
            None => (0.5, squares),
            Some(first) => (first as f64 / units, squares - total * total / units),
        };
        self.centre[lane] = (share * total) as f32;
        self.scale[lane] =
            (1.0 / (variation * units * share * (1.0 - share)).sqrt().max(1.0)) as f32;
        // The correlation that is as rare as this normal score. One that is not held back can round to over 1.
        self.ceiling[lane] = match most_score {
            f64::INFINITY => f32::INFINITY,
            score => (-libm::expm1(-score * score / units)).sqrt() as f32,
        };
        squares
    }
}

/// The score of the data's own labelling, and each column's correlation with it.
pub(super) fn observe(
    blocks: &[ColumnBlock],
    units: usize,
    first_sample: Option<usize>,
) -> (Score, Vec<f32>) {
    let mut correlations = Vec::new();
    // Each block is folded into a single row, and goes through the same arithmetic as the rest.
    let fold = |block: &ColumnBlock| {
        let mut folded =
            ColumnBlock { rows: vec![[0.0; LANES]; units.next_multiple_of(8)], ..*block };
        for lane in 0..LANES {
            let sum: f32 =
                block.rows[..first_sample.unwrap_or(units)].iter().map(|row| row[lane]).sum();
            let (centre, reach) = (block.centre[lane], block.ceiling[lane] / block.scale[lane]);
            folded.rows[0][lane] = sum.max(centre - reach).min(centre + reach);
            correlations.push((folded.rows[0][lane] - block.centre[lane]) * block.scale[lane]);
        }
        folded
    };
    let folded: Vec<ColumnBlock> = blocks.iter().map(fold).collect();
    (score(&folded, units, &vec![1; units.div_ceil(8).max(1)])[0], correlations)
}

/// The score of each mask.
pub(super) fn score(blocks: &[ColumnBlock], units: usize, masks: &[u8]) -> Vec<Score> {
    dispatch!(Level::new(), simd => score_with(simd, blocks, units, masks))
}

#[inline(always)]
fn score_with<S: Simd>(simd: S, blocks: &[ColumnBlock], units: usize, masks: &[u8]) -> Vec<Score> {
    let width = units.div_ceil(8).max(1);
    let count = masks.len() / width;
    // A column with squared correlation u weighs (1 - u / 1.1)^-k, with k near half the units.
    // That is close to its likelihood ratio, and needs only operations that every CPU rounds alike.
    let squarings = (units / 2).max(1).ilog2();
    let zero = f32x16::splat(simd, 0.0);
    let ceiling = f32x16::splat(simd, 1.1);
    let mut totals = vec![(zero, zero); count];
    // Tables pay for themselves only when there are many masks.
    let mut tables = vec![zero; if count > 1 { width * 256 } else { 0 }];
    for block in blocks {
        for (table, rows) in tables.chunks_mut(256).zip(block.rows.chunks(8)) {
            for (bit, row) in rows.iter().enumerate() {
                let row = f32x16::from_slice(simd, row);
                for lower in 0..1 << bit {
                    table[(1 << bit) + lower] = table[lower] + row;
                }
            }
        }
        let centre = f32x16::from_slice(simd, &block.centre);
        let scale = f32x16::from_slice(simd, &block.scale);
        for (mask, (pooled, max)) in masks.chunks_exact(width).zip(&mut totals) {
            let mut sum = zero;
            if tables.is_empty() {
                for (unit, row) in block.rows.iter().enumerate() {
                    if mask[unit / 8] >> (unit % 8) & 1 == 1 {
                        sum += f32x16::from_slice(simd, row);
                    }
                }
            } else {
                for (table, &byte) in tables.as_chunks::<256>().0.iter().zip(mask) {
                    sum += table[usize::from(byte)];
                }
            }
            let correlation = (sum - centre) * scale;
            let squared = correlation * correlation;
            let mut weight = ceiling / (ceiling - squared);
            for _ in 0..squarings {
                weight *= weight;
            }
            *pooled += weight;
            *max = max.max(squared);
        }
    }
    let across = |(pooled, max): &(f32x16<S>, f32x16<S>)| Score {
        pooled: pooled.as_slice().iter().sum(),
        max: max.as_slice().iter().copied().fold(0.0, f32::max),
    };
    totals.iter().map(across).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_mask_scores_as_it_does_in_a_batch() {
        let mut blocks = [ColumnBlock::new(11)];
        blocks[0].set(0, &[3, -1, 4, 1, -5, 9, 2, -6, 5, 3, 5], None, f64::INFINITY);
        let masks = [0b1011_0110, 0b101, 0b0100_1011, 0b010];
        for (mask, in_batch) in masks.chunks(2).zip(score(&blocks, 11, &masks)) {
            let alone = score(&blocks, 11, mask)[0];
            assert_eq!((alone.pooled, alone.max), (in_batch.pooled, in_batch.max));
        }
    }
}
