//! Models on [krABMaga](https://docs.rs/krabmaga) 0.6.

use std::ops::{Deref, DerefMut};

use krabmaga::engine::agent::Agent;
use krabmaga::engine::schedule::Schedule;
use krabmaga::engine::state::State;

use crate::capture::Agents;
use crate::sim::{Outcome, Simulation};

/// A krABMaga state with its schedule, run as `simulate!` runs it. It dereferences to the state.
pub struct Model<T> {
    /// Your state.
    pub state: T,
    /// The schedule, which holds the agents.
    pub schedule: Schedule,
    is_over: bool,
}

impl<T: State> Model<T> {
    /// Initialises the state with a new schedule.
    pub fn new(mut state: T) -> Self {
        let mut schedule = Schedule::new();
        state.init(&mut schedule);
        Self { state, schedule, is_over: false }
    }

    /// The scheduled agents of type `A`, borrowed where they are, under the schedule's own ids.
    pub fn agents<A: Agent>() -> Agents<Self, A> {
        Agents::visiting(|model: &Self, visit| {
            for (entry, _) in model.schedule.events.iter() {
                if let Some(agent) = entry.agent.downcast_ref() {
                    visit(entry.id.into(), agent);
                }
            }
        })
    }
}

impl<T: State> Simulation for Model<T> {
    fn step(&mut self) -> Outcome {
        let state = self.state.as_state_mut();
        self.schedule.step(state);
        // It may change the state, so it is asked once a step and never before the first.
        self.is_over = state.end_condition(&mut self.schedule);
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.is_over
    }

    fn time(&self) -> Option<f64> {
        Some(self.schedule.time.into())
    }
}

impl<T> Deref for Model<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.state
    }
}

impl<T> DerefMut for Model<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.state
    }
}
