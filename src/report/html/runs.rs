//! Which runs the page shows, and what it says of each.

use serde::Serialize;

use super::histogram::Histogram;
use super::limits::{note_cut, thinned};
use super::sides::{PlotSides, RunReading};
use crate::record::{End, RunRecord};
use crate::report::Report;
use crate::report::escape::brief;
use crate::report::flags::{Flags, first_fault};
use crate::report::numbers::{apart, counted, digits};
use crate::sim::RunId;
use crate::verdict::{Change, Oddity, Purpose, Suspect};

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
    has_trace: bool,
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
    /// The step at which it crashed or first broke a fact.
    fault_step: Option<u64>,
    reasons: Vec<Ground>,
    violations: Vec<String>,
    params: Vec<[String; 2]>,
    replay: Option<String>,
    /// Its place among the scene's films.
    film: Option<usize>,
}

/// A reason to look at a run, with the plot in which it can be checked.
#[derive(Default, Serialize)]
struct Ground {
    text: String,
    /// Its marks are the run's value, and the value that `against` names.
    histogram: Option<Histogram>,
    against: &'static str,
    /// If the value is odd only given other metrics, each of them by name.
    given: Vec<(String, Histogram)>,
}

/// The flagged runs in order, then the rest of the sample.
pub(super) fn shown<'a>(
    report: &'a Report,
    flags: &Flags,
    sides: &PlotSides,
    left_out: &mut Vec<String>,
) -> Vec<Shown<'a>> {
    let runs = &report.verdict.runs;
    let listed = flags.listed();
    let traced = Vec::from_iter((0..runs.len()).filter(|&place| runs[place].has_trace()));
    let sample = thinned(&traced, SAMPLE);
    let places = listed.iter().chain(sample.iter().filter(|place| !listed.contains(place)));
    let show = |(index, &place): (usize, &usize)| {
        let run = &runs[place];
        let record = report.retraced.iter().find(|again| again.id == run.id).unwrap_or(run);
        Shown {
            record,
            place,
            has_trace: record.has_trace(),
            details: (index < listed.len()).then(|| details(report, flags, sides, run)),
        }
    };
    let shown = Vec::from_iter(places.enumerate().map(show));
    note_cut(left_out, listed.len(), flags.ranked.len(), "flagged runs are listed");
    let drawn = shown.iter().filter(|run| run.has_trace).count();
    if drawn > 0 {
        note_cut(left_out, drawn, runs.len(), "runs are drawn over time");
    }
    shown
}

fn details(report: &Report, flags: &Flags, sides: &PlotSides, run: &RunRecord) -> Details {
    let verdict = report.verdict;
    let suspect = verdict.suspects.iter().chain(&flags.suspects).find(|odd| odd.run == run.id);
    let is_clearest = verdict.clearest_run.as_ref() == Some(&run.id);
    let plain = |text: &str| Ground { text: brief(text), ..Ground::default() };
    let mut reasons = Vec::new();
    if let Some(suspect) = suspect {
        // The sentences end with one for each oddity.
        let sentences = suspect.reasons(verdict);
        let (general, own) = sentences.split_at(sentences.len() - suspect.oddities.len());
        reasons.extend(general.iter().map(|text| plain(text)));
        let odd = |(text, oddity): (&String, _)| odd_value(report, sides, run, oddity, text);
        reasons.extend(own.iter().zip(&suspect.oddities).map(odd));
    }
    let flag = match (&run.end, suspect) {
        (End::Failed(cause), _) => {
            reasons.insert(0, plain(cause));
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
    if let Some(twin) = twin.filter(|_| reasons.is_empty()) {
        let changes = verdict.changes.iter().take(3);
        reasons
            .extend(changes.filter_map(|change| beside_twin(report, sides, [run, twin], change)));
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
        name: short_name(&run.id),
        flag,
        fault_step: run.has_failed().then(|| first_fault(run)),
        reasons,
        violations: violations.collect(),
        params: params.map(|(name, value)| [brief(name), brief(&value.to_string())]).collect(),
        replay: match &report.replay {
            Some(command) => Some(command(&run.id)),
            None => offered.map(str::to_owned),
        },
        film: report.scene.iter().flat_map(|scene| &scene.films).position(|own| own.run == run.id),
    }
}

/// A run's name, without its parameters.
pub(super) fn short_name(run: &RunId) -> String {
    brief(&RunId { params: Default::default(), ..run.clone() }.to_string())
}

fn odd_value(
    report: &Report,
    sides: &PlotSides,
    run: &RunRecord,
    odd: &Oddity,
    text: &str,
) -> Ground {
    let reading = RunReading { metric: &odd.metric, statistic: odd.statistic, window: odd.window };
    let given = odd.given.iter().map(|metric| {
        let reading = RunReading { metric, ..reading };
        (brief(metric), Histogram::of(report, sides, reading, &[reading.of(run)]))
    });
    let marks = [odd.observed, odd.expected];
    Ground {
        text: brief(text),
        histogram: Some(Histogram::close_up(report, sides, reading, marks)),
        against: if odd.given.is_empty() { "typical" } else { "expected" },
        given: given.collect(),
    }
}

fn beside_twin(
    report: &Report,
    sides: &PlotSides,
    pair: [&RunRecord; 2],
    change: &Change,
) -> Option<Ground> {
    let Change { ref metric, statistic, window, .. } = *change;
    let reading = RunReading { metric, statistic, window };
    let marks = [reading.of(pair[0])?, reading.of(pair[1])?];
    let ((own, approved), place) = (apart(marks[0], marks[1]), reading.label(report));
    Some(Ground {
        text: brief(&format!("{metric} {place}: {own}, and {approved} in its twin")),
        histogram: Some(Histogram::close_up(report, sides, reading, marks)),
        against: "its twin",
        given: Vec::new(),
    })
}
