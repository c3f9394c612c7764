//! A printed command runs exactly the test that printed it.

use crate::project::Project;
use crate::{MODEL, test_file};

#[test]
fn a_command_selects_one_target_among_tests_of_the_same_name() {
    let project = Project::new("targets", &test_file("test"));
    project.write("tests/other-file.rs", &test_file("other"));
    project.write("src/lib.rs", &format!("#![cfg(test)]{}", test_file("lib")));
    for (selection, name) in
        [("--test targets", "test"), ("--test other-file", "other"), ("--lib", "lib")]
    {
        assert_eq!(
            project.follow_advice("", &format!("cargo test {selection}"), name),
            format!("cargo test {selection} -- --exact approved")
        );
    }
    // The library and the test file build programs of the same name.
    project.write("src/lib.rs", &format!("#![cfg(test)]{}", test_file("test")));
    project.shell("SIMWARDEN_UPDATE=1 cargo test").expect(false, "two tests claim the baseline");
}

#[test]
fn a_command_keeps_the_features_and_runs_an_ignored_test() {
    let gated =
        test_file("gated").replace("#[test]", "#[cfg(feature = \"slow\")] #[ignore] #[test]");
    let project = Project::new("features", &gated);
    project.add_to_manifest("[features]\ndefault = ['usual']\nusual = []\nslow = []");
    for flags in ["--features slow", "--no-default-features --features slow"] {
        assert_eq!(
            project.follow_advice("", &format!("cargo test {flags} -- --ignored"), "gated"),
            format!("cargo test --test features {flags} -- --include-ignored --exact approved")
        );
    }
}

#[test]
fn a_command_runs_an_example_or_the_test_inside_it() {
    let project = Project::new("examples-run", "");
    project.write("examples/demo.rs", &(test_file("inside") + "fn main() { behaves(\"demo\") }"));
    project.add_to_manifest(
        "[features]\nshow = []\n[[example]]\nname = 'demo'\nrequired-features = ['show']",
    );
    let run = "cargo run --example demo --features show";
    assert_eq!(project.follow_advice("", run, "demo"), run);
    let test = "cargo test --example demo --features show -- --exact approved";
    assert_eq!(project.follow_advice("", test, "inside"), test);
}

#[test]
fn a_command_from_a_doctest_approves_that_doctest_alone() {
    let project = Project::new("doctests", "");
    let documented = |item: &str| {
        format!("/**\n```\n{MODEL}\nbehaves({item:?});\n```\n*/\npub fn {item}() {{}}\n")
    };
    project.write("src/lib.rs", &(documented("first") + &documented("second")));
    assert_eq!(
        project.follow_advice("", "cargo test --doc second", "second"),
        "SIMWARDEN_TESTER=second cargo test --doc"
    );
}
