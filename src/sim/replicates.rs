//! Which replicates are for what, so that no two purposes ever share a seed.

/// A block of replicates. A test's own count up from 0, and never reach these.
#[derive(Clone, Copy)]
pub(crate) enum Replicates {
    /// The runs that show a summary's usual range, where a point has few of its own.
    Pilots = 1 << 27,
    /// The runs of a deep baseline's batches.
    Batches = 1 << 28,
    /// A review's further runs.
    FollowUps = 1 << 29,
    /// Training, auditing, repeating and shrinking.
    Spare = 1 << 30,
}

impl Replicates {
    pub fn nth(self, index: usize) -> usize {
        self as usize + index
    }
}
