//! The steps at which a tracker captured.

use super::Window;
use super::trace::Bins;

/// Some steps: their number, and the sums of them and of their squares.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Steps {
    pub count: u64,
    pub sums: [f64; 2],
}

impl Steps {
    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.sums = [self.sums[0] + other.sums[0], self.sums[1] + other.sums[1]];
    }
}

/// Counts captured steps, by window and by bin of the trace.
#[derive(Debug)]
pub(super) struct Calendar {
    by_window: Vec<Steps>,
    pub bins: Option<Bins>,
    /// The first and the number of some consecutive steps that wait to be counted. Most trackers
    /// capture at every step, which then costs one addition.
    first: u64,
    streak: u64,
}

impl Calendar {
    pub fn new(keeps_trace: bool) -> Self {
        let by_window = vec![Steps::default(); Window::START.0 + 1];
        Self { by_window, bins: keeps_trace.then(Bins::default), first: 0, streak: 0 }
    }

    /// Counts a step. Call [`settle`](Self::settle) before one of a later window.
    #[inline]
    pub fn count(&mut self, step: u64) {
        if step.wrapping_sub(self.first) != self.streak {
            self.settle();
            self.first = step;
        }
        self.streak += 1;
    }

    /// Whether the last call counted a step.
    pub fn has_begun(&self) -> bool {
        self.streak > 0
    }

    pub fn settle(&mut self) {
        let (first, count) = (self.first, std::mem::take(&mut self.streak));
        if count == 0 {
            return;
        }
        self.first = first.wrapping_add(count);
        let window = Window::of(first).0;
        self.by_window.resize(window + 1, Steps::default());
        let (size, middle) = (count as f64, first as f64 + (count - 1) as f64 / 2.0);
        let sums = [size * middle, size * middle * middle + size * (size * size - 1.0) / 12.0];
        self.by_window[window].add(Steps { count, sums });
        if let Some(bins) = &mut self.bins {
            bins.count_steps(first, count);
        }
    }

    /// The steps of the whole run, then of each window reached.
    pub fn finish(&mut self) -> Vec<Steps> {
        self.settle();
        let mut by_window = std::mem::take(&mut self.by_window);
        if let Some((whole, windows)) = by_window.split_first_mut() {
            windows.iter().for_each(|&window| whole.add(window));
        }
        by_window
    }
}
