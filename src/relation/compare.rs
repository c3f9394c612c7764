//! Deciding a metamorphic relation, from the runs of each version of the model.

use super::mean::require_metric;
use super::question::{Levels, Question};
use super::sizes;
use super::trial::{Arm, Finding, Halt, Trial, require_variety};
use crate::Error;
use crate::capture::Metric;
use crate::error::require;
use crate::judge::{Budget, Comparison, Judge, Look, Pairing};
use crate::record::tolerance::Tolerance;
use crate::record::{RUN_LENGTH, RunRecord, metric_names};
use crate::report::Wording;
use crate::verdict::{Reason, Signal};

/// What must follow from a change.
#[derive(Clone)]
pub(super) struct Rules {
    /// Twins are equal over so many steps.
    pub equal_for: Option<u64>,
    pub is_same: bool,
    pub margin: Option<Tolerance>,
    /// The share by which populations and the length of runs may differ, if that is claimed.
    pub size_margin: Option<f64>,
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
            size_margin: None,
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
    budget: Budget,
    arms_of: &dyn Fn(u64) -> Result<Vec<Arm<'a>>, Error>,
) -> Result<Finding, Halt> {
    let (steps, stages) = (trial.plan.settings.steps, trial.stages());
    let mut arms = arms_of(steps)?;
    let first = first_runs(&mut arms, stages[0])?;
    let names = metric_names(first.iter().copied().flatten());
    let (exempt, general): (Vec<String>, Vec<String>) =
        names.iter().map(|name| name.to_string()).partition(|name| rules.is_exempt(name));
    if !trial.is_replay {
        validate(rules, trial, &first, &general)?;
    }

    let mut factors = rules.factors.clone();
    factors.extend(
        rules
            .margin
            .iter()
            .flat_map(|&margin| general.iter().map(move |name| (name.clone(), 1.0, margin))),
    );
    let mut sizes =
        rules.size_margin.map_or(Vec::new(), |share| sizes::margins(first[0], &general, share));
    sizes.retain(|(name, _)| !rules.is_exempt(name));
    let tests = usize::from(rules.is_same) + rules.directions.len() + factors.len() + sizes.len();
    let mut budgets = budget.split(tests);
    let judge = Judge { ignored: exempt, ..trial.judge().clone() };
    let mut findings = Vec::new();
    if let Some(budget) =
        (rules.is_same && !general.is_empty() && !trial.is_replay).then(|| budgets.next()).flatten()
    {
        let parts = budget.split(arms.len() - 1);
        for (first, part) in parts.enumerate() {
            findings.push(same_behaviour(&judge, &mut arms[first..first + 2], &stages, part)?);
        }
    }
    if let Some(equal_for) = rules.equal_for.filter(|_| !general.is_empty()) {
        let mut brief = (equal_for < steps).then(|| arms_of(equal_for)).transpose()?;
        let runs = first_runs(brief.as_mut().unwrap_or(&mut arms), stages[0])?;
        findings.extend(runs.windows(2).map(|pair| exactly_equal(&judge, pair[0], pair[1])));
    }

    if trial.is_replay {
        return Ok(Finding::worst(findings));
    }

    let mut levels = Levels {
        is_last: false,
        is_part: false,
        miss: rules.miss_rate / stages.len() as f64,
        is_exact: judge.is_exact,
    };
    let labels: Vec<String> = arms.iter().map(|arm| arm.label.clone()).collect();
    let directions =
        rules.directions.iter().map(|(metric, side)| Question::Direction(metric, *side));
    let factors =
        factors.iter().map(|(metric, factor, margin)| Question::Factor(metric, *factor, *margin));
    let of_sizes = sizes.iter().map(|(name, margin)| (Question::Factor(name, 1.0, *margin), true));
    let questions = directions.chain(factors).map(|question| (question, false)).chain(of_sizes);
    // Each open question, whether it is about sizes, and what is left of its budget.
    let mut open = Vec::from_iter(questions.zip(budgets));
    for (index, &stage) in stages.iter().enumerate() {
        if open.is_empty() || findings.iter().any(|finding| finding.signal == Signal::Red) {
            break;
        }
        let runs = first_runs(&mut arms, stage)?;
        levels.is_last = index + 1 == stages.len();
        let sized =
            Vec::from_iter(runs.iter().filter(|_| !sizes.is_empty()).map(|runs| sizes::of(runs)));
        let sized = Vec::from_iter(sized.iter().map(Vec::as_slice));
        for ((question, is_size), mut budget) in std::mem::take(&mut open) {
            let finding = question.answer_everywhere(
                if is_size { &sized } else { &runs },
                &labels,
                levels,
                budget.take(1.0 / (stages.len() - index) as f64),
            )?;
            if finding.signal == Signal::Amber && !levels.is_last {
                open.push(((question, is_size), budget))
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
    rules
        .exceptions
        .iter()
        .filter(|source| *source != RUN_LENGTH || rules.size_margin.is_none())
        .try_for_each(|source| require_metric(runs, source, false))?;
    let is_general = rules.equal_for.is_some() || rules.is_same || rules.margin.is_some();
    require!(
        rules.named().next().is_some() || (is_general && !general.is_empty()),
        "nothing is claimed of any metric; say what must follow, as with `.larger(metric)` or `.exactly_equal()`"
    );
    let is_statistical = rules.is_same || rules.margin.is_some() || rules.named().next().is_some();
    if is_statistical { require_variety(trial, runs) } else { Ok(()) }
}

/// The changes of a comparison, in words.
fn sentences(comparison: Comparison, runs: &[RunRecord]) -> Vec<String> {
    let wording = Wording(runs);
    let first_seen =
        comparison.first_seen.map(|window| format!("first seen in {}", wording.window(window)));
    let changes =
        comparison.changes.iter().map(|change| wording.change_cells(change)).map(
            |[metric, place, values, effect]| format!("{metric}: {place}: {values}, {effect}"),
        );
    first_seen.into_iter().chain(changes).collect()
}

/// Compares two versions as a check compares runs with a baseline. An amber is followed by more runs.
fn same_behaviour(
    judge: &Judge,
    arms: &mut [Arm],
    stages: &[usize],
    mut budget: Budget,
) -> Result<Finding, Halt> {
    let amber = budget.amber_level();
    for (index, &stage) in stages.iter().enumerate() {
        let is_last = index + 1 == stages.len();
        let part = budget.take(if is_last { 1.0 } else { 0.5 });
        if !judge.can_decide(stage, &part) && !is_last {
            continue;
        }
        judge.require_pairs(stage, &part)?;
        let runs = first_runs(arms, stage)?;
        let comparison = judge.look(&Pairing::of_twins(runs[0], runs[1]), part, Look::Last(amber));
        if is_last || comparison.reason.signal() != Signal::Amber {
            return Ok(finding_of(comparison, runs[1]));
        }
    }
    unreachable!("the last stage ends the loop, and there is always one")
}

fn finding_of(comparison: Comparison, after: &[RunRecord]) -> Finding {
    let signal = match comparison.reason {
        reason if reason.points_to_fault() => reason.signal(),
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
    Finding { signal, runs: after.len(), evidence: sentences(comparison, after), witness: None }
}

fn exactly_equal(judge: &Judge, before: &[RunRecord], after: &[RunRecord]) -> Finding {
    let look =
        |twin: usize| judge.look_exactly(&Pairing::of_twins([&before[twin]], [&after[twin]]));
    let mut differing = (0..after.len())
        .map(|twin| (twin, look(twin)))
        .filter(|(_, look)| look.reason == Reason::Changed);
    let Some((twin, comparison)) = differing.next() else {
        let steps = after.iter().map(|run| run.steps).max().unwrap_or(0);
        return Finding::new(
            Signal::Green,
            after.len(),
            format!(
                "every run equals its twin over {steps} steps{}",
                if judge.tolerances.is_empty() { "" } else { ", within tolerance" }
            ),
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
    finding.shown_by(&after[twin])
}
