//! A metric in all the single runs, with its band, as one line of a baseline.

use std::sync::Arc;

use super::packing::{PackedLine, Packer, Unpacker};
use crate::capture::{Metric, Summary, Window};
use crate::record::band::Band;
use crate::record::run::RunRecord;

pub(super) fn pack(name: &Arc<str>, cells: &[Option<&Metric>], band: Option<&Band>) -> PackedLine {
    let (present, mut packer) = (|| cells.iter().flatten(), Packer::default());
    let window_counts = || cells.iter().map(|cell| cell.map_or(0, |metric| metric.windows.len()));
    packer.column(window_counts().map(|count| count as f64));
    for window in 0..window_counts().max().unwrap_or(0) {
        let summaries = Vec::from_iter(present().filter_map(|own| own.windows.get(window)));
        (0..Summary::SLOTS)
            .for_each(|slot| packer.column(summaries.iter().map(|own| own.slots()[slot])));
    }
    packer.column(present().map(|metric| metric.count as f64));
    packer.column(present().map(|metric| metric.digest.unwrap_or(f64::NAN)));
    packer.bits.put(band.is_some().into(), 1);
    if let Some(band) = band {
        packer.bits.put_number(band.width);
        packer.bits.put(band.bins.len() as u64, 8);
        packer.column(band.bins.iter().flat_map(|bin| bin.unwrap_or([f64::NAN; 3])));
        packer.bits.put(band.marks.len() as u64, 16);
        packer.column(band.marks.iter().map(|&mark| mark.into()));
    }
    packer.line(name)
}

/// Gives the metric to each run that has it, and returns its band if it has one. `None` if it is
/// damaged, or there is no `room`.
pub(super) fn enter(
    line: &PackedLine,
    runs: &mut [RunRecord],
    room: &mut usize,
) -> Option<Option<Band>> {
    let mut unpacker = Unpacker::new(line)?;
    let window_counts = unpacker.column(runs.len())?.into_iter().map(|count| count as usize);
    let holders = Vec::from_iter(runs.iter_mut().zip(window_counts).filter(|own| own.1 > 0));
    let windows = holders.iter().map(|own| own.1).max().unwrap_or(0);
    let mut columns = Vec::new();
    for window in 0..Some(windows).filter(|&own| own <= Window::of(u64::MAX).0 + 1)? {
        let reaching = holders.iter().filter(|(_, windows)| window < *windows).count();
        *room = room.checked_sub(reaching)?;
        let slots: Vec<_> =
            (0..Summary::SLOTS).map(|_| unpacker.column(reaching)).collect::<Option<_>>()?;
        let summary = move |run| Summary::from_slots(std::array::from_fn(|at| slots[at][run]));
        columns.push((0..reaching).map(summary));
    }
    let (counts, digests) = (unpacker.column(holders.len())?, unpacker.column(holders.len())?);
    for (((run, windows), count), digest) in holders.into_iter().zip(counts).zip(digests) {
        let windows = columns[..windows].iter_mut().map(Iterator::next).collect::<Option<_>>()?;
        let digest = Some(digest).filter(|own| !own.is_nan());
        run.metrics.push(Metric { digest, ..Metric::new(line.0.clone(), count as u64, windows) });
    }
    if unpacker.bits.take(1)? == 0 {
        return Some(None);
    }
    let (width, bins) = (unpacker.bits.take_number()?, unpacker.bits.take(8)? as usize);
    let values = unpacker.column(3 * bins)?;
    let bins = values.as_chunks().0.iter().map(|bin: &[f64; 3]| (!bin[0].is_nan()).then_some(*bin));
    let marks = unpacker.bits.take(16)? as usize;
    let marks = unpacker.column(marks)?.iter().map(|&own| own as u16).collect();
    Some(Some(Band { metric: line.0.clone(), width, bins: bins.collect(), marks }))
}
