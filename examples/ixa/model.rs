//! An epidemic in continuous time, in which immunity wanes and people are born and die.

use ixa::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fault {
    None,
    /// Infections last a fifth longer.
    SlowRecovery,
    /// A recovery that was planned before a death still happens.
    Resurrection,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Parameters {
    pub population: usize,
    pub days: f64,
    pub fault: Fault,
}

const CONTACTS_A_DAY: f64 = 0.8;
const DAYS_INFECTED: f64 = 4.0;
const DAYS_IMMUNE: f64 = 10.0;
const DAYS_OF_LIFE: f64 = 400.0;

define_global_property!(Settings, Parameters);
define_rng!(EpidemicRng);
define_entity!(Person);
define_property!(
    enum Health {
        Susceptible,
        Infected,
        Recovered,
        Dead,
    },
    Person,
    default_const = Health::Susceptible
);

pub fn init(context: &mut Context, parameters: Parameters) -> Result<(), IxaError> {
    context.set_global_property_value(Settings, parameters)?;
    context.index_property::<Person, Health>();
    context.subscribe_to_event(|context, event: PropertyChangeEvent<Person, Health>| {
        if event.current == Health::Infected {
            fall_ill(context, event.entity_id);
        }
    });
    for index in 0..parameters.population {
        let person = be_born(context);
        if index % 10 == 0 {
            context.set_property(person, Health::Infected);
        }
    }
    context.schedule_shutdown(parameters.days);
    Ok(())
}

pub fn count(context: &Context, health: Health) -> usize {
    context.query_entity_count(with!(Person, health))
}

fn fault(context: &Context) -> Fault {
    context.get_global_property_value(Settings).unwrap().fault
}

/// The time after an exponential wait.
fn after(context: &Context, mean: f64) -> f64 {
    context.get_current_time() - mean * f64::ln(1.0 - context.sample_range(EpidemicRng, 0.0..1.0))
}

fn be_born(context: &mut Context) -> PersonId {
    let person = context.add_entity(Person).unwrap();
    context.add_plan(after(context, DAYS_OF_LIFE), move |context| {
        context.set_property(person, Health::Dead);
        be_born(context);
    });
    person
}

fn fall_ill(context: &mut Context, person: PersonId) {
    let factor = if fault(context) == Fault::SlowRecovery { 1.2 } else { 1.0 };
    context.add_plan(after(context, factor * DAYS_INFECTED), move |context| {
        if is(context, person, Health::Infected) || fault(context) == Fault::Resurrection {
            recover(context, person);
        }
    });
    plan_contact(context, person);
}

fn recover(context: &mut Context, person: PersonId) {
    context.set_property(person, Health::Recovered);
    context.add_plan(after(context, DAYS_IMMUNE), move |context| {
        if is(context, person, Health::Recovered) {
            context.set_property(person, Health::Susceptible);
        }
    });
}

fn plan_contact(context: &mut Context, person: PersonId) {
    context.add_plan(after(context, 1.0 / CONTACTS_A_DAY), move |context| {
        if !is(context, person, Health::Infected) {
            return;
        }
        let other = context.sample_entity(EpidemicRng, Person).unwrap();
        if is(context, other, Health::Susceptible) {
            context.set_property(other, Health::Infected);
        }
        plan_contact(context, person);
    });
}

fn is(context: &Context, person: PersonId, health: Health) -> bool {
    context.get_property::<Person, Health>(person) == health
}
