//! A serde serializer that follows a path through a value and captures what it finds there.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use serde::ser::{self, Serialize};

use super::named::is_same;
use super::sample::Population;
use super::sink::Capture;
use super::survey::{MOST_TEXTS, Survey};
use crate::sim::stable_hash;

/// Deeper values are refused: they are nearly always a cycle.
const MOST_DEPTH: u32 = 64;
/// How many of the fields that exist an error lists.
const MOST_LISTED: usize = 40;

#[derive(Debug)]
pub(super) enum Segment {
    /// A field, a map key or, if it is a number, an element.
    Named {
        name: String,
        index: Option<usize>,
    },
    Every,
}

impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if let Self::Named { name, .. } = self { name } else { "[*]" })
    }
}

/// Captures every number and category in `value`.
pub(super) fn flatten<T: Serialize + ?Sized>(value: &T, out: &mut Capture) {
    Walk::new(out).enter(value, &[]);
}

/// The first infinite number in a value, by the name that a tracker called `name` would give it.
pub(crate) fn infinite_field(name: &str, value: &impl Serialize) -> Option<Arc<str>> {
    let mut capture = Capture::with_trace(name.into(), false);
    flatten(value, &mut capture);
    let mut metrics = capture.open_values();
    metrics
        .find(|(_, values, _)| values.iter().any(|value| value.is_infinite()))
        .map(|(name, ..)| name.clone())
}

pub(super) struct Walk<'a> {
    out: &'a mut Capture,
    found: bool,
    depth: u32,
    /// The map key whose value comes next.
    key: String,
    /// When set, collects what stood where the path did not match, by segments left.
    pub misses: Option<BTreeMap<usize, BTreeSet<String>>>,
    /// Set for a walk through a whole state.
    pub survey: Option<Survey<'a>>,
    /// Whether `key` is an agent's id rather than a field's name.
    is_key_id: bool,
    /// Takes the `id` field of each agent of a whole state.
    ids: Option<Box<(Capture, Segment)>>,
}

impl<'a> Walk<'a> {
    pub fn new(out: &'a mut Capture) -> Self {
        Self {
            out,
            found: false,
            depth: 0,
            key: String::new(),
            misses: None,
            survey: None,
            is_key_id: false,
            ids: None,
        }
    }

    /// Captures what lies at `path`, and says whether anything does.
    pub fn find<T: Serialize + ?Sized>(&mut self, value: &T, path: &[Segment]) -> bool {
        self.out.owner = None;
        self.enter(value, path);
        self.found
    }

    #[inline(always)]
    fn enter<T: Serialize + ?Sized>(&mut self, value: &T, path: &[Segment]) {
        if let Err(Refused(problem)) = value.serialize(PathCursor { walk: self, path }) {
            self.out.fail(*problem);
        }
    }

    /// Goes on after one segment has matched.
    #[inline(always)]
    fn advance<T: Serialize + ?Sized>(&mut self, value: &T, rest: &[Segment]) {
        if rest.is_empty() {
            self.found = true;
            if self.out.log.is_some() {
                self.out.write_log(serde_json::to_value(value));
            }
        }
        self.enter(value, rest);
    }

    /// Captures a part of a value that the path ended at, as a metric of its own if it has a name.
    fn flatten<T: Serialize + ?Sized>(&mut self, name: Option<&str>, value: &T) -> Done {
        if self.depth == MOST_DEPTH {
            self.out.fail(format!("a value is nested more than {MOST_DEPTH} deep"));
        }
        // Stopping at the first problem keeps a branching cycle from being walked for ever.
        self.out.check().map_err(ser::Error::custom)?;
        let (outer, known) = (self.out.current, self.out.channels.len());
        self.out.current = name.map_or(outer, |name| self.out.field(name));
        let channel = &mut self.out.channels[self.out.current];
        if let (Some(survey), Some(_)) = (&self.survey, name) {
            if self.out.current == known {
                let type_name = std::any::type_name::<T>();
                channel.omission =
                    survey.omission(&channel.name, type_name, self.out.owner.is_some());
            }
            channel.population = survey.population;
        }
        if channel.omission.is_none() {
            self.depth += 1;
            self.enter(value, &[]);
            self.depth -= 1;
        }
        self.out.current = outer;
        Ok(())
    }

    /// Captures one element of a sequence or map in a whole state. The outermost are agents.
    fn member<T: Serialize + ?Sized>(&mut self, place: u64, key: Option<u64>, value: &T) -> Done {
        if self.out.owner.is_some() {
            return self.flatten(None, value);
        }
        let id = if self.out.wants_ids() { key.or_else(|| self.id_field(value)) } else { None };
        let own = Population { has_ids: key.is_some(), ..Population::default() };
        self.out.channels[self.out.current].population = Some(own);
        let home = Some(self.out.current as u64);
        self.set_agent(Some((
            id.unwrap_or(place),
            Population { home, has_ids: id.is_some(), ..own },
        )));
        let done = self.flatten(None, value);
        self.set_agent(None);
        done
    }

    fn set_agent(&mut self, agent: Option<(u64, Population)>) {
        self.out.owner = agent.map(|(id, _)| id);
        self.survey.iter_mut().for_each(|survey| survey.population = agent.map(|(_, own)| own));
    }

    fn id_field<T: Serialize + ?Sized>(&mut self, agent: &T) -> Option<u64> {
        let (ids, path) = &mut **self.ids.get_or_insert_with(|| {
            let path = Segment::Named { name: "id".to_owned(), index: None };
            Box::new((Capture::with_trace("id".into(), false), path))
        });
        ids.begin(0);
        Walk::new(ids).find(agent, std::slice::from_ref(path));
        let &id = ids.channels[0].series.open_values().first().filter(|id| id.is_finite())?;
        Some(if id as u64 as f64 == id { id as u64 } else { id.to_bits() })
    }

    #[inline(always)]
    fn miss(&mut self, path: &[Segment], found: &str) {
        if self.misses.is_some() {
            self.note_miss(path.len(), found);
        }
    }

    #[cold]
    fn note_miss(&mut self, left: usize, found: &str) {
        let listed = self.misses.get_or_insert_default().entry(left).or_default();
        if listed.len() < MOST_LISTED {
            listed.insert(found.to_owned());
        }
    }
}

// Boxed twice over so that a result fits in a register.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
#[allow(clippy::box_collection)]
struct Refused(Box<String>);

impl ser::Error for Refused {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Box::new(message.to_string()))
    }
}

type Done = Result<(), Refused>;

/// A value, with the path that is left to follow inside it.
struct PathCursor<'w, 'a> {
    walk: &'w mut Walk<'a>,
    path: &'w [Segment],
}

impl<'w, 'a> PathCursor<'w, 'a> {
    #[inline(always)]
    fn number(self, value: f64) -> Done {
        match self.path {
            [] => self.walk.out.number(value),
            _ => self.walk.miss(self.path, "a number"),
        }
        Ok(())
    }

    #[inline(always)]
    fn parts(self, numbered: bool) -> Result<Parts<'w, 'a>, Refused> {
        Ok(Parts { walk: self.walk, path: self.path, next: 0, numbered })
    }

    fn label(self, label: &str) -> Done {
        match self.path {
            [] => self.walk.out.category(label),
            _ => self.walk.miss(self.path, "text"),
        }
        Ok(())
    }

    /// A variant with data counts as a category too.
    fn variant(&mut self, name: &str) {
        if self.path.is_empty() {
            self.walk.out.category(name);
        }
    }
}

macro_rules! numbers {
    ($($method:ident $type:ty)*) => {$(
        #[inline(always)]
        fn $method(self, value: $type) -> Done {
            self.number(value as f64)
        }
    )*};
}

impl<'w, 'a> ser::Serializer for PathCursor<'w, 'a> {
    type Ok = ();
    type Error = Refused;
    type SerializeSeq = Parts<'w, 'a>;
    type SerializeTuple = Parts<'w, 'a>;
    type SerializeTupleStruct = Parts<'w, 'a>;
    type SerializeTupleVariant = Parts<'w, 'a>;
    type SerializeMap = Parts<'w, 'a>;
    type SerializeStruct = Parts<'w, 'a>;
    type SerializeStructVariant = Parts<'w, 'a>;

    numbers! {
        serialize_i8 i8 serialize_i16 i16 serialize_i32 i32 serialize_i64 i64 serialize_i128 i128
        serialize_u8 u8 serialize_u16 u16 serialize_u32 u32 serialize_u64 u64 serialize_u128 u128
        serialize_f64 f64
    }

    #[inline(always)]
    fn serialize_f32(self, value: f32) -> Done {
        if self.path.is_empty() {
            self.walk.out.note_type::<f32>();
        }
        self.number(value.into())
    }

    #[inline(always)]
    fn serialize_bool(self, value: bool) -> Done {
        self.number(f64::from(value))
    }

    fn serialize_char(self, value: char) -> Done {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Done {
        let channel = &mut self.walk.out.channels[self.walk.out.current];
        if self.walk.survey.is_some() && channel.categories.len() > MOST_TEXTS {
            channel.omission = Some("free text");
        }
        self.label(value)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Done {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Done {
        // An empty slot on the way is no agent; at the end of the path it is a missing value.
        if self.path.is_empty() { self.number(f64::NAN) } else { Ok(()) }
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Done {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, name: &'static str) -> Done {
        self.serialize_str(name)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Done {
        self.label(variant)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        mut self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Done {
        self.variant(variant);
        match self.path {
            [] => self.walk.flatten(Some(variant), value),
            _ => value.serialize(self),
        }
    }

    #[inline(always)]
    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<'w, 'a>, Refused> {
        let out = &mut *self.walk.out;
        if self.path.is_empty() && out.owner.is_none() {
            out.channels[out.current].is_list = true;
        }
        self.parts(false)
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<Parts<'w, 'a>, Refused> {
        self.parts(true)
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Parts<'w, 'a>, Refused> {
        self.parts(true)
    }

    fn serialize_tuple_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        length: usize,
    ) -> Result<Parts<'w, 'a>, Refused> {
        self.serialize_struct_variant(name, index, variant, length)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts<'w, 'a>, Refused> {
        self.parts(true)
    }

    #[inline(always)]
    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Parts<'w, 'a>, Refused> {
        self.parts(true)
    }

    fn serialize_struct_variant(
        mut self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parts<'w, 'a>, Refused> {
        self.variant(variant);
        self.parts(true)
    }
}

/// A struct, map, tuple or sequence whose parts come one by one.
struct Parts<'w, 'a> {
    walk: &'w mut Walk<'a>,
    path: &'w [Segment],
    next: usize,
    /// Whether each element is a metric of its own, as in a tuple, or all pool, as in a vector.
    numbered: bool,
}

impl Parts<'_, '_> {
    #[inline(always)]
    fn element<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        let position = self.next;
        self.next += 1;
        match self.path {
            [] if !self.numbered && self.walk.survey.is_some() => {
                return self.walk.member(position as u64, None, value);
            }
            [] => {
                return self
                    .walk
                    .flatten(self.numbered.then(|| position.to_string()).as_deref(), value);
            }
            [Segment::Every, rest @ ..] => self.agent(position as u64, value, rest),
            [Segment::Named { index, .. }, rest @ ..] if *index == Some(position) => {
                self.walk.advance(value, rest);
            }
            _ => self.walk.miss(self.path, "a sequence, to enter with [*] or an index in range"),
        }
        Ok(())
    }

    #[inline(always)]
    fn field<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Done {
        match self.path {
            [Segment::Named { name, .. }, rest @ ..] if is_same(name, key) => {
                self.walk.advance(value, rest)
            }
            [Segment::Named { .. }, ..] => self.walk.miss(self.path, key),
            _ => return self.any_field(key, value),
        }
        Ok(())
    }

    #[inline(never)]
    fn any_field<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Done {
        let [_, rest @ ..] = self.path else { return self.walk.flatten(Some(key), value) };
        self.next += 1;
        self.agent(key.parse().unwrap_or(self.next as u64 - 1), value, rest);
        Ok(())
    }

    /// The outermost `[*]` says which agent a value belongs to.
    #[inline(always)]
    fn agent<T: Serialize + ?Sized>(&mut self, id: u64, value: &T, rest: &[Segment]) {
        let outer = self.walk.out.owner;
        self.walk.out.owner = outer.or(Some(id));
        self.walk.advance(value, rest);
        self.walk.out.owner = outer;
    }
}

macro_rules! parts {
    ($($trait:ident::$method:ident($($key:ident)?) => $target:ident;)*) => {$(
        impl ser::$trait for Parts<'_, '_> {
            type Ok = ();
            type Error = Refused;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Done {
                self.$target($($key,)? value)
            }

            #[inline(always)]
            fn end(self) -> Done {
                Ok(())
            }
        }
    )*};
}

parts! {
    SerializeSeq::serialize_element() => element;
    SerializeTuple::serialize_element() => element;
    SerializeTupleStruct::serialize_field() => element;
    SerializeTupleVariant::serialize_field() => element;
    SerializeStruct::serialize_field(key) => field;
    SerializeStructVariant::serialize_field(key) => field;
}

impl ser::SerializeMap for Parts<'_, '_> {
    type Ok = ();
    type Error = Refused;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        // Agents in a map are many, and their keys matter only as ids.
        if matches!(self.path, [Segment::Every, ..]) && !self.walk.out.wants_ids() {
            return Ok(());
        }
        let key = serde_json::to_value(key).map_err(ser::Error::custom)?;
        self.walk.is_key_id = self.walk.survey.is_some() && !key.is_string();
        self.walk.key = match key {
            serde_json::Value::String(text) => text,
            other => other.to_string(),
        };
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        let key = std::mem::take(&mut self.walk.key);
        match self.walk.is_key_id {
            true => {
                let id = key.parse().unwrap_or_else(|_| stable_hash(key.as_bytes()));
                self.walk.member(id, Some(id), value)
            }
            false => self.field(&key, value),
        }
    }

    fn end(self) -> Done {
        Ok(())
    }
}
