//! Approved runs, and the file that holds them.

mod approved;
mod batch_lines;
mod bits;
mod derived_lines;
mod format1;
mod format2;
mod metric_lines;
mod packing;

use std::path::Path;

pub(crate) use self::approved::ApprovalNote;
pub use self::approved::Baseline;
use self::format1::Format1;
use self::format2::Format2;
use super::file::{VersionedFile, write_whole};
use super::run::RunRecord;
use crate::Error;

const FORMAT: &str = "simwarden-baseline";
const VERSION: u64 = 2;

impl Baseline {
    /// Reads a baseline file, of this release or any earlier one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let file = VersionedFile::open(path, FORMAT, VERSION)?;
        let corrupt = |cause: String| Error::file(path, format!("is corrupt: {cause}"));
        let baseline = match file.version {
            1 => file.parse::<Format1>()?.into_baseline(),
            _ => file.parse::<Format2>()?.into_baseline(),
        };
        let baseline = baseline.map_err(corrupt)?;
        match RunRecord::first_doubled(&baseline.runs) {
            Some(run) => Err(corrupt(format!("it holds {run} twice"))),
            None => Ok(baseline),
        }
    }

    /// Writes the file, all at once or not at all. The same runs always give the same bytes.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.write(path.as_ref(), true)
    }

    pub(crate) fn write(&self, path: &Path, may_replace: bool) -> Result<(), Error> {
        write_whole(path, may_replace, |out| {
            write!(out, r#"{{"format":"{FORMAT}","version":{VERSION},"#)?;
            format2::write(self, out)?;
            writeln!(out, "}}")
        })
    }
}
