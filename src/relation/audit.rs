//! The seed audit: does a seed decide a run, and does nothing else?

use std::path::Path;
use std::sync::Arc;

use super::child::{self, make_here};
use super::trial::{Finding, Halt, Trial};
use crate::Error;
use crate::capture::Window;
use crate::error::require;
use crate::judge::{Judge, Pairing};
use crate::record::RunRecord;
use crate::run::Label;
use crate::sim::{RunId, Schedule};
use crate::tester::Tester;
use crate::verdict::{Reason, Signal};
use crate::workflow::Plan;

/// So many runs are enough to see whether watching disturbs a model.
const SEEDS: usize = 4;
/// How often a pair of runs is made again, to find the step at which they part.
const TRIES: usize = 6;

/// Where a run is made.
#[derive(Clone, Copy, PartialEq)]
enum Venue {
    ThisThread,
    AnotherThread,
    AnotherProcess,
}

impl<S: 'static> Tester<S> {
    /// Audits the use of seeds. The same seed must give the same run twice over, on another thread
    /// and in another process; different seeds must give different runs; and tracking must not
    /// disturb the model. Like a relation, it needs no baseline.
    ///
    /// For the other process, the test program is run again with just this test.
    pub fn audit(self) -> Self {
        self.claim("seed audit".to_owned(), false, |tester, trial, _| {
            let ordinal = child::next_ordinal();
            let mut unviewed = tester.clone();
            unviewed.probes.viewer = None;
            require_trackers(&unviewed)?;
            let audit = Audit { plan: trial.arm(&unviewed, "the model")?.own, ordinal };
            child::serve(&audit.plan, ordinal)?;
            // Hash order may break a tie in only a few runs, so every one is repeated.
            let ids = trial.plan.design.ids(0..trial.stages()[0].max(SEEDS));
            let mut findings = vec![audit.repeats(&ids)?];
            if findings[0].signal != Signal::Red {
                findings.push(undisturbed(&unviewed, trial)?);
            }
            if !trial.judge().is_exact && trial.plan.design.points.len() == 1 {
                findings.push(varied(trial.base(tester)?.first(trial.stages()[0].max(SEEDS))?));
            }
            Ok(Finding::worst(findings))
        })
    }
}

fn require_trackers<S>(tester: &Tester<S>) -> Result<(), Error> {
    require!(
        !tester.probes.trackers.is_empty(),
        "runs are compared by their metrics, so the test needs a tracker"
    );
    Ok(())
}

struct Audit {
    pub plan: Plan,
    /// Which of this test function's audits it is.
    pub ordinal: usize,
}

impl Audit {
    /// Makes runs of so many steps, with their infolets written to `log` if it is given.
    pub fn make(
        &self,
        place: Venue,
        ids: &[RunId],
        steps: u64,
        log: Option<&Path>,
    ) -> Result<Vec<RunRecord>, Error> {
        if place == Venue::AnotherProcess {
            return child::ask(&self.plan, self.ordinal, ids, steps, log);
        }
        make_here(&self.plan, place == Venue::ThisThread, ids, steps, log)
    }

    fn repeats(&self, ids: &[RunId]) -> Result<Finding, Error> {
        let steps = self.plan.maker.options.steps;
        let first = self.make(Venue::ThisThread, ids, steps, None)?;
        let mut done = Vec::new();
        for (place, phrase) in [
            (Venue::ThisThread, "a second time"),
            (Venue::AnotherThread, "on another thread"),
            (Venue::AnotherProcess, "in another process"),
        ] {
            if place == Venue::AnotherProcess && !child::is_possible(&self.plan) {
                continue;
            }
            let again = self.make(place, ids, steps, None)?;
            if let Some((run, window)) =
                first.iter().zip(&again).find_map(|(run, again)| Some((run, parting(run, again)?)))
            {
                // Two more runs of a flaky model may agree that far by chance.
                let mut tries = (0..TRIES).map(|_| self.first_difference(place, &run.id, window.0));
                let detail = tries.find_map(Result::transpose).transpose()?;
                let detail = detail.unwrap_or_else(|| {
                    format!("{} differs in {}", window.1, window.0.describe(steps))
                });
                return Ok(Finding::new(
                    Signal::Red,
                    ids.len(),
                    format!("{} gave another run {phrase}: {detail}", run.id),
                ));
            }
            done.push(phrase);
        }
        Ok(Finding::new(
            Signal::Green,
            ids.len(),
            format!("a seed gives the same run {}", done.join(", ")),
        ))
    }

    /// Makes the run twice more with every infolet written down, and finds the first that differs.
    fn first_difference(
        &self,
        place: Venue,
        id: &RunId,
        window: Window,
    ) -> Result<Option<String>, Error> {
        let folder = tempfile::tempdir()
            .map_err(|error| Error::Setup(format!("no temporary folder: {error}")))?;
        let steps = self.plan.maker.options.steps.min(*window.steps().end());
        let mut logs = Vec::new();
        for (place, name) in [(Venue::ThisThread, "first"), (place, "second")] {
            let path = folder.path().join(name);
            self.make(place, std::slice::from_ref(id), steps, Some(&path))?;
            let file = std::fs::File::open(&path).map_err(|error| Error::file(&path, error))?;
            logs.push(std::io::BufRead::lines(std::io::BufReader::new(file)).map_while(Result::ok));
        }
        let differing = logs.remove(0).zip(logs.remove(0)).find(|(first, second)| first != second);
        let parse =
            |line: &str| serde_json::from_str::<serde_json::Value>(line).unwrap_or_default();
        Ok(differing.map(|(first, second)| {
            let (first, second) = (parse(&first), parse(&second));
            let tracker = first["tracker"].as_str().unwrap_or("a tracker");
            format!(
                "{tracker} first differs at step {}, {} against {}",
                first["step"], first["value"], second["value"]
            )
        }))
    }
}

/// The first window in which two runs differ, and a metric that does.
fn parting(run: &RunRecord, again: &RunRecord) -> Option<(Window, Arc<str>)> {
    let comparison = Judge::new().look_exactly(&Pairing::of_twins([run], [again]));
    let metric =
        comparison.changes.first().filter(|_| comparison.reason == Reason::Changed)?.metric.clone();
    Some((comparison.first_seen.unwrap_or(Window::WHOLE), metric))
}

/// Compares the last state of runs that were watched throughout with that of runs left alone.
fn undisturbed<S: 'static>(tester: &Tester<S>, trial: &Trial) -> Result<Finding, Halt> {
    let at_end = |(label, tracker): &(Label, _)| {
        (
            Label {
                name: format!("the last {}", label.name).into(),
                schedule: Schedule::end(),
                demand: None,
            },
            Arc::clone(tracker),
        )
    };
    let last: Vec<_> = tester.probes.trackers.iter().map(at_end).collect();
    let (mut watched, mut alone) = (tester.clone(), tester.clone());
    watched.probes.trackers.splice(0..0, last.clone());
    (alone.probes.trackers, alone.probes.facts) = (last, Vec::new());
    let (mut watched, mut alone) =
        (trial.arm(&watched, "the model")?, trial.arm(&alone, "the unwatched model")?);
    for (watched, alone) in watched.first(SEEDS)?.iter().zip(alone.first(SEEDS)?) {
        let mut watched = watched.clone();
        watched.metrics.retain(|metric| metric.name.starts_with("the last "));
        if let Some((_, metric)) = parting(&watched, alone) {
            let evidence = format!(
                "observing disturbs the model: with {}, {metric} depends on whether earlier steps were watched",
                alone.id
            );
            return Ok(Finding::new(Signal::Red, SEEDS, evidence));
        }
    }
    Ok(Finding::new(Signal::Green, SEEDS, "observing does not disturb the model".to_owned()))
}

fn varied(runs: &[RunRecord]) -> Finding {
    let runs = &runs[..runs.len().min(200)];
    let mut groups: Vec<(&RunRecord, usize)> = Vec::new();
    for run in runs {
        match groups.iter_mut().find(|(known, _)| known.is_same_as(run)) {
            Some((_, copies)) => *copies += 1,
            None => groups.push((run, 1)),
        }
    }
    // A model with few outcomes repeats itself too, so anything short of one run is only a hint.
    let signal = match groups.len() {
        1 => Signal::Red,
        count if count >= 3 && groups.iter().all(|&(_, copies)| copies > 1) => Signal::Amber,
        _ => Signal::Green,
    };
    let evidence = match groups.len() {
        1 => format!("{} seeds all gave one and the same run", runs.len()),
        count => format!("{} seeds gave {count} different runs", runs.len()),
    };
    Finding::new(signal, runs.len(), evidence)
}
