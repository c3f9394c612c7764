//! Tracking the shape of a network.

use serde::Serialize;

use crate::capture::{Capture, Infolet, Tracker, from_fn};
use crate::stats::graph_summary;

#[derive(Serialize)]
struct GraphShape {
    degree: Vec<usize>,
    clustering: f64,
    components: usize,
    largest_component: usize,
}

impl Infolet for GraphShape {}

/// Tracks the shape of an undirected graph, given as its number of nodes and its edges.
///
/// The metrics are `name.degree` (one value per node), `name.clustering`, `name.components` and
/// `name.largest_component`.
pub fn graph<S, F>(name: &str, read: F) -> impl Tracker<S> + use<S, F>
where
    F: Fn(&S) -> (usize, Vec<(usize, usize)>) + Clone + Send + Sync + 'static,
{
    from_fn(name, move |state: &S, out: &mut Capture| {
        let (nodes, edges) = read(state);
        if nodes > 0 {
            let summary = graph_summary(nodes, &edges)?;
            out.model(GraphShape {
                clustering: summary.clustering,
                components: summary.component_sizes.len(),
                largest_component: summary.component_sizes.iter().copied().max().unwrap_or(0),
                degree: summary.degrees,
            });
        }
        Ok(())
    })
}
