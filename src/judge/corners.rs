//! Parts of a sweep that are tested on their own, so that a fault in one is not diluted by the rest.

use super::coordinates::{coordinates, levels};
use crate::record::RunRecord;

/// A part with fewer pairs could not stand out among so many others.
const LEAST_PAIRS: usize = 16;
const MOST_AXES: usize = 10;
/// An axis runs from -1 to 1, and its ends begin here.
const END: f32 = 0.7;

/// The positions of the pairs at each end of each axis, at each of its few levels, and in each corner
/// of each two axes.
///
/// They depend on the parameters alone, which twins share, so the test stays exact.
pub(crate) fn corners(runs: &[&RunRecord]) -> Vec<Vec<usize>> {
    let mut axes = coordinates(runs);
    axes.truncate(MOST_AXES);
    let pairs = || 0..runs.len();
    let mut parts: Vec<Vec<usize>> = Vec::new();
    for (index, axis) in axes.iter().enumerate() {
        // A few values between the ends may stand for choices in no order.
        let levels = levels(axis.iter().copied()).unwrap_or_default();
        for level in levels.into_iter().filter(|level| level.abs() <= END) {
            parts.push(pairs().filter(|&pair| axis[pair] == level).collect());
        }
        for side in [-1.0, 1.0] {
            parts.push(pairs().filter(|&pair| side * axis[pair] > END).collect());
            let outer: Vec<usize> = pairs().filter(|&pair| side * axis[pair] > 0.4).collect();
            for other in &axes[..index] {
                for other_side in [-1.0, 1.0] {
                    parts.push(
                        outer
                            .iter()
                            .copied()
                            .filter(|&pair| other_side * other[pair] > 0.4)
                            .collect(),
                    );
                }
            }
        }
    }
    parts.retain(|part| part.len() >= LEAST_PAIRS);
    parts
}
