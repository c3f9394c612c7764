//! Tests of means and spreads.

use super::describe::{mean, median, standard_deviation, unit_scale};
use super::error::{Error, check_length, check_range, check_rate, check_samples};
use super::result::{Alternative, Interval, Method, TestResult};
use super::tails::{boundary, fisher_above, student_above};
use std::ops::RangeInclusive;

/// Welch's t test of `mean(x) - mean(y)`, which is also the effect. The statistic is t.
///
/// Two samples of one and the same constant give a p-value of 1; of two different constants,
/// [`Error::NoSpread`].
pub fn welch_t(x: &[f64], y: &[f64], alternative: Alternative) -> Result<TestResult, Error> {
    Difference::unpaired(x, y)?.test(alternative)
}

/// Welch's two-sided interval for `mean(x) - mean(y)`, at a `confidence` such as 0.95.
pub fn welch_interval(x: &[f64], y: &[f64], confidence: f64) -> Result<Interval, Error> {
    check_rate("confidence", confidence)?;
    let Difference { estimate, error, freedom, scale } = Difference::unpaired(x, y)?;
    let tail = (1.0 - confidence) / 2.0;
    let reach = error * boundary(0.0, 1e100, &|t| student_above(t, freedom) > tail);
    Ok(Interval { low: (estimate - reach) / scale, high: (estimate + reach) / scale })
}

/// The t test of the mean of `x[i] - y[i]`, which is also the effect. The statistic is t.
///
/// Differences that are all 0 give a p-value of 1; all another constant, [`Error::NoSpread`].
pub fn paired_t(x: &[f64], y: &[f64], alternative: Alternative) -> Result<TestResult, Error> {
    Difference::paired(x, y)?.test(alternative)
}

/// Two one-sided Welch tests (TOST). A *small* p-value shows that `mean(x) - mean(y)` lies inside
/// `margin`.
///
/// The effect is that difference, and the statistic is its distance inside the nearer end of the
/// margin, in standard errors. Samples without any spread are taken at their word: the p-value is
/// 0 or 1.
pub fn equivalence(x: &[f64], y: &[f64], margin: RangeInclusive<f64>) -> Result<TestResult, Error> {
    Difference::unpaired(x, y)?.within(margin)
}

/// [`equivalence`] for the mean of `x[i] - y[i]`.
pub fn paired_equivalence(
    x: &[f64],
    y: &[f64],
    margin: RangeInclusive<f64>,
) -> Result<TestResult, Error> {
    Difference::paired(x, y)?.within(margin)
}

/// The F test of `variance(x) / variance(y)`, which is the statistic and the effect.
///
/// It holds its error rate only for normal data; [`brown_forsythe`] does not need that. Two
/// constant samples give a p-value of 1, and a single one [`Error::NoSpread`].
pub fn f_test(x: &[f64], y: &[f64], alternative: Alternative) -> Result<TestResult, Error> {
    check_samples(x, y, 2)?;
    let scale = unit_scale(x.iter().chain(y));
    let [x_spread, y_spread] =
        [x, y].map(|sample| standard_deviation(&shifted(sample, scale, 0.0)));
    if x_spread == 0.0 && y_spread == 0.0 {
        return Ok(TestResult::new(1.0, 1.0, 1.0, Method::Exact));
    } else if x_spread == 0.0 || y_spread == 0.0 {
        return Err(Error::NoSpread);
    }
    let ratio = (x_spread / y_spread).powi(2);
    let (n, m) = ((x.len() - 1) as f64, (y.len() - 1) as f64);
    let p_value = alternative.p_value(fisher_above(1.0 / ratio, m, n), fisher_above(ratio, n, m));
    Ok(TestResult::new(ratio, p_value, ratio, Method::Asymptotic))
}

/// The Brown-Forsythe test of whether `x` and `y` are equally spread about their medians.
///
/// The statistic is F. The effect is the mean distance from the median in `x`, less that in `y`.
pub fn brown_forsythe(x: &[f64], y: &[f64], alternative: Alternative) -> Result<TestResult, Error> {
    check_samples(x, y, 2)?;
    let scale = unit_scale(x.iter().chain(y));
    let [x, y] = [x, y].map(|sample| {
        let values = shifted(sample, scale, sample[0]);
        let centre = median(&values);
        values.iter().map(|value| (value - centre).abs()).collect::<Vec<_>>()
    });
    let (n, m) = (x.len() as f64, y.len() as f64);
    let freedom = n + m - 2.0;
    let [x_part, y_part] =
        [&x, &y].map(|sample| standard_deviation(sample) * ((sample.len() - 1) as f64).sqrt());
    let error = x_part.hypot(y_part) * ((1.0 / n + 1.0 / m) / freedom).sqrt();
    let result =
        Difference { estimate: mean(&x) - mean(&y), error, freedom, scale }.test(alternative)?;
    Ok(TestResult { statistic: result.statistic.powi(2), ..result })
}

fn shifted(values: &[f64], scale: f64, origin: f64) -> Vec<f64> {
    values.iter().map(|value| value * scale - origin * scale).collect()
}

fn standard_error(values: &[f64]) -> f64 {
    standard_deviation(values) / (values.len() as f64).sqrt()
}

/// An estimate and its standard error, both multiplied by `scale` so that neither overflows.
struct Difference {
    estimate: f64,
    error: f64,
    freedom: f64,
    scale: f64,
}

impl Difference {
    fn unpaired(x: &[f64], y: &[f64]) -> Result<Self, Error> {
        check_samples(x, y, 2)?;
        let scale = unit_scale(x.iter().chain(y));
        let [x_offsets, y_offsets] = [x, y].map(|sample| shifted(sample, scale, sample[0]));
        let estimate = (x[0] * scale - y[0] * scale) + (mean(&x_offsets) - mean(&y_offsets));
        let (x_error, y_error) = (standard_error(&x_offsets), standard_error(&y_offsets));
        let error = x_error.hypot(y_error);
        let part = |own: f64, count: usize| (own / error).powi(4) / (count - 1) as f64;
        let freedom =
            if error > 0.0 { 1.0 / (part(x_error, x.len()) + part(y_error, y.len())) } else { 1.0 };
        Ok(Self { estimate, error, freedom, scale })
    }

    fn paired(x: &[f64], y: &[f64]) -> Result<Self, Error> {
        check_samples(x, y, 2)?;
        check_length("y", y.len(), x.len())?;
        let scale = unit_scale(x.iter().chain(y));
        let differences: Vec<f64> = x.iter().zip(y).map(|(a, b)| a * scale - b * scale).collect();
        Ok(Self {
            estimate: mean(&differences),
            error: standard_error(&differences),
            freedom: (x.len() - 1) as f64,
            scale,
        })
    }

    fn test(&self, alternative: Alternative) -> Result<TestResult, Error> {
        if self.error == 0.0 {
            let same = TestResult::new(0.0, 1.0, 0.0, Method::Exact);
            return (self.estimate == 0.0).then_some(same).ok_or(Error::NoSpread);
        }
        let t = self.estimate / self.error;
        let p_value =
            alternative.p_value(student_above(-t, self.freedom), student_above(t, self.freedom));
        Ok(TestResult::new(t, p_value, self.estimate / self.scale, Method::Asymptotic))
    }

    fn within(&self, margin: RangeInclusive<f64>) -> Result<TestResult, Error> {
        let (low, high) = margin.into_inner();
        check_range("margin", high - low, low < high, "a range of positive width")?;
        let effect = self.estimate / self.scale;
        let t = if self.error > 0.0 {
            (self.estimate - low * self.scale).min(high * self.scale - self.estimate) / self.error
        } else if (low..=high).contains(&effect) {
            f64::INFINITY
        } else {
            f64::NEG_INFINITY
        };
        Ok(TestResult::new(t, student_above(t, self.freedom), effect, Method::Asymptotic))
    }
}
