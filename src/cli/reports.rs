//! The verdict, the report files, and the `summary` command.

use std::path::{Path, PathBuf};

use super::args::{Args, Command, Reports, SummaryArgs};
use super::files::test_name;
use super::judging::Judging;
use super::output;
use super::simulator::Template;
use crate::error::require;
use crate::harness::default_reports_folder;
use crate::record::Baseline;
use crate::report::{Digest, Flags, ReportFormat, save};
use crate::report::{Report, SuiteReport};
use crate::{Error, Verdict};

const FAILED: u8 = 1;
pub(super) const ERROR: u8 = 2;

/// The reports that a command asks for, and what they are made from.
#[derive(Default)]
struct Request<'a> {
    files: Vec<(&'a Path, ReportFormat)>,
    baseline: Option<&'a PathBuf>,
    inputs: &'a [PathBuf],
    judging: Option<&'a Judging>,
    program: &'a [String],
}

impl<'a> Request<'a> {
    fn of(args: &'a Args) -> Self {
        let (reports, judging, baseline, inputs, program) = match &args.command {
            Command::Check(check) => {
                let test = &check.test;
                let baseline = Some(&test.baseline);
                (&check.reports, Some(&test.judging), baseline, &test.paths[..], &test.program[..])
            }
            Command::Merge(own) => {
                (&own.reports, Some(&own.judging), own.baseline.as_ref(), &own.paths[..], &[][..])
            }
            Command::Diff(own) => {
                let inputs = std::slice::from_ref(&own.new);
                (&own.reports, Some(&own.judging), Some(&own.old), inputs, &[][..])
            }
            Command::Rank(own) => (&own.reports, None, None, &own.files.paths[..], &[][..]),
            _ => return Self::default(),
        };
        let Reports { html, junit, markdown, csv } = reports;
        let files = [
            (html, ReportFormat::Html),
            (junit, ReportFormat::Junit),
            (markdown, ReportFormat::Markdown),
            (csv, ReportFormat::Csv),
        ];
        let files = files.into_iter().filter_map(|(path, format)| Some((path.as_deref()?, format)));
        Self { files: files.collect(), baseline, inputs, judging, program }
    }
}

/// Runs a command so that no report replaces its input, and no earlier report outlives an error.
pub(super) fn guard(args: &Args, run: impl FnOnce() -> Result<u8, Error>) -> Result<u8, Error> {
    let request = Request::of(args);
    let inputs = || request.baseline.into_iter().chain(request.inputs);
    for &(path, format) in &request.files {
        let Ok(target) = path.canonicalize() else { continue };
        let is_read = |input: PathBuf| {
            target == input || (format == ReportFormat::Csv && target.starts_with(&input))
        };
        require!(
            !inputs().filter_map(|input| input.canonicalize().ok()).any(is_read),
            "the report {} would overwrite a file that is read; give it another place",
            path.display()
        );
    }
    run().inspect_err(|error| {
        let name = inputs().next().map(|input| test_name(input)).unwrap_or_default();
        let digest = Digest::of_error(&name, &error.to_string());
        // A table may be the user's own data, named here by a slip.
        let files = request.files.iter().filter(|(_, format)| *format != ReportFormat::Csv);
        files.for_each(|&(path, format)| digest.supersede(path, format));
    })
}

/// Writes the reports and prints the verdict, which a report that cannot be written never hides.
pub(super) fn conclude(mut verdict: Verdict, args: &Args) -> Result<u8, Error> {
    let request = Request::of(args);
    let page = request.files.iter().find(|(_, format)| *format == ReportFormat::Html);
    let baseline = request.baseline.filter(|_| page.is_some()).map(Baseline::load);
    let template = Template(request.program.to_vec());
    let approved = baseline.as_ref().and_then(|baseline| baseline.as_ref().ok());
    let judge =
        request.judging.and_then(|judging| judging.against(approved).ok()).unwrap_or_default();
    let mut report = Report {
        flags: page.map(|_| Flags::of(&verdict, approved, &judge)),
        ..Report::new(&verdict)
    };
    match &baseline {
        Some(Ok(baseline)) => report.baseline = Some(baseline),
        Some(Err(error)) => report.left_out.push(format!("The approved runs: {error}")),
        None => {}
    }
    if !request.program.is_empty() && verdict.can_replay() {
        report.replay = Some(Box::new(|run| template.replay(run)));
    }
    let write = |&(path, format): &(&Path, ReportFormat)| save(path, &report.render(format)).err();
    let troubles = Vec::from_iter(request.files.iter().filter_map(write));
    drop(report);
    verdict.report = page.filter(|_| troubles.is_empty()).map(|&(path, _)| path.to_owned());
    match &args.command {
        _ if args.json => output::json(&Report::new(&verdict).document())?,
        Command::Rank(rank) => output::verdict(&verdict, rank.top)?,
        _ => output::verdict(&verdict, 3)?,
    }
    Ok(exit_code(verdict.passes(), &troubles))
}

pub(super) fn summary(summary: &SummaryArgs, args: &Args) -> Result<u8, Error> {
    require!(!args.json, "`summary` prints Markdown; the folder holds the JSON of each test");
    let suite = SuiteReport::read(summary.folder.clone().unwrap_or_else(default_reports_folder))?;
    output::text(suite.markdown().trim_end())?;
    let trouble = summary.junit.as_ref().and_then(|path| save(path, &suite.junit()).err());
    Ok(exit_code(suite.passed(), trouble.as_slice()))
}

fn exit_code(has_passed: bool, troubles: &[Error]) -> u8 {
    troubles.iter().for_each(|trouble| output::error(trouble, false));
    match (has_passed, troubles) {
        (false, _) => FAILED,
        (true, []) => 0,
        (true, _) => ERROR,
    }
}
