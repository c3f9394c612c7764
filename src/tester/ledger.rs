//! What a run has shown so far.

use std::sync::Arc;

use serde::Serialize;

use super::runner::{Bound, Order, lock};
use crate::capture::{Capture, Metric};
use crate::check::{CheckKind, Demand, Findings, Tally, Training};
use crate::record::{End, RunRecord};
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
pub(super) struct Ledger {
    pub order: Order,
    pub findings: Findings,
    pub doing: Doing,
    captures: Vec<(Arc<str>, Capture)>,
    /// The number of violations of each observation, as a metric.
    counts: Option<Capture>,
    training: Vec<Training>,
}

impl Ledger {
    pub fn new(
        id: &RunId,
        order: &Order,
        trackers: &mut dyn Iterator<Item = Arc<str>>,
        mut tallies: Vec<Tally>,
    ) -> Self {
        let capture = |name: Arc<str>| {
            let mut capture = Capture::with_trace(name.clone(), order.keeps_trace);
            capture.keeps_owners =
                order.bounds.iter().any(|bound| Metric::comes_from(&bound.metric, &name));
            capture.log = order.log.as_ref().map(|_| Vec::new());
            (name, capture)
        };
        let tally = |bound: &Bound| {
            Tally::new(bound.name.clone(), CheckKind::Observation, Demand::EveryRun)
        };
        tallies.extend(order.bounds.iter().map(tally));
        let learners = if order.is_training { order.bounds.len() } else { 0 };
        Self {
            findings: Findings::new(id.clone(), tallies, order.handlers.clone()),
            doing: Doing::Building,
            captures: trackers.map(capture).collect(),
            counts: (order.bounds.len() > learners)
                .then(|| Capture::with_trace(Bound::COUNTS.into(), order.keeps_trace)),
            training: (0..learners).map(|_| Training::for_run(id.seed.unwrap_or(0))).collect(),
            order: order.clone(),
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
            self.apply_observations(tracker, Schedule::is_due);
        }
        if self.order.log.is_some() { self.write_log(tracker) } else { Ok(()) }
    }

    /// Applies the observations that wait for the end of the run, if the tracker has captured it.
    pub fn close_last(&mut self, tracker: usize) {
        let capture = &self.captures[tracker].1;
        if capture.keeps_owners && capture.is_at(self.findings.step) {
            self.apply_observations(tracker, |schedule, _| schedule.is_end());
        }
    }

    fn apply_observations(&mut self, tracker: usize, is_due: fn(&Schedule, u64) -> bool) {
        let (name, capture) = &self.captures[tracker];
        let (step, first_tally) =
            (self.findings.step, self.findings.tallies.len() - self.order.bounds.len());
        for (index, bound) in self.order.bounds.iter().enumerate() {
            if !Metric::comes_from(&bound.metric, name) || !is_due(&bound.schedule, step) {
                continue;
            }
            let own = capture.open_values().find(|(name, ..)| **name == bound.metric);
            let (_, values, agents) = own.unwrap_or((name, &[], &[]));
            let Some(counts) = &mut self.counts else {
                self.training[index].add(values);
                continue;
            };
            (self.doing, self.findings.current) = (Doing::Checking, first_tally + index);
            let before = self.findings.tallies[first_tally + index].violations;
            bound.observation.check(values, agents, &mut self.findings);
            let tally = &mut self.findings.tallies[first_tally + index];
            tally.checked += u64::from(!values.is_empty());
            if !counts.is_at(step) {
                counts.begin(step);
            }
            counts.count(&bound.name, tally.violations - before);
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
        let (Some(file), Some(infolets)) = (&self.order.log, &mut capture.log) else {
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
        let Self { order, findings, captures, counts, training, .. } = self;
        let mut metrics = Vec::with_capacity(captures.len());
        for (name, mut capture) in captures {
            capture.finish_into(&mut metrics, order.by_window);
            if let Some(hint) = capture.hint {
                lock(&order.gleanings).hints.insert(name, hint);
            }
        }
        if let Some(mut counts) = counts {
            let first = metrics.len();
            counts.finish_into(&mut metrics, order.by_window);
            metrics[first..].iter_mut().for_each(Metric::keep_count_alone);
        }
        if order.is_training {
            lock(&order.gleanings).captured.insert(findings.run.seed, training);
        }
        let end = match findings.halt {
            _ if matches!(end, End::Failed(_)) => end,
            Some(Ok(())) => End::Stopped,
            Some(Err(cause)) => End::Failed(cause.into()),
            None => end,
        };
        RunRecord { id: findings.run, steps: findings.step, end, metrics, checks: findings.tallies }
    }
}
