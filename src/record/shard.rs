//! One machine's part of a test.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{RunRecord, read_versioned, write_atomically};
use crate::Error;
use crate::error::require;

const FORMAT: &str = "simwarden-shard";
const VERSION: u64 = 1;

/// Every `count`th run of a test, from the `index`th.
#[derive(Serialize, Deserialize)]
pub(crate) struct Shard {
    /// From 1 to `count`.
    pub index: usize,
    pub count: usize,
    /// What all the shards of a test must agree on, such as its name, code and design.
    pub origin: BTreeMap<String, String>,
    pub runs: Vec<RunRecord>,
}

impl Shard {
    /// The key in `origin` of how many relations and expectations the test has, if any.
    pub(crate) const CLAIMS: &str = "number of relations and expectations";

    pub fn save(&self, path: &Path) -> Result<(), Error> {
        #[derive(Serialize)]
        struct Stamped<'a> {
            format: &'a str,
            version: u64,
            #[serde(flatten)]
            shard: &'a Shard,
        }
        write_atomically(path, |out| {
            Ok(serde_json::to_writer(
                out,
                &Stamped { format: FORMAT, version: VERSION, shard: self },
            )?)
        })
    }

    /// Joins a whole set of shards into one, with the runs in the order that one machine gives.
    pub fn merge(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut shards: BTreeMap<usize, (&PathBuf, Self)> = BTreeMap::new();
        for path in paths {
            let shard: Self = read_versioned(path, FORMAT, VERSION)?;
            let (index, count) = (shard.index, shard.count);
            let refuse = |cause: String| Err(Error::file(path, cause));
            if !(1..=count).contains(&index) {
                return refuse(format!("is corrupt: there is no shard {index} of {count}"));
            }
            if let Some((first_path, first)) = shards.values().next() {
                if count != first.count {
                    return refuse(format!(
                        "is one of {count} shards, and {} is one of {}",
                        first_path.display(),
                        first.count
                    ));
                }
                if let Some(aspect) = shard.disagreement(&first.origin) {
                    return refuse(format!(
                        "comes from another {aspect} than {}",
                        first_path.display()
                    ));
                }
            }
            if let Some((twin, _)) = shards.insert(index, (path, shard)) {
                return refuse(format!(
                    "is shard {index} of {count}, and so is {}",
                    twin.display()
                ));
            }
        }
        let (count, origin) = match shards.values().next() {
            Some((_, first)) => (first.count, first.origin.clone()),
            None => return Err(Error::Setup("there are no shards to merge".to_owned())),
        };
        let missing = (1..=count).find(|index| !shards.contains_key(index));
        require!(missing.is_none(), "shard {} of {count} is missing", missing.unwrap_or(0));
        let mut parts: Vec<_> =
            shards.into_values().map(|(_, shard)| shard.runs.into_iter()).collect();
        let longest = parts.iter().map(ExactSizeIterator::len).max().unwrap_or(0);
        let runs =
            (0..longest * count).filter_map(|position| parts[position % count].next()).collect();
        Ok(Self { index: 1, count: 1, origin, runs })
    }

    /// The first aspect in which this shard's origin differs from another.
    pub fn disagreement<'a>(&'a self, origin: &'a BTreeMap<String, String>) -> Option<&'a str> {
        self.origin
            .keys()
            .chain(origin.keys())
            .find(|key| self.origin.get(*key) != origin.get(*key))
            .map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_shard_of_version_1_still_opens() {
        let merged = Shard::merge(&["tests/stored/shard-1.json".into()]).unwrap();
        let approved = crate::record::Baseline::load("tests/stored/baseline-1.json").unwrap().runs;
        assert_eq!(merged.runs.len(), approved.len());
        assert!(merged.runs.iter().zip(&approved).all(|(run, twin)| run.is_same_as(twin)));
    }
}
