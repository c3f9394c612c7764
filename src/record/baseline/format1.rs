//! Reading baselines of format 1, which held a run record to a line.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::approved::{Baseline, require_run_count};
use crate::record::band::Band;
use crate::record::run::RunRecord;
use crate::record::setup::{ObservationSetup, Setup};

#[derive(Deserialize)]
pub(super) struct Format1 {
    run_count: usize,
    setup: BTreeMap<String, String>,
    replayable: bool,
    observations: BTreeMap<String, serde_json::Value>,
    bands: Vec<Band>,
    runs: Vec<RunRecord>,
    reviewed: Vec<RunRecord>,
}

impl Format1 {
    pub fn into_baseline(self) -> Result<Baseline, String> {
        require_run_count(self.run_count, self.runs.len())?;
        let Self { setup: entries, replayable, observations, bands, runs, reviewed, .. } = self;
        let mut setup = Setup::default();
        for (key, value) in entries {
            enter(&mut setup, &key, &value).ok_or(format!("its `{key}` cannot be `{value}`"))?;
        }
        Ok(Baseline {
            setup,
            replayable,
            observations,
            bands,
            runs,
            reviewed,
            ..Baseline::default()
        })
    }
}

fn enter(setup: &mut Setup, key: &str, value: &str) -> Option<()> {
    match key.split_once(' ').unwrap_or((key, "")) {
        ("steps", "") => setup.steps = Some(value.parse().ok()?),
        ("seed", "") => setup.seed_set = value.parse().ok()?,
        ("rate", "") => setup.rate = Some(value.parse().ok()?),
        ("randomness", "") => setup.is_deterministic = true,
        ("tracker", name) => _ = setup.trackers.insert(name.to_owned(), value.to_owned()),
        ("tolerance", name) => _ = setup.tolerances.insert(name.to_owned(), value.parse().ok()?),
        ("observation", name) => {
            let observation = ObservationSetup { schedule: value.to_owned(), untrained: None };
            setup.observations.insert(name.to_owned(), observation);
        }
        _ => _ = setup.reading.insert(key.to_owned(), value.to_owned()),
    }
    Some(())
}
