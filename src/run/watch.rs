//! Captures and checks for one run, whoever drives it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::panics;
use super::probes::{AnyFact, AnyTracker, EndCondition, Probes, Snapshot, StartChange, Viewer};
use super::runner::{RunOptions, StepCounter, lock};
use super::state::{Doing, RunState};
use crate::check::{CheckKind, Demand, Tally};
use crate::record::End;
use crate::sim::{Outcome, RunId, Schedule};

/// The inside of a [`Monitor`](super::Monitor).
pub(crate) struct Watch<S> {
    trackers: Vec<(Schedule, Box<dyn AnyTracker<S>>)>,
    facts: Vec<(Schedule, Box<dyn AnyFact<S>>)>,
    viewer: Option<Arc<Mutex<Viewer<S>>>>,
    snapshot: Option<Arc<Snapshot<S>>>,
    /// The changes to the initial state that are still to be made.
    changes: Vec<Arc<StartChange<S>>>,
    until: Option<Box<EndCondition<S>>>,
    steps_twice: bool,
    /// Whether the model is between the two steps that it makes for one of the test's.
    is_half_way: bool,
    progress: Arc<StepCounter>,
    /// Before this step, a state needs the trackers and facts and nothing else.
    plain_steps: u64,
    end: Option<End>,
    pub(super) run: RunState,
}

impl<S> Watch<S> {
    pub fn new(
        probes: &Probes<S>,
        id: &RunId,
        options: &RunOptions,
        progress: &Arc<StepCounter>,
    ) -> Self {
        let tally = |name: &Arc<str>, demand: Option<Demand>| {
            Tally::new(name.clone(), CheckKind::Fact, demand.unwrap_or(Demand::EveryRun))
        };
        let tallies =
            probes.facts.iter().map(|(label, _)| tally(&label.name, label.demand)).collect();
        let names = &mut probes.trackers.iter().map(|(label, _)| label.name.clone());
        Self {
            trackers: probes
                .trackers
                .iter()
                .map(|(label, own)| (label.schedule.clone(), own.fresh()))
                .collect(),
            facts: probes
                .facts
                .iter()
                .map(|(label, own)| (label.schedule.clone(), own.fresh()))
                .collect(),
            viewer: probes.viewer.as_ref().filter(|_| options.is_replay).cloned(),
            snapshot: probes.snapshot.clone(),
            changes: probes.changes.clone(),
            until: probes.until.as_ref().map(|fresh| fresh()),
            steps_twice: probes.steps_twice,
            is_half_way: false,
            progress: progress.clone(),
            plain_steps: 0,
            end: None,
            run: RunState::new(id, options, names, tallies),
        }
    }

    /// Whether another state is awaited. The run's step is then that state's. A panic in a check
    /// leaves the run in that check, which closes the run even if the engine catches it.
    pub fn is_open(&self) -> bool {
        self.end.is_none() && matches!(self.run.doing, Doing::Building | Doing::Stepping)
    }

    pub fn start(&mut self, state: &mut S) {
        self.changes.drain(..).for_each(|change| change(state));
    }

    /// Takes the state after one of the model's own steps. Returns whether another is wanted.
    #[inline(always)]
    pub fn observe(&mut self, state: &S) -> bool {
        let step = self.run.findings.step;
        if step >= self.plain_steps || !matches!(self.run.doing, Doing::Stepping) {
            return self.observe_rare(state);
        }
        match self.look(state, step) {
            Ok(()) => self.advance(step),
            Err(error) => self.fail(&*error),
        }
    }

    #[inline(never)]
    fn observe_rare(&mut self, state: &S) -> bool {
        if self.steps_twice && self.is_open() && self.run.findings.step > 0 {
            self.is_half_way = !self.is_half_way;
            if self.is_half_way {
                self.run.doing = Doing::Ending;
                let ends = self.until.as_mut().is_some_and(|until| until(state));
                self.run.doing = Doing::Stepping;
                if !ends {
                    return true;
                }
                self.until = Some(Box::new(|_| true));
                self.is_half_way = false;
            }
        }
        self.show(state)
    }

    /// Takes the state after the test's next step. Returns whether another is wanted.
    pub fn show(&mut self, state: &S) -> bool {
        if !self.is_open() {
            return false;
        }
        let step = self.run.findings.step;
        match self.look_fully(state, step) {
            Ok(false) => self.advance(step),
            Ok(true) => self.conclude(Some(state)),
            Err(error) => self.fail(&*error),
        }
    }

    #[inline(always)]
    fn advance(&mut self, step: u64) -> bool {
        if self.run.findings.halt.is_some() {
            return self.close(End::Over);
        }
        (self.run.doing, self.run.findings.step) = (Doing::Stepping, step + 1);
        self.progress.0.store(step + 1, Relaxed);
        true
    }

    /// Returns whether this state is the last.
    fn look_fully(&mut self, state: &S, step: u64) -> Outcome<bool> {
        if step == 0 {
            self.begin(state)?;
        }
        if let Some(viewer) = &self.viewer {
            self.run.doing = Doing::Viewing;
            lock(viewer)(state, step);
        }
        self.look(state, step)?;
        self.run.doing = Doing::Ending;
        Ok(step == self.run.options.steps || self.until.as_mut().is_some_and(|until| until(state)))
    }

    #[inline(always)]
    fn look(&mut self, state: &S, step: u64) -> Outcome {
        let mut index = 0;
        while let Some((schedule, tracker)) = self.trackers.get_mut(index) {
            if schedule.is_due(step) {
                tracker.capture(state, self.run.open(index))?;
                self.run.close(index)?;
            }
            index += 1;
        }
        self.run.close_step();
        index = 0;
        while let Some((schedule, _)) = self.facts.get(index) {
            if schedule.is_due(step) {
                self.check(index, state)?;
            }
            index += 1;
        }
        Ok(())
    }

    #[cold]
    fn begin(&mut self, state: &S) -> Outcome {
        if !self.changes.is_empty() {
            return Err("the test changes the initial state, so the run must call \
                        `monitor.start(&mut state)` before it observes anything"
                .into());
        }
        self.run.findings.skips_states = self.steps_twice;
        self.run.findings.initial_state = self.take_snapshot(state).map(Arc::new);
        if self.viewer.is_none() && self.until.is_none() && !self.steps_twice {
            self.plain_steps = self.run.options.steps;
        }
        Ok(())
    }

    #[inline(always)]
    fn check(&mut self, fact: usize, state: &S) -> Outcome {
        (self.run.doing, self.run.findings.current) = (Doing::Checking, fact);
        let checked = self.facts[fact].1.check(state, &mut self.run.findings);
        if self.run.findings.is_holding {
            self.release(Some(state));
        }
        self.run.findings.count_check();
        checked
    }

    #[cold]
    fn release(&mut self, state: Option<&S>) {
        let snapshot = state.and_then(|state| self.take_snapshot(state));
        self.run.doing = Doing::Checking;
        self.run.findings.release(snapshot);
    }

    fn take_snapshot(&mut self, state: &S) -> Option<Value> {
        self.run.doing = Doing::Describing;
        self.snapshot.as_ref().map(|take| take(state))
    }

    /// Ends the run at the state last shown, unless it has ended already.
    pub fn finish(&mut self, state: Option<&S>) {
        if let (true, Some(state)) = (std::mem::take(&mut self.is_half_way), state) {
            self.show(state);
        }
        if !self.is_open() {
            return;
        }
        if self.run.findings.step == 0 {
            self.close(End::Failed("the run ended without showing the monitor any state".into()));
        } else {
            self.run.findings.step -= 1;
            self.conclude(state);
        }
    }

    /// Does what waits for the last state. Like `fail` and `close`, it answers that no other is wanted.
    fn conclude(&mut self, state: Option<&S>) -> bool {
        let is_complete = self.run.findings.step == self.run.options.steps;
        match self.look_last(state) {
            Ok(()) => self.close(if is_complete { End::Completed } else { End::Over }),
            Err(error) => self.fail(&*error),
        }
    }

    fn look_last(&mut self, state: Option<&S>) -> Outcome {
        let state =
            state.ok_or("it needs the last state: end the run with `monitor.finish(&state)`");
        for (index, (schedule, tracker)) in self.trackers.iter_mut().enumerate() {
            if schedule.is_end() {
                let capture = self.run.open(index);
                tracker.capture(state?, capture)?;
                self.run.close(index)?;
            }
            self.run.close_last(index);
        }
        for index in 0..self.facts.len() {
            (self.run.doing, self.run.findings.current) = (Doing::Checking, index);
            if self.facts[index].0.is_end() {
                self.check(index, state?)?;
            }
            self.facts[index].1.finish(&mut self.run.findings);
            if self.run.findings.is_holding {
                self.release(state.ok());
            }
        }
        Ok(())
    }

    #[cold]
    fn fail(&mut self, error: &dyn std::error::Error) -> bool {
        self.close(self.blame(&panics::with_causes(error)))
    }

    #[cold]
    fn close(&mut self, end: End) -> bool {
        (self.end, self.plain_steps, self.run.doing) = (Some(end), 0, Doing::Stepping);
        false
    }

    fn blame(&self, cause: &str) -> End {
        End::Failed(format!("{} {cause}", self.run.culprit()).into())
    }

    /// How the run ended, given how its driver did.
    pub fn end(&mut self, driven: Result<(), String>) -> End {
        let is_loud = self.run.options.is_replay;
        let finished = driven.and_then(|()| {
            if self.is_open() {
                panics::catch(is_loud, &mut || {
                    self.finish(None);
                    Ok(())
                })?;
            }
            Ok(())
        });
        match (self.end.take(), finished) {
            (Some(end @ End::Failed(_)), _) | (Some(end), Ok(())) => end,
            (_, Err(cause)) => self.blame(&cause),
            (None, Ok(())) => self.blame("panicked, and the engine went on"),
        }
    }
}
