//! What is the least change to a parameter that turns a test red?
//!
//! For each of ten small models, one parameter is raised by ever smaller steps, with the random stream
//! kept and with it moved. The change that counts is the median over several sets of seeds.
//!
//! `cargo run --release --example least_change -- [SETS [RUNS]]`. With `RUNS` the number of runs is
//! fixed, and an amber that fails counts as caught too.

use simwarden::prelude::*;
use simwarden::trackers::from_fn;

/// Changes the agents' values, given the parameter.
type Rule = fn(&mut Vec<f64>, f64, &mut Stream);

/// A name, the parameter, the first values, and the rule.
const MODELS: [(&str, f64, (f64, usize), Rule); 10] = [
    ("Epidemic: recovery", 0.1, (0.0, 60), |sick, recovery, stream| {
        for person in 0..sick.len() {
            let risk = 0.01 + 0.3 * sick[stream.below(sick.len())];
            let draw = stream.uniform();
            sick[person] =
                f64::from(if sick[person] > 0.0 { draw >= recovery } else { draw < risk });
        }
    }),
    ("Births and deaths: birth rate", 0.1, (0.0, 40), |ages, rate, stream| {
        let crowding = ages.len() as f64 / 500.0;
        let births = (0..ages.len()).filter(|_| stream.chance(rate)).count();
        ages.retain(|_| !stream.chance(crowding));
        ages.iter_mut().for_each(|age| *age += 1.0);
        ages.resize(ages.len() + births, 0.0);
    }),
    ("Queues: arrival rate", 0.4, (0.0, 5), |lengths, rate, stream| {
        for length in lengths {
            *length =
                (*length + f64::from(stream.chance(rate)) - f64::from(stream.chance(0.5))).max(0.0);
        }
    }),
    ("Exchange: share staked", 0.2, (1.0, 30), |wealth, share, stream| {
        for giver in 0..wealth.len() {
            let (taker, stake) = (stream.below(wealth.len()), share * wealth[giver]);
            wealth[giver] -= stake;
            wealth[taker] += stake;
        }
    }),
    ("Voters: noise", 0.1, (0.0, 40), |votes, noise, stream| {
        for voter in 0..votes.len() {
            let copied = votes[stream.below(votes.len())];
            votes[voter] = if stream.chance(noise) { 1.0 - copied } else { copied };
        }
    }),
    ("Forest: regrowth", 0.05, (1.0, 80), |trees, regrowth, stream| {
        let struck = stream.below(trees.len());
        trees[struck..].iter_mut().take_while(|tree| **tree > 0.0).for_each(|tree| *tree = 0.0);
        trees.iter_mut().for_each(|tree| *tree = tree.max(f64::from(stream.chance(regrowth))));
    }),
    ("Prices: volatility", 0.05, (1.0, 5), |prices, volatility, stream| {
        prices
            .iter_mut()
            .for_each(|price| *price *= 1.0 + volatility * (2.0 * stream.uniform() - 1.0));
    }),
    ("Opinions: attraction", 0.3, (0.0, 20), |opinions, attraction, stream| {
        for own in 0..opinions.len() {
            let heard = opinions[stream.below(opinions.len())];
            opinions[own] += attraction * (heard - opinions[own]) + stream.uniform() - 0.5;
        }
    }),
    ("Stock: demand", 3.0, (20.0, 4), |stocks, demand, stream| {
        for stock in stocks {
            *stock -= (2.0 * demand * stream.uniform()).round().min(*stock);
            *stock += if *stock < 5.0 && stream.chance(0.5) { 20.0 } else { 0.0 };
        }
    }),
    ("Adoption: imitation", 0.1, (0.0, 50), |adopters, imitation, stream| {
        let risk = 0.005 + imitation * adopters.iter().sum::<f64>() / adopters.len() as f64;
        adopters.iter_mut().for_each(|own| *own = own.max(f64::from(stream.chance(risk))));
    }),
];

struct Crowd {
    values: Vec<f64>,
    parameter: f64,
    rule: Rule,
    stream: Stream,
}

impl Simulation for Crowd {
    fn step(&mut self) -> Outcome {
        (self.rule)(&mut self.values, self.parameter, &mut self.stream);
        Ok(())
    }
}

/// The least rise, in percent, that is caught with the stream kept and with it moved.
fn least_changes(model: usize, seeds: u64, runs: Option<usize>) -> Outcome<[f64; 2]> {
    let ((_, usual, (start, size), rule), folder) = (MODELS[model], tempfile::tempdir()?);
    let tester = |percent: f64, stream: &'static str| {
        let parameter = usual * (1.0 + percent / 100.0);
        let build = move |seed| Crowd {
            values: vec![start; size],
            parameter,
            rule,
            stream: Stream::new(seed, stream),
        };
        let values = from_fn("value", |crowd: &Crowd, out| {
            out.agents(0, &crowd.values);
            Ok(())
        });
        let tester = Tester::new("least change", build).steps(50).seed_set(seeds).track(values);
        runs.into_iter().fold(tester.baseline(folder.path().join("baseline.json")), Tester::runs)
    };
    _ = tester(0.0, "kept").record()?;
    let mut least = [0.0; 2];
    for (least, stream) in least.iter_mut().zip(["kept", "moved"]) {
        // Six halvings, on a log scale, leave the two within a sixth of each other.
        let (mut missed, mut caught) = (0.005f64, 80.0);
        for _ in 0..6 {
            let middle = (missed * caught).sqrt();
            let verdict = tester(middle, stream).run()?;
            let is_caught = verdict.signal == Signal::Red || (runs.is_some() && !verdict.passes());
            *if is_caught { &mut caught } else { &mut missed } = middle;
        }
        *least = caught;
    }
    Ok(least)
}

fn main() -> Outcome {
    let sets: u64 = std::env::args().nth(1).map_or(Ok(5), |text| text.parse())?;
    let runs = std::env::args().nth(2).map(|text| text.parse()).transpose()?;
    println!("| Model and parameter | Stream kept | Stream moved |\n|---|--:|--:|");
    let mut logs = [0.0; 2];
    for (model, (name, ..)) in MODELS.iter().enumerate() {
        let all = (1..=sets)
            .map(|seeds| least_changes(model, seeds, runs))
            .collect::<Outcome<Vec<_>>>()?;
        let [kept, moved] = [0, 1].map(|side| {
            let mut own = Vec::from_iter(all.iter().map(|least| least[side]));
            own.sort_by(f64::total_cmp);
            logs[side] += own[own.len() / 2].ln();
            own[own.len() / 2]
        });
        println!("| {name} | {kept:.2}% | {moved:.2}% |");
    }
    let [kept, moved] = logs.map(|sum| (sum / MODELS.len() as f64).exp());
    println!("| Geometric mean | {kept:.2}% | {moved:.2}% |");
    Ok(())
}
