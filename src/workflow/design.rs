//! Which runs a test makes.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use crate::record::Baseline;
use crate::sim::{Params, RunId, Space, replicate_seed, stable_hash};

pub(super) const USUAL_RUNS: usize = 60;
/// Far above any real test, and low enough that a slip of the finger is refused at once.
pub(crate) const MOST_RUNS: usize = 20_000_000;

/// The parameter points of a test, and the seeds at each.
#[derive(Clone, Default)]
pub(crate) struct Design {
    pub points: Arc<Vec<Params>>,
    pub space: Arc<Space>,
    pub seed_set: u64,
    /// The first runs, where a baseline or a replay dictates their seeds.
    pub first_runs: Vec<RunId>,
    /// The replicate at which it starts. A follow-up moves it, for fresh seeds.
    pub first_replicate: usize,
}

impl Design {
    /// One replicate at one point. Its seed depends on nothing else in the design.
    pub fn id(&self, params: &Params, replicate: usize) -> RunId {
        let family = stable_hash(&self.seed_set.to_le_bytes()) ^ params.stable_hash();
        RunId::new(replicate_seed(family, replicate as u32), params.clone())
    }

    /// A run by its position: every point once, then every point again, and so on.
    pub fn id_at(&self, position: usize) -> RunId {
        let points = self.points.len();
        self.first_runs.get(position).cloned().unwrap_or_else(|| {
            self.id(&self.points[position % points], self.first_replicate + position / points)
        })
    }

    pub fn ids(&self, positions: Range<usize>) -> Vec<RunId> {
        positions.map(|position| self.id_at(position)).collect()
    }

    pub fn is_sweep(&self) -> bool {
        self.points.len() > 1
    }

    /// A design that has moved off the approved points gets them added, so that there are twins.
    pub(super) fn meeting(self, baseline: &Baseline) -> Self {
        let mut known: HashSet<&Params> = self.points.iter().collect();
        let approved = || baseline.runs.iter().map(|run| &run.id.params);
        let shared = approved().filter(|point| known.contains(point)).count();
        if 2 * shared >= baseline.runs.len().min(self.points.len()) {
            return self;
        }
        let is_in_space =
            |point: &&Params| self.space.positions(point).is_some() && self.space.is_valid(point);
        let added = approved().filter(is_in_space).filter(|point| known.insert(point));
        Self { points: Arc::new(self.points.iter().chain(added).cloned().collect()), ..self }
    }
}
