//! Deciding expectations of a share, a mean or a distribution.

use super::mean::{Sample, means, require_metric};
use super::trial::{Arm, Finding, Halt, Rates, Trial, require_variety};
use crate::Error;
use crate::error::require;
use crate::judge::{Budget, corners, require_reached};
use crate::record::RunRecord;
use crate::record::tolerance::Tolerance;
use crate::report::numbers::digits;
use crate::stats::describe::sorted;
use crate::stats::{SequentialShare, ShareDecision};
use crate::verdict::Signal;

/// A share that is still undecided after so many runs lies between the good and the bad.
const MOST_SHARE_RUNS: usize = 20_000;

/// A mean that is so many margins from the known value is red without more runs.
const HOPELESS: f64 = 12.0;

pub(super) fn share(
    trial: &Trial,
    mut arm: Arm,
    good: f64,
    bad: f64,
    rates: Rates,
) -> Result<Finding, Halt> {
    arm.counts_facts = true;
    let mut test = SequentialShare::new(good, bad, rates.budget.spend(), rates.miss)?;
    // A sweep is judged only after whole rounds, so that its first points cannot decide for all.
    let points = trial.plan.design.points.len();
    let first_step = arm.own.settings.labels[0].schedule.first_from(0).unwrap_or(0);
    let mut wanted = 0;
    while test.decision() == ShareDecision::Undecided && wanted < MOST_SHARE_RUNS {
        let made = wanted;
        wanted = (wanted + (wanted / 4).max(16)).next_multiple_of(points);
        let runs = arm.first(wanted)?;
        require_reached(runs)?;
        // A run that ends before the fact's steps counts against it. One that gets there and has
        // nothing to check, as with an empty population, counts neither way.
        let counts = |run: &&RunRecord| {
            run.steps < first_step
                || run.checks.iter().any(|tally| tally.checked + tally.violations > 0)
        };
        let mut holds: Vec<bool> =
            runs[made..].iter().filter(counts).map(RunRecord::is_clean).collect();
        crate::sim::Stream::new(made as u64, "order").shuffle(&mut holds);
        holds.into_iter().for_each(|holds| _ = test.observe(holds));
    }
    let signal = match test.decision() {
        ShareDecision::Good => Signal::Green,
        ShareDecision::Undecided => Signal::Amber,
        ShareDecision::Bad => Signal::Red,
    };
    let evidence = format!(
        "holds in {} of {} runs, and should in {}%",
        test.successes(),
        test.trials(),
        digits(100.0 * good, 4)
    );
    let mut finding = Finding::new(signal, test.trials() as usize, evidence);
    let example = |run: &RunRecord| match &run.checks.first()?.first {
        Some(violation) => Some(format!("as with {violation}")),
        None => (run.steps < first_step)
            .then(|| format!("as with {}, which ended before step {first_step}", run.id)),
    };
    finding
        .evidence
        .extend(arm.first(wanted)?.iter().find_map(example).filter(|_| signal != Signal::Green));
    Ok(finding)
}

/// Each run's value of a metric. A run without one is a finding in itself.
fn values(runs: &[RunRecord], metric: &str) -> Result<Vec<f64>, Halt> {
    let values = means(runs, metric);
    // A category that never comes up may be misspelt, and would then always have a share of 0.
    require_metric(&[runs], metric, true)?;
    let lacking = values.iter().filter(|value| value.is_nan()).count();
    if 2 * lacking < runs.len() {
        return Ok(values.into_iter().filter(|value| !value.is_nan()).collect());
    }
    let evidence = format!("{lacking} of {} runs have no finite value of {metric}", runs.len());
    Err(Halt::Early(Finding::new(
        if lacking == runs.len() { Signal::Red } else { Signal::Amber },
        runs.len(),
        evidence,
    )))
}

/// NaN is never passed over: it makes a finding amber at best.
fn note_missing(mut finding: Finding, runs: &[RunRecord], metric: &str) -> Finding {
    let lacking = runs
        .iter()
        .filter(|run| {
            run.get(metric, crate::record::Statistic::Missing).is_some_and(|share| share > 0.0)
        })
        .count();
    if lacking > 0 {
        finding.signal = finding.signal.max(Signal::Amber);
        finding.evidence.push(format!("{lacking} runs had values that were missing or not finite"));
    }
    let absent = means(runs, metric).iter().filter(|mean| mean.is_nan()).count();
    if absent > 0 {
        finding.evidence.push(format!("{absent} runs have no value of {metric}, and are left out"));
    }
    finding
}

pub(super) fn mean(
    trial: &Trial,
    mut arm: Arm,
    metric: &str,
    known: f64,
    margin: Tolerance,
    rates: Rates,
) -> Result<Finding, Halt> {
    let margin = margin.around(known)?;
    require_target(known, margin)?;
    let stages = trial.stages();
    let mut findings = Vec::new();
    for (&stage, mut budget) in stages.iter().zip(rates.budget.split(stages.len())) {
        let runs = arm.first(stage)?;
        let sample = Sample::of_outcomes(values(runs, metric)?);
        let miss = rates.miss / stages.len() as f64;
        let parts = corners(&Vec::from_iter(runs));
        let by_part = budget.take(if parts.is_empty() { 0.0 } else { 0.5 }).split(parts.len());
        let place = |sample: Sample, budget: Budget| {
            let signal = sample.place(
                &(known - margin..=known + margin),
                budget,
                miss,
                trial.judge().is_exact,
            );
            let evidence = format!(
                "the mean is {}, and should be within {} of {}",
                sample.describe(),
                digits(margin, 3),
                digits(known, 6)
            );
            Finding::new(signal, stage, evidence)
        };
        // Errors in opposite parts of a sweep must not cancel.
        let all = means(runs, metric);
        let in_part = |(part, budget): (&Vec<usize>, Budget)| {
            let present =
                Vec::from_iter(part.iter().map(|&run| all[run]).filter(|mean| !mean.is_nan()));
            let finding = (2 * present.len() > part.len())
                .then(|| place(Sample::of_outcomes(present), budget));
            finding
                .filter(|finding| finding.signal == Signal::Red)
                .map(|finding| finding.in_part(&runs[part[0]]))
        };
        // Rare outcomes that could close so wide a gap would leave the mean too noisy to ever be
        // shown within its margin, so more runs could not make this green.
        let is_hopeless = (sample.mean - known).abs() > HOPELESS * margin;
        let whole = place(sample, budget);
        let is_settled = is_hopeless && whole.signal == Signal::Red;
        let finding = parts
            .iter()
            .zip(by_part)
            .filter(|_| whole.signal != Signal::Red)
            .find_map(in_part)
            .unwrap_or(whole);
        let is_settled = is_settled || finding.signal == Signal::Green;
        findings = vec![note_missing(finding, runs, metric)];
        // A small sample can miss a rare outcome and look certain, so any other red waits for the
        // last stage.
        if is_settled {
            break;
        }
    }
    let finding = Finding::worst(findings);
    if finding.signal == Signal::Red {
        require_variety(trial, &[arm.first(finding.runs)?])?;
    }
    Ok(finding)
}

fn require_target(known: f64, margin: f64) -> Result<(), Error> {
    require!(
        known.is_finite() && margin > 0.0,
        "the known value must be finite, and its margin above 0"
    );
    Ok(())
}

pub(super) fn distribution(
    trial: &Trial,
    mut arm: Arm,
    metric: &str,
    cdf: &dyn Fn(f64) -> f64,
    rates: Rates,
) -> Result<Finding, Halt> {
    let stages = trial.stages();
    let mut findings = Vec::new();
    for (&stage, budget) in stages.iter().zip(rates.budget.split(stages.len())) {
        let runs = arm.first(stage)?;
        let distance = largest_gap(runs, metric, &sorted(&values(runs, metric)?), cdf)?;
        // The Dvoretzky-Kiefer-Wolfowitz bound, which holds for discrete laws too.
        let count = values(runs, metric)?.len() as f64;
        let allowed = ((2.0 / budget.spend()).ln() / (2.0 * count)).sqrt();
        let signal = if distance > allowed { Signal::Red } else { Signal::Green };
        let evidence = format!(
            "the cumulative shares differ by up to {}; chance allows {}",
            digits(distance, 3),
            digits(allowed, 3)
        );
        findings = vec![note_missing(Finding::new(signal, stage, evidence), runs, metric)];
        if signal == Signal::Red {
            break;
        }
    }
    Ok(Finding::worst(findings))
}

fn largest_gap(
    runs: &[RunRecord],
    metric: &str,
    sorted: &[f64],
    cdf: &dyn Fn(f64) -> f64,
) -> Result<f64, Error> {
    require!(sorted.len() >= 20, "a distribution needs at least 20 runs");
    require!(
        runs.iter().filter_map(|run| run.metric(metric)).all(|own| own.count <= 1),
        "`{metric}` has several values in a run, which are not independent; track it at one step, such as `Schedule::end()`"
    );
    let (count, mut gap) = (sorted.len() as f64, 0.0f64);
    for (rank, &value) in sorted.iter().enumerate() {
        // Stored values are rounded, so a step of the function is looked for just to either side.
        let rounding = 2e-9 * value.abs() + f64::MIN_POSITIVE;
        let (below, above) = (cdf(value - rounding), cdf(value + rounding));
        require!(
            (0.0..=1.0).contains(&below) && (0.0..=1.0).contains(&above),
            "the cumulative function gives {above} at {value}"
        );
        gap = gap.max((rank + 1) as f64 / count - above).max(below - rank as f64 / count);
    }
    Ok(gap)
}
