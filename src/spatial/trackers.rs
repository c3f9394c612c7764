//! Distance to the nearest neighbour, likeness of neighbours, and sizes of clusters.

use std::sync::Arc;

use super::layout::Layout;
use crate::capture::{Agents, BoxedTracker, Capture, Infolet};
use crate::sim::{Outcome, float_noise};
use crate::stats::describe::mean;

type Position<S, A, const D: usize> = dyn Fn(&S, u64, &A) -> [f64; D] + Send + Sync;
type Size<S, const D: usize> = dyn Fn(&S) -> [f64; D] + Send + Sync;

/// A population with a position for each agent, in `D` dimensions. It makes spatial trackers.
///
/// ```
/// use simwarden::prelude::*;
///
/// struct Bird { x: f64, y: f64, speed: f64 }
/// struct World { birds: Vec<Bird>, is_burning: Vec<bool> }
///
/// let birds = agents(|world: &World| &world.birds)
///     .in_space(|bird| [bird.x, bird.y])
///     .wrapped(|_| [150.0, 150.0]);
/// let spacing = birds.nearest("spacing");
/// let likeness = birds.likeness("likeness of speed", 10.0, |bird| bird.speed);
///
/// let burning = agents(|world: &World| &world.is_burning).only(|&cell| cell).on_grid(|_| 50);
/// let fires = burning.clusters("size of fires", 1.0, |_| ());
/// ```
pub struct Spatial<S, A, const D: usize> {
    agents: Agents<S, A>,
    position: Arc<Position<S, A, D>>,
    wrap: Option<Arc<Size<S, D>>>,
    is_lattice: bool,
}

impl<S, A, const D: usize> Clone for Spatial<S, A, D> {
    fn clone(&self) -> Self {
        let (agents, position) = (self.agents.clone(), self.position.clone());
        Self { agents, position, wrap: self.wrap.clone(), ..*self }
    }
}

impl<S: 'static, A: 'static> Agents<S, A> {
    /// The agents as points, in two or more dimensions. On a line, give `[x, 0.0]`.
    pub fn in_space<const D: usize>(
        &self,
        position: impl Fn(&A) -> [f64; D] + Send + Sync + 'static,
    ) -> Spatial<S, A, D> {
        const { assert!(D >= 2, "a position needs two coordinates or more: on a line, give [x, 0.0]") };
        let position = Arc::new(move |_: &S, _, agent: &A| position(agent));
        Spatial { agents: self.clone(), position, wrap: None, is_lattice: false }
    }

    /// The agents as the cells of a grid, stored row by row: the id of each is `y * width + x`.
    /// A radius of 1 then takes in four neighbours, and 1.5 takes in eight.
    pub fn on_grid(&self, width: impl Fn(&S) -> usize + Send + Sync + 'static) -> Spatial<S, A, 2> {
        let position = Arc::new(move |state: &S, id: u64, _: &A| {
            let width = width(state) as u64;
            [id.checked_rem(width), id.checked_div(width)]
                .map(|at| at.map_or(f64::NAN, |at| at as f64))
        });
        Spatial { agents: self.clone(), position, wrap: None, is_lattice: true }
    }
}

impl<S: 'static, A: 'static, const D: usize> Spatial<S, A, D> {
    /// Joins the opposite edges of a space of this size. Give infinity for an axis that stays open.
    pub fn wrapped(self, size: impl Fn(&S) -> [f64; D] + Send + Sync + 'static) -> Self {
        Self { wrap: Some(Arc::new(size)), ..self }
    }

    /// Tracks each agent's distance to its nearest neighbour. It is missing for an agent on its own.
    pub fn nearest(&self, name: impl AsRef<str>) -> BoxedTracker<S> {
        let space = self.clone();
        BoxedTracker::new(name, move |state: &S, out: &mut Capture| {
            let (layout, ids) = space.lay_out(state, out, |id, _| id)?;
            ids.into_iter()
                .zip(layout.nearest())
                .for_each(|(id, distance)| out.agent(id, distance));
            Ok(())
        })
    }

    /// Tracks how alike agents at most `radius` apart are in a number, as Moran's I: near 1 if like
    /// lies beside like, near 0 if at random, and negative if unlike. All such pairs weigh the same.
    /// It is missing if there are none, or all values are the same.
    pub fn likeness<I, F>(&self, name: impl AsRef<str>, radius: f64, read: F) -> BoxedTracker<S>
    where
        I: Infolet,
        F: Fn(&A) -> I + Clone + Send + Sync + 'static,
    {
        const { assert!(I::IS_NUMBER, "likeness needs a number or a bool") };
        let mut space = self.clone();
        let has_value = read.clone();
        space.agents = space.agents.only(move |agent| has_value(agent).number().is_finite());
        BoxedTracker::new(name, move |state: &S, out: &mut Capture| {
            let (layout, mut values) =
                space.lay_out(state, out, |_, agent| read(agent).number())?;
            let centre = mean(&values);
            values.iter_mut().for_each(|value| *value -= centre);
            let variance =
                values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64;
            let (mut products, mut pairs) = (0.0, 0.0);
            layout.pairs(checked(radius)?, |a, b| {
                (products, pairs) = (products + values[a] * values[b], pairs + 1.0)
            });
            let varies = variance.sqrt() > float_noise(centre.abs());
            out.model(varies.then(|| products / pairs / variance));
            Ok(())
        })
    }

    /// Tracks the size of each cluster, and with it their number. Agents of the same `kind` are in
    /// one cluster if steps of at most `radius` lead from one to the other. For one kind, give `|_| ()`.
    pub fn clusters<K, F>(&self, name: impl AsRef<str>, radius: f64, kind: F) -> BoxedTracker<S>
    where
        K: PartialEq,
        F: Fn(&A) -> K + Clone + Send + Sync + 'static,
    {
        let space = self.clone();
        BoxedTracker::new(name, move |state: &S, out: &mut Capture| {
            let (layout, kinds) = space.lay_out(state, out, |_, agent| kind(agent))?;
            let mut leaders = Vec::from_iter(0..kinds.len());
            layout.pairs(checked(radius)?, |a, b| {
                if kinds[a] == kinds[b] {
                    let (a, b) = (leader(&mut leaders, a), leader(&mut leaders, b));
                    leaders[a.max(b)] = a.min(b);
                }
            });
            let mut sizes = vec![0usize; kinds.len()];
            (0..kinds.len()).for_each(|own| sizes[leader(&mut leaders, own)] += 1);
            sizes.retain(|&size| size > 0);
            sizes.sort_unstable();
            sizes.into_iter().for_each(|size| out.model(size));
            Ok(())
        })
    }

    /// Where the agents are, and what `read` makes of each.
    fn lay_out<T>(
        &self,
        state: &S,
        out: &mut Capture,
        read: impl Fn(u64, &A) -> T,
    ) -> Outcome<(Layout<D>, Vec<T>)> {
        let wrap = self.wrap.as_ref().map(|size| size(state));
        if let Some(size) = wrap.filter(|size| !size.iter().all(|&side| side > 0.0)) {
            return Err(
                format!("the sides of a wrapped space must be positive, not {size:?}").into()
            );
        }
        let (mut points, mut values, mut stray) = (Vec::new(), Vec::new(), None);
        out.population = self.agents.visit_each(state, |id, agent| {
            let mut point = (self.position)(state, id, agent);
            if !point.iter().all(|at| at.abs() < FARTHEST) {
                stray.get_or_insert((id, point));
            }
            for (at, side) in point.iter_mut().zip(wrap.iter().flatten()) {
                *at = if side.is_finite() { at.rem_euclid(*side) } else { *at };
            }
            points.push(point);
            values.push(read(id, agent));
        });
        match stray {
            Some((id, point)) => {
                Err(format!("agent {id} is at {point:?}, which is no position").into())
            }
            None => Ok((Layout { points, wrap, is_lattice: self.is_lattice }, values)),
        }
    }
}

/// Beyond this, the square of a distance is no longer a number.
const FARTHEST: f64 = 1e100;

fn checked(radius: f64) -> Outcome<f64> {
    match radius >= 0.0 {
        true => Ok(radius),
        false => Err(format!("the radius must be 0 or more, not {radius}").into()),
    }
}

/// The agent that stands for the cluster of `own`. The way there is shortened for next time.
fn leader(leaders: &mut [usize], mut own: usize) -> usize {
    while leaders[own] != own {
        leaders[own] = leaders[leaders[own]];
        own = leaders[own];
    }
    own
}
