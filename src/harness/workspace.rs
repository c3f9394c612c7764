//! What `cargo metadata` says about the workspace.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use serde::Deserialize;

use super::env::variable;

#[derive(Deserialize)]
pub(super) struct Workspace {
    pub packages: Vec<Package>,
    pub target_directory: PathBuf,
    pub build_directory: Option<PathBuf>,
}

#[derive(Deserialize)]
pub(super) struct Package {
    pub name: String,
    pub targets: Vec<CargoTarget>,
    /// What each feature turns on.
    pub features: BTreeMap<String, Vec<String>>,
}

/// A library, binary, test, example or benchmark.
#[derive(Deserialize)]
pub(super) struct CargoTarget {
    pub name: String,
    pub kind: Vec<String>,
    #[serde(default, rename = "required-features")]
    pub required_features: Vec<String>,
}

impl Workspace {
    /// The workspace of the package under test, if cargo started this program. Cargo is asked once.
    pub fn under_test() -> Option<&'static Self> {
        static WORKSPACE: OnceLock<Option<Workspace>> = OnceLock::new();
        let ask = || {
            let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR")?);
            // Cargo takes its settings, and relative paths in them, from where it was started.
            let started = variable("PWD").map(PathBuf::from);
            let above = started.filter(|folder| package.starts_with(folder));
            Self::ask(above.as_ref().unwrap_or(&package), Some(&package.join("Cargo.toml")))
        };
        WORKSPACE.get_or_init(ask).as_ref()
    }

    pub fn ask(folder: &Path, manifest: Option<&Path>) -> Option<Self> {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
        if let Some(manifest) = manifest {
            cargo.arg("--manifest-path").arg(manifest);
        }
        serde_json::from_slice(&cargo.current_dir(folder).output().ok()?.stdout).ok()
    }

    pub fn package_under_test(&self) -> Option<&Package> {
        let name = variable("CARGO_PKG_NAME")?;
        self.packages.iter().find(|package| package.name == name)
    }

    /// Whether cargo builds this program where its settings say, and not where a flag told it to.
    pub fn holds(&self, program: &Path) -> bool {
        let folders = self.build_directory.iter().chain([&self.target_directory]);
        folders
            .flat_map(|folder| folder.canonicalize())
            .any(|folder| program.canonicalize().is_ok_and(|program| program.starts_with(folder)))
    }
}

impl Package {
    /// The features that are on unless `--no-default-features` is given.
    pub fn default_features(&self) -> Vec<&str> {
        let (mut found, mut waiting) = (Vec::new(), vec!["default"]);
        while let Some(feature) = waiting.pop() {
            if let Some(implied) = self.features.get(feature).filter(|_| !found.contains(&feature))
            {
                found.push(feature);
                waiting.extend(implied.iter().map(String::as_str));
            }
        }
        found
    }
}
