//! The objects of a JSON file, one at a time.

use std::io::{BufRead, BufReader};

use serde_json::Value;

use super::cell::{FileCell, WordTable};
use super::limits;
use super::source::{Capped, InputFile};
use crate::Error;

/// Takes a document and the line on which it starts, and says whether to go on.
type DocumentVisitor<'a> = dyn FnMut(Value, u64) -> Result<bool, Error> + 'a;

/// Gives each top-level object in turn, or each object of a top-level array. An object may span
/// lines. Python and FLAME GPU write NaN and Infinity bare, which JSON forbids, so they get quotes.
pub(super) fn documents(source: &InputFile, visit: &mut DocumentVisitor) -> Result<(), Error> {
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
pub(super) fn cell_of(value: &Value, words: &mut WordTable) -> FileCell {
    fn gather(value: &Value, words: &mut WordTable, items: &mut Vec<FileCell>) {
        match value {
            Value::Array(inner) => inner.iter().for_each(|item| gather(item, words, items)),
            other => items.push(cell_of(other, words)),
        }
    }
    match value {
        Value::Null => FileCell::MISSING,
        Value::Bool(truth) => {
            if *truth {
                FileCell::TRUE
            } else {
                FileCell::FALSE
            }
        }
        Value::Number(number) => FileCell::of(number.as_f64().unwrap_or(f64::NAN)),
        Value::String(text) => words.parse(text.trim()),
        Value::Object(_) => words.text(&value.to_string()),
        Value::Array(_) => {
            let mut items = Vec::new();
            gather(value, words, &mut items);
            words.list(items)
        }
    }
}
