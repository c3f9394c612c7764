//! Rewriting each line of a file, so that it has one separator between its fields.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use crate::import::limits;
use crate::import::source::TextStream;

#[derive(Clone, Copy, Debug)]
pub(super) enum LineRewrite {
    /// Undoes what a spreadsheet program does to a file whose separator it does not expect: it
    /// saves each whole line as one quoted field.
    Unquote,
    /// Leaves one space between aligned columns.
    Squeeze,
}

impl LineRewrite {
    pub fn apply(self, text: TextStream) -> TextStream {
        Box::new(RewrittenLines(self, BufReader::new(text), Cursor::default()))
    }

    fn append(self, line: &str, out: &mut String) {
        match self {
            Self::Squeeze => {
                out.extend(line.split_ascii_whitespace().flat_map(|field| [" ", field]).skip(1))
            }
            Self::Unquote => {
                let field = line.trim_end_matches([';', '\t']);
                match field
                    .trim_end_matches(',')
                    .strip_prefix('"')
                    .and_then(|rest| rest.strip_suffix('"'))
                {
                    Some(inner) => *out += &inner.replace("\"\"", "\""),
                    None => *out += field,
                }
            }
        }
    }
}

struct RewrittenLines(LineRewrite, BufReader<TextStream>, Cursor<Vec<u8>>);

impl Read for RewrittenLines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.2.fill_buf()?.is_empty() {
            let (mut line, mut rewritten) = (String::new(), String::new());
            self.1.by_ref().take(limits::LINE as u64 + 1).read_line(&mut line)?;
            for piece in line.split_inclusive(['\r', '\n']) {
                let text = piece.trim_end_matches(['\r', '\n']);
                self.0.append(text, &mut rewritten);
                rewritten += &piece[text.len()..];
            }
            self.2 = Cursor::new(rewritten.into_bytes());
        }
        self.2.read(buffer)
    }
}
