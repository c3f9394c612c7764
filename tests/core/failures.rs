use std::time::Duration;

use simwarden::prelude::*;
use simwarden::record::End;
use simwarden::{Reason, trackers};

use crate::support::*;

fn fine<T: 'static>() -> impl Fact<Toy<T>> {
    always("fine", |_: &Toy<T>| true)
}

#[test]
fn a_panic_is_named_and_the_other_runs_are_kept() {
    let tester = toy((), |toy| assert!(!toy.seed.is_multiple_of(10) || toy.step < 7, "bad luck"));
    let verdict = tester.fact(fine()).run().unwrap();
    let unlucky = verdict.runs.iter().filter(|run| run.id.seed.unwrap().is_multiple_of(10)).count();
    assert_eq!(
        (verdict.reason, verdict.runs.len(), verdict.crashes.len()),
        (Reason::Crashed, 60, unlucky)
    );
    assert_says(
        &verdict,
        &format!("{}, step 7: the model panicked at tests", verdict.crashes[0].run),
    );
    assert_says(&verdict, "bad luck");
    assert_says(&verdict, "replay: SIMWARDEN_SEED=");
}

#[test]
fn errors_name_whose_code_failed() {
    struct Faulty;
    impl Simulation for Faulty {
        fn step(&mut self) -> Outcome {
            Ok(_ = "x".parse::<u8>()?)
        }
    }
    let cause = |tester: Tester<Faulty>| {
        tester.fact(always("fine", |_| true)).run().unwrap().crashes.remove(0).cause
    };
    let faulty = || Tester::new(&fresh_name(), |_| Faulty).without_baseline();
    assert_says(cause(faulty()), "the model failed: invalid digit");
    assert_says(
        cause(Tester::try_new(&fresh_name(), |_| Err::<Faulty, _>("no map".into()))),
        "building the model failed: no map",
    );
    assert_says(
        cause(faulty().track(trackers::from_fn("x", |_, _| Err("lost".into())))),
        "tracker `x` failed: lost",
    );
    assert_says(cause(faulty().fact(never("odd", |_| panic!("how odd")))), "check `odd` panicked");
}

#[test]
fn a_hung_run_is_named_and_the_other_runs_are_kept() {
    let seed = one_run(toy((), |_| ()).fact(fine())).id.seed.unwrap();
    let hang = move |toy: &mut Toy<()>| {
        if (toy.seed, toy.step) == (seed, 3) {
            std::thread::sleep(Duration::MAX);
        }
    };
    let verdict =
        toy((), hang).fact(fine()).threads(1).timeout(Duration::from_secs(2)).run().unwrap();
    assert_says(&verdict, &format!("seed {seed}, step 3: hung"));
    assert_eq!(verdict.runs.iter().filter(|run| run.end == End::Completed).count(), 59);
}

#[test]
fn no_replay_is_offered_for_a_model_that_ignores_its_seed() {
    use std::hash::BuildHasher;
    let tester = toy(0, |toy| toy.state = std::hash::RandomState::new().hash_one(0));
    let verdict = tester.fact(within("small", |toy: &Toy<u64>| toy.state, ..5)).run().unwrap();
    assert_says(&verdict, "no replay is offered");
    assert!(verdict.advice.is_empty());
}

#[test]
#[should_panic = "RED, 1 fact broke"]
fn assert_panics_with_the_verdict() {
    toy((), |_| ()).fact(never("there", |_| true)).assert();
}
