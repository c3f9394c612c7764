//! What a run has shown so far.

use std::sync::Arc;

use serde::Serialize;

use super::runner::{Observer, RunOptions, lock};
use crate::capture::{Capture, Deriver, Metric};
use crate::check::{CheckKind, Demand, Findings, Tally, Training};
use crate::record::{Blame, End, RunRecord};
use crate::sim::{Outcome, RunId, Schedule};

/// Whose code is running, so that a panic or error can be laid at its door.
#[derive(Clone, Copy)]
pub(super) enum Doing {
    Building,
    Stepping,
    Tracking(usize),
    Checking,
    Viewing,
    Describing,
    Ending,
}

/// The part of a monitor that does not depend on the model's type.
pub(super) struct RunState {
    pub options: RunOptions,
    pub findings: Findings,
    pub doing: Doing,
    captures: Vec<(Arc<str>, Capture)>,
    deriver: Deriver,
    /// The number of violations of each observation, as a metric.
    counts: Option<Capture>,
    training: Vec<Training>,
}

impl RunState {
    pub fn new(
        id: &RunId,
        options: &RunOptions,
        trackers: &mut dyn Iterator<Item = Arc<str>>,
        mut tallies: Vec<Tally>,
    ) -> Self {
        let capture = |name: Arc<str>| {
            let mut capture = Capture::with_trace(name.clone(), options.keeps_trace);
            capture.is_observed = options
                .observers
                .iter()
                .any(|observer| Metric::comes_from(&observer.metric, &name));
            if options.derives {
                capture.sample(options.steps);
            }
            capture.log = options.log.as_ref().map(|_| Vec::new());
            (name, capture)
        };
        let tally = |observer: &Observer| {
            Tally::new(observer.name.clone(), CheckKind::Observation, Demand::EveryRun)
        };
        tallies.extend(options.observers.iter().map(tally));
        let learners = if options.is_training { options.observers.len() } else { 0 };
        Self {
            findings: Findings::new(id.clone(), tallies, options.handlers.clone()),
            doing: Doing::Building,
            captures: trackers.map(capture).collect(),
            deriver: Deriver::default(),
            counts: (options.observers.len() > learners)
                .then(|| Capture::with_trace(Observer::COUNTS.into(), options.keeps_trace)),
            training: (0..learners).map(|_| Training::for_run(id.seed.unwrap_or(0))).collect(),
            options: options.clone(),
        }
    }

    #[inline]
    pub fn open(&mut self, tracker: usize) -> &mut Capture {
        self.doing = Doing::Tracking(tracker);
        let capture = &mut self.captures[tracker].1;
        capture.begin(self.findings.step);
        capture
    }

    #[inline]
    pub fn close(&mut self, tracker: usize) -> Outcome {
        let capture = &self.captures[tracker].1;
        capture.check()?;
        if capture.keeps_owners {
            self.deriver.gather(tracker, &mut self.captures[tracker].1);
            self.apply_observations(tracker, Schedule::is_due);
        }
        if self.options.log.is_some() { self.write_log(tracker) } else { Ok(()) }
    }

    /// Says that every tracker due at this step has captured.
    #[inline(always)]
    pub fn close_step(&mut self) {
        if self.deriver.is_behind() {
            self.deriver.relate();
        }
    }

    /// Applies the observations that wait for the end of the run, if the tracker has captured it.
    pub fn close_last(&mut self, tracker: usize) {
        let capture = &self.captures[tracker].1;
        if capture.is_observed && capture.is_at(self.findings.step) {
            self.apply_observations(tracker, |schedule, _| schedule.is_end());
        }
    }

    fn apply_observations(&mut self, tracker: usize, is_due: fn(&Schedule, u64) -> bool) {
        let (name, capture) = &self.captures[tracker];
        let (step, first_tally) =
            (self.findings.step, self.findings.tallies.len() - self.options.observers.len());
        for (index, observer) in self.options.observers.iter().enumerate() {
            if !Metric::comes_from(&observer.metric, name) || !is_due(&observer.schedule, step) {
                continue;
            }
            let own = capture.open_values().find(|(name, ..)| **name == observer.metric);
            let (_, values, agents) = own.unwrap_or((name, &[], &[]));
            let Some(counts) = &mut self.counts else {
                self.training[index].add(values);
                continue;
            };
            (self.doing, self.findings.current) = (Doing::Checking, first_tally + index);
            let before = self.findings.tallies[first_tally + index].violations;
            observer.observation.check(values, agents, &mut self.findings);
            let tally = &mut self.findings.tallies[first_tally + index];
            tally.checked += u64::from(!values.is_empty());
            if !counts.is_at(step) {
                counts.begin(step);
            }
            counts.count(&observer.name, tally.violations - before);
        }
    }

    #[inline(never)]
    fn write_log(&mut self, tracker: usize) -> Outcome {
        #[derive(Serialize)]
        struct Line<'a> {
            #[serde(flatten)]
            run: &'a RunId,
            step: u64,
            tracker: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            agent: Option<u64>,
            value: serde_json::Value,
        }
        let (name, capture) = &mut self.captures[tracker];
        let (Some(file), Some(infolets)) = (&self.options.log, &mut capture.log) else {
            return Ok(());
        };
        let (mut file, run, step) = (lock(file), &self.findings.run, self.findings.step);
        infolets.drain(..).try_for_each(|(agent, value)| {
            file.write(&Line { run, step, tracker: name, agent, value })
        })
    }

    /// Whose code was running.
    pub fn culprit(&self) -> String {
        match self.doing {
            _ if self.findings.is_in_handler => "a handler".to_owned(),
            Doing::Building => "building the model".to_owned(),
            Doing::Stepping => "the model".to_owned(),
            Doing::Tracking(index) => format!("tracker `{}`", self.captures[index].0),
            Doing::Checking => {
                format!("check `{}`", self.findings.tallies[self.findings.current].check)
            }
            Doing::Viewing => "the viewer".to_owned(),
            Doing::Ending => "the condition of `until`".to_owned(),
            Doing::Describing => "the snapshot".to_owned(),
        }
    }

    pub fn into_record(self, end: End) -> RunRecord {
        let Self { options, findings, captures, mut deriver, counts, training, .. } = self;
        let mut metrics = Vec::with_capacity(captures.len());
        for (tracker, (name, mut capture)) in captures.into_iter().enumerate() {
            capture.finish_into(&mut metrics, options.by_window);
            deriver.gather(tracker, &mut capture);
            if let Some(inventory) = capture.inventory {
                // The fullest is kept, so that it does not matter which run ends last.
                let kept = &mut lock(&options.gleanings).inventory;
                *kept = kept
                    .take()
                    .into_iter()
                    .chain([inventory])
                    .max_by_key(|own| (own.len(), own.clone()));
            }
            if let Some(hint) = capture.hint {
                lock(&options.gleanings).hints.insert(name, hint);
            }
        }
        if let Some(mut counts) = counts {
            let first = metrics.len();
            counts.finish_into(&mut metrics, options.by_window);
            metrics[first..].iter_mut().for_each(Metric::keep_count_alone);
        }
        let derived = if options.derives { deriver.finish(metrics.iter()) } else { Vec::new() };
        if options.is_training {
            lock(&options.gleanings).captured.insert(findings.run.seed, training);
        }
        let is_of_handler = findings.is_in_handler
            || (matches!(findings.halt, Some(Err(_))) && !matches!(end, End::Failed(_)));
        let blame = if is_of_handler { Blame::Handler } else { Blame::Model };
        let end = match findings.halt {
            _ if matches!(end, End::Failed(_)) => end,
            Some(Ok(())) => End::Stopped,
            Some(Err(cause)) => End::Failed(cause.into()),
            None => end,
        };
        RunRecord {
            id: findings.run,
            steps: findings.step,
            end,
            blame,
            metrics,
            derived,
            checks: findings.tallies,
            time_scale: None,
        }
    }
}
