//! The main job, on the MASTER paper's case study: approve Flockers, then catch a change to it.

#[path = "models/flockers.rs"]
mod flockers;
#[path = "models/flockers_tracked.rs"]
mod flockers_tracked;

use flockers::{Bird, Flock, Params, WIDTH};
use flockers_tracked::{tester, tracked};
use simwarden::observations::std_devs;
use simwarden::prelude::*;
use simwarden::{Reason, Verdict};

fn checked(tester: Tester<Flock>) -> Tester<Flock> {
    let birds = agents(|flock: &Flock| &flock.birds);
    let in_world =
        |bird: &Bird| [bird.pos.x, bird.pos.y].iter().all(|axis| (0.0..=WIDTH).contains(axis));
    tester
        .fact(birds.all(always("stays in the world", in_world)))
        .observe(std_devs("neighbours", 2.0))
        .positions("position x", "position y")
        .baseline("target/simwarden/examples/flockers.json")
}

fn stronger_cohesion() -> Tester<Flock> {
    let params = Params { cohesion: 1.1, ..Params::default() };
    checked(tracked(Tester::new("flockers", move |seed| Flock::with_params(seed, &params))))
        .viewer(view)
}

/// A viewer can be anything. This one prints how aligned the flock is, now and then.
fn view(flock: &Flock, step: u64) {
    let (x, y) = flock
        .birds
        .iter()
        .fold((0.0, 0.0), |sum, bird| (sum.0 + bird.momentum.x, sum.1 + bird.momentum.y));
    let alignment = f64::hypot(x, y) / flock.params.jump / flock.birds.len() as f64;
    if step.is_multiple_of(250) {
        println!(
            "  step {step:4}: alignment {alignment:.2} {}",
            "#".repeat((40.0 * alignment) as usize)
        );
    }
}

fn show(title: &str, verdict: Verdict, expected: Reason) -> Verdict {
    println!("{title}\n{verdict}\n");
    assert_eq!(verdict.reason, expected);
    verdict
}

fn main() -> Outcome {
    // The replay commands that this example prints come back here.
    if std::env::var_os("SIMWARDEN_SEED").is_some() {
        println!("{}", stronger_cohesion().run()?);
        return Ok(());
    }
    _ = show("1. Approve the model.", checked(tester("flockers", 0)).record()?, Reason::Recorded);
    _ = show("2. The same code.", checked(tester("flockers", 0)).run()?, Reason::Identical);
    _ = show(
        "3. The random stream, shifted.",
        checked(tester("flockers", 1)).run()?,
        Reason::SameBehaviour,
    );
    let red = show("4. Cohesion 10% stronger.", stronger_cohesion().run()?, Reason::Changed);
    println!("5. The clearest run, replayed.");
    let replay = stronger_cohesion().replay(red.clearest_run.ok_or("no run was flagged")?)?;
    println!("{replay}");
    assert_eq!(replay.reason, Reason::RunDiffers);
    Ok(())
}
