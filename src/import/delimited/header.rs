//! Finding the header and the separator of a delimited file.

use std::borrow::Cow;
use std::io::Read;

use super::field::unquote;
use super::rewrite::LineRewrite;
use crate::Error;
use crate::import::cell::FileCell;
use crate::import::identify::binary_kind;
use crate::import::patterns::share_of_uneven_gaps;
use crate::import::source::{InputFile, TextStream};
use crate::import::{limits, names};

/// How many lines from the top the header may stand.
const SEARCHED: usize = 100;

#[derive(Debug)]
pub(in crate::import) struct TextHeader {
    pub names: Vec<String>,
    pub separator: u8,
    pub text: Vec<u8>,
    pub line: u64,
    pub next_line: u64,
    /// The offset at which the rows start.
    pub end: usize,
    /// The first rows, as far as they were seen.
    pub sample: Vec<Vec<String>>,
    rewrite: Option<LineRewrite>,
}

struct HeadLine {
    number: u64,
    next_number: u64,
    start: usize,
    end: usize,
    next_start: usize,
}

impl TextHeader {
    pub fn find(source: &InputFile) -> Result<Self, Error> {
        let plain = Self::find_in(source, None);
        // Aligned columns have any number of spaces between them.
        if plain.as_ref().map_or(true, |plain| plain.separator == b' ' || plain.names.len() == 1)
            && source.head(4096)?.split(|&byte| byte == b'\n').any(is_padded)
            && let Ok(aligned) = Self::find_in(source, Some(LineRewrite::Squeeze))
            && aligned.sample.iter().all(|row| row.len() == aligned.names.len())
        {
            return Ok(aligned);
        }
        let plain = plain?;
        let filled: Vec<&String> = plain.names.iter().filter(|name| !name.is_empty()).collect();
        match filled[..] {
            [only] if only.contains(",\"") || only.split(',').skip(1).any(names::is_known) => {
                Self::find_in(source, Some(LineRewrite::Unquote))
            }
            _ => Ok(plain),
        }
    }

    pub fn open(&self, source: &InputFile) -> Result<TextStream, Error> {
        open(source, self.rewrite)
    }

    fn find_in(source: &InputFile, rewrite: Option<LineRewrite>) -> Result<Self, Error> {
        let place = &source.place;
        let (head, lines) = top_lines(source, rewrite)?;
        if let Some(kind) = binary_kind(&head) {
            return Err(place.error(kind));
        }
        let texts: Vec<_> =
            lines.iter().map(|line| String::from_utf8_lossy(&head[line.start..line.end])).collect();
        for (kind, header) in
            [("Lists", r#""[reporter]","[run number]""#), ("Stats", r#""[step]","(mean) "#)]
        {
            if texts
                .iter()
                .take(3)
                .any(|text| text.contains(&format!("{kind} version")) || text.starts_with(header))
            {
                return Err(place.error(format!(
                    "is a BehaviorSpace {kind} export, which does not hold whole runs; export a table or a spreadsheet"
                )));
            }
        }
        let says = |phrase: &str| texts.iter().any(|text| text.to_lowercase().contains(phrase));
        let is_netlogo = says("behaviorspace results");
        if is_netlogo && rewrite.is_none() && says("\"[run number],") {
            return Self::find_in(source, Some(LineRewrite::Unquote));
        }
        if is_netlogo && !says(names::NETLOGO_RUN) {
            return Err(place
                .error("is a BehaviorSpace export with no row [run number]; it may be cut off"));
        }
        let Some((separator, index)) = likeliest_header(&texts) else {
            let is_empty = texts.iter().all(|text| text.trim().is_empty());
            return Err(place.error(if is_empty {
                "is empty"
            } else {
                "has no header row of column names"
            }));
        };
        let cells = |text: &str| -> Vec<String> {
            fields(text, separator)
                .take(limits::SIDE_BY_SIDE + 1)
                .map(|field| unquote(field).into_owned())
                .collect()
        };
        let line = &lines[index];
        let mut names = cells(texts[index].trim_start_matches("# "));
        if names.len() > limits::SIDE_BY_SIDE {
            return Err(source.place.at(line.number).too_wide(limits::SIDE_BY_SIDE));
        }
        let rows = texts[index + 1..]
            .iter()
            .take((limits::SIDE_BY_SIDE / names.len()).clamp(2, 20))
            .map(|text| cells(text));
        let rows = rows.map(|mut row| {
            row.truncate(names.len() + 2);
            row.shrink_to_fit();
            row
        });
        let sample: Vec<_> = rows.filter(|row| row.iter().any(|cell| !cell.is_empty())).collect();
        let is_unused =
            |column: usize| sample.iter().all(|row| row.get(column).is_none_or(String::is_empty));
        while names.last().is_some_and(String::is_empty) && is_unused(names.len() - 1) {
            names.pop();
        }
        // R's write.table, and pandas when it aligns a table, leave out the name of the row labels.
        let is_labelled =
            |row: &Vec<String>| row.len() == names.len() + 1 && !row[names.len()].is_empty();
        if sample.len() > 1
            && sample.iter().all(is_labelled)
            && sample[1..].iter().all(|row| row[0] != sample[0][0])
            && (texts[index + 1].starts_with('"') || ["0", "1"].contains(&&*sample[0][0]))
        {
            names.insert(0, String::new());
        }
        let width = names.len();
        let is_data = |text: &str| {
            let above = LineProfile::of(text, separator);
            width > 2 && above.filled == width && 2 * above.numbers > width
        };
        if let Some(above) = texts[..index].iter().position(|text| is_data(text))
            && !LineProfile::of(&texts[index], separator).is_netlogo
        {
            let cause = format!("data stands above the header, which is on line {}", line.number);
            return Err(place.at(lines[above].number).error(cause));
        }
        Ok(Self {
            names,
            separator,
            text: head[line.start..line.end].to_vec(),
            line: line.number,
            next_line: line.next_number,
            end: line.next_start,
            sample,
            rewrite,
        })
    }
}

fn is_padded(line: &[u8]) -> bool {
    line.starts_with(b" ") || memchr::memmem::find(line, b"  ").is_some()
}

/// The separator, and the position among the lines, that make the most sense of the rest.
fn likeliest_header(texts: &[Cow<str>]) -> Option<(u8, usize)> {
    let mut best = None;
    for separator in [b',', b';', b'\t', b'|', b' '] {
        let is_possible = match separator {
            b',' => true,
            // A title has spaces too, so they separate only where nothing else can.
            b' ' => texts.last().is_some_and(|text| {
                text.trim().contains(' ') && !text.contains([',', ';', '\t', '|'])
            }),
            _ => texts.iter().any(|text| text.as_bytes().contains(&separator)),
        };
        let lines = texts.iter().filter(|_| is_possible);
        let measures: Vec<_> =
            lines.map(|text| LineProfile::of(text.trim_start_matches("# "), separator)).collect();
        let numbers: usize = measures.iter().map(|own| own.numbers).sum();
        for (index, own) in measures.iter().enumerate() {
            let below = measures[index + 1..].iter().find(|below| below.filled > 0);
            let fits = below.is_some_and(|below| {
                let labels = usize::from(own.words > 1 && below.numbers > 1);
                below.extent <= own.width + labels && own.extent <= below.width
            });
            let heads_numbers = below.is_some_and(|below| below.numbers > 0);
            let is_top = || measures[..index].iter().all(|above| above.numbers < 2);
            let is_names = own.words > 0 && (own.numbers == 0 || own.known > 0 && own.extent > 2)
                || own.is_numbered && is_top();
            let known = if own.filled > 1 { own.known } else { 0 };
            let score = (own.is_netlogo, known, fits, numbers, heads_numbers, own.words);
            if (is_names || own.is_netlogo) && best.is_none_or(|(best, _)| score > best) {
                best = Some((score, (separator, index)));
            }
        }
    }
    best.map(|(_, header)| header)
}

/// How much a line looks like a header.
#[derive(Default)]
struct LineProfile {
    width: usize,
    /// The width without empty fields at the end.
    extent: usize,
    filled: usize,
    words: usize,
    numbers: usize,
    known: usize,
    is_netlogo: bool,
    /// Whether it ends with evenly rising numbers, as the header of a run to a row does.
    is_numbered: bool,
}

impl LineProfile {
    fn of(text: &str, separator: u8) -> Self {
        let (mut own, mut last_numbers) = (Self::default(), Vec::new());
        for field in fields(text, separator).map(unquote) {
            own.width += 1;
            if !field.is_empty() {
                own.extent = own.width;
                own.filled += 1;
                match field.parse::<f64>() {
                    Ok(number) => last_numbers.push(number),
                    Err(_) => last_numbers.clear(),
                }
                let is_number = |text: &str| FileCell::spelled(text).is_some();
                if is_number(&field) || (field.contains(',') && is_number(&field.replace(',', ".")))
                {
                    own.numbers += 1;
                } else if field.contains(char::is_alphabetic) {
                    own.words += 1;
                    own.known += usize::from(names::is_known(&field));
                    own.is_netlogo |= field.eq_ignore_ascii_case(names::NETLOGO_RUN);
                }
            }
        }
        own.is_numbered = last_numbers.len() > 4
            && last_numbers.len() == own.numbers
            && last_numbers[0] < last_numbers[1]
            && share_of_uneven_gaps(&last_numbers) == 0.0;
        own
    }
}

fn fields(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut in_quotes = false;
    text.split(move |c: char| {
        in_quotes ^= c == '"';
        c == char::from(separator) && !in_quotes
    })
}

/// The top of the file and its whole lines. A line goes on past a line end inside quotes.
fn top_lines(
    source: &InputFile,
    rewrite: Option<LineRewrite>,
) -> Result<(Vec<u8>, Vec<HeadLine>), Error> {
    let (mut text, mut head, mut wanted) = (open(source, rewrite)?, Vec::new(), 16 << 10);
    loop {
        let read = text.by_ref().take((wanted - head.len()) as u64).read_to_end(&mut head);
        read.map_err(|error| source.place.unreadable(error))?;
        let is_whole = head.len() < wanted;
        let lines = split_lines(&head, is_whole);
        if is_whole || lines.len() >= 30 || (head.len() > 1 << 20 && lines.len() > 8) {
            return Ok((head, lines));
        }
        if head.len() > limits::LINE {
            return match lines.len() {
                0 => Err(source.place.at(1).error(format!(
                    "the line is longer than the limit of {} MiB",
                    limits::LINE >> 20
                ))),
                _ => Ok((head, lines)),
            };
        }
        wanted = (4 * wanted).min(limits::LINE + 1);
    }
}

fn split_lines(head: &[u8], is_whole: bool) -> Vec<HeadLine> {
    let line_at = |start: usize| match memchr::memchr2(b'\n', b'\r', &head[start..]) {
        Some(length) if is_whole || start + length + 1 < head.len() => {
            let end = start + length;
            Some((end, end + 1 + usize::from(head[end..].starts_with(b"\r\n"))))
        }
        _ => (is_whole && start < head.len()).then_some((head.len(), head.len())),
    };
    let (mut lines, mut start, mut number) = (Vec::new(), 0, 1);
    while lines.len() < SEARCHED
        && let Some(alone) = line_at(start)
    {
        let is_closed =
            |end: usize| memchr::memchr_iter(b'"', &head[start..end]).count().is_multiple_of(2);
        let mut longer =
            std::iter::successors(Some(alone), |&(_, next)| line_at(next)).take(20).enumerate();
        let (more, (end, next_start)) =
            longer.find(|(_, (end, _))| is_closed(*end)).unwrap_or((0, alone));
        let next_number = number + 1 + more as u64;
        lines.push(HeadLine { number, next_number, start, end, next_start });
        (start, number) = (next_start, next_number);
    }
    lines
}

fn open(source: &InputFile, rewrite: Option<LineRewrite>) -> Result<TextStream, Error> {
    let text = source.open()?;
    Ok(match rewrite {
        Some(rewrite) => rewrite.apply(text),
        None => text,
    })
}
