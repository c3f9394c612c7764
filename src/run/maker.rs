//! A model with the threads that run it.

use std::sync::Arc;
use std::time::Instant;

use super::pool::Pool;
use super::runner::{RunOptions, Runner};
use crate::Error;
use crate::record::RunRecord;
use crate::sim::RunId;

/// Turns run ids into run records.
#[derive(Clone)]
pub(crate) struct RunMaker {
    pub runner: Arc<dyn Runner>,
    pub pool: Pool,
    pub options: RunOptions,
}

impl RunMaker {
    /// Makes runs that nobody hears of, whatever the time.
    pub fn make_quietly(&self, ids: Vec<RunId>) -> Result<Vec<RunRecord>, Error> {
        self.make_aside(&self.options.quiet(), ids)
    }

    /// Makes runs that are no part of the design, whatever the time.
    pub fn make_aside(
        &self,
        options: &RunOptions,
        ids: Vec<RunId>,
    ) -> Result<Vec<RunRecord>, Error> {
        Pool { deadline: None, on_run: None, ..self.pool.clone() }.run(&self.runner, options, ids)
    }

    pub fn is_out_of_time(&self) -> bool {
        self.pool.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
