//! A metric's batches, as one line of a baseline.

use super::packing::{PackedLine, Packer, Unpacker};
use crate::capture::{Statistic, Window};
use crate::record::batches::{BatchLayout, BatchedMetric, BatchedSummary, Gauge, UsualRange};

pub(super) fn pack(metric: &BatchedMetric) -> PackedLine {
    let mut packer = Packer::default();
    for own in &metric.summaries {
        // A 1 comes before each summary, and a 0 after the last.
        packer.bits.put(1, 1);
        packer.bits.put(own.window.0 as u64, 6);
        packer.bits.put(own.statistic as u64, 4);
        packer.column(own.ranges.iter().map(|range| range.low));
        packer.column(own.ranges.iter().map(|range| range.high));
        packer.column(own.ranges.iter().map(|range| range.slack));
        packer.column(own.means.iter().copied());
        let is_read = |&gauge: &usize| own.sums.iter().any(|sums| sums[gauge] != 0.0);
        let gauges = (0..Gauge::ALL.len()).rfind(is_read).map_or(0, |last| last + 1);
        packer.bits.put(gauges as u64, 3);
        (0..gauges).for_each(|gauge| packer.column(own.sums.iter().map(|sums| sums[gauge].into())));
    }
    packer.bits.put(0, 1);
    packer.line(&metric.name)
}

/// `None` if it is damaged, or holds more numbers than there is `room` for.
pub(super) fn unpack(
    line: &PackedLine,
    layout: &BatchLayout,
    room: &mut usize,
) -> Option<BatchedMetric> {
    let (mut unpacker, mut summaries) = (Unpacker::new(line)?, Vec::new());
    while unpacker.bits.take(1)? == 1 {
        *room = room.checked_sub(layout.len())?;
        let window = Window(unpacker.bits.take(6)? as usize);
        let statistic = *Statistic::ALL.get(unpacker.bits.take(4)? as usize)?;
        let [low, high, slack, means] = [(); 4].map(|()| unpacker.column(layout.points.len()));
        let ranges = low?.into_iter().zip(high?).zip(slack?);
        let mut sums = vec![[0.0; Gauge::ALL.len()]; layout.len()];
        for gauge in 0..unpacker.bits.take(3)? as usize {
            for (sums, sum) in sums.iter_mut().zip(unpacker.column(layout.len())?) {
                *sums.get_mut(gauge)? = Some(sum as f32).filter(|sum| sum.is_finite())?;
            }
        }
        summaries.push(BatchedSummary {
            window: Some(window).filter(|&window| window <= Window::of(u64::MAX))?,
            statistic,
            ranges: ranges.map(|((low, high), slack)| UsualRange { low, high, slack }).collect(),
            means: means?,
            sums,
            errors: Vec::new(),
            far_run: None,
        });
    }
    Some(BatchedMetric { name: line.0.clone(), summaries })
}
