//! What each view of the page is given.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use simwarden::prelude::*;
use simwarden::record::{Baseline, RunRecord};
use simwarden::report::Report;
use simwarden::{Judge, Reason, Verdict};

use crate::flockers::{Flock, WIDTH};
use crate::support::{Home, Toy, assert_error, assert_says, toy};
use crate::{HOSTILE, data_of, read};

pub(crate) fn page(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("pages/{name}.html"))
}

fn shown<S: Simulation + 'static>(name: &str, tester: Tester<S>) -> (Verdict, Value) {
    (tester.report(page(name)).run().unwrap(), data_of(&read(page(name))))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

struct Sinking {
    flock: Flock,
    is_faulty: bool,
}

impl Simulation for Sinking {
    fn step(&mut self) -> Outcome {
        self.flock.step();
        for bird in self.flock.birds.iter_mut().filter(|b| self.is_faulty && b.momentum.y > 0.0) {
            bird.momentum.y = -bird.momentum.y;
            bird.pos.y = (bird.pos.y + 2.0 * bird.momentum.y).rem_euclid(WIDTH);
        }
        Ok(())
    }
}

fn flock(home: &Home, is_faulty: bool) -> Tester<Sinking> {
    let birds = agents(|model: &Sinking| &model.flock.birds);
    Tester::new("flockers", move |seed| Sinking { flock: Flock::new(seed), is_faulty })
        .steps(360)
        .runs(30)
        .track(birds.each("position x", |bird| bird.pos.x))
        .track(birds.each("position y", |bird| bird.pos.y))
        .track(birds.each("momentum y", |bird| bird.momentum.y))
        .track(birds.each("cohesion y", |bird| bird.cohesion.y))
        .track(birds.each("neighbours", |bird| bird.neighbours))
        .positions("position x", "position y")
        .baseline(home.baseline())
}

/// The share of a film's moves that go up, leaving out those that wrap.
fn upward(film: &Value) -> f64 {
    let heights = |frame: &Value| {
        Vec::from_iter(list(&frame[1]).chunks(3).map(|agent| agent[2].as_i64().unwrap()))
    };
    let moves = list(&film["frames"]).windows(2).flat_map(|pair| {
        heights(&pair[0]).into_iter().zip(heights(&pair[1])).map(|(from, to)| to - from)
    });
    let moves = Vec::from_iter(moves.filter(|rise| (1..5000).contains(&rise.abs())));
    moves.iter().filter(|rise| **rise > 0).count() as f64 / moves.len() as f64
}

/// The paper's "flockers move downwards only". Its page is the one that the manual shows.
#[test]
fn sinking_flock() {
    let home = Home::new();
    assert_says(flock(&home, false).record().unwrap(), "baseline.frames.json");
    let (verdict, data) = shown("flockers", flock(&home, true));
    assert_eq!(verdict.reason, Reason::Changed);
    let (approved, films) = (&data["scene"]["reference"], list(&data["scene"]["films"]));
    assert!(upward(approved) > 0.1 && films.iter().all(|film| upward(film) == 0.0));
    assert!(films.iter().any(|film| film["run"] == approved["run"]));
    assert_eq!(data["metrics"][0]["name"], json!(verdict.changes[0].metric));
    assert_eq!(data["runs"][0]["id"], verdict.clearest_run.unwrap().to_string());
    assert_eq!(entry(&data, "skew of momentum y")["state"], "source moved");
    assert_says(&data["runs"][1]["replay"], "SIMWARDEN_SEED=");
    assert!(list(&data["runs"])[..2].iter().all(|run| run["film"].is_u64()));
}

fn walkers(home: &Home, drift: f64) -> Tester<Toy<Vec<f64>>> {
    let all = agents(|toy: &Toy<Vec<f64>>| &toy.state);
    toy(vec![0.0; 3], move |toy| {
        toy.state.iter_mut().for_each(|x| *x += drift + toy.stream.normal())
    })
    .track(all.each("x", |x| *x))
    .track(all.each("y", |x| x * x))
    .baseline(home.baseline())
}

#[test]
fn frames_of_an_earlier_baseline_are_not_shown_as_approved() {
    let home = Home::new();
    _ = walkers(&home, 0.0).positions("x", "y").record().unwrap();
    _ = walkers(&home, 1.0).record().unwrap();
    let (_, data) = shown("no-frames", walkers(&home, 2.0).positions("x", "y"));
    assert_eq!(data["scene"]["reference"], Value::Null);
    assert_says(&data["left_out"], "No approved run is played");
    assert_error(walkers(&home, 0.0).positions("x", "z").run(), "`z`, which no tracker captures");
}

#[test]
fn a_late_failure_is_drawn_and_played_beside_a_healthy_run() {
    let home = Home::new();
    let tester = walkers(&home, 0.0).without_baseline().runs(400).positions("x", "y");
    let seed = tester.make_runs().unwrap()[350].id.seed.unwrap();
    let fact = never("is the one", move |toy: &Toy<Vec<f64>>| toy.seed == seed && toy.step == 4);
    let (_, data) = shown("fact", tester.fact(fact));
    assert_eq!(data["runs"][0]["flag"], "failed at step 4");
    assert_says(&data["runs"][0]["violations"], "is the one: 1 violation, first at step 4");
    assert_eq!(list(&data["metrics"][0]["course"]["traces"][0][1]).len(), 11);
    assert_eq!(data["scene"]["films"][0]["run"]["seed"], seed);
    assert_ne!(data["scene"]["reference"]["run"]["seed"].as_u64().unwrap(), seed);
}

#[test]
fn eight_listed_runs_are_filmed_and_a_replay_films_any_other() {
    let home = Home::new();
    let tester = || {
        let fact = never("is odd", |toy: &Toy<Vec<f64>>| toy.seed % 2 == 1 && toy.step == 4);
        walkers(&home, 0.0).without_baseline().runs(40).positions("x", "y").fact(fact)
    };
    let (_, data) = shown("films", tester());
    let (runs, films) = (list(&data["runs"]), list(&data["scene"]["films"]));
    for (place, run) in runs[..8].iter().enumerate() {
        assert_eq!(run["film"], place);
        assert_eq!(run["id"], format!("seed {}", films[place]["run"]["seed"]));
    }
    assert!(films.len() == 8 && runs[8]["film"].is_null());
    let seed: u64 = runs[8]["id"].as_str().unwrap()["seed ".len()..].parse().unwrap();
    _ = tester().report(page("replayed")).replay(seed).unwrap();
    assert_eq!(data_of(&read(page("replayed")))["scene"]["films"][0]["run"]["seed"], seed);
}

fn entry<'a>(data: &'a Value, name: &str) -> &'a Value {
    list(&data["metrics"]).iter().find(|own| own["name"] == name).unwrap()
}

#[test]
fn every_metric_is_on_the_page_with_its_state() {
    let home = Home::new();
    let tester = |is_changed: bool| {
        let draw = move |toy: &Toy<()>, index: u64| {
            let name = format!("{index} {} {}", toy.step, is_changed && (70..75).contains(&index));
            Stream::new(toy.seed, &name).normal() + if is_changed && index < 70 { 3.0 } else { 0.0 }
        };
        let track = |all: Tester<_>, index| {
            all.track(value(&format!("m{index}"), move |toy| draw(toy, index)))
        };
        (0..80).fold(toy((), |_| ()).runs(30), track).baseline(home.baseline())
    };
    _ = tester(false).record().unwrap();
    let (verdict, data) = shown("many", tester(true));
    for index in 0..80 {
        let (own, state) = (entry(&data, &format!("m{index}")), index.max(65) / 5 - 13);
        assert_eq!(own["state"], ["moved", "unchanged", "identical"][state], "m{index}");
        assert!(own["course"].is_object(), "m{index}");
    }
    for derived in &verdict.runs[0].derived {
        assert!(entry(&data, &derived.name)["state"].is_string());
    }
}

#[test]
fn a_metric_that_was_not_judged_is_not_called_unchanged() {
    let home = Home::new();
    _ = home.noise(0.0, 0).record().unwrap();
    let baseline = Baseline::load(home.baseline()).unwrap();
    let runs = home.noise(0.0, 1).make_runs().unwrap();
    let compared = Judge::new().compare("noise", &baseline, runs).unwrap();
    let ranked = home.noise(0.0, 1).without_baseline().run().unwrap();
    for (verdict, state) in [(compared, "unchanged"), (ranked, "not compared")] {
        let data = data_of(&Report::new(&verdict).baseline(&baseline).html());
        assert_eq!(entry(&data, "x")["state"], state);
    }
}

#[test]
fn a_change_in_spread_is_plotted_as_spread() {
    let home = Home::new();
    let crowd = |spread: f64| {
        let rule = move |toy: &mut Toy<[f64; 2]>| {
            let (centre, gap) = (toy.stream.normal(), spread * (9.0 + toy.stream.uniform()));
            toy.state = [centre - gap, centre + gap];
        };
        let all = agents(|toy: &Toy<[f64; 2]>| &toy.state);
        toy([0.0; 2], rule).steps(40).track(all.each("wealth", |x| *x)).baseline(home.baseline())
    };
    _ = crowd(1.0).record().unwrap();
    let (verdict, data) = shown("spread", crowd(1.5));
    let course = &entry(&data, "wealth")["telling_course"];
    assert_eq!(course["label"], verdict.changes[0].statistic.to_string());
    let [before, after] = [0, 1].map(|side| list(&course["bands"][side][1]).last().unwrap());
    let [before, after] = [before, after].map(|three| [0, 2].map(|at| three[at].as_u64().unwrap()));
    assert!(before[1] < after[0] || after[1] < before[0], "{course}");
}

#[test]
fn an_odd_run_has_a_plot_for_each_reason() {
    let home = Home::new();
    let tester = |odd_seed: Option<u64>| {
        let rule = |toy: &mut Toy<[f64; 2]>| {
            toy.state[0] = Stream::new(toy.seed, "level").normal();
            toy.state[1] = toy.state[0] + 0.01 * toy.stream.normal();
        };
        let follower =
            move |toy: &Toy<[f64; 2]>| toy.state[1] + f64::from(Some(toy.seed) == odd_seed);
        toy([0.0; 2], rule)
            .track(value("leader", |toy: &Toy<[f64; 2]>| toy.state[0]))
            .track(value("follower", follower))
            .baseline(home.baseline())
            .without_baseline()
    };
    let seed = tester(None).make_runs().unwrap()[7].id.seed;
    let (_, data) = shown("relation", tester(seed));
    let reasons = list(&data["runs"][0]["reasons"]);
    assert!(reasons.iter().all(|reason| reason["histogram"]["marks"][0].is_u64()));
    assert!(reasons.iter().any(|reason| list(&reason["given"]).len() == 1), "{reasons:?}");
}

/// What the page makes of these is checked in the browser.
#[test]
fn gaps_late_starts_and_schedules_reach_the_page() {
    let level = |toy: &Toy<f64>| toy.state;
    let holed = |toy: &Toy<f64>| if (20..40).contains(&toy.step) { f64::NAN } else { toy.state };
    let tester = toy(0.0, |toy| toy.state = toy.stream.normal())
        .steps(60)
        .track(value("holed", holed))
        .track(value("late", level).at(Schedule::range(50..)))
        .track(value("sparse", level).at(Schedule::every(10)));
    let home = Home::new();
    let tester = tester.baseline(home.baseline());
    _ = tester.record().unwrap();
    let (_, data) = shown("gaps", tester);
    assert_eq!(entry(&data, "holed")["course"]["has_missing"], true);
    assert_eq!(entry(&data, "sparse")["course"]["has_missing"], false);
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Market {
    density: f64,
    radius: f64,
    gift: String,
}

#[test]
fn a_sweep_is_mapped_on_the_axes_of_its_region() {
    let sweep = Sweep::new(Market { density: 0.5, radius: 50.0, gift: "coin".into() })
        .real("density", 0.0..=1.0)
        .log("radius", 1.0..=1000.0)
        .choice("gift", ["coin", "half", HOSTILE])
        .sobol(600);
    let build = |market: &Market, seed| {
        let leak = f64::from(market.density > 0.7 && market.radius < 8.0);
        Toy::new(seed, 100.0, move |toy| toy.state -= leak * toy.stream.uniform())
    };
    let money = |toy: &Toy<f64>| toy.state;
    let tester = Tester::sweep("market", sweep, build).steps(10).track(value("money", money));
    let (verdict, data) =
        shown("sweep", tester.fact(conserved("money is kept", money, 0.0)).without_baseline());
    let (map, failed) =
        (&data["sweep"], verdict.runs.iter().filter(|run| run.has_failed()).count());
    assert_eq!([&map["axes"][0]["name"], &map["axes"][1]["name"]], ["density", "radius"]);
    assert_eq!(40 + list(&map["unlisted"]).len(), failed);
    assert!(list(&data["runs"])[..40].iter().all(|run| run["has_trace"] == true));
    assert!(list(&map["axes"][0]["points"])[..failed].iter().all(|x| x.as_f64().unwrap() > 0.7));
    assert!(map["axes"][1]["smallest"].as_f64().unwrap() < 8.0);
    assert_says(&data["left_out"], &format!("Only 40 of {failed} flagged runs"));
    let text = verdict.to_string();
    let is_prose = |line: &&str| !line.contains("cargo test") && !line.contains("report:");
    assert!(text.lines().filter(is_prose).all(|line| line.chars().count() <= 80), "{text}");
}

#[test]
fn a_region_of_three_conditions_gives_each_in_words() {
    let gifts = ["a coin", "half", "nothing"].map(|own| format!("a gift that is made of {own}"));
    let sweep = Sweep::new(Market { density: 0.5, radius: 50.0, gift: gifts[0].clone() })
        .real("density", 0.0..=1.0)
        .real("radius", 0.0..=100.0)
        .choice("gift", gifts)
        .grid(7);
    let build = |market: &Market, seed| {
        let leaks = market.density > 0.6 && market.radius < 40.0 && market.gift.ends_with("half");
        Toy::new(seed, 100.0, move |toy| toy.state -= f64::from(leaks))
    };
    let money = |toy: &Toy<f64>| toy.state;
    let tester = Tester::sweep("gifts", sweep, build).steps(3).runs(3);
    let (_, data) = shown("grid", tester.fact(conserved("money", money, 0.0)).without_baseline());
    assert!(list(&data["sweep"]["axes"]).iter().all(|axis| axis["condition"].is_string()));
}

#[test]
fn runs_that_share_a_seed_are_both_listed() {
    let run = |density: f64| {
        let id = simwarden::RunId::new(1, simwarden::Params::default().with("density", density));
        let mut run = RunRecord::new(id, 3, Vec::new());
        run.end = simwarden::record::End::Failed("no luck".into());
        run
    };
    let mut verdict = Home::new().noise(0.0, 0).without_baseline().run().unwrap();
    verdict.runs.extend([run(0.25), run(0.75)]);
    Report::new(&verdict).save(page("namesakes")).unwrap();
    let data = data_of(&read(page("namesakes")));
    assert_eq!(list(&data["runs"]).iter().filter(|run| run["name"] == "seed 1").count(), 2);
}

#[test]
fn actions_get_a_matrix_and_a_roc_curve() {
    let home = Home::new();
    let bots = |replies: f64| {
        let act = move |toy: &mut Toy<Vec<&str>>| {
            let limits = [(replies, "reply"), (0.5, "like"), (0.8, "post"), (0.95, "follow")];
            toy.state = Vec::from_iter((0..40).map(|_| {
                let draw = toy.stream.uniform();
                limits.iter().find(|(limit, _)| draw < *limit).map_or("report", |pair| pair.1)
            }));
        };
        let actions = agents(|toy: &Toy<Vec<&'static str>>| &toy.state).each("action", |a| *a);
        toy(Vec::new(), act).track(actions).baseline(home.baseline())
    };
    _ = bots(0.2).record().unwrap();
    let (verdict, data) = shown("actions", bots(0.12));
    let view = &data["actions"][0];
    assert_eq!(
        (&view["references"], list(&view["distances"]).len()),
        (&json!(20), 20 + verdict.runs.len().min(20))
    );
    assert!(view["roc"]["area"].as_f64().unwrap() > 0.9);
    assert_eq!(view["shares"][0][0], "like");

    let (_, lost) = shown("lost-action", bots(0.0));
    let reply = entry(&lost, "action=reply");
    assert_eq!(reply["course"]["traces"][0][1], json!(vec![0; 11]));
}

#[test]
fn users_text_stays_text() {
    let home = Home::new();
    let hostile = |mean: f64| {
        let rule = move |toy: &mut Toy<f64>| toy.state = mean + toy.stream.normal();
        Tester::new(HOSTILE, move |seed| Toy::new(seed, 0.0, rule))
            .steps(10)
            .track(value(HOSTILE, |toy: &Toy<f64>| toy.state))
            .track(value(
                "<!--<script>",
                |toy: &Toy<f64>| if toy.state > 0.0 { HOSTILE } else { "b" },
            ))
            .baseline(home.baseline())
    };
    _ = hostile(0.0).record().unwrap();
    let (verdict, data) = shown("hostile", hostile(2.0));
    assert_eq!(data["summary"]["name"], HOSTILE);
    assert_eq!(read(page("hostile")).matches("</script>").count(), 2);
    let report = Report::new(&verdict);
    for text in [read(page("hostile")), report.junit(), report.markdown()] {
        assert!(!text.contains("<b>") && !text.contains("<!--") && !text.contains('\u{1b}'));
    }
    assert!(!verdict.to_string().contains('\u{1b}') && !report.markdown().contains("@you"));
    assert_says(report.markdown(), r#"&lt;/script&gt;&lt;b&gt;"&amp;\|\`\*"#);
    assert_eq!(serde_json::from_str::<Value>(&report.json()).unwrap()["name"], HOSTILE);
    assert!(report.csv().contains(&format!("\"mean:{}\"", HOSTILE.replace('"', "\"\""))));
    report.save(page("hostile").with_extension("xml")).unwrap();
}

#[test]
fn every_signal_and_awkward_value_gets_a_page() {
    let home = Home::new();
    _ = home.noise(0.0, 0).record().unwrap();
    assert_eq!(shown("green", home.noise(0.0, 1)).1["summary"]["signal"], "green");
    let (_, ranked) = shown("ranked", home.noise(0.0, 0).without_baseline());
    assert_says(&ranked["runs"][0]["reasons"], "typically");
    let extremes = [f64::MAX, f64::MIN, f64::NAN, 0.0];
    let wild = home.drawing(move |toy| extremes[(toy.seed + toy.step) as usize % 4]);
    assert_eq!(shown("extremes", wild).0.signal, Signal::Red);
    assert_eq!(shown("constant", home.drawing(|_| 1e9).without_baseline()).0.signal, Signal::Amber);
    let (_, crashed) = shown("crash", home.drawing(|_| panic!("no {}", "luck ".repeat(9000))));
    assert_eq!(crashed["runs"][0]["flag"], "crashed at step 1");
    assert!(crashed["runs"][0]["reasons"].to_string().len() < 600);
}

#[test]
fn a_huge_test_gives_a_small_page_that_says_what_it_left_out() {
    let tester =
        toy((), |_| ()).steps(63).runs(70).fact(never("is odd", |toy: &Toy<()>| toy.seed % 2 == 1));
    let noise = |index: u64| move |toy: &Toy<()>| ((toy.seed * (toy.step + index)) as f64).sin();
    let tester =
        (0..70).fold(tester, |all, index| all.track(value(&format!("m{index}"), noise(index))));
    let mut verdict = tester.without_baseline().report(page("large")).run().unwrap();
    let first = verdict.runs.clone();
    verdict.runs.extend(first.iter().cycle().zip(70..10_000).map(|(run, seed)| {
        let mut copy = RunRecord::new(seed.into(), run.steps, Vec::new());
        copy.checks = run.checks.clone();
        copy
    }));
    let page = Report::new(&verdict).html();
    assert!(page.len() < 2_000_000, "{}", page.len());
    assert!(entry(&data_of(&page), "m69")["course"].is_object());
    assert_says(&data_of(&page)["left_out"], "of 10,000 runs are drawn");
}
