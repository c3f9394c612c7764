//! Work that follows a test's own runs, and adds to its verdict.

use std::sync::Arc;

use super::plan::Plan;
use crate::Error;
use crate::judge::Budget;
use crate::verdict::Verdict;

/// A relation or an expectation. It can turn a test red, so it gets a part of the budget.
pub(crate) trait ClaimTest: Send + Sync {
    fn decide(&self, plan: &Plan, budget: Budget, verdict: &mut Verdict) -> Result<(), Error>;

    /// Adds what it can to the verdict on one replayed run, which is the plan's first.
    fn replay(&self, plan: &Plan, budget: Budget, verdict: &mut Verdict) -> Result<(), Error>;
}

/// Says more about a verdict, and never changes its signal.
pub(crate) trait Explainer: Send + Sync {
    fn explain(&self, plan: &Plan, verdict: &mut Verdict) -> Result<(), Error>;
}

#[derive(Default)]
pub(crate) struct Studies {
    pub explainer: Option<Arc<dyn Explainer>>,
    pub claims: Vec<Box<dyn ClaimTest>>,
}

impl Studies {
    /// `budget` is shared equally by the claims, which are left out if the runs were `cut_short`.
    pub(super) fn conclude(
        &self,
        plan: &Plan,
        budget: Budget,
        is_cut_short: bool,
        verdict: &mut Verdict,
    ) -> Result<(), Error> {
        self.explainer.iter().try_for_each(|explainer| explainer.explain(plan, verdict))?;
        if is_cut_short || !verdict.crashes.is_empty() {
            return Ok(());
        }
        let mut claims = self.claims.iter().zip(budget.split(self.claims.len()));
        claims.try_for_each(|(claim, part)| claim.decide(plan, part, verdict))
    }
}
