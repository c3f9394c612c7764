//! The points of each kind of design.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::Value;

use crate::Error;
use crate::capture::infinite_field;
use crate::error::require;
use crate::sim::{Axis, ParamColumn, Params, Space, Stream, Values};
use crate::workflow::MOST_RUNS;

/// The Sobol generator's limits.
const SOBOL_BLOCK: usize = 1 << 16;
const MOST_AXES: usize = sobol_burley::NUM_DIMENSIONS as usize;
/// A filter, or a space with few points, may turn down so many draws in a row before drawing ends.
const MOST_MISSES: usize = 20_000;

pub(super) enum Sampling {
    List(Vec<Value>),
    Grid(usize),
    Random(usize),
    LatinHypercube(usize),
    Sobol(usize),
}

impl Sampling {
    /// Whether the points are a sample of the space, so that others like them can be drawn.
    pub fn is_continuous(&self) -> bool {
        !matches!(self, Self::List(_) | Self::Grid(_))
    }

    /// A list has an axis for every field, over the values that the field takes in it.
    pub fn imply_axes(&self, space: &mut Space) {
        let (Self::List(points), Some(fields)) = (self, space.defaults.as_object()) else { return };
        let axis = |name: &String| {
            let mut seen = HashSet::new();
            let choices = points
                .iter()
                .map(|point| &point[name])
                .filter(|&value| seen.insert(value))
                .cloned()
                .collect();
            Axis { name: name.clone(), values: Values::Choice(choices) }
        };
        space.axes = fields.keys().map(axis).collect();
        space.axes.sort_by(|a, b| a.name.cmp(&b.name));
    }

    /// The distinct valid points.
    pub fn points(&self, space: &Space, has_axes: bool, seed: u64) -> Result<Vec<Params>, Error> {
        require!(
            has_axes != matches!(self, Self::List(_)),
            "a sweep needs either axes, or a list of points"
        );
        require!(
            !matches!(self, Self::List(list) if list.is_empty()),
            "the list of points is empty"
        );
        validate(space)?;
        let axes = &space.axes;
        let mut points = Points {
            space,
            seen: HashSet::new(),
            columns: axes.iter().map(|axis| (axis.name.clone(), ParamColumn::of(axis))).collect(),
            count: 0,
            row: Vec::new(),
        };
        let mut stream = Stream::new(seed, "design");
        match *self {
            Self::Random(count) | Self::Sobol(count) | Self::LatinHypercube(count)
                if count > MOST_RUNS =>
            {
                return Err(Error::Setup(format!(
                    "{count} points are more than the limit of {MOST_RUNS}"
                )));
            }
            Self::List(ref list) => {
                list.iter().for_each(|point| _ = points.add(|axis| point[&axes[axis].name].clone()))
            }
            Self::Grid(count) => {
                let levels: Vec<Vec<Value>> =
                    axes.iter().map(|axis| axis.levels(count.min(MOST_RUNS))).collect();
                let total =
                    levels.iter().fold(1usize, |total, levels| total.saturating_mul(levels.len()));
                require!(
                    total <= MOST_RUNS,
                    "the grid has more points than the limit of {MOST_RUNS}"
                );
                for mut rest in 0..total {
                    points.add(|axis| {
                        let level = rest % levels[axis].len();
                        rest /= levels[axis].len();
                        levels[axis][level].clone()
                    });
                }
            }
            Self::Random(count) => points.draw(count, |_, _| stream.uniform()),
            Self::Sobol(count) => {
                let scramble = stream.bits() as u32;
                points.draw(count, |index, axis| {
                    let block = scramble.wrapping_add((index / SOBOL_BLOCK) as u32);
                    let coarse =
                        sobol_burley::sample((index % SOBOL_BLOCK) as u32, axis as u32, block);
                    // An f32 alone would never set the low bits of a wide integer axis.
                    let is_whole = matches!(axes[axis].values, Values::Whole { .. });
                    f64::from(coarse)
                        + if is_whole { f64::from(f32::EPSILON) * stream.uniform() } else { 0.0 }
                });
            }
            Self::LatinHypercube(count) => {
                let mut slices: Vec<Vec<usize>> = vec![(0..count).collect(); axes.len()];
                slices.iter_mut().for_each(|slices| stream.shuffle(slices));
                for _ in 0..count {
                    let mut position = |axis: usize| {
                        (slices[axis].pop().unwrap_or(0) as f64 + stream.uniform()) / count as f64
                    };
                    points.add(|axis| axes[axis].at(position(axis)));
                }
            }
        }
        require!(points.count > 0, "the sweep has no valid point");
        Ok(Params::table(points.columns, points.count))
    }
}

fn validate(space: &Space) -> Result<(), Error> {
    require!(
        space.defaults.is_object() && !space.axes.is_empty(),
        "the parameters of a sweep must be a struct with named fields"
    );
    require!(space.axes.len() <= MOST_AXES, "a sweep can have at most {MOST_AXES} axes");
    space.check(&Params::default()).map_err(|error| {
        Error::Setup(format!("the default parameters cannot be read back from JSON: {error}"))
    })?;
    for (index, axis) in space.axes.iter().enumerate() {
        let name = &axis.name;
        require!(
            index == 0 || space.axes[index - 1].name != *name,
            "the sweep has two axes for `{name}`"
        );
        require!(axis.flaw().is_none(), "the axis `{name}` {}", axis.flaw().unwrap_or(""));
        axis.levels(2).into_iter().try_for_each(|value| require_value(space, name, value))?;
    }
    Ok(())
}

/// Refuses a value that the parameter struct has no place for.
pub(super) fn require_value(space: &Space, name: &str, value: Value) -> Result<(), Error> {
    space.default_of(name).map_err(|error| Error::Setup(error.to_string()))?;
    space
        .check(&Params::default().with(name, value.clone()))
        .map_err(|error| Error::Setup(format!("the parameter `{name}` cannot be {value}: {error}")))
}

/// A value as JSON, which would silently turn an infinity into `null`.
pub(super) fn to_json(value: impl Serialize) -> Result<Value, String> {
    match infinite_field("parameter", &value) {
        Some(field) => {
            Err(format!("`{field}` is infinite, which JSON cannot hold; use `f64::MAX`"))
        }
        None => serde_json::to_value(value)
            .map_err(|error| format!("the parameters cannot be written as JSON: {error}")),
    }
}

/// The points so far.
struct Points<'a> {
    space: &'a Space,
    seen: HashSet<u64>,
    columns: Vec<(String, ParamColumn)>,
    count: usize,
    row: Vec<Value>,
}

impl Points<'_> {
    /// Adds a point if it is new and valid, and says whether it was.
    fn add(&mut self, value_of: impl FnMut(usize) -> Value) -> bool {
        self.row.clear();
        self.row.extend((0..self.space.axes.len()).map(value_of));
        let named = || self.space.axes.iter().map(|axis| &*axis.name).zip(&self.row);
        let is_valid =
            || self.space.is_valid(&named().map(|(name, value)| (name, value.clone())).collect());
        let is_added = self.seen.insert(Params::hash_of(named()))
            && (self.space.filter.is_none() || is_valid());
        if is_added {
            self.columns
                .iter_mut()
                .zip(self.row.drain(..))
                .for_each(|((_, column), value)| column.push(value));
            self.count += 1;
        }
        is_added
    }

    /// Draws from a sequence until `count` points are added, or no new one turns up.
    fn draw(&mut self, count: usize, mut position: impl FnMut(usize, usize) -> f64) {
        let (axes, mut misses) = (&self.space.axes, 0);
        for index in 0.. {
            if self.count == count || misses == MOST_MISSES {
                return;
            }
            let is_added = self.add(|axis| axes[axis].at(position(index, axis)));
            misses = if is_added { 0 } else { misses + 1 };
        }
    }
}
