//! Reading and writing the project's own files safely.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Error;
use crate::sim::stable_hash;

/// Room for about half a million runs of one metric.
const MOST_BYTES: u64 = 1 << 30;

/// Replaces `path` all at once or not at all, whatever happens to the process or the disk.
pub(crate) fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<(), Error> {
    write_whole(path, true, write)
}

/// The same, but unless it `may_replace` a file, it fails if one is there by the time it is done.
pub(super) fn write_whole(
    path: &Path,
    may_replace: bool,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<(), Error> {
    let attempt = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Made as an ordinary file, since a temporary one is readable by its owner alone.
        let draft = tempfile::Builder::new()
            .prefix(".simwarden-")
            .make_in(folder, |draft| fs::File::create_new(draft))?;
        let mut out = BufWriter::with_capacity(1 << 16, draft.as_file());
        write(&mut out)?;
        out.flush()?;
        drop(out);
        draft.as_file().sync_all()?;
        if may_replace {
            draft.persist(path)?
        } else {
            draft.persist_noclobber(path)?
        };
        std::io::Result::Ok(())
    };
    attempt().map_err(|error| match !may_replace && path.exists() {
        true => Error::file(path, "exists already: something else wrote it in the meantime"),
        false => Error::file(path, format!("cannot be written: {error}")),
    })
}

/// A JSON file whose `format` and `version` have been checked.
pub(super) struct VersionedFile<'a> {
    path: &'a Path,
    text: String,
    pub version: u64,
}

impl<'a> VersionedFile<'a> {
    pub fn open(path: &'a Path, format: &str, newest: u64) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Stamp {
            format: Option<String>,
            version: Option<u64>,
        }
        let unreadable = |error| Error::file(path, format!("cannot be read: {error}"));
        if fs::metadata(path).map_err(unreadable)?.len() > MOST_BYTES {
            return Err(Error::file(path, "is larger than the limit of 1 GiB"));
        }
        let file = Self { path, text: fs::read_to_string(path).map_err(unreadable)?, version: 0 };
        let stamp: Stamp = file.parse()?;
        match stamp.version.filter(|_| stamp.format.as_deref() == Some(format)) {
            Some(version) if version > newest => Err(Error::file(
                path,
                format!(
                    "has format version {version}, newer than this simwarden's {newest}; upgrade simwarden"
                ),
            )),
            Some(version @ 1..) => Ok(Self { version, ..file }),
            _ => Err(Error::file(path, format!("is not a {format} file"))),
        }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let text = self.text.trim_start_matches('\u{feff}');
        serde_json::from_str(text).map_err(|error| {
            let cause = match text.lines().position(|line| line.starts_with("<<<<<<<")) {
                Some(line) => format!(
                    "holds a merge conflict at line {}\n  its numbers cannot be merged by hand: take \
                     one side whole, with `git checkout --ours -- {}`, then run the test, and \
                     approve what the other side changed",
                    line + 1,
                    crate::shell::quoted(&self.path.to_string_lossy())
                ),
                None if error.is_eof() => format!("is cut short: {error}"),
                None => format!("is corrupt: {error}"),
            };
            Error::file(self.path, cause)
        })
    }
}

/// Reads a JSON file of a format that has had one version.
pub(crate) fn read_versioned<T: DeserializeOwned>(
    path: &Path,
    format: &str,
    version: u64,
) -> Result<T, Error> {
    VersionedFile::open(path, format, version)?.parse()
}

/// A test's name as one safe file name. Different names never share one, even where the file
/// system ignores letter case.
pub(crate) fn file_stem(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '_';
    let plain: String = name
        .chars()
        .take(100)
        .map(|c| Some(c.to_ascii_lowercase()).filter(|&c| is_plain(c)).unwrap_or('_'))
        .collect();
    if plain == name {
        plain
    } else {
        format!("{plain}.{:08x}", stable_hash(name.as_bytes()) as u32)
    }
}
