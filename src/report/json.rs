//! The JSON report.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Digest;
use crate::verdict::Verdict;

pub(super) const FORMAT: &str = "simwarden-report";
pub(super) const VERSION: u64 = 1;

/// What a suite's summary reads back.
#[derive(Deserialize)]
pub(super) struct Stored {
    pub summary: Digest,
}

pub(super) fn document(digest: &Digest, verdict: Option<&Verdict>) -> Value {
    let mut all = verdict.map_or(json!({}), |verdict| json!(verdict));
    for (key, value) in [
        ("format", Value::from(FORMAT)),
        ("version", VERSION.into()),
        ("name", json!(digest.name)),
        ("signal", json!(digest.signal)),
        ("runs", verdict.map_or(0, |verdict| verdict.run_count).into()),
        ("summary", json!(digest)),
    ] {
        all[key] = value;
    }
    if let Some(scale) = verdict.and_then(|verdict| verdict.wording().time_scale()) {
        all["time_scale"] = json!(scale);
    }
    all
}
