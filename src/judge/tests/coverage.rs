//! Runs that are absent, doubled, or at points that were never approved.

use super::*;
use crate::judge::Pairing;
use crate::verdict::Reason;

#[test]
fn approved_seeds_that_are_absent_are_amber() {
    let all = runs(0, normals(1, 80));
    let verdict = |new: &[RunRecord]| compare(&Judge::new(), &all[..40], new);
    assert_eq!([&all[..40], &all[..]].map(|new| verdict(new).reason), [Reason::Identical; 2]);
    for (new, absent) in [(&all[1..40], 1), (&all[20..40], 20), (&all[1..], 1), (&all[20..60], 20)]
    {
        let verdict = verdict(new);
        assert_eq!(verdict.reason, Reason::Incomplete);
        let note = format!("{absent} of 40 approved runs have no new twin, such as seed 0");
        assert!(verdict.notes.iter().any(|each| each.starts_with(&note)), "{verdict}");
    }
    // These are other seeds, of which a few happen to be approved ones.
    assert_eq!(verdict(&all[21..61]).reason, Reason::SameBehaviour);
}

#[test]
fn a_run_that_comes_twice_is_refused() {
    let approved = runs(0, normals(1, 20));
    let doubled = [&approved[..], &approved[3..4]].concat();
    let judged = [
        Judge::new().compare("test", &Baseline::new(approved), doubled.clone()),
        Judge::new().rank("test", doubled),
    ];
    assert_eq!(judged.map(|each| each.unwrap_err().to_string()), ["the runs hold seed 3 twice"; 2]);
}

#[test]
fn a_new_point_between_a_few_approved_ones_is_amber() {
    let verdict = |points: usize| {
        let made = |seed: usize, p: usize| at(point(&[("p", p)]), run(seed, &[("x", 1.0)]));
        let approved = Vec::from_iter((0..30).map(|seed| made(seed, 2 * (seed % points))));
        compare(&Judge::new(), &approved, &[&approved[..], &[made(30, 1), made(31, 1)]].concat())
    };
    assert_eq!(
        [12, 13].map(|points| verdict(points).reason),
        [Reason::OutsideRange, Reason::Identical]
    );
    assert!(
        verdict(3).notes[0].starts_with("2 runs lie at new points, such as p=1, which 3 approved")
    );
}

#[test]
fn the_runs_that_differ_are_singled_out_only_if_they_are_under_half() {
    let before = runs(0, (0..20).map(f64::from));
    let singled_out = |moved: u32| {
        let after = runs(0, (0..20).map(|run| f64::from(run + u32::from(run < moved))));
        Vec::from_iter(
            Pairing::new(&before, &after).few_that_differ().iter().flat_map(|run| run.id.seed),
        )
    };
    assert_eq!([9, 10, 15].map(singled_out), [Vec::from_iter(0..9), Vec::new(), Vec::new()]);
}
