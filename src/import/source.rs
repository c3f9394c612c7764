//! Finding files, and opening them as UTF-8 text.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use tempfile::NamedTempFile;

use super::limits;
use crate::Error;

pub(super) type TextStream = Box<dyn Read + Send>;

/// A line of a file. Line 0 stands for the file as a whole.
#[derive(Clone, Debug)]
pub(super) struct FilePlace {
    pub file: Arc<Path>,
    pub line: u64,
}

impl FilePlace {
    pub fn at(&self, line: u64) -> Self {
        Self { file: self.file.clone(), line }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        match self.line {
            0 => Error::file(&self.file, cause),
            line => Error::file(&self.file, format!("line {line}: {cause}")),
        }
    }

    pub fn too_wide(&self, limit: usize) -> Error {
        self.error(format!("there are more columns than the limit of {limit}"))
    }

    pub fn unreadable(&self, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => self.error("the file is cut off"),
            _ => self.error(format!("cannot be read: {error}")),
        }
    }
}

impl Display for FilePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if self.line == 0 { Ok(()) } else { write!(f, " line {}", self.line) }
    }
}

/// A file that can be read more than once.
#[derive(Clone)]
pub(super) struct InputFile {
    pub place: FilePlace,
    pub size: u64,
    /// What came from a pipe.
    spool: Option<Arc<NamedTempFile>>,
    bytes_read: Arc<AtomicU64>,
}

impl InputFile {
    pub fn new(path: &Path, bytes_read: &Arc<AtomicU64>) -> Result<Self, Error> {
        let place = FilePlace { file: path.into(), line: 0 };
        let measure = || {
            let mut pipe: Box<dyn Read> = match path == Path::new("-") {
                true => Box::new(io::stdin()),
                false => match fs::metadata(path)? {
                    file if file.is_file() => return Ok((file.len(), None)),
                    _ => Box::new(File::open(path)?),
                },
            };
            let mut spool = NamedTempFile::new()?;
            Ok((io::copy(&mut pipe, &mut spool)?, Some(Arc::new(spool))))
        };
        let (size, spool) = measure().map_err(|error| place.unreadable(error))?;
        Ok(Self { place, size, spool, bytes_read: bytes_read.clone() })
    }

    pub fn path(&self) -> &Path {
        &self.place.file
    }

    pub fn open_raw(&self) -> io::Result<File> {
        File::open(self.spool.as_ref().map_or(self.path(), |spool| spool.path()))
    }

    /// The text, unpacked and without a byte-order mark.
    pub fn open(&self) -> Result<TextStream, Error> {
        let open = || {
            let file = self.open_raw()?;
            let mut file = BufReader::new(ByteCounter(file, self.bytes_read.clone()));
            let bytes: TextStream = match file.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
                true => {
                    let unpacked = flate2::bufread::MultiGzDecoder::new(file);
                    Box::new(Capped::new(unpacked, limits::unpacked(self.size), "unpacks to"))
                }
                false => Box::new(file),
            };
            let mut decoder = DecodeReaderBytesBuilder::new();
            Ok(Box::new(decoder.utf8_passthru(true).strip_bom(true).build(bytes)) as TextStream)
        };
        open().map_err(|error| self.place.unreadable(error))
    }

    /// The start of the text.
    pub fn head(&self, length: usize) -> Result<Vec<u8>, Error> {
        let mut head = Vec::new();
        let read = self.open()?.take(length as u64).read_to_end(&mut head);
        read.map(|_| head).map_err(|error| self.place.unreadable(error))
    }
}

struct ByteCounter(File, Arc<AtomicU64>);

impl Read for ByteCounter {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| _ = self.1.fetch_add(read as u64, Ordering::Relaxed))
    }
}

/// Fails, where `take` would end quietly, once too much has been read.
pub(super) struct Capped<R> {
    inner: R,
    pub used: u64,
    limit: u64,
    what: &'static str,
}

impl<R> Capped<R> {
    pub fn new(inner: R, limit: u64, what: &'static str) -> Self {
        Self { inner, used: 0, limit, what }
    }
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.used += read as u64;
        if self.used > self.limit {
            let (what, mebibytes) = (self.what, self.limit >> 20);
            return Err(io::Error::other(format!(
                "it {what} more than the limit of {mebibytes} MiB"
            )));
        }
        Ok(read)
    }
}

/// The name in lower case, without `.gz`.
pub(super) fn plain_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").to_owned()
}

/// The path itself, or the data files in a folder and below it, with `run2` before `run10`.
pub(crate) fn files_at(path: &Path, depth: usize, found: &mut Vec<PathBuf>) -> Result<(), Error> {
    const KINDS: [&str; 11] =
        ["parquet", "pq", "csv", "tsv", "tab", "txt", "dat", "json", "jsonl", "ndjson", "xml"];
    if !path.is_dir() {
        found.push(path.to_owned());
        return Ok(());
    }
    if depth > limits::NESTING {
        return Err(Error::file(path, format!("is more than {} folders deep", limits::NESTING)));
    }
    let entries = fs::read_dir(path).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> =
        entries.map_err(|error| Error::file(path, format!("cannot be read: {error}")))?;
    entries.sort_by_cached_key(|entry| (natural_order(&plain_name(entry)), entry.clone()));
    for entry in entries {
        let name = plain_name(&entry);
        let is_data = name.rsplit_once('.').is_some_and(|(_, kind)| KINDS.contains(&kind));
        let is_aside =
            ["readme", "license", "licence", ".", "__"].iter().any(|s| name.starts_with(s));
        if !is_aside && (is_data || entry.is_dir()) {
            files_at(&entry, depth + 1, found)?;
        }
    }
    Ok(())
}

pub(super) fn natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let pieces = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    pieces
        .map(|piece| (piece.len() * usize::from(piece[0].is_ascii_digit()), piece.into()))
        .collect()
}
