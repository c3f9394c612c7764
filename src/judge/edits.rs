//! Edits to a test since its baseline was recorded, and which metrics they leave comparable.

use std::collections::{BTreeMap, BTreeSet};

use super::pairing::Pairing;
use super::settings::Judge;
use crate::capture::{Metric, Statistic, Window, sources_of};
use crate::record::{Baseline, RunRecord, Setup, SetupChange};
use crate::verdict::{AccountEntry, Standing};

#[derive(Default)]
pub(crate) struct Edits {
    pub entries: Vec<AccountEntry>,
    /// Whether each tracker, field or column was edited. A metric follows the longest that it is of.
    units: BTreeMap<String, bool>,
    /// The lesser number of steps, if the two sides were set to different ones.
    pub shared_steps: Option<u64>,
}

impl Edits {
    /// Whether a metric means the same on both sides.
    pub fn is_shared(&self, metric: &str, is_derived: bool) -> bool {
        let is_edited = |name: &str| self.unit_of(name).is_some_and(|unit| self.units[unit]);
        match is_derived {
            true => !sources_of(metric).into_iter().any(is_edited),
            false => !is_edited(metric),
        }
    }

    fn unit_of<'a>(&self, metric: &'a str) -> Option<&'a str> {
        Metric::lineage(metric).find(|&name| self.units.contains_key(name))
    }

    fn enter_setting(&mut self, change: SetupChange) {
        let (name, unit) = match change.what.split_once(' ') {
            Some(("tracker", name)) => (name, Some(name.to_owned())),
            Some(("observation", name)) => (name, Some(Setup::violations_of(name))),
            _ => (&*change.what, None),
        };
        self.entries.push(match (&unit, &change.before, &change.after) {
            (Some(_), None, _) => AccountEntry::new(name, Standing::New),
            (Some(_), _, None) => AccountEntry::new(name, Standing::Gone),
            (Some(_), ..) => AccountEntry::setting(name, format!("{change}, and was not compared")),
            (None, ..) => AccountEntry::setting(name, &change),
        });
        self.units.extend(unit.map(|unit| (unit, true)));
    }

    /// A run with the metrics of one tracker or column alone, and that name taken off them.
    fn nameless(&self, run: &RunRecord, unit: &str) -> RunRecord {
        let own = run.metrics.iter().filter(|metric| self.unit_of(&metric.name) == Some(unit));
        let rename = |own: &Metric| Metric { name: own.name[unit.len()..].into(), ..own.clone() };
        RunRecord::new(run.id.clone(), run.steps, own.map(rename).collect())
    }

    /// Joins what is gone with what is new, where every twin has the same values under both names.
    fn find_renames(&mut self, twins: &Pairing) {
        let named = |standing| {
            let all = self.entries.iter().filter(|entry| entry.standing == standing);
            Vec::from_iter(all.map(|entry| entry.name.clone()))
        };
        let (mut gone, new) = (named(Standing::Gone), named(Standing::New));
        for now in new.iter().filter(|_| twins.is_paired) {
            let is_it = |then: &String| {
                let (mut pairs, mut has_values) = (twins.before.iter().zip(&twins.after), false);
                pairs.all(|(before, after)| {
                    let before = self.nameless(before, then);
                    has_values |= !before.metrics.is_empty();
                    before.is_same_as(&self.nameless(after, now))
                }) && has_values
            };
            let Some(place) = gone.iter().position(is_it) else { continue };
            let then = gone.remove(place);
            self.entries.retain(|own| {
                ![(&then, Standing::Gone), (now, Standing::New)]
                    .contains(&(&own.name, own.standing))
            });
            self.entries.push(AccountEntry {
                detail: Some(format!("`{then}` is renamed `{now}`, with the same values")),
                approved_by: vec![now.clone(), then],
                ..AccountEntry::new(now, Standing::Renamed)
            });
        }
    }
}

impl Judge {
    /// How the test that made these runs differs from the baseline's. Runs that come with no `setup`
    /// show it by their metrics and lengths alone.
    pub(crate) fn edits(&self, old: &Baseline, setup: Option<&Setup>, new: &[RunRecord]) -> Edits {
        let mut edits = Edits::default();
        let trackers = setup.map(|own| &own.trackers).filter(|own| !own.is_empty());
        edits.units.extend(trackers.into_iter().flatten().map(|(name, _)| (name.clone(), false)));
        let mut changes = setup.map_or(Vec::new(), |setup| old.setup.changes_to(setup));
        // An observation may need no name of its own, once its tracker's is offered.
        changes.sort_by_key(|change| change.what.starts_with("observation "));
        changes.into_iter().for_each(|change| edits.enter_setting(change));
        let sides = [&old.runs[..], new];
        match trackers.and(setup).and_then(|own| own.steps).zip(old.setup.steps) {
            Some((now, then)) => edits.shared_steps = (now != then).then_some(now.min(then)),
            None => {
                let lengths = sides.map(|runs| common(runs.iter().map(|run| Some(run.steps))));
                if let ([Some(then), Some(now)], true) = (lengths, self.reads_columns)
                    && then != now
                {
                    edits.enter_setting(SetupChange::new("steps".to_owned(), then, now));
                    edits.shared_steps = Some(then.min(now));
                }
            }
        }

        let mut holders: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
        for (side, runs) in sides.into_iter().enumerate() {
            for source in runs.iter().flat_map(|run| RunRecord::sources(std::slice::from_ref(run)))
            {
                holders.entry(source).or_default()[side] += 1;
            }
        }
        holders.retain(|source, _| edits.is_shared(source, false));
        // A tracker that falls silent altogether shows a change of behaviour, as when all agents die.
        let on_both = holders.iter().filter(|(_, counts)| !counts.contains(&0));
        let yielding = BTreeSet::from_iter(on_both.filter_map(|(own, _)| edits.unit_of(own)));
        let may_be_edit = |source| {
            trackers.is_none() || edits.unit_of(source).is_some_and(|own| yielding.contains(own))
        };
        // Events may come and go by chance, and the columns of files may not.
        let is_steady =
            |count: usize, side: usize| self.reads_columns || count == sides[side].len();
        let entry = |(&source, counts): (&&'_ str, &[usize; 2])| match *counts {
            [0, count] if is_steady(count, 1) => Some(AccountEntry::new(source, Standing::New)),
            [count, 0] if is_steady(count, 0) => Some(AccountEntry::new(source, Standing::Gone)),
            _ if self.reads_columns => resampling(source, sides),
            _ => None,
        };
        let found = holders.iter().map(|own| (*own.0, entry(own).filter(|_| may_be_edit(own.0))));
        for (source, entry) in Vec::from_iter(found) {
            edits.units.insert(source.to_owned(), entry.is_some());
            edits.entries.extend(entry);
        }
        if edits.entries.iter().any(|entry| entry.standing == Standing::Gone) {
            edits.find_renames(&Pairing::new(&old.runs, new));
        }
        edits
    }
}

/// The one value that all have.
fn common(mut values: impl Iterator<Item = Option<u64>>) -> Option<u64> {
    let first = values.next()??;
    values.all(|value| value == Some(first)).then_some(first)
}

/// The entry for a column whose rows come at one interval on one side, and at another on the other.
fn resampling(column: &str, sides: [&[RunRecord]; 2]) -> Option<AccountEntry> {
    let interval = |run: &RunRecord| {
        let metric = run.metrics.iter().find(|own| own.source() == column && own.count > 0)?;
        let per_step = metric.summary(Window::WHOLE).get(Statistic::Count)?;
        let gaps = ((metric.count as f64 / per_step).round() as u64).checked_sub(1)?;
        let interval = run.steps.checked_div(gaps)?;
        (run.steps - interval * gaps <= interval).then_some(interval)
    };
    let [then, now] = sides.map(|runs| common(runs.iter().map(interval)));
    let (then, now) = then.zip(now).filter(|(then, now)| then != now)?;
    let change = SetupChange::new(format!("steps between rows of {column}"), then, now);
    Some(AccountEntry::setting(column, format!("{change}, so it was not compared")))
}
