//! Which signal a comparison gives.

use super::*;
use crate::check::{CheckKind, Demand, Tally};
use crate::judge::{Comparison, Pairing};
use crate::record::End;
use crate::verdict::{Reason, Signal};

/// Twins of which the first `moved` rise by 100, and the rest are identical.
/// Of the 2^moved ways to flip them, two are as extreme, which gives the exact p-value.
fn rising(moved: usize, pairs: usize) -> [Vec<RunRecord>; 2] {
    let value = |pair: usize| pair as f64;
    let risen = |pair: usize| value(pair) + if pair < moved { 100.0 } else { 0.0 };
    [runs(0, (0..pairs).map(value)), runs(0, (0..pairs).map(risen))]
}

fn look(judge: &Judge, [before, after]: &[Vec<RunRecord>; 2], look: Option<f64>) -> Comparison {
    judge.glance(&Pairing::new(before, after), look)
}

fn reason(judge: &Judge, sides: &[Vec<RunRecord>; 2]) -> Reason {
    look(judge, sides, None).reason
}

#[test]
fn red_starts_at_the_budget_and_amber_at_three_times_that() {
    use Reason::*;
    for (rate, parts, moved, expected) in [
        (0.001, 1, 11, Changed),
        (0.001, 1, 10, Suggestive),
        (0.001, 1, 9, SameBehaviour),
        (0.05, 1, 6, Changed),
        (0.05, 1, 4, Suggestive),
        (0.05, 1, 3, SameBehaviour),
        // Comparisons that share the budget each get a part of both levels.
        (0.001, 2, 12, Changed),
        (0.001, 2, 11, Suggestive),
        (0.001, 2, 10, SameBehaviour),
    ] {
        let (judge, [before, after]) = (Judge::new().rate(rate), rising(moved, moved));
        let budget = judge.budget().take(1.0 / parts as f64);
        let last = Look::Last(budget.amber_level());
        let comparison = judge.look(&Pairing::new(&before, &after), budget, last);
        assert_eq!(comparison.reason, expected, "{moved} pairs at {rate} in {parts} parts");
        let exact = 2.0 / 2f64.powi(moved as i32);
        assert_near(comparison.p_value.unwrap(), exact * parts as f64, 1e-12);
    }
}

#[test]
fn an_early_look_is_red_or_nothing_within_its_share() {
    let early = |moved| look(&Judge::new(), &rising(moved, moved), Some(0.25));
    assert_eq!(early(12).reason, Reason::SameBehaviour);
    assert_eq!(early(13).reason, Reason::Changed);
    assert_near(early(13).p_value.unwrap(), 4.0 / 4096.0, 5e-5);
    // Too many flips to list, so enough of them have to be drawn.
    assert_eq!(early(30).reason, Reason::Changed);
}

#[test]
fn a_few_changed_runs_among_identical_ones_are_amber() {
    for (moved, pairs) in [(1, 60), (5, 12), (6, 12), (7, 11), (7, 14), (7, 15)] {
        let reason = reason(&Judge::new(), &rising(moved, pairs));
        assert_eq!(reason, Reason::FewDiffer, "{moved} of {pairs}");
    }
}

#[test]
fn numbers_that_leave_out_identical_twins_say_so() {
    let verdict = |moved| {
        let [before, after] = rising(moved, 60);
        compare(&Judge::new(), &before, &after)
    };
    let note = "40 of 60 runs differ from their twins, and the rest are identical; the numbers are of those that differ";
    assert_eq!((verdict(40).reason, verdict(40).notes), (Reason::Changed, vec![note.to_owned()]));
    assert!(verdict(60).notes.is_empty());
    // Two signs are as likely as not to agree.
    assert!(verdict(2).changes.iter().map(|change| change.p_value).eq([0.5]));
}

#[test]
fn many_runs_that_differ_both_ways_are_left_to_the_test() {
    let swapped = |moved: usize, pairs: usize| {
        let other = |pair: usize| if pair < moved { pair ^ 1 } else { pair } as f64;
        [runs(0, (0..pairs).map(|pair| pair as f64)), runs(0, (0..pairs).map(other))]
    };
    for (moved, pairs, expected) in [
        (14, 60, Reason::FewDiffer),
        (16, 60, Reason::SameBehaviour),
        (12, 25, Reason::FewDiffer),
        (12, 24, Reason::SameBehaviour),
        (10, 20, Reason::FewDiffer),
    ] {
        assert_eq!(reason(&Judge::new(), &swapped(moved, pairs)), expected, "{moved} of {pairs}");
    }
    let [before, _] = swapped(0, 40);
    let unpaired = [before, runs(100, [3.5, 20.5, 36.5])];
    assert_eq!(reason(&Judge::new(), &unpaired), Reason::SameBehaviour);
}

#[test]
fn twins_may_be_identical_by_chance_where_unrelated_runs_are() {
    // The first `alike + 1` runs have one outcome, and the last `moved` change theirs.
    let sides = |alike: usize, moved: usize, pairs: usize| {
        let value = |pair: usize| pair.max(alike) as f64;
        let risen = |pair: usize| value(pair) + if pair + moved < pairs { 0.0 } else { 50.0 };
        [runs(0, (0..pairs).map(value)), runs(0, (0..pairs).map(risen))]
    };
    assert_eq!(reason(&Judge::new(), &sides(9, 2, 40)), Reason::FewDiffer);
    // A moved stream would seldom give both twins an uncommon outcome.
    assert_eq!(reason(&Judge::new(), &sides(30, 2, 40)), Reason::FewDiffer);
    assert_eq!(reason(&Judge::new(), &sides(38, 2, 40)), Reason::SameBehaviour);
    assert_eq!(reason(&Judge::new(), &sides(1, 6, 12)), Reason::SameBehaviour);
}

/// The reason when the first of 30 runs have their agents' values moved by these amounts.
fn nudged(agents: &[f64], shifts: &[f64]) -> Reason {
    let run = |seed: usize, shift: f64| {
        let values = agents.iter().map(|value| value + seed as f64 + shift);
        record(seed, tracked("x", [values]))
    };
    let before = (0..30).map(|seed| run(seed, 0.0)).collect();
    let after = (0..30).map(|seed| run(seed, *shifts.get(seed).unwrap_or(&0.0))).collect();
    reason(&Judge::new(), &[before, after])
}

#[test]
fn a_change_under_two_percent_of_the_spread_is_put_down_to_magnified_rounding() {
    let spread_of_ten = [990.0, 1000.0, 1010.0, 990.0, 1010.0];
    assert_eq!(nudged(&spread_of_ten, &[0.15]), Reason::SameBehaviour);
    assert_eq!(nudged(&spread_of_ten, &[0.25]), Reason::FewDiffer);
    assert_eq!(nudged(&spread_of_ten, &[-0.25]), Reason::FewDiffer);
    // With no spread, the size stands in.
    assert_eq!(nudged(&[1000.0, 1000.0], &[15.0]), Reason::SameBehaviour);
    assert_eq!(nudged(&[1000.0, 1000.0], &[25.0]), Reason::FewDiffer);
    // Most of the runs that differ have to do so by more.
    assert_eq!(nudged(&spread_of_ten, &[1.0, 1.0, 1.0, 0.01, 0.01]), Reason::FewDiffer);
    assert_eq!(nudged(&spread_of_ten, &[1.0, 1.0, 0.01, 0.01]), Reason::SameBehaviour);
}

#[test]
fn one_agent_more_is_never_rounding() {
    let run = |seed: usize, middling: usize| {
        let values = [-100.0, 100.0].repeat(50).into_iter().chain(vec![0.0; middling]);
        record(seed, tracked("x", [values.map(|value| value + seed as f64)]))
    };
    let before: Vec<_> = (0..12).map(|seed| run(seed, 0)).collect();
    let after = (0..12).map(|seed| run(seed, usize::from(seed == 3))).collect();
    assert_eq!(reason(&Judge::new(), &[before, after]), Reason::FewDiffer);
}

#[test]
fn runs_that_grow_less_alike_are_a_change_of_scatter() {
    // Evenly spread within 1 of the centre, and then within 9: the mean distances are 0.5 and 4.5.
    let spread = |reach: f64| shares(40).map(move |share| 50.0 + reach * (2.0 * share - 1.0));
    for first_seed in [0, 100] {
        let verdict = compare(&Judge::new(), &runs(0, spread(1.0)), &runs(first_seed, spread(9.0)));
        let change = &verdict.changes[0];
        assert_eq!((verdict.reason, change.statistic), (Reason::Changed, Statistic::Mean));
        assert!(change.is_scatter);
        assert_near(change.before, 0.5, 1e-6);
        assert_near(change.after, 4.5, 1e-6);
    }
}

#[test]
fn opposite_faults_in_the_corners_of_a_sweep_do_not_cancel() {
    let side = |seed: u64, twist: f64| {
        let mut stream = stream(seed);
        let run = |index: usize| {
            let [a, b] = [index / 16, index % 16].map(|level| level as f64 / 7.5 - 1.0);
            // The start is left alone, and the parameters' own effect hides the fault's scatter.
            let value = 20.0 * a + stream.normal() + twist * a * b;
            at(point(&[("a", a), ("b", b)]), record(index, series("x", [0.0, value])))
        };
        Vec::from_iter((0..256).map(run))
    };
    let comparison = look(&Judge::new().rate(0.01), &[side(1, 0.0), side(2, 3.0)], None);
    // Beside the whole sweep's range it is too small to prove, with one run at each point.
    assert_eq!(comparison.reason, Reason::Unproved);
    let change = &comparison.changes[0];
    assert_eq!((change.statistic, change.window), (Statistic::Mean, Window::WHOLE));
}

#[test]
fn an_ignored_metric_is_the_only_one_left_out() {
    let side = |shift| Vec::from_iter((0..12).map(|seed| run(seed, &[("a", shift), ("b", 1.0)])));
    let ignoring = |name: &str| Judge { ignored: vec![name.to_owned()], ..Judge::new() };
    assert_eq!(reason(&ignoring("a"), &[side(0.0), side(1.0)]), Reason::SameBehaviour);
    assert_eq!(reason(&ignoring("b"), &[side(0.0), side(1.0)]), Reason::Changed);
}

#[test]
fn crashes_are_the_news_when_they_leave_too_few_runs_to_compare() {
    let [before, mut after] = rising(0, 12);
    after[2..].iter_mut().for_each(|run| run.end = End::Failed("overflow".into()));
    let verdict = compare(&Judge::new(), &before, &after);
    assert_eq!((verdict.reason, verdict.crashes.len()), (Reason::Crashed, 10));
    assert!(Judge::new().compare("test", &Baseline::new(before), after[..2].to_vec()).is_err());
}

#[test]
fn a_green_states_the_rarest_failure_that_it_would_have_met() {
    // The inverse of scipy's one-sided 95% Clopper-Pearson bound is 2.2, 20.5 and 100.6.
    for (count, one_in) in [(4, None), (5, Some(2)), (60, Some(20)), (300, Some(100))] {
        let mut verdict = Verdict::of_runs("test", 0.001, vec![RunRecord::default(); count]);
        verdict.note_confidence();
        assert_eq!(verdict.signal, Signal::Green);
        let note = |one_in| {
            format!("a failure in 1 run of {one_in} would have been caught, with 95% confidence")
        };
        assert_eq!(verdict.notes, Vec::from_iter(one_in.map(note)));
    }
}

#[test]
fn a_broken_fact_counts_only_the_runs_that_broke_it() {
    let first = r#"{"check": "fact", "kind": "fact", "step": 1, "observed": "", "expected": ""}"#;
    let run = |violations: u64| RunRecord {
        checks: vec![Tally {
            check: "fact".into(),
            kind: CheckKind::Fact,
            demand: Demand::EveryRun,
            checked: 9,
            violations,
            first: (violations > 0).then(|| serde_json::from_str(first).unwrap()),
            margins: [0.0; 2],
        }],
        ..RunRecord::default()
    };
    let verdict = Verdict::of_runs("test", 0.001, [0, 2, 0, 3].map(run).to_vec());
    assert_eq!((verdict.broken[0].runs, verdict.broken[0].violations), (2, 5));
}

#[test]
fn runs_without_twins_are_paired_at_their_own_point_and_none_twice() {
    let sweep = |ids: [(usize, u64); 4]| {
        ids.map(|(seed, size)| at(point(&[("size", size)]), run(seed, &[("x", 0.0)])))
    };
    let before = sweep([(0, 1), (1, 1), (2, 2), (3, 2)]);
    let after = sweep([(8, 2), (9, 1), (0, 1), (7, 3)]);
    let pairing = Pairing::new(&before, &after);
    let seeds = |runs: &[&RunRecord]| Vec::from_iter(runs.iter().filter_map(|run| run.id.seed));
    assert_eq!([seeds(&pairing.before), seeds(&pairing.after)], [[0, 2, 1], [0, 8, 9]]);
}

#[test]
fn approving_a_run_covers_that_run_with_that_result_alone() {
    let [before, after] = rising(1, 12);
    let reason = |approved: RunRecord| {
        let mut baseline = Baseline::new(before.clone());
        baseline.approve(approved);
        Judge::new().glance(&Pairing::with(&baseline, &after), None).reason
    };
    assert_eq!(reason(run(0, &[("x", 100.0)])), Reason::Identical);
    assert_eq!(reason(run(0, &[("x", 99.0)])), Reason::FewDiffer);
    assert_eq!(reason(run(50, &[("x", 100.0)])), Reason::FewDiffer);
}

#[test]
fn a_green_says_so_if_at_least_half_of_its_twins_are_identical() {
    let notes = |moved: u32| {
        let shift = |run: u32| if run < moved { [1.0, -1.0][run as usize % 2] } else { 0.0 };
        let after = runs(0, (0..60).map(|run| f64::from(run) + shift(run)));
        compare(&Judge::new(), &runs(0, (0..60).map(f64::from)), &after).notes.len()
    };
    assert_eq!([30, 32].map(notes), [1, 0]);
}
