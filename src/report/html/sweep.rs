//! The map of a sweep's parameters.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use serde_json::Value;

use super::limits::{note_cut, thinned};
use super::runs::short_name;
use crate::report::Report;
use crate::report::escape::brief;
use crate::report::flags::Flags;
use crate::sim::Params;

const MOST_AXES: usize = 12;
/// Of the failures, and again of the other runs.
const MOST_POINTS: usize = 2000;

#[derive(Serialize)]
pub(super) struct Map {
    axes: Vec<MapAxis>,
    /// The points are the listed runs, then the other failures, which have these names, then the rest.
    unlisted: Vec<String>,
    /// The region's rule.
    rule: Option<String>,
    smallest: Option<String>,
}

/// One parameter. A value that is no number is given as its place among the `levels`.
#[derive(Serialize)]
struct MapAxis {
    name: String,
    levels: Vec<String>,
    points: Vec<Option<f64>>,
    smallest: Option<f64>,
    /// The stretches of the axis that lie in the region, if it has a condition here.
    inside: Option<Vec<[Option<f64>; 2]>>,
    /// That condition, in words.
    condition: Option<String>,
}

pub(super) fn map(report: &Report, flags: &Flags, left_out: &mut Vec<String>) -> Option<Map> {
    let (verdict, runs, listed) = (report.verdict, &report.verdict.runs, flags.listed());
    let [failed, passed] = [true, false].map(|wanted| {
        let is_wanted =
            |place: &usize| flags.is_failure[*place] == wanted && !listed.contains(place);
        thinned(&Vec::from_iter((0..runs.len()).filter(is_wanted)), MOST_POINTS)
    });
    let places = listed.iter().chain(&failed).chain(&passed);
    let points = Vec::from_iter(places.map(|&place| &runs[place].id.params));
    let conditions = verdict.region.as_ref().map_or(&[][..], |region| &region.conditions);
    let condition = |name: &str| conditions.iter().find(|each| each.parameter == name);
    let names = BTreeSet::from_iter(points.iter().flat_map(|point| point.iter()).map(|p| p.0));
    let varies = |name: &&str| points.iter().any(|point| point.get(name) != points[0].get(name));
    let mut names = Vec::from_iter(names.into_iter().filter(varies));
    names.sort_by_key(|name| condition(name).is_none());
    names.first()?;
    note_cut(left_out, points.len(), runs.len(), "runs are on the map");
    note_cut(left_out, MOST_AXES, names.len(), "parameters are on the map");

    let axis = |&name: &&str| {
        let is_numeric =
            points.iter().filter_map(|point| point.get(name)).all(|value| value.is_number());
        let (mut levels, mut known) = (Vec::new(), HashMap::new());
        let mut place = |value: &Value| match is_numeric {
            true => value.as_f64(),
            false => Some(*known.entry(value.to_string()).or_insert_with_key(|json| {
                levels.push(brief(value.as_str().unwrap_or(json)));
                levels.len() as f64 - 1.0
            })),
        };
        let inside = condition(name).map(|each| match each.one_of.as_slice() {
            [] => vec![[each.at_least, each.at_most]],
            values => values.iter().map(|value| [place(value); 2]).collect(),
        });
        let mut of = |point: &Params| place(&point.get(name)?);
        MapAxis {
            name: brief(name),
            points: points.iter().map(|point| of(point)).collect(),
            smallest: verdict.shrunk.as_ref().and_then(|shrunk| of(&shrunk.run.params)),
            inside,
            condition: condition(name).map(|each| brief(&each.to_string())),
            levels,
        }
    };
    Some(Map {
        axes: names.iter().take(MOST_AXES).map(axis).collect(),
        unlisted: failed.iter().map(|&place| short_name(&runs[place].id)).collect(),
        rule: verdict.region.as_ref().map(|region| brief(&region.rule())),
        smallest: verdict.shrunk.as_ref().map(|shrunk| brief(&shrunk.to_string())),
    })
}
