//! Writing a test's reports. Trouble with them never changes its verdict.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::Tester;
use super::panics;
use super::runner::Order;
use super::session::{Session, Task};
use super::settings::Settings;
use crate::Error;
use crate::capture::Metric;
use crate::error::require;
use crate::harness::Invocation;
use crate::harness::variable;
use crate::judge::{Reason, Signal, Verdict};
use crate::record::file_stem;
use crate::report::{Digest, Flags, Format, Report, page_with, save};
use crate::sim::stable_hash;

/// Flagged runs that kept no trace are made again, up to this many.
const MOST_RETRACED: usize = 8;

impl<S: 'static> Tester<S> {
    /// Writes a report to this file whatever the verdict, in the format that its name ends in:
    /// `.html`, `.json`, `.xml` (JUnit), `.md` or `.csv`. Call it once for each file.
    ///
    /// The path is taken from the package's folder. Unasked, a red or amber test writes
    /// `target/simwarden/NAME.html`.
    pub fn report(mut self, path: impl Into<PathBuf>) -> Self {
        self.settings.reports.push(path.into());
        self
    }

    /// Names the two metrics that hold each agent's position, so that the report can play a
    /// flagged run beside an approved one. Recording then keeps the frames of one run in
    /// `NAME.frames.json`, beside the baseline.
    pub fn positions(mut self, x: &str, y: &str) -> Self {
        self.settings.positions = Some([x.to_owned(), y.to_owned()]);
        self
    }

    /// Carries out a task and writes its reports. Returns the verdict, and whether it passes.
    pub(super) fn perform(&self, task: Task, fails_fast: bool) -> Result<(Verdict, bool), Error> {
        let outlets = Outlets::of(&self.settings)?;
        // A test that is killed must not leave the last verdict standing.
        outlets.tell_error("the test started, and did not finish");
        let outcome = self.session().and_then(|mut session| {
            session.require_positions()?;
            session.fails_fast = fails_fast;
            let is_replay = matches!(task, Task::Replay(_)) || session.env.replay.is_some();
            let mut verdict = session.perform(task)?;
            outlets.tell(&session, &mut verdict, is_replay);
            let passes = verdict.passes(session.settings.is_strict);
            Ok((verdict, passes))
        });
        outcome.inspect_err(|error| {
            outlets.remove_pages();
            outlets.tell_error(&error.to_string());
        })
    }
}

/// Where a test's reports go.
struct Outlets {
    name: String,
    test: Option<String>,
    /// The page that a red or amber writes unasked, and that of a replay.
    pages: [PathBuf; 2],
    is_muted: bool,
    requested: Vec<(PathBuf, Format)>,
}

impl Outlets {
    fn of(settings: &Settings) -> Result<Self, Error> {
        let (name, invocation) = (&settings.name, Invocation::current());
        let page = invocation.scratch_file(name, "html");
        let test = invocation.test.as_ref().map(|test| {
            let program = invocation.program.file_stem().unwrap_or_default().to_string_lossy();
            let target = program.rsplit_once('-').map_or(&*program, |(target, _hash)| target);
            format!("{}::{target}::{test}", variable("CARGO_PKG_NAME").unwrap_or_default())
        });
        let mut requested = Vec::new();
        for path in settings.reports.iter().map(|path| invocation.package.join(path)) {
            requested.push((path.clone(), Format::of(&path)?));
        }
        let asked = variable("SIMWARDEN_REPORT");
        let (is_muted, folder) =
            match asked.as_deref().map(|text| (text, crate::harness::truth(text))) {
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
            let file =
                |format: Format| (folder.join(format!("{stem}.{}", format.extension())), format);
            requested.extend(Format::ALL.map(file));
        }
        for (path, _) in &requested {
            let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let is_baseline = real(path) == real(&settings.baseline_path(&invocation.package));
            require!(!is_baseline, "a report would overwrite the baseline, {}", path.display());
        }
        let pages = [page.clone(), page.with_extension("replay.html")];
        Ok(Self { name: name.clone(), test, pages, is_muted, requested })
    }

    fn remove_pages(&self) {
        self.pages.iter().for_each(|page| _ = std::fs::remove_file(page));
    }

    fn tell_error(&self, cause: &str) {
        for (path, format) in &self.requested {
            let mut digest = Digest::of_error(&self.name, cause);
            digest.test = self.test.clone();
            digest.supersede(path, *format);
        }
    }

    fn tell(&self, session: &Session, verdict: &mut Verdict, is_replay: bool) {
        if let (Reason::Recorded, Some(axes)) = (verdict.reason, &session.settings.positions) {
            let note = session.record_film(axes);
            verdict.notes.extend(note.unwrap_or_else(|error| Some(error.to_string())));
        }
        // A replay comes from the red page, which it must leave in place.
        if !is_replay || verdict.signal == Signal::Green {
            self.remove_pages();
        }
        let mut files = self.requested.clone();
        let is_news = verdict.signal != Signal::Green && verdict.reason != Reason::Sharded;
        if is_news && !self.is_muted && files.iter().all(|(_, format)| *format != Format::Html) {
            files.push((self.pages[usize::from(is_replay)].clone(), Format::Html));
        }
        let (pages, others): (Vec<_>, Vec<_>) =
            files.iter().partition(|(_, format)| *format == Format::Html);
        let mut troubles = Vec::new();
        if !pages.is_empty() {
            // Not even a fault in the page's own code may hide the verdict.
            let page = panics::catch(false, &mut || Ok(session.page(verdict)));
            for (path, _) in pages.into_iter().rev() {
                let page = page.as_ref().map_err(|cause| Error::file(path, cause));
                match page.and_then(|page| save(path, page)) {
                    Ok(()) => verdict.report = Some(from_here(path)),
                    Err(error) => troubles.push(error),
                }
            }
        }
        for (path, format) in others {
            let report = Report { test: self.test.clone(), ..session.report(verdict) };
            troubles.extend(save(path, &report.render(*format)).err());
        }
        for note in troubles.iter().map(|error| format!("no report: {error}")) {
            // Nobody sees the notes of a test that passes quietly.
            if verdict.reason < Reason::Recorded {
                _ = writeln!(std::io::stderr(), "{}: {note}", self.name);
            }
            verdict.notes.push(note);
        }
    }
}

/// A short path, where it is sure to work from the folder in which cargo was started.
fn from_here(path: &Path) -> PathBuf {
    let here = std::env::current_dir().ok();
    let here = here.filter(|here| variable("PWD").is_none_or(|shell| Path::new(&shell) == here));
    here.and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path).to_owned()
}

impl Session {
    fn require_positions(&self) -> Result<(), Error> {
        for metric in self.settings.positions.iter().flatten() {
            require!(
                self.settings.trackers().any(|tracker| Metric::comes_from(metric, &tracker.name)),
                "`positions` names `{metric}`, which no tracker captures"
            );
        }
        Ok(())
    }

    fn report<'a>(&'a self, verdict: &'a Verdict) -> Report<'a> {
        Report {
            baseline: self.approved.as_ref(),
            judge: self.settings.judge.clone(),
            is_strict: self.settings.is_strict,
            ..Report::new(verdict)
        }
    }

    /// The page, with the runs made that it needs besides the test's own.
    fn page(&self, verdict: &Verdict) -> String {
        let mut report = self.report(verdict);
        let flags = Flags::of(&report);
        if verdict.can_replay() && report.baseline.is_none_or(|baseline| baseline.replayable) {
            report.replay = Some(Box::new(|run| self.invocation.replay_command(run)));
        }
        if let Err(error) = self.make_extras(&flags, &mut report) {
            report.left_out.push(error.to_string());
        }
        page_with(&report, &flags)
    }

    fn make_extras(&self, flags: &Flags, report: &mut Report) -> Result<(), Error> {
        let flagged = flags.ranked.iter().take(MOST_RETRACED).map(|&at| &report.verdict.runs[at]);
        let untraced = Vec::from_iter(
            flagged.filter(|run| !(run.has_trace() || run.metrics.is_empty() || run.has_hung())),
        );
        let retraces = report.replay.is_some() && !untraced.is_empty();
        require!(
            !(self.is_out_of_time() && (retraces || self.settings.positions.is_some())),
            "No run was made again to be drawn or played: the time budget was spent."
        );
        if retraces {
            let order = Order { keeps_trace: true, ..self.order.quiet() };
            let ids = untraced.iter().map(|run| run.id.clone()).collect();
            report.retraced = self.make_aside(&order, ids)?;
        }
        self.settings.positions.iter().try_for_each(|axes| self.stage(axes, flags, report))
    }
}
