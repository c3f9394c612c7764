//! Which approved run each new run is compared with.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use crate::record::{Baseline, RunRecord};
use crate::verdict::Note;

/// Two sets of runs to compare. If `is_paired`, they have the same length and match by position.
#[derive(Clone)]
pub(crate) struct Pairing<'a> {
    pub before: Vec<&'a RunRecord>,
    pub after: Vec<&'a RunRecord>,
    pub is_paired: bool,
}

impl<'a> Pairing<'a> {
    /// Pairs twins. Where seeds do not match, runs at one parameter point form two samples, and
    /// runs at several are paired within each point, so that like is compared with like.
    pub fn new(approved: &'a [RunRecord], new: &'a [RunRecord]) -> Self {
        let whole = |run: &&RunRecord| run.is_whole();
        let mut before: Vec<_> = approved.iter().filter(whole).collect();
        let mut after: Vec<_> = new.iter().filter(whole).collect();
        let smaller = before.len().min(after.len());
        let point = before.first().map(|run| &run.id.params);
        let is_one_point = before.iter().chain(&after).all(|run| Some(&run.id.params) == point);
        let unpaired = is_one_point.then(|| Self::unpaired(before.clone(), after.clone()));

        let mut pairs = Self { before: Vec::new(), after: Vec::new(), is_paired: true };
        pairs.match_by(&mut before, &mut after, |run| run.id.twin_key());
        if let Some(unpaired) = unpaired.filter(|_| 2 * pairs.after.len() < smaller) {
            return unpaired;
        }
        pairs.match_by(&mut before, &mut after, |run| Some(&run.id.params));
        pairs
    }

    /// The same, against a baseline. A run that was approved on its own is its own twin.
    pub fn with(baseline: &'a Baseline, new: &'a [RunRecord]) -> Self {
        let mut pairing = Self::new(&baseline.runs, new);
        for reviewed in baseline.reviewed.iter().filter(|_| pairing.is_paired) {
            let is_it =
                |run: &&RunRecord| run.id == reviewed.id && run.has_same_summaries(reviewed);
            if let Some(place) = pairing.after.iter().position(is_it) {
                pairing.before[place] = reviewed;
            }
        }
        pairing
    }

    /// Runs that are twins by position.
    pub fn of_twins(
        before: impl IntoIterator<Item = &'a RunRecord>,
        after: impl IntoIterator<Item = &'a RunRecord>,
    ) -> Self {
        Self { before: Vec::from_iter(before), after: Vec::from_iter(after), is_paired: true }
    }

    pub fn unpaired(before: Vec<&'a RunRecord>, after: Vec<&'a RunRecord>) -> Self {
        Self { before, after, is_paired: false }
    }

    /// Moves the runs whose keys match out of the two lists, and into pairs.
    fn match_by<K: Hash + Eq>(
        &mut self,
        before: &mut Vec<&'a RunRecord>,
        after: &mut Vec<&'a RunRecord>,
        key: impl Fn(&'a RunRecord) -> Option<K>,
    ) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (place, run) in before.iter().enumerate() {
            if let Some(key) = key(run) {
                waiting.entry(key).or_default().push_back(place);
            }
        }
        let mut is_taken = vec![false; before.len()];
        after.retain(|&run| {
            let twin = key(run).and_then(|key| waiting.get_mut(&key)?.pop_front());
            if let Some(place) = twin {
                is_taken[place] = true;
                self.before.push(before[place]);
                self.after.push(run);
            }
            twin.is_none()
        });
        let mut is_taken = is_taken.into_iter();
        before.retain(|_| is_taken.next() == Some(false));
    }

    /// The new runs that differ from their twins, if most do not. They are then where a fault lies.
    pub fn few_that_differ(&self) -> Vec<&'a RunRecord> {
        let differing = self.differing().after;
        if 2 * differing.len() < self.after.len() { differing } else { Vec::new() }
    }

    /// Says how this pairing of `new` runs falls short of a twin for each.
    pub(super) fn notes(&self, baseline: &Baseline, new: &[RunRecord]) -> Vec<Note> {
        let (twins, compared) = (self.twins(), self.after.len());
        let has_seeds = baseline.runs.iter().any(|run| run.id.seed.is_some());
        let is_twin = |run: &RunRecord| {
            baseline.runs.iter().any(|own| own.id.twin_key() == run.id.twin_key())
        };
        let example = baseline.runs.first().filter(|_| has_seeds && twins == 0 && compared > 0);
        let example = example.filter(|_| !new.iter().take(100).any(is_twin));
        let uncompared = new.iter().filter(|run| run.is_whole()).count() - compared;
        [
            example.map(|run| Note::NoTwins(run.id.clone())),
            (0 < twins && twins < compared).then_some(Note::PairedByPoint(compared - twins)),
            (uncompared > 0).then_some(Note::WithoutTwin(uncompared)),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// Whether some pairs are twins, whose runs may be related in any way.
    pub(super) fn shares_seeds(&self) -> bool {
        self.twins() > 0
    }

    /// How many pairs share a seed.
    pub(super) fn twins(&self) -> usize {
        let pairs = self.before.iter().zip(&self.after).filter(|_| self.is_paired);
        pairs
            .filter(|(before, after)| before.id.seed.is_some() && before.id.seed == after.id.seed)
            .count()
    }

    pub(super) fn is_sweep(&self) -> bool {
        self.after.windows(2).any(|two| two[0].id.params != two[1].id.params)
    }

    /// Whether there are pairs, and the runs of each are identical.
    pub fn is_identical(&self) -> bool {
        !self.after.is_empty() && self.differing().after.is_empty() && self.has_same_values(false)
    }

    /// Whether the runs of each pair [have the same digests](RunRecord::has_same_values).
    pub(super) fn has_same_values(&self, may_be_single: bool) -> bool {
        let mut pairs = self.before.iter().zip(&self.after).filter(|_| self.is_paired);
        pairs.all(|(before, after)| after.has_same_values(before, may_be_single))
    }

    /// The same without the pairs whose runs are alike, which carry no evidence.
    pub(super) fn differing(&self) -> Self {
        if !self.is_paired {
            return self.clone();
        }
        let pairs = self.before.iter().zip(&self.after);
        let is_alike = |a: &RunRecord, b| a.has_same_summaries(b) && a.has_same_derived(b);
        let (before, after) = pairs.filter(|(before, after)| !is_alike(after, before)).unzip();
        Self { before, after, is_paired: true }
    }
}
