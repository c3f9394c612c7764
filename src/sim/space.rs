//! The parameters that a model can be given.

use std::sync::Arc;

use serde_json::Value;

use super::axis::Axis;
use super::params::Params;
use super::simulation::Outcome;

/// Tells valid parameters, given as the whole struct in JSON, from invalid ones.
pub(crate) type Filter = dyn Fn(Value) -> bool + Send + Sync;

/// The default parameters, and the axes along which they vary. Empty for a model that takes none.
#[derive(Clone, Default)]
pub(crate) struct Space {
    pub defaults: Value,
    /// In order of name, as [`Params`] are.
    pub axes: Vec<Axis>,
    pub filter: Option<Arc<Filter>>,
    /// Reads the whole struct from JSON, to see that it can be.
    pub read: Option<fn(Value) -> Outcome>,
}

impl Space {
    /// The whole parameter struct, in JSON: the defaults, with `params` set.
    pub fn fill(&self, params: &Params) -> Outcome<Value> {
        let mut all = self.defaults.clone();
        for (name, value) in params.iter() {
            *field(&mut all, name)? = value;
        }
        Ok(all)
    }

    /// Whether the parameter struct can hold a point.
    pub fn check(&self, params: &Params) -> Outcome {
        self.read.map_or(Ok(()), |read| read(self.fill(params)?))
    }

    pub fn default_of(&self, name: &str) -> Outcome<Value> {
        Ok(field(&mut self.defaults.clone(), name)?.take())
    }

    pub fn is_valid(&self, params: &Params) -> bool {
        self.filter.as_ref().is_none_or(|filter| self.fill(params).is_ok_and(|all| filter(all)))
    }

    /// Each axis's position, from 0 to 1, if the point lies on these axes and no others.
    pub fn positions(&self, params: &Params) -> Option<Vec<f64>> {
        let positions = self.axes.iter().map(|axis| axis.position(&params.get(&axis.name)?));
        (params.iter().len() == self.axes.len()).then(|| positions.collect()).flatten()
    }

    /// The point at these positions.
    pub fn at(&self, positions: &[f64]) -> Params {
        self.axes
            .iter()
            .zip(positions)
            .map(|(axis, &position)| (&*axis.name, axis.at(position)))
            .collect()
    }
}

fn field<'a>(all: &'a mut Value, path: &str) -> Outcome<&'a mut Value> {
    path.split('.').try_fold(all, |outer, name| {
        let Some(fields) = outer.as_object_mut() else {
            return Err(format!(
                "there is no parameter `{path}`: `{name}` would have to be a field of a struct"
            )
            .into());
        };
        if !fields.contains_key(name) {
            let known = Vec::from_iter(fields.keys().map(String::as_str)).join(", ");
            return Err(
                format!("there is no parameter `{path}`; at that place there is: {known}").into()
            );
        }
        Ok(&mut fields[name])
    })
}
