//! Rendering a report in each format, and saving it.

use std::path::Path;

use super::content::Report;
use super::digest::Digest;
use super::{csv, html, json, junit, markdown};
use crate::Error;
use crate::record::write_atomically;

impl Report<'_> {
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
        save(path.as_ref(), &self.render(ReportFormat::of(path.as_ref())?))
    }

    pub(crate) fn render(&self, format: ReportFormat) -> String {
        match format {
            ReportFormat::Html => self.html(),
            ReportFormat::Json => self.json(),
            ReportFormat::Junit => self.junit(),
            ReportFormat::Markdown => self.markdown(),
            ReportFormat::Csv => self.csv(),
        }
    }
}

impl Digest {
    /// Replaces an earlier report with this error or, where the format cannot tell of one, removes it.
    pub(crate) fn supersede(&self, path: &Path, format: ReportFormat) {
        let text = match format {
            ReportFormat::Json => Some(format!("{:#}\n", json::document(self, None))),
            ReportFormat::Junit => Some(junit::suite(std::slice::from_ref(self))),
            ReportFormat::Markdown => Some(markdown::comment(self)),
            ReportFormat::Html | ReportFormat::Csv => None,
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
pub(crate) enum ReportFormat {
    Html,
    Json,
    Junit,
    Markdown,
    Csv,
}

impl ReportFormat {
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
