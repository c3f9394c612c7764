//! Signs that many runs neither prove nor clear.
//!
//! A harmless rewrite that moves most twins one way makes up for it with rare jumps the other way.
//! Many runs show those jumps, and that clears the signs. If they show none, the signs stand.

use crate::stats::describe::{mean, standard_error};
use crate::verdict::Change;

/// With so many pairs at one point, twins can prove shifts as small as signs would show among sixty.
pub(super) const AMPLE_PAIRS: usize = 900;
/// Fewer cannot clear signs that they repeat, by so many standard errors.
const REPEATED: f64 = 2.0;

/// With fewer runs or batches that moved, none may have gone the other way by chance.
const LEAST_MOVED: usize = 16;
/// Another floating-point type can build up to this share of a metric over a long run.
const MOST_DRIFT: f64 = 3e-4;

/// Whether a change stands. Each of `sums` adds up the differences of many twins, `moved` other
/// twins differed, and `size` is the metric's.
pub(super) fn is_unopposed(change: &Change, size: f64, sums: &[f64], moved: usize) -> bool {
    let shift = change.after - change.before;
    let agreeing = sums.iter().filter(|&&sum| sum * shift.signum() > 0.0).count();
    shift.abs() > MOST_DRIFT * size
        && agreeing + moved >= LEAST_MOVED
        && sums.iter().all(|sum| sum * shift.signum() >= 0.0)
}

/// Whether further pairs, too few to prove a change, lean its way again. Each of `sums` adds up the
/// differences of so many of them.
pub(super) fn is_repeated(change: &Change, size: f64, sums: &[f64], pairs_each: usize) -> bool {
    let shift = change.after - change.before;
    shift.abs() > MOST_DRIFT * size
        && sums.len() * (pairs_each + 1) < AMPLE_PAIRS
        && mean(sums) * shift.signum() > REPEATED * standard_error(sums)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capture::{Statistic, Window};
    use crate::stats::Interval;
    use crate::verdict::Measure;

    #[test]
    fn signs_stand_if_a_shallow_baseline_repeats_them_though_some_batches_oppose() {
        let rise = Change {
            metric: "x".into(),
            statistic: Statistic::Mean,
            window: Window::WHOLE,
            is_scatter: false,
            measure: Measure::Mean,
            before: 1.0,
            after: 1.1,
            interval: Interval { low: 0.05, high: 0.15 },
            p_value: 0.0,
        };
        let sums = |lean: f64| Vec::from_iter((0..60).map(|batch| lean + [-1.0, 1.0][batch % 2]));
        assert!(
            is_repeated(&rise, 1.0, &sums(0.5), 3) && !is_unopposed(&rise, 1.0, &sums(0.5), 60)
        );
        assert!(![(0.2, 3), (-0.5, 3), (0.5, 15)].iter().any(|&(lean, each)| is_repeated(
            &rise,
            1.0,
            &sums(lean),
            each
        )));
    }
}
