//! Readings from 0 to 1 of one summary of one run. Being bounded, no single run can swamp their sum.

use crate::capture::{Statistic, Window};

/// Where a summary usually lies. It is fixed from other runs than those that it measures.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UsualRange {
    pub low: f64,
    pub high: f64,
    /// A difference that is mere rounding.
    pub slack: f64,
}

impl UsualRange {
    /// From the 5th to the 95th percentile of values in rising order or, if those are one and the
    /// same, from the least to the greatest. Its ends are NaN if there are no values.
    pub fn of(sorted: &[f64], slack: f64) -> Self {
        let trimmed = |cut: usize| match sorted {
            [] => Self { low: f64::NAN, high: f64::NAN, slack },
            _ => Self { low: sorted[cut], high: sorted[sorted.len() - 1 - cut], slack },
        };
        Some(trimmed(sorted.len() / 25)).filter(Self::varies).unwrap_or(trimmed(0))
    }

    #[inline]
    pub fn width(&self) -> f64 {
        self.high - self.low
    }

    #[inline]
    pub fn varies(&self) -> bool {
        self.width() > self.slack && self.width() < f64::INFINITY
    }

    /// How far along the range a value lies. One that is absent counts as the middle.
    #[inline]
    pub fn level(&self, value: f64) -> f64 {
        match self.varies() && !value.is_nan() {
            true => ((value - self.low) / self.width()).clamp(0.0, 1.0),
            false => 0.5,
        }
    }
}

/// One way to read a summary against its usual range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Gauge {
    /// 0 at the low end and below, and 1 at the high end and above.
    Level,
    /// 1 in the upper half of the range and above.
    Upper,
    /// 0 in the middle, and 1 at either end and beyond.
    Scatter,
    /// 1 if it is more than the range's width below it.
    FarBelow,
    FarAbove,
    /// 1 if it is below the range at all.
    Below,
    Above,
}

impl Gauge {
    pub const ALL: [Self; 7] = [
        Self::Level,
        Self::Upper,
        Self::Scatter,
        Self::FarBelow,
        Self::FarAbove,
        Self::Below,
        Self::Above,
    ];

    /// Whether it reads only 0 or 1, so that its sum is a number of runs.
    pub fn is_count(self) -> bool {
        !matches!(self, Self::Level | Self::Scatter)
    }

    /// Whether it counts runs outside the usual range.
    pub fn is_outside(self) -> bool {
        self.is_count() && self != Self::Upper
    }

    /// What a reading of 1 is stored as. Sums are rounded to whole numbers of these.
    pub fn unit(self, statistic: Statistic) -> f64 {
        match self {
            // The smallest changes show here.
            Self::Level if statistic.is_main() => 16.0,
            _ if self.is_count() => 1.0,
            _ => 4.0,
        }
    }

    /// Whether it is kept for a summary. More would cost room and power, and add little.
    pub fn is_kept(self, window: Window, statistic: Statistic, is_sweep: bool) -> bool {
        match self {
            Self::Level | Self::Upper | Self::FarBelow | Self::FarAbove => true,
            Self::Scatter => statistic.is_main(),
            Self::Below | Self::Above => is_sweep && statistic.is_main() && window == Window::WHOLE,
        }
    }
}
