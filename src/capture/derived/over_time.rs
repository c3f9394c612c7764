//! Metrics as series over time: their shape, their jumps, and how they move together.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::kind::Derivation;
use super::pair::capped_pairs;
use super::scores::{Average, DerivedList, Scores};
use crate::capture::course::StepCourse;
use crate::capture::moments::dot;
use crate::capture::sample::CourseKind;

/// A shorter series has no shape to speak of.
const FEWEST_STEPS: usize = 4;

/// A series and its changes, both in standard deviations of the series.
struct ScoredSeries<'a> {
    name: &'a str,
    levels: Scores,
    changes: Vec<f64>,
}

/// Each series comes with the size of the values that it is a mean of.
pub(super) fn derive(courses: &[(Arc<str>, CourseKind, StepCourse, f64)], list: &mut DerivedList) {
    let mut by_span: BTreeMap<_, Vec<ScoredSeries>> = BTreeMap::new();
    for (name, kind, course, size) in courses {
        let (own, levels) = ([&**name, ""], Scores::of(&course.kept, *size));
        let (size, count) = (size.max(levels.moments.size), course.kept.len() as f64);
        if *kind == CourseKind::Element {
            list.amount(Derivation::ELEMENT, own, levels.moments.mean, size);
        }
        if course.kept.len() < FEWEST_STEPS {
            continue;
        }
        let (mut changes, mut rises) = (course.changes(), Average::default());
        rises.add_changes(&changes, size);
        list.ratio(Derivation::RISES, own, rises);
        if *kind != CourseKind::Element {
            list.amount(Derivation::JUMP, own, course.jump, size);
        }
        if *kind != CourseKind::Aggregate {
            let [skew, kurtosis] =
                levels.shape().map(|sum| Average::of(sum, count, levels.clarity));
            list.ratio(Derivation::SKEW_OVER_TIME, own, skew);
            list.ratio(Derivation::KURTOSIS_OVER_TIME, own, kurtosis);
        }
        if levels.clarity > 0.0 {
            changes.iter_mut().for_each(|change| *change /= levels.moments.spread);
            by_span.entry(course.span).or_default().push(ScoredSeries { name, levels, changes });
        }
    }
    for series in by_span.values() {
        for (first, second) in capped_pairs(series.len()) {
            let mut pair = [&series[first], &series[second]];
            pair.sort_by_key(|own| own.name);
            relate(pair, list);
        }
    }
}

fn relate([a, b]: [&ScoredSeries; 2], list: &mut DerivedList) {
    let (names, x, y) = ([a.name, b.name], &a.levels.scores, &b.levels.scores);
    let average = |sum| Average::of(sum, x.len() as f64, a.levels.clarity * b.levels.clarity);
    list.ratio(Derivation::CORRELATION_OVER_TIME, names, average(dot(x, y)));
    // The correlation of x with the next y, less that of y with the next x.
    list.ratio(Derivation::LEAD, names, average(dot(x, &b.changes) - dot(y, &a.changes)));
}
