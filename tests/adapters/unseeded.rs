//! Models that ignore their seed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde_json::{Value, json};
use simwarden::Reason;
use simwarden::adapter::stepped;
use simwarden::handlers::Collect;
use simwarden::prelude::*;

use crate::support::{Home, fresh_name};

type Herd = Vec<f64>;

/// Each run draws from the next of a series of streams, whatever its seed.
fn unseeded(entropy: &Arc<AtomicU64>, drift: f64) -> Tester<Herd> {
    let entropy = entropy.clone();
    let build = move |_| {
        let mut stream = Stream::new(entropy.fetch_add(1, Relaxed), "entropy");
        stepped(vec![0.0; 3], move |herd| {
            herd.iter_mut().for_each(|x| *x += drift + stream.normal())
        })
    };
    Tester::new(&fresh_name(), build)
        .steps(4)
        .threads(1)
        .track(agents(|herd: &Herd| herd).each("x", |x| *x))
}

#[test]
fn verdicts_keep_their_false_alarm_rate_and_see_a_change() {
    let entropy = Arc::default();
    let reason = |drift| {
        let home = Home::new();
        let tester = |drift| unseeded(&entropy, drift).runs(20).rate(0.1).baseline(home.baseline());
        assert_eq!(tester(0.0).record().unwrap().reason, Reason::Recorded);
        tester(drift).run().unwrap().reason
    };
    // At a true rate of 0.1, more than 10 in 40 has a chance of 0.0015.
    assert!((0..40).filter(|_| reason(0.0) == Reason::Changed).count() <= 10);
    assert_eq!(reason(0.7), Reason::Changed);
}

#[test]
fn a_violation_holds_the_state_and_the_agent_in_place_of_a_replay() {
    let heard = Collect::new();
    let herd = agents(|herd: &Herd| herd).describe(|x| format!("a sheep at {x:?}"));
    let verdict = unseeded(&Arc::default(), 1.0)
        .without_baseline()
        .snapshot(Herd::clone)
        .fact(herd.all(within("fenced", |x: &f64| *x, ..3.0)))
        .handler(heard.clone())
        .run()
        .unwrap();
    let first = &verdict.broken[0].first;
    assert_eq!(first.initial_state.as_deref(), Some(&json!([0.0, 0.0, 0.0])));
    let culprit = &first.state.as_ref().unwrap()[first.agent.unwrap() as usize];
    assert_eq!(culprit.to_string(), first.observed);
    assert_eq!(first.agent_state, Some(format!("a sheep at {culprit}")));
    assert!(heard.violations().contains(first));
    assert_eq!(heard.count(), verdict.broken[0].violations);

    assert!(verdict.advice.is_empty());
    let path = verdict.notes.iter().find_map(|note| note.split_once(" are in ")).unwrap().1;
    let evidence: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    std::fs::remove_file(path).unwrap();
    assert_eq!(evidence["run"]["checks"][0]["first"], json!(first));
    assert!(evidence["run"]["metrics"][0]["trace"]["means"].is_array());
}
