//! The importers, through the library's public API.

mod bad_input;
mod derived;
mod layouts;
mod roles;
mod saved_forms;
mod time;
mod toolkits;
mod values;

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

/// The values of a run whose steps follow on from one another, as a model's do.
fn drift(seed: u64, steps: usize) -> Vec<f64> {
    let mut random = Stream::new(seed, "drift");
    let mut level = 100.0 + 10.0 * random.normal();
    let next = |_| {
        level += 0.5 * random.normal();
        (1000.0 * level).round() / 1000.0
    };
    (0..steps).map(next).collect()
}

/// A table of 30 such runs of 20 steps. `row` is given the seed, the step and the value.
fn drifts(header: &str, mut row: impl FnMut(u64, usize, f64) -> String) -> String {
    let mut text = format!("{header}\n");
    for seed in 0..30 {
        for (step, value) in drift(seed, 20).into_iter().enumerate() {
            writeln!(text, "{}", row(seed, step, value)).unwrap();
        }
    }
    text
}

fn role_of(dataset: &Dataset, name: &str) -> simwarden::import::Role {
    dataset.columns.iter().find(|column| &*column.name == name).expect(name).role
}

/// Asserts that a table holds the runs of `drifts`, whatever it calls them and their one metric.
#[track_caller]
fn assert_drifts(dataset: Dataset) {
    let expected = runs(drifts("seed,step,x", |seed, step, x| format!("{seed},{step},{x}")));
    let found = dataset.into_runs().unwrap();
    assert_eq!((found.len(), found[0].metrics.len()), (30, 1), "{:?}", found[0].id);
    for (found, mut expected) in found.into_iter().zip(expected) {
        expected.metrics[0].name = found.metrics[0].name.clone();
        assert!(found.is_same_as(&expected), "{found:?}");
    }
}

/// The runs of `after`, read as the baseline of `before` asks, and that baseline's own runs.
fn read_again(before: &str, after: &str) -> (Vec<RunRecord>, Vec<RunRecord>) {
    let baseline = Import::new().baseline(read(before)).unwrap();
    let again = read_with(&Import::new().like(&baseline).unwrap(), after).unwrap();
    (again.into_runs().unwrap(), runs(before))
}
