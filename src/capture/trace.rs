//! A metric over time, in a bounded number of points.

use serde::{Deserialize, Serialize};

use super::step_log::StepLog;

const MOST_BINS: u64 = 64;

/// A metric over time: its mean in each of at most 64 equal bins of steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// Steps to a bin, a power of two. Bin `i` starts at step `i * width`.
    pub width: u64,
    /// The mean in each bin, where there were values. For a category, its count per step.
    pub means: Vec<Option<f64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) log: Option<StepLog>,
}

/// Builds a [`Trace`] without knowing the run's length, by doubling the bins' width as it goes.
#[derive(Clone, Debug, Default)]
pub(super) struct TraceBins {
    shift: u32,
    /// The sum and number of values. All are made at once, so the last may be unused.
    bins: Vec<(f64, u64)>,
}

impl TraceBins {
    #[inline]
    pub fn add(&mut self, step: u64, value: f64) {
        let bin = self.bin(step);
        *bin = (bin.0 + value, bin.1 + 1);
    }

    /// Counts so many consecutive steps.
    pub fn count_steps(&mut self, mut first: u64, mut count: u64) {
        self.bin(first + (count - 1));
        while count > 0 {
            let width = 1 << self.shift;
            let inside = count.min(width - first % width);
            self.bin(first).1 += inside;
            (first, count) = (first.wrapping_add(inside), count - inside);
        }
    }

    /// Adds a value for each of several ascending steps, a bin at a time.
    pub fn add_all(&mut self, mut steps: &[u64], mut values: &[f64]) {
        while let Some(&first) = steps.first() {
            self.bin(first);
            let most = steps.len().min(1 << self.shift.min(30));
            let count =
                steps[..most].partition_point(|step| step >> self.shift == first >> self.shift);
            let bin = self.bin(first);
            *bin = (bin.0 + values[..count].iter().sum::<f64>(), bin.1 + count as u64);
            (steps, values) = (&steps[count..], &values[count..]);
        }
    }

    #[inline]
    fn bin(&mut self, step: u64) -> &mut (f64, u64) {
        if step >> self.shift >= self.bins.len() as u64 {
            self.reach(step);
        }
        &mut self.bins[(step >> self.shift) as usize]
    }

    #[cold]
    fn reach(&mut self, step: u64) {
        while step >> self.shift >= MOST_BINS {
            self.widen();
        }
        self.bins.resize(MOST_BINS as usize, (0.0, 0));
    }

    fn widen(&mut self) {
        let half = self.bins.len() / 2;
        for index in 0..half {
            let [first, second] = [self.bins[2 * index], self.bins[2 * index + 1]];
            self.bins[index] = (first.0 + second.0, first.1 + second.1);
        }
        self.bins[half..].fill((0.0, 0));
        self.shift += 1;
    }

    pub fn means(&self) -> Trace {
        let mean = |&(sum, count): &(f64, u64)| Some(sum / count as f64).filter(|m| m.is_finite());
        let used = self.bins.iter().rposition(|bin| bin.1 > 0).map_or(0, |last| last + 1);
        Trace {
            width: 1 << self.shift,
            means: self.bins[..used].iter().map(mean).collect(),
            log: None,
        }
    }

    /// The sum in each bin, divided by the number of `captures` there.
    pub fn per_capture(mut self, captures: &Self) -> Trace {
        while self.shift < captures.shift {
            self.widen();
        }
        self.bins.resize(captures.bins.len(), (0.0, 0));
        for (bin, captured) in self.bins.iter_mut().zip(&captures.bins) {
            bin.1 = captured.1;
        }
        self.means()
    }
}
