//! Parameters as coordinates, the corners of a sweep, and the approved range.

use std::collections::BTreeSet;

use serde_json::Value;

use super::*;
use crate::judge::coordinates::{ApprovedRange, coordinates};
use crate::judge::corners;
use crate::verdict::Reason;

fn sweep<V: Into<Value> + Clone>(values: impl IntoIterator<Item = V>) -> Vec<RunRecord> {
    let run = |value: V| at(point(&[("p", value.into()), ("fixed", 7.into())]), record(0, vec![]));
    values.into_iter().map(run).collect()
}

fn axes<V: Into<Value> + Clone>(values: impl IntoIterator<Item = V>) -> Vec<Vec<f32>> {
    coordinates(&Vec::from_iter(&sweep(values)))
}

#[test]
fn numbers_get_the_scale_that_puts_their_median_nearer_the_middle() {
    for (values, middle) in [
        ([100.0, 200.0, 300.0], 0.0),
        ([2.0, 20.0, 200.0], 0.0),
        ([0.002, 0.02, 0.2], 0.0),
        ([100.0, 200.0, 400.0], 0.0),
        ([100.0, 140.0, 196.0], 0.0),
        ([2.0, 4.0, 2048.0], -0.8),
        ([3.0, 24.0, 96.0], 0.2),
        ([10.0, 80.0, 110.0], 0.4),
        // Logs need positive numbers, and have to make a real difference.
        ([0.0, 1.0, 100.0], -0.98),
        ([-100.0, -10.0, -1.0], 0.81818),
        ([100.0, 110.0, 121.0], -0.04762),
    ] {
        let [axis] = &axes(values)[..] else { panic!("one parameter varies") };
        assert_eq!([axis[0], axis[2]], [-1.0, 1.0]);
        assert!((axis[1] - middle).abs() < 1e-4, "{values:?} gave {axis:?}");
    }
}

#[test]
fn the_scale_of_many_runs_is_chosen_from_all_their_levels() {
    let axes = axes([1.0, 10.0, 10.0, 100.0].repeat(225));
    assert_near(axes[0][1].into(), 0.0, 1e-6);
}

#[test]
fn categories_get_a_column_each_and_labels_none() {
    assert_eq!(axes([false, true, false]), [[-1.0, 1.0, -1.0]]);
    assert_eq!(axes(["a", "b", "c"]), [[1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]]);
    let names = |count: usize| (0..30).map(move |index| format!("name {}", index % count));
    assert_eq!([1, 12, 13].map(|count| axes(names(count)).len()), [0, 12, 0]);
}

fn is_approved<V: Into<Value> + Clone>(approved: &[RunRecord], value: V) -> bool {
    ApprovedRange::of(approved).excess(&sweep([value])[0].id.params).is_none()
}

#[test]
fn a_grid_approves_its_own_range_and_its_own_categories() {
    let grid = sweep(10..22);
    assert_eq!(
        [9.9, 10.0, 15.5, 21.0, 21.1].map(|p| is_approved(&grid, p)),
        [false, true, true, true, false]
    );
    assert!(!is_approved(&grid, "ten"));
    let kinds = sweep(["ring", "star"]);
    assert_eq!(["ring", "tree"].map(|kind| is_approved(&kinds, kind)), [true, false]);
    assert!(is_approved(&sweep((0..20).map(|index| format!("file {index}"))), "another file"));
}

#[test]
fn sampled_points_approve_the_range_that_they_were_drawn_from_and_little_more() {
    for seed in 0..20 {
        let mut stream = stream(seed);
        let sample = sweep((0..100).map(|_| 100.0 + 10.0 * stream.uniform()));
        let approved = [99.0, 100.0, 110.0, 111.0].map(|p| is_approved(&sample, p));
        assert_eq!(approved, [false, true, true, false]);
    }
}

#[test]
fn runs_outside_the_approved_range_are_counted_and_amber() {
    let made = |count: usize| {
        let run = |seed: usize| at(point(&[("p", seed)]), run(seed, &[("x", 1.0)]));
        Vec::from_iter((0..count).map(run))
    };
    let verdict = compare(&Judge::new(), &made(12), &made(15));
    assert_eq!(verdict.reason, Reason::OutsideRange);
    assert!(verdict.notes[0].starts_with("3 runs lie outside the approved range, as with p=12"));
}

/// For each part of a square grid, the lowest and highest level of each parameter, and its size.
fn parts(levels: usize) -> BTreeSet<([(usize, usize); 2], usize)> {
    let run = |index| at(point(&[("a", index / levels), ("b", index % levels)]), record(0, vec![]));
    let grid: Vec<RunRecord> = (0..levels * levels).map(run).collect();
    let extent = |part: Vec<usize>| {
        let (first, last) = (part[0], part[part.len() - 1]);
        ([(first / levels, last / levels), (first % levels, last % levels)], part.len())
    };
    corners(&Vec::from_iter(&grid)).into_iter().map(extent).collect()
}

#[test]
fn a_sweep_is_tested_at_each_end_and_in_each_corner_that_has_enough_runs() {
    // An end is the outer 15% of an axis, and a corner the outer 30% of two.
    let ends = [(0, 2), (13, 15)].map(|end| [([end, (0, 15)], 48), ([(0, 15), end], 48)]);
    let corners = [(0, 4), (11, 15)].map(|a| [([a, (0, 4)], 25), ([a, (11, 15)], 25)]);
    assert_eq!(parts(16), ends.into_iter().chain(corners).flatten().collect());
    assert_eq!(Vec::from_iter(parts(8).into_iter().map(|(_, size)| size)), [16; 4]);
    assert!(parts(7).is_empty());
}

#[test]
fn each_inner_level_is_a_part_of_its_own_up_to_twelve_levels() {
    let parts = |levels: usize| {
        let runs = sweep((0..16 * levels).map(|run| run % levels));
        corners(&Vec::from_iter(&runs)).len()
    };
    // Of twelve levels, two lie in each end.
    assert_eq!([3, 12, 13].map(parts), [3, 10, 2]);
}
