//! The numbers beside a signal.

use super::*;
use crate::Tolerance;
use crate::judge::Pairing;
use crate::judge::change::effects::sensitivity;
use crate::verdict::Change;

const BEFORE: [f64; 12] = [12.1, 9.4, 11.3, 10.8, 8.7, 13.2, 10.1, 9.9, 11.7, 12.6, 8.2, 10.4];
const AFTER: [f64; 12] = [14.3, 10.5, 14.2, 12.4, 11.8, 14.6, 12.7, 10.7, 15.1, 14.4, 10.5, 13.1];

/// The means before and after, and the ends of the interval.
#[track_caller]
fn assert_numbers(verdict: &Verdict, expected: [f64; 4]) {
    let Change { before, after, interval, .. } = &verdict.changes[0];
    for (found, expected) in [before, after, &interval.low, &interval.high].iter().zip(expected) {
        assert_near(**found, expected, 1e-5);
    }
}

#[test]
fn the_interval_of_twins_is_scipys_paired_t_interval() {
    let verdict = compare(&Judge::new(), &runs(0, BEFORE), &runs(0, AFTER));
    assert_numbers(&verdict, [10.7, 12.858333, 1.634774, 2.681893]);
    let exact = |count: usize| {
        let [before, after] = [BEFORE, AFTER].map(|side| runs(0, side.into_iter().take(count)));
        compare(&Judge::new().deterministic(), &before, &after)
    };
    // The t interval of two pairs spans zero, so their two shifts bound the median's.
    assert_numbers(&exact(2), [10.75, 12.4, 1.1, 2.2]);
    assert_numbers(&exact(1), [12.1, 14.3, 2.2, 2.2]);
}

#[test]
fn a_pair_is_left_out_of_the_numbers_if_either_run_lacks_the_metric() {
    let (mut before, mut after) = (BEFORE, AFTER);
    (before[0], after[1]) = (f64::NAN, f64::NAN);
    let verdict = compare(&Judge::new().rate(0.01), &runs(0, before), &runs(0, after));
    assert_numbers(&verdict, [10.69, 12.95, 1.664155, 2.855845]);
    assert_eq!(verdict.clearest_run, Some(8.into()));
}

#[test]
fn the_interval_of_two_samples_has_welchs_error_and_the_smaller_samples_freedom() {
    let after = runs(100, AFTER[..8].iter().map(|value| value + 10.0));
    // scipy: t.interval(0.95, 7, shift, hypot(sem(before), sem(after))).
    let verdict = compare(&Judge::new(), &runs(0, BEFORE), &after);
    assert_numbers(&verdict, [10.7, 22.65, 10.240645, 13.659355]);
}

#[test]
fn a_lone_run_is_taken_to_vary_as_the_other_side_does() {
    // scipy: ttest_ind([40], many).confidence_interval().
    let (judge, many, lone) =
        (Judge::new().rate(0.05), runs(0, BEFORE.repeat(2)), runs(100, [40.0]));
    assert_numbers(&compare(&judge, &many, &lone), [10.7, 40.0, 26.111985, 32.488015]);
    assert_numbers(&compare(&judge, &lone, &many), [40.0, 10.7, -32.488015, -26.111985]);
}

#[test]
fn the_clearest_run_is_the_one_that_moved_furthest_with_the_change() {
    let clearest = |before: [f64; 12], first_seed, after: [f64; 12]| {
        let verdict = compare(&Judge::new(), &runs(0, before), &runs(first_seed, after));
        verdict.clearest_run.unwrap().seed.unwrap()
    };
    assert_eq!(clearest(BEFORE, 0, AFTER), 8);
    assert_eq!(clearest(AFTER, 0, BEFORE), 8);
    // With no twins, it is the highest run of a rise and the lowest of a fall.
    assert_eq!(clearest(BEFORE, 100, BEFORE.map(|value| value + 6.0)), 105);
    assert_eq!(clearest(BEFORE, 100, BEFORE.map(|value| value - 6.0)), 110);
}

fn changes(before: Vec<Metric>, after: Vec<Metric>) -> Verdict {
    compare(&Judge::new().deterministic(), &[record(0, before)], &[record(0, after)])
}

#[test]
fn each_changed_metric_is_listed_once_by_the_size_of_its_change_beside_its_own() {
    let before = run(0, &[("2%", 1000.0), ("still", 5.0), ("50%", 0.02), ("10%", 30.0)]);
    let after = run(0, &[("2%", 1020.0), ("still", 5.0), ("50%", 0.01), ("10%", 27.0)]);
    let verdict = changes(before.metrics, after.metrics);
    let listed = Vec::from_iter(verdict.changes.iter().map(|change| &*change.metric));
    assert_eq!(listed, ["50%", "10%", "2%"]);
    // Every window and most statistics moved alike, and the plainest speaks for them.
    for change in &verdict.changes {
        assert_eq!((change.statistic, change.window), (Statistic::Mean, Window::WHOLE));
    }
}

#[test]
fn a_change_is_shown_where_it_is_largest_and_dated_from_where_it_starts() {
    let after = (0..=64).map(|step| match step {
        0..=1 => 10.0,
        5..=16 => 7.0,
        _ => 9.5,
    });
    let verdict = changes(series("x", [10.0; 65]), series("x", after));
    let change = &verdict.changes[0];
    assert_eq!((change.statistic, change.window), (Statistic::Mean, Window::of(5)));
    assert_eq!((change.before, change.after), (10.0, 7.0));
    assert_eq!(verdict.first_seen, Some(Window::of(2)));
}

#[test]
fn another_statistic_is_shown_only_if_it_moved_far_more_than_the_mean() {
    let shown = |after: [f64; 3]| {
        let verdict = changes(tracked("x", [[90.0, 100.0, 110.0]]), tracked("x", [after]));
        verdict.changes[0].statistic
    };
    assert_eq!(shown([80.0, 100.0, 111.0]), Statistic::Mean);
    assert_eq!(shown([80.0, 108.5, 111.0]), Statistic::Min);
}

#[test]
fn the_stated_shift_is_where_a_t_test_has_a_power_of_four_in_five() {
    // In standard deviations of the differences, from scipy's noncentral t.
    for (pairs, level, effect) in [(30, 0.001, 0.83261), (60, 0.05, 0.36770)] {
        let reach = 3.0 * (1.0 - 1.0 / pairs as f64).sqrt();
        let before = runs(0, vec![-50.0; pairs]);
        let after = runs(0, [-50.0 + reach, -50.0 - reach].repeat(pairs / 2));
        let stated = |judge: Judge| {
            sensitivity(&judge, &Pairing::new(&before, &after), level, &Default::default())
        };
        let plain = stated(Judge::new());
        assert_eq!((plain.len(), &*plain[0].metric, plain[0].size), (1, "x", 50.0));
        assert_near(plain[0].shift / 3.0 / effect, 1.0, 0.015);
        let tolerant = stated(Judge::new().tolerance("x", Tolerance::Relative(0.1)));
        assert_near(tolerant[0].shift, plain[0].shift + 5.0, 1e-9);
    }
}

#[test]
fn a_shift_of_the_stated_size_is_caught_four_times_in_five() {
    let side = |seed: u64, shift: f64| {
        let noise = normals(seed, 20 * 4);
        let run = |(seed, own): (usize, &[f64])| {
            run(seed, &[("x", own[0] + shift), ("a", own[1]), ("b", own[2]), ("c", own[3])])
        };
        Vec::from_iter(noise.chunks(4).enumerate().map(run))
    };
    let look = |trial: u64, shift: f64| {
        let (before, after) = (side(2 * trial, 0.0), side(2 * trial + 1, shift));
        Judge::new().rate(0.05).glance(&Pairing::new(&before, &after), None)
    };
    let stated: Vec<f64> =
        (0..12).filter_map(|trial| Some(look(trial, 0.0).sensitivity.first()?.shift)).collect();
    let shift = stated.iter().sum::<f64>() / stated.len() as f64;
    let caught =
        |shift| (0..30).filter(|&trial| look(trial, shift).reason.points_to_fault()).count();
    assert!(caught(shift) >= 24);
    assert!(caught(shift / 2.0) < 24);
}

#[test]
fn no_shift_is_promised_for_a_metric_that_too_few_runs_have() {
    for (first_seed, having, is_promised) in
        [(0, 1, false), (0, 10, false), (0, 11, true), (100, 6, false), (100, 7, true)]
    {
        let side = |first_seed: usize, noise: Vec<f64>| {
            let run = |(index, noise): (usize, f64)| {
                let values = [("x", noise), ("rare", noise)];
                run(first_seed + index, &values[..1 + usize::from(index < having)])
            };
            Vec::from_iter(noise.into_iter().enumerate().map(run))
        };
        let (before, after) = (side(0, normals(1, 30)), side(first_seed, normals(2, 30)));
        let promised =
            sensitivity(&Judge::new(), &Pairing::new(&before, &after), 1e-4, &Default::default());
        assert_eq!(promised.len(), 1 + usize::from(is_promised), "{having} runs");
    }
}
