//! Where the procedure gets its runs.

use crate::Error;
use crate::record::{Batches, RunRecord};
use crate::sim::{Params, RunId};
use crate::verdict::Reason;

/// Something that makes runs on request, or that has a fixed set and no more to give.
pub(crate) trait RunSource {
    /// How many runs the test sets out to judge.
    fn planned(&self) -> usize;

    /// Whether a red is worth stopping for. A sweep is always finished, since its failures are
    /// needed to say where the fault lies.
    fn may_stop_early(&self) -> bool;

    /// Appends the planned runs that come next, until there are `count` or it has a shortfall.
    fn extend(&mut self, runs: &mut Vec<RunRecord>, count: usize) -> Result<(), Error>;

    /// Why it gives no more runs, if it stopped before it was asked to.
    fn shortfall(&self) -> Option<Reason> {
        None
    }

    /// Whether it can make runs besides the planned ones.
    fn makes_more(&self) -> bool {
        false
    }

    /// Whether the user has left the number of runs open, so that a deep baseline's may be made.
    fn may_go_deep(&self) -> bool {
        false
    }

    /// Those runs, in batches like the baseline's, if they have been made already.
    fn take_batches(&mut self) -> Option<Batches> {
        None
    }

    /// Hears that so many more runs are about to be asked for.
    fn expect_more(&mut self, _: usize) {}

    /// Makes such runs, each given by its point and replicate, with no handler listening. The last
    /// are missing after a shortfall.
    fn make_more(&mut self, _: &[(&Params, usize)]) -> Result<Vec<RunRecord>, Error> {
        Ok(Vec::new())
    }

    /// Makes one of those again as it would a planned run, to be shown to the user.
    fn make_openly(&mut self, _: &RunId) -> Result<Option<RunRecord>, Error> {
        Ok(None)
    }

    /// Failed runs that it knows of, and has not been asked for.
    fn other_failures(&mut self) -> Vec<RunRecord> {
        Vec::new()
    }
}

/// A source with no more to give: single runs, and perhaps batches like the baseline's.
pub(super) struct Finished(pub Vec<RunRecord>, pub Option<Batches>);

impl RunSource for Finished {
    fn planned(&self) -> usize {
        self.0.len()
    }

    fn may_stop_early(&self) -> bool {
        false
    }

    fn may_go_deep(&self) -> bool {
        self.1.is_some()
    }

    fn take_batches(&mut self) -> Option<Batches> {
        self.1.take()
    }

    fn extend(&mut self, runs: &mut Vec<RunRecord>, _: usize) -> Result<(), Error> {
        *runs = std::mem::take(&mut self.0);
        Ok(())
    }
}
