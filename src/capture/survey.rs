//! What a walk through a whole state leaves out, and what it says of the rest.

use std::sync::Arc;

use super::channel::Channel;
use super::sample::Population;
use crate::sim::Stream;

/// Text with more different values than this is names or messages, not categories.
pub(super) const MOST_TEXTS: usize = 32;
/// How many names a list shows.
const MOST_SHOWN: usize = 30;

/// The part of a walk that only a whole state needs.
pub(super) struct Survey<'a> {
    excepted: &'a [Arc<str>],
    /// That of the agent being walked through, in a sampled step.
    pub population: Option<Population>,
}

impl<'a> Survey<'a> {
    pub fn new(excepted: &'a [Arc<str>]) -> Self {
        Self { excepted, population: None }
    }

    /// Why the field with this metric's name and this type is left out, if it is.
    pub fn omission(
        &self,
        metric: &str,
        type_name: &str,
        is_of_agent: bool,
    ) -> Option<&'static str> {
        let field = metric.rsplit('.').next().unwrap_or(metric);
        let last_word = field.rsplit('_').next().unwrap_or(field);
        match last_word {
            _ if self.excepted.iter().any(|name| **name == *metric) => Some("as asked"),
            _ if is_generator(type_name) => Some("a generator"),
            "rng" | "rngs" | "prng" => Some("a generator"),
            "seed" if type_name == "u64" => Some("a seed"),
            _ if type_name.contains("time::SystemTime") => Some("a clock"),
            _ => (is_of_agent && field == "id").then_some("the agents' id"),
        }
    }
}

/// Says what these channels took and left out, if they come from a whole state.
pub(super) fn inventory(channels: &[Channel]) -> String {
    let has_values = |own: &&Channel| !own.series.totals.is_empty() || own.label_count > 0;
    let found = channels.iter().filter(|own| own.omission.is_none()).filter(has_values);
    let left_out =
        channels.iter().filter_map(|own| Some(format!("{} ({})", own.name, own.omission?)));
    let (found, left_out) = (list(found.map(|own| own.name.to_string())), list(left_out));
    match left_out.is_empty() {
        true => format!("tracked: {found}"),
        false => format!("tracked: {found}; left out: {left_out}"),
    }
}

fn list(names: impl Iterator<Item = String>) -> String {
    let mut names = Vec::from_iter(names);
    names.sort();
    if names.len() > MOST_SHOWN {
        let more = names.drain(MOST_SHOWN..).count();
        names.push(format!("and {more} more"));
    }
    names.join(", ")
}

/// Whether a type is a random number generator, or a standard container of them. A tuple, or a
/// struct of the user's, may hold more.
fn is_generator(type_name: &str) -> bool {
    let is_standard = |path: &&str| {
        ["alloc::", "core::cell::", "core::option::", "std::"]
            .iter()
            .any(|std| path.starts_with(std))
    };
    let mut paths = type_name.split(['<', '>', '&', ',', ';', '[', ']', ' ']);
    let own = paths.find(|path| path.contains("::") && !is_standard(path)).unwrap_or("");
    !type_name.contains('(')
        && (own.starts_with("rand_")
            || own.ends_with("Rng")
            || own == std::any::type_name::<Stream>())
}
