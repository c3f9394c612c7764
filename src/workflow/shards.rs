//! Making one machine's part of a test.

use std::path::Path;

use super::advice::advise;
use super::plan::Plan;
use super::resume::{shard_origin, shard_prefix};
use super::supply::{Supply, TRACED_RUNS};
use super::training::train;
use crate::Error;
use crate::record::Shard;
use crate::verdict::{Note, Reason, Verdict};

/// Makes one shard's runs and writes them to a file.
pub(super) fn make(
    plan: &Plan,
    (index, count): (usize, usize),
    folder: &Path,
    is_update: bool,
) -> Result<Verdict, Error> {
    let (name, judge) = (&plan.settings.name, plan.judge());
    let plan = &match if is_update { train(plan)? } else { Ok(plan.clone()) } {
        Ok(plan) => plan,
        Err(failed) => return Ok(Verdict::of_runs(name, judge.rate, failed)),
    };
    let positions = (index - 1..plan.planned()).step_by(count);
    let planned = positions.len();
    let mut supply =
        Supply::new(plan, planned).journalled(&format!("journal-{index}-of-{count}"))?;
    let mut runs = Vec::new();
    for is_traced in [true, false] {
        let part = positions.clone().filter(|&position| (position < TRACED_RUNS) == is_traced);
        runs.extend(
            supply.make(part.map(|position| plan.design.id_at(position)).collect(), is_traced)?,
        );
    }

    let shard = Shard { index, count, origin: shard_origin(plan), runs };
    let path = folder.join(format!("{}{index}-of-{count}.json", shard_prefix(plan)));
    let is_whole = shard.runs.len() == planned;
    if is_whole {
        shard.save(&path)?;
    }
    let mut verdict = judge.open_verdict(name, shard.runs, planned, &mut supply);
    verdict.escalate(Reason::Sharded);
    verdict.note(if is_whole { Note::Wrote(path) } else { Note::ShardUnfinished });
    advise(plan, &mut verdict)?;
    supply.close(&mut verdict);
    Ok(verdict)
}
