//! A line of progress that is written over, on a terminal only.

use std::io::{IsTerminal, Write};

/// The line. It is wiped when dropped.
pub(crate) struct StatusLine {
    is_shown: bool,
}

impl StatusLine {
    /// `None` unless someone is watching.
    pub fn on_terminal() -> Option<Self> {
        std::io::stderr().is_terminal().then_some(Self { is_shown: false })
    }

    pub fn show(&mut self, text: &str) {
        self.is_shown = true;
        _ = write!(std::io::stderr(), "\r\x1b[K{text}");
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        if self.is_shown {
            self.show("");
        }
    }
}
