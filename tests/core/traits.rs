//! Every trait implemented by hand, with nothing but the public API.

use std::sync::mpsc::{Receiver, Sender, channel};

use serde::{Deserialize, Serialize};
use serde_json::json;
use simwarden::facts::{self, Findings, never_falls};
use simwarden::handlers::{CheckKind, Flow};
use simwarden::observations::Training;
use simwarden::prelude::*;
use simwarden::trackers::{self, AgentId, Agents, Capture};
use simwarden::{Handler, Reason, Violation};

use crate::support::{Home, assert_says, fresh_name};

#[derive(PartialEq, Serialize, Deserialize)]
struct Site {
    east: f64,
    north: f64,
}

/// Three tanks, of which the last takes all the rain.
struct Tanks {
    levels: [f64; 3],
    rain: f64,
    stream: Stream,
}

impl Tanks {
    fn at(levels: [f64; 3]) -> Self {
        Self { levels, rain: 0.0, stream: Stream::new(0, "tanks") }
    }
}

impl Simulation for Tanks {
    fn step(&mut self) -> Outcome {
        self.levels = [0.0, 0.0, self.rain].map(|rain| rain + 0.001 * self.stream.normal());
        Ok(())
    }
}

#[derive(Serialize)]
struct Reading {
    level: f64,
    rise: f64,
}

impl Infolet for Reading {}

#[derive(Clone, Default)]
struct Gauge([f64; 3]);

impl Tracker<Tanks> for Gauge {
    fn name(&self) -> &str {
        "tank"
    }

    fn capture(&mut self, tanks: &Tanks, out: &mut Capture) -> Outcome {
        let before = std::mem::replace(&mut self.0, tanks.levels);
        for (id, (level, before)) in (0..).zip(tanks.levels.into_iter().zip(before)) {
            out.agent(id, Reading { level, rise: level - before });
        }
        Ok(())
    }
}

#[derive(Clone)]
struct NoOverflow {
    gives_margin: bool,
}

const NO_OVERFLOW: NoOverflow = NoOverflow { gives_margin: true };

impl Fact<Tanks> for NoOverflow {
    fn name(&self) -> &str {
        "no overflow"
    }

    fn check(&mut self, tanks: &Tanks, out: &mut Findings) -> Outcome {
        for (id, level) in (0..).zip(tanks.levels) {
            if self.gives_margin {
                out.margins([1.0 - level]);
            }
            if level > 1.0 {
                out.violation_by(id, level, "at most 1");
            }
        }
        Ok(())
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct BelowMean(f64);

impl Observation for BelowMean {
    fn name(&self) -> String {
        "low".into()
    }

    fn metric(&self) -> &str {
        "tank.level"
    }

    fn learn(&mut self, training: &Training) -> Outcome {
        self.0 = training.mean();
        Ok(())
    }

    fn allows(&self, level: f64) -> bool {
        level <= self.0
    }

    fn expected(&self) -> String {
        format!("at most {}", self.0)
    }
}

struct Forward(Sender<Violation>);

impl Handler for Forward {
    fn handle(&mut self, violation: &Violation) -> Outcome<Flow> {
        self.0.send(violation.clone())?;
        Ok(Flow::Continue)
    }
}

fn over_sites(rain: impl Fn(&Site) -> f64 + Send + Sync + 'static) -> Tester<Tanks> {
    let sweep = Sweep::new(Site { east: 0.5, north: 0.5 })
        .real("east", 0.0..=1.0)
        .real("north", 0.0..=1.0)
        .sobol(32);
    let build = move |site: &Site, seed| Tanks {
        levels: [0.0; 3],
        rain: rain(site),
        stream: Stream::new(seed, "tanks"),
    };
    Tester::sweep(&fresh_name(), sweep, build).steps(4).runs(2)
}

fn watched(home: &Home, most_rain: f64) -> (Tester<Tanks>, Receiver<Violation>) {
    let (sender, heard) = channel();
    let tester = over_sites(move |site| most_rain * (0.5 + site.east / 2.0))
        .track(Gauge::default())
        .fact(NO_OVERFLOW)
        .observe(BelowMean::default())
        .handler(Forward(sender));
    (tester.baseline(home.baseline()), heard)
}

#[test]
fn hand_written_traits_record_pass_and_fail_over_a_sweep() {
    let home = Home::new();
    assert_eq!(watched(&home, 0.6).0.record().unwrap().reason, Reason::Recorded);

    let (same, heard) = watched(&home, 0.6);
    assert_eq!(same.run().unwrap().reason, Reason::Identical);
    let heard = Vec::from_iter(heard.try_iter());
    assert!(heard.len() >= 64 * 4);
    assert!(heard.iter().all(|each| (each.kind, each.agent) == (CheckKind::Observation, Some(2))));

    let wetter = watched(&home, 0.9).0.run().unwrap();
    assert_eq!(wetter.reason, Reason::Changed);
    assert!(wetter.changes[0].metric.starts_with("tank."));

    let (flooded, heard) = watched(&home, 1.2);
    let verdict = flooded.run().unwrap();
    let first = &verdict.broken[0].first;
    assert_eq!((verdict.reason, first.agent, first.step), (Reason::FactBroken, Some(2), 1));
    assert!(heard.try_iter().any(|each| each == *first));
}

#[test]
fn an_attack_follows_a_hand_written_margin() {
    let attacked = |gives_margin| {
        let peaked = over_sites(|site| 1.01 - (site.east - 0.2).hypot(site.north - 0.9));
        let review = peaked.fact(NoOverflow { gives_margin }).without_baseline().review().unwrap();
        assert_eq!(review.signal, Signal::Green);
        review.attack(400).unwrap().signal
    };
    assert_eq!((attacked(true), attacked(false)), (Signal::Red, Signal::Green));
}

#[test]
fn a_fact_is_tried_on_states_with_no_tester() {
    let states = [[0.0; 3], [2.0, 0.0, 3.0], [0.0, 4.0, 0.0]].map(Tanks::at);
    let places = |found: Outcome<Vec<Violation>>| {
        Vec::from_iter(found.unwrap().iter().map(|each| (each.step, each.agent)))
    };
    let all = [(1, Some(0)), (1, Some(2)), (2, Some(1))];
    assert_eq!(places(facts::try_on(NO_OVERFLOW, &states)), all);
    assert_eq!(places(facts::try_on(NO_OVERFLOW.at(Schedule::end()), &states)), all[2..]);
    assert_eq!(places(facts::try_on(NO_OVERFLOW, &states[..1])), []);
    assert_eq!(places(facts::try_on(sometimes("odd", |x: &u8| x % 2 == 1), &[0, 2])), [(1, None)]);

    let unreached = facts::try_on(NO_OVERFLOW.at(Schedule::range(3..)), &states);
    assert_says(unreached.unwrap_err(), "`no overflow` had nothing to check");
    let failing = facts::from_fn("fails", |_: &u8, _: &mut Findings| Err("no gauge".into()));
    assert_says(facts::try_on(failing, &[0]).unwrap_err(), "no gauge");
}

#[test]
fn naming_an_agent_lasts_for_one_violation() {
    let both = facts::from_fn("both", |_: &u8, out: &mut Findings| {
        out.violation_by(7, "the neighbour", "none");
        out.violation("itself", "none");
        Ok(())
    });
    let found = facts::try_on(agents(|all: &Vec<u8>| all).all(both), &[vec![0]]).unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|each| each.agent)), [Some(7), Some(0)]);
}

#[test]
fn a_tracker_and_an_observation_are_tried_with_no_tester() {
    let states = [[1.0; 3], [5.0; 3], [1.0, 1.0, 4.0]].map(Tanks::at);
    let captured = trackers::try_on(Gauge::default().at(Schedule::every(2)), &states).unwrap();
    assert_eq!((captured.len(), captured[5].step, captured[5].agent), (6, 2, Some(2)));
    assert_eq!(captured[5].value, json!({ "level": 4.0, "rise": 3.0 }));

    let training = Training::of(&[5.0, f64::NAN, 1.0, 3.0]).unwrap();
    let mut low = BelowMean::default();
    low.learn(&training).unwrap();
    assert_eq!((low.0, training.sample()), (3.0, &[1.0, 3.0, 5.0][..]));
    assert_says(Training::of(&[f64::NAN]).unwrap_err(), "no finite value");
}

#[test]
fn any_integer_is_an_id() {
    /// The two agents swap places, and the second gets younger.
    fn culprit<I: AgentId + Copy + 'static>(first: I, second: I) -> Option<u64> {
        let people = agents(|all: &Vec<(I, u8)>| all).id(|person| person.0);
        let ageing = people.all(never_falls("age", |person: &(I, u8)| person.1));
        let states = [vec![(first, 1), (second, 9)], vec![(second, 8), (first, 2)]];
        let found = facts::try_on(ageing, &states).unwrap();
        assert_eq!((found.len(), &*found[0].observed), (1, "8"));
        found[0].agent
    }
    assert_eq!([culprit(1_u8, 7), culprit(1_usize, 7), culprit(-7_i32, 7)], [Some(7); 3]);
    assert_eq!([culprit(1, u64::MAX), culprit(1_i8, -1)], [Some(u64::MAX); 2]);
    assert_ne!(culprit(7_u128, 7 + (1 << 64)), Some(7));
}

#[test]
fn a_population_takes_an_owned_name_and_outlives_a_borrowed_one() {
    fn borrowed(name: &str) -> impl Tracker<Vec<u8>> + use<> {
        agents(|all: &Vec<u8>| all).each(name, |x| *x)
    }
    let all = agents(|all: &Vec<u8>| all);
    let owned = [
        all.each(String::from("a"), |x| *x),
        all.first(String::from("b"), |x| Some(*x)),
        all.change(String::from("c"), |x| *x, |before, now| now - before),
    ];
    assert_eq!(owned.each_ref().map(Tracker::name), ["a", "b", "c"]);
    let tracker = borrowed(&String::from("d"));
    assert_eq!(tracker.name(), "d");
}

#[test]
fn a_population_is_visited_from_either_kind_of_callback() {
    fn shared(all: &[u8], visit: impl Fn(&u8)) {
        all.iter().for_each(visit);
    }
    fn exclusive(all: &[u8], visit: &mut dyn FnMut(u64, &u8)) {
        all.iter().for_each(|x| visit((*x).into(), x));
    }
    for population in [
        Agents::visiting(|all: &Vec<u8>, visit| shared(all, |x| visit((*x).into(), x))),
        Agents::visiting(|all: &Vec<u8>, visit| exclusive(all, visit)),
    ] {
        let captured = trackers::try_on(population.each("x", |x| *x), &[vec![4, 6]]).unwrap();
        assert_eq!(Vec::from_iter(captured.iter().map(|each| each.agent)), [Some(4), Some(6)]);
    }
}
