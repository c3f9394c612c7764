//! The importers, through the library's public API.

mod bad_input;
mod roles;
mod saved_forms;
mod toolkits;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use simwarden::import::{Dataset, Import};
use simwarden::record::RunRecord;
use simwarden::{Error, Stream};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/import/fixtures").join(name)
}

/// Reads a folder that holds these files.
fn read_files(
    import: &Import,
    files: &[(impl AsRef<str>, impl AsRef<[u8]>)],
) -> Result<Dataset, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name.as_ref());
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    import.read([folder.path()])
}

fn read_with(import: &Import, bytes: impl AsRef<[u8]>) -> Result<Dataset, Error> {
    read_files(import, &[("runs.csv", bytes)])
}

fn read(bytes: impl AsRef<[u8]>) -> Dataset {
    read_with(&Import::new(), bytes).unwrap()
}

fn runs(bytes: impl AsRef<[u8]>) -> Vec<RunRecord> {
    read(bytes).into_runs().unwrap()
}

#[track_caller]
fn assert_refused(result: Result<Dataset, Error>, phrases: &[&str]) {
    let message =
        result.and_then(Dataset::into_runs).expect_err("it should be refused").to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
}

#[track_caller]
fn refused(bytes: impl AsRef<[u8]>, phrases: &[&str]) {
    assert_refused(read_with(&Import::new(), bytes), phrases);
}

fn parameters(dataset: &Dataset) -> Vec<&str> {
    dataset.parameters.iter().map(|name| &**name).collect()
}

fn metrics(dataset: &Dataset) -> Vec<&str> {
    dataset.metrics.iter().filter(|metric| !metric.is_derived).map(|metric| &*metric.name).collect()
}

#[track_caller]
fn assert_mean(dataset: &Dataset, name: &str, count: u64, mean: f64) {
    let metric = dataset.metrics.iter().find(|metric| &*metric.name == name).expect(name);
    assert_eq!(metric.count, count);
    assert!((metric.mean.unwrap() - mean).abs() < 1e-9, "{metric:?}");
}

/// `seed,step,x,y`, one run after another.
fn walks(runs: u64, steps: u64) -> String {
    let mut text = "seed,step,x,y\n".to_owned();
    for seed in 0..runs {
        let mut random = Stream::new(seed, "walk");
        for step in 0..steps {
            writeln!(text, "{seed},{step},{:.4},{}", random.normal(), random.below(100)).unwrap();
        }
    }
    text
}

#[track_caller]
fn assert_same_runs(found: &[RunRecord], expected: &[RunRecord]) {
    assert_eq!(found.len(), expected.len());
    for run in expected {
        let twin = found
            .iter()
            .find(|twin| (twin.id.seed, &twin.id.params) == (run.id.seed, &run.id.params));
        assert!(twin.is_some_and(|twin| twin.is_same_as(run)), "{} differs: {twin:?}", run.id);
    }
}
