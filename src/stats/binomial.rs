//! The exact test of a share, and its interval.

use super::error::{Error, check_count, check_probability, check_range, check_rate};
use super::result::{Alternative, Interval, Method, TestResult};
use super::tails::boundary;
use statrs::function::factorial::ln_binomial;

/// Beyond this, logarithms of factorials keep too few digits.
const MOST_TRIALS: u64 = 100_000_000_000;

/// Tests whether `successes` out of `trials` fits the probability `share`.
///
/// The statistic and the effect are the observed share. The two-sided p-value sums every outcome
/// that is no more likely than the observed one.
pub fn binomial(
    successes: u64,
    trials: u64,
    share: f64,
    alternative: Alternative,
) -> Result<TestResult, Error> {
    check_trials(successes, trials)?;
    check_probability("share", share)?;
    // The search for the far tail needs a mean without a sign bit, which -0 has.
    let law = Binomial { trials, share: share.abs() };
    let p_value = match alternative {
        Alternative::Less => law.at_most(successes),
        Alternative::Greater => law.at_least(successes),
        Alternative::TwoSided => law.no_more_likely(successes),
    };
    let observed = successes as f64 / trials as f64;
    Ok(TestResult::new(observed, p_value, observed, Method::Exact))
}

/// The two-sided Clopper-Pearson interval for a share, at a `confidence` such as 0.95.
pub fn binomial_interval(successes: u64, trials: u64, confidence: f64) -> Result<Interval, Error> {
    check_trials(successes, trials)?;
    check_rate("confidence", confidence)?;
    let tail = (1.0 - confidence) / 2.0;
    let observed = successes as f64 / trials as f64;
    let law = |share| Binomial { trials, share };
    Ok(Interval {
        low: boundary(observed, 0.0, &|share| law(share).at_least(successes) > tail),
        high: boundary(observed, 1.0, &|share| law(share).at_most(successes) > tail),
    })
}

fn check_trials(successes: u64, trials: u64) -> Result<(), Error> {
    check_count("trials", trials.min(1) as usize, 1)?;
    check_range("trials", trials as f64, trials <= MOST_TRIALS, "at most 1e11")?;
    check_range("successes", successes as f64, successes <= trials, "at most `trials`")
}

/// Tails are summed term by term, since statrs cuts its continued fraction short for many trials.
pub(super) struct Binomial {
    pub trials: u64,
    pub share: f64,
}

impl Binomial {
    fn mean(&self) -> f64 {
        self.trials as f64 * self.share
    }

    pub fn ln_mass(&self, count: u64) -> f64 {
        let times = |count: u64, log: f64| if count == 0 { 0.0 } else { count as f64 * log };
        ln_binomial(self.trials, count)
            + times(count, self.share.ln())
            + times(self.trials - count, (-self.share).ln_1p())
    }

    /// The mass from `count` away from the mean, where the terms only shrink.
    fn outward(&self, count: u64, upward: bool) -> f64 {
        let first = self.ln_mass(count).exp();
        let (mut ahead, odds) = if upward {
            (self.trials - count, self.share / (1.0 - self.share))
        } else {
            (count, (1.0 - self.share) / self.share)
        };
        let (mut term, mut sum) = (first, first);
        while ahead > 0 && term > sum * 1e-18 {
            term *= ahead as f64 / (self.trials - ahead + 1) as f64 * odds;
            sum += term;
            ahead -= 1;
        }
        sum
    }

    fn at_most(&self, count: u64) -> f64 {
        if count == self.trials {
            1.0
        } else if count as f64 <= self.mean() {
            self.outward(count, false)
        } else {
            1.0 - self.outward(count + 1, true)
        }
    }

    fn at_least(&self, count: u64) -> f64 {
        if count == 0 {
            1.0
        } else if count as f64 >= self.mean() {
            self.outward(count, true)
        } else {
            1.0 - self.outward(count - 1, false)
        }
    }

    fn no_more_likely(&self, count: u64) -> f64 {
        let mean = self.mean();
        // The slack keeps rounding from parting two equally likely outcomes.
        let limit = self.ln_mass(count) + 1e-7 + self.trials as f64 * 1e-14;
        let likelier = |count: f64| self.ln_mass(count as u64) > limit;
        if (count as f64) < mean {
            let (start, end) = (mean.ceil(), self.trials as f64 + 1.0);
            let first =
                if likelier(start) { boundary(start, end, &likelier) } else { start } as u64;
            self.at_most(count) + if first > self.trials { 0.0 } else { self.at_least(first) }
        } else {
            let start = mean.floor();
            let last = if likelier(start) { boundary(start, 0.0, &likelier) } else { start };
            self.at_least(count) + if likelier(last) { 0.0 } else { self.at_most(last as u64) }
        }
    }
}
