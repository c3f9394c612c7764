//! A change that touches too few runs for the permutation test to see.

use crate::capture::{Statistic, Summary};
use crate::judge::pairing::Pairing;
use crate::judge::settings::Judge;
use crate::record::RunRecord;
use crate::stats::max_t::Columns;

/// With so many differing pairs, the test has power of its own.
const ENOUGH_PAIRS: usize = 16;
/// Chaos lifts a rewritten sum's rounding into sight in a few runs, and seldom to this share of a
/// metric's spread.
const SUBSTANTIAL: f64 = 0.02;

/// Whether a few twins differ substantially while the rest are identical. That is a change in the
/// code, unless runs are often alike by chance.
pub(super) fn is_rare_change(
    judge: &Judge,
    all: &Pairing,
    differing: &Pairing,
    level: f64,
) -> bool {
    let (count, pairs) = (differing.after.len(), all.after.len());
    if !all.is_paired || count >= ENOUGH_PAIRS || count == pairs {
        return false;
    }
    let rows = judge.rows(differing);
    let has_moved = |&pair: &usize| {
        differing.before[pair].id.seed == differing.after[pair].id.seed
            && rows.iter().any(|row| {
                row.windows().any(|window| {
                    is_substantial(&row.summary(pair, window), &row.summary(count + pair, window))
                })
            })
    };
    let alike = all.before.windows(2).filter(|two| two[0].has_same_summaries(two[1])).count();
    // Where the stream has moved in such a model, one of two twins that differ is nearly always common.
    let is_common = |run: &&RunRecord| {
        all.before.iter().filter(|other| other.has_same_summaries(run)).nth(pairs / 4).is_some()
    };
    let is_few = match 2 * count < pairs {
        true => {
            4 * alike < pairs || !differing.before.iter().chain(&differing.after).any(is_common)
        }
        // In a small test, even half of the pairs may be too few to ever turn it red.
        false => alike == 0 && Columns::paired(count).least_p_value() > level,
    };
    is_few && 2 * (0..count).filter(has_moved).count() > count
}

fn is_substantial(before: &Summary, after: &Summary) -> bool {
    [Statistic::Count, Statistic::Missing, Statistic::Mean, Statistic::Spread, Statistic::Trend]
        .into_iter()
        .any(|statistic| {
            // A derived metric has no spread, and is resolved to a thousandth of its scale.
            let spread = before
                .get(Statistic::Spread)
                .or(before.is_derived().then(|| 1e3 * before.resolution(statistic)))
                .filter(|&spread| spread > 0.0 && statistic.has_units());
            let scale = spread.unwrap_or(if statistic.has_units() {
                before.raw(Statistic::Size)
            } else {
                0.0
            });
            after.shift_from(before, statistic).abs() > SUBSTANTIAL * scale.max(0.0)
        })
}
