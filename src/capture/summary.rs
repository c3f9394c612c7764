//! What is kept of a metric: a few statistics per window.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::digest::ValueDigest;
use super::step_log::StepLog;
use super::trace::Trace;
use super::window::Window;
use crate::sim::{float_noise, round_within, single_noise};

/// One of the numbers that summarise a metric in a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Statistic {
    /// Values per captured step: the population size, or the rate of an event or category.
    Count,
    /// The share of values that were missing, NaN or infinite.
    Missing,
    /// The mean. For a category, its share of all values.
    Mean,
    /// The standard deviation, over agents and steps.
    Spread,
    /// The smallest value.
    Min,
    /// The largest value.
    Max,
    /// The mean absolute value.
    Size,
    /// The mean absolute change of the step's mean, or of a category's count, from one captured step
    /// to the next.
    Change,
    /// How the step's mean, or a category's count, rises with the step: the fitted rise over one
    /// standard deviation of the steps. It moves when something happens sooner or later.
    Trend,
}

impl Statistic {
    /// Every statistic, in the order that files store them.
    pub const ALL: [Self; 9] = {
        use Statistic::*;
        [Count, Missing, Mean, Spread, Min, Max, Size, Change, Trend]
    };

    /// Whether it is one of those that say most, and are looked at in more ways.
    pub(crate) fn is_main(self) -> bool {
        matches!(self, Self::Mean | Self::Count)
    }

    /// Whether the statistic is in the metric's own units.
    pub(crate) fn has_units(self) -> bool {
        !matches!(self, Self::Count | Self::Missing)
    }
}

impl fmt::Display for Statistic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Count => "values per step",
            Self::Missing => "share missing",
            Self::Mean => "mean",
            Self::Spread => "spread",
            Self::Min => "min",
            Self::Max => "max",
            Self::Size => "mean size",
            Self::Change => "step change",
            Self::Trend => "trend",
        })
    }
}

/// The statistics of one metric in one window, rounded to about six digits of what varies.
#[derive(Clone, Copy, Debug)]
pub struct Summary([f64; Self::SINGLE + 1]);

impl Summary {
    /// After the statistics comes a mark: 1 if the values were `f32`s, whose rounding is coarser,
    /// and 2 if they were nothing but rounding error. That of a derived metric is negative.
    const SINGLE: usize = Statistic::ALL.len();

    const RESIDUE: f64 = 2.0;

    /// How many numbers a file keeps of a summary.
    pub(crate) const SLOTS: usize = Self::SINGLE + 1;

    /// A window in which nothing was captured.
    pub(crate) const EMPTY: Self = {
        let mut values = [f64::NAN; Self::SINGLE + 1];
        values[Statistic::Count as usize] = 0.0;
        values[Statistic::Missing as usize] = 0.0;
        Self(values)
    };

    /// A window of which nothing is known.
    pub(crate) const UNKNOWN: Self = Self([f64::NAN; Self::SINGLE + 1]);

    /// Rounds as it builds, so that a fresh run and a stored one are treated alike.
    pub(crate) fn new(statistics: &[(Statistic, f64)]) -> Self {
        let (mut exact, mut rounded) = (Self::EMPTY, Self::EMPTY);
        for &(statistic, value) in statistics {
            exact.0[statistic as usize] = value.clamp(f64::MIN, f64::MAX);
        }
        for &(statistic, _) in statistics {
            rounded.0[statistic as usize] =
                round_within(exact.raw(statistic), exact.resolution(statistic));
        }
        rounded
    }

    /// The same, marked if its values were `f32`s.
    pub(super) fn of_singles(mut self, is_single: bool) -> Self {
        self.0[Self::SINGLE] = if is_single { 1.0 } else { f64::NAN };
        self
    }

    /// The same, marked as made of rounding error alone.
    pub(super) fn of_residue(mut self) -> Self {
        self.0[Self::SINGLE] = Self::RESIDUE;
        self
    }

    /// Given one category's summary, that of another which did not come up in the same run.
    pub(crate) fn of_absent_kin(&self) -> Self {
        Self(self.0.map(|value| if value.is_nan() { value } else { 0.0 }))
    }

    /// A single exact number, such as the length of a run, as a mean.
    pub(crate) fn of_count(count: u64) -> Self {
        let mut summary = Self::EMPTY;
        summary.0[Statistic::Mean as usize] = count as f64;
        summary
    }

    /// Whether this is the summary of a derived metric.
    pub(crate) fn is_derived(&self) -> bool {
        self.0[Self::SINGLE] < 0.0
    }

    pub(super) fn is_residue(&self) -> bool {
        self.0[Self::SINGLE] == Self::RESIDUE
    }

    /// How far rounding may move one of the values.
    pub(super) fn noise(&self) -> f64 {
        let (size, spread) = (self.raw(Statistic::Size), self.raw(Statistic::Spread));
        float_noise(size).max(self.0[Self::SINGLE] * single_noise(size, spread))
    }

    pub(crate) fn slots(&self) -> &[f64; Self::SLOTS] {
        &self.0
    }

    pub(crate) fn from_slots(slots: [f64; Self::SLOTS]) -> Self {
        Self(slots)
    }

    /// A statistic, unless the window held too few finite values for it.
    pub fn get(&self, statistic: Statistic) -> Option<f64> {
        Some(self.raw(statistic)).filter(|value| !value.is_nan())
    }

    /// A statistic, NaN where there is none.
    #[inline]
    pub(crate) fn raw(&self, statistic: Statistic) -> f64 {
        self.0[statistic as usize]
    }

    /// The largest difference in a statistic that is put down to rounding.
    pub(crate) fn resolution(&self, statistic: Statistic) -> f64 {
        let (value, size) = (self.raw(statistic).abs(), self.raw(Statistic::Size));
        let spread = self.raw(Statistic::Spread);
        // The mean carries most of the evidence. The rest keep fewer digits, for a smaller file.
        let kept = match statistic {
            _ if self.is_derived() => return -self.0[Self::SINGLE],
            Statistic::Count => return (1e-6 * value).min(1e-3),
            Statistic::Trend if size.is_nan() => return 1e-4 * self.raw(Statistic::Count),
            _ if statistic == Statistic::Missing || size.is_nan() => return 1e-6 * value,
            _ if self.is_residue() => {
                return 4.0 * self.raw(Statistic::Max).max(-self.raw(Statistic::Min));
            }
            Statistic::Mean => 1e-6 * value.min(spread),
            Statistic::Change => 1e-5 * value,
            Statistic::Trend => 1e-3 * spread,
            _ => 1e-5 * value.min(spread),
        };
        self.noise().max(kept)
    }

    /// The largest difference in a statistic that another floating-point type could make, in a metric
    /// whose values have this [span](Metric::span). Values that were once `f32`s cannot always be told.
    pub(crate) fn harmless_shift(&self, statistic: Statistic, span: f64) -> f64 {
        let size = self.get(Statistic::Size).filter(|_| statistic.has_units()).unwrap_or(0.0);
        // A count that moves by 1 has moved, and so has a metric whose values lie this close together.
        let most = if span > 0.0 { (1e-3 * span).min(0.2) } else { 0.2 };
        self.resolution(statistic).max(single_noise(size, f64::INFINITY).min(most))
    }

    /// How far a statistic moved from `before`: zero if by rounding alone, or if either lacks it.
    #[inline]
    pub(crate) fn shift_from(&self, before: &Self, statistic: Statistic) -> f64 {
        let shift = self.raw(statistic) - before.raw(statistic);
        if shift == 0.0 || shift.is_nan() {
            return 0.0;
        }
        let rounding = self.resolution(statistic).max(before.resolution(statistic));
        if shift.abs() <= 1.01 * rounding { 0.0 } else { shift.clamp(f64::MIN, f64::MAX) }
    }
}

impl PartialEq for Summary {
    fn eq(&self, other: &Self) -> bool {
        Statistic::ALL.iter().all(|&each| self.get(each) == other.get(each))
    }
}

/// Written as an array in the order of [`Statistic::ALL`], with `null` for an absent statistic.
/// Those at the end are left out.
impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let absent = self.0.iter().rev().take_while(|value| value.is_nan()).count();
        serializer.collect_seq(self.0[..self.0.len() - absent].iter().map(|&value| Short(value)))
    }
}

impl<'de> Deserialize<'de> for Summary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Vec::<Option<f64>>::deserialize(deserializer)?;
        if !(2..=Self::SINGLE + 1).contains(&stored.len()) {
            return Err(serde::de::Error::invalid_length(stored.len(), &"2 to 10 numbers"));
        }
        Ok(Self(std::array::from_fn(|index| {
            stored.get(index).copied().flatten().unwrap_or(f64::NAN)
        })))
    }
}

/// A number that is written without ".0" when it is whole.
struct Short(f64);

impl Serialize for Short {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 as i32 {
            whole if f64::from(whole) == self.0 => serializer.serialize_i32(whole),
            _ => serializer.serialize_f64(self.0),
        }
    }
}

/// What one run showed of one metric.
///
/// A tracker of numbers gives one metric with the tracker's name. Fields of a struct become
/// `tracker.field`, and each text or enum value a category, `tracker=value`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    /// The metric's name.
    pub name: Arc<str>,
    /// How many values the run had in all or, for a category, how often it came up.
    pub count: u64,
    pub(crate) windows: Box<[Summary]>,
    /// The metric over time. Only some runs keep it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<Box<Trace>>,
    /// Stands for all its values, in order. Older files have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) digest: Option<f64>,
}

impl Metric {
    pub(crate) fn new(name: Arc<str>, count: u64, windows: Box<[Summary]>) -> Self {
        Self { name, count, windows, trace: None, digest: None }
    }

    /// The same, with the digest of its values.
    pub(super) fn with_digest(self, digest: &ValueDigest) -> Self {
        let value = digest.value(self.summary(Window::WHOLE).raw(Statistic::Size));
        let digest = Some(round_within(value, self.digest_noise())).filter(|own| own.is_finite());
        Self { digest, ..self }
    }

    fn digest_noise(&self) -> f64 {
        let noise = self.summary(Window::WHOLE).noise();
        if noise > 0.0 { noise } else { float_noise(1.0) }
    }

    /// Whether both had the same values in the same order, as far as is known. Rounding is forgiven
    /// and, if `may_be_single`, so is what `f32`s could do even where nothing shows that they were.
    pub(crate) fn has_same_values(&self, other: &Self, may_be_single: bool) -> bool {
        let wholes = [self, other].map(|own| own.summary(Window::WHOLE));
        let single = single_noise(wholes[0].raw(Statistic::Size), f64::INFINITY);
        let noise = self.digest_noise().max(other.digest_noise());
        // The errors of all values add up in a digest to about that of one, and seldom to far more.
        let most = 8.0 * if may_be_single { noise.max(single) } else { noise };
        wholes.iter().any(|whole| whole.is_residue())
            || self
                .digest
                .zip(other.digest)
                .is_none_or(|(own, theirs)| (own - theirs).abs() <= most)
    }

    /// A derived metric. Its value is its mean, and its mark is its resolution, negated.
    pub(crate) fn derived(name: Arc<str>, value: f64, resolution: f64) -> Self {
        let mut summary = Summary::UNKNOWN;
        (summary.0[Statistic::Mean as usize], summary.0[Summary::SINGLE]) = (value, -resolution);
        Self::new(name, 0, Box::new([summary]))
    }

    /// Whether the metric is made from others, as `correlation of x and y` is. It then has a mean
    /// for the whole run, and nothing else.
    pub fn is_derived(&self) -> bool {
        self.summary(Window::WHOLE).is_derived()
    }

    /// The summary of a window.
    #[inline]
    pub fn summary(&self, window: Window) -> &Summary {
        self.windows.get(window.0).unwrap_or(&Summary::EMPTY)
    }

    /// The windows that the run reached, after the whole run.
    pub fn windows(&self) -> impl Iterator<Item = Window> + use<> {
        (0..self.windows.len()).map(Window)
    }

    /// Whether the metric counts one category. Its mean is then the category's share.
    pub fn is_category(&self) -> bool {
        let whole = self.summary(Window::WHOLE);
        whole.get(Statistic::Mean).is_some()
            && whole.get(Statistic::Spread).is_none()
            && !whole.is_derived()
    }

    /// Whether it was taken from the model, and is no derived metric or count of violations.
    pub(crate) fn is_measured(&self) -> bool {
        let whole = self.summary(Window::WHOLE);
        !whole.is_derived()
            && (whole.get(Statistic::Mean).is_some() || whole.raw(Statistic::Missing) > 0.0)
    }

    pub(crate) fn step_log(&self) -> Option<&StepLog> {
        self.trace.as_ref()?.log.as_ref()
    }

    /// From the least to the greatest value that a metric took in some runs, or 0 if that is rounding.
    pub(crate) fn span<'a>(runs: impl Iterator<Item = &'a Self>) -> f64 {
        let (mut low, mut high, mut rounding) = (f64::MAX, f64::MIN, 0.0f64);
        for whole in runs.map(|metric| metric.summary(Window::WHOLE)) {
            (low, high) = (low.min(whole.raw(Statistic::Min)), high.max(whole.raw(Statistic::Max)));
            rounding = rounding.max(whole.resolution(Statistic::Max));
        }
        Some(high - low).filter(|&span| span > 2.0 * rounding).unwrap_or(0.0)
    }

    /// Drops all but the count, for a category whose share means nothing.
    pub(crate) fn keep_count_alone(&mut self) {
        for summary in &mut self.windows {
            summary.0[Statistic::Mean as usize..].fill(f64::NAN);
        }
    }

    /// Puts larger differences down to rounding: as large as `allowance` gives for values of a size.
    #[cfg(feature = "import")]
    pub(crate) fn allow_rounding(&mut self, allowance: impl Fn(f64) -> f64) {
        for summary in &mut self.windows {
            let [min, max, size, spread] =
                [Statistic::Min, Statistic::Max, Statistic::Size, Statistic::Spread]
                    .map(|each| summary.raw(each));
            // The mark of `f32`s is a factor on their noise.
            let factor = allowance(min.abs().max(max.abs())) / single_noise(size, spread);
            if factor.is_normal() {
                summary.0[Summary::SINGLE] = summary.0[Summary::SINGLE].max(factor);
            }
        }
    }

    /// Makes a derived metric's resolution coarser, for sources that are rounded to this share of
    /// their spread.
    #[cfg(feature = "import")]
    pub(crate) fn allow_rounded_sources(&mut self, share: f64) {
        self.windows[0].0[Summary::SINGLE] *= (1e4 * share).clamp(1.0, 100.0);
    }

    /// The name, without the label if the metric is a category.
    pub(crate) fn source(&self) -> &str {
        let column = self.name.split_once('=').filter(|_| self.is_category());
        column.map_or(&self.name, |(column, _)| column)
    }

    /// Whether the metric called `name` is one of the categories of `source`.
    pub(crate) fn is_category_of(name: &str, source: &str) -> bool {
        name.strip_prefix(source).is_some_and(|rest| rest.starts_with('='))
    }

    /// A metric's name, and then each that it [comes from](Self::comes_from), the longest first.
    pub(crate) fn lineage(name: &str) -> impl Iterator<Item = &str> {
        [name].into_iter().chain(name.rmatch_indices(['.', '=']).map(|(end, _)| &name[..end]))
    }

    /// Whether the metric called `name` comes from `source`: a tracker, or a struct within one.
    pub(crate) fn comes_from(name: &str, source: &str) -> bool {
        name.strip_prefix(source)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '=']))
    }
}
