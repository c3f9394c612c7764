//! A fact about one agent, made for every agent of a population.

use super::fact::Fact;
use super::findings::Findings;
use super::violation::Demand;
use crate::capture::{Agents, Roster};
use crate::sim::{Outcome, Schedule};

impl<S: 'static, A: 'static> Agents<S, A> {
    /// Holds every agent to a fact. Each has its own memory of it, from birth to death, and a
    /// violation names the agent.
    pub fn all<F: Fact<A>>(&self, fact: F) -> impl Fact<S> + use<S, A, F> {
        EveryAgent {
            agents: self.clone(),
            fact,
            roster: Roster::new(),
            first_step: None,
            has_births: false,
        }
    }
}

struct EveryAgent<S, A, F> {
    agents: Agents<S, A>,
    fact: F,
    /// Each agent's step of birth, and its own copy of the fact.
    roster: Roster<(u64, F)>,
    /// The step of the first check.
    first_step: Option<u64>,
    /// Whether an agent has appeared since then.
    has_births: bool,
}

impl<S, A, F: Clone> Clone for EveryAgent<S, A, F> {
    fn clone(&self) -> Self {
        Self {
            agents: self.agents.clone(),
            fact: self.fact.clone(),
            roster: self.roster.clone(),
            ..*self
        }
    }
}

impl<S: 'static, A: 'static, F: Fact<A>> Fact<S> for EveryAgent<S, A, F> {
    fn name(&self) -> &str {
        self.fact.name()
    }

    fn check(&mut self, state: &S, out: &mut Findings) -> Outcome {
        let birth = out.step();
        let first_step = *self.first_step.get_or_insert(birth);
        let mut members = out.members();
        let describe = &self.agents.describe;
        let mut check = |id: u64, born: u64, fact: &mut F, agent: &A| {
            members.check(Some(id), born, fact, agent);
            if members.out.is_holding
                && let (Some(describe), Some(violation)) = (describe, members.out.held_for(id))
            {
                violation.agent_state = Some(describe(agent));
            }
        };
        if self.fact.remembers() {
            let size = self.agents.for_each(state, |id, agent| {
                let ((born, fact), _) = self.roster.meet(id, || (birth, self.fact.clone()));
                self.has_births |= *born != first_step;
                check(id, *born, fact, agent);
            });
            self.roster.turn(size)?;
        } else {
            self.agents.for_each(state, |id, agent| check(id, 0, &mut self.fact, agent));
        }
        members.finish()
    }

    fn finish(&mut self, out: &mut Findings) {
        // One that was there at the first check has had the whole run, unless it may have been born
        // during a warm-up, too late for its deadline.
        let may_be_young =
            self.has_births && self.first_step != Some(0) && self.demand() == Demand::EveryRun;
        let mut has_veteran = false;
        for (id, (born, fact)) in self.roster.survivors() {
            let is_veteran = Some(*born) == self.first_step && !may_be_young;
            has_veteran |= is_veteran;
            out.turn_to(Some(id), if is_veteran { 0 } else { *born });
            fact.finish(out);
        }
        out.turn_to(None, 0);
        // A run with nobody to show it must not be the one run that is asked for.
        if !has_veteran && self.fact.remembers() && self.demand() == Demand::SomeRun {
            out.violation("no agent that lasted the run", "at least one");
        }
    }

    fn schedule(&self) -> Schedule {
        self.fact.schedule()
    }

    fn demand(&self) -> Demand {
        self.fact.demand()
    }

    fn remembers(&self) -> bool {
        self.fact.remembers()
    }
}

/// Checks a fact on many members, agents or events, as one check of the model.
pub(crate) struct Members<'a> {
    out: &'a mut Findings,
    result: Outcome,
    checked_any: bool,
}

impl Findings {
    pub(crate) fn members(&mut self) -> Members<'_> {
        Members { out: self, result: Ok(()), checked_any: false }
    }
}

impl Members<'_> {
    #[inline]
    pub fn check<A>(&mut self, id: Option<u64>, born: u64, fact: &mut impl Fact<A>, member: &A) {
        self.out.turn_to(id, born);
        if let Err(error) = fact.check(member, self.out) {
            self.result =
                Err(id.map_or(error.to_string(), |id| format!("agent {id}: {error}")).into());
        }
        self.checked_any |= !self.out.was_idle();
    }

    pub fn finish(self) -> Outcome {
        self.out.turn_to(None, 0);
        if !self.checked_any {
            self.out.nothing_to_check();
        }
        self.result
    }
}
