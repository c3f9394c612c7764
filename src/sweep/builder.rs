//! The `Sweep`: which parameters vary, and over which points.

use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::design::{Sampling, to_json};
use super::explain::Explain;
use crate::Error;
use crate::run::Driver;
use crate::sim::{Axis, Outcome, Params, Space, Values};
use crate::tester::Tester;

/// The points at which a model is run, in terms of your own parameter struct `P`.
///
/// Each axis names a field of `P`, with dots for nested ones; the other fields keep the values
/// given to [`new`](Self::new). `P` makes a round trip through serde, and it is an error if that
/// changes it, as by skipping a field. A run's seed depends on its own point alone, so adding points
/// leaves the rest as they were.
///
/// ```
/// use simwarden::prelude::*;
///
/// #[derive(PartialEq, serde::Serialize, serde::Deserialize)]
/// struct Params { birds: usize, radius: f64, wraps: bool }
///
/// let sweep = Sweep::new(Params { birds: 40, radius: 10.0, wraps: true })
///     .size("birds", 2..=200)
///     .log("radius", 0.1..=50.0)
///     .flag("wraps")
///     .filter(|params| params.wraps || params.radius < 20.0)
///     .sobol(500);
/// ```
#[must_use]
pub struct Sweep<P> {
    space: Space,
    design: Sampling,
    /// The first mistake made in building, which is reported when the test runs.
    flaw: Option<String>,
    params: PhantomData<fn(P)>,
}

impl<P: PartialEq + Serialize + DeserializeOwned + 'static> Sweep<P> {
    /// A sweep about these default parameters. Failures shrink towards them.
    pub fn new(defaults: P) -> Self {
        let mut sweep = Self {
            space: Space {
                read: Some(|all| Ok(P::deserialize(all).map(drop)?)),
                ..Space::default()
            },
            design: Sampling::Sobol(256),
            flaw: None,
            params: PhantomData,
        };
        sweep.space.defaults = sweep.point(defaults);
        sweep
    }

    /// Varies a real number evenly over a range.
    pub fn real(self, name: &str, range: RangeInclusive<f64>) -> Self {
        self.axis(name, Values::Real { low: *range.start(), high: *range.end(), is_log: false })
    }

    /// Varies a positive number evenly over the logarithm of a range.
    pub fn log(self, name: &str, range: RangeInclusive<f64>) -> Self {
        self.axis(name, Values::Real { low: *range.start(), high: *range.end(), is_log: true })
    }

    /// Varies an integer.
    pub fn integer(self, name: &str, range: RangeInclusive<i64>) -> Self {
        self.axis(name, Values::Whole { low: *range.start(), high: *range.end(), is_size: false })
    }

    /// Varies a number of agents or the like. A failure shrinks it to the fewest, not to its default.
    pub fn size(self, name: &str, range: RangeInclusive<i64>) -> Self {
        self.axis(name, Values::Whole { low: *range.start(), high: *range.end(), is_size: true })
    }

    /// Varies a `bool`.
    pub fn flag(self, name: &str) -> Self {
        self.choice(name, [false, true])
    }

    /// Varies a field over the given values, such as an enum's variants.
    pub fn choice<T: Serialize>(
        mut self,
        name: &str,
        choices: impl IntoIterator<Item = T>,
    ) -> Self {
        let choices = choices.into_iter().map(|choice| self.json(choice)).collect();
        self.axis(name, Values::Choice(choices))
    }

    /// Leaves out the points that are not `valid`, here and in every follow-up.
    pub fn filter(mut self, valid: impl Fn(&P) -> bool + Send + Sync + 'static) -> Self {
        let earlier = self.space.filter.take();
        self.space.filter = Some(Arc::new(move |all: Value| {
            P::deserialize(&all).is_ok_and(|params| valid(&params))
                && earlier.as_ref().is_none_or(|earlier| earlier(all))
        }));
        self
    }

    /// Runs exactly these points, and any listed before. They take the place of axes.
    pub fn list(mut self, points: impl IntoIterator<Item = P>) -> Self {
        let mut points = Vec::from_iter(points.into_iter().map(|point| self.point(point)));
        match &mut self.design {
            Sampling::List(earlier) => earlier.append(&mut points),
            other => *other = Sampling::List(points),
        }
        self
    }

    /// Runs every combination of so many evenly spaced levels of each axis, and of all choices.
    pub fn grid(self, levels: usize) -> Self {
        self.design(Sampling::Grid(levels))
    }

    /// Runs so many independent random points. Raising the number keeps the earlier ones.
    pub fn random(self, points: usize) -> Self {
        self.design(Sampling::Random(points))
    }

    /// Runs a Latin hypercube: so many points, one in each equal slice of every axis.
    pub fn latin_hypercube(self, points: usize) -> Self {
        self.design(Sampling::LatinHypercube(points))
    }

    /// Runs so many points of a scrambled Sobol sequence, which fills the space evenly. Raising the
    /// number keeps the earlier ones. The default design is 256 of these.
    pub fn sobol(self, points: usize) -> Self {
        self.design(Sampling::Sobol(points))
    }

    fn design(mut self, design: Sampling) -> Self {
        if matches!(self.design, Sampling::List(_)) {
            self.flaw
                .get_or_insert("a sweep has either a list of points or another design".to_owned());
        }
        Self { design, ..self }
    }

    fn point(&mut self, point: P) -> Value {
        let json = self.json(&point);
        if P::deserialize(&json).is_ok_and(|again| again != point) {
            self.flaw.get_or_insert(format!(
                "the parameters lose something on their way through serde, such as a skipped field \
                 or a NaN; all that is kept is {json}"
            ));
        }
        json
    }

    fn axis(mut self, name: &str, values: Values) -> Self {
        let place = self.space.axes.partition_point(|axis| *axis.name < *name);
        self.space.axes.insert(place, Axis { name: name.to_owned(), values });
        self
    }

    fn json(&mut self, value: impl Serialize) -> Value {
        to_json(value).unwrap_or_else(|flaw| {
            self.flaw.get_or_insert(flaw);
            Value::Null
        })
    }
}

impl<S: 'static> Tester<S> {
    /// A test of the model that `build` makes from parameters and a seed, at each point of a sweep.
    /// [`runs`](Self::runs) then sets the replicates at each point.
    #[track_caller]
    pub fn sweep<P, M: Driver<State = S>>(
        name: &str,
        sweep: Sweep<P>,
        build: impl Fn(&P, u64) -> M + Send + Sync + 'static,
    ) -> Self
    where
        P: Serialize + DeserializeOwned + 'static,
    {
        Self::try_sweep(name, sweep, move |params, seed| Ok(build(params, seed)))
    }

    /// The same, for a model whose making can fail.
    #[track_caller]
    pub fn try_sweep<P, M: Driver<State = S>>(
        name: &str,
        sweep: Sweep<P>,
        build: impl Fn(&P, u64) -> Outcome<M> + Send + Sync + 'static,
    ) -> Self
    where
        P: Serialize + DeserializeOwned + 'static,
    {
        let Sweep { mut space, design, flaw, .. } = sweep;
        let has_axes = !space.axes.is_empty();
        design.imply_axes(&mut space);
        let space = Arc::new(space);
        let own = space.clone();
        let decode = move |params: &Params| Outcome::Ok(P::deserialize(own.fill(params)?)?);
        let own = space.clone();
        let explain = Explain { is_continuous: design.is_continuous() };
        let points = move |seed| match &flaw {
            Some(flaw) => Err(Error::Setup(flaw.clone())),
            None => design.points(&own, has_axes, seed),
        };
        let mut tester = Self::from_parts(
            name,
            Arc::new(move |params, seed, monitor| build(&decode(params)?, seed)?.drive(monitor)),
        );
        (tester.space, tester.points) = (space, Arc::new(points));
        tester.explainer = Some(Arc::new(explain));
        tester
    }
}
