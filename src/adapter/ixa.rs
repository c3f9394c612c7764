//! Models on [ixa](https://docs.rs/ixa) 4. Trackers and facts see the [`Context`].

use std::cell::RefCell;
use std::rc::Rc;

use ixa::entity::property::Property;
use ixa::entity::{ContextEntitiesExt, Entity, EntityId};
use ixa::{Context, ContextRandomExt, ContextReportExt, ExecutionPhase, RngId};

use crate::capture::Agents;
use crate::run::{Driver, Monitor, is_in_run, pushed, scratch_folder};
use crate::sim::Outcome;

/// A run of the model that `init` sets up in a context seeded with `seed`.
///
/// It goes through [`Context::execute`]. Step `n` is the state once everything up to `n * interval`
/// after the start time has happened. If the model ends first, its final state is the last step.
/// In a test, reports go to the run's [`scratch_folder`].
///
/// A model that replaces the seed with another fails, since all its runs could be the same.
pub fn model(
    seed: u64,
    interval: f64,
    init: impl FnOnce(&mut Context) -> Outcome,
) -> impl Driver<State = Context> {
    pushed(move |mut monitor| {
        if !(interval > 0.0 && interval.is_finite()) {
            return Err(format!("the interval must be a positive number, not {interval}").into());
        }
        let mut context = Context::new();
        context.init_random(seed);
        let seeded = context.debug_rng_state(SeedProbe);
        if is_in_run() {
            context.report_options().directory(scratch_folder()?);
        }
        init(&mut context)?;
        monitor.start(&mut context);

        let start = context.get_current_time();
        let sampler = Rc::new(Sampler { monitor: RefCell::new(Some(monitor)), start, interval });
        sampler.clone().plan(&mut context, 0);
        context.execute();
        if let Some(mut monitor) = sampler.monitor.take() {
            monitor.sample(context.get_current_time(), &context);
            monitor.finish(&context);
        }
        if context.debug_rng_state(SeedProbe) != seeded {
            return Err(
                "it called `init_random` with a seed that is not the run's. Pass the run's \
                        seed to it, or call `context.init_random(seed)` after setting it up"
                    .into(),
            );
        }
        Ok(())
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

/// A generator that nobody draws from. Its state tells which seed is in force.
#[derive(Clone, Copy)]
struct SeedProbe;

impl RngId for SeedProbe {
    type RngType = ixa::rand::rngs::SmallRng;

    fn get_name() -> &'static str {
        "simwarden seed probe"
    }
}
