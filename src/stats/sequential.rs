//! Deciding whether a share is high enough in as few trials as possible.

use super::error::{Error, check_probability, check_range, check_rate};
use serde::Serialize;

/// Where a [`SequentialShare`] stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ShareDecision {
    /// More trials are needed.
    Undecided,
    /// The trials favour the good share.
    Good,
    /// The trials favour the bad share.
    Bad,
}

/// Wald's sequential probability ratio test (SPRT) between a good share of successes and a lower,
/// bad one. A true share between the two may be decided either way.
///
/// The thresholds are the inverses of the error rates, which makes the rates guarantees.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SequentialShare {
    good: f64,
    bad: f64,
    false_alarm: f64,
    miss: f64,
    successes: u64,
    trials: u64,
    decision: ShareDecision,
}

impl SequentialShare {
    /// A test that calls a share of `good` or more bad with a chance of at most `false_alarm`, and
    /// a share of `bad` or less good with a chance of at most `miss`.
    pub fn new(good: f64, bad: f64, false_alarm: f64, miss: f64) -> Result<Self, Error> {
        check_probability("good", good)?;
        check_probability("bad", bad)?;
        check_range("bad", bad, bad < good, "below `good`")?;
        check_rate("false_alarm", false_alarm)?;
        check_rate("miss", miss)?;
        Ok(Self {
            good,
            bad,
            false_alarm,
            miss,
            successes: 0,
            trials: 0,
            decision: ShareDecision::Undecided,
        })
    }

    /// Adds one trial. A decision is final: trials after it are ignored.
    pub fn observe(&mut self, success: bool) -> ShareDecision {
        if self.decision == ShareDecision::Undecided {
            self.trials += 1;
            self.successes += u64::from(success);
            let likelihood = |share| {
                super::binomial::Binomial { trials: self.trials, share }.ln_mass(self.successes)
            };
            let for_good = likelihood(self.good) - likelihood(self.bad);
            if for_good <= self.false_alarm.ln() {
                self.decision = ShareDecision::Bad;
            } else if for_good >= -self.miss.ln() {
                self.decision = ShareDecision::Good;
            }
        }
        self.decision
    }

    /// The decision so far.
    pub fn decision(&self) -> ShareDecision {
        self.decision
    }

    /// The number of trials counted.
    pub fn trials(&self) -> u64 {
        self.trials
    }

    /// The number of successes among them.
    pub fn successes(&self) -> u64 {
        self.successes
    }
}
