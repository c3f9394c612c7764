//! The `merge` command.

use super::args::Merge;
use super::files::test_name;
use crate::import::files_at;
use crate::record::{Baseline, Shard};
use crate::verdict::Note;
use crate::{Error, Reason, Verdict};

pub(super) fn run(merge: &Merge) -> Result<Verdict, Error> {
    let mut paths = Vec::new();
    for path in &merge.paths {
        let before = paths.len();
        files_at(path, 0, &mut paths)?;
        let found = paths.split_off(before);
        paths.extend(
            found.into_iter().filter(|file| file == path || test_name(file).contains(".shard-")),
        );
    }
    let Shard { mut origin, runs, .. } = Shard::merge(&paths)?;
    let baseline = merge.baseline.as_ref().map(Baseline::load).transpose()?;
    let judge = merge.judging.against(baseline.as_ref())?;
    let name = origin.remove("test").unwrap_or_default();
    let mut verdict = match baseline {
        None => judge.rank(&name, runs)?,
        Some(baseline) => judge.judge_finished(&name, Some(&baseline), runs)?,
    };
    if origin.contains_key(Shard::CLAIMS) {
        verdict.escalate(Reason::Incomplete);
        verdict.note(Note::ClaimsNotMerged);
    }
    Ok(verdict)
}
