//! Things that are looked up by name, for every value captured.

use std::collections::BTreeMap;

/// So many are tried in turn before the map is asked.
const TRIED: usize = 8;

/// Items by name. The search starts after the last one found, since a struct's fields come round in order.
#[derive(Debug, Default)]
pub(super) struct Named<T> {
    items: Vec<(Box<str>, T)>,
    places: BTreeMap<Box<str>, usize>,
    next: usize,
}

impl<T> Named<T> {
    #[inline]
    pub fn find(&mut self, name: &str) -> Option<&mut T> {
        let (mut place, mut left) = (self.next, self.items.len().min(TRIED));
        while left > 0 {
            place = if place < self.items.len() { place } else { 0 };
            if is_same(&self.items[place].0, name) {
                break;
            }
            (place, left) = (place + 1, left - 1);
        }
        if left == 0 {
            place = *self.places.get(name)?;
        }
        self.next = place + 1;
        Some(&mut self.items[place].1)
    }

    pub fn add(&mut self, name: &str, item: T) -> &mut T {
        let place = self.items.len();
        self.places.insert(name.into(), place);
        self.items.push((name.into(), item));
        &mut self.items[place].1
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// The names, in order of addition.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|(name, _)| &**name)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut().map(|(_, item)| item)
    }

    /// The items, in order of name.
    pub fn into_sorted(mut self) -> Vec<(Box<str>, T)> {
        self.items.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        self.items
    }
}

/// Unlike `==`, this calls no library routine, so it unrolls against a field's constant name.
#[inline(always)]
pub(super) fn is_same(name: &str, key: &str) -> bool {
    let (name, key, mut same) = (name.as_bytes(), key.as_bytes(), 0);
    while name.len() == key.len() && same < key.len() && name[same] == key[same] {
        same += 1;
    }
    same == key.len() && same == name.len()
}
