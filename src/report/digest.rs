//! A test's outcome in words: what the page, the comment and a suite's summary are made from.

use serde::{Deserialize, Serialize};

use super::escape::brief;
use super::numbers::{counted, digits};
use super::phrases::sentence;
use crate::verdict::{Reason, Signal, Verdict};

const MOST_MOVED: usize = 6;
/// Of each kind of finding.
const MOST_FINDINGS: usize = 4;

/// A signal, or the lack of one. The gravest comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Green,
    Amber,
    Error,
    Red,
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Self::Green => "GREEN",
            Self::Amber => "AMBER",
            Self::Error => "ERROR",
            Self::Red => "RED",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Digest {
    pub(super) name: String,
    /// The package and the `#[test]` function, where they are known.
    pub(crate) test: Option<String>,
    pub(super) signal: Status,
    pub(super) passed: bool,
    pub(super) headline: String,
    /// Rows of metric, place, values and size.
    pub(super) moved: Vec<[String; 4]>,
    pub(super) findings: Vec<String>,
    pub(super) certainty: String,
    /// Pairs of purpose and command.
    pub(super) next: Vec<[String; 2]>,
    /// As a terminal shows it.
    pub(super) text: String,
}

impl Digest {
    pub(super) fn of(verdict: &Verdict) -> Self {
        let cells = |change| verdict.wording().change_cells(change).map(|cell| brief(&cell));
        let next = verdict.advice.iter().map(|each| [each.purpose.clone(), each.command.clone()]);
        Self {
            name: verdict.name.clone(),
            test: None,
            signal: match verdict.signal {
                Signal::Green => Status::Green,
                Signal::Amber => Status::Amber,
                Signal::Red => Status::Red,
            },
            passed: verdict.passes(),
            headline: brief(&verdict.lead()),
            moved: verdict.changes.iter().take(MOST_MOVED).map(cells).collect(),
            findings: findings(verdict).iter().map(|finding| brief(finding)).collect(),
            certainty: brief(&certainty(verdict)),
            next: next.collect(),
            text: verdict.to_string(),
        }
    }

    /// A test that gave no verdict.
    pub(crate) fn of_error(name: &str, cause: &str) -> Self {
        let mut lines = cause.lines().map(|line| brief(line.trim()));
        Self {
            name: name.to_owned(),
            test: None,
            signal: Status::Error,
            passed: false,
            headline: lines.next().unwrap_or_default(),
            moved: Vec::new(),
            findings: lines.take(MOST_FINDINGS).collect(),
            certainty: "There is no verdict, and that is never a pass.".to_owned(),
            next: Vec::new(),
            text: format!("{name}: ERROR, {cause}"),
        }
    }
}

fn findings(verdict: &Verdict) -> Vec<String> {
    let mut all = Vec::new();
    let mut add = |noun: &str, count: usize, sentences: &mut dyn Iterator<Item = String>| {
        all.extend(sentences.take(MOST_FINDINGS));
        all.extend(
            (count > MOST_FINDINGS).then(|| format!("and {} more {noun}", count - MOST_FINDINGS)),
        );
    };
    let Verdict { crashes, broken, .. } = verdict;
    add("crashed runs", crashes.len(), &mut crashes.iter().map(|crash| crash.phrase()));
    let mut facts = broken.iter().map(|fact| format!("{}; first: {}", fact.phrase(), fact.first));
    add("broken facts", broken.len(), &mut facts);
    let claims = Vec::from_iter(verdict.telling_claims());
    let mut claimed = claims.iter().map(|claim| {
        let evidence = &claim.evidence[..claim.evidence.len().min(MOST_FINDINGS)];
        format!("{}: {}", claim.phrase(), evidence.join("; "))
    });
    add("claims", claims.len(), &mut claimed);
    let suspects = verdict.telling_suspects();
    let mut odd = suspects.iter().map(|suspect| {
        let reason = suspect.oddities.first().map(|oddity| verdict.wording().oddity_phrase(oddity));
        Vec::from_iter([suspect.phrase()].into_iter().chain(reason)).join(": ")
    });
    add("suspicious runs", suspects.len(), &mut odd);
    let unlisted = verdict.changes.len().saturating_sub(MOST_MOVED) as u64;
    all.extend((unlisted > 0).then(|| format!("{} moved too", counted(unlisted, "more metric"))));
    all.extend(verdict.onset());
    all.extend(verdict.region.iter().map(|region| format!("where: {region}")));
    all.extend(verdict.shrunk.iter().map(|shrunk| format!("smallest case: {shrunk}")));
    all.extend(verdict.notes.iter().take(4 * MOST_FINDINGS).cloned());
    all
}

/// How far the verdict can be trusted.
fn certainty(verdict: &Verdict) -> String {
    let budget = format!("{}%", digits(100.0 * verdict.rate, 3));
    let runs = counted(verdict.run_count as u64, "run");
    match verdict.reason {
        Reason::ChecksHold => format!("Nothing failed in {runs}. A rarer fault could be missed."),
        Reason::Identical => sentence(&verdict.identity()),
        Reason::SameBehaviour => match verdict.reach() {
            Some(shifts) => format!("The test {shifts}. Smaller ones could be missed."),
            None => format!("No change shows in {runs}."),
        },
        Reason::Recorded => "Later runs are compared with these.".to_owned(),
        Reason::Replayed | Reason::Sharded | Reason::Unfinished | Reason::Incomplete => {
            "Only part of the test was made, so a fault could be missed.".to_owned()
        }
        Reason::Ranked => "Some run is always the oddest, so this shows no fault.".to_owned(),
        Reason::OutsideRange => "Nothing is known of what is normal there.".to_owned(),
        Reason::ClaimUndecided => "The runs are too few or too noisy to decide.".to_owned(),
        Reason::Suggestive => {
            format!("Not sure: the evidence falls short of the {budget} false-alarm rate.")
        }
        Reason::Unproved => {
            "Not sure: a rewrite that only reorders draws can look like this in so few runs."
                .to_owned()
        }
        Reason::FewDiffer => {
            "Those runs did change, and they are too few to say whether it matters.".to_owned()
        }
        Reason::OddRuns => "Not sure: healthy models give rare runs too. Look at one.".to_owned(),
        Reason::Changed if verdict.p_value.is_some() => {
            format!("An unchanged model turns red in at most {budget} of tests.")
        }
        Reason::Changed | Reason::RunDiffers => {
            "Certain: runs that should be the same differ by more than rounding.".to_owned()
        }
        Reason::ClaimFailed => {
            format!("Claims that hold turn red in at most {budget} of tests.")
        }
        Reason::FactBroken | Reason::Crashed => {
            "This was seen directly, and rests on no statistics.".to_owned()
        }
    }
}
