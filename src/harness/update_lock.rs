//! Noticing that one update reaches a baseline twice, from two tests that share it or from a loop.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::claim_file::{modified, store, store_unless_held};
use super::invocation::Invocation;
use crate::sim::stable_hash;

/// Who last recorded a baseline.
#[derive(Serialize, Deserialize)]
struct LastRecorder {
    test: String,
    /// Its program, with its time of change.
    program: (PathBuf, Option<SystemTime>),
    /// When its process first recorded anything, which tells that process from any other.
    process: SystemTime,
    /// The cargo that started it.
    parent: u32,
    /// The tests that have disagreed with it, each with its program and process.
    refused: Vec<(String, PathBuf, SystemTime)>,
}

impl LastRecorder {
    fn is_of_same_update(&self, own: &Self) -> bool {
        let is_other_test = (&self.program.0, &self.test) != (&own.program.0, &own.test);
        // A shell that starts tests itself is the parent of many updates, and a second try tells them apart.
        let is_second_try = self.refused.iter().any(|(test, program, process)| {
            (test, program) == (&own.test, &own.program.0) && *process != own.process
        });
        self.process == own.process
            || (self.parent == own.parent
                && is_other_test
                && !is_second_try
                && modified(&self.program.0) == self.program.1)
    }
}

/// The right to write a baseline, for as long as this lasts.
pub(crate) struct UpdateLock {
    lock: File,
    own: LastRecorder,
    earlier: Option<LastRecorder>,
}

impl UpdateLock {
    /// Waits for the lock. There is none where `target` cannot be written.
    pub fn take(baseline: &Path, invocation: &Invocation) -> Option<Self> {
        static PROCESS: LazyLock<SystemTime> = LazyLock::new(SystemTime::now);
        let own = LastRecorder {
            test: invocation
                .test
                .as_ref()
                .map_or("this program".to_owned(), |test| format!("`{test}`")),
            program: (invocation.program.clone(), modified(&invocation.program)),
            process: *PROCESS,
            #[cfg(unix)]
            parent: std::os::unix::process::parent_id(),
            #[cfg(not(unix))]
            parent: std::process::id(),
            refused: Vec::new(),
        };
        let name = format!("{:016x}", stable_hash(baseline.as_os_str().as_encoded_bytes()));
        let path = invocation.scratch_file(&name, "lock");
        let (lock, earlier) =
            store_unless_held(&path, &own, |held| held.is_of_same_update(&own)).ok()?;
        Some(Self { lock, own, earlier })
    }

    /// The test that has recorded the baseline already in this update.
    pub fn earlier(&self) -> Option<String> {
        self.earlier.as_ref().map(|earlier| earlier.test.clone())
    }

    /// Notes that this test disagrees with the earlier one.
    pub fn refuse(mut self) {
        if let Some(mut earlier) = self.earlier {
            earlier.refused.push((self.own.test, self.own.program.0, self.own.process));
            _ = store(&mut self.lock, &earlier);
        }
    }
}
