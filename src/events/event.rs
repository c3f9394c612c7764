//! One entry of an event log.

use std::borrow::Cow;
use std::time::SystemTime;

use serde::Serialize;
use serde_json::Value;

/// Something that an agent did. All but the action is optional:
/// `Event { actor: Some(3), ..Event::new("like") }`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Event {
    /// The kind of action.
    pub action: Cow<'static, str>,
    /// Who did it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<u64>,
    /// To whom, or to what.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<u64>,
    /// What was posted or sent.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub content: Value,
    /// Why the action failed. `None` means that it succeeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What the actor saw.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub observed: Value,
    /// When, by the model's clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
    /// When, by the real clock. It is logged, and never compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub real_time: Option<SystemTime>,
    /// The edges that the action added to the graph.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub linked: Vec<(u64, u64)>,
    /// The edges that it removed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unlinked: Vec<(u64, u64)>,
}

impl Event {
    /// A successful action, with nothing else known.
    pub fn new(action: impl Into<Cow<'static, str>>) -> Self {
        Self { action: action.into(), ..Self::default() }
    }
}
