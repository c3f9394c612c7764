//! Populations, and trackers of each agent in one.

use std::cell::RefCell;
use std::sync::Arc;

use super::agent_id::AgentId;
use super::boxed_tracker::BoxedTracker;
use super::infolet::Infolet;
use super::roster::Roster;
use super::sample::Population;
use super::sink::Capture;

/// Takes a stretch of agents, whose ids count up from the first argument.
type Stretch<'a, A> = dyn FnMut(u64, &[A]) + 'a;
/// Visits a population, and says what it is.
type Visit<S, A> = dyn Fn(&S, &mut Stretch<A>) -> Population + Send + Sync;
type IdOf<A> = dyn Fn(&A) -> u64 + Send + Sync;
type Describe<A> = dyn Fn(&A) -> String + Send + Sync;

/// A population of agents of type `A` in a model `S`. It makes trackers and facts for each agent.
///
/// ```
/// use simwarden::prelude::*;
///
/// struct Bird { id: u64, x: f64, alive: bool }
/// struct Flock { birds: Vec<Bird> }
///
/// let birds = agents(|flock: &Flock| &flock.birds).id(|bird| bird.id).only(|bird| bird.alive);
/// let position = birds.each("x", |bird| bird.x);
/// let speed = birds.change("speed", |bird| bird.x, |before, now| (now - before).abs());
/// let inside = birds.all(within("inside", |bird: &Bird| bird.x, 0.0..150.0));
/// ```
pub struct Agents<S, A> {
    visit: Arc<Visit<S, A>>,
    id: Option<Arc<IdOf<A>>>,
    pub(crate) describe: Option<Arc<Describe<A>>>,
}

impl<S, A> Clone for Agents<S, A> {
    fn clone(&self) -> Self {
        Self { visit: self.visit.clone(), id: self.id.clone(), describe: self.describe.clone() }
    }
}

/// The population in a slice or vector. An agent's id is its index until [`Agents::id`] says otherwise.
pub fn agents<S: 'static, A: 'static>(
    slice: impl Fn(&S) -> &[A] + Send + Sync + 'static,
) -> Agents<S, A> {
    let visit = move |state: &S, take: &mut Stretch<A>| {
        let all = slice(state);
        take(0, all);
        // Lists of plain numbers side by side are attributes of the same agents. Two lists of
        // structs are two populations.
        let home = (size_of::<A>() > size_of::<f64>()).then_some(all.as_ptr() as u64);
        Population { home, has_ids: false, places: Some(all.len()) }
    };
    Agents { visit: Arc::new(visit), id: None, describe: None }
}

impl<S: 'static, A: 'static> Agents<S, A> {
    /// A population that can only be visited, such as one in a map or inside an engine.
    /// `visit` calls its second argument with each agent's id and the agent. That argument is an
    /// `Fn`, so it can be called from a callback that has to be one.
    pub fn visiting(visit: impl Fn(&S, &mut dyn Fn(u64, &A)) + Send + Sync + 'static) -> Self {
        let visit = move |state: &S, take: &mut Stretch<A>| {
            let take = RefCell::new(take);
            visit(state, &mut |id, agent| take.borrow_mut()(id, std::slice::from_ref(agent)));
            Population { has_ids: true, ..Population::default() }
        };
        Self { visit: Arc::new(visit), id: None, describe: None }
    }

    /// Says who each agent is, by any integer. Following agents across steps needs it if they are
    /// born, die or change places.
    pub fn id<I: AgentId>(self, id: impl Fn(&A) -> I + Send + Sync + 'static) -> Self {
        Self { id: Some(Arc::new(move |agent| id(agent).to_u64())), ..self }
    }

    /// Says how to write down an agent. The first to break a fact in a run is shown this way.
    pub fn describe(self, describe: impl Fn(&A) -> String + Send + Sync + 'static) -> Self {
        Self { describe: Some(Arc::new(describe)), ..self }
    }

    /// The agents for which `keep` holds. One that leaves and comes back counts as new.
    pub fn only(&self, keep: impl Fn(&A) -> bool + Send + Sync + 'static) -> Self {
        let all = self.visit.clone();
        let visit = move |state: &S, take: &mut Stretch<A>| {
            all(state, &mut |mut first_id, stretch| {
                for kept in stretch.split(|agent| !keep(agent)) {
                    if !kept.is_empty() {
                        take(first_id, kept);
                    }
                    first_id = first_id.wrapping_add(kept.len() as u64 + 1);
                }
            })
        };
        Self { visit: Arc::new(visit), ..self.clone() }
    }

    /// Tracks a value of each agent, and the size of the population.
    pub fn each<I, F>(&self, name: impl AsRef<str>, read: F) -> BoxedTracker<S>
    where
        I: Infolet,
        F: Fn(&A) -> I + Clone + Send + Sync + 'static,
    {
        let agents = self.clone();
        BoxedTracker::new(name, move |state: &S, out: &mut Capture| {
            let population = if !I::IS_NUMBER
                || out.log.is_some()
                || (out.keeps_owners && agents.id.is_some())
            {
                agents.visit_each(state, |id, agent| out.agent(id, read(agent)))
            } else if out.keeps_owners {
                (agents.visit)(state, &mut |first_id, stretch| {
                    out.numbers(stretch, &read);
                    out.note_owners(first_id, stretch.len());
                })
            } else {
                (agents.visit)(state, &mut |_, stretch| out.numbers(stretch, &read));
                return Ok(());
            };
            out.population = population;
            Ok(())
        })
    }

    /// Tracks a value that needs the previous capture, such as distance travelled.
    ///
    /// `compare` gets what `remember` gave then and now. A newborn yields nothing in its first step.
    pub fn change<T, I, R, C>(
        &self,
        name: impl AsRef<str>,
        remember: R,
        compare: C,
    ) -> BoxedTracker<S>
    where
        T: Clone + Send + Sync + 'static,
        I: Infolet,
        R: Fn(&A) -> T + Clone + Send + Sync + 'static,
        C: Fn(&T, &T) -> I + Clone + Send + Sync + 'static,
    {
        let (agents, mut roster) = (self.clone(), Roster::new());
        BoxedTracker::new(name, move |state: &S, out: &mut Capture| {
            let is_plain = I::IS_NUMBER && agents.id.is_none() && !out.wants_ids();
            let population = (agents.visit)(state, &mut |first_id, stretch| {
                if is_plain && let Some(known) = roster.meet_all(first_id, stretch.len()) {
                    let (fresh, known, mut index) =
                        (out.room_for::<I>(stretch.len()), &mut known[..stretch.len()], 0);
                    while index < stretch.len() {
                        let now = remember(&stretch[index]);
                        fresh[index] = compare(&known[index], &now).number();
                        known[index] = now;
                        index += 1;
                    }
                    return;
                }
                agents.identify(first_id, stretch, &mut |id, agent| {
                    if let (before, false) = roster.meet(id, || remember(agent)) {
                        let now = remember(agent);
                        out.agent(id, compare(before, &now));
                        *before = now;
                    }
                });
            });
            out.population = agents.identified(population);
            roster.turn(out.population.places)
        })
    }

    /// Tracks a value once per agent, the first time `event` gives one: distance at first
    /// differentiation, say, or age at infection.
    pub fn first<I, F>(&self, name: impl AsRef<str>, event: F) -> BoxedTracker<S>
    where
        I: Infolet,
        F: Fn(&A) -> Option<I> + Clone + Send + Sync + 'static,
    {
        let (agents, mut roster) = (self.clone(), Roster::new());
        BoxedTracker::new(name, move |state: &S, out: &mut Capture| {
            let size = agents.for_each(state, |id, agent| {
                let (has_happened, _) = roster.meet(id, || false);
                *has_happened =
                    *has_happened || event(agent).map(|seen| out.agent(id, seen)).is_some();
            });
            roster.turn(size)
        })
    }

    /// Calls `take` with each agent and its id. Returns the size of a population without ids.
    pub(crate) fn for_each(&self, state: &S, take: impl FnMut(u64, &A)) -> Option<usize> {
        self.visit_each(state, take).places
    }

    pub(crate) fn visit_each(&self, state: &S, mut take: impl FnMut(u64, &A)) -> Population {
        self.identified((self.visit)(state, &mut |first_id, stretch| {
            self.identify(first_id, stretch, &mut take)
        }))
    }

    fn identified(&self, population: Population) -> Population {
        match self.id {
            Some(_) => Population { has_ids: true, places: None, ..population },
            None => population,
        }
    }

    #[inline]
    fn identify(&self, first_id: u64, stretch: &[A], take: &mut impl FnMut(u64, &A)) {
        for (index, agent) in stretch.iter().enumerate() {
            let place = first_id.wrapping_add(index as u64);
            take(self.id.as_ref().map_or(place, |id| id(agent)), agent);
        }
    }
}
