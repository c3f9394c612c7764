//! The `Report`: one verdict, in each format.

use std::path::Path;

use super::{Digest, Scene, csv, html, json, junit, markdown};
use crate::Error;
use crate::judge::{Judge, Verdict};
use crate::record::{Baseline, RunRecord, write_atomically};
use crate::sim::RunId;

type Replay<'a> = dyn Fn(&RunId) -> String + 'a;

/// A verdict as a web page, JSON, JUnit XML, Markdown or CSV.
///
/// A [`Tester`](crate::Tester) writes its own: see [`Tester::report`](crate::Tester::report).
/// This is for verdicts from elsewhere, such as a [`Judge`] or a [`Review`](crate::Review).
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
    /// Ranks the runs of a test that stopped at a change.
    pub(crate) judge: Judge,
    /// The package and the `#[test]` function.
    pub(crate) test: Option<String>,
    /// Whether amber fails the test.
    pub(crate) is_strict: bool,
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
            judge: Judge::new(),
            test: None,
            is_strict: false,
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

    /// One web page that needs no other file and no network.
    pub fn html(&self) -> String {
        html::page(self)
    }

    /// The verdict and its evidence as JSON.
    pub fn json(&self) -> String {
        format!("{:#}\n", self.document())
    }

    pub(crate) fn document(&self) -> serde_json::Value {
        json::document(&self.digest(), Some(self.verdict))
    }

    /// JUnit XML with one test case.
    pub fn junit(&self) -> String {
        junit::suite(&[self.digest()])
    }

    /// A short review comment: what moved, how sure that is, and what to try next.
    pub fn markdown(&self) -> String {
        markdown::comment(&self.digest())
    }

    /// A row for each run, with its parameters, violations and whole-run statistics.
    pub fn csv(&self) -> String {
        csv::table(&self.verdict.runs)
    }

    /// Writes the format that the path ends in: `.html`, `.json`, `.xml`, `.md` or `.csv`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        save(path.as_ref(), &self.render(Format::of(path.as_ref())?))
    }

    pub(crate) fn render(&self, format: Format) -> String {
        match format {
            Format::Html => self.html(),
            Format::Json => self.json(),
            Format::Junit => self.junit(),
            Format::Markdown => self.markdown(),
            Format::Csv => self.csv(),
        }
    }

    pub(super) fn digest(&self) -> Digest {
        Digest { test: self.test.clone(), ..Digest::of(self.verdict, self.is_strict) }
    }
}

impl Digest {
    /// Replaces an earlier report with this error or, where the format cannot tell of one, removes it.
    pub(crate) fn supersede(&self, path: &Path, format: Format) {
        let text = match format {
            Format::Json => Some(format!("{:#}\n", json::document(self, None))),
            Format::Junit => Some(junit::suite(std::slice::from_ref(self))),
            Format::Markdown => Some(markdown::comment(self)),
            Format::Html | Format::Csv => None,
        };
        if path.exists() && !path.is_file() {
            return;
        }
        if text.is_none_or(|text| save(path, &text).is_err()) {
            _ = std::fs::remove_file(path);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Html,
    Json,
    Junit,
    Markdown,
    Csv,
}

impl Format {
    pub const ALL: [Self; 5] = [Self::Html, Self::Json, Self::Junit, Self::Markdown, Self::Csv];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Json => "json",
            Self::Junit => "xml",
            Self::Markdown => "md",
            Self::Csv => "csv",
        }
    }

    pub fn of(path: &Path) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default();
        let fits = |format: &Self| extension.eq_ignore_ascii_case(format.extension());
        Self::ALL.into_iter().find(fits).ok_or_else(|| {
            Error::file(path, "a report's name must end in .html, .json, .xml, .md or .csv")
        })
    }
}

pub(crate) fn save(path: &Path, text: &str) -> Result<(), Error> {
    // A pipe or a device is written to, and never replaced.
    if path.exists() && !path.is_file() {
        let unwritten = |error| Error::file(path, format!("cannot be written: {error}"));
        return std::fs::write(path, text).map_err(unwritten);
    }
    write_atomically(path, |out| out.write_all(text.as_bytes()))
}
