//! Approving finished runs, whether they were made here or read from files.

use std::path::Path;

use crate::Error;
use crate::judge::{Judge, Pairing, setup_notes};
use crate::record::{Baseline, Batches};
use crate::verdict::{Note, Reason, Verdict};

/// Writes the baseline, and says in the verdict what that changes. A file that it would not change
/// is left alone. The `earlier` baseline may come with the new runs in batches like its own.
pub(crate) fn store(
    judge: &Judge,
    mut baseline: Baseline,
    earlier: Option<(Baseline, Option<Batches>)>,
    (path, may_replace): (&Path, bool),
    verdict: &mut Verdict,
) -> Result<(), Error> {
    judge.require_tolerated_metrics(&baseline.runs)?;
    judge.require_enough(&Pairing::new(&baseline.runs, &baseline.runs), &judge.budget())?;
    verdict.escalate(Reason::Recorded);
    if let Some((mut earlier, again)) = earlier {
        let reviewed = std::mem::take(&mut earlier.reviewed);
        let is_like = earlier.setup == baseline.setup;
        let (has_same_ids, has_same_batches) =
            (earlier.has_runs_of(&baseline), earlier.batches == baseline.batches);
        let is_same = account(judge, (earlier, again), &baseline, verdict) && is_like;
        if is_same && has_same_ids && has_same_batches {
            verdict.note(Note::LeftAsItIs(path.to_owned()));
            return Ok(());
        } else if is_same {
            baseline.reviewed = reviewed;
        } else if !reviewed.is_empty() {
            verdict.note(Note::ReviewedDropped(reviewed.len()));
        }
    }
    baseline.write(path, may_replace)?;
    verdict.note(Note::Wrote(path.to_owned()));
    Ok(())
}

/// Says what the new baseline changes. Returns whether the runs that both have are identical.
fn account(
    judge: &Judge,
    (earlier, again): (Baseline, Option<Batches>),
    baseline: &Baseline,
    verdict: &mut Verdict,
) -> bool {
    let notes = setup_notes(&earlier, baseline);
    let is_identical = Pairing::new(&earlier.runs, &baseline.runs).is_identical();
    match judge.difference(&verdict.name, earlier, baseline.clone(), again) {
        // They have too little in common to compare.
        Err(_) => notes.into_iter().for_each(|note| verdict.note(note)),
        Ok(difference) => {
            verdict.notes.extend(difference.notes);
            (verdict.changes, verdict.first_seen) = (difference.changes, difference.first_seen);
            if difference.reason == Reason::SameBehaviour {
                verdict.note(Note::OnlyRunsChanged);
            }
        }
    }
    is_identical
}
