//! Summaries by which networks can be compared.

use super::describe::mean;
use super::error::{Error, check_count, check_range};
use serde::Serialize;

/// The shape of an undirected graph.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GraphSummary {
    /// The number of distinct edges.
    pub edges: usize,
    /// The number of neighbours of each node.
    pub degrees: Vec<usize>,
    /// The mean of the degrees.
    pub mean_degree: f64,
    /// The number of triangles.
    pub triangles: u64,
    /// The mean over nodes of the share of their pairs of neighbours that are linked. A node with
    /// fewer than two neighbours counts as 0.
    pub clustering: f64,
    /// The share of all paths of two edges that are closed by a third.
    pub transitivity: f64,
    /// The size of each connected component, largest first.
    pub component_sizes: Vec<usize>,
}

/// Summarises the undirected graph on the nodes `0..nodes`. An edge counts once however often and
/// in whichever direction it is listed, and an edge from a node to itself not at all.
pub fn graph_summary(nodes: usize, edges: &[(usize, usize)]) -> Result<GraphSummary, Error> {
    check_count("nodes", nodes, 1)?;
    check_range("nodes", nodes as f64, nodes <= 100_000_000, "at most 1e8")?;
    let mut neighbours = vec![Vec::new(); nodes];
    for &(a, b) in edges {
        check_range("each end of an edge", a.max(b) as f64, a.max(b) < nodes, "below `nodes`")?;
        if a != b {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
    }
    for list in &mut neighbours {
        list.sort_unstable();
        list.dedup();
    }
    let degrees: Vec<usize> = neighbours.iter().map(Vec::len).collect();
    let component_sizes = component_sizes(&neighbours);
    let corners = triangles_at(neighbours, &degrees);
    let pairs = |degree: &usize| (*degree as f64) * degree.saturating_sub(1) as f64 / 2.0;
    let local: Vec<f64> = corners
        .iter()
        .zip(&degrees)
        .map(|(&closed, degree)| closed as f64 / pairs(degree).max(1.0))
        .collect();
    let (ends, closed) = (degrees.iter().sum::<usize>(), corners.iter().sum::<u64>());
    Ok(GraphSummary {
        edges: ends / 2,
        mean_degree: ends as f64 / nodes as f64,
        triangles: closed / 3,
        clustering: mean(&local),
        transitivity: closed as f64 / degrees.iter().map(pairs).sum::<f64>().max(1.0),
        degrees,
        component_sizes,
    })
}

/// The number of triangles at each node.
fn triangles_at(mut onward: Vec<Vec<usize>>, degrees: &[usize]) -> Vec<u64> {
    // Following edges only towards higher degrees keeps a hub from costing its degree squared.
    for (node, list) in onward.iter_mut().enumerate() {
        list.retain(|&other| (degrees[other], other) > (degrees[node], node));
    }
    let mut corners = vec![0; onward.len()];
    let mut linked_to = vec![usize::MAX; onward.len()];
    for (first, list) in onward.iter().enumerate() {
        list.iter().for_each(|&other| linked_to[other] = first);
        for &second in list {
            for &third in onward[second].iter().filter(|&&third| linked_to[third] == first) {
                for node in [first, second, third] {
                    corners[node] += 1;
                }
            }
        }
    }
    corners
}

fn component_sizes(neighbours: &[Vec<usize>]) -> Vec<usize> {
    let (mut seen, mut waiting, mut sizes) =
        (vec![false; neighbours.len()], Vec::new(), Vec::new());
    for start in 0..neighbours.len() {
        let mut size = 0;
        waiting.push(start);
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                size += 1;
                waiting.extend(&neighbours[node]);
            }
        }
        if size > 0 {
            sizes.push(size);
        }
    }
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    sizes
}
