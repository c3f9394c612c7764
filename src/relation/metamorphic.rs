//! The `Relation`: a change to the model, and what must follow from it.

use std::fmt::Debug;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::compare::{self, Rules};
use super::trial::{Arm, Trial};
use crate::Error;
use crate::error::require;
use crate::record::tolerance::Tolerance;
use crate::run::Driver;
use crate::sim::Params;
use crate::tester::Tester;

/// Steps over which a shifted run must equal its twin. Later, chaos magnifies rounding.
const RIGID_STEPS: u64 = 4;
const DISCRETISATION: f64 = 0.05;

/// Makes one version's runs, from the test's own tester and a number of steps.
type Version<S> =
    dyn for<'a> Fn(&Tester<S>, &'a Trial, u64) -> Result<Arm<'a>, Error> + Send + Sync;

/// A metamorphic relation: a change to the parameters, the initial state or the implementation,
/// and what must follow from it. Runs before and after are paired by seed.
///
/// ```
/// # use simwarden::Relation;
/// # use simwarden::prelude::*;
/// # struct Walk { stream: Stream, x: f64, drift: f64 }
/// # impl Simulation for Walk {
/// #     fn step(&mut self) -> Outcome { Ok(self.x += self.drift + self.stream.normal()) }
/// # }
/// Tester::new("walk", |seed| Walk { stream: Stream::new(seed, "walk"), x: 0.0, drift: 0.0 })
///     .track(value("x", |walk: &Walk| walk.x))
///     .relation(Relation::start("wind", |walk: &mut Walk| walk.drift = 0.1).larger("x"))
///     .assert();
/// ```
#[must_use]
pub struct Relation<S> {
    name: String,
    /// Each is compared with the one before.
    versions: Vec<Arc<Version<S>>>,
    /// Whether the model as it is comes first.
    has_base: bool,
    /// Whether the changed model is built from its seed alone.
    ignores_params: bool,
    rules: Rules,
}

/// The change.
impl<S: 'static> Relation<S> {
    /// Changes each run's initial state.
    pub fn start(name: &str, change: impl Fn(&mut S) + Send + Sync + 'static) -> Self {
        let change = Arc::new(change);
        Self::of(name, move |tester| {
            let change = change.clone();
            tester.with_start(move |model| change(model))
        })
    }

    /// Builds the model another way: with other settings, or another implementation of a part.
    /// It is refused in a sweep, since `build` gets no parameters.
    pub fn model<M: Driver<State = S>>(
        name: &str,
        build: impl Fn(u64) -> M + Send + Sync + 'static,
    ) -> Self {
        let build = Arc::new(move |_: &Params, seed, monitor| build(seed).drive(monitor));
        Self {
            ignores_params: true,
            ..Self::of(name, move |tester| Tester { build: build.clone(), ..tester.clone() })
        }
    }

    /// Changes the parameters at each point of a sweep. `P` is the sweep's parameter struct.
    pub fn params<P: Serialize + DeserializeOwned>(
        name: &str,
        change: impl Fn(&mut P) + Send + Sync + 'static,
    ) -> Self {
        let change = Arc::new(change);
        Self::of(name, move |tester| {
            let (change, space, build) =
                (change.clone(), tester.space.clone(), tester.build.clone());
            let changed = move |params: &Params, seed, monitor| {
                let mut own = P::deserialize(space.fill(params)?)
                    .map_err(|error| format!("these are not the sweep's parameters: {error}"))?;
                change(&mut own);
                build(&serde_json::from_value(serde_json::to_value(own)?)?, seed, monitor)
            };
            Tester { build: Arc::new(changed), ..tester.clone() }
        })
    }

    /// Swaps the model for another implementation, of any type, whose trackers have the same names.
    pub fn against<T: 'static>(name: &str, other: Tester<T>) -> Self {
        let version = version(move |_, trial, steps| {
            trial.arm(&other.clone().shortened(steps), "the other model")
        });
        Self::beside(name, vec![version])
    }

    /// Sets a value along an axis, in each run's initial state. With [`larger`](Self::larger) or
    /// [`smaller`](Self::smaller), a metric must be monotone along it, and differ between its ends.
    pub fn along<T>(
        name: &str,
        values: impl IntoIterator<Item = T>,
        set: impl Fn(&mut S, T) + Send + Sync + 'static,
    ) -> Self
    where
        T: Clone + Debug + Send + Sync + 'static,
    {
        let set = Arc::new(set);
        let at = |value: T| {
            let set = set.clone();
            version(move |tester, trial, steps| {
                let (set, own) = (set.clone(), value.clone());
                let tester = tester.with_start(move |model| set(model, own.clone()));
                trial.arm(&tester.shortened(steps), &format!("{value:?}"))
            })
        };
        Self { has_base: false, ..Self::beside(name, values.into_iter().map(at).collect()) }
    }

    fn of(name: &str, change: impl Fn(&Tester<S>) -> Tester<S> + Send + Sync + 'static) -> Self {
        let version = version(move |tester, trial, steps| {
            trial.arm(&change(tester).shortened(steps), "the changed model")
        });
        Self::beside(name, vec![version])
    }

    /// The model as it is, and then these versions of it.
    fn beside(name: &str, versions: Vec<Arc<Version<S>>>) -> Self {
        Self {
            name: name.to_owned(),
            versions,
            has_base: true,
            ignores_params: false,
            rules: Rules::default(),
        }
    }
}

fn version<S>(
    make: impl for<'a> Fn(&Tester<S>, &'a Trial, u64) -> Result<Arm<'a>, Error> + Send + Sync + 'static,
) -> Arc<Version<S>> {
    Arc::new(make)
}

/// The common relations, which need only the transformation.
impl<S: 'static> Relation<S> {
    /// Moving everything by one offset on a torus changes nothing: each run equals its twin for
    /// four steps, and they agree in distribution after. Leave out positions with [`except`](Self::except).
    pub fn shift(shift: impl Fn(&mut S) + Send + Sync + 'static) -> Self {
        let mut relation = Self::start("shift on the torus", shift).same_behaviour();
        relation.rules.equal_for = Some(RIGID_STEPS);
        relation
    }

    /// Mirroring the world leaves the behaviour the same. Give a metric that changes sign to
    /// [`scaled`](Self::scaled), with a factor of -1.
    pub fn mirror(mirror: impl Fn(&mut S) + Send + Sync + 'static) -> Self {
        Self::start("mirror", mirror).same_behaviour()
    }

    /// Reordering or renumbering the agents leaves the behaviour the same.
    pub fn relabel(relabel: impl Fn(&mut S) + Send + Sync + 'static) -> Self {
        Self::start("relabel agents", relabel).same_behaviour()
    }

    /// With half the time step, and two steps for each, every metric's mean stays within 5%, and so do
    /// each population's size and the run's length. The latter can be left out as `"run length"`.
    pub fn halve_time_step(halve: impl Fn(&mut S) + Send + Sync + 'static) -> Self {
        let halved = Arc::new(halve);
        let twice = move |tester: &Tester<S>| {
            let halve = halved.clone();
            let mut tester = tester.with_start(move |model| halve(model));
            tester.probes.steps_twice = true;
            tester
        };
        let mut relation = Self::of("halve the time step", twice);
        relation.rules.size_margin = Some(DISCRETISATION);
        relation.equivalent(Tolerance::Relative(DISCRETISATION))
    }

    /// With another number of agents, every metric's mean stays within 5%. Give totals to
    /// [`scaled`](Self::scaled).
    pub fn scale_population<M: Driver<State = S>>(
        build: impl Fn(u64) -> M + Send + Sync + 'static,
    ) -> Self {
        Self::model("scale the population", build).equivalent(Tolerance::Relative(DISCRETISATION))
    }
}

/// What must follow. A rule about one metric takes it out of the rules about all.
impl<S> Relation<S> {
    /// Every run equals its twin, up to rounding.
    pub fn exactly_equal(mut self) -> Self {
        self.rules.equal_for = Some(u64::MAX);
        self
    }

    /// No difference can be found, in any statistic or window, by the test that compares with a baseline.
    pub fn same_behaviour(mut self) -> Self {
        self.rules.is_same = true;
        self
    }

    /// Every metric's mean is shown to stay within a margin, by an equivalence test.
    pub fn equivalent(mut self, margin: Tolerance) -> Self {
        self.rules.margin = Some(margin);
        self
    }

    /// A metric's mean rises.
    pub fn larger(mut self, metric: &str) -> Self {
        self.rules.directions.push((metric.to_owned(), 1.0));
        self
    }

    /// A metric's mean falls.
    pub fn smaller(mut self, metric: &str) -> Self {
        self.rules.directions.push((metric.to_owned(), -1.0));
        self
    }

    /// A metric's mean is multiplied by `factor`, within a margin.
    pub fn scaled(mut self, metric: &str, factor: f64, margin: Tolerance) -> Self {
        self.rules.factors.push((metric.to_owned(), factor, margin));
        self
    }

    /// Nothing is claimed of a metric, or of any metric of a tracker.
    pub fn except(mut self, metric: &str) -> Self {
        self.rules.exceptions.push(metric.to_owned());
        self
    }

    /// Sets the highest chance of a green for a direction or a margin that does not hold. The default is 0.01.
    pub fn miss_rate(mut self, rate: f64) -> Self {
        self.rules.miss_rate = rate;
        self
    }
}

impl<S: 'static> Tester<S> {
    /// Adds a metamorphic relation. It shares the test's false-alarm rate, and the test then has no
    /// baseline unless it [names one](Self::baseline).
    pub fn relation(self, relation: Relation<S>) -> Self {
        let Relation { name, versions, has_base, ignores_params, rules } = relation;
        self.claim(name, true, move |tester, trial, budget| {
            validate(
                versions.len() + usize::from(has_base),
                ignores_params && !tester.space.axes.is_empty(),
            )?;
            let arms = |steps: u64| {
                let base = has_base.then(|| match steps < tester.settings.steps {
                    true => trial.arm(&tester.clone().shortened(steps), "the model"),
                    false => trial.base(tester),
                });
                base.into_iter()
                    .chain(versions.iter().map(|version| version(tester, trial, steps)))
                    .collect()
            };
            compare::decide(&rules, trial, budget, &arms)
        })
    }

    /// The same test over so many steps. If that cuts it short, facts are left out, and trackers
    /// that would miss their steps capture at the end.
    fn shortened(mut self, steps: u64) -> Self {
        if steps < self.settings.steps {
            self.probes.facts.clear();
        }
        for (label, _) in
            self.probes.trackers.iter_mut().filter(|(label, _)| !label.schedule.fits(steps))
        {
            label.schedule = crate::sim::Schedule::end();
        }
        self.steps(steps)
    }
}

fn validate(versions: usize, loses_params: bool) -> Result<(), Error> {
    require!(versions >= 2, "an axis needs at least two values");
    require!(
        !loses_params,
        "the changed model would not get the sweep's parameters; use `Relation::params`, or `Relation::against` with a sweep"
    );
    Ok(())
}
