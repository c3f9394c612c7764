//! The `merge` command.

use super::args::Merge;
use super::files::{require_same_metrics, test_name};
use crate::import::files_at;
use crate::judge::{require_reached, require_sometimes};
use crate::record::Baseline;
use crate::record::Shard;
use crate::{Error, Signal, Verdict};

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
    let (judge, Shard { mut origin, runs, .. }) = (merge.judging.judge()?, Shard::merge(&paths)?);
    let name = origin.remove("test").unwrap_or_default();
    let mut verdict = match merge.baseline.as_ref().map(Baseline::load).transpose()? {
        None => judge.rank(&name, runs)?,
        Some(baseline) => {
            let verdict = judge.compare(&name, &baseline, runs)?;
            require_same_metrics(&baseline, &verdict)?;
            verdict
        }
    };
    if verdict.signal != Signal::Red {
        require_reached(&verdict.runs)?;
        require_sometimes(&mut verdict);
    }
    Ok(verdict)
}
