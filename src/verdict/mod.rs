//! What a test found, as data, and whether it passes.

mod account;
mod advice;
mod evidence;
mod note;
mod signal;

use std::path::PathBuf;

use serde::{Serialize, Serializer};

pub use self::account::{AccountEntry, Standing};
pub use self::advice::Advice;
pub(crate) use self::advice::Purpose;
pub use self::evidence::{
    Broken, Change, Claim, Condition, Count, Crash, Departure, Measure, Oddity, Origin, Region,
    Sensitivity, Shrunk, Suspect,
};
pub(crate) use self::note::Note;
pub(crate) use self::signal::Strictness;
pub use self::signal::{Reason, Signal};
use crate::capture::Window;
use crate::record::{Band, RunRecord};
use crate::sim::RunId;

/// What a test found, with its evidence. `Display` gives the text that a failing test prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[must_use = "a red verdict fails nothing until you look at it; `assert()` panics on one"]
pub struct Verdict {
    /// The test's name.
    pub name: String,
    /// Green, amber or red.
    pub signal: Signal,
    /// The main reason for the signal.
    pub reason: Reason,
    /// The highest chance of a red for a model that has not changed.
    pub rate: f64,
    /// The p-value of the comparison with the baseline, corrected for every look at the data.
    pub p_value: Option<f64>,
    /// How many runs the verdict rests on. Those of a deep check are not kept in `runs`.
    #[serde(rename = "runs")]
    pub run_count: usize,
    /// How many runs the test set out to make, before going deeper.
    pub planned_runs: usize,
    /// The metrics that moved: the likeliest cause, and then the largest changes.
    pub changes: Vec<Change>,
    /// For a review, an update or a test that was edited, how every metric and setting stands.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub account: Vec<AccountEntry>,
    /// The window in which twins first part or, where the stream has moved, a change first shows.
    pub first_seen: Option<Window>,
    /// Where a change starts, and which metric it comes from.
    pub origin: Option<Origin>,
    /// The run that shows the fault or change best.
    pub clearest_run: Option<RunId>,
    /// For a green whose runs differ from the baseline, the shifts that it would have caught.
    pub sensitivity: Vec<Sensitivity>,
    /// The facts that broke.
    pub broken: Vec<Broken>,
    /// The runs that crashed.
    pub crashes: Vec<Crash>,
    /// The runs most worth a look, the oddest first.
    pub suspects: Vec<Suspect>,
    /// How each relation and expectation fared.
    pub claims: Vec<Claim>,
    /// Where in a sweep the failures lie.
    pub region: Option<Region>,
    /// The smallest failing case found in a sweep.
    pub shrunk: Option<Shrunk>,
    /// Anything else that the reader should know.
    pub notes: Vec<String>,
    /// What to type next.
    pub advice: Vec<Advice>,
    /// The web page that the test wrote, if it wrote one.
    #[serde(serialize_with = "lossy_path")]
    pub report: Option<PathBuf>,
    #[serde(skip)]
    pub(crate) strictness: Strictness,
    /// Where the runs lay over time, if they come from a baseline and so have no traces.
    #[serde(skip)]
    pub(crate) bands: Vec<Band>,
    /// Every planned run, and any other that failed or shows a change best.
    #[serde(skip)]
    pub runs: Vec<RunRecord>,
}

/// serde refuses a path that is not UTF-8.
fn lossy_path<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_ref().map(|path| path.to_string_lossy()).serialize(serializer)
}

impl Verdict {
    /// A green verdict with no evidence yet.
    pub(crate) fn new(name: &str, rate: f64, runs: Vec<RunRecord>) -> Self {
        Self {
            name: name.to_owned(),
            signal: Signal::Green,
            reason: Reason::ChecksHold,
            rate,
            p_value: None,
            run_count: runs.len(),
            planned_runs: runs.len(),
            changes: Vec::new(),
            account: Vec::new(),
            first_seen: None,
            origin: None,
            clearest_run: None,
            sensitivity: Vec::new(),
            broken: Vec::new(),
            crashes: Vec::new(),
            suspects: Vec::new(),
            claims: Vec::new(),
            region: None,
            shrunk: None,
            notes: Vec::new(),
            advice: Vec::new(),
            report: None,
            strictness: Strictness::default(),
            bands: Vec::new(),
            runs,
        }
    }

    /// Whether [`Tester::assert`](crate::Tester::assert) lets this verdict through, and the
    /// command line exits with 0.
    ///
    /// Green passes, and so does the amber of a replay or a shard. A time budget that ran out with
    /// nothing wrong passes unless the test is strict. Any other amber passes only if it is lenient,
    /// and its edits leave some metric to compare.
    pub fn passes(&self) -> bool {
        self.strictness.lets_pass(self.reason) && (!self.is_review() || self.has_compared())
    }

    /// Whether the user must hear of it even if it passes.
    pub(crate) fn is_news(&self) -> bool {
        let went_deep = self.reason == Reason::SameBehaviour && self.run_count > self.planned_runs;
        let is_partial = self.run_count < self.planned_runs;
        let is_asked_for = self.reason == Reason::Recorded || self.is_review();
        self.signal != Signal::Green || is_asked_for || went_deep || is_partial
    }

    /// Whether it gives an account of runs that have not been approved.
    pub(crate) fn is_review(&self) -> bool {
        !self.account.is_empty() && self.reason != Reason::Recorded
    }

    /// Whether its account holds any metric against approved values.
    pub(crate) fn has_compared(&self) -> bool {
        let mut standings = self.account.iter().map(|entry| entry.standing);
        standings.any(|own| own <= Standing::Identical || own == Standing::Renamed)
    }

    pub(crate) fn note_account(&mut self) {
        self.notes.splice(..0, account::sentences(&self.account));
    }

    /// The names that approve what this verdict shows, with commas between them.
    fn names_to_approve(&self) -> Option<String> {
        let changes = self.changes.iter().map(|own| AccountEntry::of_change(own, &self.runs));
        match self.account.is_empty() {
            true => account::names_to_approve(&Vec::from_iter(changes)),
            false => account::names_to_approve(&self.account),
        }
    }

    /// Something that happens in one run of so many would have come up, with 95% confidence.
    pub(crate) fn rarest_seen(&self) -> Option<u64> {
        let runs = self.runs.len() as f64;
        (runs >= 5.0).then(|| (1.0 / (1.0 - 0.05f64.powf(1.0 / runs))) as u64)
    }

    /// Moves to a graver reason. A milder one changes nothing.
    pub(crate) fn escalate(&mut self, reason: Reason) {
        if reason.outranks(self.reason) {
            (self.reason, self.signal) = (reason, reason.signal());
        }
    }

    pub(crate) fn enter_claim(&mut self, claim: Claim) {
        self.escalate(match claim.signal {
            Signal::Green => Reason::ChecksHold,
            Signal::Amber => Reason::ClaimUndecided,
            Signal::Red => Reason::ClaimFailed,
        });
        self.run_count = self.run_count.max(claim.runs);
        self.claims.push(claim);
    }

    pub(crate) fn enter_suspects(&mut self, suspects: Vec<Suspect>) {
        let is_news = |suspect: &&Suspect| suspect.is_far && Reason::OddRuns.outranks(self.reason);
        if let Some(oddest) = suspects.first().filter(is_news) {
            self.clearest_run = Some(oddest.run.clone());
            self.escalate(Reason::OddRuns);
        }
        self.suspects = suspects;
    }

    pub(crate) fn note(&mut self, note: Note) {
        self.notes.push(note.to_string());
    }

    pub(crate) fn advise(&mut self, kind: Purpose, command: String) {
        self.advice.push(Advice { purpose: kind.words().to_owned(), command, kind });
    }

    /// Offers a review, and the command that approves some names or everything, where that is what
    /// would settle the verdict.
    pub(crate) fn offer_approval(
        &mut self,
        review: String,
        update: impl FnOnce(Option<&str>) -> String,
    ) {
        let names = self.names_to_approve().filter(|_| self.signal != Signal::Green);
        if self.account.is_empty() && names.is_some() {
            self.advise(Purpose::Review, review);
        }
        let command = || update(names.as_deref());
        match self.reason {
            Reason::OutsideRange => self.advise(Purpose::ApprovePoints, command()),
            Reason::Changed | Reason::FewDiffer => self.advise(Purpose::ApproveChange, command()),
            Reason::OddRuns if !self.changes.is_empty() => {
                self.advise(Purpose::ApproveChange, command())
            }
            Reason::Suggestive | Reason::Unproved => {
                self.note(Note::NeedsMoreRuns);
                self.advise(Purpose::ApproveChange, command());
            }
            _ if self.is_review()
                && self.account.iter().any(|own| own.standing.needs_approval()) =>
            {
                self.advise(Purpose::ApproveChange, command());
            }
            _ => {}
        }
    }

    /// The command that was offered for a purpose.
    pub(crate) fn command_to(&self, kind: Purpose) -> Option<&str> {
        self.advice.iter().find(|advice| advice.kind == kind).map(|advice| &*advice.command)
    }

    /// False if a replay was tried for the advice, and gave another run.
    pub(crate) fn can_replay(&self) -> bool {
        let was_tried = self.clearest_run.is_some() && self.signal != Signal::Green;
        !was_tried || self.command_to(Purpose::Replay).is_some()
    }
}
