//! The signal, the reasons for it, and which of them pass.

use serde::Serialize;

/// The foggy traffic light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    /// Nothing is wrong, as far as the test can see.
    Green,
    /// Signs of a fault, or only part of a test. Most ambers fail: see [`Verdict::passes`](crate::Verdict::passes).
    Amber,
    /// Something is wrong.
    Red,
}

/// The main reason for a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// Green: there is no baseline to compare with, and every check holds.
    ChecksHold,
    /// Green: every run is the same as its approved twin.
    Identical,
    /// Green: the runs differ from the approved ones, and the behaviour does not.
    SameBehaviour,
    /// Green: these runs are now approved.
    Recorded,
    /// Amber: a single run was replayed, which decides nothing about the rest.
    Replayed,
    /// Amber: this is one shard, and the verdict comes when all are merged.
    Sharded,
    /// Amber: the runs were ranked, and there was nothing to check them against.
    Ranked,
    /// Amber: the time budget ran out before all the runs were made.
    Unfinished,
    /// Amber: part of the test was not made, or could not be compared.
    Incomplete,
    /// Amber: some runs lie outside the range of parameters that was approved.
    OutsideRange,
    /// Amber: the runs could not tell whether a relation or an expectation holds.
    ClaimUndecided,
    /// Amber: there are signs of a change, short of the false-alarm rate.
    Suggestive,
    /// Amber: twins moved together, by too little for their number to rule out a harmless rewrite.
    Unproved,
    /// Amber: a few runs differ from their twins, too few to test, and the rest are identical.
    FewDiffer,
    /// Amber: some runs lie far outside anything approved.
    OddRuns,
    /// Red: a replayed run differs from its approved twin.
    RunDiffers,
    /// Red: the behaviour changed.
    Changed,
    /// Red: a relation or an expectation does not hold.
    ClaimFailed,
    /// Red: a fact broke.
    FactBroken,
    /// Red: a run panicked, returned an error or hung.
    Crashed,
}

impl Reason {
    /// The signal, and a rank among its reasons. A verdict is headed by its highest.
    fn gravity(self) -> (Signal, u8) {
        match self {
            Self::ChecksHold => (Signal::Green, 0),
            Self::Identical => (Signal::Green, 1),
            Self::SameBehaviour => (Signal::Green, 2),
            Self::Recorded => (Signal::Green, 3),
            Self::Replayed => (Signal::Amber, 0),
            Self::Sharded => (Signal::Amber, 1),
            Self::Ranked => (Signal::Amber, 2),
            Self::Unfinished => (Signal::Amber, 3),
            Self::Incomplete => (Signal::Amber, 4),
            Self::OutsideRange => (Signal::Amber, 5),
            Self::ClaimUndecided => (Signal::Amber, 6),
            Self::Suggestive => (Signal::Amber, 7),
            Self::Unproved => (Signal::Amber, 8),
            Self::FewDiffer => (Signal::Amber, 9),
            Self::OddRuns => (Signal::Amber, 10),
            Self::RunDiffers => (Signal::Red, 0),
            Self::Changed => (Signal::Red, 1),
            Self::ClaimFailed => (Signal::Red, 2),
            Self::FactBroken => (Signal::Red, 3),
            Self::Crashed => (Signal::Red, 4),
        }
    }

    pub(crate) fn signal(self) -> Signal {
        self.gravity().0
    }

    pub(crate) fn outranks(self, other: Self) -> bool {
        self.gravity() > other.gravity()
    }

    /// Whether the runs show a fault, or signs of one, as against a test that is merely partial.
    pub(crate) fn points_to_fault(self) -> bool {
        self.signal() == Signal::Red
            || matches!(self, Self::Suggestive | Self::Unproved | Self::FewDiffer | Self::OddRuns)
    }

    /// Whether a single run shows the fault outright, with no statistics.
    pub(crate) fn is_outright(self) -> bool {
        matches!(self, Self::FactBroken | Self::Crashed)
    }
}

/// Which ambers pass, besides those of a replay and a shard.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Strictness {
    /// All of them.
    Lenient,
    /// That of a time budget, with nothing wrong so far.
    #[default]
    Usual,
    Strict,
}

impl Strictness {
    /// The one place that says whether a test passes.
    pub fn lets_pass(self, reason: Reason) -> bool {
        match (reason.signal(), reason) {
            (Signal::Green, _) | (_, Reason::Replayed | Reason::Sharded) => true,
            (Signal::Amber, Reason::Unfinished) => self != Self::Strict,
            (Signal::Amber, _) => self == Self::Lenient,
            (Signal::Red, _) => false,
        }
    }
}
