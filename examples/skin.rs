//! The MASTER paper's second case study: noise in the distance at which skin cells differentiate.
//!
//! `cargo run --release --example skin [-- FIGURE.svg]`. See `docs/mutation.md`.

#[expect(dead_code, reason = "only the bar chart is drawn here")]
mod charts;
#[path = "models/skin.rs"]
mod skin;
#[path = "models/skin_tracked.rs"]
mod skin_tracked;

use simwarden::Verdict;
use simwarden::evidence::Change;
use simwarden::prelude::*;
use simwarden::record::Baseline;
use simwarden::report::Report;
use tempfile::TempDir;

use charts::Chart;
use skin::Plate;

/// Percentages of noise, tried from the top until one is missed.
const LEVELS: [f64; 10] = [100.0, 10.0, 5.0, 2.0, 1.0, 0.5, 0.2, 0.1, 0.05, 0.02];
/// The paper's Figure 7 has these levels, with ten runs of each.
const FIGURE_LEVELS: [f64; 4] = [0.0, 1.0, 10.0, 100.0];
const FIGURE_RUNS: usize = 10;
/// The fewest runs that a test can make.
const LEAST_RUNS: usize = 12;

/// A test with its baseline, and the verdict at each level of noise tried so far.
struct Experiment {
    test: fn(f64) -> Tester<Plate>,
    folder: TempDir,
    tried: Vec<(f64, Verdict)>,
}

impl Experiment {
    fn record(test: fn(f64) -> Tester<Plate>) -> Outcome<Self> {
        let mut experiment = Self { test, folder: TempDir::new()?, tried: Vec::new() };
        experiment.tried.push((0.0, experiment.at(0.0).record()?));
        Ok(experiment)
    }

    fn at(&self, percent: f64) -> Tester<Plate> {
        (self.test)(percent / 100.0).baseline(self.folder.path().join("skin.json"))
    }

    /// Goes down the levels until one is missed.
    fn smallest_caught(&mut self, levels: &[f64]) -> Outcome<Option<f64>> {
        let mut smallest = None;
        for &level in levels {
            let verdict = self.at(level).run()?;
            print!("  {level:>4}% noise: {:?} after {} runs", verdict.signal, verdict.runs.len());
            if let Some(Change { metric, statistic, before, after, .. }) = verdict.changes.first() {
                print!("; {metric}: {statistic} {before:.3} -> {after:.3}");
            }
            println!();
            let is_caught = !verdict.passes();
            self.tried.push((level, verdict));
            if !is_caught {
                break;
            }
            smallest = Some(level);
        }
        Ok(smallest)
    }

    /// Writes the page of the smallest noise that was caught.
    fn report(&self, path: &str) -> Outcome {
        let caught = self.tried.iter().rfind(|tried| !tried.1.passes());
        let baseline = Baseline::load(self.folder.path().join("skin.json"))?;
        let mut verdict = caught.ok_or("nothing was caught")?.1.clone();
        // The baseline is temporary, so there is nothing to replay against or to update.
        verdict.advice.clear();
        Report::new(&verdict).baseline(&baseline).save(path)?;
        println!("report:  {path}");
        Ok(())
    }

    /// The paper's measure: how often in a run the distance strayed by two standard deviations.
    fn violations(&self, level: f64) -> Outcome<f64> {
        let verdict = match self.tried.iter().find(|tried| tried.0 == level) {
            Some((_, verdict)) => verdict,
            None => &self.at(level).runs(LEAST_RUNS).run()?,
        };
        let tallies = verdict.runs.iter().take(FIGURE_RUNS).flat_map(|run| &run.checks);
        Ok(tallies.map(|tally| tally.violations as f64).sum::<f64>() / FIGURE_RUNS as f64)
    }
}

fn main() -> Outcome {
    println!("Watching the distance at first differentiation, and the number of cells:");
    let mut papers = Experiment::record(skin_tracked::papers_test)?;
    let coarse = papers.smallest_caught(&LEVELS)?.filter(|&level| level <= 10.0);
    let coarse = coarse.ok_or("10% noise was missed, which the paper caught")?;
    papers.report("target/simwarden/examples/skin.html")?;

    println!("Figure 7, two-sigma violations in a run:");
    let mut bars = Vec::new();
    for level in FIGURE_LEVELS {
        let count = papers.violations(level)?;
        println!("  {level:>4}% noise: {count:.1}");
        bars.push((format!("{level}%"), count));
    }
    if let Some(path) = std::env::args_os().nth(1) {
        let largest = bars.iter().map(|bar| bar.1).fold(0.0, f64::max);
        let chart = Chart::new("skin: two-sigma violations in a run", "noise", largest);
        std::fs::write(path, chart.bars(&bars))?;
    }

    println!("Watching also how each cell's distance changes from step to step:");
    let from_one_percent = &LEVELS[LEVELS.partition_point(|&level| level > 1.0)..];
    let fine = Experiment::record(skin_tracked::closer_test)?.smallest_caught(from_one_percent)?;
    let fine = fine.ok_or("1% noise was missed, as it was in the paper")?;
    println!("Smallest noise caught: {coarse}% by the first test, {fine}% by the second.");
    Ok(())
}
