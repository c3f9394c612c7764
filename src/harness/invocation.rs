//! Where the test lives, and the commands that run it again.

use std::path::PathBuf;

use super::built_program::BuiltProgram;
use super::cargo_command::cargo_command;
use super::env::{is_mutation_test, variable};
use super::scratch::scratch_root;
use crate::record::file_stem;
use crate::shell::quoted;
use crate::sim::RunId;

const CHOSEN_TESTER: &str = "SIMWARDEN_TESTER";

/// How this test was started.
#[derive(Clone)]
pub(crate) struct Invocation {
    /// The folder of the package under test.
    pub package: PathBuf,
    pub program: PathBuf,
    /// The `#[test]` function's path, under a test harness.
    pub test: Option<String>,
    /// The name of the tester, by which a command selects it where cargo cannot.
    pub tester: Option<String>,
}

impl Invocation {
    pub fn current() -> Self {
        let thread = std::thread::current();
        let program = std::env::current_exe().unwrap_or_default();
        let is_harness = BuiltProgram(&program).crate_and_hash().is_some();
        // libtest calls each test's thread by the test's path.
        let is_path = |name: &str| name != "main" && !name.contains(['-', ' ']);
        Self {
            package: std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default(),
            test: thread.name().filter(|&name| is_harness && is_path(name)).map(str::to_owned),
            program,
            tester: None,
        }
    }

    pub fn of_tester(name: &str) -> Self {
        Self { tester: Some(name.to_owned()), ..Self::current() }
    }

    /// Whether the environment's update and replay are meant for some other tester.
    pub fn is_passed_over(&self) -> bool {
        let chosen = variable(CHOSEN_TESTER);
        chosen.is_some_and(|chosen| self.tester.as_deref().map(str::trim) != Some(&chosen))
    }

    /// A file of this test under `target/simwarden`.
    pub fn scratch_file(&self, name: &str, extension: &str) -> PathBuf {
        scratch_root(&self.package, &self.program).join(format!("{}.{extension}", file_stem(name)))
    }

    pub fn update_command(&self, value: &str) -> String {
        let prefix = if is_mutation_test() { "INSTA_UPDATE= " } else { "" };
        format!("{prefix}SIMWARDEN_UPDATE={} {}", quoted(value), self.command())
    }

    pub fn replay_command(&self, run: &RunId) -> String {
        let seed = run.seed.unwrap_or(0);
        let value = match run.params.is_empty() {
            true => seed.to_string(),
            false => format!("{seed} {}", serde_json::json!(run.params)),
        };
        format!("SIMWARDEN_SEED={} {}", quoted(&value), self.command())
    }

    /// The command that runs this test and no other.
    pub fn command(&self) -> String {
        let program = BuiltProgram(&self.program);
        let command = cargo_command(program, self.test.as_deref())
            .unwrap_or_else(|| quoted(&self.program.to_string_lossy()));
        match self.tester.as_ref().filter(|_| program.is_test() && self.test.is_none()) {
            Some(tester) => format!("{CHOSEN_TESTER}={} {command}", quoted(tester)),
            None => command,
        }
    }
}
