//! The flags that set up a judge. A baseline remembers those that it was recorded with.

use std::collections::BTreeMap;

use super::files::metric_names;
use crate::import::is_named_by;
use crate::judge::RUN_LENGTH;
use crate::record::{Baseline, Metric, RunRecord};
use crate::{Error, Judge, Tolerance};

#[derive(clap::Args)]
pub(super) struct Judging {
    /// The highest chance of a red for a model that has not changed [default: 0.001]
    #[arg(long)]
    rate: Option<f64>,
    /// A change too small to matter, in the metric's units or in percent: wealth=0.5, gini=2%
    #[arg(long, value_name = "METRIC=SIZE", value_parser = tolerance)]
    tolerance: Vec<(String, String)>,
    /// The model has no randomness, so any difference is a change
    #[arg(long)]
    deterministic: bool,
}

fn tolerance(text: &str) -> Result<(String, String), String> {
    let (metric, text) = text.rsplit_once('=').ok_or("write it as METRIC=0.5 or METRIC=2%")?;
    size(text).map(|_| (metric.trim().to_owned(), text.trim().to_owned()))
}

fn size(text: &str) -> Result<Tolerance, String> {
    let number = number(text.trim().trim_end_matches('%'))?;
    Ok(if text.contains('%') {
        Tolerance::Relative(number / 100.0)
    } else {
        Tolerance::Absolute(number)
    })
}

fn number(text: &str) -> Result<f64, String> {
    text.parse().map_err(|_| format!("`{text}` is no number"))
}

/// The metrics that a user means by `name`, as the runs spell them.
fn spellings<'a>(name: &'a str, runs: &'a [RunRecord]) -> Vec<&'a str> {
    let mut metrics = runs.iter().flat_map(|run| &run.metrics);
    match name == RUN_LENGTH || metrics.any(|metric| Metric::comes_from(&metric.name, name)) {
        true => vec![name],
        false => {
            metric_names(runs).into_iter().filter(|metric| is_named_by(metric, name)).collect()
        }
    }
}

impl Judging {
    /// The flags, over what `baseline` remembers, as entries of a setup. `runs` show which metrics there are.
    pub fn setup(
        &self,
        baseline: Option<&Baseline>,
        runs: &[RunRecord],
    ) -> BTreeMap<String, String> {
        let mut setup = BTreeMap::new();
        for (key, value) in baseline.iter().flat_map(|baseline| &baseline.setup) {
            match key.strip_prefix("tolerance ") {
                Some(name) => setup.extend(entries(spellings(name, runs), value)),
                None if key == "rate" || key == "randomness" => {
                    _ = setup.insert(key.clone(), value.clone())
                }
                None => {}
            }
        }
        for (name, size) in &self.tolerance {
            // A name that fits nothing is kept, for the judge to refuse.
            let metrics = Some(spellings(name, runs)).filter(|metrics| !metrics.is_empty());
            setup.extend(entries(metrics.unwrap_or(vec![name]), size));
        }
        setup.extend(self.rate.map(|rate| ("rate".to_owned(), rate.to_string())));
        setup.extend(self.deterministic.then(|| ("randomness".to_owned(), "none".to_owned())));
        setup
    }

    /// The judge for `runs`, with what `baseline` remembers.
    pub fn judge(&self, baseline: Option<&Baseline>, runs: &[RunRecord]) -> Result<Judge, Error> {
        let mut judge = Judge::new();
        for (key, value) in self.setup(baseline, runs) {
            let corrupt =
                |cause| Error::Setup(format!("the baseline's `{key}` is corrupt: {cause}"));
            judge = match key.strip_prefix("tolerance ") {
                Some(metric) => judge.tolerance(metric, size(&value).map_err(corrupt)?),
                None if key == "rate" => judge.rate(number(&value).map_err(corrupt)?),
                None => judge.deterministic(),
            };
        }
        judge.validate().map(|()| judge)
    }

    /// The judge for runs that are compared with `baseline`, if there is one.
    pub fn against(&self, baseline: Option<&Baseline>) -> Result<Judge, Error> {
        self.judge(baseline, baseline.map_or(&[], |baseline| &baseline.runs))
    }
}

fn entries(metrics: Vec<&str>, size: &str) -> Vec<(String, String)> {
    metrics.into_iter().map(|metric| (format!("tolerance {metric}"), size.to_owned())).collect()
}
