//! One summary of many tests.

use std::cmp::Reverse;
use std::path::Path;

use super::json::{FORMAT, Stored, VERSION};
use super::{Digest, junit, markdown};
use crate::Error;
use crate::record::read_versioned;

/// Every test of a `cargo test` or nextest run, read from the reports that `SIMWARDEN_REPORT` made.
///
/// ```no_run
/// let suite = simwarden::report::SuiteReport::read("target/simwarden/reports")?;
/// std::fs::write("comment.md", suite.markdown())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct SuiteReport {
    /// The gravest first.
    tests: Vec<Digest>,
}

impl SuiteReport {
    /// Reads every `.json` file in a folder. One that is no readable report counts as a test in
    /// error, and a folder with none is an error.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let none = |cause: &dyn std::fmt::Display| {
            Error::file(folder, format!("{cause}; run the tests with SIMWARDEN_REPORT set"))
        };
        let mut tests = Vec::new();
        for entry in std::fs::read_dir(folder).map_err(|error| none(&error))? {
            let path = entry.map_err(|error| Error::file(folder, error))?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                tests.push(match read_versioned::<Stored>(&path, FORMAT, VERSION) {
                    Ok(stored) => stored.summary,
                    Err(error) => Digest::of_error(&name, &error.to_string()),
                });
            }
        }
        if tests.is_empty() {
            return Err(none(&"holds no JSON report"));
        }
        tests.sort_by_cached_key(|test| {
            (Reverse(test.signal), test.name.clone(), test.test.clone())
        });
        Ok(Self { tests })
    }

    /// Whether every test [passed](crate::Verdict::passes).
    pub fn passed(&self) -> bool {
        self.tests.iter().all(|test| test.passed)
    }

    /// A table of the tests, then a review of each that is not green. It fits in a GitHub comment.
    pub fn markdown(&self) -> String {
        markdown::summary(&self.tests)
    }

    /// JUnit XML with a case for each test.
    pub fn junit(&self) -> String {
        junit::suite(&self.tests)
    }
}
