//! Turning values into whole numbers that keep their order.

use fearless_simd::{Level, dispatch};

/// Equal steps from a lowest value. A larger value never has an earlier bin.
pub(super) struct Bins {
    low: f64,
    per_unit: f64,
    last: f64,
}

impl Bins {
    /// Bins `0..=last` over the range of `values`, unless that is empty or overflows.
    #[inline(always)]
    pub fn spanning(values: &[f64], last: u32) -> Option<Self> {
        let lesser = |a: f64, b: f64| if a < b { a } else { b };
        let (mut low, mut negated_high) = ([values[0]; 8], [-values[0]; 8]);
        let (chunks, rest) = values.as_chunks::<8>();
        for chunk in chunks {
            for lane in 0..8 {
                low[lane] = lesser(low[lane], chunk[lane]);
                negated_high[lane] = lesser(negated_high[lane], -chunk[lane]);
            }
        }
        let low = low.into_iter().chain(rest.iter().copied()).fold(values[0], lesser);
        let high = -negated_high
            .into_iter()
            .chain(rest.iter().map(|value| -value))
            .fold(-values[0], lesser);
        let per_unit = f64::from(last) / (high - low);
        per_unit.is_normal().then_some(Self { low, per_unit, last: f64::from(last) })
    }

    #[inline(always)]
    pub fn of(&self, value: f64) -> i32 {
        nearest_whole(((value - self.low) * self.per_unit).max(0.0).min(self.last))
    }

    /// Fills `dealt` in the order of the bins. Returns where each bin starts, followed by the end.
    pub fn deal(&self, level: Level, values: &[f64], dealt: &mut [f64]) -> Vec<usize> {
        let mut bins = vec![0; values.len()];
        dispatch!(level, _ => for (bin, &value) in bins.iter_mut().zip(values) { *bin = self.of(value) as u16; });
        let mut starts = vec![0; self.last as usize + 2];
        for &bin in &bins {
            starts[usize::from(bin)] += 1;
        }
        for bin in 1..starts.len() {
            starts[bin] += starts[bin - 1];
        }
        for (&bin, &value) in bins.iter().zip(values) {
            let start = &mut starts[usize::from(bin)];
            *start -= 1;
            dealt[*start] = value;
        }
        starts
    }
}

/// Rounds a value within the range of `i32`. Unlike a cast, this vectorises.
#[inline(always)]
pub(super) fn nearest_whole(value: f64) -> i32 {
    (value + (3u64 << 51) as f64).to_bits() as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bins_span_the_values_wherever_the_ends_lie() {
        for offset in [-500.0, 500.0] {
            let mut values: Vec<f64> = (0..=10).map(|step| offset + f64::from(step)).collect();
            for _ in 0..values.len() {
                values.rotate_left(1);
                let bins = Bins::spanning(&values, 40).unwrap();
                let found = [-1.0, 0.0, 3.0, 10.0, 11.0].map(|step| bins.of(offset + step));
                assert_eq!(found, [0, 0, 12, 40, 40]);
            }
        }
    }
}
