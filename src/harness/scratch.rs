//! Where reports and other scratch files go: `simwarden` in cargo's target folder.

use std::path::{Path, PathBuf};

use super::built_program::BuiltProgram;
use super::workspace::Workspace;

const FOLDER: &str = "simwarden";

/// The folder for a program of this package. One with no path is not under cargo.
pub(super) fn scratch_root(package: &Path, program: &Path) -> PathBuf {
    let built_in = BuiltProgram(program).build_folder_and_platform().map(|(folder, _)| folder);
    // These need no call to cargo, which would cost each of nextest's processes some time.
    let is_plain = |folder: &Path| {
        std::env::var_os("CARGO_TARGET_DIR").is_some_and(|chosen| folder == chosen)
            || (folder.ends_with("target") && folder.with_file_name("Cargo.toml").exists())
    };
    let configured = || {
        let workspace = Workspace::under_test()?;
        (built_in.is_none() || workspace.holds(program)).then_some(&*workspace.target_directory)
    };
    let target = match built_in.is_some_and(is_plain) || program.as_os_str().is_empty() {
        true => built_in,
        false => configured().or(built_in),
    };
    target.map_or(package.join("target"), Path::to_owned).join(FOLDER)
}

/// Where `SIMWARDEN_REPORT=1` puts the reports of tests that cargo runs from the current folder.
#[cfg(feature = "cli")]
pub(crate) fn default_reports_folder() -> PathBuf {
    let target = Workspace::ask(Path::new("."), None).map(|workspace| workspace.target_directory);
    target.unwrap_or("target".into()).join(FOLDER).join("reports")
}
