//! Twins that read the same draws out of step.
//!
//! One more draw early in a run makes its twin's later events come a step sooner. Nearly every pair
//! then moves a little the same way, and a rare one a long way back, so the pairs at hand can look
//! like a change. Such twins give themselves away by drawing closer as windows grow, where a fault
//! drives them apart. So a shift has to stand out against the most that the twins have differed by.
//!
//! This only keeps amber rare where a baseline has no depth. No red rests on it.

use super::twins::Twins;
use crate::capture::Statistic;

/// The standard errors by which it has to. Fewer let lagged twins through, and more lose faults.
const LEAST_ERRORS: f64 = 2.5;
/// Twins whose differences are this share of unrelated runs' gain nothing from being paired.
const LOOSE: f64 = 0.7;
/// In a sweep no twins look loose, so lag is suspected only where this share of them move one way.
const ONE_SIDED: f64 = 0.75;

/// The differences in one column of pairs.
pub(in crate::judge) struct Gap {
    shift: f64,
    /// Their standard deviation.
    noise: f64,
    /// What that would be between unrelated runs.
    unrelated: f64,
    pairs: f64,
    /// The share of the differences that have the commoner sign.
    agreement: f64,
}

impl Gap {
    /// `None` unless some twins differ.
    pub fn of(pairs: &[Twins]) -> Option<Self> {
        let unit = pairs.iter().fold(0.0, |most, pair| pair.shift.abs().max(most));
        let origin = pairs.iter().find(|pair| pair.shift != 0.0)?.values[0];
        let (mut rises, mut falls) = (0.0f64, 0.0);
        let (mut count, mut sums, mut squares) = (0.0, [0.0; 3], [0.0; 3]);
        for &Twins { values: [before, after], shift, .. } in pairs {
            if !(before.is_nan() || after.is_nan()) {
                let [a, b, c] = [shift / unit, (before - origin) / unit, (after - origin) / unit];
                sums = [sums[0] + a, sums[1] + b, sums[2] + c];
                squares = [squares[0] + a * a, squares[1] + b * b, squares[2] + c * c];
                count += 1.0;
                rises += f64::from(shift > 0.0);
                falls += f64::from(shift < 0.0);
            }
        }
        let variance = |of: usize| {
            (squares[of] - sums[of] * sums[of] / count).max(0.0) / f64::max(count - 1.0, 1.0)
        };
        Some(Self {
            shift: unit * (sums[0] / count),
            noise: unit * variance(0).sqrt(),
            unrelated: unit * (variance(1) + variance(2)).sqrt(),
            pairs: count,
            agreement: rises.max(falls) / (rises + falls),
        })
    }

    /// From 0 for twins that move together, to 1 for those as unlike as any two runs.
    fn looseness(&self) -> f64 {
        if self.unrelated > 0.0 { (self.noise / self.unrelated).min(1.0) } else { 0.0 }
    }
}

/// The most that one metric's twins have differed by, in the windows so far.
#[derive(Clone, Copy, Default)]
pub(in crate::judge) struct Parting {
    looseness: f64,
    /// By unit. In a sweep, runs differ by their parameters too, which makes a share of that too much.
    sweep_noise: Option<[f64; 3]>,
    is_category: bool,
}

impl Parting {
    pub fn new(is_sweep: bool, is_category: bool) -> Self {
        Self { looseness: 0.0, sweep_noise: is_sweep.then_some([0.0; 3]), is_category }
    }

    /// A derived metric has no earlier windows, so it goes by its sources'. In a sweep theirs say
    /// nothing of it, and its twins are taken to have been as far apart as any runs.
    pub fn of_derived<'a>(sources: impl Iterator<Item = &'a Self>) -> Self {
        let looseness = sources.map(|own| if own.is_sweep() { 1.0 } else { own.looseness });
        Self { looseness: looseness.fold(0.0, f64::max), ..Self::default() }
    }

    pub fn is_sweep(&self) -> bool {
        self.sweep_noise.is_some()
    }

    fn unit(&self, statistic: Statistic) -> usize {
        match statistic {
            Statistic::Missing => 0,
            Statistic::Mean => 1,
            _ if statistic.has_units() && !self.is_category => 1,
            _ => 2,
        }
    }

    pub fn note(&mut self, gap: &Gap, statistic: Statistic) {
        self.looseness = self.looseness.max(gap.looseness());
        let unit = self.unit(statistic);
        if let Some(noise) = &mut self.sweep_noise {
            noise[unit] = noise[unit].max(gap.noise);
        }
    }

    /// The least shift in a later window that lag cannot explain.
    pub fn least_shift(&self, gap: &Gap, statistic: Statistic) -> f64 {
        if gap.looseness() >= LOOSE || (self.is_sweep() && gap.agreement < ONE_SIDED) {
            return 0.0;
        }
        let most = self.sweep_noise.map_or(f64::INFINITY, |noise| noise[self.unit(statistic)]);
        (self.looseness * gap.unrelated).min(most) / gap.pairs.sqrt() * LEAST_ERRORS
    }

    /// Whether lag could have made the shift of these pairs.
    pub fn explains(&self, pairs: &[Twins], statistic: Statistic) -> bool {
        self.looseness > 0.0
            && Gap::of(pairs).is_some_and(|gap| gap.shift.abs() < self.least_shift(&gap, statistic))
    }
}
