//! How often does a healthy model go red or amber?
//!
//! Each trial records a baseline on its own seeds, then checks the same behaviour on other random
//! numbers, through the whole default pipeline.
//!
//! `cargo run --release --example false_alarms -- [TRIALS [RATE [FAMILY]]]`. With `baselines` for
//! the family, it shows how the rate varies from one stored baseline to the next, with
//! `faults` how often a fault in one run of fifty is missed, and with `lag` what extra draws do.

mod families;
mod lag;
mod rewrites;

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use simwarden::prelude::*;
use simwarden::stats::{Alternative, binomial, binomial_interval};
use simwarden::{Error, Reason, Verdict};

/// One test of one family.
pub struct Case<'a> {
    /// The set of seeds.
    pub seeds: u64,
    /// 0 is the approved code, and any other number a harmless change to it.
    pub version: u64,
    rate: f64,
    baseline: &'a Path,
}

impl Case<'_> {
    /// Records version 0, and checks any other.
    pub fn run<S: Simulation + 'static>(&self, tester: Tester<S>) -> Result<Verdict, Error> {
        let tester = tester.seed_set(self.seeds).rate(self.rate).threads(1).baseline(self.baseline);
        if self.version == 0 { tester.record() } else { tester.run() }
    }
}

/// A name, and how to test it.
pub type Family = (&'static str, fn(&Case) -> Result<Verdict, Error>);

type Counter = fn(&Tally) -> u64;

#[derive(Clone, Copy, Default)]
struct Tally {
    trials: u64,
    red: u64,
    suggestive: u64,
    odd: u64,
    /// Checks in which a planned run had the planted fault.
    struck: u64,
}

/// Checks each of `baselines` baselines against so many versions, on all cores.
fn study(
    test: impl Fn(&Case) -> Result<Verdict, Error> + Sync,
    rate: f64,
    baselines: u64,
    versions: u64,
) -> Vec<Tally> {
    let next = AtomicU64::new(1);
    let work = || {
        let mut tallies = Vec::new();
        while let seeds @ 1.. =
            Some(next.fetch_add(1, Relaxed)).filter(|&seeds| seeds <= baselines).unwrap_or(0)
        {
            let folder = tempfile::tempdir().expect("a temporary folder");
            let baseline = folder.path().join("baseline.json");
            let run = |version| test(&Case { seeds, version, rate, baseline: &baseline });
            assert_eq!(run(0).expect("recording works").reason, Reason::Recorded);
            let mut tally = Tally::default();
            for verdict in (1..=versions).map(|version| run(version).expect("checking works")) {
                tally.trials += 1;
                tally.struck += u64::from(
                    verdict
                        .runs
                        .iter()
                        .take(60)
                        .any(|run| run.id.seed.is_some_and(families::is_struck)),
                );
                tally.red += u64::from(verdict.signal == Signal::Red);
                tally.suggestive +=
                    u64::from(verdict.signal == Signal::Amber && verdict.reason != Reason::OddRuns);
                tally.odd += u64::from(verdict.reason == Reason::OddRuns);
            }
            tallies.push(tally);
        }
        tallies
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..std::thread::available_parallelism().map_or(1, usize::from))
            .map(|_| scope.spawn(work))
            .collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("a trial failed")).collect()
    })
}

fn across_families(wanted: &str, trials: u64, rate: f64) -> Outcome {
    let families: Vec<Family> = families::ALL
        .into_iter()
        .chain(rewrites::ALL)
        .filter(|family| family.0.contains(wanted))
        .collect();
    if families.is_empty() {
        return Err(format!("no family is called `{wanted}`").into());
    }
    println!(
        "| Family | Red | 95% interval | Amber: suggestive | Amber: a run far out |\n|---|---|---|---|---|"
    );
    let mut excessive = Vec::new();
    for &family in &families {
        let tallies = study(family.1, rate, trials, 1);
        let sum = |count: Counter| tallies.iter().map(count).sum::<u64>();
        let (red, percent) =
            (sum(|tally| tally.red), |count: u64| 100.0 * count as f64 / trials as f64);
        let interval = binomial_interval(red, trials, 0.95)?;
        println!(
            "| {} | {red} of {trials} | {:.2}-{:.2}% | {:.1}% | {:.1}% |",
            family.0,
            100.0 * interval.low,
            100.0 * interval.high,
            percent(sum(|tally| tally.suggestive)),
            percent(sum(|tally| tally.odd)),
        );
        if binomial(red, trials, rate, Alternative::Greater)?.p_value < 0.05 / families.len() as f64
        {
            excessive.push(family.0);
        }
    }
    if excessive.is_empty() {
        Ok(())
    } else {
        Err(format!("significantly above the stated rate: {excessive:?}").into())
    }
}

fn across_baselines(versions: u64, rate: f64) {
    const BASELINES: u64 = 100;
    let tallies = study(families::ALL[0].1, rate, BASELINES, versions);
    println!(
        "| Share of {versions} checks, over {BASELINES} baselines | Mean | Median | 90th percentile | Worst |\n|---|---|---|---|---|"
    );
    let counts: [(&str, Counter); 2] =
        [("Red", |tally| tally.red), ("Amber", |tally| tally.suggestive + tally.odd)];
    for (signal, count) in counts {
        let mut rates: Vec<f64> =
            tallies.iter().map(|tally| 100.0 * count(tally) as f64 / tally.trials as f64).collect();
        rates.sort_by(f64::total_cmp);
        let mean = rates.iter().sum::<f64>() / BASELINES as f64;
        println!(
            "| {signal} | {mean:.2}% | {:.1}% | {:.1}% | {:.1}% |",
            rates[49], rates[89], rates[99]
        );
    }
}

/// The price of few ambers: how often a fault that strikes one run in fifty is passed as green.
fn rare_faults(trials: u64, rate: f64) {
    println!(
        "| A spike in one run in fifty, stream moved | Trials that met it | Green |\n|---|---|---|"
    );
    for family in families::RARE_FAULTS {
        let tallies = study(family.1, rate, trials, 1);
        let struck = tallies.iter().filter(|tally| tally.struck > 0);
        let green =
            struck.clone().filter(|tally| tally.red + tally.suggestive + tally.odd == 0).count();
        println!("| {} | {} | {green} |", family.0, struck.count());
    }
}

/// Each edit in each model, with one agent and with twenty.
fn lagged(trials: u64, rate: f64) {
    println!(
        "| Edit | Red | In the reddest model | Amber | In a sweep: red | In the reddest model | Amber |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, edit) in lag::EDITS {
        let cells = [false, true].map(|is_sweep| {
            let models = lag::RULES.into_iter().flat_map(|rule| [(rule, 1), (rule, 20)]);
            let by_model = Vec::from_iter(models.map(|(rule, size)| {
                study(|case| lag::test(case, rule, size, edit, is_sweep), rate, trials, 1)
            }));
            let percents = |count: Counter| {
                let of = move |all: &Vec<Tally>| all.iter().map(count).sum::<u64>() as f64;
                by_model.iter().map(move |all| 100.0 * of(all) / trials as f64)
            };
            let mean = |count| percents(count).sum::<f64>() / by_model.len() as f64;
            let most = percents(|tally| tally.red).fold(0.0, f64::max);
            let (red, amber) =
                (mean(|tally| tally.red), mean(|tally| tally.suggestive + tally.odd));
            format!("{red:.2}% | {most:.1}% | {amber:.1}%")
        });
        println!("| {name} | {} |", cells.join(" | "));
    }
}

fn main() -> Outcome {
    let argument = |index| std::env::args().nth(index);
    let trials = argument(1).map_or(Ok(2000), |text| text.parse())?;
    let rate = argument(2).map_or(Ok(0.001), |text| text.parse())?;
    let wanted = argument(3).unwrap_or_default();
    match wanted.as_str() {
        "baselines" => across_baselines(trials, rate),
        "faults" => rare_faults(trials, rate),
        "lag" => lagged(trials, rate),
        _ => across_families(&wanted, trials, rate)?,
    }
    Ok(())
}
