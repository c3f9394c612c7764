//! Setting up a context so that every draw rests on the run's seed.
//!
//! ixa keeps no trace of an earlier seed, so a set-up that seeds with 123, draws a population and
//! then restores the run's seed looks healthy afterwards. But `init_random` drops all generators.
//! One of ours stops the set-up there, while the seed that it was given can still be seen.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ixa::rand::SeedableRng;
use ixa::{Context, ContextRandomExt, ContextReportExt, RngId, define_data_plugin};

use crate::run::{is_in_run, scratch_folder};
use crate::sim::Outcome;

// Tells the context that was made here from one that the set-up put in its place.
define_data_plugin!(IsOurs, bool, false);

/// A context seeded with `seed` and set up by `init`. If `init` calls `init_random` with that same
/// seed, what it did up to there is done once more, in a new context.
pub(super) fn set_up(
    seed: u64,
    init: impl FnOnce(&mut Context) -> Outcome + Clone,
) -> Outcome<Context> {
    let mut context = seeded(seed)?;
    () = context.sample(TripwireId, |wire| wire.is_set = cfg!(panic = "unwind"));
    match catch_unwind(AssertUnwindSafe(|| init.clone()(&mut context))) {
        Err(stop) if stop.is::<Reseeded>() => {}
        ended => {
            () = context.sample(TripwireId, |wire| wire.is_set = false);
            return ended.unwrap_or_else(|panic| resume_unwind(panic)).map(|()| context);
        }
    }
    if *context.get_data(IsOurs) {
        require_seed(&context, seed)?;
    }
    drop(context);
    if is_in_run() {
        // ixa refuses to overwrite the reports that the first attempt began.
        let folder = scratch_folder()?;
        std::fs::remove_dir_all(&folder).and_then(|()| std::fs::create_dir(&folder))?;
    }
    let mut context = seeded(seed)?;
    init(&mut context)?;
    require_seed(&context, seed).map(|()| context)
}

fn seeded(seed: u64) -> Outcome<Context> {
    let mut context = Context::new();
    context.init_random(seed);
    *context.get_data_mut(IsOurs) = true;
    if is_in_run() {
        context.report_options().directory(scratch_folder()?);
    }
    Ok(context)
}

/// Fails unless `seed` is the one in force.
pub(super) fn require_seed(context: &Context, seed: u64) -> Outcome {
    let expected = seed.wrapping_add(ixa::hashing::hash_str(TripwireId::get_name()));
    match context.sample(TripwireId, |wire| wire.seed) == expected {
        true => Ok(()),
        false => {
            Err("it called `init_random` with a seed that is not the run's, so all runs would \
                      share what it draws next. Remove that call, since the context is seeded \
                      already, or pass the run's seed to it"
                .into())
        }
    }
}

/// A generator that nobody draws from.
struct Tripwire {
    seed: u64,
    is_set: bool,
}

struct Reseeded;

impl SeedableRng for Tripwire {
    type Seed = [u8; 8];

    fn from_seed(seed: [u8; 8]) -> Self {
        Self::seed_from_u64(u64::from_le_bytes(seed))
    }

    fn seed_from_u64(seed: u64) -> Self {
        Self { seed, is_set: false }
    }
}

impl Drop for Tripwire {
    fn drop(&mut self) {
        if self.is_set && !std::thread::panicking() {
            resume_unwind(Box::new(Reseeded));
        }
    }
}

#[derive(Clone, Copy)]
struct TripwireId;

impl RngId for TripwireId {
    type RngType = Tripwire;

    fn get_name() -> &'static str {
        "simwarden seed probe"
    }
}
