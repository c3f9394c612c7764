//! One stream of numbers, reduced window by window in bounded memory.

use super::course::StepCourse;
use super::digest::ValueDigest;
use super::moments::Moments;
use super::step_log::StepLog;
use super::summary::{Statistic, Summary};
use super::trace::TraceBins;
use super::trend::Trend;
use super::window::Window;
use crate::sim::{looks_like_residue, looks_single};

// Values wait until there are this many, so that one vectorised pass serves many small steps.
const BATCH: usize = 1024;

/// The running totals of one window.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub finite: Moments,
    pub missing: u64,
    change: f64,
    changes: u64,
    trend: Trend,
}

impl Totals {
    pub fn merge(&mut self, other: &Self) {
        self.finite.merge(&other.finite);
        self.missing += other.missing;
        self.change += other.change;
        self.changes += other.changes;
        self.trend.merge(&other.trend);
    }

    pub fn summary(&self, captures: u64, is_single: bool) -> Summary {
        let Moments { count, mean, spread, min, max, size } = self.finite;
        let all = (count + self.missing) as f64;
        let statistics = [
            (Statistic::Count, all / captures.max(1) as f64),
            (Statistic::Missing, self.missing as f64 / all.max(1.0)),
            (Statistic::Mean, mean),
            (Statistic::Spread, spread),
            (Statistic::Min, min),
            (Statistic::Max, max),
            (Statistic::Size, size),
            (Statistic::Change, self.change / self.changes as f64),
            (Statistic::Trend, self.trend.rise()),
        ];
        match count {
            0 => Summary::new(&statistics[..2]),
            _ if looks_like_residue(&[min, max], is_single) => {
                Summary::new(&statistics).of_residue()
            }
            _ => Summary::new(&statistics).of_singles(is_single || looks_single(&[min, max])),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct NumberSeries {
    /// The first `held` are not yet reduced, and all from one window. The rest are kept to be
    /// written over, which saves clearing them.
    values: Vec<f64>,
    held: usize,
    /// How many of them belong to closed steps.
    closed: usize,
    /// The closed steps among `values`, and where each ends.
    steps: Vec<u64>,
    ends: Vec<usize>,
    /// How many further steps are closed and not yet listed. They come one after another up to
    /// `next_step`, with `size` values each, as most steps do.
    alike: usize,
    size: usize,
    next_step: u64,
    means: Vec<f64>,
    last_mean: Option<f64>,
    /// By window. The whole run's entry stays empty until the end.
    pub totals: Vec<Totals>,
    pub trace: Option<TraceBins>,
    pub log: Option<StepLog>,
    /// Whether the values are `f32`s, by their type.
    pub is_single: bool,
    pub digest: ValueDigest,
    /// The steps' means, where metrics are derived from them.
    pub course: Option<StepCourse>,
}

impl NumberSeries {
    /// It starts with room for a short run, which would otherwise spend its time growing these.
    pub fn new(keeps_trace: bool) -> Self {
        const ROOM: usize = 64;
        const WINDOWS: usize = 9;
        Self {
            values: vec![0.0; ROOM],
            steps: Vec::with_capacity(ROOM),
            ends: Vec::with_capacity(ROOM),
            means: Vec::with_capacity(ROOM),
            totals: Vec::with_capacity(WINDOWS),
            trace: keeps_trace.then(TraceBins::default),
            log: keeps_trace.then(StepLog::default),
            ..Self::default()
        }
    }

    /// Adds so many values to the open step. The caller must set them.
    #[inline]
    pub fn room_for(&mut self, count: usize) -> &mut [f64] {
        let start = self.held;
        self.held += count;
        if self.held > self.values.len() {
            self.grow();
        }
        &mut self.values[start..][..count]
    }

    /// Adds one value to the open step, if there is room already. The caller must set it.
    #[inline(always)]
    pub fn spare_place(&mut self) -> Option<&mut f64> {
        let place = self.values.get_mut(self.held)?;
        self.held += 1;
        Some(place)
    }

    #[cold]
    fn grow(&mut self) {
        self.values.resize(self.held + (3 * self.held).min(BATCH), 0.0);
    }

    #[inline]
    pub fn extend(&mut self, values: impl Iterator<Item = f64>) {
        self.values.truncate(self.held);
        self.values.extend(values);
        self.held = self.values.len();
    }

    /// The values of the step that is still open.
    #[inline]
    pub fn open_values(&self) -> &[f64] {
        &self.values[self.closed..self.held]
    }

    #[inline]
    pub fn close_step(&mut self, step: u64) {
        let size = self.held - self.closed;
        if size == 0 {
            return;
        }
        if size == self.size && step == self.next_step {
            self.alike += 1;
        } else {
            self.list_step(step, size);
        }
        (self.closed, self.next_step) = (self.held, step.wrapping_add(1));
        if self.held >= BATCH {
            self.reduce();
        }
    }

    fn list_step(&mut self, step: u64, size: usize) {
        self.list_alike();
        self.steps.push(step);
        self.ends.push(self.held);
        self.size = size;
    }

    #[inline]
    fn list_alike(&mut self) {
        if self.alike > 0 {
            let (count, size, closed) = (std::mem::take(&mut self.alike), self.size, self.closed);
            let first = self.next_step.wrapping_sub(count as u64);
            self.steps.extend((0..count).map(|index| first + index as u64));
            self.ends.extend((0..count).map(|index| closed - (count - 1 - index) * size));
        }
    }

    /// Goes on from the first of these steps, which is open and has its value, with one value to
    /// each until the batch is full. Returns how many steps have their value now.
    #[cfg(feature = "import")]
    pub fn extend_singly(&mut self, steps: &[u64], values: &[f64]) -> usize {
        self.list_alike();
        let held = self.held;
        let more = (steps.len() - 1).min(BATCH.saturating_sub(held));
        self.steps.extend_from_slice(&steps[..more]);
        self.ends.extend(held..held + more);
        self.room_for(more).copy_from_slice(&values[1..=more]);
        self.closed = self.ends.last().map_or(0, |&end| end);
        more + 1
    }

    /// Folds the waiting values into their window's totals.
    pub fn reduce(&mut self) {
        self.list_alike();
        let Some(&first_step) = self.steps.first() else { return };
        let mut batch = Totals::default();
        let mut timing = 0u64;
        for (&step, &end) in self.steps.iter().zip(&self.ends) {
            timing = timing.rotate_left(13).wrapping_add(step << 20 ^ end as u64);
        }
        self.digest.note(timing);
        batch.finite = loop {
            match Moments::of(&self.values[..self.held], &self.ends, &mut self.means) {
                Some(moments) => break moments,
                None => batch.missing = self.drop_missing(),
            }
        };
        self.digest.add(&self.values[..self.held]);
        if let Some(&first) = self.means.first() {
            batch.changes = (self.means.len() - usize::from(self.last_mean.is_none())) as u64;
            let (mut last, mut jump) = (self.last_mean.unwrap_or(first), 0.0);
            for &mean in &self.means {
                let change = (mean - last).abs();
                batch.change += change;
                (last, jump) = (mean, if change > jump { change } else { jump });
            }
            self.last_mean = Some(last);
            if let (Some(course), Some(&last_step)) = (&mut self.course, self.steps.last()) {
                course.extend(&self.means, last_step);
                course.jump = course.jump.max(jump);
            }
        }
        batch.trend = Trend::of(&self.steps, &self.means);
        if let Some(trace) = &mut self.trace {
            trace.add_all(&self.steps, &self.means);
        }
        if let Some(log) = &mut self.log {
            log.extend(&self.values, &self.steps, &self.ends, &self.means);
        }
        let window = Window::of(first_step).0;
        if self.totals.len() <= window {
            self.totals.resize(window + 1, Totals::default());
        }
        self.totals[window].merge(&batch);
        (self.held, self.closed) = (0, 0);
        self.steps.clear();
        self.ends.clear();
    }

    /// Removes values that are not finite, and steps left with none. Returns how many values went.
    fn drop_missing(&mut self) -> u64 {
        let (mut read, mut kept, mut kept_steps) = (0, 0, 0);
        for index in 0..self.ends.len() {
            let kept_before = kept;
            for position in read..self.ends[index] {
                self.values[kept] = self.values[position];
                match self.values[position].is_finite() {
                    true => kept += 1,
                    false => self.digest.note(position as u64),
                }
            }
            read = self.ends[index];
            (self.steps[kept_steps], self.ends[kept_steps]) = (self.steps[index], kept);
            kept_steps += usize::from(kept > kept_before);
        }
        self.held = kept;
        self.steps.truncate(kept_steps);
        self.ends.truncate(kept_steps);
        (read - kept) as u64
    }
}
