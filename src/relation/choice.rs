//! Deciding whether a choice follows its weights.

use super::mean::{Sample, require_metric};
use super::trial::{Arm, Finding, Halt, Rates, Trial};
use crate::Error;
use crate::capture::Metric;
use crate::error::require;
use crate::record::{RunRecord, metric_names};
use crate::report::numbers::digits;
use crate::stats::{Alternative, binomial, chi_square_fit};
use crate::verdict::Signal;

/// Red needs both a pooled test, which takes choices as independent, and a test with the run as
/// the unit. Either one being valid is then enough.
pub(super) fn choice(
    trial: &Trial,
    mut arm: Arm,
    tracker: &str,
    weights: &[(String, f64)],
    rates: Rates,
) -> Result<Finding, Halt> {
    let stages = trial.stages();
    let total_weight: f64 = weights.iter().map(|option| option.1).sum();
    let mut findings = Vec::new();
    for (&stage, part) in stages.iter().zip(rates.budget.split(stages.len())) {
        let alarm = part.spend();
        let runs = arm.first(stage)?;
        if let Some(stranger) = stranger(runs, tracker, weights)? {
            return Ok(Finding::new(
                Signal::Red,
                stage,
                format!("{stranger} came up, which is not among the options"),
            ));
        }
        let names: Vec<String> =
            weights.iter().map(|(option, _)| format!("{tracker}={option}")).collect();
        let of_run = |run: &RunRecord| {
            Vec::from_iter(
                names.iter().map(|name| run.metric(name).map_or(0, |metric| metric.count)),
            )
        };
        let by_run: Vec<Vec<u64>> = runs.iter().map(of_run).collect();
        let pooled: Vec<u64> = (0..names.len())
            .map(|option| by_run.iter().map(|counts| counts[option]).sum())
            .collect();
        let fit = chi_square_fit(&pooled, &Vec::from_iter(weights.iter().map(|option| option.1)))?;
        let tests = 2.0 * names.len() as f64;
        let surprise = |option: usize| {
            let excess = |counts: &Vec<u64>| {
                counts[option] as f64
                    - weights[option].1 / total_weight * counts.iter().sum::<u64>() as f64
            };
            let sample = Sample::new(by_run.iter().map(excess).collect());
            (tests * sample.p_beyond(0.0, 1.0).min(sample.p_beyond(0.0, -1.0)), sample.mean, option)
        };
        let surprises = Vec::from_iter((0..names.len()).map(surprise));
        let (p_value, _, oddest) = surprises
            .iter()
            .copied()
            .min_by(|a, b| a.0.total_cmp(&b.0).then(b.1.abs().total_cmp(&a.1.abs())))
            .unwrap_or_default();
        let is_sure = |&(p_value, excess, option): &(f64, f64, usize)| {
            let share = weights[option].1 / total_weight;
            p_value.max(tests * chance_of_few(&by_run, option, share, excess > 0.0)) <= alarm
        };
        let all: u64 = pooled.iter().sum();
        let signal = match fit.p_value.max(p_value) <= alarm {
            true if surprises.iter().any(is_sure) => Signal::Red,
            true => Signal::Amber,
            false => Signal::Green,
        };
        let due = digits(all as f64 * weights[oddest].1 / total_weight, 3);
        findings = vec![Finding::new(
            signal,
            stage,
            format!(
                "{} came up {} times in {all}, where {due} are due",
                weights[oddest].0, pooled[oddest]
            ),
        )];
        if signal == Signal::Red {
            break;
        }
    }
    Ok(Finding::worst(findings))
}

/// Few runs that have the side which falls short give the t test nothing to go on. Its choices may come
/// in streaks as long as a run, so this is the chance of so few at one choice a run, or 0 if there are more.
fn chance_of_few(by_run: &[Vec<u64>], option: usize, share: f64, is_in_excess: bool) -> f64 {
    const FEW: u64 = 10;
    let short = |counts: &Vec<u64>| match is_in_excess {
        true => counts.iter().sum::<u64>() - counts[option],
        false => counts[option],
    };
    let having = by_run.iter().filter(|counts| short(counts) > 0).count() as u64;
    let due = if is_in_excess { 1.0 - share } else { share };
    let test = binomial(having, by_run.len() as u64, due, Alternative::Less);
    test.ok().filter(|_| having < FEW).map_or(0.0, |test| test.p_value)
}

/// A category that came up and has no weight.
fn stranger(
    runs: &[RunRecord],
    tracker: &str,
    weights: &[(String, f64)],
) -> Result<Option<String>, Error> {
    require!(weights.len() >= 2, "a choice needs at least two options");
    require_metric(&[runs], tracker, false)?;
    let names = metric_names(runs.iter());
    let own = names.iter().filter(|name| Metric::comes_from(name, tracker));
    let labels: Vec<&str> =
        own.filter_map(|name| name[tracker.len()..].strip_prefix('=')).collect();
    require!(
        !labels.is_empty(),
        "`{tracker}` has no categories; track the choice as text or an enum, as with `.to_string()`"
    );
    let has_weight =
        |label: &&str| weights.iter().any(|(option, weight)| option == label && *weight > 0.0);
    Ok(labels.into_iter().find(|label| !has_weight(label)).map(str::to_owned))
}
