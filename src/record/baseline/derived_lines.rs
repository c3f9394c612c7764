//! A derived metric in all the single runs, as one line of a baseline.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::packing::{pack, unpack};
use crate::capture::{Metric, Statistic, Window};
use crate::record::run::RunRecord;

#[derive(Serialize, Deserialize)]
pub(super) struct DerivedLine {
    pub metric: Arc<str>,
    /// By run, with NaN for one that lacks it.
    values: String,
    /// By run that has it.
    resolutions: String,
}

impl DerivedLine {
    pub fn of(name: &Arc<str>, cells: &[Option<&Metric>]) -> Self {
        let wholes = || cells.iter().map(|cell| cell.map(|own| own.summary(Window::WHOLE)));
        let values = wholes().map(|whole| whole.map_or(f64::NAN, |own| own.raw(Statistic::Mean)));
        let resolutions = wholes().flatten().map(|own| own.resolution(Statistic::Mean));
        Self {
            metric: name.clone(),
            values: pack(&Vec::from_iter(values)),
            resolutions: pack(&Vec::from_iter(resolutions)),
        }
    }

    /// Gives the metric to each run that has it. `None` if it is damaged, or there is no `room`.
    pub fn enter(&self, runs: &mut [RunRecord], room: &mut usize) -> Option<()> {
        *room = room.checked_sub(runs.len())?;
        let values = unpack(&self.values, runs.len())?;
        let holders = Vec::from_iter(runs.iter_mut().zip(values).filter(|own| !own.1.is_nan()));
        let resolutions = unpack(&self.resolutions, holders.len())?;
        for ((run, value), resolution) in holders.into_iter().zip(resolutions) {
            let resolution = Some(resolution).filter(|&own| own > 0.0)?;
            run.derived.push(Metric::derived(self.metric.clone(), value, resolution));
        }
        Some(())
    }
}
