//! One value of a file, in eight bytes.

use std::collections::HashMap;

use serde_json::Value;

use crate::sim::stable_hash;

const NAN: u64 = 0x7ff8 << 48;
const WORD: u64 = 0x7ffc << 48;

/// A number, or something else packed into a NaN, so that a column of numbers is a plain slice.
/// A text or list is its 50-bit hash, which [`WordTable`] turns back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct FileCell(pub u64);

impl FileCell {
    pub const EMPTY: Self = Self(NAN | 1);
    /// `NA`, `null` and the like.
    pub const MISSING: Self = Self(NAN | 2);
    pub const TRUE: Self = Self(NAN | 3);
    pub const FALSE: Self = Self(NAN | 4);

    #[inline(always)]
    pub fn of(number: f64) -> Self {
        Self(number.to_bits())
    }

    /// NaN for all but numbers.
    #[inline(always)]
    pub fn number(self) -> f64 {
        f64::from_bits(self.0)
    }

    pub fn is_word(self) -> bool {
        self.0 & WORD == WORD
    }

    pub fn is_blank(self) -> bool {
        self == Self::EMPTY || self == Self::MISSING
    }

    /// The cell that a text stands for, unless it is an ordinary word.
    pub fn spelled(text: &str) -> Option<Self> {
        if let Ok(number) = fast_float2::parse::<f64, _>(text) {
            return Some(Self::of(if number.is_nan() { f64::NAN } else { number }));
        }
        let is = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        match () {
            () if text.is_empty() => Some(Self::EMPTY),
            () if is(&["true"]) => Some(Self::TRUE),
            () if is(&["false"]) => Some(Self::FALSE),
            () if is(&["na", "n/a", "<na>", "null"]) || ["None", "missing"].contains(&text) => {
                Some(Self::MISSING)
            }
            () => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Word {
    Text(Box<str>),
    List(Box<[FileCell]>),
}

/// The texts and lists behind some cells.
#[derive(Clone, Debug, Default)]
pub(super) struct WordTable(pub HashMap<FileCell, Word>);

impl WordTable {
    fn add(&mut self, hash: u64, word: impl FnOnce() -> Word) -> FileCell {
        let cell = FileCell(WORD | (hash ^ hash >> 50) & !(u64::MAX << 50));
        self.0.entry(cell).or_insert_with(word);
        cell
    }

    pub fn text(&mut self, text: &str) -> FileCell {
        self.add(stable_hash(text.as_bytes()), || Word::Text(text.into()))
    }

    pub fn list(&mut self, items: Vec<FileCell>) -> FileCell {
        self.add(items.iter().fold(1, |hash, item| mix(hash, item.0)), || Word::List(items.into()))
    }

    /// A number, a truth value, a list in brackets, or else a text.
    pub fn parse(&mut self, text: &str) -> FileCell {
        let items = |words: &mut Self| {
            let ends = (text.chars().next()?, text.chars().next_back()?);
            // Accountants write a negative number in parentheses, so only a comma makes a tuple.
            let is_tuple = ends == ('(', ')') && text.contains(',');
            (is_tuple || matches!(ends, ('[', ']') | ('{', '}'))).then(|| words.items(text))?
        };
        FileCell::spelled(text).unwrap_or_else(|| match items(self) {
            Some(items) => self.list(items),
            None => self.text(text),
        })
    }

    /// The same for a name or seed, which keeps all the digits of a long integer.
    pub fn label(&mut self, text: &str) -> FileCell {
        let digits = text.trim_start_matches('-');
        match digits.len() > 15 && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            true => self.text(text),
            false => self.parse(text),
        }
    }

    /// The numbers and quoted texts in a list, however it is nested and separated.
    pub fn items(&mut self, list: &str) -> Option<Vec<FileCell>> {
        let mut items = Vec::new();
        for (index, piece) in list.split(['"', '\'']).enumerate() {
            if index % 2 == 1 {
                items.push(self.text(piece));
                continue;
            }
            let pieces = piece.split(|c: char| c.is_whitespace() || "[](){},|".contains(c));
            for item in pieces.filter(|item| !item.is_empty()) {
                items.push(FileCell::spelled(item)?);
            }
        }
        Some(items)
    }

    /// The cell's text, if it is one.
    pub fn as_text(&self, cell: FileCell) -> Option<&str> {
        match cell.is_word().then(|| self.0.get(&cell))? {
            Some(Word::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// The cell as a parameter's value. `20.0` and `20` give the same.
    pub fn value(&self, cell: FileCell) -> Value {
        match (cell, cell.is_word().then(|| self.0.get(&cell)).flatten()) {
            (_, Some(Word::Text(text))) => Value::from(&**text),
            (_, Some(Word::List(items))) => items.iter().map(|&item| self.value(item)).collect(),
            (FileCell::TRUE | FileCell::FALSE, _) => Value::Bool(cell == FileCell::TRUE),
            _ => match cell.number() {
                whole if whole.fract() == 0.0 && whole.abs() < 9e15 => Value::from(whole as i64),
                infinite if infinite.is_infinite() => Value::from(infinite.to_string()),
                number => Value::from(number),
            },
        }
    }

    /// The cell as it is shown in a name or a message.
    pub fn show(&self, cell: FileCell) -> String {
        match self.value(cell) {
            Value::String(text) => text,
            Value::Null => String::new(),
            other => other.to_string(),
        }
    }
}

/// A parameter's value, as a table's cell with this text would give it.
pub(crate) fn parameter_value(text: &str) -> Value {
    let mut words = WordTable::default();
    let cell = words.parse(text.trim());
    words.value(cell)
}

/// A value as a seed. Seeds that are no 64-bit integers still pair, by their hash.
pub(super) fn seed_of(value: &Value) -> Option<u64> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let whole = text.parse().or_else(|_| text.parse().map(i64::cast_unsigned));
    (!value.is_null()).then(|| whole.unwrap_or_else(|_| stable_hash(text.as_bytes())))
}

/// Folds a value into a hash.
#[inline(always)]
pub(super) fn mix(hash: u64, value: u64) -> u64 {
    let product =
        u128::from(hash.rotate_left(23) ^ value ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
