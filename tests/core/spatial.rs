//! Spatial trackers, against scipy. `reference.py` writes the expected values.

use serde::Deserialize;
use simwarden::prelude::*;
use simwarden::trackers::{Spatial, try_on};

use crate::support::assert_says;

#[derive(Deserialize)]
struct Reference {
    points: Vec<[f64; 4]>,
    of_points: Vec<Expected>,
    grid: Vec<f64>,
    of_grid: Vec<Expected>,
    patches: Vec<f64>,
}

#[derive(Deserialize)]
struct Expected {
    radius: f64,
    is_wrapped: bool,
    nearest: Vec<f64>,
    likeness: f64,
    clusters: Vec<f64>,
}

fn reference() -> Reference {
    serde_json::from_str(include_str!("reference.json")).unwrap()
}

fn values<S>(tracker: impl Tracker<S>, state: S) -> Vec<f64> {
    let captured = try_on(tracker, &[state]).unwrap();
    captured.iter().map(|own| own.value.as_f64().unwrap_or(f64::NAN)).collect()
}

fn assert_agrees<A, const D: usize>(
    space: Spatial<Reference, A, D>,
    size: [f64; D],
    read: fn(&A) -> f64,
    expected: &Expected,
) where
    A: 'static,
{
    let space = if expected.is_wrapped { space.wrapped(move |_| size) } else { space };
    let nearest = values(space.nearest("x"), reference());
    assert_eq!(nearest.len(), expected.nearest.len());
    assert!(nearest.iter().zip(&expected.nearest).all(|(a, b)| (a - b).abs() < 1e-9));
    let likeness = values(space.likeness("x", expected.radius, read), reference());
    assert!(
        (likeness[0] - expected.likeness).abs() < 1e-12,
        "{likeness:?}, not {}",
        expected.likeness
    );
    let clusters = space.clusters("x", expected.radius, move |own| read(own) > 0.0);
    assert_eq!(values(clusters, reference()), expected.clusters);
}

#[test]
fn points_agree_with_scipy() {
    for expected in &reference().of_points {
        let space = agents(|all: &Reference| &all.points).in_space(|own| [own[0], own[1], own[2]]);
        assert_agrees(space, [10.0, 6.0, 4.0], |own| own[3], expected);
    }
}

#[test]
fn grids_agree_with_scipy() {
    let cells = agents(|all: &Reference| &all.grid);
    for expected in &reference().of_grid {
        assert_agrees(cells.on_grid(|_| 8), [8.0, 5.0], |own| *own, expected);
    }
    let patches = cells.only(|own| *own > 0.0).on_grid(|_| 8).clusters("x", 1.0, |_| ());
    assert_eq!(values(patches, reference()), reference().patches);
}

#[test]
fn awkward_layouts_give_missing_values_or_clear_errors() {
    let space = agents(|points: &Vec<[f64; 2]>| points).in_space(|own| *own);
    let ring = space.clone().wrapped(|_| [10.0, f64::INFINITY]);
    assert_eq!(values(ring.nearest("x"), vec![[-1.0, -4.0], [22.0, 0.0]]), [5.0, 5.0]);
    assert!(values(ring.nearest("x"), vec![[1.0, 1.0]])[0].is_nan());
    assert_eq!(values(space.nearest("x"), vec![[1.0, 1.0]; 50]), [0.0; 50]);
    assert!(values(space.clusters("x", 1.0, |_| ()), Vec::new()).is_empty());
    for points in [Vec::new(), vec![[0.1, 0.0], [0.1, 0.5], [0.1, 1.0]]] {
        assert!(values(space.likeness("x", 1.0, |own| own[0]), points)[0].is_nan());
    }
    let error = |tracker, point| try_on(tracker, &[vec![point]]).unwrap_err();
    assert_says(error(space.nearest("x"), [f64::NAN, 0.0]), "agent 0 is at [NaN, 0.0]");
    assert_says(error(space.clusters("x", -1.0, |_| ()), [0.0; 2]), "radius must be 0 or more");
    assert_says(error(space.wrapped(|_| [0.0, 1.0]).nearest("x"), [0.0; 2]), "must be positive");
}
