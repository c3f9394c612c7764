//! One number of each run, on both sides.

use serde::Serialize;

use super::sides::{PlotSides, RunReading};
use crate::report::Report;
use crate::report::numbers::Scale;

/// Values as places on the scale.
#[derive(Serialize)]
pub(super) struct Histogram {
    label: String,
    scale: Scale,
    /// The runs of each side, in order. A run may lack the number.
    sides: [Vec<Option<u32>>; 2],
    /// The values that are pointed at.
    marks: Vec<Option<u32>>,
    /// How many runs lie too far out to be drawn.
    beyond: usize,
}

impl Histogram {
    pub fn of(
        report: &Report,
        sides: &PlotSides,
        reading: RunReading,
        marks: &[Option<f64>],
    ) -> Self {
        Self::placed(reading.label(report), values(sides, reading), marks)
    }

    /// The same, without the runs that lie so far out that the two marks would look alike.
    pub fn close_up(
        report: &Report,
        sides: &PlotSides,
        reading: RunReading,
        marks: [f64; 2],
    ) -> Self {
        let (mut values, reach) = (values(sides, reading), 10.0 * (marks[0] - marks[1]).abs());
        let is_far = |value: &mut f64| reach > 0.0 && (*value - marks[1]).abs() > reach;
        let beyond = values.iter_mut().flatten().filter_map(|value| value.take_if(is_far)).count();
        Self { beyond, ..Self::placed(reading.label(report), values, &marks.map(Some)) }
    }

    fn placed(label: String, values: [Vec<Option<f64>>; 2], marks: &[Option<f64>]) -> Self {
        let scale = Scale::over(values.iter().flatten().chain(marks).flatten().copied());
        let places = |values: &[Option<f64>]| {
            values.iter().map(|value| value.map(|value| scale.place(value))).collect()
        };
        Self {
            label,
            beyond: 0,
            scale,
            sides: values.map(|side| places(&side)),
            marks: places(marks),
        }
    }
}

fn values(sides: &PlotSides, reading: RunReading) -> [Vec<Option<f64>>; 2] {
    sides.runs.each_ref().map(|side| side.iter().map(|run| reading.of(run)).collect())
}
