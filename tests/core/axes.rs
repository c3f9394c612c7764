//! The values that a sweep's parameters take.

use serde::{Deserialize, Serialize};
use simwarden::prelude::*;
use simwarden::{Expectation, Relation};

use crate::support::*;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Params {
    key: u64,
    offset: i64,
    bias: f64,
    cap: Option<f64>,
}

type Model = Toy<(Params, f64)>;

fn build(&params: &Params, seed: u64) -> Model {
    Toy::new(seed, (params, params.bias), |toy| {
        toy.state.1 = toy.state.0.bias + toy.stream.normal()
    })
}

fn swept(axes: impl Fn(Sweep<Params>) -> Sweep<Params>) -> Tester<Model> {
    Tester::sweep(&fresh_name(), axes(Sweep::new(Params::default())), build).steps(10)
}

#[test]
fn wide_integer_axes_reach_their_ends_and_their_low_bits() {
    let values = |tester: Tester<Model>| {
        let runs = tester.fact(always("any", |_: &Model| true)).runs(1).make_runs().unwrap();
        Vec::from_iter(
            runs.iter().map(|run| run.id.params.get("offset").unwrap().as_i64().unwrap()),
        )
    };
    for range in [0..=i64::from(u32::MAX), i64::MIN..=i64::MAX] {
        let ends = values(swept(|sweep| sweep.integer("offset", range.clone()).grid(2)));
        assert_eq!(ends, [*range.start(), *range.end()]);
        let drawn = values(swept(|sweep| sweep.integer("offset", range.clone()).sobol(256)));
        let odd = drawn.iter().filter(|&value| value % 2 != 0).count();
        let upper =
            drawn.iter().filter(|&&value| value > range.start() / 2 + range.end() / 2).count();
        assert!(
            (96..160).contains(&odd) && upper == 128,
            "{odd} odd and {upper} high in {range:?}"
        );
    }
}

#[test]
fn the_largest_integers_are_told_apart() {
    let tester = swept(|sweep| sweep.choice("key", [u64::MAX - 1, u64::MAX]).grid(2));
    let verdict =
        tester.fact(never("overflows", |model: &Model| model.state.0.key == u64::MAX)).run();
    assert_eq!(verdict.unwrap().broken[0].runs, 30);
}

#[test]
fn values_that_the_parameters_cannot_take_are_refused() {
    let small = || within("small", |model: &Model| model.state.0.key, ..50);
    let infinite = swept(|sweep| sweep.choice("cap", [None, Some(f64::INFINITY)]));
    assert_error(infinite.fact(small()).run(), "is infinite");
    let default =
        Sweep::new(Params { bias: f64::INFINITY, ..Params::default() }).integer("key", 0..=9);
    assert_error(
        Tester::sweep(&fresh_name(), default, build).fact(small()).run(),
        "bias` is infinite",
    );

    let review = swept(|sweep| sweep.integer("key", 0..=100)).fact(small()).review().unwrap();
    assert_eq!(review.what_if("key", 1).unwrap().hits, 0);
    assert_says(review.what_if("key", 1.5).unwrap_err(), "`key` cannot be 1.5");
}

#[test]
fn claims_take_account_of_the_point() {
    let tester = |reach: f64| {
        swept(|sweep| sweep.real("bias", -reach..=reach))
            .track(value("x", |model: &Model| model.state.1))
    };
    let unbiased = || Expectation::mean("x", 0.0, Tolerance::Absolute(0.2));
    assert_eq!(tester(0.1).expect(unbiased()).run().unwrap().signal, Signal::Green);
    assert_says(tester(1.0).expect(unbiased()).run().unwrap(), "in one part of the sweep");

    let fixed = Relation::model("fixed", |seed| build(&Params::default(), seed)).larger("x");
    assert_error(tester(1.0).relation(fixed).run(), "would not get the sweep's parameters");
}

#[test]
fn no_listed_point_is_dropped() {
    let at = |key| [Params { key, ..Params::default() }];
    let checked = |tester: Tester<Model>| {
        tester.fact(never("key 1", |toy: &Model| toy.state.0.key == 1)).run()
    };
    assert_eq!(checked(swept(|sweep| sweep.list(at(1)).list(at(2)))).unwrap().signal, Signal::Red);
    let replaced = swept(|sweep| sweep.real("bias", 0.0..=1.0).list(at(1)).sobol(16));
    assert_error(checked(replaced), "either a list of points or another design");
    assert_error(checked(swept(|sweep| sweep.list([]))), "the list of points is empty");
}

#[test]
fn a_field_that_serde_would_lose_is_refused() {
    #[derive(PartialEq, Serialize, Deserialize)]
    struct Partly {
        shown: f32,
        #[serde(skip)]
        hidden: u32,
    }
    let partly = |hidden| Partly { shown: 0.1, hidden };
    let run = |sweep| {
        let tester =
            Tester::sweep(&fresh_name(), sweep, |_: &Partly, seed| build(&Params::default(), seed));
        tester.steps(1).fact(always("any", |_: &Model| true)).run()
    };
    assert_eq!(run(Sweep::new(partly(0)).list([partly(0)])).unwrap().signal, Signal::Green);
    assert_error(run(Sweep::new(partly(0)).list([partly(9)])), "skipped field");
    assert_error(run(Sweep::new(partly(7)).real("shown", 0.0..=1.0)), "skipped field");
}
