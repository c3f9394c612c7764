//! What every test is asked, and what it answers.

use serde::Serialize;

/// The departure that a test looks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Alternative {
    /// Either direction.
    #[default]
    TwoSided,
    /// The first sample is the smaller.
    Less,
    /// The first sample is the larger.
    Greater,
}

impl Alternative {
    /// The p-value from the two tails, each of which includes the observed value.
    pub(crate) fn p_value(self, lower: f64, upper: f64) -> f64 {
        match self {
            Self::TwoSided => 2.0 * lower.min(upper),
            Self::Less => lower,
            Self::Greater => upper,
        }
    }
}

/// How a p-value was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// From every possible outcome, given the ties in the data.
    Exact,
    /// From a distribution that the statistic approaches in large or normal samples.
    Asymptotic,
    /// From seeded resamples. Valid at any size, but never below `1 / (resamples + 1)`, except that
    /// a gross misfit of counts gets a smaller p-value from a bound.
    MonteCarlo,
}

/// The answer of a test. Each test says what its statistic and effect are.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TestResult {
    /// The test statistic.
    pub statistic: f64,
    /// From 0 to 1, and never NaN.
    pub p_value: f64,
    /// The size of the departure, in terms that do not grow with the sample.
    pub effect: f64,
    /// How the p-value was found.
    pub method: Method,
}

impl TestResult {
    pub(crate) fn new(statistic: f64, p_value: f64, effect: f64, method: Method) -> Self {
        debug_assert!(!p_value.is_nan());
        Self { statistic, p_value: p_value.clamp(0.0, 1.0), effect, method }
    }
}

/// A confidence interval, both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}
