//! The `Report`: all that is to be rendered.

use super::digest::Digest;
use super::film::Scene;
use super::flags::Flags;
use crate::record::{Baseline, RunRecord};
use crate::sim::RunId;
use crate::verdict::Verdict;

type Replay<'a> = dyn Fn(&RunId) -> String + 'a;

/// A verdict as a web page, JSON, JUnit XML, Markdown or CSV.
///
/// A [`Tester`](crate::Tester) writes its own: see [`Tester::report`](crate::Tester::report).
/// This is for verdicts from elsewhere, such as a [`Judge`](crate::Judge) or a [`Review`](crate::Review).
///
/// ```no_run
/// use simwarden::record::Baseline;
/// use simwarden::Judge;
/// use simwarden::report::Report;
///
/// let (old, new) = (Baseline::load("old.json")?, Baseline::load("new.json")?);
/// let verdict = Judge::new().compare("flock", &old, new.runs)?;
/// let report = Report::new(&verdict).baseline(&old);
/// report.save("flock.html")?;
/// println!("{}", report.markdown());
/// # Ok::<(), simwarden::Error>(())
/// ```
#[must_use]
pub struct Report<'a> {
    pub(crate) verdict: &'a Verdict,
    pub(crate) baseline: Option<&'a Baseline>,
    /// The runs worth a look, if they have been picked already.
    pub(crate) flags: Option<Flags>,
    /// The package and the `#[test]` function.
    pub(crate) test: Option<String>,
    /// The command that replays a run.
    pub(crate) replay: Option<Box<Replay<'a>>>,
    /// Runs made again for the sake of their traces.
    pub(crate) retraced: Vec<RunRecord>,
    pub(crate) scene: Option<Scene>,
    /// What could not be had for the page.
    pub(crate) left_out: Vec<String>,
}

impl<'a> Report<'a> {
    /// The report of a verdict.
    pub fn new(verdict: &'a Verdict) -> Self {
        Self {
            verdict,
            baseline: None,
            flags: None,
            test: None,
            replay: None,
            retraced: Vec::new(),
            scene: None,
            left_out: Vec::new(),
        }
    }

    /// Gives the approved runs, for the page to draw the new ones against.
    pub fn baseline(self, baseline: &'a Baseline) -> Self {
        Self { baseline: Some(baseline), ..self }
    }

    pub(super) fn digest(&self) -> Digest {
        Digest { test: self.test.clone(), ..Digest::of(self.verdict) }
    }
}
