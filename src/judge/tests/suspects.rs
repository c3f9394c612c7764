//! Which runs are called suspicious, and what is said of them.

use super::*;
use crate::verdict::{Reason, Suspect};

fn score(approved: &[RunRecord], new: &[RunRecord]) -> Vec<Suspect> {
    Judge::new().score(&Baseline::new(approved.to_vec()), new).unwrap()
}

fn seeds<'a>(suspects: impl IntoIterator<Item = &'a Suspect>) -> Vec<u64> {
    suspects.into_iter().filter_map(|suspect| suspect.run.seed).collect()
}

fn far(suspects: &[Suspect]) -> Vec<u64> {
    seeds(suspects.iter().filter(|suspect| suspect.is_far))
}

#[test]
fn every_new_run_is_scored_and_the_oddest_comes_first() {
    let approved = runs(0, normals(1, 99).iter().map(|noise| 10.0 + noise));
    let mut new = runs(100, [10.1, 40.0, 8.0, 11.0]);
    new.push(approved[5].clone());
    let scored = score(&approved, &new);
    assert_eq!((seeds(&scored), far(&scored)), (vec![101, 102, 103, 100], vec![101]));
    assert_eq!(scored[0].p_value, 0.01);
    assert_eq!(score(&approved[..10], &new[..4]).len(), 4);
    assert!(Judge::new().score(&Baseline::new(approved[..9].to_vec()), &new).is_err());
}

#[test]
fn p_values_of_healthy_runs_are_uniform() {
    let scored = score(&runs(0, normals(1, 400)), &runs(1000, normals(2, 400)));
    for level in [0.05, 0.2, 0.5] {
        let share = scored.iter().filter(|run| run.p_value <= level).count() as f64 / 400.0;
        assert_near(share, level, 3.0 * (level * (1.0 - level) / 200.0).sqrt());
    }
}

#[test]
fn only_runs_at_the_least_p_value_are_listed_and_none_without_enough_to_go_by() {
    let listed = |judge: Judge, approved: usize| {
        // Two approved runs lie further out than the others, and one new run between those two.
        let values = shares(approved - 2).chain([2.0, 4.0]);
        let baseline = Baseline::new(runs(0, values));
        seeds(&judge.suspects(Some(&baseline), &runs(100, [0.5, 3.0, 1e4])))
    };
    assert_eq!(listed(Judge::new(), 40), [102]);
    assert_eq!(listed(Judge::new(), 9), [0; 0]);
    assert_eq!(listed(Judge::new().deterministic(), 40), [0; 0]);
}

#[test]
fn a_ranking_shows_its_three_oddest_runs_with_their_ranks_as_shares() {
    let verdict = Judge::new().rank("test", runs(0, shares(37).chain([4.0, 2.0, 3.0]))).unwrap();
    assert_eq!(seeds(&verdict.suspects), [37, 39, 38]);
    let p_values = Vec::from_iter(verdict.suspects.iter().map(|suspect| suspect.p_value));
    assert_eq!(p_values, [0.025, 0.05, 0.075]);
}

#[test]
fn the_more_runs_are_made_the_further_out_one_has_to_lie() {
    // Both sides of 100 are exponential with a mean of 1, so a chance 99 times smaller is 4.6 further.
    let sides = shares(100).flat_map(|share| [100.0 - share.ln(), 100.0 + share.ln()]);
    let approved = runs(0, sides);
    let nearest_far = |healthy: usize| {
        let is_near = |&distance: &f64| {
            let new = runs(1000, [100.0 + distance].into_iter().chain(vec![100.0; healthy]));
            far(&score(&approved, &new)).is_empty()
        };
        Vec::from_iter((0..32).map(f64::from)).partition_point(is_near) as f64
    };
    let alone = nearest_far(0);
    assert_near(alone, 250f64.ln(), 2.0);
    assert_near(nearest_far(98) - alone, 6.0, 3.0);
}

#[test]
fn a_heavy_tail_that_the_approved_runs_missed_is_no_fault_but_runs_beyond_a_gap_are() {
    let approved = runs(0, shares(60));
    let tail = shares(300).map(|share| share.powf(-1.0) / 2.0);
    let far_among = |new: Vec<f64>| far(&score(&approved, &runs(1000, new)));
    assert_eq!(far_among(tail.clone().collect()), [0; 0]);
    assert_eq!(far_among([1e6, 2e6].into_iter().chain(tail).collect()), [1001, 1000]);
}

#[test]
fn a_value_never_seen_before_is_far_unless_approved_runs_often_have_one_of_their_own() {
    // Each of the first `quirky` approved runs is the only one with a second agent of some kind.
    let is_far = |quirky: usize, novelty: f64| {
        let run = |seed: usize, last: f64| {
            let agents = |own: usize| [vec![1.0; 1 + usize::from(seed == own && own < quirky)]];
            let (a, b) = (tracked("a", agents(0)), tracked("b", agents(1)));
            let (c, x) = (series("c", [0.0, 0.0, last]), series("x", [seed as f64 % 20.0]));
            record(seed, [a, b, c, x].concat())
        };
        let approved = Vec::from_iter((0..20).map(|seed| run(seed, 0.0)));
        score(&approved, &[run(110, novelty)])[0].is_far
    };
    assert_eq!([0, 1, 2].map(|quirky| is_far(quirky, 0.001)), [true, true, false]);
    assert!(is_far(2, f64::NAN));
}

#[test]
fn a_far_run_becomes_the_clearest_unless_there_is_graver_news() {
    let before = runs(0, normals(1, 40));
    let mut after = runs(0, normals(2, 40));
    after[7] = run(7, &[("x", 1e3)]);
    let verdict = compare(&Judge::new(), &before, &after);
    assert_eq!((verdict.reason, verdict.clearest_run), (Reason::OddRuns, Some(7.into())));
    after[9].end = crate::record::End::Failed("overflow".into());
    assert_eq!(compare(&Judge::new(), &before, &after).clearest_run, Some(9.into()));
}

/// Sixty approved runs of five unrelated metrics, and what is said of a run with these values.
fn named(values: [f64; 5]) -> Vec<String> {
    let run = |seed: usize, values: &[f64]| {
        let metrics = ["a", "b", "c", "d", "e"].into_iter().zip(values);
        let steps = metrics.flat_map(|(name, &value)| series(name, [100.0 + value, 200.0 + value]));
        record(seed, steps.collect())
    };
    // Each metric takes the same values in another order, so all have one law.
    let noise = normals(1, 60);
    let own = |seed: usize| [0, 7, 19, 31, 44].map(|turn| noise[(seed + turn) % 60]);
    let approved = Vec::from_iter((0..60).map(|seed| run(seed, &own(seed))));
    let oddities = &score(&approved, &[run(100, &values)])[0].oddities;
    oddities.iter().map(|oddity| oddity.metric.to_string()).collect()
}

#[test]
fn up_to_three_metrics_that_stand_out_are_named_once_each() {
    assert_eq!(named([0.0, 1e3, 0.5, 1e6, 0.0]), ["d", "b"]);
    assert_eq!(named([1e2, 2e2, 3e2, 4e2, 5e2]), ["e", "d", "c"]);
    // In a mildly odd run, a metric has to be at least half as odd as the oddest.
    assert_eq!(named([0.0, 0.0, 3.5, 0.3, -5.0]), ["e", "c"]);
    assert_eq!(named([0.0, 0.0, 2.2, 0.3, -9.0]), ["e"]);
}

#[test]
fn a_broken_relation_is_told_once_with_the_value_that_it_predicts() {
    // At one point, and in a sweep whose parameter moves both metrics.
    for levels in [1, 3] {
        let run = |seed: usize, prey: f64, off: f64| {
            let prey = prey + 10.0 * (seed % levels) as f64;
            let run = run(seed, &[("prey", prey), ("wolves", 100.0 + 2.0 * prey + off)]);
            at(point(&[("level", seed % levels)]), run)
        };
        let (prey, noise) = (normals(1, 60), normals(2, 60));
        let approved = (0..60).map(|seed| run(seed, 20.0 + prey[seed], noise[seed] / 100.0));
        let scored = score(&Vec::from_iter(approved), &[run(300, 21.0, -3.0)]);
        let [oddity] = &scored[0].oddities[..] else { panic!("{scored:?}") };
        let (given, observed, expected) = match &*oddity.metric {
            "prey" => ("wolves", 21.0, 19.5),
            _ => ("prey", 139.0, 142.0),
        };
        assert!(scored[0].is_far);
        assert_eq!((&oddity.given[..], oddity.observed), (&[given.into()][..], observed));
        assert_near(oddity.expected, expected, 0.02);
    }
}

#[test]
fn an_odd_statistic_is_placed_in_a_window_only_if_that_explains_it() {
    let told = |odd: fn(usize) -> f64| {
        let run = |seed: usize, shift: fn(usize) -> f64| {
            let values = normals(seed as u64, 17).into_iter().enumerate();
            record(seed, series("x", values.map(|(step, noise)| noise + shift(step))))
        };
        let approved = Vec::from_iter((0..60).map(|seed| run(seed, |_| 0.0)));
        score(&approved, &[run(100, odd)])[0].oddities[0].window
    };
    assert_eq!(told(|step| if step == 9 { 1e3 } else { 0.0 }), Window::of(9));

    // Each step's value is ordinary. Only together do they break the balance that all runs keep.
    let run = |seed: usize, first: f64, second: f64| record(seed, series("x", [first, second]));
    let (swing, noise) = (normals(1, 60), normals(2, 60));
    let approved = (0..60).map(|seed| run(seed, swing[seed], noise[seed] / 100.0 - swing[seed]));
    let scored = score(&Vec::from_iter(approved), &[run(100, 1.5, 1.5)]);
    assert_eq!(scored[0].oddities[0].window, Window::WHOLE);
}

#[test]
fn in_a_sweep_a_run_is_set_against_what_is_expected_at_its_own_point() {
    let run = |seed: usize, size: f64, off: f64| {
        at(point(&[("size", size)]), run(seed, &[("x", 100.0 + 50.0 * size * size + off)]))
    };
    let approved = shares(300).zip(normals(1, 300)).enumerate();
    let approved = approved.map(|(seed, (size, noise))| run(seed, size - 0.5, noise / 10.0));
    // The second value would be ordinary in the middle of the sweep.
    let new = [run(1000, 0.4, 1e9), run(1001, 0.4, -6.0), run(1002, 0.4, 0.0)];
    let scored = score(&Vec::from_iter(approved), &new);
    assert_eq!(far(&scored), [1000, 1001]);
    for suspect in &scored[..2] {
        assert_near(suspect.oddities[0].expected, 108.0, 0.1);
    }
}

#[test]
fn a_known_category_at_a_new_step_is_far_out_only_if_many_take_it() {
    // Of `size` agents, `taking` have the rare label at one step.
    let made = |seed: usize, size: usize, taking: usize, at: usize| {
        let label = move |step, agent| if step == at && agent < taking { "rare" } else { "usual" };
        record(
            seed,
            tracked("x", (0..17).map(|step| (0..size).map(move |agent| label(step, agent)))),
        )
    };
    let is_far = |size: usize, taking: usize| {
        let approved =
            (0..60).map(|seed| made(seed, size, usize::from(seed % 3 == 0), 2 + seed % 14));
        let baseline = Baseline::new(approved.collect());
        let suspects = Judge::new().suspects(Some(&baseline), &[made(99, size, taking, 1)]);
        suspects.iter().any(|suspect| suspect.is_far)
    };
    assert_eq!([is_far(1, 1), is_far(100, 1), is_far(100, 50)], [false, false, true]);
}

#[test]
fn a_new_key_is_no_news_among_several_rare_ones_unless_there_is_much_of_it() {
    fn is_far<I: Infolet>(
        key: fn(String) -> I,
        rare_keys: usize,
        runs_each: usize,
        new: usize,
    ) -> bool {
        let made = |seed: usize, label: &str, count: usize| {
            let labels =
                (0..500).map(|agent| key(if agent < count { label } else { "usual" }.to_owned()));
            let mut metrics = tracked("x", [labels]);
            metrics.retain(|metric| !metric.name.ends_with("usual"));
            metrics.extend(series("noise", normals(seed as u64, 5)));
            record(seed, metrics)
        };
        let approved = (0..60).map(|seed| {
            made(
                seed,
                &format!("rare {}", seed / runs_each),
                usize::from(seed < rare_keys * runs_each),
            )
        });
        let baseline = Baseline::new(approved.collect());
        let suspects = Judge::new().suspects(Some(&baseline), &[made(99, "new", new)]);
        suspects.iter().any(|suspect| suspect.is_far)
    }
    let cases = [(2, 15, 1), (2, 15, 400), (1, 15, 1), (2, 16, 1)];
    let labels = cases.map(|(keys, runs, new)| is_far(|label| label, keys, runs, new));
    let entry = |label| std::collections::BTreeMap::from([(label, 1)]);
    let keys = cases.map(|(keys, runs, new)| is_far(entry, keys, runs, new));
    assert_eq!([labels, keys], [[false, true, true, true]; 2]);
}

#[test]
fn the_fields_of_a_rare_event_and_the_values_of_rare_keys_are_still_scored() {
    // Each key is in ten approved runs: the same ten, or two different tens.
    let is_far = |second_from: usize, value: f64| {
        let made = |seed: usize, value: f64| {
            let keys = [("x.a", 0), ("x.b", second_from)].into_iter();
            let own = keys.filter(|&(_, from)| (from..from + 10).contains(&(seed % 60)));
            let mut metrics = Vec::from_iter(own.flat_map(|(name, _)| series(name, [value])));
            metrics.extend(series("noise", normals(seed as u64, 5)));
            record(seed, metrics)
        };
        let baseline = Baseline::new((0..60).map(|seed| made(seed, 1.0)).collect());
        Judge::new()
            .suspects(Some(&baseline), &[made(60, value)])
            .iter()
            .any(|suspect| suspect.is_far)
    };
    assert_eq!([2.0, 1e6, f64::NAN].map(|value| is_far(0, value)), [true; 3]);
    assert_eq!([2.0, 1e6, f64::NAN].map(|value| is_far(10, value)), [false, true, true]);
}

#[test]
fn a_new_label_is_news_if_many_runs_have_it_or_its_own_tracker_has_no_rare_ones() {
    let is_far = |tracker: &str, holders: usize| {
        let made = |seed: usize, name: &str, label: &'static str| {
            let labels = |own| tracked(own, [[if own == name { label } else { "usual" }]]);
            record(
                seed,
                [labels("x"), labels("y"), series("noise", normals(seed as u64, 5))].concat(),
            )
        };
        let approved =
            (0..60).map(|seed| made(seed, "x", ["a", "b"].get(seed / 3).unwrap_or(&"usual")));
        let new = (0..60)
            .map(|run| made(100 + run, tracker, if run < holders { "new" } else { "usual" }));
        let suspects =
            Judge::new().suspects(Some(&Baseline::new(approved.collect())), &Vec::from_iter(new));
        suspects.iter().any(|suspect| suspect.is_far)
    };
    assert_eq!([is_far("x", 8), is_far("x", 9), is_far("y", 1)], [false, true, true]);
}
