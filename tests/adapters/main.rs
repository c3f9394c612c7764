//! Models that are driven by a closure, by their own engine, or through a framework's adapter.

#[cfg(feature = "bevy")]
mod bevy;
#[cfg(feature = "ixa")]
mod ixa;
#[cfg(feature = "krabmaga")]
mod krabmaga;
mod production;
mod push;
mod side_effects;
#[path = "../support/mod.rs"]
mod support;
mod unseeded;

use std::sync::{Arc, Mutex};

use simwarden::prelude::*;
use simwarden::record::End;

/// How the run of a seed ends, and what `read` gives at each of its steps.
fn history<S: 'static, T: Send + 'static>(
    tester: Tester<S>,
    seed: u64,
    read: impl Fn(&S) -> T + Send + 'static,
) -> (End, Vec<T>) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let own = seen.clone();
    let tester = tester
        .fact(always("anything", |_: &S| true))
        .viewer(move |state, _| own.lock().unwrap().push(read(state)));
    let end = tester.replay(seed).unwrap().runs.remove(0).end;
    (end, std::mem::take(&mut seen.lock().unwrap()))
}

fn cause(end: &End) -> &str {
    match end {
        End::Failed(cause) => cause,
        other => panic!("the run did not fail: {other:?}"),
    }
}
