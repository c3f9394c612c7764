//! What to type next.

use serde::Serialize;

/// A command to type next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// What it is for.
    pub purpose: String,
    /// The command, quoted for a POSIX shell.
    pub command: String,
    #[serde(skip)]
    pub(crate) kind: Purpose,
}

/// What a command is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Replay,
    ReplaySmallest,
    Review,
    ApproveRun,
    ApprovePoints,
    ApproveChange,
}

impl Purpose {
    pub fn words(self) -> &'static str {
        match self {
            Self::Replay => "replay",
            Self::ReplaySmallest => "replay the smallest case",
            Self::Review => "to see all that changed",
            Self::ApproveRun => "if that run is healthy",
            Self::ApprovePoints => "to approve them",
            Self::ApproveChange => "if this change is intended",
        }
    }

    /// Whether the command only looks. Those are offered before any that approves.
    pub fn is_harmless(self) -> bool {
        matches!(self, Self::Replay | Self::ReplaySmallest | Self::Review)
    }
}
