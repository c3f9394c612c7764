//! Living in cargo, tested through `cargo test` in small new crates. The ignored tests build
//! simwarden again in another layout, and `.ci/steps/cargo` runs them.
#![cfg(unix)]

mod commands;
mod layouts;
mod portability;
#[path = "../support/project.rs"]
mod project;

use project::Project;

/// A function, `behaves(name)`, whose model changes with the variable `LEVEL`.
const MODEL: &str = r#"
pub fn behaves(name: &str) {
    use simwarden::prelude::*;
    let level: f64 = std::env::var("LEVEL").map_or(0.0, |level| level.parse().unwrap());
    Tester::new(name, move |seed| simwarden::adapter::stepped(level + Stream::new(seed, "x").uniform(), |_| ()))
        .steps(1)
        .runs(20)
        .track(value("x", |x: &f64| *x))
        .assert();
}
"#;

/// A file whose one test, `approved`, has the baseline `name`.
fn test_file(name: &str) -> String {
    format!("{MODEL}\n#[test]\nfn approved() {{ behaves({name:?}) }}")
}

impl Project {
    fn add_to_manifest(&self, text: &str) {
        let manifest = std::fs::read_to_string(self.root.join("Cargo.toml")).unwrap();
        self.write("Cargo.toml", &format!("{manifest}\n{text}"));
    }

    /// Runs a test that has no baseline, then the command that it prints, which must record the
    /// baseline `name` and no other. Returns that command.
    #[track_caller]
    fn follow_advice(&self, settings: &str, line: &str, name: &str) -> String {
        let folder = self.root.join("tests/baselines");
        _ = std::fs::remove_dir_all(&folder);
        let missing = self.shell(&format!("{settings} {line}")).expect(false, "no baseline at");
        let command = missing.command("SIMWARDEN_UPDATE");
        self.shell(&format!("{settings} {command}"));
        let recorded = folder.read_dir().expect(command).map(|file| file.unwrap().file_name());
        assert_eq!(Vec::from_iter(recorded), [format!("{name}.json").as_str()], "{command}");
        command.strip_prefix("SIMWARDEN_UPDATE=1 ").unwrap().to_owned()
    }
}
