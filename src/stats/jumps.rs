//! Whether a mean difference could be the work of rare jumps that happened not to come up.
//!
//! Differences from -1 to 1 with a true mean of 0 can look one-sided: if 99 in 100 are 0.01 and one
//! is -0.99, sixty of them are all 0.01 more than half the time. For a given mean and variance, that
//! two-valued kind is the one most apt to mislead, so it is the one tested against.

use statrs::function::{beta::beta_reg, erf::erfc_inv};

/// The evidence that `count` independent differences from -1 to 1 do not have a mean of 0, as the
/// normal score with the same one-sided p-value. `sum` is their total, and `squares` the sum of
/// their squared deviations from their own mean.
pub(crate) fn score_despite_jumps(sum: f64, squares: f64, count: f64) -> f64 {
    let (mean, variance) = ((sum.abs() / count).min(1.0), squares / count);
    // The sample, as so many jumps to -1 and the rest all at one height.
    let jumps = count * variance / (variance + (1.0 + mean) * (1.0 + mean));
    let height = mean + variance / (1.0 + mean);
    // With a mean of 0, a jump has a chance of height / (1 + height). This is that of so few.
    let p_value = beta_reg(count - jumps, jumps + 1.0, 1.0 / (1.0 + height));
    (std::f64::consts::SQRT_2 * erfc_inv(2.0 * p_value.clamp(1e-300, 0.5))).max(0.0)
}

/// The two-sided p-value of one side's count against the other's, where each pair of twins adds 0
/// or 1 to each. It holds however the twins are related, since pairs that add to both only raise it.
pub(crate) fn counts_p_value(first: f64, second: f64) -> f64 {
    let (most, least) = (first.max(second), first.min(second));
    if most == least { 1.0 } else { (2.0 * beta_reg(most, least + 1.0, 0.5)).min(1.0) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::Stream;
    use crate::stats::tails::normal_above;

    /// The p-value of a sample with so many jumps, whose other differences have this height.
    fn p_value(count: f64, jumps: f64, height: f64) -> f64 {
        let sum = (count - jumps) * height - jumps;
        let squares = (count - jumps) * height * height + jumps - sum * sum / count;
        normal_above(score_despite_jumps(sum, squares.max(0.0), count))
    }

    #[test]
    fn a_two_valued_sample_gets_the_binomial_p_value() {
        // scipy: binom.cdf(jumps, count, height / (1 + height)).
        for (count, jumps, height, expected) in [
            (16.0, 0.0, 1.0, 1.52587891e-05),
            (60.0, 0.0, 0.1, 3.28427028e-03),
            (60.0, 3.0, 0.4, 4.26539220e-06),
            (3780.0, 2.0, 0.005, 1.28811496e-06),
            (3780.0, 900.0, 0.35, 1.46629435e-03),
        ] {
            let found = p_value(count, jumps, height);
            assert!((found / expected - 1.0).abs() < 1e-6, "{found}, not {expected}");
        }
    }

    #[test]
    fn counts_get_the_sign_tests_p_value() {
        // scipy: binomtest(first, first + second).pvalue.
        for (first, second, expected) in [
            (12.0, 0.0, 4.88281250e-04),
            (3.0, 17.0, 2.57682800e-03),
            (151.0, 76.0, 7.23530487e-07),
            (5.0, 5.0, 1.00000000e+00),
        ] {
            assert!((counts_p_value(first, second) / expected - 1.0).abs() < 1e-6);
        }
    }

    #[test]
    fn no_rotation_of_a_draw_is_taken_for_a_shift_too_often() {
        let (mut stream, trials, level) = (Stream::new(1, "jumps"), 1500, 0.02);
        for turn in [0.002, 0.02, 0.06, 0.15, 0.3, 0.5] {
            let is_alarm = |_: &u32| {
                let difference = |draw: f64| ((draw + turn) % 1.0).powi(2) - draw.powi(2);
                let all = Vec::from_iter((0..60).map(|_| difference(stream.uniform())));
                let sum: f64 = all.iter().sum();
                let squares = all.iter().map(|each| (each - sum / 60.0).powi(2)).sum();
                sum > 0.0 && normal_above(score_despite_jumps(sum, squares, 60.0)) <= level
            };
            // At 2%, more than 46 has a chance of 0.2%.
            let alarms = (0..trials).filter(is_alarm).count();
            assert!(alarms <= 46, "{alarms} of {trials} when turned by {turn}");
        }
    }
}
