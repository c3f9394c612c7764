//! JSON Lines, and arrays of objects, as tables. Nested keys are joined with dots.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::Value;

use super::layout::TableHead;
use super::read::read_table;
use crate::Error;
use crate::import::batch::{BatchSink, FieldKind, RowBatch};
use crate::import::cell::FileCell;
use crate::import::draft::FileRuns;
use crate::import::json::{cell_of, documents};
use crate::import::limits;
use crate::import::options::ReadTask;
use crate::import::roles::Format;
use crate::import::source::InputFile;

/// Keys that hold a run's parameters, and keys that add nothing to the names below them.
const PARAMETERS: [&str; 2] = ["params", "parameters"];
const METRICS: &str = "metrics";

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

pub(in crate::import) fn read(source: &InputFile, task: ReadTask) -> Result<FileRuns, Error> {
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
    source: &InputFile,
    task: ReadTask,
    mut surveyed: u64,
    has_more_keys: &AtomicBool,
) -> Result<FileRuns, Error> {
    let (mut names, mut index, mut sample) =
        (Vec::new(), HashMap::new(), Vec::<Vec<String>>::new());
    let mut settings = Vec::new();

    documents(source, &mut |document, line| {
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
        match names.len() > limits::COLUMNS {
            true => Err(source.place.at(line).too_wide(limits::COLUMNS)),
            false => {
                surveyed -= 1;
                Ok(surveyed > 0)
            }
        }
    })?;

    let rows = |kinds: Vec<FieldKind>, sink: &mut BatchSink| {
        let (mut batch, mut goes_on) = (RowBatch::new(names.len()), true);
        documents(source, &mut |document, line| {
            batch.columns.iter_mut().for_each(|column| column.push(FileCell::EMPTY));
            let (row, mut is_new) = (batch.len(), false);
            batch.lines.push(line);
            flatten(&document, &mut String::new(), false, &mut |name, value, _| {
                let Some(&column) = index.get(name) else {
                    is_new = true;
                    return;
                };
                let is_long = kinds[column] == FieldKind::Label
                    && value.as_f64().is_some_and(|seed| seed.abs() >= 1e15);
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
            goes_on = batch.send_if_full(sink)?;
            Ok(goes_on)
        })?;
        if goes_on {
            sink(&mut batch)?;
        }
        Ok(true)
    };
    let (format, place) = (Format::JsonLines, source.place.clone());
    read_table(
        &rows,
        &TableHead { names: &names, sample: &sample, parameters: &settings, format, place },
        task,
    )
}
