//! The sentences that every kind of report shares. They are plain text, to be escaped by each.

use std::fmt;

use super::numbers::{apart, counted, digits, signed};
use crate::capture::{Statistic, Window};
use crate::judge::{
    Broken, Change, Condition, Count, Oddity, Reason, Region, Sensitivity, Shrunk, Signal, Verdict,
};
use crate::sim::Params;

impl Verdict {
    /// The reason for the signal, in one sentence.
    pub fn headline(&self) -> String {
        let (made, planned) = (self.runs.len(), self.planned_runs);
        let runs = counted(made as u64, "run");
        let progress =
            if made < planned { format!("after {made} of {planned} runs") } else { runs.clone() };
        let evidence = match self.p_value {
            Some(p) if p <= self.rate => format!("p < {}, {progress}", self.rate),
            Some(_) if self.signal == Signal::Green => progress.clone(),
            Some(p) => format!("p = {}, {progress}", digits(p, 2)),
            None => progress.clone(),
        };
        match self.reason {
            Reason::ChecksHold => format!("every check holds ({runs})"),
            Reason::Identical => format!("identical to the baseline ({runs})"),
            Reason::SameBehaviour => format!("different runs, same behaviour ({evidence})"),
            Reason::Recorded => format!("approved {runs}"),
            Reason::Replayed => "one run replayed, which is no verdict on the rest".to_owned(),
            Reason::Sharded => format!("one shard made ({runs}); merge the shards for the verdict"),
            Reason::OutsideRange => format!("some parameters were never approved ({progress})"),
            Reason::ClaimFailed => format!("{} does not hold", self.first_claim(Signal::Red)),
            Reason::ClaimUndecided => {
                format!("cannot tell whether {} holds", self.first_claim(Signal::Amber))
            }
            Reason::Ranked => format!("{runs} ranked, with nothing to check them against"),
            Reason::Unfinished => format!("unfinished, nothing wrong so far ({progress})"),
            Reason::Suggestive => format!("behaviour may have changed ({evidence})"),
            Reason::OddRuns => {
                let far = self.suspects.iter().filter(|suspect| suspect.is_far).count();
                format!("far outside what is normal: {far} of {runs}")
            }
            Reason::RunDiffers => "the replayed run differs from its approved twin".to_owned(),
            Reason::Changed => format!("behaviour changed ({evidence})"),
            Reason::FactBroken => {
                format!("{} broke ({progress})", counted(self.broken.len() as u64, "fact"))
            }
            Reason::Crashed => format!("{} of {runs} crashed", self.crashes.len()),
        }
    }

    fn first_claim(&self, signal: Signal) -> String {
        self.claims
            .iter()
            .find(|claim| claim.signal == signal)
            .map_or(String::new(), |claim| format!("`{}`", claim.name))
    }

    /// A statistic and its window, in words.
    pub(crate) fn place(&self, metric: &str, statistic: Statistic, window: Window) -> String {
        let is_category = || {
            self.runs
                .iter()
                .find_map(|run| run.metric(metric))
                .map_or(metric.contains('='), |own| own.is_category())
        };
        let statistic = match statistic {
            Statistic::Mean if is_category() => "share".to_owned(),
            Statistic::Count if is_category() => "per step".to_owned(),
            other => other.to_string(),
        };
        format!("{statistic}, {}", self.window(window))
    }

    pub(crate) fn window(&self, window: Window) -> String {
        let last_step = self.runs.iter().map(|run| run.steps).max().unwrap_or(u64::MAX);
        window.describe(last_step)
    }

    /// A change as four cells: the metric, the place, the two values, and the size with its interval.
    pub(crate) fn change_cells(&self, change: &Change) -> [String; 4] {
        let Change { before, after, interval, .. } = *change;
        let place = self.place(&change.metric, change.statistic, change.window);
        let place = if change.is_scatter { format!("scatter of {place}") } else { place };
        let (from, to) = apart(before, after);
        // A percentage of something near zero would mean nothing.
        let is_relative = before * after > 0.0 && (after - before).abs() <= 10.0 * before.abs();
        let size = |shift: f64| {
            if is_relative {
                format!("{}%", signed(100.0 * shift / before.abs()))
            } else {
                signed(shift)
            }
        };
        let effect = match interval.low == interval.high {
            true => size(after - before),
            false => format!(
                "{} [{}, {}]",
                size(after - before),
                size(interval.low),
                size(interval.high)
            ),
        };
        [change.metric.to_string(), place, format!("{from} -> {to}"), effect]
    }

    pub(crate) fn oddity_phrase(&self, oddity: &Oddity) -> String {
        let (observed, expected) = apart(oddity.observed, oddity.expected);
        let place = self.place(&oddity.metric, oddity.statistic, oddity.window);
        match oddity.given.is_empty() {
            true => format!("{} {place}: {observed}, typically {expected}", oddity.metric),
            false => format!(
                "{} {place}: {observed}, but {expected} given {}",
                oddity.metric,
                oddity.given.join(", ")
            ),
        }
    }
}

impl Broken {
    pub(crate) fn phrase(&self) -> String {
        let (violations, runs) =
            (counted(self.violations, "violation"), counted(self.runs as u64, "run"));
        format!("{}: {violations} in {runs}", self.first.check)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.hits, self.of)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.parameter;
        match (self.at_least, self.at_most, self.one_of.as_slice()) {
            (Some(low), Some(high), _) if low == high => write!(f, "{name} = {low}"),
            (Some(low), Some(high), _) => write!(f, "{low} <= {name} <= {high}"),
            (Some(low), None, _) => write!(f, "{name} >= {low}"),
            (None, Some(high), _) => write!(f, "{name} <= {high}"),
            (None, None, [only]) => write!(f, "{name} = {only}"),
            (None, None, several) => {
                write!(f, "{name} is one of {}", serde_json::Value::from(several))
            }
        }
    }
}

/// The rule, then how well it holds.
impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rule = Vec::from_iter(self.conditions.iter().map(Condition::to_string)).join(" and ");
        write!(f, "{rule}: {} failures; {} runs there fail", self.coverage, self.precision)?;
        if let (Some(inside), Some(outside)) = (self.fresh_inside, self.fresh_outside) {
            write!(f, " (fresh runs: {inside} inside, {outside} outside)")?;
        }
        Ok(())
    }
}

impl fmt::Display for Shrunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let off = self
            .run
            .params
            .iter()
            .filter(|(name, _)| self.off_default.iter().any(|off| off == name));
        let off: Params = off.map(|(name, value)| (name, value.clone())).collect();
        match off.is_empty() {
            true => write!(f, "the defaults fail at step {}", self.step),
            false => write!(f, "the defaults with {off} fail at step {}", self.step),
        }
    }
}

impl Sensitivity {
    pub(crate) fn phrase(&self) -> String {
        match self.shift / self.size {
            _ if self.shift == 0.0 => format!("{} any", self.metric),
            share if share.is_finite() => {
                format!("{} {} ({}%)", self.metric, digits(self.shift, 2), digits(100.0 * share, 2))
            }
            _ => format!("{} {}", self.metric, digits(self.shift, 2)),
        }
    }
}
