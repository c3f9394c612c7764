//! A derived metric in all the single runs, as one line of a baseline.

use std::sync::Arc;

use super::packing::{PackedLine, Packer, Unpacker};
use crate::capture::{Metric, Statistic, Window};
use crate::record::run::RunRecord;

pub(super) fn pack(name: &Arc<str>, cells: &[Option<&Metric>]) -> PackedLine {
    let wholes = || cells.iter().map(|cell| cell.map(|own| own.summary(Window::WHOLE)));
    let mut packer = Packer::default();
    packer.column(wholes().map(|whole| whole.map_or(f64::NAN, |own| own.raw(Statistic::Mean))));
    packer.column(wholes().flatten().map(|own| own.resolution(Statistic::Mean)));
    packer.line(name)
}

/// Gives the metric to each run that has it. `None` if it is damaged, or there is no `room`.
pub(super) fn enter(line: &PackedLine, runs: &mut [RunRecord], room: &mut usize) -> Option<()> {
    *room = room.checked_sub(runs.len())?;
    let mut unpacker = Unpacker::new(line)?;
    let values = unpacker.column(runs.len())?;
    let holders = Vec::from_iter(runs.iter_mut().zip(values).filter(|own| !own.1.is_nan()));
    let resolutions = unpacker.column(holders.len())?;
    for ((run, value), resolution) in holders.into_iter().zip(resolutions) {
        let resolution = Some(resolution).filter(|&own| own > 0.0)?;
        run.derived.push(Metric::derived(line.0.clone(), value, resolution));
    }
    Some(())
}
