//! Twins that read the same draws out of step.

use super::*;
use crate::judge::Pairing;
use crate::judge::change::lag::{Gap, Parting};
use crate::judge::change::twins::Twins;
use crate::verdict::Reason;

/// Whether an agent lives, at each of 60 steps. It dies with this chance, after so many unused draws.
fn lives(first_seed: usize, chance: f64, unused: usize, is_sweep: bool) -> Vec<RunRecord> {
    let run = |seed: usize| {
        let mut stream = stream(seed as u64);
        (0..unused).for_each(|_| _ = stream.bits());
        let (mut is_alive, level) = (true, if is_sweep { seed } else { 0 });
        let alive = (0..60).map(|_| {
            is_alive &= !stream.chance(chance);
            level as f64 + f64::from(is_alive)
        });
        at(point(&[("level", level)]), record(seed, series("x", alive)))
    };
    (first_seed..first_seed + 60).map(run).collect()
}

#[test]
fn one_more_draw_is_seldom_a_change_and_a_higher_chance_still_is() {
    for is_sweep in [false, true] {
        let failures = |chance: f64, unused: usize| {
            let fails = |trial: &usize| {
                let before = lives(100 * trial, 0.05, 0, is_sweep);
                let after = lives(100 * trial, chance, unused, is_sweep);
                let look = Judge::new().glance(&Pairing::new(&before, &after), None);
                look.reason.points_to_fault()
            };
            (0..20).filter(fails).count()
        };
        // Judged by their pairs alone, nearly all the lagged ones fail.
        let counts = [failures(0.05, 1), failures(0.1, 0), failures(0.2, 1)];
        assert!(counts[0] <= 1 && counts[1] >= 19 && counts[2] == 20, "{counts:?}");
    }
}

/// Pairs whose approved values are 7, 17, 27 and 37 times `scale`, beside one that lacks a value.
fn pairs(shifts: [f64; 4], scale: f64) -> Vec<Twins> {
    let twins = |(index, shift): (i32, f64)| {
        let before = f64::from(10 * index + 7);
        Twins {
            values: [before * scale, (before + shift) * scale],
            shift: shift * scale,
            slack: 0.0,
        }
    };
    let lacking = Twins { values: [1.0, f64::NAN], shift: 0.0, slack: 0.0 };
    [lacking].into_iter().chain((0..).zip(shifts).map(twins)).collect()
}

fn least_shift(
    mut parting: Parting,
    earlier: &[Twins],
    statistics: [Statistic; 2],
    now: &[Twins],
) -> f64 {
    parting.note(&Gap::of(earlier).unwrap(), statistics[0]);
    parting.least_shift(&Gap::of(now).unwrap(), statistics[1])
}

#[test]
fn a_shift_must_pass_two_and_a_half_errors_of_twins_as_loose_as_before() {
    // These differences have a deviation of 4.6188, and the two sides of 12.9099 and 11.6046.
    let (noisy, means) = ([4.0, -4.0, 4.0, -4.0], [Statistic::Mean; 2]);
    let (looseness, unrelated) = (4.6188 / 12.9099f64.hypot(11.6046), 12.9099 * 2f64.sqrt());
    for scale in [1.0, 1e300, 1e-300] {
        let found = least_shift(
            Parting::new(false, false),
            &pairs(noisy, 1.0),
            means,
            &pairs([1.0; 4], scale),
        );
        assert_near(found / scale, 2.5 * looseness * unrelated / 2.0, 1e-3);
    }
    let mut parting = Parting::new(false, false);
    assert!(!parting.explains(&pairs([1.0; 4], 1.0), Statistic::Mean));
    parting.note(&Gap::of(&pairs(noisy, 1.0)).unwrap(), Statistic::Count);
    let explained = [[-6.0; 4], [6.1; 4], [20.0, -20.0, 20.0, -19.0], [2.0, -1.0, 2.0, -1.0]]
        .map(|shifts| parting.explains(&pairs(shifts, 1.0), Statistic::Mean));
    assert_eq!(explained, [true, false, false, true]);
}

#[test]
fn in_a_sweep_only_one_sided_shifts_are_held_to_the_earlier_noise_of_their_unit() {
    use Statistic::{Count, Max, Mean, Missing, Trend};
    let least = |is_category, statistics, shifts| {
        let earlier = pairs([4.0, -4.0, 4.0, -4.0], 1.0);
        least_shift(Parting::new(true, is_category), &earlier, statistics, &pairs(shifts, 100.0))
    };
    let mostly_up = [1.0, 1.0, 1.0, -1.0];
    for (is_category, statistics) in [(false, [Max, Mean]), (true, [Trend, Count])] {
        assert_near(least(is_category, statistics, mostly_up), 2.5 * 4.6188 / 2.0, 1e-3);
    }
    let unlike = [(false, [Count, Mean]), (false, [Missing, Count]), (true, [Trend, Mean])];
    assert_eq!(unlike.map(|(is_category, both)| least(is_category, both, mostly_up)), [0.0; 3]);
    let is_held = |shifts| least(false, [Mean; 2], shifts) > 0.0;
    let shifts = [
        [1.0, 1.0, -1.0, 0.0],
        [-1.0, -1.0, 1.0, 0.0],
        [-1.0, -1.0, -1.0, 1.0],
        [1.0, 0.0, 0.0, 0.0],
    ];
    assert_eq!(shifts.map(is_held), [false, false, true, true]);
}

#[test]
fn a_green_promises_no_shift_that_lag_would_hide() {
    let [before, after] = [0, 1].map(|unused| lives(0, 0.05, unused, false));
    let promised = compare(&Judge::new(), &before, &after).sensitivity[0].shift;
    let means = |runs: &[RunRecord]| {
        Vec::from_iter(runs.iter().flat_map(|run| run.get("x", Statistic::Mean)))
    };
    let spread = crate::stats::describe::standard_deviation(&means(&before));
    assert!((0.2 * spread..0.8 * spread).contains(&promised), "{promised} of {spread}");
}

#[test]
fn lagged_colonies_that_may_die_out_stay_alike_over_many_runs() {
    let colonies = |unused: usize| {
        let run = |seed: usize| {
            let mut stream = stream(seed as u64);
            (0..unused).for_each(|_| _ = stream.bits());
            let grow = |&size: &usize| (size > 0).then(|| (0..size).map(|_| stream.below(4)).sum());
            let sizes = std::iter::successors(Some(1), grow).take(6);
            record(seed, series("x", sizes.map(|size| size as f64)))
        };
        Vec::from_iter((0..2000).map(run))
    };
    let [before, after] = [0, 1].map(colonies);
    let look = Judge::new().glance(&Pairing::new(&before, &after), Some(1.0));
    assert_eq!(look.reason, Reason::SameBehaviour);
}

#[test]
fn a_twin_that_lacks_a_value_takes_the_median() {
    let twins = |values: [f64; 2]| Twins { values, shift: 0.0, slack: 6.0 };
    let mut pairs =
        [[1.0, 1.0], [f64::NAN, 9.0], [3.0, f64::NAN], [4.0, 4.0], [f64::NAN; 2]].map(twins);
    Twins::fill(&mut pairs);
    assert_eq!(pairs.map(|pair| pair.shift), [0.0, 5.5, 0.5, 0.0, 0.0]);
    assert_eq!(pairs.map(|pair| pair.slack), [6.0, 3.0, 3.0, 6.0, 6.0]);
}

#[test]
fn in_a_sweep_runs_that_lack_a_metric_do_not_drown_a_shift_in_the_rest() {
    let side = |stream_seed: u64, shift: f64| {
        let mut stream = stream(stream_seed);
        let run = |seed: usize| {
            let x = 1000.0 * seed as f64 + shift + stream.normal();
            let mut metrics = series("always", [stream.normal()]);
            metrics.extend(if stream.chance(0.7) { series("x", [x]) } else { Vec::new() });
            at(point(&[("level", seed)]), record(seed, metrics))
        };
        Vec::from_iter((0..200).map(run))
    };
    let [before, after] = [side(1, 0.0), side(2, 1.5)];
    let look = Judge::new().glance(&Pairing::new(&before, &after), None);
    assert_eq!(look.reason, Reason::Unproved);
}
