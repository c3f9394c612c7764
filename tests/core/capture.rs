use serde::Serialize;
use simwarden::prelude::*;
use simwarden::record::{End, Statistic, Window};
use simwarden::trackers::{Agents, Capture, on_event};

use crate::support::*;

fn summarise(steps: &[Vec<f64>]) -> simwarden::record::Metric {
    let mut capture = Capture::new("x");
    for (step, values) in steps.iter().enumerate() {
        capture.begin(step as u64);
        capture.agents(0, values);
    }
    capture.finish().unwrap().remove(0)
}

/// Each statistic by its textbook formula, on values brought near 1.
fn textbook(steps: &[Vec<f64>], offset: f64, unit: f64) -> [f64; 9] {
    let all: Vec<f64> = steps.concat();
    let finite = |values: &[f64]| {
        Vec::from_iter(values.iter().filter(|x| x.is_finite()).map(|x| (x - offset) / unit))
    };
    let average = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let x = finite(&all);
    let means: Vec<f64> =
        steps.iter().map(|step| average(&finite(step))).filter(|mean| !mean.is_nan()).collect();
    let timed = Vec::from_iter(
        (0..)
            .zip(steps)
            .map(|(at, step)| (f64::from(at), average(&finite(step))))
            .filter(|point| !point.1.is_nan()),
    );
    let middle = average(&Vec::from_iter(timed.iter().map(|point| point.0)));
    let moment = |of: fn(f64, f64) -> f64| {
        average(&Vec::from_iter(timed.iter().map(|point| of(point.0 - middle, point.1))))
    };
    let trend = moment(|step, mean| step * mean) / moment(|step, _| step * step).sqrt();
    [
        all.len() as f64 / steps.len() as f64,
        1.0 - x.len() as f64 / all.len() as f64,
        offset + unit * average(&x),
        unit * average(&Vec::from_iter(x.iter().map(|each| (each - average(&x)).powi(2)))).sqrt(),
        offset + unit * x.iter().copied().fold(f64::INFINITY, f64::min),
        offset + unit * x.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        unit * average(&Vec::from_iter(x.iter().map(|each| (each + offset / unit).abs()))),
        unit * average(&Vec::from_iter(means.windows(2).map(|pair| (pair[1] - pair[0]).abs()))),
        unit * trend,
    ]
}

#[test]
fn summaries_match_the_textbook_at_every_scale() {
    for (offset, unit, error) in
        [(0.0, 1.0, 2e-6), (0.0, 1e300, 2e-6), (0.0, 1e-300, 2e-6), (1e9, 1e-3, 0.1)]
    {
        let mut stream = Stream::new(1, "values");
        let mut draw_step = |_| {
            let size = stream.below(40);
            let draw =
                |_| if stream.chance(0.02) { f64::NAN } else { offset + unit * stream.normal() };
            Vec::from_iter((0..size).map(draw))
        };
        let steps: Vec<Vec<f64>> = (0..100).map(&mut draw_step).collect();
        let metric = summarise(&steps);
        for (statistic, expected) in Statistic::ALL.into_iter().zip(textbook(&steps, offset, unit))
        {
            let found = metric.summary(Window::WHOLE).get(statistic).unwrap();
            let allowed = match statistic {
                Statistic::Count | Statistic::Missing => 1e-4,
                Statistic::Mean => error * unit,
                Statistic::Trend => error.max(1e-3) * unit,
                _ => error.max(1e-5) * unit,
            };
            assert!(
                (found - expected).abs() <= allowed,
                "{statistic} at {unit}: {found}, not {expected}"
            );
        }
        let late = metric.summary(Window::of(20)).get(Statistic::Mean).unwrap();
        assert!((late - textbook(&steps[17..=64], offset, unit)[2]).abs() <= error * unit);
    }
}

#[test]
fn infinities_and_empty_steps_are_counted() {
    let metric =
        summarise(&[vec![], vec![f64::INFINITY, 2.0], vec![f64::NEG_INFINITY], vec![f64::NAN]]);
    let whole = metric.summary(Window::WHOLE);
    assert_eq!(
        (whole.get(Statistic::Count), whole.get(Statistic::Missing)),
        (Some(1.0), Some(0.75))
    );
    assert_eq!(whole.get(Statistic::Mean), Some(2.0));
    assert_eq!(metric.summary(Window::of(2)).get(Statistic::Mean), None);
}

#[test]
fn schedules_pick_their_steps() {
    let steps_of = |schedule| {
        let run =
            one_run(toy((), |_| ()).track(value("step", |toy: &Toy<()>| toy.step).at(schedule)));
        [Statistic::Min, Statistic::Mean, Statistic::Max].map(|each| run.get("step", each).unwrap())
    };
    assert_eq!(steps_of(Schedule::default()), [0.0, 5.0, 10.0]);
    assert_eq!(steps_of(Schedule::every(4)), [0.0, 4.0, 8.0]);
    assert_eq!(steps_of(Schedule::steps([9, 1, 2])), [1.0, 4.0, 9.0]);
    assert_eq!(steps_of(Schedule::range(3..6)), [3.0, 4.0, 5.0]);
    assert_eq!(steps_of(Schedule::start()), [0.0; 3]);
    assert_eq!(steps_of(Schedule::end()), [10.0; 3]);
}

#[test]
fn a_model_that_is_over_is_not_stepped_and_its_end_is_captured() {
    let tester = toy((), |toy| toy.is_over = toy.step == 4);
    let run = one_run(tester.track(value("step", |toy: &Toy<()>| toy.step).at(Schedule::end())));
    assert_eq!((run.steps, mean(&run, "step"), run.end.clone()), (4, 4.0, End::Over));
}

#[derive(Clone)]
struct Cell {
    id: u64,
    x: f64,
}

/// Each step the oldest cell dies, one is born far away, and each moves by its id's parity.
fn colony() -> Tester<Toy<Vec<Cell>>> {
    toy(Vec::from_iter((0..4).map(|id| Cell { id, x: 0.0 })), |toy| {
        toy.state.retain(|cell| cell.id >= toy.step);
        toy.state.iter_mut().for_each(|cell| cell.x += 2.0);
        toy.state.push(Cell { id: toy.step + 3, x: 1000.0 });
        toy.stream.shuffle(&mut toy.state);
    })
}

fn cells() -> Agents<Toy<Vec<Cell>>, Cell> {
    agents(|toy: &Toy<Vec<Cell>>| &toy.state)
}

#[test]
fn change_follows_agents_through_births_deaths_and_shuffles() {
    let moved =
        cells().id(|cell| cell.id).change("moved", |cell| cell.x, |before, now| now - before);
    let run = one_run(colony().track(moved));
    assert_eq!(
        (run.get("moved", Statistic::Min), run.get("moved", Statistic::Max)),
        (Some(2.0), Some(2.0))
    );
    assert_eq!(run.metrics[0].summary(Window::of(3)).get(Statistic::Count), Some(3.0));
}

#[test]
fn following_agents_needs_sound_ids() {
    let failure = |tester| format!("{:?}", one_run(tester).end);
    let doubled = cells().id(|cell| cell.id / 2).change("moved", |cell| cell.x, |a, b| b - a);
    assert_says(failure(colony().track(doubled)), "two agents have the id 0");
    let growing = toy(vec![], |toy| toy.state.push(Cell { id: 0, x: 0.0 }));
    assert_says(
        failure(growing.track(cells().change("moved", |cell| cell.x, |a, b| b - a))),
        "name its id",
    );
}

#[test]
fn first_yields_once_per_agent() {
    let far = cells().id(|cell| cell.id).first("far", |cell| (cell.x >= 1000.0).then_some(cell.x));
    let run = one_run(colony().track(far));
    assert_eq!(run.get("far", Statistic::Max), Some(1000.0));
    assert_eq!(run.metrics[0].summary(Window::of(3)).get(Statistic::Count), Some(1.0));
}

#[test]
fn filters_and_visited_populations_see_the_right_agents() {
    let odd = cells().only(|cell| cell.id % 2 == 1).each("odd", |cell| cell.id % 2);
    let visited = Agents::visiting(|toy: &Toy<Vec<Cell>>, visit| {
        toy.state.iter().for_each(|cell| visit(cell.id, cell))
    });
    let event = on_event("fifth", |toy: &Toy<Vec<Cell>>| (toy.step == 5).then_some(7));
    let run = one_run(colony().track(odd).track(visited.each("all", |cell| cell.x)).track(event));
    assert_eq!((mean(&run, "odd"), run.get("odd", Statistic::Count)), (1.0, Some(2.0)));
    assert_eq!(run.get("all", Statistic::Count), Some(4.0));
    assert_eq!(mean(&run, "fifth"), 7.0);
}

#[derive(Serialize)]
struct Trade {
    price: f64,
    side: &'static str,
    route: (u8, u8),
}

impl Infolet for Trade {}

#[test]
fn own_infolets_become_metrics_and_json_lines() {
    let home = Home::new();
    let trade = |toy: &Toy<()>| Trade {
        price: 3.0,
        side: if toy.step == 0 { "buy" } else { "sell" },
        route: (1, 2),
    };
    let tester = toy((), |_| ()).steps(3).runs(1).track(value("trade", trade)).without_baseline();
    let run = tester.log_infolets(home.file("log.jsonl")).run().unwrap().runs.remove(0);
    let means = ["trade.price", "trade.side=buy", "trade.side=sell", "trade.route.1"]
        .map(|metric| mean(&run, metric));
    assert_eq!(means, [3.0, 0.25, 0.75, 2.0]);

    let log = std::fs::read_to_string(home.file("log.jsonl")).unwrap();
    let last: serde_json::Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
    let value = serde_json::json!({"price": 3.0, "side": "sell", "route": [1, 2]});
    assert_eq!(
        last,
        serde_json::json!({"version": 1, "seed": run.id.seed, "step": 3, "tracker": "trade", "value": value})
    );
    assert_eq!(log.lines().count(), 4);
}

#[test]
fn free_text_is_refused() {
    let run = one_run(
        toy((), |_| ()).steps(6000).track(value("id", |toy: &Toy<()>| toy.step.to_string())),
    );
    assert_says(format!("{:?}", run.end), "more than 5000 different fields and categories");
}
