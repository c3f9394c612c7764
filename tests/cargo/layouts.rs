//! Wherever cargo puts a test program, it is known for one, and its reports are found.

use crate::project::Project;
use crate::test_file;

const AUDITED: &str = r#"
#[test]
fn audited() {
    use simwarden::prelude::*;
    let start = |seed| Stream::new(seed + u64::from(std::process::id()), "x").uniform();
    Tester::new("audited", move |seed| simwarden::adapter::stepped(start(seed), |_| ()))
        .steps(1)
        .track(value("x", |x: &f64| *x))
        .audit()
        .assert();
}
"#;

#[test]
#[ignore = "builds simwarden again"]
fn the_harness_is_recognised_with_no_deps_folder() {
    let settings = "export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT=true \
                    CARGO_TARGET_DIR=$CARGO_TARGET_DIR-new-layout;";
    let project = Project::new("layout", &test_file("shared"));
    let shell = |line: &str| project.shell(&format!("{settings} {line}"));
    project.write("tests/audit.rs", AUDITED);
    shell("cargo test --test audit").expect(false, "/out/audit-").expect(false, "another process");

    assert_eq!(
        project.follow_advice(settings, "cargo test --test layout", "shared"),
        "cargo test --test layout -- --exact approved"
    );
    project.write("tests/second.rs", &test_file("shared"));
    shell("cargo test --test second").expect(false, "two tests claim the baseline");
}

/// Fails the project's test with reports on, and has `summary` find them unaided.
#[cfg(feature = "cli")]
#[track_caller]
fn assert_summary_finds_the_red(project: &Project, settings: &str, test: &str) {
    let shell = |line: &str| project.shell(&format!("{settings} {line}"));
    let name = project.root.file_name().unwrap().to_string_lossy();
    let summary = format!("'{}' summary", env!("CARGO_BIN_EXE_simwarden"));
    shell(&format!("rm -rf \"${{CARGO_TARGET_DIR:-target}}\"/simwarden/reports/{name}.*"));
    shell(&format!("LEVEL=5 SIMWARDEN_REPORT=1 {test}")).expect(false, "RED");
    shell(&summary).expect(false, "RED").expect(false, &name);
}

#[cfg(feature = "cli")]
#[test]
fn summary_finds_reports_when_the_build_has_a_folder_of_its_own() {
    let project = Project::new("apart", &test_file("apart"));
    let settings = "export CARGO_BUILD_BUILD_DIR=$CARGO_TARGET_DIR; unset CARGO_TARGET_DIR;";
    project.follow_advice(settings, "cargo test", "apart");
    assert_summary_finds_the_red(&project, settings, "cargo test");
    assert!(project.root.join("target/simwarden/reports").is_dir());
}

#[cfg(feature = "cli")]
#[test]
#[ignore = "builds simwarden again"]
fn summary_finds_reports_of_a_build_for_a_named_platform_and_profile() {
    let project = Project::new("platform", &test_file("platform"));
    project.add_to_manifest("[profile.quick]\ninherits = 'dev'");
    let host = project.shell("rustc --print host-tuple").text;
    let test = format!("cargo test --profile quick --target {}", host.trim());
    assert_eq!(
        project.follow_advice("", &test, "platform"),
        format!("{test} --test platform -- --exact approved")
    );
    assert_summary_finds_the_red(&project, "", &test);
}
