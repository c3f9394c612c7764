//! One number of each run, on both sides.

use serde::Serialize;

use super::sides::{Reading, Sides};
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
}

impl Histogram {
    pub fn of(report: &Report, sides: &Sides, reading: Reading, marks: &[Option<f64>]) -> Self {
        let values =
            sides.runs.each_ref().map(|side| Vec::from_iter(side.iter().map(|r| reading.of(r))));
        let scale = Scale::over(values.iter().flatten().chain(marks).flatten().copied());
        let places = |values: &[Option<f64>]| {
            values.iter().map(|value| value.map(|value| scale.place(value))).collect()
        };
        Self {
            label: reading.label(report),
            scale,
            sides: values.map(|side| places(&side)),
            marks: places(marks),
        }
    }
}
