//! Finds a fault that lies in 2% of a five-parameter space, states where, shrinks it and replays it.

use serde::{Deserialize, Serialize};
use simwarden::prelude::*;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Gift {
    OneCoin,
    Half,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Params {
    traders: usize,
    /// The chance that a trader meets someone in a step.
    density: f64,
    /// How far along the street a trader looks for a partner.
    radius: f64,
    /// The chance that a meeting ends in a gift.
    generosity: f64,
    gift: Gift,
}

/// Traders along a circular street, who give coins to their neighbours.
struct Market {
    params: Params,
    coins: Vec<u32>,
    stream: Stream,
    is_faulty: bool,
}

impl Simulation for Market {
    fn step(&mut self) -> Outcome {
        let Params { traders, density, radius, generosity, gift } = self.params;
        for giver in 0..traders {
            if !self.stream.chance(density) || !self.stream.chance(generosity) {
                continue;
            }
            let taker = (giver + (radius * self.stream.normal()).abs() as usize) % traders;
            let before = self.coins[taker];
            let amount =
                if gift == Gift::Half { self.coins[giver] / 2 } else { self.coins[giver].min(1) };
            self.coins[giver] -= amount;
            // The planted fault: a short cut for dense, short-sighted markets that forgets that a
            // trader can meet itself.
            let takes_short_cut = self.is_faulty && density > 0.8 && radius < 2.0;
            self.coins[taker] = amount + if takes_short_cut { before } else { self.coins[taker] };
        }
        Ok(())
    }
}

fn tester(is_faulty: bool) -> Tester<Market> {
    let defaults =
        Params { traders: 100, density: 0.5, radius: 10.0, generosity: 0.5, gift: Gift::OneCoin };
    let sweep = Sweep::new(defaults)
        .size("traders", 2..=200)
        .real("density", 0.0..=1.0)
        .log("radius", 1.0..=1000.0)
        .real("generosity", 0.1..=1.0)
        .choice("gift", [Gift::OneCoin, Gift::Half])
        .sobol(2000);
    let build = move |params: &Params, seed| Market {
        params: *params,
        coins: vec![10; params.traders],
        stream: Stream::new(seed, "market"),
        is_faulty,
    };
    Tester::sweep("market", sweep, build)
        .steps(50)
        .track(agents(|market: &Market| &market.coins).each("coins", |coins| *coins))
        .fact(conserved(
            "money is conserved",
            |market: &Market| market.coins.iter().sum::<u32>(),
            0.0,
        ))
        .baseline("target/simwarden/examples/market.json")
}

fn main() -> Outcome {
    // The replay commands that this example prints come back here.
    if std::env::var_os("SIMWARDEN_SEED").is_some() {
        println!("{}", tester(true).run()?);
        return Ok(());
    }
    println!("{}\n", tester(false).record()?);
    let healthy = tester(false).run()?;
    println!("The healthy model:\n{healthy}\n");
    assert_eq!(healthy.signal, Signal::Green);

    let review = tester(true).review()?;
    println!("With the planted fault:\n{review}\n");
    let region = review.region.as_ref().ok_or("no region was found")?;
    let named =
        Vec::from_iter(region.conditions.iter().map(|condition| condition.parameter.as_str()));
    assert_eq!(named, ["density", "radius"]);
    println!("With radius = 50, {} runs still fail.\n", review.what_if("radius", 50.0)?);

    let smallest = review.shrunk.as_ref().ok_or("the failure was not shrunk")?;
    assert_eq!(smallest.run.params.get("traders"), Some(2.into()));
    println!("The smallest case, replayed:");
    let viewed = tester(true).viewer(|market, step| {
        if step <= 3 {
            println!("  step {step}: coins {:?}", market.coins);
        }
    });
    let replay = viewed.replay(smallest.run.clone())?;
    println!("{replay}");
    assert_eq!(replay.broken[0].first.step, smallest.step);
    Ok(())
}
