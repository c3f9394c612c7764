//! Deciding a metamorphic relation, from the runs of each version of the model.

use super::mean::{Sample, means, require_metric};
use super::trial::{Arm, Finding, Halt, Trial, require_variety};
use crate::Error;
use crate::capture::{Metric, Statistic};
use crate::error::require;
use crate::judge::{
    Comparison, Judge, Look, Pairing, Reason, Signal, Tolerance, Verdict, metric_names,
};
use crate::record::RunRecord;
use crate::report::numbers::digits;
use crate::sim::float_noise;
use crate::stats::describe::mean;

/// What must follow from a change.
#[derive(Clone)]
pub(super) struct Rules {
    /// Twins are equal over so many steps.
    pub equal_for: Option<u64>,
    pub is_same: bool,
    pub margin: Option<Tolerance>,
    /// Metrics that rise (1) or fall (-1).
    pub directions: Vec<(String, f64)>,
    pub factors: Vec<(String, f64, Tolerance)>,
    pub exceptions: Vec<String>,
    pub miss_rate: f64,
}

impl Default for Rules {
    fn default() -> Self {
        let (directions, factors, exceptions) = Default::default();
        Self {
            equal_for: None,
            is_same: false,
            margin: None,
            directions,
            factors,
            exceptions,
            miss_rate: 0.01,
        }
    }
}

impl Rules {
    fn named(&self) -> impl Iterator<Item = &String> {
        self.directions.iter().map(|rule| &rule.0).chain(self.factors.iter().map(|rule| &rule.0))
    }

    fn is_exempt(&self, metric: &str) -> bool {
        self.named().chain(&self.exceptions).any(|source| Metric::comes_from(metric, source))
    }
}

pub(super) fn decide<'a>(
    rules: &Rules,
    trial: &Trial,
    arms_of: &dyn Fn(u64) -> Result<Vec<Arm<'a>>, Error>,
) -> Result<Finding, Halt> {
    let (steps, stages) = (trial.session.settings.steps, trial.stages());
    let mut arms = arms_of(steps)?;
    let first = first_runs(&mut arms, stages[0])?;
    let names = metric_names(first.iter().copied().flatten());
    let (exempt, general): (Vec<String>, Vec<String>) =
        names.iter().map(|name| name.to_string()).partition(|name| rules.is_exempt(name));
    validate(rules, trial, &first, &general)?;

    let mut factors = rules.factors.clone();
    factors.extend(
        rules
            .margin
            .iter()
            .flat_map(|&margin| general.iter().map(move |name| (name.clone(), 1.0, margin))),
    );
    let tests =
        (usize::from(rules.is_same) + rules.directions.len() + factors.len()) * (arms.len() - 1);
    let judge = Judge {
        parts: trial.judge().parts * tests.max(1),
        ignored: exempt,
        ..trial.judge().clone()
    };
    let mut findings = Vec::new();
    if rules.is_same && !general.is_empty() {
        judge.require_pairs(stages[0], judge.level())?;
        findings.extend(
            first_runs(&mut arms, stages[0])?
                .windows(2)
                .map(|pair| same_behaviour(&judge, pair[0], pair[1])),
        );
    }
    if let Some(equal_for) = rules.equal_for.filter(|_| !general.is_empty()) {
        let mut brief = (equal_for < steps).then(|| arms_of(equal_for)).transpose()?;
        let runs = first_runs(brief.as_mut().unwrap_or(&mut arms), stages[0])?;
        findings.extend(runs.windows(2).map(|pair| exactly_equal(&judge, pair[0], pair[1])));
    }

    let mut levels = Levels {
        is_last: false,
        alarm: judge.level() / stages.len() as f64,
        miss: rules.miss_rate / stages.len() as f64,
        is_exact: judge.is_exact,
    };
    let labels: Vec<String> = arms.iter().map(|arm| arm.label.clone()).collect();
    let mut open: Vec<Question> =
        rules.directions.iter().map(|(metric, side)| Question::Direction(metric, *side)).collect();
    open.extend(
        factors.iter().map(|(metric, factor, margin)| Question::Factor(metric, *factor, *margin)),
    );
    for (index, &stage) in stages.iter().enumerate() {
        if open.is_empty() || findings.iter().any(|finding| finding.signal == Signal::Red) {
            break;
        }
        let runs = first_runs(&mut arms, stage)?;
        levels.is_last = index + 1 == stages.len();
        for question in std::mem::take(&mut open) {
            let finding = question.answer(&runs, &labels, levels)?;
            if finding.signal == Signal::Amber && !levels.is_last {
                open.push(question)
            } else {
                findings.push(finding)
            }
        }
    }
    Ok(Finding::worst(findings))
}

fn first_runs<'a>(arms: &'a mut [Arm], count: usize) -> Result<Vec<&'a [RunRecord]>, Halt> {
    arms.iter_mut().map(|arm| arm.first(count)).collect()
}

fn validate(
    rules: &Rules,
    trial: &Trial,
    runs: &[&[RunRecord]],
    general: &[String],
) -> Result<(), Error> {
    require!(
        rules.miss_rate > 0.0 && rules.miss_rate < 0.5,
        "the miss rate must be between 0 and 0.5"
    );
    rules.named().try_for_each(|metric| require_metric(runs, metric, true))?;
    rules.exceptions.iter().try_for_each(|source| require_metric(runs, source, false))?;
    let is_general = rules.equal_for.is_some() || rules.is_same || rules.margin.is_some();
    require!(
        rules.named().next().is_some() || (is_general && !general.is_empty()),
        "nothing is claimed of any metric; say what must follow, as with `.larger(metric)` or `.exactly_equal()`"
    );
    let is_statistical = rules.is_same || rules.margin.is_some() || rules.named().next().is_some();
    if is_statistical { require_variety(trial, runs) } else { Ok(()) }
}

fn pairs<'a>(before: &'a [RunRecord], after: &'a [RunRecord]) -> Pairing<'a> {
    Pairing { before: before.iter().collect(), after: after.iter().collect(), is_paired: true }
}

/// The changes of a comparison, in words.
fn sentences(comparison: Comparison, runs: &[RunRecord]) -> Vec<String> {
    let longest = runs.iter().max_by_key(|run| run.steps).cloned();
    let verdict = Verdict::of_runs("", 0.0, longest.into_iter().collect());
    let first_seen =
        comparison.first_seen.map(|window| format!("first seen in {}", verdict.window(window)));
    let changes =
        comparison.changes.iter().map(|change| verdict.change_cells(change)).map(
            |[metric, place, values, effect]| format!("{metric}: {place}: {values}, {effect}"),
        );
    first_seen.into_iter().chain(changes).collect()
}

fn same_behaviour(judge: &Judge, before: &[RunRecord], after: &[RunRecord]) -> Finding {
    let comparison = judge.look(&pairs(before, after), Look::last(1.0));
    let signal = match comparison.reason {
        Reason::Changed => Signal::Red,
        Reason::Suggestive => Signal::Amber,
        Reason::Identical => {
            return Finding::new(
                Signal::Green,
                after.len(),
                "every run equals its twin".to_owned(),
            );
        }
        _ => {
            let shifts =
                Vec::from_iter(comparison.sensitivity.iter().take(4).map(|each| each.phrase()))
                    .join(", ");
            return Finding::new(
                Signal::Green,
                after.len(),
                format!("same behaviour; would have caught: {shifts}"),
            );
        }
    };
    Finding { signal, runs: after.len(), evidence: sentences(comparison, after) }
}

fn exactly_equal(judge: &Judge, before: &[RunRecord], after: &[RunRecord]) -> Finding {
    let exact = judge.clone().deterministic();
    let look = |twin: usize| {
        exact.look(&pairs(&before[twin..=twin], &after[twin..=twin]), Look::last(1.0))
    };
    let mut differing = (0..after.len())
        .map(|twin| (twin, look(twin)))
        .filter(|(_, look)| look.reason == Reason::Changed);
    let Some((twin, comparison)) = differing.next() else {
        let steps = after.iter().map(|run| run.steps).max().unwrap_or(0);
        return Finding::new(
            Signal::Green,
            after.len(),
            format!("every run equals its twin over {steps} steps"),
        );
    };
    let mut finding = Finding::new(
        Signal::Red,
        after.len(),
        format!(
            "{} of {} runs differ from their twins, as with {}",
            1 + differing.count(),
            after.len(),
            after[twin].id
        ),
    );
    finding.evidence.extend(sentences(comparison, &after[twin..=twin]));
    finding
}

/// The error rates of one look at one question.
#[derive(Clone, Copy)]
struct Levels {
    alarm: f64,
    miss: f64,
    is_exact: bool,
    is_last: bool,
}

/// A claim about the mean of one metric.
enum Question<'a> {
    Direction(&'a str, f64),
    Factor(&'a str, f64, Tolerance),
}

/// The differences `after - factor * before`, over the pairs that both have the metric.
fn differences(
    before: &[RunRecord],
    after: &[RunRecord],
    metric: &str,
    factor: f64,
) -> Result<Vec<f64>, Finding> {
    let both = means(before, metric).into_iter().zip(means(after, metric));
    let difference = |(before, after): (f64, f64)| {
        let difference = after - factor * before;
        if difference.abs() <= 2.0 * float_noise(after.abs()) { 0.0 } else { difference }
    };
    let present: Vec<f64> =
        both.map(difference).filter(|difference| difference.is_finite()).collect();
    if 2 * present.len() > after.len() {
        return Ok(present);
    }
    let evidence = format!(
        "{metric}: only {} of {} pairs have a finite value in both runs",
        present.len(),
        after.len()
    );
    Err(Finding::new(
        if present.is_empty() { Signal::Red } else { Signal::Amber },
        after.len(),
        evidence,
    ))
}

impl Question<'_> {
    fn answer(
        &self,
        runs: &[&[RunRecord]],
        labels: &[String],
        levels: Levels,
    ) -> Result<Finding, Error> {
        let last = runs.len() - 1;
        let steps = (0..last).map(|from| (from, from + 1));
        let between =
            |(from, to): (usize, usize)| format!("from {} to {}", labels[from], labels[to]);
        let findings = match *self {
            Self::Direction(metric, side) => {
                let ask = |(from, to), must_move| {
                    direction(
                        runs[from],
                        runs[to],
                        metric,
                        side,
                        must_move,
                        &between((from, to)),
                        levels,
                    )
                };
                let reversals = steps
                    .filter(|_| last > 1)
                    .map(|step| ask(step, false))
                    .filter(|finding| finding.signal == Signal::Red);
                reversals.chain([ask((0, last), true)]).collect()
            }
            Self::Factor(metric, factor, margin) => steps
                .map(|(from, to)| scaled(runs[from], runs[to], metric, factor, margin, levels))
                .collect::<Result<_, _>>()?,
        };
        Ok(Finding::worst(findings))
    }
}

fn direction(
    before: &[RunRecord],
    after: &[RunRecord],
    metric: &str,
    side: f64,
    must_move: bool,
    between: &str,
    levels: Levels,
) -> Finding {
    let differences = match differences(before, after, metric, 1.0) {
        Ok(differences) => differences,
        Err(finding) => return finding,
    };
    let is_still = differences.iter().all(|&difference| difference == 0.0);
    let is_reversed =
        levels.is_exact && differences.iter().any(|&difference| side * difference < 0.0);
    let sample = Sample::new(differences);
    let (signal, state) = match () {
        // A change that touches no run at all has been ignored by the model.
        () if is_still
            && must_move
            && levels.is_last
            && pairs(before, after).differing().after.is_empty() =>
        {
            (Signal::Red, "the change has no effect on any run")
        }
        () if is_reversed || sample.p_beyond(0.0, -side) <= levels.alarm / 2.0 => {
            (Signal::Red, "the wrong way")
        }
        () if !is_still && (levels.is_exact || sample.p_beyond(0.0, side) <= levels.miss) => {
            (Signal::Green, "as it should")
        }
        () if levels.is_exact && must_move => (Signal::Red, "which is no move"),
        () => (Signal::Amber, "too little to tell"),
    };
    Finding::new(
        signal,
        after.len(),
        format!("{metric} moves by {} {between}: {state}", sample.describe()),
    )
}

fn scaled(
    before: &[RunRecord],
    after: &[RunRecord],
    metric: &str,
    factor: f64,
    margin: Tolerance,
    levels: Levels,
) -> Result<Finding, Error> {
    require!(factor.is_finite(), "the factor for `{metric}` must be finite");
    let sample = match differences(before, after, metric, factor) {
        Ok(differences) => Sample::new(differences),
        Err(finding) => return Ok(finding),
    };
    let size =
        |run: &RunRecord| run.get(metric, Statistic::Size).or(run.get(metric, Statistic::Mean));
    let sizes: Vec<f64> = before.iter().filter_map(size).collect();
    let margin = margin.around(if sizes.is_empty() { 0.0 } else { factor * mean(&sizes) })?;
    // A metric that is always 0 has no size to take a share of.
    let is_exact = levels.is_exact || margin == 0.0;
    let signal = sample.place(&(-margin..=margin), levels.alarm, levels.miss, is_exact);
    let target =
        if factor == 1.0 { "its twin".to_owned() } else { format!("{factor} times its twin") };
    Ok(Finding::new(
        signal,
        after.len(),
        format!(
            "{metric} differs from {target} by {}; the margin is {}",
            sample.describe(),
            digits(margin, 3)
        ),
    ))
}
