//! Something remembered about each agent from one step to the next.

use crate::sim::Outcome;

/// Carries a value per agent across steps. An agent that is absent for a step is forgotten.
///
/// While agents come as they did last time, in order of id, their values stay where they are.
#[derive(Clone)]
pub(crate) struct Roster<T> {
    /// The agents met in this step, then those of the last step that are expected next.
    ids: Vec<u64>,
    values: Vec<T>,
    met: usize,
    /// The last step's remaining agents, in order of id, once one has come out of turn.
    waiting: Vec<(u64, Option<T>)>,
    /// Where in `waiting` the next agent most likely stands.
    cursor: usize,
    is_in_turn: bool,
    /// The size of a population without ids, which must not change.
    size: Option<usize>,
}

impl<T> Roster<T> {
    pub fn new() -> Self {
        let (ids, values, waiting) = Default::default();
        Self { ids, values, met: 0, waiting, cursor: 0, is_in_turn: true, size: None }
    }

    /// What is kept for an agent, and whether the agent is new. A new one gets `first()`.
    #[inline]
    pub fn meet(&mut self, id: u64, first: impl FnOnce() -> T) -> (&mut T, bool) {
        let mut is_new = false;
        if self.ids.get(self.met) != Some(&id) {
            let known = self.find(id);
            is_new = known.is_none();
            self.ids.push(id);
            self.values.push(known.unwrap_or_else(first));
        }
        self.met += 1;
        (&mut self.values[self.met - 1], is_new)
    }

    /// What is kept for so many agents whose ids count up, if just those are expected next.
    #[inline]
    pub fn meet_all(&mut self, first_id: u64, count: usize) -> Option<&mut [T]> {
        let places = self.met..self.met + count;
        let ids = self.ids.get(places.clone())?;
        // Ids rise, so the two ends vouch for those between.
        if *ids.first()? != first_id || ids[count - 1] - first_id != count as u64 - 1 {
            return None;
        }
        self.met += count;
        Some(&mut self.values[places])
    }

    #[inline]
    fn find(&mut self, id: u64) -> Option<T> {
        if std::mem::take(&mut self.is_in_turn) {
            let values = self.values.drain(self.met..).map(Some);
            self.waiting.extend(self.ids.drain(self.met..).zip(values));
        }
        if self.waiting.get(self.cursor).is_none_or(|entry| entry.0 != id) {
            self.cursor = self.waiting.binary_search_by_key(&id, |entry| entry.0).ok()?;
        }
        self.cursor += 1;
        self.waiting[self.cursor - 1].1.take()
    }

    /// Ends a step. `size` is given for a population whose agents are known by place alone.
    pub fn turn(&mut self, size: Option<usize>) -> Outcome {
        if let (Some(before), Some(now)) = (std::mem::replace(&mut self.size, size), size)
            && before != now
        {
            return Err(format!(
                "the population went from {before} to {now} agents, so an agent's place in it \
                 does not say who it is; name its id with `.id(|agent| ...)`"
            )
            .into());
        }
        self.ids.truncate(self.met);
        self.values.truncate(self.met);
        self.waiting.clear();
        (self.met, self.cursor) = (0, 0);
        if std::mem::replace(&mut self.is_in_turn, true) || self.ids.is_sorted_by(|a, b| a < b) {
            return Ok(());
        }
        self.waiting.extend(self.ids.drain(..).zip(self.values.drain(..).map(Some)));
        self.waiting.sort_unstable_by_key(|entry| entry.0);
        self.is_in_turn = false;
        match self.waiting.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(format!("two agents have the id {}", pair[0].0).into()),
            None => Ok(()),
        }
    }

    /// The agents alive at the last turn, in order of id.
    pub fn survivors(&mut self) -> impl Iterator<Item = (u64, &mut T)> {
        let waiting =
            self.waiting.iter_mut().filter_map(|(id, value)| Some((*id, value.as_mut()?)));
        self.ids.iter().copied().zip(&mut self.values).chain(waiting)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::sim::Stream;

    #[test]
    fn it_remembers_what_a_map_would_through_births_deaths_and_shuffles() {
        let (mut stream, mut roster) = (Stream::new(1, "roster"), Roster::new());
        let (mut ids, mut ages) = (Vec::from_iter(0..6), BTreeMap::new());
        for step in 0..2000 {
            match stream.below(8) {
                0 => stream.shuffle(&mut ids),
                1 => ids.retain(|_| stream.chance(0.8)),
                2 => ids.extend((0..9).filter(|id| !ages.contains_key(id) && stream.chance(0.7))),
                3 | 4 => ids.sort_unstable(),
                _ => {}
            }
            ages = ids.iter().map(|id| (*id, ages.get(id).map_or(0, |age| age + 1))).collect();
            for stretch in ids.chunk_by(|a, b| a + 1 == *b) {
                if let Some(known) = roster.meet_all(stretch[0], stretch.len()) {
                    known.iter_mut().for_each(|age| *age += 1);
                    continue;
                }
                for &id in stretch {
                    let (age, is_new) = roster.meet(id, || 0);
                    *age += u32::from(!is_new);
                }
            }
            roster.turn(None).unwrap();
            let kept = Vec::from_iter(roster.survivors().map(|(id, age)| (id, *age)));
            assert_eq!(kept, Vec::from_iter(ages.clone()), "step {step}");
        }
    }
}
