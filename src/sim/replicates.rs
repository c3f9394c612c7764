//! Which replicates are for what, so that no two purposes ever share a seed.

/// A block of replicates. A test's own count up from 0, and never reach these.
#[derive(Clone, Copy)]
pub(crate) enum Replicates {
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
