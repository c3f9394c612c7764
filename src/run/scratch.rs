//! A folder for each run's own files.

use std::cell::{Cell, RefCell};
use std::io::Write;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::sim::Outcome;

thread_local! {
    /// `Some` inside a run, holding whether it has asked for the folder.
    static IS_USED: Cell<Option<bool>> = const { Cell::new(None) };
    /// Passed on to the thread's next run if left empty: making a folder can cost more than a run.
    static FOLDER: RefCell<Option<TempDir>> = const { RefCell::new(None) };
}

/// An empty folder that belongs to the current run, for a model that writes files.
///
/// Ask for it where the model is built. Its contents are deleted when the run ends, except after a
/// replay, which says where they are.
pub fn scratch_folder() -> Outcome<PathBuf> {
    if !is_in_run() {
        return Err(
            "`scratch_folder` works only in a test's run, on the thread that builds the model"
                .into(),
        );
    }
    IS_USED.set(Some(true));
    FOLDER.with_borrow_mut(|slot| {
        let folder = match slot.take() {
            Some(folder) => folder,
            None => TempDir::with_prefix("simwarden-")?,
        };
        Ok(slot.insert(folder).path().to_owned())
    })
}

pub(crate) fn is_in_run() -> bool {
    IS_USED.get().is_some()
}

/// Makes the folder available for as long as it lives.
pub(super) struct Lease {
    keeps_files: bool,
}

impl Lease {
    pub fn new(keeps_files: bool) -> Self {
        IS_USED.set(Some(false));
        Self { keeps_files }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if IS_USED.take() != Some(true) {
            return;
        }
        let Some(folder) = FOLDER.take() else { return };
        let is_empty = folder.path().read_dir().is_ok_and(|mut files| files.next().is_none());
        match (is_empty, self.keeps_files) {
            (true, false) => FOLDER.set(Some(folder)),
            (false, true) => {
                _ = writeln!(
                    std::io::stderr(),
                    "the run's files are in {}",
                    folder.keep().display()
                )
            }
            _ => drop(folder),
        }
    }
}
