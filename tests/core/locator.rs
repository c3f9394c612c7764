use std::collections::BTreeMap;

use serde::Serialize;
use simwarden::prelude::*;
use simwarden::record::Statistic;

use crate::support::*;

#[derive(Serialize)]
struct Point {
    x: f64,
    y: f32,
}

#[derive(Serialize)]
enum Animal {
    Bird { pos: Point },
    Fish(Point),
    Egg,
}

#[derive(Serialize)]
struct World {
    birds: Vec<Option<Point>>,
    animals: Vec<Animal>,
    grid: [[u8; 2]; 2],
    by_name: BTreeMap<&'static str, Point>,
}

impl Simulation for World {
    fn step(&mut self) -> Outcome {
        Ok(())
    }
}

fn world(path: &str) -> Tester<World> {
    let at = |x| Point { x, y: 0.5 };
    let build = move |_| World {
        birds: vec![Some(at(1.0)), None, Some(at(3.0))],
        animals: vec![
            Animal::Egg,
            Animal::Bird { pos: at(4.0) },
            Animal::Fish(at(6.0)),
            Animal::Egg,
        ],
        grid: [[1, 2], [3, 4]],
        by_name: BTreeMap::from([("a", at(10.0)), ("b", at(20.0))]),
    };
    Tester::new(&fresh_name(), build).steps(1).runs(2).track(locate(path)).without_baseline()
}

#[test]
fn paths_reach_private_fields_of_every_shape() {
    for (path, expected) in [
        ("birds[*].x", 2.0),
        ("birds[2].x", 3.0),
        ("birds[*].y", 0.5),
        ("animals[*].pos.x", 4.0),
        ("animals[*].x", 6.0),
        ("grid[*][1]", 3.0),
        ("grid[1][*]", 3.5),
        ("by_name[*].x", 15.0),
        ("by_name.b.x", 20.0),
    ] {
        assert_eq!(mean(&one_run(world(path)), path), expected, "{path}");
    }
}

#[test]
fn a_path_to_a_struct_or_enum_tracks_its_parts() {
    let run = one_run(world("animals[*]"));
    assert_eq!(mean(&run, "animals[*]=Egg"), 0.5);
    assert_eq!(run.get("animals[*]=Egg", Statistic::Count), Some(2.0));
    assert_eq!(mean(&run, "animals[*].Fish.x"), 6.0);
}

#[test]
fn a_wrong_path_lists_what_exists() {
    assert_error(world("birds[*].z").run(), "there is no `z`; at that place there is: x, y");
    assert_error(world("bird[*].x").run(), "animals, birds, by_name, grid");
    assert_error(world("birds.x").run(), "a sequence");
    assert_error(world("birds[*].x.y").run(), "a number");
}

#[test]
fn a_malformed_path_names_the_place() {
    assert_says(world("birds[*.x").run().unwrap(), "`[` is not closed at character 6");
    assert_says(world("birds..x").run().unwrap(), "expected a name at character 6");
}
