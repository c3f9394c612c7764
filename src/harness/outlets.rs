//! Writing a test's reports. Trouble with them never changes its verdict.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::env::{truth, variable};
use super::invocation::Invocation;
use crate::Error;
use crate::error::require;
use crate::record::file_stem;
use crate::report::{Digest, Report, ReportFormat, save};
use crate::sim::stable_hash;
use crate::verdict::{Note, Reason, Signal, Verdict};

/// Where a test's reports go.
pub(crate) struct Outlets {
    name: String,
    test: Option<String>,
    /// The page that a red or amber writes unasked, and that of a replay.
    pages: [PathBuf; 2],
    is_muted: bool,
    requested: Vec<(PathBuf, ReportFormat)>,
}

impl Outlets {
    pub fn new(
        name: &str,
        reports: &[PathBuf],
        baseline: &Path,
        invocation: &Invocation,
    ) -> Result<Self, Error> {
        let page = invocation.scratch_file(name, "html");
        let test = invocation.test.as_ref().map(|test| {
            let program = invocation.program.file_stem().unwrap_or_default().to_string_lossy();
            let target = program.rsplit_once('-').map_or(&*program, |(target, _hash)| target);
            format!("{}::{target}::{test}", variable("CARGO_PKG_NAME").unwrap_or_default())
        });
        let mut requested = Vec::new();
        for path in reports.iter().map(|path| invocation.package.join(path)) {
            requested.push((path.clone(), ReportFormat::of(&path)?));
        }
        let asked = variable("SIMWARDEN_REPORT");
        let (is_muted, folder) = match asked.as_deref().map(|text| (text, truth(text))) {
            None => (false, None),
            Some((_, Some(false))) => (true, None),
            Some((_, Some(true))) => (false, Some(page.with_file_name("reports"))),
            Some((folder, None)) => (false, Some(invocation.package.join(folder))),
        };
        if let Some(folder) = folder {
            // Tests may share a name, and one must not hide another's verdict.
            let tag =
                test.as_ref().map(|test| format!(".{:08x}", stable_hash(test.as_bytes()) as u32));
            let stem = file_stem(name) + &tag.unwrap_or_default();
            let file = |format: ReportFormat| {
                (folder.join(format!("{stem}.{}", format.extension())), format)
            };
            requested.extend(ReportFormat::ALL.map(file));
        }
        for (path, _) in &requested {
            let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let is_baseline = real(path) == real(baseline);
            require!(!is_baseline, "a report would overwrite the baseline, {}", path.display());
        }
        let pages = [page.clone(), page.with_extension("replay.html")];
        Ok(Self { name: name.to_owned(), test, pages, is_muted, requested })
    }

    pub fn remove_pages(&self) {
        self.pages.iter().for_each(|page| _ = std::fs::remove_file(page));
    }

    pub fn tell_error(&self, cause: &str) {
        for (path, format) in &self.requested {
            let mut digest = Digest::of_error(&self.name, cause);
            digest.test = self.test.clone();
            digest.supersede(path, *format);
        }
    }

    /// Whether a page is to be written that nobody asked for.
    fn volunteers_page(&self, verdict: &Verdict) -> bool {
        let is_news = verdict.signal != Signal::Green && verdict.reason != Reason::Sharded;
        (is_news || verdict.is_review()) && !self.is_muted && !self.is_page_requested()
    }

    fn is_page_requested(&self) -> bool {
        self.requested.iter().any(|(_, format)| *format == ReportFormat::Html)
    }

    pub fn wants_page(&self, verdict: &Verdict) -> bool {
        self.is_page_requested() || self.volunteers_page(verdict)
    }

    /// Writes the reports. `page` is the page, or why there is none, if one is wanted.
    pub fn tell(
        &self,
        verdict: &mut Verdict,
        page: Option<Result<String, String>>,
        is_replay: bool,
    ) {
        // A replay comes from the red page, which it must leave in place.
        if !is_replay || verdict.signal == Signal::Green {
            self.remove_pages();
        }
        let mut files = self.requested.clone();
        if self.volunteers_page(verdict) {
            files.push((self.pages[usize::from(is_replay)].clone(), ReportFormat::Html));
        }
        let (pages, others): (Vec<_>, Vec<_>) =
            files.iter().partition(|(_, format)| *format == ReportFormat::Html);
        let mut troubles = Vec::new();
        if let Some(page) = page {
            for (path, _) in pages.into_iter().rev() {
                let page = page.as_ref().map_err(|cause| Error::file(path, cause));
                match page.and_then(|page| save(path, page)) {
                    Ok(()) => verdict.report = Some(from_here(path)),
                    Err(error) => troubles.push(error),
                }
            }
        }
        for (path, format) in others {
            let report = Report { test: self.test.clone(), ..Report::new(verdict) };
            troubles.extend(save(path, &report.render(*format)).err());
        }
        for note in troubles.into_iter().map(Note::NoReport) {
            // Nobody sees the notes of a test that passes quietly.
            if !verdict.is_news() {
                _ = writeln!(std::io::stderr(), "{}: {note}", self.name);
            }
            verdict.note(note);
        }
    }
}

/// A short path, where it is sure to work from the folder in which cargo was started.
fn from_here(path: &Path) -> PathBuf {
    let here = std::env::current_dir().ok();
    let here = here.filter(|here| variable("PWD").is_none_or(|shell| Path::new(&shell) == here));
    here.and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path).to_owned()
}
