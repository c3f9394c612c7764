//! A new crate that depends on simwarden, and shell commands run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A crate with one test file. All such crates share a target folder, so simwarden is built once.
pub struct Project {
    pub root: PathBuf,
}

pub struct Ran {
    pub passed: bool,
    pub text: String,
}

impl Ran {
    #[track_caller]
    pub fn expect(self, passed: bool, part: &str) -> Self {
        let flat = self.text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            self.passed == passed && flat.contains(part),
            "expected `{part}`, passing: {passed}, in:\n{}",
            self.text
        );
        self
    }

    /// The first printed command that sets this variable.
    pub fn command(&self, variable: &str) -> &str {
        self.text[self.text.find(variable).expect("a command is printed")..].lines().next().unwrap()
    }
}

impl Project {
    pub fn new(name: &str, test: &str) -> Self {
        let project =
            Self { root: Path::new(env!("CARGO_TARGET_TMPDIR")).join("workflow").join(name) };
        _ = fs::remove_dir_all(&project.root);
        let library = env!("CARGO_MANIFEST_DIR");
        let dependencies = format!(
            "simwarden = {{ path = {library:?} }}\nserde = {{ version = '1', features = ['derive'] }}"
        );
        let dependencies =
            if name == "readme" { dependencies.lines().next().unwrap() } else { &dependencies };
        project.write("Cargo.toml", &format!("[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n[dev-dependencies]\n{dependencies}"));
        project.write(
            "Cargo.lock",
            &fs::read_to_string(Path::new(library).join("Cargo.lock")).unwrap(),
        );
        project.write(&format!("tests/{name}.rs"), test);
        project
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        fs::write(self.root.join(path), text).unwrap();
    }

    /// Runs a command as it would be pasted into a shell.
    pub fn shell(&self, line: &str) -> Ran {
        let mut command = Command::new("sh");
        for (name, _) in std::env::vars()
            .filter(|(name, _)| name.starts_with("SIMWARDEN_") || name == "INSTA_UPDATE")
        {
            command.env_remove(name);
        }
        command.args(["-c", line]).current_dir(&self.root).stdin(Stdio::null());
        command
            .env("CARGO_TARGET_DIR", self.root.with_file_name("target"))
            .env("CARGO_NET_OFFLINE", "true");
        let output = command.env("RUST_BACKTRACE", "0").output().unwrap();
        Ran {
            passed: output.status.success(),
            text: String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
        }
    }
}
