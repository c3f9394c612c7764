//! A metric's batches, as one line of a baseline.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::packing::{pack, unpack};
use crate::capture::{Statistic, Window};
use crate::record::batches::{BatchLayout, BatchedMetric, BatchedSummary, Gauge, UsualRange};

#[derive(Serialize, Deserialize)]
pub(super) struct BatchLine {
    pub metric: Arc<str>,
    summaries: Vec<PackedSummary>,
}

/// The places of the window and statistic. Then by point the range's ends, its slack and the mean,
/// and by batch the sum of each gauge, of which those at the end are left out if they are all 0.
#[derive(Serialize, Deserialize)]
struct PackedSummary(usize, usize, [String; 4], Vec<String>);

impl BatchLine {
    pub fn of(metric: &BatchedMetric) -> Self {
        let packed = |own: &BatchedSummary| {
            let by_point =
                |read: fn(&UsualRange) -> f64| pack(&Vec::from_iter(own.ranges.iter().map(read)));
            let [low, high] = [by_point(|range| range.low), by_point(|range| range.high)];
            let slack = by_point(|range| range.slack);
            let by_batch = |gauge| {
                pack(&Vec::from_iter(own.sums.iter().map(|sums| f64::from(sums[gauge as usize]))))
            };
            let mut sums = Vec::from(Gauge::ALL.map(by_batch));
            while sums.pop_if(|last| last == "0").is_some() {}
            PackedSummary(
                own.window.0,
                own.statistic as usize,
                [low, high, slack, pack(&own.means)],
                sums,
            )
        };
        Self {
            metric: metric.name.clone(),
            summaries: metric.summaries.iter().map(packed).collect(),
        }
    }

    /// `None` if it is damaged, or holds more numbers than there is `room` for.
    pub fn unpack(&self, layout: &BatchLayout, room: &mut usize) -> Option<BatchedMetric> {
        let summary = |PackedSummary(window, statistic, by_point, by_batch): &PackedSummary| {
            *room = room.checked_sub(layout.len())?;
            let [low, high, slack, means] =
                by_point.each_ref().map(|text| unpack(text, layout.points.len()));
            let ranges = low?.into_iter().zip(high?).zip(slack?);
            let mut sums = vec![[0.0; Gauge::ALL.len()]; layout.len()];
            for (gauge, text) in by_batch.iter().enumerate() {
                for (sums, sum) in sums.iter_mut().zip(unpack(text, layout.len())?) {
                    *sums.get_mut(gauge)? = Some(sum as f32).filter(|sum| sum.is_finite())?;
                }
            }
            Some(BatchedSummary {
                window: Some(Window(*window)).filter(|&window| window <= Window::of(u64::MAX))?,
                statistic: *Statistic::ALL.get(*statistic)?,
                ranges: ranges
                    .map(|((low, high), slack)| UsualRange { low, high, slack })
                    .collect(),
                means: means?,
                sums,
                errors: Vec::new(),
                far_run: None,
            })
        };
        let summaries = self.summaries.iter().map(summary).collect::<Option<_>>()?;
        Some(BatchedMetric { name: self.metric.clone(), summaries })
    }
}
