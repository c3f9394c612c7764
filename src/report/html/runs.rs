//! Which runs the page shows, and what it says of each.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::{note_cut, thinned};
use crate::judge::{Pairing, Reason, Signal, Suspect};
use crate::record::{End, RunRecord};
use crate::report::Report;
use crate::report::escape::brief;
use crate::report::numbers::{counted, digits};
use crate::sim::RunId;

const MOST_LISTED: usize = 40;
/// Runs drawn to show how the new ones go in general.
const SAMPLE: usize = 30;
/// Of a run's parameters, and of its violations.
const MOST_LINES: usize = 30;

/// The runs worth a look.
pub(crate) struct Flags {
    /// Places among the verdict's runs, the most telling first.
    pub ranked: Vec<usize>,
    /// Whether each run counts as a failure, as a sweep's region counts them.
    pub is_failure: Vec<bool>,
    /// Found here, since a test that stops at a change ranks nothing.
    suspects: Vec<Suspect>,
}

impl Flags {
    pub fn of(report: &Report) -> Self {
        let (verdict, runs) = (report.verdict, &report.verdict.runs);
        let changed = report.baseline.filter(|_| verdict.reason == Reason::Changed);
        let suspects = match changed.filter(|_| verdict.suspects.is_empty()) {
            Some(baseline) => report.judge.suspects(Some(baseline), runs),
            None => Vec::new(),
        };
        let mut failed = Vec::from_iter(runs.iter().filter(|run| run.has_failed()));
        failed.sort_by_key(|run| (!matches!(run.end, End::Failed(_)), first_fault(run)));
        if let Some(baseline) = report.baseline
            && verdict.reason >= Reason::Suggestive
            && failed.is_empty()
        {
            failed = Pairing::with(baseline, runs).few_that_differ();
        }
        let odd = verdict.suspects.iter().chain(&suspects).map(|suspect| &suspect.run);
        let mut failures: HashSet<&RunId> = failed.iter().map(|run| &run.id).collect();
        if failures.is_empty() {
            failures.extend(odd.clone());
        }
        let mut places: HashMap<&RunId, usize> =
            runs.iter().enumerate().map(|(place, run)| (&run.id, place)).collect();
        let clearest = verdict.clearest_run.iter().filter(|_| verdict.signal != Signal::Green);
        let only = runs.iter().filter(|_| runs.len() == 1).map(|run| &run.id);
        let ids = clearest.chain(failed.iter().map(|run| &run.id)).chain(odd).chain(only);
        Self {
            ranked: ids.filter_map(|id| places.remove(id)).collect(),
            is_failure: runs.iter().map(|run| failures.contains(&run.id)).collect(),
            suspects,
        }
    }
}

fn first_fault(run: &RunRecord) -> u64 {
    let firsts = run.broken_facts();
    firsts.map(|first| first.step).min().unwrap_or(run.steps)
}

#[derive(Serialize)]
pub(super) struct Shown<'a> {
    #[serde(skip)]
    pub record: &'a RunRecord,
    #[serde(skip)]
    pub place: usize,
    /// Whether it is one of an even sample of the runs, flagged or not.
    is_sample: bool,
    /// For a flagged run.
    #[serde(flatten)]
    pub details: Option<Details>,
}

#[derive(Serialize)]
pub(super) struct Details {
    id: String,
    name: String,
    /// Why it is listed, in a few words.
    flag: String,
    reasons: Vec<String>,
    violations: Vec<String>,
    params: Vec<[String; 2]>,
    replay: Option<String>,
}

/// The flagged runs in order, then the rest of the sample.
pub(super) fn shown<'a>(
    report: &'a Report,
    flags: &Flags,
    left_out: &mut Vec<String>,
) -> Vec<Shown<'a>> {
    let runs = &report.verdict.runs;
    let listed = &flags.ranked[..flags.ranked.len().min(MOST_LISTED)];
    let traced = Vec::from_iter((0..runs.len()).filter(|&place| runs[place].has_trace()));
    let sample = thinned(&traced, SAMPLE);
    let places = listed.iter().chain(sample.iter().filter(|place| !listed.contains(place)));
    let show = |(index, &place): (usize, &usize)| {
        let run = &runs[place];
        Shown {
            record: report.retraced.iter().find(|again| again.id == run.id).unwrap_or(run),
            place,
            is_sample: sample.contains(&place),
            details: (index < listed.len()).then(|| details(report, flags, run)),
        }
    };
    let shown = Vec::from_iter(places.enumerate().map(show));
    note_cut(left_out, listed.len(), flags.ranked.len(), "flagged runs are listed");
    let drawn = shown.iter().filter(|run| run.record.has_trace()).count();
    if drawn > 0 {
        note_cut(left_out, drawn, runs.len(), "runs are drawn over time");
    }
    shown
}

fn details(report: &Report, flags: &Flags, run: &RunRecord) -> Details {
    let verdict = report.verdict;
    let suspect = verdict.suspects.iter().chain(&flags.suspects).find(|odd| odd.run == run.id);
    let is_clearest = verdict.clearest_run.as_ref() == Some(&run.id);
    let mut reasons = suspect.map_or(Vec::new(), |suspect| suspect.reasons(verdict));
    let flag = match (&run.end, suspect) {
        (End::Failed(cause), _) => {
            reasons.insert(0, cause.to_string());
            format!("crashed at step {}", run.steps)
        }
        _ if run.has_failed() => format!("failed at step {}", first_fault(run)),
        _ if is_clearest && !verdict.changes.is_empty() => "clearest".to_owned(),
        (_, Some(Suspect { is_far, p_value, .. })) => {
            format!("{}, p = {}", if *is_far { "far out" } else { "odd" }, digits(*p_value, 2))
        }
        _ if verdict.changes.is_empty() => "an example".to_owned(),
        _ => "differs from its twin".to_owned(),
    };
    let twin = report.baseline.and_then(|all| all.runs.iter().find(|twin| twin.id == run.id));
    for change in verdict.changes.iter().take(3).filter(|_| reasons.is_empty()).collect::<Vec<_>>()
    {
        let value = |run: &RunRecord| {
            super::metrics::reading(run, &change.metric, change.statistic, change.window)
        };
        if let Some((own, approved)) = value(run).zip(twin.and_then(value)) {
            let (own, approved) = crate::report::numbers::apart(own, approved);
            let place = verdict.place(&change.metric, change.statistic, change.window);
            reasons.push(format!("{} {place}: {own}, and {approved} in its twin", change.metric));
        }
    }
    let mut tallies = Vec::from_iter(run.checks.iter().filter(|tally| tally.violations > 0));
    tallies.sort_by_key(|tally| !tally.is_strict());
    let violations = tallies.iter().take(MOST_LINES).map(|tally| {
        let count = counted(tally.violations, "violation");
        let first = tally.first.as_ref().map_or(String::new(), |first| {
            let whole = first.to_string();
            format!(", first at{}", &whole[first.run.to_string().len() + 1..])
        });
        let aside = if tally.is_strict() { "" } else { " (healthy runs can have these)" };
        brief(&format!("{}: {count}{first}{aside}", tally.check))
    });
    let params = run.id.params.iter().take(MOST_LINES);
    let offered = verdict.advice.iter().find(|advice| advice.purpose == "replay" && is_clearest);
    Details {
        id: brief(&run.id.to_string()),
        name: brief(&RunId { params: Default::default(), ..run.id.clone() }.to_string()),
        flag,
        reasons: reasons.iter().map(|reason| brief(reason)).collect(),
        violations: violations.collect(),
        params: params.map(|(name, value)| [brief(name), brief(&value.to_string())]).collect(),
        replay: match &report.replay {
            Some(command) => Some(command(&run.id)),
            None => offered.map(|advice| advice.command.clone()),
        },
    }
}

impl RunRecord {
    pub(crate) fn has_trace(&self) -> bool {
        self.metrics.iter().any(|metric| metric.trace.is_some())
    }
}
