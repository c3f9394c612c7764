//! Gathering what the trackers of a run have sampled, and making derived metrics of it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::attribute::Attribute;
use super::kind::{list_of, sources_of};
use super::over_time;
use super::pair::{AttributePair, capped_pairs, levels};
use super::scores::DerivedList;
use crate::capture::course::StepCourse;
use crate::capture::sample::{AgentColumn, CourseKind, Samples};
use crate::capture::sink::Capture;
use crate::capture::summary::{Metric, Statistic};
use crate::capture::window::Window;

/// Makes the derived metrics of one run, from captures that were told to [`Capture::sample`].
#[derive(Default)]
pub(crate) struct Deriver {
    /// Each with its tracker's place.
    waiting: Vec<(usize, AgentColumn)>,
    courses: Vec<(Arc<str>, CourseKind, StepCourse)>,
    attributes: Vec<Attribute>,
    /// By tracker, name, and whether it is of categories.
    places: BTreeMap<(usize, Arc<str>, bool), usize>,
    pairs: BTreeMap<[usize; 2], AttributePair>,
}

impl Deriver {
    /// Takes what the capture of the tracker at this place has sampled since the last time.
    pub fn gather(&mut self, tracker: usize, capture: &mut Capture) {
        self.add(tracker, capture.samples());
    }

    pub(super) fn add(&mut self, tracker: usize, samples: &mut Samples) {
        self.waiting.extend(samples.columns.drain(..).map(|column| (tracker, column)));
        self.courses.append(&mut samples.courses);
    }

    /// Whether anything gathered waits to be related.
    #[inline(always)]
    pub fn is_behind(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Reduces what has been gathered, which frees its memory. No more may come for those steps.
    pub fn relate(&mut self) {
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.sort_by(|(a, x), (b, y)| (x.step, a, &x.name).cmp(&(y.step, b, &y.name)));
        let mut waiting = waiting.into_iter().peekable();
        let mut populations: Vec<Vec<usize>> = Vec::new();
        while let Some((tracker, column)) = waiting.next() {
            let (step, known) = (column.step, self.attributes.len());
            let key = (tracker, column.name.clone(), !column.labels.is_empty());
            let place = *self.places.entry(key).or_insert(known);
            if place == known {
                self.attributes.push(Attribute::default());
            }
            self.attributes[place].take(column);
            self.join(place, &mut populations);
            if waiting.peek().is_none_or(|(_, next)| next.step != step) {
                populations.drain(..).for_each(|members| self.relate_members(&members));
            }
        }
    }

    /// Puts an attribute with those of the same agents, if it tells any of them apart.
    fn join(&self, place: usize, populations: &mut Vec<Vec<usize>>) {
        let (attribute, own) = (&self.attributes[place], &self.attributes[place].column);
        if attribute.has_too_many_labels || !attribute.has_varied {
            return;
        }
        let is_kin = |members: &&mut Vec<usize>| {
            let mut others = members.iter().map(|&other| &self.attributes[other].column);
            let first = &self.attributes[members[0]].column;
            let homes = (others.find_map(|other| other.population.home), own.population.home);
            own.values.len() == first.values.len()
                && own.ids == first.ids
                && match homes {
                    (Some(theirs), Some(home)) => theirs == home,
                    _ => own.ids.is_some(),
                }
        };
        match populations.iter_mut().find(is_kin) {
            Some(members) => members.push(place),
            None => populations.push(vec![place]),
        }
    }

    fn relate_members(&mut self, members: &[usize]) {
        if members.len() < 2 || members.iter().all(|&own| self.attributes[own].is_opening) {
            return;
        }
        let attribute = |member: usize| &self.attributes[members[member]];
        let levels =
            Vec::from_iter((0..members.len()).map(|own| levels(&attribute(own).now.scores)));
        for (first, second) in capped_pairs(members.len()) {
            let mut pair = [first, second];
            pair.sort_by_key(|&own| &attribute(own).column.name);
            let sums = self.pairs.entry(pair.map(|own| members[own])).or_default();
            sums.take(pair.map(attribute), pair.map(|own| &*levels[own]));
        }
    }

    /// The derived metrics of a run whose other metrics are these.
    pub fn finish<'a>(mut self, metrics: impl Iterator<Item = &'a Metric>) -> Vec<Metric> {
        self.relate();
        let by_name: HashMap<&str, &Metric> = metrics.map(|own| (&*own.name, own)).collect();
        // The size of a metric's values, unless they differ by rounding alone.
        let size_of = |name: &str| {
            let metric = by_name.get(name).or_else(|| by_name.get(list_of(name)?))?;
            let whole = metric.summary(Window::WHOLE);
            let is_noise =
                whole.is_residue() || whole.raw(Statistic::Spread) <= 3.0 * whole.noise();
            (!is_noise).then(|| whole.get(Statistic::Size).unwrap_or(0.0))
        };
        let is_sound = Vec::from_iter(self.attributes.iter().map(|own| {
            !own.has_too_many_labels && (own.is_label() || size_of(&own.column.name).is_some())
        }));
        self.pairs.retain(|pair, _| pair.iter().all(|&own| is_sound[own]));
        let mut kin = vec![Vec::new(); self.attributes.len()];
        for &[a, b] in self.pairs.keys() {
            kin[a].push(&self.attributes[b]);
            kin[b].push(&self.attributes[a]);
        }
        let is_followed =
            Vec::from_iter(self.attributes.iter().zip(&kin).map(|(own, kin)| own.is_followed(kin)));

        let mut list = DerivedList::default();
        for &place in self.places.values().filter(|&&place| is_sound[place]) {
            self.attributes[place].finish(is_followed[place], &mut list);
        }
        for (pair, sums) in &self.pairs {
            let are_followed = pair.iter().all(|&own| is_followed[own]);
            sums.finish(pair.map(|own| &self.attributes[own]), are_followed, &mut list);
        }
        let sized = |(name, kind, course): (Arc<str>, _, _)| {
            size_of(&name).map(|size| (name, kind, course, size))
        };
        over_time::derive(&Vec::from_iter(self.courses.into_iter().filter_map(sized)), &mut list);
        // A tracker may have the name of a derived metric, and then keeps it.
        for name in by_name.keys().filter(|name| !sources_of(name).is_empty()) {
            list.0.retain(|own| *own.name != **name);
        }
        list.0
    }
}
