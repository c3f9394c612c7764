//! Where the test lives, and the commands that run it again.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use super::env::variable;
use crate::record::file_stem;
use crate::shell::quoted;
use crate::sim::RunId;

/// How this test was started.
#[derive(Clone)]
pub(crate) struct Invocation {
    /// The folder of the package under test.
    pub package: PathBuf,
    pub program: PathBuf,
    /// The `#[test]` function's path, under a test harness.
    pub test: Option<String>,
}

impl Invocation {
    pub fn current() -> Self {
        let thread = std::thread::current();
        let program = std::env::current_exe().unwrap_or_default();
        let is_harness = program.parent().is_some_and(|folder| folder.ends_with("deps"));
        Self {
            package: std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default(),
            test: thread.name().filter(|&name| is_harness && name != "main").map(str::to_owned),
            program,
        }
    }

    /// A file of this test under `target/simwarden`.
    pub fn scratch_file(&self, name: &str, extension: &str) -> PathBuf {
        let is_target = |folder: &&Path| folder.join("CACHEDIR.TAG").exists();
        let target = self
            .program
            .ancestors()
            .find(is_target)
            .map_or(self.package.join("target"), Path::to_owned);
        target.join("simwarden").join(format!("{}.{extension}", file_stem(name)))
    }

    pub fn update_command(&self) -> String {
        format!("SIMWARDEN_UPDATE=1 {}", self.command())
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
        let folders: Vec<_> = self.program.iter().rev().skip(1).take(2).collect();
        let mut flags = if folders.contains(&"release".as_ref()) {
            " --release".to_owned()
        } else {
            String::new()
        };
        // A workspace member has no lock file of its own.
        if let Some(package) =
            variable("CARGO_PKG_NAME").filter(|_| !self.package.join("Cargo.lock").exists())
        {
            flags += &format!(" -p {}", quoted(&package));
        }
        let stem = self.program.file_stem().unwrap_or_default().to_string_lossy();
        if let Some(features) = required_features(&self.package, &stem) {
            flags += &format!(" --features {}", quoted(features));
        }
        match (&self.test, folders.first().and_then(|folder| folder.to_str())) {
            (Some(test), _) => format!("cargo test{flags} -- --exact {}", quoted(test)),
            (None, Some("deps")) => format!("cargo test{flags}"),
            (None, Some("examples")) => format!("cargo run{flags} --example {}", quoted(&stem)),
            (None, _) => quoted(&self.program.to_string_lossy()),
        }
    }
}

/// The features without which cargo will not build this program. Cargo is asked once, and only
/// when a command is to be printed.
fn required_features(package: &Path, program: &str) -> Option<&'static str> {
    static FEATURES: OnceLock<Option<String>> = OnceLock::new();
    let ask = || {
        let output = Command::new(std::env::var_os("CARGO")?)
            .args(["metadata", "--no-deps", "--offline", "--format-version=1"])
            .current_dir(package)
            .output();
        let metadata: serde_json::Value = serde_json::from_slice(&output.ok()?.stdout).ok()?;
        let name = variable("CARGO_PKG_NAME")?;
        let package = metadata["packages"].as_array()?.iter().find(|each| each["name"] == *name)?;
        // A test program is called after its crate, with a hash added.
        let unhashed = program.rsplit_once('-').map(|(name, _)| name);
        let is_program = |name: &str| name == program || Some(&*name.replace('-', "_")) == unhashed;
        let mut targets = package["targets"].as_array()?.iter();
        let target = targets.find(|target| target["name"].as_str().is_some_and(is_program))?;
        let features = target["required-features"].as_array()?.iter();
        Some(Vec::from_iter(features.filter_map(|feature| feature.as_str())).join(","))
    };
    FEATURES.get_or_init(ask).as_deref().filter(|features| !features.is_empty())
}
