//! What a tolerance forgives, and what it does not.

use super::*;
use crate::Tolerance;
use crate::judge::Pairing;
use crate::verdict::Reason;

fn reason(tolerance: Tolerance, before: &[RunRecord], after: &[RunRecord]) -> Reason {
    let judge = Judge::new().rate(0.01).tolerance("x", tolerance);
    judge.glance(&Pairing::new(before, after), None).reason
}

#[test]
fn only_the_part_of_a_shift_beyond_the_tolerance_counts() {
    // Few pairs, many pairs, and two samples of different sizes. The noise has a spread of 1.
    for (first_seed, approved, new) in [(0, 40, 40), (0, 120, 120), (1000, 50, 30)] {
        let centred = |seed, count, centre: f64| {
            let noise = normals(seed, count);
            let mean = noise.iter().sum::<f64>() / count as f64;
            noise.into_iter().map(move |noise| centre + noise - mean)
        };
        let before = runs(0, centred(1, approved, 100.0));
        for (shift, expected) in
            [(4.0, Reason::SameBehaviour), (5.1, Reason::SameBehaviour), (7.0, Reason::Changed)]
        {
            for (tolerance, sign) in
                [(Tolerance::Absolute(5.0), 1.0), (Tolerance::Relative(0.052), -1.0)]
            {
                let after = runs(first_seed, centred(2, new, 100.0 + sign * shift));
                let found = reason(tolerance, &before, &after);
                assert_eq!(found, expected, "{new} runs moved by {shift} under {tolerance:?}");
            }
        }
    }
}

#[test]
fn runs_that_lack_a_metric_do_not_widen_its_tolerance() {
    let side = |seed: u64, shift: f64| {
        let run = |(index, noise): (usize, f64)| {
            let values = [("always", noise), ("x", noise / 10.0 + shift)];
            run(index, &values[..1 + usize::from(index.is_multiple_of(3))])
        };
        Vec::from_iter(normals(seed, 60).into_iter().enumerate().map(run))
    };
    let reason = |shift| reason(Tolerance::Absolute(1.0), &side(1, 0.0), &side(2, shift));
    assert_eq!(reason(0.9), Reason::SameBehaviour);
    assert_eq!(reason(2.0), Reason::Changed);
}

/// Twelve runs whose agents have these values.
fn populations<I: Infolet + Clone>(groups: &[(I, usize)]) -> Vec<RunRecord> {
    let agents = || groups.iter().flat_map(|(value, count)| vec![value.clone(); *count]);
    (0..12).map(|seed| record(seed, tracked("x", [agents()]))).collect()
}

#[test]
fn only_a_relative_tolerance_covers_the_number_of_values() {
    let (before, after) = (populations(&[(1.0, 20)]), populations(&[(1.0, 21)]));
    assert_eq!(reason(Tolerance::Absolute(5.0), &before, &after), Reason::Changed);
    assert_eq!(reason(Tolerance::Relative(0.1), &before, &after), Reason::SameBehaviour);
    assert_eq!(reason(Tolerance::Relative(0.01), &before, &after), Reason::Changed);
}

#[test]
fn no_tolerance_covers_more_nans() {
    let before = populations(&[(1.0, 10), (f64::NAN, 10)]);
    let after = populations(&[(1.0, 9), (f64::NAN, 11)]);
    for tolerance in [Tolerance::Absolute(5.0), Tolerance::Relative(0.5)] {
        assert_eq!(reason(tolerance, &before, &after), Reason::Changed);
    }
}

#[test]
fn a_tolerance_on_categories_is_about_their_shares() {
    let before = populations(&[("ill", 10), ("well", 10)]);
    let after = populations(&[("ill", 11), ("well", 9)]);
    assert_eq!(reason(Tolerance::Absolute(0.06), &before, &after), Reason::SameBehaviour);
    assert_eq!(reason(Tolerance::Absolute(0.04), &before, &after), Reason::Changed);
}

#[test]
fn a_shift_of_just_the_tolerance_is_forgiven_however_the_runs_vary() {
    // Most pairs rise by more than the mean, which ranks would see.
    let before = runs(0, (1..=16).map(|run| f64::from(100 * run)));
    let after = runs(0, (1..=16).map(|run| f64::from(100 * run + if run < 16 { 2 } else { -14 })));
    assert_eq!(reason(Tolerance::Absolute(1.0), &before, &after), Reason::SameBehaviour);
}

#[test]
fn a_tolerance_never_turns_an_unchanged_model_with_tied_values_red() {
    for (first_seed, count) in [(0, 60), (0, 120), (1000, 60)] {
        let is_red = |trial: &u64| {
            let mut stream = stream(*trial);
            let sides = [2, 6][*trial as usize % 2];
            let mut rolls = |first| runs(first, (0..count).map(|_| stream.below(sides) as f64));
            let (before, after) = (rolls(0), rolls(first_seed));
            reason(Tolerance::Absolute(0.01), &before, &after) == Reason::Changed
        };
        // At the rate of 1%, five or more have a chance of 0.3%.
        let reds = (0..100).filter(is_red).count();
        assert!(reds < 5, "{reds} of 100 were red, with {count} runs from seed {first_seed}");
    }
}

#[test]
fn identical_twins_count_towards_the_mean_that_is_tolerated() {
    let before = runs(0, (0..60).map(f64::from));
    let third_raised_by =
        |rise: f64| runs(0, (0..60).map(|run| f64::from(run) + if run < 20 { rise } else { 0.0 }));
    let reason = |rise| reason(Tolerance::Absolute(2.0), &before, &third_raised_by(rise));
    assert_eq!([5.0, -5.0].map(reason), [Reason::SameBehaviour; 2]);
    assert_eq!([30.0, -30.0].map(reason), [Reason::Unproved; 2]);
}

#[test]
fn a_relative_tolerance_is_a_share_of_the_approved_size() {
    let before = runs(0, shares(60).map(|share| 1.0 + share));
    let after = runs(0, shares(60).map(|share| if share < 0.99 { 2.0 + share } else { 1e9 }));
    assert_eq!(reason(Tolerance::Relative(0.03), &before, &after), Reason::Changed);
}

#[test]
fn in_a_sweep_a_relative_tolerance_follows_the_size_at_each_point() {
    let side = |factors: [f64; 3]| {
        let run = |(seed, noise): (usize, f64)| {
            let size = [10.0, 1000.0, 1e5][seed % 3];
            let value = size * (1.0 + 0.05 * noise) * factors[seed % 3];
            at(point(&[("size", size)]), run(seed, &[("x", value)]))
        };
        Vec::from_iter(normals(1, 72).into_iter().enumerate().map(run))
    };
    let reason = |factors| reason(Tolerance::Relative(0.02), &side([1.0; 3]), &side(factors));
    assert_eq!(reason([1.015; 3]), Reason::SameBehaviour);
    assert_eq!([[1.1, 1.0, 1.0], [1.0, 0.9, 1.0]].map(reason), [Reason::Unproved; 2]);
    assert_eq!([[1.5, 1.0, 1.0], [1.0, 0.5, 1.0]].map(reason), [Reason::Changed; 2]);
}

#[test]
fn a_relative_tolerance_on_a_category_covers_its_count() {
    let before = populations(&[("ill", 20), ("well", 20)]);
    let reason = |size| {
        reason(Tolerance::Relative(0.1), &before, &populations(&[("ill", size), ("well", size)]))
    };
    assert_eq!([21, 23].map(reason), [Reason::SameBehaviour, Reason::Changed]);
}

#[test]
fn an_absolute_tolerance_on_a_category_is_a_share_of_its_population() {
    let before = populations(&[("ill", 10), ("well", 30)]);
    let new = |count| populations(&[("dead", count), ("ill", 10), ("well", 30 - count)]);
    let judge = Judge::new().tolerance("x", Tolerance::Absolute(0.06));
    for judge in [judge.clone(), judge.deterministic()] {
        let reason = |count| judge.glance(&Pairing::new(&before, &new(count)), None).reason;
        assert_eq!([2, 3].map(|count| reason(count).points_to_fault()), [false, true]);
    }
}

#[test]
fn a_tolerated_run_length_covers_a_window_that_it_reaches_into() {
    let lasting = |steps: usize| {
        let run = |seed| RunRecord {
            steps: steps as u64,
            ..record(seed, series("x", vec![seed as f64; steps + 1]))
        };
        Vec::from_iter((0..20).map(run))
    };
    let judge = Judge::new().tolerance("run length", Tolerance::Relative(0.2));
    let reason = |steps| compare(&judge, &lasting(16), &lasting(steps)).reason;
    assert_eq!([17, 20].map(reason), [Reason::SameBehaviour, Reason::Changed]);
    let raised = runs(0, (1..=20).map(f64::from));
    assert_eq!(compare(&judge, &runs(0, (0..20).map(f64::from)), &raised).reason, Reason::Unproved);
}

#[test]
fn under_a_tolerance_the_numbers_of_a_red_are_of_all_runs() {
    let before = runs(0, (0..60).map(f64::from));
    let after = runs(0, (0..60).map(|run| f64::from(run + if run < 40 { 30 } else { 0 })));
    let verdict = compare(&Judge::new().tolerance("x", Tolerance::Absolute(1.0)), &before, &after);
    assert_near(verdict.changes[0].after - verdict.changes[0].before, 20.0, 1e-9);
    assert_eq!(
        verdict.notes,
        ["40 of 60 runs differ from their twins, and the rest are identical"]
    );
}

#[test]
fn at_one_point_a_tolerance_is_the_same_for_every_run() {
    // A quarter of the runs are large and still, and the rest move by less than 2% of the mean.
    let side = |rise: f64| {
        runs(0, (0..60).map(|run| if run < 15 { 1000.0 } else { f64::from(run) + rise }))
    };
    let reason = |rise| reason(Tolerance::Relative(0.02), &side(0.0), &side(rise));
    assert_eq!([7.0, 15.0].map(reason), [Reason::SameBehaviour, Reason::Unproved]);
}

#[test]
fn an_exact_tolerance_is_a_share_of_the_approved_run() {
    let judge = Judge::new().deterministic().tolerance("x", Tolerance::Relative(0.1));
    let (before, after) = (populations(&[("ill", 100)]), populations(&[("ill", 111)]));
    assert_eq!(judge.glance(&Pairing::new(&before, &after), None).reason, Reason::Changed);
}
