//! Searching for parameters that break a model.
//!
//! Nobody says which way failure lies, so several climbers each follow one lead: a value nearing a
//! fact's bound, or a metric going to its highest or lowest.

use std::collections::HashSet;
use std::sync::Arc;

use crate::Error;
use crate::capture::{Statistic, Window};
use crate::judge::RunSource;
use crate::record::RunRecord;
use crate::sim::{Params, Replicates, Stream};
use crate::workflow::{Plan, Supply};

/// Candidates that a climber tries in a round, on one seed each.
const BROOD: usize = 4;
const FIRST_REACH: f64 = 0.2;
/// A climber whose steps have shrunk below this has found its top, and starts again elsewhere.
const LEAST_REACH: f64 = 0.01;

#[derive(Clone)]
enum Lead {
    /// A check's place among the tallies, and which of its bounds.
    Margin(usize, usize),
    /// A metric, its usual place among a run's, and which of its statistics.
    Extreme(Arc<str>, usize, Statistic),
}

impl Lead {
    /// Higher is nearer to trouble.
    fn height(&self, run: &RunRecord) -> f64 {
        let height = match self {
            Self::Margin(check, side) => {
                run.checks.get(*check).map(|tally| -f64::from(tally.margins[*side]))
            }
            Self::Extreme(metric, place, statistic) => run
                .metric_near(metric, *place)
                .and_then(|metric| metric.summary(Window::WHOLE).get(*statistic))
                .map(|value| if *statistic == Statistic::Min { -value } else { value }),
        };
        height.unwrap_or(f64::NEG_INFINITY)
    }
}

struct Climber {
    lead: Lead,
    positions: Vec<f64>,
    height: f64,
    reach: f64,
}

/// Makes runs until one fails or the budget is spent, and returns them all. `known` runs show
/// where to start.
pub(super) fn search<'a>(
    plan: &'a Plan,
    supply: &mut Supply<'a>,
    known: &[RunRecord],
    budget: usize,
) -> Result<Vec<RunRecord>, Error> {
    let space = plan.design.space.clone();
    let mut search =
        Search { plan, supply, stream: Stream::new(0, "search"), runs: Vec::new(), budget };
    let scouts: Vec<Params> = (0..4 * BROOD).filter_map(|_| search.draw(None)).collect();
    search.make(scouts)?;
    let start = |lead: Lead| {
        let all = || known.iter().chain(&search.runs).filter(|run| lead.height(run).is_finite());
        let highest = all().max_by(|a, b| lead.height(a).total_cmp(&lead.height(b)))?;
        let (height, positions) = (lead.height(highest), space.positions(&highest.id.params)?);
        all().any(|run| lead.height(run) < height).then(|| Climber {
            lead: lead.clone(),
            positions,
            height,
            reach: FIRST_REACH,
        })
    };
    let (mut near_bounds, mut extremes): (Vec<Climber>, Vec<Climber>) = leads(&search.runs)
        .into_iter()
        .filter_map(start)
        .partition(|climber| matches!(climber.lead, Lead::Margin(..)));
    // The two kinds of lead take turns, so that many metrics cannot crowd out a fact's own bound.
    for round in 0.. {
        let spent = search.runs.len();
        for climbers in [&mut near_bounds, &mut extremes] {
            if let Some(turn) = usize::checked_rem(round, climbers.len()) {
                search.climb(&mut climbers[turn])?;
            }
        }
        // A blind draw each round finds a fault that gives no warning, however slowly.
        let blind = search.draw(None);
        search.make(blind.into_iter().collect())?;
        if search.runs.len() == spent {
            break;
        }
    }
    Ok(search.runs)
}

fn leads(runs: &[RunRecord]) -> Vec<Lead> {
    let checks = runs.iter().map(|run| run.checks.len()).max().unwrap_or(0);
    let margins = (0..checks).flat_map(|check| [0, 1].map(|side| Lead::Margin(check, side)));
    let mut seen = HashSet::new();
    let metrics = runs.iter().flat_map(|run| run.metrics.iter().enumerate());
    let extremes =
        metrics.filter(|(_, metric)| seen.insert(&metric.name)).flat_map(|(place, metric)| {
            let statistics = if metric.is_category() {
                &[Statistic::Mean][..]
            } else {
                &[Statistic::Max, Statistic::Min]
            };
            statistics
                .iter()
                .map(move |&statistic| Lead::Extreme(metric.name.clone(), place, statistic))
        });
    margins.chain(extremes).collect()
}

struct Search<'a, 'b> {
    supply: &'b mut Supply<'a>,
    plan: &'a Plan,
    stream: Stream,
    runs: Vec<RunRecord>,
    budget: usize,
}

impl Search<'_, '_> {
    /// A valid point near a climber, or anywhere.
    fn draw(&mut self, near: Option<&Climber>) -> Option<Params> {
        let space = &self.plan.design.space;
        let mut position = |axis: usize| match near {
            // An occasional leap lets a choice change, which small steps would never do.
            Some(climber) if !self.stream.chance(0.03) => {
                climber.positions[axis] + climber.reach * self.stream.normal()
            }
            _ => self.stream.uniform(),
        };
        (0..1000)
            .map(|_| space.at(&Vec::from_iter((0..space.axes.len()).map(&mut position))))
            .find(|params| space.is_valid(params))
    }

    /// Makes one run at each point, on a fresh seed, unless the search is over.
    fn make(&mut self, mut points: Vec<Params>) -> Result<&[RunRecord], Error> {
        let spent = self.runs.len();
        points.truncate(self.budget - spent);
        let ids = points
            .iter()
            .zip(Replicates::Spare.nth(spent)..)
            .map(|(params, replicate)| self.plan.design.id(params, replicate))
            .collect();
        self.runs.extend(self.supply.make(ids, false)?);
        if self.supply.shortfall().is_some() || self.runs[spent..].iter().any(RunRecord::has_failed)
        {
            self.budget = self.runs.len();
        }
        Ok(&self.runs[spent..])
    }

    /// Tries a brood on one seed each, drops all but the best, and gives that one a second seed.
    fn climb(&mut self, climber: &mut Climber) -> Result<(), Error> {
        let is_restart = climber.reach < LEAST_REACH;
        if is_restart {
            (climber.height, climber.reach) = (f64::NEG_INFINITY, FIRST_REACH);
        }
        let brood =
            (0..BROOD).filter_map(|_| self.draw((!is_restart).then_some(&*climber))).collect();
        let heights =
            self.make(brood)?.iter().map(|run| (climber.lead.height(run), run.id.params.clone()));
        let best = heights
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|(height, _)| *height > climber.height);
        climber.reach *= 0.75;
        if let Some((height, params)) = best {
            let second = self
                .make(vec![params.clone()])?
                .first()
                .map_or(height, |run| climber.lead.height(run));
            let height = height / 2.0 + second / 2.0;
            if let Some(positions) =
                self.plan.design.space.positions(&params).filter(|_| height > climber.height)
            {
                (climber.positions, climber.height, climber.reach) =
                    (positions, height, (climber.reach * 1.5).min(FIRST_REACH));
            }
        }
        Ok(())
    }
}
