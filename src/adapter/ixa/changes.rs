//! Changes of a property as events, none of which can fall between two samples.

use std::any::TypeId;
use std::collections::HashMap;

use ixa::entity::Entity;
use ixa::entity::events::{EntityCreatedEvent, PropertyChangeEvent};
use ixa::entity::property::Property;
use ixa::{Context, define_data_plugin};

use crate::capture::BoxedTracker;
use crate::events::{Event, Events};

#[derive(Default)]
struct PropertyLog {
    events: Vec<Event>,
    /// By entity, when it took on its present value.
    since: HashMap<u64, f64>,
}

define_data_plugin!(PropertyLogs, HashMap<TypeId, PropertyLog>, HashMap::new());

fn log_of<E: Entity, P: Property<E>>(context: &mut Context) -> &mut PropertyLog {
    context.get_data_mut(PropertyLogs).entry(TypeId::of::<(E, P)>()).or_default()
}

/// An entity prints as its index, which ixa gives in no other way.
fn index(entity: impl ToString) -> u64 {
    entity.to_string().parse().unwrap_or(0)
}

/// Has the context keep each change of the property `P`, for [`changes`] and [`time_in_state`].
/// Call it before the model's own set-up.
pub fn log_changes<E: Entity, P: Property<E>>(context: &mut Context) {
    if context.get_data(PropertyLogs).contains_key(&TypeId::of::<(E, P)>()) {
        return;
    }
    log_of::<E, P>(context);
    context.subscribe_to_event(|context, event: EntityCreatedEvent<E>| {
        let time = context.get_current_time();
        log_of::<E, P>(context).since.insert(index(event.entity_id), time);
    });
    context.subscribe_to_event(|context, event: PropertyChangeEvent<E, P>| {
        let PropertyChangeEvent { entity_id, previous, current } = event;
        if previous == current {
            return;
        }
        let (time, start) = (context.get_current_time(), context.get_start_time().unwrap_or(0.0));
        let (log, actor) = (log_of::<E, P>(context), index(entity_id));
        let stay = time - log.since.insert(actor, time).unwrap_or(start);
        log.events.push(Event {
            actor: Some(actor),
            time: Some(time),
            content: serde_json::json!({ format!("{previous:?}"): stay }),
            ..Event::new(format!("{previous:?} to {current:?}"))
        });
    });
}

/// Each change of the property `P` as an event, such as `Susceptible to Infected`. Its
/// [`actions`](Events::actions) are the incidence. The set-up must call [`log_changes`].
pub fn changes<E: Entity, P: Property<E>>() -> Events<Context> {
    Events::so_far(
        |context: &Context| match context.get_data(PropertyLogs).get(&TypeId::of::<(E, P)>()) {
            Some(log) => &log.events,
            None => {
                panic!("call `log_changes::<_, {}>(context)` before the model's set-up", P::NAME)
            }
        },
        Event::clone,
    )
}

/// Tracks how long each stay in a value of `P` lasted, when it ends, as `name.Infected` and so on.
/// The set-up must call [`log_changes`].
pub fn time_in_state<E: Entity, P: Property<E>>(name: impl AsRef<str>) -> BoxedTracker<Context> {
    changes::<E, P>().each(name, |event| Some(event.content.clone()))
}
