//! How often does a red lead with a metric that the changed parameter acts on?
//!
//! Each parameter of ten small models is raised, with the random stream kept and with it moved.
//!
//! `cargo run --release --example causes -- [PERCENT [SEED_SET]]`. `SHOW_FAILURES=1` prints each
//! verdict that leads with another metric.

mod models;

use std::path::Path;

use models::{MODELS, Model, World};
use simwarden::prelude::*;

fn tester(model: &'static Model, factors: [f64; 4], stream: &'static str) -> Tester<World> {
    let tester = Tester::new("causes", move |seed| model.build(factors, Stream::new(seed, stream)));
    let track = |tester: Tester<World>, (place, &name)| {
        tester.track(value(name, move |world: &World| world.values[place]))
    };
    model.metrics.iter().enumerate().fold(tester.steps(60), track)
}

/// Counts of reds.
#[derive(Clone, Copy, Default)]
struct Leads {
    reds: usize,
    /// Those that lead with a right metric.
    right: usize,
    /// Those that name a cause, and those of them that name a right one.
    named: [usize; 2],
}

fn study(model: &'static Model, factor: f64, seeds: u64, baseline: &Path) -> Outcome<[Leads; 2]> {
    let test = |factors, stream| tester(model, factors, stream).seed_set(seeds).baseline(baseline);
    _ = test([1.0; 4], "kept").record()?;
    let mut all = [Leads::default(); 2];
    for (leads, stream) in all.iter_mut().zip(["kept", "moved"]) {
        for (changed, (_, targets)) in model.parameters.iter().enumerate() {
            let factors = std::array::from_fn(|own| if own == changed { factor } else { 1.0 });
            let verdict = test(factors, stream).run()?;
            let Some(first) = verdict.changes.first().filter(|_| verdict.signal == Signal::Red)
            else {
                continue;
            };
            let is_right = |metric: &str| targets.contains(&metric);
            let cause = verdict.origin.as_ref().and_then(|origin| origin.cause.as_deref());
            leads.reds += 1;
            leads.right += usize::from(is_right(&first.metric));
            leads.named[0] += usize::from(cause.is_some());
            leads.named[1] += usize::from(cause.is_some_and(is_right));
            if !is_right(&first.metric) && std::env::var_os("SHOW_FAILURES").is_some() {
                eprintln!("{}, stream {stream}, acts on {targets:?}: {verdict}", model.name);
            }
        }
    }
    Ok(all)
}

fn main() -> Outcome {
    let percent: f64 = std::env::args().nth(1).map_or(Ok(20.0), |text| text.parse())?;
    let seeds = std::env::args().nth(2).map_or(Ok(0), |text| text.parse())?;
    println!("| Right first row, of reds | Stream kept | Stream moved |\n|---|--:|--:|");
    let (folder, mut all) = (tempfile::tempdir()?, Vec::new());
    for model in &MODELS {
        let [kept, moved] =
            study(model, 1.0 + percent / 100.0, seeds, &folder.path().join(model.name))?;
        println!(
            "| {} | {} of {} | {} of {} |",
            model.name, kept.right, kept.reds, moved.right, moved.reds
        );
        all.push([kept, moved]);
    }
    let total = |read: fn(&Leads) -> usize| {
        [0, 1].map(|side| all.iter().map(|own| read(&own[side])).sum::<usize>())
    };
    let row = |name, part: [usize; 2], of: [usize; 2]| {
        println!("| {name} | {} of {} | {} of {} |", part[0], of[0], part[1], of[1])
    };
    let (right, reds) = (total(|own| own.right), total(|own| own.reds));
    row("All", right, reds);
    row("Right, of those that name a cause", total(|own| own.named[1]), total(|own| own.named[0]));
    match right.iter().zip(reds).all(|(right, reds)| 4 * right >= 3 * reds) {
        true => Ok(()),
        false => Err("under three reds in four lead with a right metric".into()),
    }
}
