//! Choosing the scale of a file's times, and turning them into steps.

use crate::record::TimeScale;

/// The first and last time of a run, and how many different times it has.
pub(super) type TimeSpan = (f64, f64, u64);

/// The step that a time belongs to: step 3 ends at time 3, or a hair after, as sums of 0.1 do.
#[inline]
pub(super) fn whole_step(time: f64) -> u64 {
    // Adding 2^52 rounds to a whole number, and leaves it in the low bits. That vectorises.
    const SHIFT: f64 = (1u64 << 52) as f64;
    let time = time.clamp(0.0, 4e15);
    let nearest = time + SHIFT;
    nearest.to_bits().wrapping_sub(SHIFT.to_bits()) + u64::from(time - (nearest - SHIFT) > 1e-6)
}

impl TimeScale {
    /// The scale on which the runs start at step 0, and the usual gap between times is one step.
    pub(super) fn fit(spans: &[TimeSpan], is_date: bool) -> Self {
        let gaps = spans
            .iter()
            .filter(|span| span.2 > 1)
            .map(|span| (span.1 - span.0) / (span.2 - 1) as f64);
        let mut gaps: Vec<f64> = gaps.filter(|gap| gap.is_normal()).collect();
        gaps.sort_by(f64::total_cmp);
        let first = spans.iter().map(|span| span.0).fold(f64::INFINITY, f64::min);
        let Some(gap) = gaps.get(gaps.len() / 2) else { return Self { is_date, ..Self::STEPS } };
        let unit = format!("{gap:.8e}").parse().unwrap_or(*gap);
        // Times 1, 2, 3 stay steps 1, 2, 3.
        Self { origin: if (first / unit - 1.0).abs() < 0.01 { 0.0 } else { first }, unit, is_date }
    }

    /// Whether two scales give nearly the same steps.
    pub(super) fn is_near(&self, other: &Self) -> bool {
        self.is_date == other.is_date
            && (0.5..2.0).contains(&(self.unit / other.unit))
            && (self.origin - other.origin).abs() < 2.0 * self.unit
    }

    /// The nearest step. Times before the origin fall in step 0.
    #[inline]
    pub(super) fn step(&self, time: f64) -> u64 {
        whole_step(if *self == Self::STEPS { time } else { (time - self.origin) / self.unit - 0.5 })
    }
}
