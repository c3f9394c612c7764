//! Finished runs, written down as they come so that a killed sweep can resume.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use super::RunRecord;

/// A line that says where the runs come from, then a run to a line. The lock lasts as long as this does.
pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    header_bytes: u64,
}

impl Journal {
    /// Opens the journal, and reads the runs in it if they come from this `origin`.
    pub fn open(
        path: &Path,
        origin: &serde_json::Value,
    ) -> std::io::Result<(Self, Vec<RunRecord>)> {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        file.try_lock()?;
        let header = format!(
            "{}\n",
            serde_json::json!({"format": "simwarden-journal", "version": 1, "origin": origin})
        );
        let (mut reader, mut line, mut runs) = (BufReader::new(&file), Vec::new(), Vec::new());
        let mut sound_bytes = 0;
        if reader.read_until(b'\n', &mut line)? > 0 && line == header.as_bytes() {
            // A kill can leave half a line at the end, which is cut off.
            loop {
                sound_bytes += line.len() as u64;
                line.clear();
                reader.read_until(b'\n', &mut line)?;
                match serde_json::from_slice(&line) {
                    Ok(run) if line.ends_with(b"\n") => runs.push(run),
                    _ => break,
                }
            }
        }
        file.set_len(sound_bytes)?;
        if sound_bytes == 0 {
            file.write_all(header.as_bytes())?;
        }
        Ok((Self { path: path.to_owned(), file, header_bytes: header.len() as u64 }, runs))
    }

    /// Appends a run in one write, so that threads do not interleave.
    pub fn append(&self, run: &RunRecord) -> std::io::Result<()> {
        let mut line = serde_json::to_vec(run)?;
        line.push(b'\n');
        (&self.file).write_all(&line)
    }

    pub fn clear(&self) -> std::io::Result<()> {
        self.file.set_len(self.header_bytes)
    }

    pub fn remove(&self) -> std::io::Result<()> {
        std::fs::remove_file(&self.path)
    }
}
