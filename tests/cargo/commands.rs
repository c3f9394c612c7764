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

#[test]
fn a_command_names_the_package_and_the_tester_of_a_thread() {
    let spawning = |name: &str| {
        format!(
            "#[test] fn {name}() {{ std::thread::spawn(|| behaves({name:?})).join().unwrap() }}"
        )
    };
    let project = Project::new("threads", &[MODEL, &spawning("one"), &spawning("two")].concat());
    project.add_to_manifest("member = { path = 'member' }");
    project.write("member/Cargo.toml", "[package]\nname = 'member'\nedition = '2024'");
    project.write("member/src/lib.rs", "");
    assert_eq!(
        project.follow_advice("", "cargo test two", "two"),
        "SIMWARDEN_TESTER=two cargo test -p threads --test threads"
    );
}

#[test]
fn a_module_in_both_library_and_binary_is_one_test() {
    let project = Project::new("twice", "");
    project.write("src/model.rs", &test_file("twice"));
    project.write("src/lib.rs", "#[cfg(test)] mod model;");
    project.write("src/main.rs", "#[cfg(test)] mod model; fn main() {}");
    assert_eq!(
        project.follow_advice("", "cargo test --bins", "twice"),
        "cargo test --bin twice -- --exact model::approved"
    );
    project.shell("cargo test").expect(true, "1 passed");
}
