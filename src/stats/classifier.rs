//! The classifier two-sample test.

use super::describe::{standard_deviation, unit_scale};
use super::error::Error;
use super::points::{BLOCK, PooledPoints, Resampling, Subset, squared_distances, transposed};
use super::result::{Method, TestResult};
use fearless_simd::Level;
use rand::seq::SliceRandom;

/// Tests whether a classifier can tell the rows of `x` from the rows of `y`.
///
/// Each row is one run, with up to 10,000 in all. Features are standardised, and each run is
/// classified by the votes of its nearest other runs (the root of their number). The statistic is
/// the share of right votes and the effect is the share of runs classified rightly, both with the
/// samples weighted equally, so that chance is about 0.5. The p-value comes from permuting the labels.
pub fn classifier_test(
    x: &[impl AsRef<[f64]>],
    y: &[impl AsRef<[f64]>],
    resampling: Resampling,
) -> Result<TestResult, Error> {
    test(PooledPoints::pool(x, y)?, resampling)
}

fn test(
    PooledPoints { rows, smaller }: PooledPoints,
    resampling: Resampling,
) -> Result<TestResult, Error> {
    let mut rng = resampling.start()?;
    // Ties in distance go to the earlier row, so the order must say nothing of the labels.
    let mut shuffled: Vec<_> = rows.into_iter().enumerate().collect();
    shuffled.shuffle(&mut rng);
    let (origins, mut rows): (Vec<usize>, Vec<_>) = shuffled.into_iter().unzip();
    standardise(&mut rows);
    let (count, voters) = (rows.len(), rows.len().isqrt());
    let neighbours = nearest(&rows, voters);
    let larger = count - smaller;

    let mut voted = vec![0; count];
    neighbours.iter().flatten().for_each(|&voter| voted[voter] += 1);
    let votes_for = |subset: &Subset, run: usize| {
        neighbours[run].iter().filter(|&&voter| subset.contains(voter)).count()
    };
    // The right votes, weighted by the size of the other sample. Those outside the subset follow
    // from how often its members vote, so only the members are visited.
    let score = |subset: &Subset| {
        let (inside, cast) = subset.members().fold((0, 0), |(inside, cast), run| {
            (inside + votes_for(subset, run), cast + voted[run])
        });
        inside as u64 * larger as u64 + (larger * voters + inside - cast) as u64 * smaller as u64
    };
    let members = (0..count).filter(|&run| origins[run] < smaller);
    let mut subset = Subset::of(members, count);
    let observed = score(&subset);
    let credit = |run: usize| {
        let inside = subset.contains(run);
        let by_chance = voters * (smaller - usize::from(inside));
        let lean = (votes_for(&subset, run) * (count - 1)).cmp(&by_chance) as i32 as f64;
        if inside { (1.0 + lean) / smaller as f64 } else { (1.0 - lean) / larger as f64 }
    };
    let accuracy = (0..count).map(credit).sum::<f64>() / 4.0;
    let mut hits = 0;
    for _ in 0..resampling.resamples {
        subset.redraw(&mut rng);
        hits += usize::from(score(&subset) >= observed);
    }
    let right_votes = observed as f64 / (2.0 * voters as f64 * (smaller * larger) as f64);
    Ok(TestResult::new(
        right_votes,
        resampling.p_value(hits),
        accuracy.min(1.0),
        Method::MonteCarlo,
    ))
}

fn standardise(rows: &mut [Vec<f64>]) {
    for feature in 0..rows[0].len() {
        let scale = unit_scale(rows.iter().map(|row| &row[feature]));
        let values: Vec<f64> = rows.iter().map(|row| row[feature] * scale).collect();
        let spread = standard_deviation(&values).max(f64::MIN_POSITIVE);
        for (row, value) in rows.iter_mut().zip(&values) {
            row[feature] = (value - values[0]) / spread;
        }
    }
}

/// For each row, the `wanted` nearest other rows.
fn nearest(rows: &[Vec<f64>], wanted: usize) -> Vec<Vec<usize>> {
    let level = Level::new();
    let blocks: Vec<_> = rows.chunks(BLOCK).map(transposed::<BLOCK>).collect();
    let nearest_to = |(own, row): (usize, &Vec<f64>)| {
        let distances = blocks.iter().flat_map(|block| squared_distances(level, row, block));
        let mut others: Vec<_> = distances.map(f64::to_bits).zip(0..rows.len()).collect();
        others.swap_remove(own);
        others.select_nth_unstable(wanted - 1);
        others[..wanted].iter().map(|&(_, other)| other).collect()
    };
    rows.iter().enumerate().map(nearest_to).collect()
}
