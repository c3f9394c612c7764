//! Which runs the page shows, and what it says of each.

use serde::Serialize;

use super::limits::{note_cut, thinned};
use crate::capture::{Statistic, Window};
use crate::record::{End, RUN_LENGTH, RunRecord};
use crate::report::Report;
use crate::report::escape::brief;
use crate::report::flags::{Flags, first_fault};
use crate::report::numbers::{counted, digits};
use crate::sim::RunId;
use crate::verdict::{Purpose, Suspect};

const MOST_LISTED: usize = 40;
/// Runs drawn to show how the new ones go in general.
const SAMPLE: usize = 30;
/// Of a run's parameters, and of its violations.
const MOST_LINES: usize = 30;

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
        let value = |run: &RunRecord| reading(run, &change.metric, change.statistic, change.window);
        if let Some((own, approved)) = value(run).zip(twin.and_then(value)) {
            let (own, approved) = crate::report::numbers::apart(own, approved);
            let place = verdict.wording().place(&change.metric, change.statistic, change.window);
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
    let offered = verdict.command_to(Purpose::Replay).filter(|_| is_clearest);
    Details {
        id: brief(&run.id.to_string()),
        name: brief(&RunId { params: Default::default(), ..run.id.clone() }.to_string()),
        flag,
        reasons: reasons.iter().map(|reason| brief(reason)).collect(),
        violations: violations.collect(),
        params: params.map(|(name, value)| [brief(name), brief(&value.to_string())]).collect(),
        replay: match &report.replay {
            Some(command) => Some(command(&run.id)),
            None => offered.map(str::to_owned),
        },
    }
}

pub(super) fn reading(
    run: &RunRecord,
    metric: &str,
    statistic: Statistic,
    window: Window,
) -> Option<f64> {
    match metric == RUN_LENGTH && run.metric(metric).is_none() {
        true => Some(run.steps as f64),
        false => run.summary(metric, window).get(statistic),
    }
}
