//! Where a change starts and comes from, in words.

use std::sync::Arc;

use crate::capture::Window;
use crate::record::RunRecord;
use crate::verdict::{Change, Verdict};

impl Verdict {
    /// When the runs part, which metric is the cause, and in which run it shows best.
    pub(super) fn onset(&self) -> Vec<String> {
        let (origin, wording) = (self.origin.clone().unwrap_or_default(), self.wording());
        let when = self.first_seen.map(|window| match (window, origin.step) {
            (Window::START, _) => "at the start".to_owned(),
            (_, Some(step)) => format!("in {}", wording.step(step)),
            _ => format!("in {}", wording.window(window)),
        });
        let start = when.map(|when| match names(&origin.first_to_differ) {
            Some(first) => format!("twins first differ {when}, in {first}"),
            None => format!("first seen {when}"),
        });
        let identical = names(&origin.identical).map(|all| format!("identical throughout: {all}"));
        let leader = self.changes.first().map(|change| &change.metric);
        let is_tracked = |change: &&Change| !RunRecord::is_derived_in(&self.runs, &change.metric);
        let cause = match &origin.cause {
            Some(cause) if Some(cause) != leader => {
                Some(format!("likeliest cause: {cause}, though its own numbers hardly moved"))
            }
            _ if self.changes.iter().filter(is_tracked).count() < 2 => None,
            Some(cause) => Some(format!("likeliest cause: {cause}; the rest may follow from it")),
            None => Some("the runs cannot tell which of these is the cause".to_owned()),
        };
        // From the start, the rows say as much. Beside the very step, an estimate would mislead.
        let departure = origin
            .departure
            .filter(|own| own.first_step > 1 && !(own.is_estimate && origin.step.is_some()))
            .map(|own| wording.departure_phrase(&own));
        // A crash or a broken fact has named its run already.
        let is_news = !self.changes.is_empty() && !self.reason.is_outright();
        let clearest = self
            .clearest_run
            .as_ref()
            .filter(|_| is_news)
            .map(|run| format!("clearest run: {run}"));
        [start, identical, cause, departure, clearest].into_iter().flatten().collect()
    }
}

fn names(all: &[Arc<str>]) -> Option<String> {
    const SHOWN: usize = 5;
    match all {
        [] => None,
        [only] => Some(only.to_string()),
        [most @ .., last] if most.len() <= SHOWN => Some(format!("{} and {last}", most.join(", "))),
        _ => Some(format!("{} and {} more", all[..SHOWN].join(", "), all.len() - SHOWN)),
    }
}
