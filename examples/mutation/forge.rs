//! Builds one program that holds every mutant of a model, each as a module beside its trackers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use simwarden::Outcome;

use crate::mutants::Mutant;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The source of a model in `examples/models`.
pub fn source(model: &str) -> Outcome<String> {
    Ok(fs::read_to_string(format!("{ROOT}/examples/models/{model}.rs"))?)
}

/// Builds the program under `target`, and drops the mutants that do not compile.
/// It is called as `PROGRAM MUTANT FOLDER SEEDS`. If `is_brief`, it tries both sets of trackers, briefly.
pub fn build(
    model: &str,
    mutants: &mut Vec<Mutant>,
    target: &Path,
    is_brief: bool,
) -> Outcome<PathBuf> {
    let (package, name) = (target.join("mutation/crates").join(model), format!("{model}_mutants"));
    fs::create_dir_all(package.join("src"))?;
    fs::copy(format!("{ROOT}/Cargo.lock"), package.join("Cargo.lock"))?;
    fs::write(package.join("Cargo.toml"), manifest(&name))?;
    for mutant in mutants.iter() {
        fs::write(package.join(format!("src/{}.rs", mutant.name)), &mutant.source)?;
    }
    loop {
        fs::write(package.join("src/main.rs"), main_file(model, &package, mutants, is_brief))?;
        let output = Command::new(env!("CARGO"))
            .args(["build", "--release", "--message-format=short", "--target-dir"])
            .arg(target)
            .current_dir(&package)
            .output()?;
        if output.status.success() {
            return Ok(target.join("release").join(name));
        }
        let (errors, before) = (String::from_utf8_lossy(&output.stderr), mutants.len());
        mutants.retain(|mutant| !errors.contains(&format!("{}.rs:", mutant.name)));
        if mutants.len() == before || mutants.is_empty() {
            eprintln!("{errors}");
            return Err(format!("the mutants of {model} do not build").into());
        }
    }
}

fn manifest(name: &str) -> String {
    format!(
        r#"[package]
name = "{name}"
edition = "2024"

[workspace]

[dependencies]
rand = {{ version = "0.10", default-features = false }}
rand_chacha = "0.10"
serde = "1"
serde_json = "1"
simwarden = {{ path = {ROOT:?} }}
"#
    )
}

fn main_file(model: &str, package: &Path, mutants: &[Mutant], is_brief: bool) -> String {
    let trial = format!("{ROOT}/examples/mutation/trial.rs");
    let tracked = format!("{ROOT}/examples/models/{model}_tracked.rs");
    let (mut modules, mut arms) = (String::new(), String::new());
    for Mutant { name, .. } in mutants {
        let file = package.join(format!("src/{name}.rs"));
        modules += &format!(
            "mod {name} {{ #[path = {file:?}] mod {model}; #[path = {tracked:?}] pub mod tracked; }}\n"
        );
        let makers = format!("[{name}::tracked::tester, {name}::tracked::whole]");
        arms += &match is_brief {
            true => format!("        {name:?} => bench.try_briefly({makers}, {name:?}),\n"),
            false => {
                format!("        {name:?} => bench.try_out({name}::tracked::tester, {name:?}),\n")
            }
        };
    }
    format!(
        r#"#![allow(warnings)]
#[path = {trial:?}] mod trial;
{modules}
fn main() -> simwarden::Outcome {{
    let args: Vec<String> = std::env::args().collect();
    let bench = trial::Bench {{ folder: args[2].as_ref(), seeds: args[3].parse()? }};
    match args[1].as_str() {{
{arms}        _ => Err("no such mutant".into()),
    }}
}}
"#
    )
}
