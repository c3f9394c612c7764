//! JSON Lines, and arrays of objects, as tables. Nested keys are joined with dots.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::Value;

use super::batch::Batch;
use super::cell::{Cell, Words};
use super::delimited::Sink;
use super::files::Task;
use super::layout::Layout;
use super::part::Part;
use super::source::{Capped, Source};
use super::{Format, Role, flame_log, limits, table};
use crate::Error;

/// Keys that hold a run's parameters, and keys that add nothing to the names below them.
const PARAMETERS: [&str; 2] = ["params", "parameters"];
const METRICS: &str = "metrics";
const BATCH_CELLS: usize = 1 << 15;

/// Takes a document and the line on which it starts, and says whether to go on.
type Visitor<'a> = dyn FnMut(Value, u64) -> Result<bool, Error> + 'a;

/// Gives each top-level object in turn, or each object of a top-level array. An object may span
/// lines. Python and FLAME GPU write NaN and Infinity bare, which JSON forbids, so they get quotes.
pub(super) fn documents(source: &Source, visit: &mut Visitor) -> Result<(), Error> {
    let text = Capped::new(source.open()?, limits::DOCUMENT, "holds a JSON object of");
    let (mut text, place) = (BufReader::with_capacity(1 << 16, text), &source.place);
    let (mut document, mut line, mut first_line, mut depth) = (Vec::new(), 1, 1, 0usize);
    let mut values = 0;
    let (mut in_text, mut is_escaped, mut in_word, mut in_array, mut in_remark) =
        (false, false, false, false, false);
    loop {
        let bytes = text.fill_buf().map_err(|error| place.at(first_line).unreadable(error))?;
        let (length, mut has_ended_one) = (bytes.len(), false);
        if length == 0 {
            return match depth > 0 || in_array {
                true => Err(place
                    .at(first_line)
                    .error("the file is cut off inside the JSON that starts here")),
                false => Ok(()),
            };
        }
        for &byte in bytes {
            line += u64::from(byte == b'\n');
            if in_text {
                document.push(byte);
                (in_text, is_escaped) = (is_escaped || byte != b'"', !is_escaped && byte == b'\\');
                continue;
            }
            if depth == 0 {
                match byte {
                    b'\n' | b'\r' => in_remark = false,
                    b'`' | b'#' | b'/' => in_remark = true,
                    _ if in_remark => {}
                    b'{' => (document, depth, first_line, values) = (vec![byte], 1, line, 0),
                    b'[' | b']' if in_array == (byte == b']') => in_array = !in_array,
                    b',' | b' ' | b'\t' => {}
                    _ => return Err(place.at(line).error("this is not a JSON object")),
                }
                continue;
            }
            if in_word != (byte == b'N' || byte == b'I' || (in_word && byte.is_ascii_alphabetic()))
            {
                in_word = !in_word;
                let sign = usize::from(in_word && document.ends_with(b"-"));
                document.insert(document.len() - sign, b'"');
            }
            document.push(byte);
            match byte {
                b'"' => in_text = true,
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            values += usize::from(byte == b',' || byte == b'[') + 8 * usize::from(byte == b'{');
            if values > limits::VALUES {
                return Err(place.at(first_line).error(format!(
                    "the JSON object has more values than the limit of {}",
                    limits::VALUES
                )));
            }
            if depth > limits::NESTING {
                return Err(place.at(line).error(format!(
                    "the JSON is nested deeper than the limit of {}",
                    limits::NESTING
                )));
            }
            if depth == 0 {
                let value = serde_json::from_slice(&document).map_err(|error| {
                    let cause = error.to_string();
                    let cause = cause.split(" at line ").next().unwrap_or("");
                    place
                        .at(first_line + (error.line() as u64).saturating_sub(1))
                        .error(format!("the JSON is damaged: {cause}"))
                })?;
                if !visit(value, first_line)? {
                    return Ok(());
                }
                has_ended_one = true;
            }
        }
        text.consume(length);
        if has_ended_one {
            text.get_mut().used = 0;
        }
    }
}

/// A scalar, or an array with all the scalars within it.
pub(super) fn cell_of(value: &Value, words: &mut Words) -> Cell {
    fn gather(value: &Value, words: &mut Words, items: &mut Vec<Cell>) {
        match value {
            Value::Array(inner) => inner.iter().for_each(|item| gather(item, words, items)),
            other => items.push(cell_of(other, words)),
        }
    }
    match value {
        Value::Null => Cell::MISSING,
        Value::Bool(truth) => {
            if *truth {
                Cell::TRUE
            } else {
                Cell::FALSE
            }
        }
        Value::Number(number) => Cell::of(number.as_f64().unwrap_or(f64::NAN)),
        Value::String(text) => words.parse(text.trim()),
        Value::Object(_) => words.text(&value.to_string()),
        Value::Array(_) => {
            let mut items = Vec::new();
            gather(value, words, &mut items);
            words.list(items)
        }
    }
}

/// Gives each value under its dotted name, and says whether it stood among the parameters. An array
/// of objects, such as one for each agent, gives an array for each of their keys.
fn flatten(
    value: &Value,
    name: &mut String,
    is_setting: bool,
    take: &mut dyn FnMut(&str, &Value, bool),
) {
    match value {
        Value::Object(fields) => {
            let length = name.len();
            for (key, inner) in fields {
                let holds_settings =
                    length == 0 && inner.is_object() && PARAMETERS.contains(&&**key);
                if !(holds_settings || length == 0 && inner.is_object() && key == METRICS) {
                    name.extend([if length == 0 { "" } else { "." }, key.trim()]);
                }
                flatten(inner, name, is_setting || holds_settings, take);
                name.truncate(length);
            }
        }
        Value::Array(items) if items.first().is_some_and(Value::is_object) => {
            let mut columns = serde_json::Map::new();
            for (key, item) in items.iter().filter_map(Value::as_object).flatten() {
                let column = columns.entry(key).or_insert(Value::Array(Vec::new()));
                column.as_array_mut().into_iter().for_each(|column| column.push(item.clone()));
            }
            flatten(&Value::Object(columns), name, is_setting, take);
        }
        other => take(name, other, is_setting),
    }
}

pub(super) fn read(source: &Source, task: Task) -> Result<Part, Error> {
    // A key may first appear on any line, though few files have a new one after the first lines.
    let has_more_keys = AtomicBool::new(false);
    let part = read_with_keys(source, task, 1000, &has_more_keys);
    if has_more_keys.load(Relaxed) {
        read_with_keys(source, task, u64::MAX, &has_more_keys)
    } else {
        part
    }
}

/// Reads the keys that the first `surveyed` objects have, and stops if another comes.
fn read_with_keys(
    source: &Source,
    task: Task,
    mut surveyed: u64,
    has_more_keys: &AtomicBool,
) -> Result<Part, Error> {
    let (mut names, mut index, mut sample) =
        (Vec::new(), HashMap::new(), Vec::<Vec<String>>::new());
    let (mut settings, mut is_log) = (Vec::new(), false);

    documents(source, &mut |document, line| {
        is_log = names.is_empty() && flame_log::is_log(&document);
        let mut row = Vec::new();
        flatten(&document, &mut String::new(), false, &mut |name, value, is_setting| {
            if !index.contains_key(name) {
                index.insert(name.to_owned(), names.len());
                settings.extend(is_setting.then_some(names.len()));
                names.push(name.to_owned());
            }
            if sample.len() < 20 {
                row.resize(names.len(), String::new());
                row[index[name]] = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            }
        });
        sample.extend((sample.len() < 20).then_some(row));
        match names.len() > limits::COLUMNS && !is_log {
            true => Err(super::header::too_wide(source, line, limits::COLUMNS)),
            false => {
                surveyed -= 1;
                Ok(!is_log && surveyed > 0)
            }
        }
    })?;
    if is_log {
        return flame_log::read(source, task);
    }
    let mut layout =
        Layout::of(&names, &sample, Format::JsonLines, task.is_alone, task.import, &source.place)?;
    for column in settings {
        layout.columns[column].role.get_or_insert(Role::Parameter);
    }
    let seed = layout.find(Role::Seed);
    let rows = |_, sink: &mut Sink| {
        let (mut batch, mut goes_on) = (Batch::new(names.len()), true);
        documents(source, &mut |document, line| {
            batch.columns.iter_mut().for_each(|column| column.push(Cell::EMPTY));
            let (row, mut is_new) = (batch.len(), false);
            batch.lines.push(line);
            flatten(&document, &mut String::new(), false, &mut |name, value, _| {
                let Some(&column) = index.get(name) else {
                    is_new = true;
                    return;
                };
                let is_long =
                    Some(column) == seed && value.as_f64().is_some_and(|seed| seed.abs() >= 1e15);
                batch.columns[column][row] = if is_long {
                    batch.words.text(&value.to_string())
                } else {
                    cell_of(value, &mut batch.words)
                };
            });
            if is_new {
                has_more_keys.store(true, Relaxed);
                return Err(source.place.at(line).error("the file changed while it was read"));
            }
            if batch.len() * (names.len() + 1) >= BATCH_CELLS || batch.words.0.len() >= 1024 {
                goes_on = sink(&batch)?;
                batch.clear();
            }
            Ok(goes_on)
        })?;
        if goes_on {
            sink(&batch)?;
        }
        Ok(true)
    };
    table::read(&rows, layout, task.import, &source.place, task.keeps_traces)
}
