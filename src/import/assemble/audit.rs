//! Finding runs that are cut off, doubled or copied. They would pass for more evidence than they are.

use std::collections::{BTreeSet, HashMap};

use crate::Error;
use crate::capture::{Statistic, Window};
use crate::import::cell::mix;
use crate::import::draft::{FileRuns, MetricInfo};
use crate::import::feed::MANY_TURNS;
use crate::import::options::Import;
use crate::import::roles::Format;
use crate::import::source::FilePlace;
use crate::record::{End, RunRecord};
use crate::sim::stable_hash;

/// Notices a last run that stops short where all the others go the same way.
pub(super) fn check_end(
    part: &FileRuns,
    import: &Import,
    doubts: &mut Vec<String>,
) -> Result<(), Error> {
    doubts.extend(find_abort(part).filter(|_| !import.trusts_runs));
    let Some(last) = part.drafts.iter().max_by_key(|draft| draft.last_line) else { return Ok(()) };
    let mut others = part.drafts.iter().filter(|draft| !std::ptr::eq(*draft, last));
    let Some(usual) = others.clone().next() else { return Ok(()) };
    let is_short = (last.last_time < usual.last_time
        && others.clone().all(|draft| draft.last_time == usual.last_time))
        || (last.rows < usual.rows && others.all(|draft| draft.rows == usual.rows));
    if !is_short || last.failure.is_some() || import.trusts_runs || last.last_line == 0 {
        return Ok(());
    }
    let cause = format!(
        "the file looks cut off: {} ends at step {} after {} rows, and every other run at step {} after {}; if it is whole, say --trust-runs",
        last.name(),
        last.last_time,
        last.rows,
        usual.last_time,
        usual.rows
    );
    let place = last.place.at(last.last_line);
    match part.lacks_line_end && part.drafts.len() > 2 {
        true => return Err(place.error(cause)),
        false => doubts.extend((part.drafts.len() > 4).then(|| format!("{place}: {cause}"))),
    }
    Ok(())
}

/// Notices a parallel experiment that was stopped: its short runs were all under way at the end.
fn find_abort(part: &FileRuns) -> Option<String> {
    let end = part.drafts.iter().map(|draft| draft.last_time).fold(f64::NEG_INFINITY, f64::max);
    let (short, whole): (Vec<_>, Vec<_>) =
        part.drafts.iter().partition(|draft| draft.last_time < end && draft.failure.is_none());
    let first = short.iter().min_by_key(|draft| draft.last_line)?;
    let started_later =
        part.drafts.iter().filter(|draft| draft.place.line > first.last_line).count();
    let ended_before = whole.iter().filter(|draft| draft.last_line < first.last_line).count();
    let is_abort =
        short.len() > 1 && 4 * started_later <= short.len() && ended_before >= short.len().max(4);
    is_abort.then(|| format!(
"{}: the file looks cut off: {} and {} more that were under way at its end stop short of step {end}, which all earlier runs reach; if it is whole, say --trust-runs",
first.place.at(first.last_line), first.name(), short.len() - 1))
}

/// Text that is new in nearly every cell, or has ever new numbers in it, makes no categories:
/// each would be too rare to show a change.
pub(super) fn find_free_text(
    info: &MetricInfo,
    name: &str,
    labels: &BTreeSet<String>,
    import: &Import,
) -> Option<String> {
    let is_approved = |label: &str| {
        import
            .approved
            .as_ref()
            .is_some_and(|runs| runs.categories.contains(&*format!("{name}={label}")))
    };
    let new: Vec<&String> = labels.iter().filter(|label| !is_approved(label)).collect();
    let numbered = new.iter().filter(|label| label.contains(|c: char| c.is_ascii_digit())).count();
    let is_free = new.len() >= 8 && 10 * new.len() as u64 >= 9 * info.texts
        || new.len() >= 20
            && (2 * new.len() as u64 >= info.texts || 10 * numbered >= 9 * new.len());
    let (place, text) = info.first_text.as_ref().filter(|_| is_free && !info.is_category)?;
    Some(format!(
        "{place}: `{}` holds {} different texts, such as `{}`. If they are numbers, write them bare; or else say --ignore, --run, --agent, --param or --category",
        info.column,
        labels.len(),
        text.chars().take(60).collect::<String>()
    ))
}

/// Refuses a file that holds one run twice.
pub(super) fn check_keys(group: &FileRuns) -> Result<(), Error> {
    let mut seen = HashMap::new();
    let has_long_runs = group.drafts.iter().any(|draft| draft.rows > 2);
    for draft in &group.drafts {
        let is_named = draft.key.is_some() || draft.seed.is_some();
        // BehaviorSpace numbers its runs through, so a number settles the rest.
        let rest = (group.format != Format::NetLogoTable).then_some((draft.seed, &draft.params));
        let key = (&draft.place.file, &draft.key, rest);
        if let Some(first) = seen.insert(key, draft)
            && (is_named
                || (has_long_runs && first.rows == 1 && group.format != Format::FlameGpuLog))
        {
            if (first.seed, &first.params) != (draft.seed, &draft.params) {
                let (run, line) = (draft.name(), first.place.line);
                return Err(draft
                    .place
                    .error(format!("{run} has other parameters here than on line {line}")));
            }
            return Err(draft.place.error(format!("{} is doubled: it also starts on line {}. If a column tells the two apart, name it with --run, --param or --step; \
                 if the rows are a run's steps or agents, say --rows steps or --rows agents",
                draft.name(),
                first.place.line
            )));
        }
    }
    Ok(())
}

/// Refuses a parameter that is a word in one run, and a number in all the others.
pub(super) fn check_parameters(group: &FileRuns) -> Result<(), Error> {
    let mut kinds: HashMap<&str, (usize, Vec<_>)> = HashMap::new();
    for draft in &group.drafts {
        for (name, value) in &draft.params {
            let (numbers, words) = kinds.entry(name).or_default();
            *numbers += usize::from(value.is_number());
            words.extend(
                value.as_str().filter(|_| words.len() < 2).map(|word| (word, &draft.place)),
            );
        }
    }
    let strays = kinds.iter().filter(|(_, (numbers, words))| *numbers > 1 && words.len() == 1);
    match strays.map(|(name, (_, words))| (name, words[0])).min_by_key(|(name, _)| **name) {
        None => Ok(()),
        Some((name, (word, place))) => Err(place.error(format!(
            "`{name}` is `{word}` here, and a number in every other run; mend the cell, or say --trust-runs"
        ))),
    }
}

pub(super) fn find_shared_seed(runs: &[RunRecord], marks: &[(FilePlace, u64)]) -> Option<String> {
    let mut seen = HashMap::new();
    let (first, second) = runs
        .iter()
        .enumerate()
        .find_map(|(index, run)| Some((seen.insert(run.id.twin_key()?, index)?, index)))?;
    let remedy = match runs[first].is_same_as(&runs[second]) {
        true => "and the same values, so the run is doubled; remove one",
        false => {
            "and other values; name the column that tells them apart with --param, or leave the seed out with --ignore"
        }
    };
    Some(format!(
        "{}: {} has the seed and parameters of the run at {} {remedy}",
        marks[second].0, runs[second].id, marks[first].0
    ))
}

/// A row without a seed, among rows that have one, is more likely a total than a run.
pub(super) fn find_lost_seed(runs: &[RunRecord], marks: &[(FilePlace, u64)]) -> Option<String> {
    let differ = |&next: &usize| {
        marks[next - 1].0.file == marks[next].0.file
            && runs[next - 1].id.seed.is_some() != runs[next].id.seed.is_some()
    };
    let next = (1..runs.len()).find(differ)?;
    Some(format!(
        "{}: there is no seed here, and other runs have one; if this is a total, remove it, and if it is a run, say --trust-runs",
        marks[next - usize::from(runs[next].id.seed.is_some())].0
    ))
}

/// Small discrete models give the same run twice by chance, so only copies that chance cannot
/// explain count: of a run that is very noisy or as noisy as most, of every run, or of all runs equally often.
pub(super) fn find_copies(runs: &[RunRecord], marks: &[(FilePlace, u64)]) -> Option<String> {
    let mut classes: HashMap<_, Vec<usize>> = HashMap::new();
    let whole = runs.iter().enumerate().filter(|(_, run)| run.end == End::Completed);
    for (index, run) in whole {
        let statistics = run.metrics.iter().map(|metric| {
            let summaries =
                metric.windows().chain([Window::WHOLE]).map(|window| metric.summary(window));
            let values = summaries.flat_map(|summary| Statistic::ALL.map(|each| summary.get(each)));
            let name = stable_hash(metric.name.as_bytes());
            values.fold(name, |hash, value| mix(hash, value.map_or(1, f64::to_bits)))
        });
        classes
            .entry((&run.id.params, statistics.fold(run.steps, u64::wrapping_add)))
            .or_default()
            .push(index);
    }
    let points =
        runs.iter().map(|run| &run.id.params).collect::<std::collections::HashSet<_>>().len();
    let size = classes.values().next()?.len();
    let is_wholesale = (classes.len() == points && runs.len() > 2)
        || (classes.len() >= 5 && classes.values().all(|class| class.len() == size));
    // Chance would copy the plainest runs first.
    let mut all: Vec<u64> = marks.iter().map(|mark| mark.1).collect();
    all.sort_unstable();
    let doubled = || classes.values().filter(|class| class.len() > 1);
    let usual = (all[all.len() / 2] / 2).max(4);
    let are_usual = doubled().all(|class| marks[class[0]].1 >= usual) && classes.len() >= 10;
    let is_telling =
        |class: &&Vec<usize>| is_wholesale || are_usual || marks[class[0]].1 >= MANY_TURNS;
    let class = doubled().filter(is_telling).min_by_key(|class| class[1])?;
    let (first, second) = (class[0], class[1]);
    Some(format!(
        "{}: {} is a copy of {} at {}, and {} of the {} runs are copies. A copy is no further evidence: \
         remove it, or see that each run gets its own seed. If the model does this by chance, say --trust-runs",
        marks[second].0,
        runs[second].id,
        runs[first].id,
        marks[first].0,
        classes.values().map(|class| class.len() - 1).sum::<usize>(),
        runs.len()
    ))
}
