//! Refusing a test whose runs show that it could never have failed.

use std::collections::HashSet;

use super::plan::Plan;
use crate::Error;
use crate::capture::{Metric, Statistic, Window};
use crate::error::require;
use crate::judge::{require_reached, require_sometimes};
use crate::record::RunRecord;
use crate::run::lock;
use crate::verdict::Verdict;

/// Holds the runs of a finished test, which is not red, to all that can be asked of them only
/// as a whole.
pub(super) fn require_substance(plan: &Plan, verdict: &mut Verdict) -> Result<(), Error> {
    require_yield(plan, &verdict.runs)?;
    require_reached(&verdict.runs)?;
    require_steps(plan, &verdict.runs)?;
    require_distinct_names(plan, &verdict.runs)?;
    require_sometimes(verdict);
    Ok(())
}

/// A tracker that yields nothing could never show a change. Approved runs may show that it
/// can yield something, and then its silence is evidence.
pub(super) fn require_yield(plan: &Plan, runs: &[RunRecord]) -> Result<(), Error> {
    let approved = plan.baseline().map_or(&[][..], |baseline| &baseline.runs);
    let hints = &lock(&plan.maker.options.gleanings).hints;
    for tracker in plan.settings.trackers().map(|tracker| &tracker.name) {
        let has_value = |metric: &Metric| {
            Metric::comes_from(&metric.name, tracker)
                && metric.summary(Window::WHOLE).get(Statistic::Mean).is_some()
        };
        let yields = |runs: &[RunRecord]| runs.iter().any(|run| run.metrics.iter().any(has_value));
        let hint = hints.get(tracker);
        require!(
            yields(runs) || (hint.is_none() && yields(approved)),
            "the {} `{tracker}` yields nothing in any run: {}",
            plan.frontend.words().tracker,
            hint.map_or(
                "its steps were never reached, or it met no agent, event or finite value",
                String::as_str
            )
        );
    }
    Ok(())
}

/// Most schedules take in the start, which says nothing of the model's steps.
fn require_steps(plan: &Plan, runs: &[RunRecord]) -> Result<(), Error> {
    let longest = runs.iter().map(|run| run.steps).max().unwrap_or(0);
    // Another program may well write one row to a run.
    for label in plan.settings.labels.iter().filter(|_| plan.settings.given_setup.is_none()) {
        let Some(due) = label.schedule.first_from(1) else { continue };
        require!(
            due <= longest || due > plan.settings.steps,
            "`{}` saw nothing but the start: it is next due at step {due}, and every run ended by \
             step {longest}. If the start is all there is to test, say `.steps(0)`",
            label.name
        );
    }
    Ok(())
}

/// One tracker's field can have another's name, and one of the two would be hidden.
fn require_distinct_names(plan: &Plan, runs: &[RunRecord]) -> Result<(), Error> {
    let trackers: HashSet<&str> = plan.settings.trackers().map(|label| &*label.name).collect();
    let is_inside_another = |name: &&str| {
        name.match_indices(['.', '=']).any(|(end, _)| trackers.contains(&name[..end]))
    };
    if !trackers.iter().any(is_inside_another) {
        return Ok(());
    }
    for run in runs {
        let mut names = HashSet::new();
        if let Some(metric) = run.metrics.iter().find(|metric| !names.insert(&metric.name)) {
            return Err(Error::Setup(format!(
                "two trackers make a metric called `{}`",
                metric.name
            )));
        }
    }
    Ok(())
}
