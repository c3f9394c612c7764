//! What cargo left beside a program that it built.
//!
//! Cargo promises none of this, so each answer may be missing. Whether a program is a test rests on
//! its name alone, which is the same in every layout of the build folder.

use std::path::{Path, PathBuf};

use serde::Deserialize;

/// The path of a program.
#[derive(Clone, Copy)]
pub(super) struct BuiltProgram<'a>(pub &'a Path);

/// Cargo's note of how it built a test program.
pub(super) struct Fingerprint {
    /// The flag that selects its kind of target, such as `--test`.
    pub selector: &'static str,
    pub target: String,
    pub features: Vec<String>,
}

impl<'a> BuiltProgram<'a> {
    pub fn stem(self) -> &'a str {
        self.0.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// The two parts of a test program's name, as in `my_crate-338170989bfb1061`.
    pub fn crate_and_hash(self) -> Option<(&'a str, &'a str)> {
        let is_hash = |hash: &str| hash.len() == 16 && hash.chars().all(|c| c.is_ascii_hexdigit());
        self.stem().rsplit_once('-').filter(|(_, hash)| is_hash(hash))
    }

    pub fn is_test(self) -> bool {
        self.crate_and_hash().is_some() || self.is_doctest()
    }

    pub fn is_doctest(self) -> bool {
        self.stem() == "rust_out"
    }

    /// The folder that cargo locks while it builds, such as `target/debug`.
    pub fn profile_folder(self) -> Option<&'a Path> {
        let locks = [".cargo-lock", ".cargo-build-lock"];
        self.0.ancestors().find(|folder| locks.iter().any(|lock| folder.join(lock).exists()))
    }

    /// The folder that holds the whole build, and the argument of `--target` if there was one.
    pub fn build_folder_and_platform(self) -> Option<(&'a Path, Option<&'a str>)> {
        let is_top = |folder: &Path| folder.join(".rustc_info.json").exists();
        let inner = self.profile_folder()?.parent()?;
        Some(match inner.parent().filter(|outer| !is_top(inner) && is_top(outer)) {
            Some(outer) => (outer, inner.file_name()?.to_str()),
            None => (inner, None),
        })
    }

    pub fn fingerprint(self) -> Option<Fingerprint> {
        #[derive(Deserialize)]
        struct StoredFingerprint {
            /// A JSON list, inside a string.
            features: String,
        }
        const SELECTORS: [(&str, &str); 5] = [
            ("test-lib-", "--lib"),
            ("test-bin-", "--bin"),
            ("test-integration-test-", "--test"),
            ("test-example-", "--example"),
            ("test-bench-", "--bench"),
        ];
        let (_, hash) = self.crate_and_hash()?;
        let beside = self.0.parent()?.with_file_name("fingerprint");
        let in_old_layout = || {
            entries(&self.profile_folder()?.join(".fingerprint"))
                .find(|folder| folder.to_string_lossy().ends_with(hash))
        };
        let folder = Some(beside).filter(|folder| folder.is_dir()).or_else(in_old_layout)?;
        entries(&folder).find_map(|file| {
            let name = file.file_name()?.to_str()?.strip_suffix(".json")?;
            let (selector, target) = SELECTORS
                .iter()
                .find_map(|(kind, flag)| Some((*flag, name.strip_prefix(kind)?)))?;
            let stored: StoredFingerprint =
                serde_json::from_slice(&std::fs::read(&file).ok()?).ok()?;
            let features = serde_json::from_str(&stored.features).ok()?;
            Some(Fingerprint { selector, target: target.to_owned(), features })
        })
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}
