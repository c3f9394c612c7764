//! Signs that many runs neither prove nor clear.
//!
//! A harmless rewrite that moves most twins one way makes up for it with rare jumps the other way.
//! Many runs show those jumps, and that clears the signs. If they show none, the signs stand.

use crate::verdict::Change;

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
