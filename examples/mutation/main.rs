//! The mutation study: how many rule-made faults simwarden and three published rules catch.
//!
//! `cargo run --release --example mutation`. See `docs/mutation.md` for the method and options.

#[path = "../charts/mod.rs"]
mod charts;
mod equivalent;
mod everything;
mod feeds;

#[path = "../models/flockers.rs"]
mod flockers;
#[path = "../models/flockers_tracked.rs"]
mod flockers_tracked;
mod forge;
mod mutants;
mod peers;
#[path = "../models/predator_prey.rs"]
mod predator_prey;
#[path = "../models/predator_prey_tracked.rs"]
mod predator_prey_tracked;
mod report;
mod scores;
mod trial;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::de::DeserializeOwned;
use simwarden::{Outcome, Signal, Simulation, Tester};

use mutants::Mutant;
use report::Report;
use scores::{ENSEMBLE, Reference};
use trial::{Bench, Maker};

const USAGE: &str =
    "usage: mutation [--sample] [--cached] [--everything] [--seeds NUMBER] [--figures FOLDER]";
/// A sample takes one mutant in this many.
const SAMPLE_STEP: usize = 8;
/// The healthy runs come from another set of seeds, this far from the trials'.
const HEALTHY_SEEDS: u64 = 1 << 32;

#[derive(Default)]
struct Study {
    is_sample: bool,
    /// Judges the runs of the last study again, and makes none.
    is_cached: bool,
    /// Holds `everything()` against the hand-picked trackers, and does nothing else.
    is_of_everything: bool,
    seeds: u64,
    figures: PathBuf,
    target: PathBuf,
}

fn main() -> Outcome {
    let study = Study::from_arguments()?;
    fs::create_dir_all(&study.figures)?;
    let mut shortfalls =
        study.of("flockers", [flockers_tracked::tester, flockers_tracked::whole])?;
    shortfalls.extend(
        study.of("predator_prey", [predator_prey_tracked::tester, predator_prey_tracked::whole])?,
    );
    println!("\nThe figures are in {}", study.figures.display());
    if shortfalls.is_empty() {
        Ok(())
    } else {
        Err(format!("not shown: {}", shortfalls.join("; ")).into())
    }
}

impl Study {
    fn from_arguments() -> Outcome<Self> {
        let program = std::env::current_exe()?;
        let target = program.ancestors().nth(3).ok_or("run this through cargo")?.to_owned();
        let mut study = Self { figures: target.join("mutation"), target, ..Self::default() };
        let mut arguments = std::env::args().skip(1);
        while let Some(flag) = arguments.next() {
            match flag.as_str() {
                "--sample" => study.is_sample = true,
                "--cached" => study.is_cached = true,
                "--everything" => study.is_of_everything = true,
                "--seeds" => {
                    study.seeds = arguments.next().and_then(|n| n.parse().ok()).ok_or(USAGE)?
                }
                "--figures" => study.figures = arguments.next().ok_or(USAGE)?.into(),
                _ => return Err(USAGE.into()),
            }
        }
        if ["SIMWARDEN_UPDATE", "SIMWARDEN_SEED"]
            .iter()
            .any(|name| std::env::var_os(name).is_some())
        {
            return Err("unset SIMWARDEN_UPDATE and SIMWARDEN_SEED: mutants must be judged".into());
        }
        Ok(study)
    }

    /// Studies one model, and returns the claims that did not hold.
    fn of<S: Simulation + 'static>(
        &self,
        model: &str,
        makers: [Maker<S>; 2],
    ) -> Outcome<Vec<String>> {
        let size = if self.is_sample { "sample" } else { "all" };
        let folder = self.target.join(format!("mutation/{model}-{size}-{}", self.seeds));
        if self.is_of_everything {
            let bench = Bench { folder: &folder.with_extension("everything"), seeds: self.seeds };
            if !self.is_cached {
                everything::approve(makers, bench)?;
                self.try_mutants(model, bench)?;
            }
            return everything::report(model, bench);
        }
        if !self.is_cached {
            self.make_runs(model, makers[0], Bench { folder: &folder, seeds: self.seeds })?;
        }
        let original = load(&folder, "original")?;
        let reference = Reference::new(&original, load(&folder, "healthy")?)?;
        let score = |mutant: Mutant| -> Outcome<_> {
            let scores = reference.score(&load(&folder, &mutant.name)?)?;
            Ok((mutant, scores))
        };
        let mutants: Vec<Mutant> = load(&folder, "mutants")?;
        let report = Report {
            model,
            original: reference.score(&original)?,
            mutants: mutants.into_iter().map(score).collect::<Outcome<_>>()?,
            healthy_flagged: reference.healthy_flagged,
        };
        report.print();
        report.draw(&self.figures)?;
        Ok(report.shortfalls(self.is_sample))
    }

    fn make_runs<S: Simulation + 'static>(
        &self,
        model: &str,
        make: Maker<S>,
        bench: Bench,
    ) -> Outcome {
        if bench.folder.exists() {
            fs::remove_dir_all(bench.folder)?;
        }
        let test = bench.test(make, model);
        record(&test)?;
        record(&bench.observed(&test)?)?;
        bench.try_out(make, "original")?;
        let count = ENSEMBLE + if self.is_sample { 200 } else { 2000 };
        let healthy = trial::records(&test.seed_set(self.seeds ^ HEALTHY_SEEDS).runs(count))?;
        trial::store(bench.folder, "healthy", &healthy)?;
        self.try_mutants(model, bench)
    }

    fn try_mutants(&self, model: &str, bench: Bench) -> Outcome {
        let all = mutants::of(model, &forge::source(model)?)?.into_iter();
        let mut mutants: Vec<_> =
            all.step_by(if self.is_sample { SAMPLE_STEP } else { 1 }).collect();
        let made = mutants.len();
        eprintln!("{model}: building {made} mutants");
        let program = forge::build(model, &mut mutants, &self.target, self.is_of_everything)?;
        eprintln!("{model}: {} do not compile; running the rest", made - mutants.len());
        // Each has a process of its own, so that a run that hangs is left behind with it.
        for Mutant { name, .. } in &mutants {
            let mut command = Command::new(&program);
            command.env("SIMWARDEN_REPORT", "0");
            let output =
                command.arg(name).arg(bench.folder).arg(self.seeds.to_string()).output()?;
            if !output.status.success() {
                return Err(format!("{name}: {}", String::from_utf8_lossy(&output.stderr)).into());
            }
        }
        trial::store(bench.folder, "mutants", &mutants)
    }
}

fn record<S: Simulation + 'static>(test: &Tester<S>) -> Outcome {
    let verdict = test.record()?;
    if verdict.signal == Signal::Green { Ok(()) } else { Err(verdict.to_string().into()) }
}

fn load<T: DeserializeOwned>(folder: &Path, name: &str) -> Outcome<T> {
    let path = folder.join(format!("{name}.json"));
    let bytes = fs::read(&path)
        .map_err(|error| format!("{}: {error}; run without --cached", path.display()))?;
    Ok(serde_json::from_slice(&bytes)?)
}
