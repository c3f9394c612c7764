//! The steps at which a tracker captured.

use super::trace::TraceBins;
use super::window::Window;

/// The captured steps of one window.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Steps {
    pub count: u64,
    pub first: u64,
    /// Of their distances from the first, and of the squares of those. Large steps would cancel.
    pub sums: [f64; 2],
}

/// One capture.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moment {
    /// 1 for the run's first.
    pub ordinal: u64,
    pub step: u64,
    /// The distance from the first captured step of its window.
    pub offset: u64,
}

/// Counts captured steps, by window and by bin of the trace.
#[derive(Debug)]
pub(super) struct Calendar {
    /// The whole run's entry has a count alone.
    pub by_window: Vec<Steps>,
    pub bins: Option<TraceBins>,
    /// The first and the number of some consecutive steps that wait to be counted. Most trackers
    /// capture at every step, which then costs one addition.
    first: u64,
    streak: u64,
}

impl Calendar {
    pub fn new(keeps_trace: bool) -> Self {
        let by_window = vec![Steps::default(); Window::START.0 + 1];
        Self { by_window, bins: keeps_trace.then(TraceBins::default), first: 0, streak: 0 }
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

    /// Whether a step has been counted since the last settling.
    pub fn has_begun(&self) -> bool {
        self.streak > 0
    }

    /// How many steps have been counted.
    #[inline]
    pub fn ordinal(&self) -> u64 {
        self.by_window[0].count + self.streak
    }

    /// The step last counted.
    pub fn moment(&self) -> Moment {
        let step = self.first + self.streak.saturating_sub(1);
        let known = self.by_window.get(Window::of(step).0).filter(|steps| steps.count > 0);
        let offset = step - known.map_or(self.first, |steps| steps.first);
        Moment { ordinal: self.ordinal(), step, offset }
    }

    pub fn settle(&mut self) {
        let (first, count) = (self.first, std::mem::take(&mut self.streak));
        if count == 0 {
            return;
        }
        self.first = first.wrapping_add(count);
        let window = Window::of(first).0;
        self.by_window.resize(window + 1, Steps::default());
        self.by_window[0].count += count;
        let steps = &mut self.by_window[window];
        if steps.count == 0 {
            steps.first = first;
        }
        let (size, middle) =
            (count as f64, (first - steps.first) as f64 + (count - 1) as f64 / 2.0);
        steps.count += count;
        steps.sums[0] += size * middle;
        steps.sums[1] += size * middle * middle + size * (size * size - 1.0) / 12.0;
        if let Some(bins) = &mut self.bins {
            bins.count_steps(first, count);
        }
    }
}
