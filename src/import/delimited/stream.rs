//! Streaming a delimited file as batches, on several threads and in order.

use std::io::{self, Read};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::field::DecimalMarks;
use super::header::TextHeader;
use super::scan::{PADDING, RowShape, Scanner};
use crate::Error;
use crate::import::batch::{BatchSink, FieldKind, RowBatch};
use crate::import::limits;
use crate::import::options::Import;
use crate::import::source::{InputFile, TextStream};

/// Small enough that a chunk, its fields and its cells stay in the cache.
const CHUNK: usize = 128 << 10;

/// A table in a text file.
pub(in crate::import) struct DelimitedFile<'a> {
    pub source: &'a InputFile,
    pub header: &'a TextHeader,
    pub import: &'a Import,
    pub threads: usize,
    pub is_ragged: bool,
}

/// Hands out the text in pieces that end with a row.
struct Chunks {
    text: TextStream,
    rest: Vec<u8>,
    handed_out: u64,
    is_done: bool,
    lacks_line_end: bool,
}

/// What the threads take turns with.
struct SinkTurn<'a, 'b> {
    chunk: u64,
    line: u64,
    marks: DecimalMarks,
    sink: &'a mut BatchSink<'b>,
    end: Option<Result<(), Error>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Wakes the other threads when this one leaves, even by a panic.
struct WakeOnExit<'a, 'b, 'c>(&'a Mutex<SinkTurn<'b, 'c>>, &'a Condvar);

impl Drop for WakeOnExit<'_, '_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(self.0).end = Some(Ok(()));
        }
        self.1.notify_all();
    }
}

impl DelimitedFile<'_> {
    /// Sends every row below the header to the sink. Returns whether the last line was ended.
    pub fn stream(&self, readings: Vec<FieldKind>, sink: &mut BatchSink) -> Result<bool, Error> {
        let (header, place) = (self.header, &self.source.place);
        let shape = RowShape {
            separator: header.separator,
            readings,
            decimal: self.import.decimal,
            header: header.text.clone(),
            is_ragged: self.is_ragged,
        };
        let mut text = header.open(self.source)?;
        io::copy(&mut text.by_ref().take(header.end as u64), &mut io::sink())
            .map_err(|error| place.unreadable(error))?;
        let chunks =
            Chunks { text, rest: Vec::new(), handed_out: 0, is_done: false, lacks_line_end: false };
        let turn = SinkTurn {
            chunk: 0,
            line: header.next_line,
            marks: DecimalMarks::default(),
            sink,
            end: None,
        };
        let (chunks, turn, next) = (Mutex::new(chunks), Mutex::new(turn), Condvar::new());
        let work = || self.work(&shape, &chunks, &turn, &next);
        // Past eight threads the part that is done in turn sets the pace.
        let threads = self.threads.min(8).min(1 + (self.source.size >> 20) as usize);
        std::thread::scope(|scope| {
            for _ in 1..threads {
                // A thread that cannot be had leaves its share to the others.
                _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        let mut turn = lock(&turn);
        turn.end.take().unwrap_or_else(|| {
            turn.marks.check().map_err(|(line, cause)| place.at(line).error(cause))
        })?;
        Ok(!lock(&chunks).lacks_line_end)
    }

    fn work(
        &self,
        shape: &RowShape,
        chunks: &Mutex<Chunks>,
        turn: &Mutex<SinkTurn>,
        next: &Condvar,
    ) {
        let _leaving = WakeOnExit(turn, next);
        let place = &self.source.place;
        let (mut buffer, mut scanner) = (Vec::new(), Scanner::default());
        let mut batch = RowBatch::new(shape.readings.len());
        loop {
            let (ticket, length) = {
                let mut chunks = lock(chunks);
                if chunks.is_done {
                    return;
                }
                chunks.handed_out += 1;
                (chunks.handed_out - 1, chunks.next(&mut buffer))
            };
            let scanned = length.map(|length| scanner.scan(&buffer, length, shape, &mut batch));
            let waited =
                next.wait_while(lock(turn), |turn| turn.chunk != ticket && turn.end.is_none());
            let mut turn = waited.unwrap_or_else(PoisonError::into_inner);
            if turn.end.is_some() {
                return;
            }
            let first_line = turn.line;
            let taken = match scanned {
                Err(error) => Err(place.at(first_line).unreadable(error)),
                Ok(Err((line, cause))) => Err(place.at(first_line + line).error(cause)),
                Ok(Ok(lines)) => {
                    batch.lines.iter_mut().for_each(|line| *line += first_line);
                    turn.marks.merge(&mut scanner.marks, first_line);
                    turn.line += lines;
                    (turn.sink)(&mut batch)
                }
            };
            if !matches!(taken, Ok(true)) {
                turn.end = Some(taken.map(drop));
                return;
            }
            turn.chunk += 1;
            drop(turn);
            next.notify_all();
        }
    }
}

impl Chunks {
    /// Puts the next chunk at the start of the buffer, and returns its length.
    fn next(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        self.is_done = true;
        let mut filled = self.rest.len();
        let mut wanted = CHUNK + filled;
        loop {
            buffer.resize(buffer.len().max(wanted + 1 + PADDING), 0);
            buffer[..self.rest.len()].copy_from_slice(&self.rest);
            self.rest.clear();
            let mut is_end = false;
            while filled < wanted && !is_end {
                let read = self.text.read(&mut buffer[filled..wanted])?;
                (filled, is_end) = (filled + read, read == 0);
            }
            if is_end && filled > 0 && buffer[filled - 1] != b'\n' {
                self.lacks_line_end = buffer[filled - 1] != b'\r';
                buffer[filled] = b'\n';
                filled += 1;
            }
            if let Some(length) = whole_rows(&buffer[..filled]) {
                self.rest.extend_from_slice(&buffer[length..filled]);
                self.is_done = is_end && length == filled;
                return Ok(length);
            }
            if is_end {
                let cause = "a quotation mark is never closed; the file may be cut off";
                return if filled == 0 { Ok(0) } else { Err(io::Error::other(cause)) };
            }
            if filled > limits::LINE {
                let limit = limits::LINE >> 20;
                return Err(io::Error::other(format!(
                    "the line is longer than the limit of {limit} MiB, or a quotation mark is never closed"
                )));
            }
            wanted = (2 * wanted).min(limits::LINE + 1);
        }
    }
}

/// The length up to the last line end outside quotes. A last `\r` may yet be followed by `\n`.
fn whole_rows(text: &[u8]) -> Option<usize> {
    let text = text.strip_suffix(b"\r").unwrap_or(text);
    let quotes = |text: &[u8]| memchr::memchr_iter(b'"', text).count();
    let (mut before, mut end) =
        (memchr::memchr(b'"', text).map_or(0, |first| quotes(&text[first..])), text.len());
    loop {
        let at = memchr::memrchr2(b'\n', b'\r', &text[..end])?;
        before -= quotes(&text[at..end]);
        if before % 2 == 0 {
            return Some(at + 1);
        }
        end = at;
    }
}
