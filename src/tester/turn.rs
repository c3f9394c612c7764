//! Noticing that one update reaches a baseline twice, from two tests that share it or from a loop.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::invocation::Invocation;
use super::ownership::{exchange, modified};
use crate::sim::stable_hash;

/// Who last recorded a baseline.
#[derive(Serialize, Deserialize)]
struct Recorder {
    test: String,
    /// Its program, with its time of change.
    program: (PathBuf, Option<SystemTime>),
    /// When its process first recorded anything, which tells that process from any other.
    process: SystemTime,
    /// The cargo that started it.
    parent: u32,
}

impl Recorder {
    fn is_of_same_update(&self, own: &Self) -> bool {
        let is_other_test = (&self.program.0, &self.test) != (&own.program.0, &own.test);
        self.process == own.process
            || (self.parent == own.parent
                && is_other_test
                && modified(&self.program.0) == self.program.1)
    }
}

/// The right to write a baseline, for as long as this lasts.
pub(super) struct Turn {
    lock: File,
    /// The test that has recorded it already in this update.
    pub earlier: Option<String>,
}

impl Turn {
    /// Waits for the turn. There is none where `target` cannot be written.
    pub fn take(baseline: &Path, invocation: &Invocation) -> Option<Self> {
        static PROCESS: LazyLock<SystemTime> = LazyLock::new(SystemTime::now);
        let own = Recorder {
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
        };
        let name = format!("{:016x}", stable_hash(baseline.as_os_str().as_encoded_bytes()));
        let path = invocation.scratch_file(&name, "turn");
        let (lock, earlier) = exchange(&path, &own, |held| held.is_of_same_update(&own)).ok()?;
        Some(Self { lock, earlier: earlier.map(|earlier| earlier.test) })
    }

    /// Lets the next update start afresh.
    pub fn forget(&self) {
        _ = self.lock.set_len(0);
    }
}
