//! The sentences that every kind of report shares. They are plain text, to be escaped by each.

use std::fmt;

use super::numbers::{counted, digits};
use super::wording::Wording;
use crate::sim::Params;
use crate::verdict::{
    Broken, Claim, Condition, Crash, Reason, Region, Sensitivity, Shrunk, Signal, Suspect, Verdict,
};

/// A green that could have missed a change of this share of a metric is not called the same behaviour.
const BLUNT: f64 = 0.25;

/// A phrase with a capital and a full stop.
pub(super) fn sentence(phrase: &str) -> String {
    let (first, rest) = phrase.split_at(phrase.ceil_char_boundary(1));
    format!("{}{rest}.", first.to_uppercase())
}

impl Verdict {
    /// The reason for the signal, in one sentence.
    pub fn headline(&self) -> String {
        let (made, planned) = (self.run_count, self.planned_runs);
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
            Reason::SameBehaviour => match self.bluntest().map(|own| (own, own.share())) {
                Some((own, share)) if share > BLUNT => format!(
                    "no change shown, but {} could have moved by {}% unseen ({evidence})",
                    own.metric,
                    digits(100.0 * share, 2)
                ),
                Some((_, share)) if share > 0.0 => format!(
                    "different runs, same behaviour to within {}% ({evidence})",
                    digits(100.0 * share, 2)
                ),
                _ => format!("different runs, same behaviour ({evidence})"),
            },
            Reason::Recorded => format!("approved {runs}"),
            Reason::Replayed => "one run replayed, which is no verdict on the rest".to_owned(),
            Reason::Sharded => format!("one shard made ({runs}); merge the shards for the verdict"),
            Reason::OutsideRange => format!("some parameters were never approved ({progress})"),
            Reason::ClaimFailed => format!("{} does not hold", self.first_claim(Signal::Red)),
            Reason::ClaimUndecided => {
                format!("cannot tell whether {} holds", self.first_claim(Signal::Amber))
            }
            Reason::Ranked => format!("{runs} ranked, with nothing to check them against"),
            Reason::Unfinished => format!("out of time, nothing wrong so far ({progress})"),
            Reason::Incomplete => format!("part of the test could not be compared ({progress})"),
            Reason::Unproved => format!(
                "twins moved together, by too little to rule out a harmless rewrite ({progress})"
            ),
            Reason::FewDiffer => format!("a few runs changed, too few to test ({runs})"),
            Reason::Suggestive => format!("behaviour may have changed ({evidence})"),
            Reason::OddRuns => {
                let far = self.suspects.iter().filter(|suspect| suspect.is_far).count();
                format!(
                    "far outside what is normal: {far} of {}",
                    counted(self.runs.len() as u64, "run")
                )
            }
            Reason::RunDiffers => "the replayed run differs from its approved twin".to_owned(),
            Reason::Changed => format!("behaviour changed ({evidence})"),
            Reason::FactBroken => {
                format!("{} broke ({progress})", counted(self.broken.len() as u64, "fact"))
            }
            Reason::Crashed => format!("{} of {runs} crashed", self.crashes.len()),
        }
    }

    /// The headline of a report, which names the fact where only one broke.
    pub(super) fn lead(&self) -> String {
        match self.broken.as_slice() {
            [only] if self.reason == Reason::FactBroken => {
                let runs = counted(self.run_count as u64, "run");
                format!("the fact `{}` broke in {} of {runs}", only.first.check, only.runs)
            }
            _ => self.headline(),
        }
    }

    fn first_claim(&self, signal: Signal) -> String {
        self.claims
            .iter()
            .find(|claim| claim.signal == signal)
            .map_or(String::new(), |claim| format!("`{}`", claim.name))
    }

    /// The claims worth a line: beside a fault, those that hold are no news.
    pub(super) fn telling_claims(&self) -> impl Iterator<Item = &Claim> {
        let is_green = self.signal == Signal::Green;
        self.claims.iter().filter(move |claim| claim.signal != Signal::Green || is_green)
    }

    /// Beside a red no suspect is news, and after a comparison only those far out are.
    pub(super) fn telling_suspects(&self) -> Vec<&Suspect> {
        let is_ranking = matches!(self.reason, Reason::Ranked | Reason::Replayed);
        let is_news = self.signal != Signal::Red && self.reason != Reason::Recorded;
        self.suspects.iter().filter(|suspect| is_news && (suspect.is_far || is_ranking)).collect()
    }

    /// The metric in which a green could have missed the largest change, for its size.
    fn bluntest(&self) -> Option<&Sensitivity> {
        self.sensitivity.iter().max_by(|a, b| a.share().total_cmp(&b.share()))
    }

    /// What identical twins show, and what they leave unseen.
    pub(super) fn identity(&self) -> String {
        match self.rarest_seen() {
            Some(one_in) => format!(
                "a change to 1 run in {one_in} would have shown, with 95% confidence; a rarer one could be missed"
            ),
            None => "every summary is the same, up to rounding".to_owned(),
        }
    }

    /// What a green would have caught, where it is bluntest.
    pub(super) fn reach(&self) -> Option<String> {
        const SHOWN: usize = 4;
        let mut all = Vec::from_iter(&self.sensitivity);
        all.sort_by(|a, b| b.share().total_cmp(&a.share()));
        let mut shifts = Vec::from_iter(all.iter().take(SHOWN).map(|s| s.phrase()));
        let rest = self.sensitivity.len() - shifts.len();
        shifts.extend((rest > 0).then(|| format!("and {rest} more")));
        (!shifts.is_empty())
            .then(|| format!("would have caught these shifts in the mean: {}", shifts.join(", ")))
    }

    pub(super) fn wording(&self) -> Wording<'_> {
        Wording(&self.runs)
    }
}

impl Crash {
    pub(super) fn phrase(&self) -> String {
        format!("{}, step {}: {}", self.run, self.step, self.cause)
    }
}

impl Claim {
    pub(super) fn phrase(&self) -> String {
        let state = match self.signal {
            Signal::Green => "holds",
            Signal::Amber => "is undecided",
            Signal::Red => "does not hold",
        };
        format!("`{}` {state} ({})", self.name, counted(self.runs as u64, "seed"))
    }
}

impl Suspect {
    pub(super) fn phrase(&self) -> String {
        format!("{} is odd (p = {})", self.run, digits(self.p_value, 2))
    }

    /// What makes the run odd, a sentence at a time.
    pub(super) fn reasons(&self, verdict: &Verdict) -> Vec<String> {
        let repeats = self.repeats.map(|repeats| format!("odd again on {repeats} fresh seeds"));
        repeats
            .into_iter()
            .chain(self.oddities.iter().map(|o| verdict.wording().oddity_phrase(o)))
            .collect()
    }
}

impl Broken {
    pub(crate) fn phrase(&self) -> String {
        let (violations, runs) =
            (counted(self.violations, "violation"), counted(self.runs as u64, "run"));
        format!("{}: {violations} in {runs}", self.first.check)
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

impl Region {
    pub(super) fn rule(&self) -> String {
        Vec::from_iter(self.conditions.iter().map(Condition::to_string)).join(" and ")
    }

    /// How well the rule holds.
    pub(super) fn support(&self) -> Vec<String> {
        let Self { coverage, precision, .. } = self;
        let fresh = self.fresh_inside.zip(self.fresh_outside).map(|(inside, outside)| {
            format!("of fresh runs, {inside} fail inside and {outside} outside")
        });
        let own = format!("{precision} runs there fail, which is {coverage} failures");
        [own].into_iter().chain(fresh).collect()
    }
}

/// The rule, then how well it holds.
impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.rule(), self.support().join("; "))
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
            false => write!(f, "fails at step {}; changed from the defaults: {off}", self.step),
        }
    }
}

impl Sensitivity {
    /// The shift as a share of the metric's size, or 0 for a metric that has none.
    fn share(&self) -> f64 {
        Some(self.shift / self.size).filter(|share| share.is_finite()).unwrap_or(0.0)
    }

    pub(crate) fn phrase(&self) -> String {
        match self.shift / self.size {
            _ if self.shift == 0.0 => format!("{} (however small)", self.metric),
            share if share.is_finite() => {
                format!("{} {} ({}%)", self.metric, digits(self.shift, 2), digits(100.0 * share, 2))
            }
            _ => format!("{} {}", self.metric, digits(self.shift, 2)),
        }
    }
}
