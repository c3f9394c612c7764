//! Run records as one wide table.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use serde_json::Value;

use super::escape::cell;
use crate::capture::{Metric, Statistic, Window};
use crate::record::metric_names;
use crate::record::{End, RunRecord};

/// Each heading made from a user's name has a prefix, so none can clash or read as a formula.
pub(super) fn table(runs: &[RunRecord]) -> String {
    let params = BTreeSet::from_iter(runs.iter().flat_map(|run| run.id.params.iter()).map(|p| p.0));
    let checks = BTreeSet::from_iter(runs.iter().flat_map(|run| &run.checks).map(|t| &*t.check));
    let metrics = metric_names(runs.iter());
    let mut out = "run,seed,steps,end,cause,failed".to_owned();
    let mut head = |kind: &str, name: &str| _ = write!(out, ",{}", cell(&format!("{kind}:{name}")));
    params.iter().for_each(|name| head("param", name));
    checks.iter().for_each(|name| head("violations", name));
    let statistics = Statistic::ALL.map(|each| serde_json::json!(each));
    for name in &metrics {
        statistics.iter().for_each(|each| head(each.as_str().unwrap_or_default(), name));
    }
    out.push('\n');
    for (index, run) in runs.iter().enumerate() {
        write_identity(&mut out, index, run);
        for name in &params {
            _ = match run.id.params.get(name) {
                None | Some(Value::Null) => write!(out, ","),
                Some(Value::String(text)) => write!(out, ",{}", cell(&text)),
                Some(plain @ (Value::Number(_) | Value::Bool(_))) => write!(out, ",{plain}"),
                Some(nested) => write!(out, ",{}", cell(&nested.to_string())),
            };
        }
        for &name in &checks {
            let tallies = run.checks.iter().filter(|tally| &*tally.check == name);
            _ = write!(out, ",{}", tallies.map(|tally| tally.violations).sum::<u64>());
        }
        let own: HashMap<&str, &Metric> = run.metrics.iter().map(|m| (&*m.name, m)).collect();
        for name in &metrics {
            let whole = own.get(&**name).map(|metric| metric.summary(Window::WHOLE));
            for statistic in Statistic::ALL {
                out.push(',');
                if let Some(value) = whole.and_then(|whole| whole.get(statistic)) {
                    _ = write!(out, "{value:?}");
                }
            }
        }
        out.push('\n');
    }
    out
}

fn write_identity(out: &mut String, index: usize, run: &RunRecord) {
    let label = run.id.label.as_deref().map_or(index.to_string(), cell);
    let seed = run.id.seed.map_or(String::new(), |seed| seed.to_string());
    let (end, cause) = match &run.end {
        End::Completed => ("completed", String::new()),
        End::Over => ("over", String::new()),
        End::Stopped => ("stopped", String::new()),
        End::Failed(cause) => ("failed", cell(cause)),
    };
    _ = write!(out, "{label},{seed},{},{end},{cause},{}", run.steps, u8::from(run.has_failed()));
}
