//! Models on [ixa](https://docs.rs/ixa) 4. Trackers and facts see the [`Context`].

mod changes;
mod seeding;

use std::cell::RefCell;
use std::rc::Rc;

use ixa::entity::property::Property;
use ixa::entity::{ContextEntitiesExt, Entity, EntityId};
use ixa::{Context, ExecutionPhase};

pub use self::changes::{changes, log_changes, time_in_state};
use self::seeding::{require_seed, set_up};
use crate::capture::Agents;
use crate::run::{Driver, Monitor, pushed};
use crate::sim::Outcome;

/// A run of the model that `init` sets up in a context seeded with `seed`.
///
/// It goes through [`Context::execute`]. Step `n` is the state once everything up to `n * interval`
/// after the start time has happened. If the model ends first, its final state is the last step.
/// In a test, reports go to the run's [`scratch_folder`](crate::adapter::scratch_folder).
///
/// A model that calls `init_random` with another seed fails, whatever it does afterwards, since its
/// runs would share what it draws. To see that seed, `init` is stopped at its first such call. If
/// the seed is the run's, a clone of `init` then starts again in a new context.
pub fn model(
    seed: u64,
    interval: f64,
    init: impl FnOnce(&mut Context) -> Outcome + Clone,
) -> impl Driver<State = Context> {
    pushed(move |mut monitor| {
        if !(interval > 0.0 && interval.is_finite()) {
            return Err(format!("the interval must be a positive number, not {interval}").into());
        }
        let mut context = set_up(seed, init)?;
        monitor.start(&mut context);

        let start = context.get_current_time();
        let sampler = Rc::new(Sampler { monitor: RefCell::new(Some(monitor)), start, interval });
        sampler.clone().plan(&mut context, 0);
        context.execute();
        if let Some(mut monitor) = sampler.monitor.take() {
            monitor.sample(context.get_current_time(), &context);
            monitor.finish(&context);
        }
        require_seed(&context, seed)
    })
}

/// The property `P` of each entity of type `E`. ixa never removes an entity, so leave out the dead
/// with [`Agents::only`].
pub fn agents<E: Entity, P: Property<E>>() -> Agents<Context, P> {
    entities(|context, entity| Some(context.get_property::<E, P>(entity)))
}

/// The entities of which `read` makes something, for agents that span several properties.
pub fn entities<E: Entity, A: 'static>(
    read: impl Fn(&Context, EntityId<E>) -> Option<A> + Send + Sync + 'static,
) -> Agents<Context, A> {
    Agents::visiting(move |context: &Context, visit| {
        for (id, entity) in (0..).zip(context.get_entity_iterator::<E>()) {
            if let Some(agent) = read(context, entity) {
                visit(id, &agent);
            }
        }
    })
}

struct Sampler {
    monitor: RefCell<Option<Monitor<Context>>>,
    start: f64,
    interval: f64,
}

impl Sampler {
    /// The plan is passive, so it keeps no run alive. It comes first at the instant after its point
    /// of the grid: nothing at that point can follow it, and a shutdown there never reaches it.
    fn plan(self: Rc<Self>, context: &mut Context, step: u64) {
        let time = self.start + step as f64 * self.interval;
        let sample = move |context: &mut Context| {
            let goes_on = self.monitor.borrow_mut().as_mut().map(|own| own.sample(time, context));
            if goes_on == Some(true) { self.plan(context, step + 1) } else { context.abort() }
        };
        context.add_passive_plan_with_phase(time.next_up(), sample, ExecutionPhase::First);
    }
}
