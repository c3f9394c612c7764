//! What differs between a test under cargo and one on the command line.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::Error;
use crate::harness::{Invocation, truth};
use crate::sim::RunId;

/// How the user started a test, and so how to speak to them.
pub(crate) trait Frontend: Send + Sync {
    fn words(&self) -> Words;

    fn replay_command(&self, run: &RunId) -> String;

    /// The command that approves these names, which have commas between them, or else everything.
    fn update_command(&self, names: Option<&str>) -> String;

    /// The command that makes all the runs and gives their account.
    fn review_command(&self) -> String;

    /// The files and words that make the model. A journal is taken up only if they are the same.
    fn model_words(&self) -> Vec<OsString>;

    /// The command that adds one run to the baseline, if there is one.
    fn approve_command(&self, run: &RunId) -> Option<String>;

    /// A file of this test's own, which may be deleted at any time.
    fn scratch_file(&self, test: &str, extension: &str) -> PathBuf;

    /// Where to keep a run that cannot be made again, for the user to read after the test.
    fn evidence_file(&self, test: &str) -> Result<PathBuf, Error> {
        Ok(self.scratch_file(test, "run.json"))
    }

    fn may_replace_baseline(&self) -> bool {
        true
    }

    /// The Rust program that holds the test, if one does.
    fn invocation(&self) -> Option<&Invocation>;
}

/// What the user calls things.
pub(crate) struct Words {
    pub tracker: &'static str,
    pub deterministic: &'static str,
}

impl Frontend for Invocation {
    fn words(&self) -> Words {
        Words { tracker: "tracker", deterministic: "`.deterministic()`" }
    }

    fn replay_command(&self, run: &RunId) -> String {
        self.replay_command(run)
    }

    fn update_command(&self, names: Option<&str>) -> String {
        // A lone name such as `yes` would approve everything.
        let list = names.map(|names| format!("{names}{}", truth(names).map_or("", |_| ",")));
        self.update_command(list.as_deref().unwrap_or("1"))
    }

    fn review_command(&self) -> String {
        format!("SIMWARDEN_REVIEW=1 {}", self.command())
    }

    fn model_words(&self) -> Vec<OsString> {
        vec![self.program.clone().into()]
    }

    fn approve_command(&self, run: &RunId) -> Option<String> {
        Some(format!("SIMWARDEN_UPDATE=1 {}", self.replay_command(run)))
    }

    fn scratch_file(&self, test: &str, extension: &str) -> PathBuf {
        self.scratch_file(test, extension)
    }

    fn invocation(&self) -> Option<&Invocation> {
        Some(self)
    }
}
