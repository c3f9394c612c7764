//! Points in a space, and the search for their neighbours.

use std::collections::HashMap;

use rstar::RTree;
use rstar::primitives::GeomWithData;

type Tree<const D: usize> = RTree<GeomWithData<[f64; D], usize>>;

/// Within this distance, looking at each cell of a grid is quicker than a tree.
const LATTICE_REACH: f64 = 3.0;

/// Where some agents are at one step.
pub(super) struct Layout<const D: usize> {
    /// Finite, and in a wrapped space between 0 and its size.
    pub points: Vec<[f64; D]>,
    /// The size of a space whose opposite edges are joined.
    pub wrap: Option<[f64; D]>,
    /// Whether the points are distinct cells of a plane grid.
    pub is_lattice: bool,
}

impl<const D: usize> Layout<D> {
    fn tree(&self) -> Tree<D> {
        let entries =
            self.points.iter().zip(0..).map(|(&point, own)| GeomWithData::new(point, own));
        RTree::bulk_load(entries.collect())
    }

    /// The point, and its copies beyond each edge that lies within `reach` of it.
    fn images(&self, point: [f64; D], reach: f64, images: &mut Vec<[f64; D]>) {
        images.clear();
        images.push(point);
        for (axis, &size) in self.wrap.iter().flatten().enumerate() {
            // The copy beyond the farther edge is never the nearest to anything.
            let shift = if 2.0 * point[axis] < size { size } else { -size };
            if size.is_finite() && point[axis].min(size - point[axis]) <= reach {
                let known = images.len();
                images.extend_from_within(..);
                images[known..].iter_mut().for_each(|image| image[axis] += shift);
            }
        }
    }

    /// The distance from each point to the nearest other one, or NaN if there is none.
    pub fn nearest(&self) -> Vec<f64> {
        let (tree, mut images) = (self.tree(), Vec::new());
        let distance = |(own, &point): (usize, &[f64; D])| {
            let from = |image: [f64; D]| {
                let mut nearest = tree.nearest_neighbor_iter_with_distance_2(image);
                nearest
                    .find(|(other, _)| other.data != own)
                    .map_or(f64::NAN, |found| found.1.sqrt())
            };
            let direct = from(point);
            self.images(point, direct, &mut images);
            images[1..].iter().map(|&image| from(image)).fold(direct, f64::min)
        };
        self.points.iter().enumerate().map(distance).collect()
    }

    /// Calls `take` once with each pair of points that are at most `radius` apart.
    pub fn pairs(&self, radius: f64, mut take: impl FnMut(usize, usize)) {
        let mut near = Vec::new();
        let mut offer = |own: usize, near: &mut Vec<usize>| {
            near.retain(|&other| other > own);
            near.sort_unstable();
            near.dedup();
            near.drain(..).for_each(|other| take(own, other));
        };
        if self.is_lattice && radius <= LATTICE_REACH {
            let cell = |point: &[f64; D]| [point[0] as i64, point[1] as i64];
            let cells: HashMap<_, _> = self.points.iter().map(cell).zip(0..).collect();
            let steps = || -(radius as i64)..=radius as i64;
            let moves = steps().flat_map(|x| steps().map(move |y| [x, y]));
            let moves =
                Vec::from_iter(moves.filter(|[x, y]| (x * x + y * y) as f64 <= radius * radius));
            let size = self.wrap.as_ref().map(cell);
            for (own, from) in self.points.iter().map(cell).enumerate() {
                let moved = |by: &[i64; 2], axis: usize| {
                    let to = from[axis] + by[axis];
                    size.map_or(to, |size| to.rem_euclid(size[axis].max(1)))
                };
                near.extend(moves.iter().filter_map(|by| cells.get(&[moved(by, 0), moved(by, 1)])));
                offer(own, &mut near);
            }
            return;
        }
        let (tree, mut images) = (self.tree(), Vec::new());
        for (own, &point) in self.points.iter().enumerate() {
            self.images(point, radius, &mut images);
            for &image in &images {
                near.extend(
                    tree.locate_within_distance(image, radius * radius).map(|found| found.data),
                );
            }
            offer(own, &mut near);
        }
    }
}
