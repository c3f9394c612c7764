use simwarden::Reason;
use simwarden::handlers::{CheckKind, Collect};
use simwarden::observations::{observed_range, quantile_band, std_devs};
use simwarden::prelude::*;
use simwarden::record::Baseline;

use crate::support::*;

fn crowd(home: &Home, spread: f64) -> Tester<Toy<Vec<f64>>> {
    let redraw =
        move |toy: &mut Toy<Vec<f64>>| toy.state.fill_with(|| 10.0 + spread * toy.stream.normal());
    let heights = agents(|toy: &Toy<Vec<f64>>| &toy.state).each("height", |height| *height);
    toy(vec![0.0; 100], redraw).track(heights.at(Schedule::range(1..))).baseline(home.baseline())
}

#[test]
fn bounds_are_learned_and_stored_as_json() {
    let home = Home::new();
    let tester =
        crowd(&home, 1.0).observe(std_devs("height", 2.0)).observe(observed_range("height"));
    let _ = tester.observe(quantile_band("height", 0.1, 0.9)).record().unwrap();
    let learned = Baseline::load(home.baseline()).unwrap().observations;
    let high = |name: &str| learned[name]["high"].as_f64().unwrap();
    assert!((high("height within 2 sd") - 12.0).abs() < 0.05);
    assert!((high("height within quantiles 0.1-0.9") - 11.2816).abs() < 0.05);
    assert!((13.5..15.5).contains(&high("height within its range")));
}

#[test]
fn healthy_violations_reach_handlers_and_fail_nothing() {
    let (home, collect) = (Home::new(), Collect::new());
    let observed = |spread| crowd(&home, spread).observe(std_devs("height", 2.0));
    let _ = observed(1.0).record().unwrap();
    assert_eq!(observed(1.0).handler(collect.clone()).run().unwrap().reason, Reason::Identical);
    assert!((collect.count() as f64 / 60_000.0 - 0.0455).abs() < 0.005);
    let first = &collect.violations()[0];
    assert!(first.kind == CheckKind::Observation && first.agent.is_some());
    assert!((first.observed.parse::<f64>().unwrap() - 10.0).abs() > 1.9);

    let wider = observed(1.2).run().unwrap();
    assert!(
        wider.changes.iter().any(|change| &*change.metric == "violations=height within 2 sd"),
        "{wider}"
    );
}

#[test]
fn a_range_is_not_learned_from_the_runs_that_it_is_counted_on() {
    let home = Home::new();
    let tester = home.noise(0.0, 0).observe(observed_range("x")).runs(600);
    assert!(tester.record().unwrap().runs.iter().any(|run| run.checks[0].violations > 0));
}

#[test]
fn an_observation_keeps_to_its_schedule() {
    let home = Home::new();
    let tester = home.drawing(|toy| toy.step as f64 + toy.stream.uniform());
    let _ = tester.observe(observed_range("x").at(Schedule::range(2..=3))).record().unwrap();
    let learned = &Baseline::load(home.baseline()).unwrap().observations["x within its range"];
    assert_eq!(["low", "high"].map(|end| learned[end].as_f64().unwrap().round()), [2.0, 4.0]);
}

#[test]
fn a_mistaken_observation_is_an_error() {
    let home = Home::new();
    assert_error(home.noise(0.0, 0).observe(std_devs("y", 2.0)).record(), "the trackers are: x");
    assert_error(
        home.noise(0.0, 0).observe(std_devs("x.y", 2.0)).record(),
        "nothing to learn from",
    );
    assert_error(home.noise(0.0, 0).observe(std_devs("x", -1.0)).record(), "must be positive");
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct BelowAMultiple {
    factor: f64,
    limit: f64,
}

impl simwarden::Observation for BelowAMultiple {
    fn name(&self) -> String {
        "below a multiple of the mean".into()
    }

    fn metric(&self) -> &str {
        "x"
    }

    fn learn(&mut self, training: &simwarden::observations::Training) -> Outcome {
        self.limit = self.factor * training.mean();
        Ok(())
    }

    fn allows(&self, value: f64) -> bool {
        value < self.limit
    }

    fn expected(&self) -> String {
        format!("less than {}", self.limit)
    }
}

#[test]
fn a_changed_field_of_a_hand_written_observation_is_noticed() {
    let home = Home::new();
    let with = |factor| home.noise(10.0, 0).runs(12).observe(BelowAMultiple { factor, limit: 0.0 });
    let _ = with(1.0).record().unwrap();
    assert_eq!(with(1.0).run().unwrap().reason, Reason::Identical);
    assert_says(
        with(0.5).run().unwrap(),
        "AMBER, part of the test could not be compared (12 runs) identical: x `observation below a multiple of the mean` went from",
    );
}
