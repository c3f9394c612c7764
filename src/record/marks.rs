//! A few bits for each step, which show the very step at which twins part.

use super::run::RunRecord;

/// The marks are of so many of a baseline's first runs, which is as few as a check makes.
pub(crate) const MARKED_RUNS: usize = 16;
/// The bits that a metric's marks may take up, unless that leaves too few for each step.
const ROOM: usize = 9216;

/// By step, a hash of a metric's values in all these runs. It is empty if one of them kept none.
pub(crate) fn pooled_marks(runs: &[&RunRecord], metric: &str) -> Vec<u16> {
    let mut pooled: Vec<u16> = Vec::new();
    for run in runs {
        let Some(own) = run.metric(metric) else { continue };
        let Some(log) = own.step_log() else { return Vec::new() };
        pooled.resize(pooled.len().max(log.marks.len()), 0);
        for (sum, mark) in pooled.iter_mut().zip(&log.marks).filter(|(_, mark)| **mark != 0) {
            // Each run is stirred in, so that runs which all change alike do not cancel.
            *sum = (sum.rotate_left(5) ^ mark).wrapping_mul(40_503);
        }
    }
    pooled
}

/// The part of a mark that is kept, among those of so many steps. A difference goes unseen at one
/// step with a chance from 1 in 4,096 to 1 in 64.
pub(crate) fn shortened(mark: u16, steps: usize) -> u16 {
    mark >> (16 - (ROOM / steps.max(1)).clamp(6, 12))
}
