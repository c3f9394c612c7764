//! What differs between a test under cargo and one on the command line.

use std::path::PathBuf;

use crate::Error;
use crate::harness::{Invocation, truth};
use crate::sim::RunId;

/// How the user started a test, and so how to speak to them.
pub(crate) trait Frontend: Send + Sync {
    fn words(&self) -> Words;

    fn replay_command(&self, run: &RunId) -> String;

    fn update_command(&self) -> String;

    /// The command that approves changes to these names, which have commas between them, and no others.
    fn accept_command(&self, _names: &str) -> String {
        self.update_command()
    }

    /// The command that makes all the runs and gives their account, if there is one.
    fn review_command(&self) -> Option<String> {
        None
    }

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

    fn update_command(&self) -> String {
        self.update_command("1")
    }

    fn accept_command(&self, names: &str) -> String {
        // A lone name such as `yes` would approve everything.
        self.update_command(&format!("{names}{}", truth(names).map_or("", |_| ",")))
    }

    fn review_command(&self) -> Option<String> {
        Some(format!("SIMWARDEN_REVIEW=1 {}", self.command()))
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
