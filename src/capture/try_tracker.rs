//! Running one tracker over given states, for its unit tests.

use super::sink::Capture;
use super::tracker::Tracker;
use crate::sim::Outcome;

/// One infolet that a tracker gave to [`try_on`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Captured {
    /// The index of the state.
    pub step: u64,
    /// The agent that it is about, if any.
    pub agent: Option<u64>,
    /// The infolet as JSON, which compares with plain numbers and text. NaN is `null`.
    pub value: serde_json::Value,
}

/// What a tracker captures, on its schedule, from a run whose states are these. The first is step 0.
///
/// ```
/// use simwarden::trackers::{self, value};
///
/// let captured = trackers::try_on(value("double", |x: &u32| 2 * x), &[1, 5])?;
/// assert_eq!(captured[1].value, 10);
/// # simwarden::Outcome::Ok(())
/// ```
pub fn try_on<S>(mut tracker: impl Tracker<S>, states: &[S]) -> Outcome<Vec<Captured>> {
    let (mut out, mut captured) = (Capture::new(tracker.name()), Vec::new());
    for (step, state) in tracker.schedule().select(states) {
        out.log = Some(Vec::new());
        out.begin(step);
        tracker.capture(state, &mut out)?;
        out.check()?;
        let infolets = out.log.take().into_iter().flatten();
        captured.extend(infolets.map(|(agent, value)| Captured { step, agent, value }));
    }
    Ok(captured)
}
