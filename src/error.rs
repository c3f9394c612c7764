//! Why a test could not give a verdict.

use std::path::{Path, PathBuf};

/// Why a test could not give a verdict. An error is never a pass.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The test compares with a baseline, and none is recorded.
    #[error("no baseline at {}\n  to record it:  {command}", path.display())]
    NoBaseline {
        /// Where the baseline was looked for.
        path: PathBuf,
        /// The command that records it.
        command: String,
    },
    /// A file could not be read, understood or written. It was left as it was.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The test is set up wrongly, or so that it could never fail.
    #[error("{0}")]
    Setup(String),
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// Returns an [`Error::Setup`] with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Setup(format!($($message)+)));
        }
    }};
}
pub(crate) use require;
