//! Driving any value from a closure.

use crate::run::{Driver, pushed};
use crate::sim::Outcome;

/// A run of a model that implements no trait. `step` advances it by one step.
///
/// ```
/// use simwarden::adapter::stepped;
/// use simwarden::prelude::*;
///
/// struct Tank { level: f64 }
///
/// Tester::new("tank", |_| stepped(Tank { level: 1.0 }, |tank| tank.level *= 0.9))
///     .fact(within("never dry", |tank: &Tank| tank.level, 1e-9..))
///     .assert();
/// ```
pub fn stepped<S>(model: S, mut step: impl FnMut(&mut S)) -> impl Driver<State = S> {
    try_stepped(model, move |model| {
        step(model);
        Ok(())
    })
}

/// The same, for a step that can fail. An error turns the test red.
pub fn try_stepped<S>(
    mut model: S,
    mut step: impl FnMut(&mut S) -> Outcome,
) -> impl Driver<State = S> {
    pushed(move |mut monitor| {
        monitor.start(&mut model);
        while monitor.observe(&model) {
            step(&mut model)?;
        }
        Ok(())
    })
}
