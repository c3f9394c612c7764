//! The `merge` command.

use super::args::Merge;
use super::files::{require_same_metrics, test_name};
use crate::import::files_at;
use crate::record::{Baseline, Shard};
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
        Some(baseline) => {
            let verdict = judge.compare_whole(&name, &baseline, runs)?;
            require_same_metrics(&baseline, &verdict)?;
            verdict
        }
    };
    if origin.contains_key(Shard::CLAIMS) {
        verdict.escalate(Reason::Unfinished);
        let remedy = "merge with `SIMWARDEN_SHARD=merge cargo test`";
        verdict
            .notes
            .push(format!("the test's relations and expectations were not judged; {remedy}"));
    }
    Ok(verdict)
}
