//! Whether one metric's mean moves the right way, or by the right factor.

use super::mean::{Sample, means};
use super::trial::Finding;
use crate::Error;
use crate::capture::{Statistic, Window};
use crate::error::require;
use crate::judge::{Budget, corners};
use crate::record::RunRecord;
use crate::record::tolerance::Tolerance;
use crate::report::numbers::digits;
use crate::sim::float_noise;
use crate::stats::describe::mean;
use crate::verdict::Signal;

/// The circumstances of one look at one question.
#[derive(Clone, Copy)]
pub(super) struct Levels {
    pub miss: f64,
    pub is_exact: bool,
    pub is_last: bool,
    /// Whether the runs are one part of a sweep, where a metric need not move, or even be there.
    pub is_part: bool,
}

/// A claim about the mean of one metric.
pub(super) enum Question<'a> {
    Direction(&'a str, f64),
    Factor(&'a str, f64, Tolerance),
}

/// The differences `after - factor * before`, over the pairs that both have the metric. That of an
/// excused pair is 0.
fn differences(
    before: &[RunRecord],
    after: &[RunRecord],
    metric: &str,
    factor: f64,
    (levels, budget): (Levels, Budget),
    is_excused: impl Fn(usize) -> bool,
) -> Result<Vec<f64>, Finding> {
    let both = means(before, metric).into_iter().zip(means(after, metric));
    let difference = |(pair, (then, now)): (usize, (f64, f64))| {
        let difference = now - factor * then;
        let is_nothing = difference.abs() <= 2.0 * float_noise(now.abs()) || is_excused(pair);
        if is_nothing { 0.0 } else { difference }
    };
    let present: Vec<f64> =
        both.enumerate().map(difference).filter(|difference| difference.is_finite()).collect();
    if 2 * present.len() > after.len() {
        return Ok(present);
    }
    let evidence = format!(
        "{metric}: only {} of {} pairs have a finite value in both runs",
        present.len(),
        after.len()
    );
    // A rare event can fall on one side alone by chance, as a coin can come up heads each time.
    let having = |runs| means(runs, metric).iter().filter(|mean| !mean.is_nan()).count() as f64;
    let is_broken = match (having(before), having(after)) {
        (0.0, 0.0) => true,
        (0.0, count) | (count, 0.0) => levels.is_exact || 0.5f64.powf(count) <= budget.spend(),
        _ => levels.is_exact && present.is_empty(),
    };
    Err(Finding::new(if is_broken { Signal::Red } else { Signal::Amber }, after.len(), evidence))
}

/// A relation sets the initial state itself, so a move there alone says nothing of the model.
fn moves_at_start_alone(before: &RunRecord, after: &RunRecord, metric: &str) -> bool {
    let (Some(then), Some(now)) = (before.metric(metric), after.metric(metric)) else {
        return false;
    };
    let later = || then.windows().chain(now.windows()).filter(|&window| window > Window::START);
    later().any(|window| now.summary(window).get(Statistic::Mean).is_some())
        && later().all(|window| {
            let (now, then) = (now.summary(window), then.summary(window));
            [Statistic::Count, Statistic::Mean]
                .iter()
                .all(|&each| now.shift_from(then, each) == 0.0)
        })
}

impl Question<'_> {
    /// The answer over all runs, unless values went missing or some part of a sweep says otherwise.
    pub fn answer_everywhere(
        &self,
        runs: &[&[RunRecord]],
        labels: &[String],
        levels: Levels,
        mut budget: Budget,
    ) -> Result<Finding, Error> {
        let (Self::Direction(metric, _) | Self::Factor(metric, ..)) = *self;
        let parts = corners(&Vec::from_iter(runs[1]));
        let by_part =
            budget.take(if parts.is_empty() { 0.0 } else { 1.0 / 3.0 }).split(parts.len());
        let [overall, losses] = budget.split_in();
        let mut findings = vec![self.answer(runs, labels, levels, overall)?];
        for (two, budget) in runs.windows(2).zip(losses.split(runs.len() - 1)) {
            let [missing, absent] = budget.split_in();
            findings.extend(newly_missing(two[0], two[1], metric, missing));
            // An event that grows rarer may well go with a direction, and cannot with a margin.
            let vanished = newly_absent(two[0], two[1], metric, absent);
            findings.extend(
                vanished.map(|finding| finding.unless(matches!(self, Self::Direction(..)))),
            );
        }
        for (part, budget) in parts.iter().zip(by_part) {
            let within =
                |arm: &&[RunRecord]| Vec::from_iter(part.iter().map(|&run| arm[run].clone()));
            let arms: Vec<Vec<RunRecord>> = runs.iter().map(within).collect();
            let levels = Levels { is_last: false, is_part: true, ..levels };
            let finding = self.answer(
                &Vec::from_iter(arms.iter().map(Vec::as_slice)),
                labels,
                levels,
                budget,
            )?;
            if finding.signal == Signal::Red
                && findings.iter().all(|known| known.signal != Signal::Red)
            {
                findings.push(Finding { runs: runs[0].len(), ..finding.in_part(&arms[0][0]) });
            }
        }
        Ok(Finding::worst(findings))
    }

    fn answer(
        &self,
        runs: &[&[RunRecord]],
        labels: &[String],
        levels: Levels,
        mut budget: Budget,
    ) -> Result<Finding, Error> {
        let last = runs.len() - 1;
        let steps = (0..last).map(|from| (from, from + 1));
        let between =
            |(from, to): (usize, usize)| format!("from {} to {}", labels[from], labels[to]);
        let findings = match *self {
            Self::Direction(metric, side) => {
                let ask = |(from, to), must_move, budget| {
                    direction(
                        runs[from],
                        runs[to],
                        metric,
                        side,
                        must_move,
                        &between((from, to)),
                        (levels, budget),
                    )
                };
                let by_step = budget.take(if last > 1 { 0.5 } else { 0.0 }).split(last);
                let reversals = steps
                    .zip(by_step)
                    .filter(|_| last > 1)
                    .map(|(step, budget)| ask(step, false, budget))
                    .filter(|finding| finding.signal == Signal::Red);
                reversals.chain([ask((0, last), !levels.is_part, budget)]).collect()
            }
            Self::Factor(metric, factor, margin) => steps
                .zip(budget.split(last))
                .map(|((from, to), budget)| {
                    scaled(runs[from], runs[to], metric, factor, margin, (levels, budget))
                })
                .collect::<Result<_, _>>()?,
        };
        Ok(Finding::worst(findings))
    }
}

/// Means pass over NaN, so a change that makes values go missing is looked for on its own.
fn newly_missing(
    before: &[RunRecord],
    after: &[RunRecord],
    metric: &str,
    budget: Budget,
) -> Option<Finding> {
    let shares = |runs: &[RunRecord]| {
        Vec::from_iter(runs.iter().map(|run| run.get(metric, Statistic::Missing).unwrap_or(0.0)))
    };
    new_loss(
        [shares(before), shares(after)],
        budget,
        &format!("{metric}: the share of values that are missing or not finite"),
    )
}

/// They pass over runs with no value at all too, as where a population has died out.
fn newly_absent(
    before: &[RunRecord],
    after: &[RunRecord],
    metric: &str,
    budget: Budget,
) -> Option<Finding> {
    let absences =
        |runs| Vec::from_iter(means(runs, metric).iter().map(|mean| f64::from(mean.is_nan())));
    new_loss(
        [absences(before), absences(after)],
        budget,
        &format!("{metric}: the share of runs with no value"),
    )
}

/// Red if something is clearly lost that never was, and amber if more of it is, or may be.
fn new_loss([then, now]: [Vec<f64>; 2], budget: Budget, what: &str) -> Option<Finding> {
    let sample = Sample::new(now.iter().zip(&then).map(|(now, then)| now - then).collect());
    let signal =
        match (then.iter().all(|&share| share == 0.0), sample.p_beyond(0.0, 1.0) <= budget.spend())
        {
            (true, true) => Signal::Red,
            (true, false) if sample.mean > 0.0 => Signal::Amber,
            (false, true) => Signal::Amber,
            _ => return None,
        };
    Some(Finding::new(signal, now.len(), format!("{what} rises by {}", sample.describe())))
}

fn direction(
    before: &[RunRecord],
    after: &[RunRecord],
    metric: &str,
    side: f64,
    must_move: bool,
    between: &str,
    (levels, budget): (Levels, Budget),
) -> Finding {
    let [absence, reversal] = budget.split_in();
    let is_excused = |pair: usize| moves_at_start_alone(&before[pair], &after[pair], metric);
    let differences = match differences(before, after, metric, 1.0, (levels, absence), is_excused) {
        Ok(differences) => differences,
        Err(finding) => return finding.unless(levels.is_part),
    };
    let is_still = differences.iter().all(|&difference| difference == 0.0);
    let is_reversed =
        levels.is_exact && differences.iter().any(|&difference| side * difference < 0.0);
    let sample = Sample::new(differences);
    let (signal, state) = match () {
        () if is_still && must_move && levels.is_last && is_ignored(before, after) => {
            (Signal::Red, "the change has no effect on any run")
        }
        () if is_reversed || sample.p_beyond(0.0, -side) <= reversal.spend() => {
            (Signal::Red, "the wrong way")
        }
        () if !is_still && (levels.is_exact || sample.p_beyond(0.0, side) <= levels.miss) => {
            (Signal::Green, "the right way")
        }
        () if levels.is_exact && must_move => (Signal::Red, "which is no move"),
        () => (Signal::Amber, "too little to tell"),
    };
    Finding::new(
        signal,
        after.len(),
        format!(
            "{metric} should {}, and moves by {} {between}: {state}",
            if side > 0.0 { "rise" } else { "fall" },
            sample.describe()
        ),
    )
}

/// Whether the model's steps come out the same with the change as without it.
fn is_ignored(before: &[RunRecord], after: &[RunRecord]) -> bool {
    // The first step's change is measured from the start, so it is left out too.
    let is_after_start = |window, statistic| {
        window > Window::START && (window, statistic) != (Window::of(1), Statistic::Change)
    };
    before.iter().zip(after).all(|(before, after)| after.is_same_where(before, is_after_start))
}

fn scaled(
    before: &[RunRecord],
    after: &[RunRecord],
    metric: &str,
    factor: f64,
    margin: Tolerance,
    (levels, mut budget): (Levels, Budget),
) -> Result<Finding, Error> {
    require!(factor.is_finite(), "the factor for `{metric}` must be finite");
    let sample =
        match differences(before, after, metric, factor, (levels, budget.take(0.25)), |_| false) {
            Ok(differences) => Sample::new(differences),
            Err(finding) => return Ok(finding.unless(levels.is_part)),
        };
    let size =
        |run: &RunRecord| run.get(metric, Statistic::Size).or(run.get(metric, Statistic::Mean));
    let sizes: Vec<f64> = before.iter().filter_map(size).collect();
    let margin = margin.around(if sizes.is_empty() { 0.0 } else { factor * mean(&sizes) })?;
    // Equal twins need no test, even where a metric that is always 0 leaves no margin.
    let is_exact = levels.is_exact || sample.is_all_zero();
    let signal = sample.place(&(-margin..=margin), budget, levels.miss, is_exact);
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
