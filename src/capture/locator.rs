//! Trackers that find their values by a path, as MASTER's Locator and Reflector do.

use std::sync::Arc;

use serde::Serialize;

use super::sink::Capture;
use super::tracker::Tracker;
use super::walk::{Segment, Walk};
use crate::sim::{Outcome, stable_hash};

/// Tracks whatever lies at `path` in a `Serialize` state, private fields included.
///
/// A path joins field names with dots. `[*]` takes every element of a sequence or map, and `[2]`
/// one element: `birds[*].pos.x`, `grid[0][*]`. The metric is named by the path. A path that ends
/// at a struct tracks each of its fields. Nothing off the path is visited.
pub fn locate<S: Serialize>(path: &str) -> impl Tracker<S> + use<S> {
    let home = path.split_once("[*].").map(|(agents, _)| stable_hash(agents.as_bytes()));
    Locator { text: path.into(), home, path: parse(path).map(Arc::from) }
}

#[derive(Clone)]
struct Locator {
    text: Arc<str>,
    /// Stands for the path to the agents, where it goes on inside them.
    home: Option<u64>,
    path: Result<Arc<[Segment]>, String>,
}

impl<S: Serialize> Tracker<S> for Locator {
    fn name(&self) -> &str {
        &self.text
    }

    fn capture(&mut self, state: &S, out: &mut Capture) -> Outcome {
        let path = self.path.as_ref().map_err(String::as_str)?;
        out.population.home = self.home;
        // Agents of another enum variant may lack a field, so a miss alone is no error.
        if !Walk::new(out).find(state, path) && out.hint.is_none() {
            let mut walk = Walk::new(out);
            walk.misses = Some(Default::default());
            walk.find(state, path);
            if let Some((left, found)) = walk.misses.and_then(|mut misses| misses.pop_first()) {
                let found = Vec::from_iter(found).join(", ");
                out.explain_nothing(format!(
                    "there is no `{}`; at that place there is: {found}",
                    path[path.len() - left]
                ));
            }
        }
        Ok(())
    }
}

fn parse(text: &str) -> Result<Vec<Segment>, String> {
    let mut path = Vec::new();
    let mut rest = text;
    loop {
        let bad =
            |problem| format!("{problem} at character {} of the path", text.len() - rest.len() + 1);
        let (name, after) = match rest.strip_prefix('[') {
            Some(inside) => inside.split_once(']').ok_or_else(|| bad("`[` is not closed"))?,
            None => {
                let field = if path.is_empty() { Some(rest) } else { rest.strip_prefix('.') };
                let field = field.ok_or_else(|| bad("expected `.` or `[`"))?;
                field.split_at(field.find(['.', '[']).unwrap_or(field.len()))
            }
        };
        path.push(match name {
            "" => return Err(bad("expected a name")),
            "*" => Segment::Every,
            _ => Segment::Named { name: name.to_owned(), index: name.parse().ok() },
        });
        rest = after;
        if rest.is_empty() {
            return Ok(path);
        }
    }
}
