//! The flags that set up a judge. A baseline remembers those that it was recorded with.

use crate::import::is_named_by;
use crate::record::{Baseline, Metric, RUN_LENGTH, RunRecord, Setup};
use crate::verdict::Strictness;
use crate::{Error, Judge, Tolerance};

#[derive(clap::Args)]
pub(super) struct Judging {
    /// The highest chance of a red for a model that has not changed [default: 0.001]
    #[arg(long)]
    rate: Option<f64>,
    /// A change too small to matter, in the metric's units or in percent: wealth=0.5, gini=2%
    #[arg(long, value_name = "METRIC=SIZE", value_parser = tolerance)]
    tolerance: Vec<(String, Tolerance)>,
    /// The model has no randomness, so any difference is a change
    #[arg(long)]
    deterministic: bool,
}

/// The flags that say which ambers pass.
#[derive(clap::Args)]
#[command(next_help_heading = None)]
pub(super) struct Passing {
    /// Exit with 0 for amber too
    #[arg(long, conflicts_with = "strict")]
    lenient: bool,
    /// Exit with 1 for every amber, which is the default
    #[arg(long, hide = true)]
    strict: bool,
}

impl Passing {
    pub fn strictness(&self) -> Strictness {
        if self.lenient { Strictness::Lenient } else { Strictness::Strict }
    }
}

fn tolerance(text: &str) -> Result<(String, Tolerance), String> {
    let (metric, size) = text.rsplit_once('=').ok_or("write it as METRIC=0.5 or METRIC=2%")?;
    Ok((metric.trim().to_owned(), size.parse()?))
}

/// The metrics that a user means by `name`, as the runs spell them.
fn spellings<'a>(name: &'a str, runs: &'a [RunRecord]) -> Vec<&'a str> {
    let mut metrics = runs.iter().flat_map(|run| &run.metrics);
    match name == RUN_LENGTH || metrics.any(|metric| Metric::comes_from(&metric.name, name)) {
        true => vec![name],
        false => RunRecord::sources(runs)
            .into_iter()
            .filter(|metric| is_named_by(metric, name))
            .collect(),
    }
}

impl Judging {
    /// Enters the flags in a setup, over what `baseline` remembers. `runs` show which metrics there are.
    pub fn remember(&self, setup: &mut Setup, baseline: Option<&Baseline>, runs: &[RunRecord]) {
        let earlier = baseline.map(|baseline| baseline.setup.clone()).unwrap_or_default();
        let mut tolerate = |metrics: Vec<&str>, size: Tolerance| {
            setup.tolerances.extend(metrics.into_iter().map(|metric| (metric.to_owned(), size)))
        };
        earlier.tolerances.iter().for_each(|(name, size)| tolerate(spellings(name, runs), *size));
        for (name, size) in &self.tolerance {
            // A name that fits nothing is kept, for the judge to refuse.
            let metrics = Some(spellings(name, runs)).filter(|metrics| !metrics.is_empty());
            tolerate(metrics.unwrap_or(vec![name]), *size);
        }
        setup.rate = self.rate.or(earlier.rate);
        setup.is_deterministic = self.deterministic || earlier.is_deterministic;
    }

    /// The judge for `runs`, with what `baseline` remembers.
    pub fn judge(&self, baseline: Option<&Baseline>, runs: &[RunRecord]) -> Result<Judge, Error> {
        let (mut setup, usual) = (Setup::default(), Judge::new());
        self.remember(&mut setup, baseline, runs);
        let judge = Judge {
            rate: setup.rate.unwrap_or(usual.rate),
            tolerances: setup.tolerances.into_iter().collect(),
            is_exact: setup.is_deterministic,
            // A Rust test's baseline lists its trackers, whose metrics can come and go by chance.
            reads_columns: baseline.is_none_or(|baseline| baseline.setup.trackers.is_empty()),
            ..usual
        };
        judge.validate().map(|()| judge)
    }

    /// The judge for runs that are compared with `baseline`, if there is one.
    pub fn against(&self, baseline: Option<&Baseline>) -> Result<Judge, Error> {
        self.judge(baseline, baseline.map_or(&[], |baseline| &baseline.runs))
    }
}
