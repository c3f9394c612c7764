//! The cargo command that builds a program again in the same way, and runs it.

use super::built_program::{BuiltProgram, Fingerprint};
use super::workspace::{CargoTarget, Package, Workspace};
use crate::shell::quoted;

/// The command that runs `program`, and in it only `test`. `None` if it is not one of cargo's.
pub(super) fn cargo_command(program: BuiltProgram, test: Option<&str>) -> Option<String> {
    let workspace = Workspace::under_test();
    let package = workspace.and_then(Workspace::package_under_test);
    let is_test = program.is_test();
    let mut words = vec!["cargo", if is_test { "test" } else { "run" }];
    match program.profile_folder().and_then(|folder| folder.file_name()?.to_str()) {
        None | Some("debug") => {}
        Some("release") => words.push("--release"),
        Some(profile) => words.extend(["--profile", profile]),
    }
    if let Some((_, Some(platform))) = program.build_folder_and_platform() {
        words.extend(["--target", platform]);
    }
    if let Some(package) = package.filter(|_| workspace.is_some_and(|all| all.packages.len() > 1)) {
        words.extend(["-p", &package.name]);
    }

    let fingerprint = program.fingerprint();
    let features = match &fingerprint {
        Some(fingerprint) => select_as_built(fingerprint, package, &mut words),
        None if program.is_doctest() => {
            words.push("--doc");
            Vec::new()
        }
        None => match package.and_then(|package| target_by_name(program, package)) {
            Some(target) => select_as_declared(target, &mut words),
            None if is_test => Vec::new(),
            None => return None,
        },
    };
    let features = features.join(",");
    if !features.is_empty() {
        words.extend(["--features", &features]);
    }

    let runs_ignored = is_test
        && std::env::args_os().any(|flag| flag == "--ignored" || flag == "--include-ignored");
    words.extend((runs_ignored || test.is_some()).then_some("--"));
    words.extend(runs_ignored.then_some("--include-ignored"));
    words.extend(test.iter().flat_map(|test| ["--exact", test]));
    Some(Vec::from_iter(words.into_iter().map(quoted)).join(" "))
}

/// Adds the flags that select the target, and returns the features that have to be asked for.
fn select_as_built<'a>(
    built: &'a Fingerprint,
    package: Option<&Package>,
    words: &mut Vec<&'a str>,
) -> Vec<&'a str> {
    words.extend(selection(built.selector, &built.target));
    let mut defaults = package.map(Package::default_features).unwrap_or_default();
    if !defaults.is_empty() && !built.features.iter().any(|feature| feature == "default") {
        words.push("--no-default-features");
        defaults.clear();
    }
    built.features.iter().map(String::as_str).filter(|own| !defaults.contains(own)).collect()
}

/// The same from the manifest alone, which knows only the features that the target requires.
fn select_as_declared<'a>(target: &'a CargoTarget, words: &mut Vec<&'a str>) -> Vec<&'a str> {
    let is_kind = |flag: &&str| target.kind.iter().any(|kind| *kind == flag[2..]);
    let selector = ["--bin", "--test", "--example", "--bench"].into_iter().find(is_kind);
    words.extend(selection(selector.unwrap_or("--lib"), &target.name));
    target.required_features.iter().map(String::as_str).collect()
}

fn selection<'a>(selector: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    [selector].into_iter().chain((selector != "--lib").then_some(name))
}

/// The one target of the package that the program can have been built from.
fn target_by_name<'a>(program: BuiltProgram, package: &'a Package) -> Option<&'a CargoTarget> {
    let is_example = program.0.parent().is_some_and(|folder| folder.ends_with("examples"));
    let runnable = if is_example { "example" } else { "bin" };
    let mut matching = package.targets.iter().filter(|target| match program.crate_and_hash() {
        Some((name, _)) => target.name.replace('-', "_") == name,
        None => target.name == program.stem() && target.kind == [runnable],
    });
    matching.next().filter(|_| matching.next().is_none())
}
