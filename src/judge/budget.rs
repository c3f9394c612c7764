//! The false-alarm budget.

/// Amber fails a test too, so it may be only this many times as common as red.
const AMBER: f64 = 3.0;

/// A part of a test's false-alarm rate.
///
/// It cannot be copied, and dividing it leaves parts that add up to the whole. So however the parts
/// are [spent](Self::spend), the chances of a false red add up to no more than the rate.
#[derive(Debug)]
#[must_use]
pub(crate) struct Budget(f64);

impl Budget {
    /// The whole of a test's rate. There is one of these for each verdict.
    pub(super) fn whole(rate: f64) -> Self {
        Self(rate)
    }

    /// Takes a share of what is left.
    pub fn take(&mut self, share: f64) -> Self {
        let part = self.0 * share;
        self.0 -= part;
        Self(part)
    }

    /// So many equal parts.
    pub fn split(self, parts: usize) -> impl Iterator<Item = Self> {
        (0..parts).map(move |_| Self(self.0 / parts as f64))
    }

    /// The same, for a number of parts that is known beforehand.
    pub fn split_in<const PARTS: usize>(self) -> [Self; PARTS] {
        std::array::from_fn(|_| Self(self.0 / PARTS as f64))
    }

    /// Whether a test whose p-value is never below this could turn red on this part.
    pub fn affords(&self, least_p_value: f64) -> bool {
        least_p_value <= self.0
    }

    /// The p-value at or below which a comparison with this budget is amber, if it is not red.
    pub fn amber_level(&self) -> f64 {
        AMBER * self.0
    }

    /// The p-value at or below which one test is red.
    pub fn spend(self) -> f64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_add_up_to_the_whole() {
        let mut budget = Budget::whole(0.08);
        let [first, second] = budget.take(0.25).split_in();
        let spent =
            Vec::from_iter([first, second].into_iter().chain(budget.split(3)).map(Budget::spend));
        assert_eq!(spent, [0.01, 0.01, 0.02, 0.02, 0.02]);
    }
}
