//! Files that this release wrote, which every later one must open. Never record them again.

use std::path::PathBuf;

use simwarden::observations::std_devs;
use simwarden::prelude::*;
use simwarden::record::Baseline;
use simwarden::report::SuiteReport;
use simwarden::{Reason, Violation};

use crate::support::*;

#[derive(PartialEq, serde::Serialize, serde::Deserialize)]
struct Params {
    drift: f64,
}

type Walkers = Toy<Vec<f64>>;

fn stored(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "stored", name].iter().collect()
}

fn walkers() -> Tester<Walkers> {
    let build = |&Params { drift }: &Params, seed| {
        Toy::new(seed, vec![0.0; 2], move |toy| {
            toy.state.iter_mut().for_each(|x| *x += drift + toy.stream.uniform())
        })
    };
    let walkers = agents(|toy: &Walkers| &toy.state);
    Tester::sweep(
        "stored",
        Sweep::new(Params { drift: 0.0 }).real("drift", -1.0..=0.0).sobol(12),
        build,
    )
    .steps(3)
    .runs(1)
    .track(walkers.each("x", |x| *x))
    .track(walkers.each("y", |x| x.abs()))
    .track(value("side", |toy: &Walkers| if toy.state[0] < 0.0 { "left" } else { "right" }))
    .observe(std_devs("x", 1.0))
    .positions("x", "y")
    .baseline(stored("baseline-1.json"))
}

/// It also holds the seeds, the Sobol points, `Stream` and the summaries to what they were.
#[test]
fn a_baseline_of_version_1_still_matches_its_model() {
    assert_eq!(walkers().run().unwrap().reason, Reason::Identical);
    assert_eq!(Baseline::load(stored("baseline-1.json")).unwrap().reviewed.len(), 1);
}

#[test]
fn a_baseline_of_version_1_takes_an_edit_and_an_update_migrates_it() {
    let home = Home::new();
    std::fs::copy(stored("baseline-1.json"), home.baseline()).unwrap();
    let edited = walkers().baseline(home.baseline()).track(value("step", |toy: &Walkers| toy.step));
    assert_says(edited.run().unwrap(), "identical: x, y");
    assert_eq!(edited.accept("step").unwrap().reason, Reason::Recorded);
    assert_says(std::fs::read_to_string(home.baseline()).unwrap(), "\"version\":2");
    assert_eq!(edited.run().unwrap().reason, Reason::Identical);
}

#[test]
fn a_violation_file_of_version_1_still_replays() {
    let text = std::fs::read_to_string(stored("violations-1.jsonl")).unwrap();
    let violation: Violation = serde_json::from_str(text.lines().next().unwrap()).unwrap();
    let again = walkers().replay(violation.run.clone()).unwrap();
    assert_eq!(again.runs[0].checks[0].first.as_deref(), Some(&violation));
}

#[test]
fn a_report_of_version_1_still_joins_a_summary() {
    assert!(SuiteReport::read(stored("reports")).unwrap().passed());
}
