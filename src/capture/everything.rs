//! The tracker of a whole `Serialize` state.

use std::sync::Arc;

use serde::Serialize;

use super::sink::Capture;
use super::survey::Survey;
use super::tracker::Tracker;
use super::walk::Walk;
use crate::sim::Outcome;

const NAME: &str = "state";

/// Tracks every number and category in a `Serialize` state, as `state.field`.
///
/// A sequence is a population, and so is a map whose keys are not text. A field called `id` says
/// who an agent is. Random number generators, seeds, clocks and free text are left out. A recording
/// lists what was found and what was left out.
///
/// ```
/// use simwarden::prelude::*;
///
/// #[derive(serde::Serialize)]
/// struct Bird { id: u64, x: f64, nest: usize }
/// #[derive(serde::Serialize)]
/// struct Flock { birds: Vec<Bird>, wind: f64 }
///
/// let flock = Flock { birds: vec![Bird { id: 7, x: 0.5, nest: 0 }], wind: 2.0 };
/// let tracker = everything().except("birds.nest");
/// # simwarden::trackers::try_on(tracker, &[flock]).unwrap();
/// ```
pub fn everything() -> Everything {
    Everything { excepted: Vec::new() }
}

/// The tracker that [`everything`] makes.
#[derive(Clone, Debug)]
pub struct Everything {
    excepted: Vec<Arc<str>>,
}

impl Everything {
    /// Leaves out a field and all within it, such as a growing log or an index into a list. Give the
    /// name of its metric, with or without `state.` in front.
    pub fn except(mut self, field: &str) -> Self {
        let inside = field.strip_prefix(NAME).and_then(|rest| rest.strip_prefix('.'));
        self.excepted.push(format!("{NAME}.{}", inside.unwrap_or(field)).into());
        self
    }
}

impl<S: Serialize> Tracker<S> for Everything {
    fn name(&self) -> &str {
        NAME
    }

    fn capture(&mut self, state: &S, out: &mut Capture) -> Outcome {
        out.log(state);
        out.lists_fields = true;
        let mut walk = Walk::new(out);
        walk.survey = Some(Survey::new(&self.excepted));
        walk.find(state, &[]);
        Ok(())
    }
}
