//! The `Expectation`: something known about the runs as a whole.

use std::fmt::Display;
use std::sync::Arc;

use super::expected;
use super::trial::{Finding, Halt, Rates, Trial};
use crate::check::Fact;
use crate::record::tolerance::Tolerance;
use crate::tester::Tester;

type Decide<S> = dyn Fn(&Tester<S>, &Trial, Rates) -> Result<Finding, Halt> + Send + Sync;

/// Something that theory, or the specification, says about the runs as a whole.
///
/// ```
/// # use simwarden::Expectation;
/// # use simwarden::prelude::*;
/// # struct Die { stream: Stream, face: usize }
/// # impl Simulation for Die {
/// #     fn step(&mut self) -> Outcome { Ok(self.face = 1 + self.stream.below(6)) }
/// # }
/// Tester::new("die", |seed| Die { stream: Stream::new(seed, "die"), face: 0 })
///     .track(value("face", |die: &Die| die.face.to_string()).at(Schedule::range(1..)))
///     .expect(Expectation::uniform("face", 1..=6))
///     .expect(Expectation::typically(0.9, 0.8, eventually("a six", 30, |die: &Die| die.face == 6)))
///     .assert();
/// ```
#[must_use]
pub struct Expectation<S> {
    name: String,
    miss_rate: f64,
    decide: Arc<Decide<S>>,
}

impl<S: 'static> Expectation<S> {
    /// A fact holds in at least the share `good` of runs. Runs are made until that is decided.
    ///
    /// A true share of `good` or more goes red at no more than the test's false-alarm rate, and
    /// one of `bad` or less goes green at no more than the [miss rate](Self::miss_rate). One
    /// between may go either way, and the nearer the two are, the more runs it takes.
    ///
    /// A run that ends before the fact's steps counts against it. One with nothing to check is left out.
    pub fn typically(good: f64, bad: f64, fact: impl Fact<S>) -> Self {
        Self::new(format!("typically {}", fact.name()), move |tester, trial, rates| {
            let mut alone = tester.clone();
            (alone.probes.trackers, alone.probes.facts) = Default::default();
            expected::share(
                trial,
                trial.arm(&alone.fact(fact.clone()), "the model")?,
                good,
                bad,
                rates,
            )
        })
    }

    /// The mean of a metric, or the share of a category such as `state=Recovered`, is shown to lie
    /// within a margin of a known value. Each run's mean counts once, whatever its number of values.
    /// For a final value, track it at [`Schedule::end`](crate::Schedule::end).
    pub fn mean(metric: &str, known: f64, margin: Tolerance) -> Self {
        let metric = metric.to_owned();
        Self::new(format!("mean of {metric}"), move |tester, trial, rates| {
            expected::mean(trial, trial.base(tester)?, &metric, known, margin, rates)
        })
    }

    /// A metric that has one value in each run follows the distribution with this cumulative function.
    pub fn distribution(metric: &str, cdf: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        let metric = metric.to_owned();
        Self::new(format!("distribution of {metric}"), move |tester, trial, rates| {
            expected::distribution(trial, trial.base(tester)?, &metric, &cdf, rates)
        })
    }

    /// A choice, tracked as text or an enum, falls evenly on these options and on no others.
    pub fn uniform(tracker: &str, options: impl IntoIterator<Item = impl Display>) -> Self {
        Self::weighted(tracker, options.into_iter().map(|option| (option, 1.0)))
    }

    /// A choice, tracked as text or an enum, follows these weights.
    pub fn weighted(tracker: &str, weights: impl IntoIterator<Item = (impl Display, f64)>) -> Self {
        let weights: Vec<(String, f64)> =
            weights.into_iter().map(|(option, weight)| (option.to_string(), weight)).collect();
        let tracker = tracker.to_owned();
        Self::new(format!("choice of {tracker}"), move |tester, trial, rates| {
            super::choice::choice(trial, trial.base(tester)?, &tracker, &weights, rates)
        })
    }

    /// Sets the highest chance of a green for a share or a mean that is wrong. The default is 0.01.
    pub fn miss_rate(self, rate: f64) -> Self {
        Self { miss_rate: rate, ..self }
    }

    fn new(
        name: String,
        decide: impl Fn(&Tester<S>, &Trial, Rates) -> Result<Finding, Halt> + Send + Sync + 'static,
    ) -> Self {
        Self { name, miss_rate: 0.01, decide: Arc::new(decide) }
    }
}

impl<S: 'static> Tester<S> {
    /// Adds an expectation. It shares the test's false-alarm rate, and the test then has no
    /// baseline unless it [names one](Self::baseline).
    pub fn expect(self, expectation: Expectation<S>) -> Self {
        let Expectation { name, miss_rate, decide } = expectation;
        self.claim(name, false, move |tester, trial, budget| {
            crate::stats::error::check_rate("miss rate", miss_rate)?;
            decide(tester, trial, Rates { budget, miss: miss_rate })
        })
    }
}
