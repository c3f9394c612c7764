//! `record`, `check` and `rank` on runs that are already in files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use super::args::{Args, Check, Rank, Record};
use super::spelling::respell;
use super::{inspect, output};
use crate::error::require;
use crate::import::{Dataset, Import, is_named_by};
use crate::judge::unshared_points;
use crate::record::{Baseline, RunRecord};
use crate::shell::quoted;
use crate::verdict::Note;
use crate::workflow::{Destination, Scope, store};
use crate::{Error, Judge, Signal, Verdict};

const MISTAKEN_PARAMETER: &str =
    "If one of these is a seed or is measured, record the baseline again with --seed or --metric";

pub(super) fn read(import: &Import, paths: &[PathBuf]) -> Result<Dataset, Error> {
    let status =
        || format!("reading: {} MB", import.bytes_read.load(Ordering::Relaxed) / 1_000_000);
    output::with_progress(status, || import.read(paths))
}

pub(super) fn test_name(path: &Path) -> String {
    path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// This command line with another command, as a shell would take it.
pub(super) fn again_as(command: &[&str]) -> String {
    let words: Vec<String> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let own = words.iter().position(|word| word == "check" || word == "record").unwrap_or(0);
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let mut kept = Vec::new();
    let mut words = words.iter().map(String::as_str).enumerate();
    while let Some((index, word)) = words.next() {
        match word.split('=').next().filter(|_| index < end) {
            _ if index == own => kept.extend(command),
            Some(
                "--strict" | "--lenient" | "--json" | "--overwrite" | "--force" | "--review"
                | "--quick",
            ) => {}
            Some(flag @ ("--html" | "--junit" | "--markdown" | "--csv" | "--accept")) => {
                if word == flag {
                    words.next();
                }
            }
            _ => kept.push(word),
        }
    }
    kept.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
}

pub(super) fn load_baseline(path: &Path) -> Result<Baseline, Error> {
    match path.exists() {
        true => Baseline::load(path),
        false => Err(Error::NoBaseline { path: path.to_owned(), command: again_as(&["record"]) }),
    }
}

/// Only a baseline is ever replaced, so that a slip cannot destroy a file of runs.
pub(super) fn earlier_baseline(record: &Record) -> Result<Option<Baseline>, Error> {
    let path = &record.test.baseline;
    match (path.exists(), record.may_replace()) {
        (false, _) if record.approval().scope == Scope::Everything => Ok(None),
        (false, _) => load_baseline(path).map(Some),
        (true, false) => Err(Error::file(path, "exists already; to replace it, add --overwrite")),
        (true, true) => Baseline::load(path).map(Some).map_err(|error| {
            Error::Setup(format!("{error}\n  it was left as it is; delete it to record afresh"))
        }),
    }
}

pub(super) fn record(record: &Record, args: &Args) -> Result<Verdict, Error> {
    let (test, mut earlier) = (&record.test, earlier_baseline(record)?);
    let name = test_name(&test.baseline);
    let mut import = test.reading.import(&test.fact, args)?;
    if let Some(earlier) = &earlier {
        import = import.with_settings_of(earlier)?;
    }
    let mut dataset = read(&import, &test.paths)?;
    // Runs that differ at one point show that a model which was deterministic no longer is.
    let mut firsts = HashMap::new();
    if dataset
        .runs
        .iter()
        .any(|run| !run.has_same_summaries(firsts.entry(&run.id.params).or_insert(run)))
    {
        earlier.iter_mut().for_each(|earlier| earlier.setup.is_deterministic = false);
    }
    let judge = test.judging.judge(earlier.as_ref(), &dataset.runs)?;
    dataset.copies.take_if(|_| judge.is_exact);
    let mut verdict = Verdict::of_runs(&name, judge.rate, dataset.runs.clone());
    inspect::notes(&dataset, true).into_iter().for_each(|note| verdict.note(note));
    let mut baseline = import.baseline(dataset)?;
    test.judging.remember(&mut baseline.setup, earlier.as_ref(), &baseline.runs);
    if verdict.signal == Signal::Red {
        verdict.note(Note::NotWritten);
        return Ok(verdict);
    }
    earlier.iter_mut().for_each(|earlier| respell(earlier, &baseline));
    let found = earlier.as_ref().map(|own| {
        judge.account(&name, own, Some(&baseline.setup), &baseline.runs, Default::default())
    });
    let approval = &record.approval();
    let destination =
        Destination { path: &test.baseline, may_replace: record.may_replace(), approval };
    store(&judge, baseline, earlier.zip(found), destination, &mut verdict)?;
    offer_approval(&mut verdict);
    Ok(verdict)
}

pub(super) fn check(check: &Check, args: &Args) -> Result<Verdict, Error> {
    let test = &check.test;
    let mut baseline = load_baseline(&test.baseline)?;
    for run in &mut baseline.runs {
        run.metrics.retain(|metric| {
            !test.reading.ignore.iter().any(|column| is_named_by(metric.source(), column))
        });
    }
    let judge = test.judging.against(Some(&baseline))?;
    let mut dataset = read(&test.reading.import(&test.fact, args)?.like(&baseline)?, &test.paths)?;
    let copies = dataset.copies.take().filter(|_| !judge.is_exact);
    let runs = dataset.into_runs()?;
    require_shared_point(&baseline.runs, &runs)?;
    let gaps = unshared_points(&baseline.runs, &runs);
    let with_gaps = |error| match gaps.first() {
        Some(gap) => Error::Setup(format!("{error}\n  {gap}. {MISTAKEN_PARAMETER}")),
        None => error,
    };
    let perform = if check.review { Judge::review } else { Judge::compare };
    let mut verdict =
        perform(&judge, &test_name(&test.baseline), &baseline, runs).map_err(with_gaps)?;
    if let Some(copies) = copies {
        // Under different seeds, equal runs can be the very fault. Without seeds they can fake one.
        let is_fault =
            verdict.reason.is_outright() || verdict.runs.iter().all(|run| run.id.seed.is_some());
        require!(verdict.signal == Signal::Red && is_fault, "{copies}");
        verdict.note(Note::Trouble(Error::Setup(copies)));
    }
    offer_approval(&mut verdict);
    Ok(verdict)
}

fn offer_approval(verdict: &mut Verdict) {
    verdict.offer_approval(review_command(), update_command);
}

pub(super) fn review_command() -> String {
    again_as(&["check", "--review"])
}

/// The command that approves these names, or else everything.
pub(super) fn update_command(names: Option<&str>) -> String {
    match names {
        Some(names) => again_as(&["record", "--accept", names]),
        None => again_as(&["record", "--overwrite"]),
    }
}

/// It is an error if the two sides share no parameter point.
pub(super) fn require_shared_point(approved: &[RunRecord], new: &[RunRecord]) -> Result<(), Error> {
    let known: HashSet<_> = approved.iter().map(|run| &run.id.params).collect();
    let show = |run: &RunRecord| match &run.id.params {
        point if point.is_empty() => "no parameters".to_owned(),
        point => point.to_string(),
    };
    require!(
        new.iter().any(|run| known.contains(&run.id.params)),
        "no new run has the parameters of an approved one: the baseline starts with {}, and the new runs with {}. \
         {MISTAKEN_PARAMETER}",
        show(&approved[0]),
        show(&new[0])
    );
    Ok(())
}

pub(super) fn rank(rank: &Rank, args: &Args) -> Result<Verdict, Error> {
    let paths = &rank.files.paths;
    let runs = read(&rank.files.reading.import(&rank.fact, args)?, paths)?.into_runs()?;
    let has_parameters = runs.iter().any(|run| !run.id.params.is_empty());
    let mut verdict = Judge::new().rank(&test_name(&paths[0]), runs)?;
    verdict.suspects.truncate(rank.top);
    if !has_parameters {
        verdict.note(Note::NoParameters);
    }
    Ok(verdict)
}
