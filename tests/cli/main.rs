//! The `simwarden` binary, as a user runs it.

mod files;
#[cfg(unix)]
mod simulator;

use std::process::Command;

/// A folder to work in.
struct Desk(tempfile::TempDir);

struct Done {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.0.path().join(name)).ok()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_simwarden"));
        command.args(words.split(' ')).current_dir(self.0.path()).env("SIMWARDEN_UPDATE", "1");
        command
    }

    fn run(&self, words: &str) -> Done {
        let output = self.command(words).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Done { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// Checks the exit code and the output, however its lines are wrapped.
    #[track_caller]
    fn expect(&self, words: &str, code: i32, phrases: &[&str]) {
        let done = self.run(words);
        let all = format!("{}{}", done.out, done.err);
        let flat = Vec::from_iter(all.split_whitespace()).join(" ");
        assert!(
            done.code == Some(code) && phrases.iter().all(|phrase| flat.contains(phrase)),
            "{:?}\n{all}",
            done.code
        );
        assert_eq!(done.err.is_empty(), code != 2, "{all}");
    }

    fn json(&self, words: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("--json {words}")).out).unwrap()
    }
}
