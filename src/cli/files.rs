//! `record`, `check` and `rank` on runs that are already in files.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use super::args::{Args, Check, Rank, Record};
use super::output;
use crate::error::require;
use crate::import::{Dataset, Import, is_named_by};
use crate::judge::Pairing;
use crate::record::{Baseline, RunRecord};
use crate::shell::quoted;
use crate::{Error, Judge, Params, Reason, Signal, Verdict};

const MISTAKEN_PARAMETER: &str =
    "If one of these is a seed or is measured, record the baseline again with --seed or --metric";

pub(super) fn read(import: &Import, paths: &[PathBuf]) -> Result<Dataset, Error> {
    let status =
        || format!("reading: {} MB", import.bytes_read.load(Ordering::Relaxed) / 1_000_000);
    output::with_progress(status, || import.read(paths))
}

pub(super) fn points(runs: &[RunRecord]) -> Vec<&Params> {
    let mut seen = HashSet::new();
    runs.iter().map(|run| &run.id.params).filter(|&point| seen.insert(point)).collect()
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
            Some("--strict" | "--json") => {}
            Some(flag @ ("--html" | "--junit" | "--markdown" | "--csv")) => {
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
    match (path.exists(), record.overwrite) {
        (false, _) => Ok(None),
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
    if dataset.runs.iter().any(|run| !run.is_same_as(firsts.entry(&run.id.params).or_insert(run))) {
        earlier.iter_mut().for_each(|earlier| _ = earlier.setup.remove("randomness"));
    }
    let judge = test.judging.judge(earlier.as_ref(), &dataset.runs)?;
    dataset.copies.take_if(|_| judge.is_exact);
    let mut verdict = Verdict::of_runs(&name, judge.rate, dataset.runs.clone());
    let mut baseline = import.baseline(dataset)?;
    baseline.setup.extend(test.judging.setup(earlier.as_ref(), &baseline.runs));
    if verdict.signal == Signal::Red {
        verdict.notes.push("the baseline was not written".to_owned());
        return Ok(verdict);
    }
    judge.require_tolerated_metrics(&baseline.runs)?;
    judge.require_enough(&Pairing::new(&baseline.runs, &baseline.runs), judge.rate)?;
    baseline.save(&test.baseline)?;
    verdict.escalate(Reason::Recorded);
    if let Some(change) =
        earlier.and_then(|earlier| super::diff::between(&name, &judge, earlier, baseline).ok())
    {
        if change.reason >= Reason::Suggestive {
            (verdict.changes, verdict.first_seen) = (change.changes, change.first_seen);
        }
        verdict.notes.extend(change.notes);
    }
    verdict.notes.push(format!("wrote {}", test.baseline.display()));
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
    let gaps = design_gaps(&baseline.runs, &runs)?;
    let with_gaps = |error| match gaps.first() {
        Some(gap) => Error::Setup(format!("{error}\n  {gap}. {MISTAKEN_PARAMETER}")),
        None => error,
    };
    let mut verdict =
        judge.compare(&test_name(&test.baseline), &baseline, runs).map_err(with_gaps)?;
    if let Some(copies) = copies {
        // Under different seeds, equal runs can be the very fault. Without seeds they can fake one.
        let is_fault = verdict.reason > Reason::Changed
            || verdict.runs.iter().all(|run| run.id.seed.is_some());
        require!(verdict.signal == Signal::Red && is_fault, "{copies}");
        verdict.notes.push(copies);
    }
    if !gaps.is_empty() {
        verdict.escalate(Reason::Unfinished);
        verdict.notes.extend(gaps);
    }
    require_same_metrics(&baseline, &verdict)?;
    match verdict.reason {
        Reason::Changed | Reason::FewDiffer => {
            verdict.advise("if this change is intended", again_as(&["record", "--overwrite"]))
        }
        Reason::Suggestive => {
            verdict.notes.push("to settle it, give the baseline and the check more runs".to_owned())
        }
        _ => {}
    }
    Ok(verdict)
}

pub(super) fn metric_names(runs: &[RunRecord]) -> BTreeSet<&str> {
    runs.iter().flat_map(|run| &run.metrics).map(|metric| metric.source()).collect()
}

/// A metric that only one side has, even in a few runs, was not compared, so nothing may pass.
pub(super) fn require_same_metrics(baseline: &Baseline, verdict: &Verdict) -> Result<(), Error> {
    let (approved, new) = (metric_names(&baseline.runs), metric_names(&verdict.runs));
    match approved.symmetric_difference(&new).next().filter(|_| verdict.signal != Signal::Red) {
        None => Ok(()),
        Some(name) => {
            let (has, lacks, remedy) = match new.contains(name) {
                true => ("new runs", "baseline", "leave it out with --ignore, or record"),
                false => ("baseline", "new runs", "if that is intended, record"),
            };
            Err(Error::Setup(format!(
                "`{name}` is in the {has} and not in the {lacks}; {remedy} the baseline again"
            )))
        }
    }
}

/// Says which parameter points only one side has. It is an error if they share none.
pub(super) fn design_gaps(approved: &[RunRecord], new: &[RunRecord]) -> Result<Vec<String>, Error> {
    let (before, after) = (points(approved), points(new));
    let (known, met): (HashSet<_>, HashSet<_>) = (before.iter().collect(), after.iter().collect());
    let show = |point: &Params| {
        if point.is_empty() { "no parameters".to_owned() } else { point.to_string() }
    };
    require!(
        !known.is_disjoint(&met),
        "no new run has the parameters of an approved one: the baseline starts with {}, and the new runs with {}. \
         {MISTAKEN_PARAMETER}",
        show(before[0]),
        show(after[0])
    );
    let gap = |own: &[&Params], others: &HashSet<&&Params>, what: &str| {
        let alone: Vec<_> = own.iter().filter(|point| !others.contains(point)).collect();
        alone.first().map(|first| {
            format!("{} of {} {what}, such as {}", alone.len(), own.len(), show(first))
        })
    };
    let gaps = [
        gap(&before, &met, "approved parameter points have no new run"),
        gap(&after, &known, "parameter points have no approved run"),
    ];
    Ok(gaps.into_iter().flatten().collect())
}

pub(super) fn rank(rank: &Rank, args: &Args) -> Result<Verdict, Error> {
    let paths = &rank.files.paths;
    let runs = read(&rank.files.reading.import(&rank.fact, args)?, paths)?.into_runs()?;
    let has_parameters = runs.iter().any(|run| !run.id.params.is_empty());
    let mut verdict = Judge::new().rank(&test_name(&paths[0]), runs)?;
    verdict.suspects.truncate(rank.top);
    if !has_parameters {
        verdict.notes.push(
            "all runs were taken to share their parameters; if they do not, name them with --param"
                .to_owned(),
        );
    }
    Ok(verdict)
}
