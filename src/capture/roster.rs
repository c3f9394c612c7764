//! Something remembered about each agent from one step to the next.

use crate::sim::Outcome;

/// Carries a value per agent across steps. An agent that is absent for a step is forgotten.
#[derive(Clone)]
pub(crate) struct Roster<T> {
    /// The last step's agents, sorted by id.
    before: Vec<(u64, Option<T>)>,
    now: Vec<(u64, Option<T>)>,
    /// Where the next agent stands in `before` if the order has not changed.
    cursor: usize,
    /// The size of a population without ids, which must not change.
    size: Option<usize>,
}

impl<T> Roster<T> {
    pub fn new() -> Self {
        Self { before: Vec::new(), now: Vec::new(), cursor: 0, size: None }
    }

    /// What was kept for this agent in the last step. `None` means that it is new.
    #[inline]
    pub fn take(&mut self, id: u64) -> Option<T> {
        if self.before.get(self.cursor).is_none_or(|entry| entry.0 != id) {
            self.cursor = self.before.binary_search_by_key(&id, |entry| entry.0).ok()?;
        }
        self.cursor += 1;
        self.before[self.cursor - 1].1.take()
    }

    #[inline]
    pub fn keep(&mut self, id: u64, value: T) {
        self.now.push((id, Some(value)));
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
        if !self.now.is_sorted_by(|a, b| a.0 < b.0) {
            self.now.sort_unstable_by_key(|entry| entry.0);
            if let Some(pair) = self.now.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(format!("two agents have the id {}", pair[0].0).into());
            }
        }
        std::mem::swap(&mut self.before, &mut self.now);
        self.now.clear();
        self.cursor = 0;
        Ok(())
    }

    /// The agents alive at the last turn.
    pub fn survivors(&mut self) -> impl Iterator<Item = (u64, &mut T)> {
        self.before.iter_mut().filter_map(|(id, value)| Some((*id, value.as_mut()?)))
    }
}
