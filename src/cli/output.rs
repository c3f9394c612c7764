//! Results go to standard output. Errors go to standard error, and so does progress, on a terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use serde::Serialize;

use crate::report::coloured;
use crate::status::StatusLine;
use crate::{Error, Verdict};

/// Text from a file is shown, and never sent to the terminal as a command.
fn printable(text: &str) -> String {
    let shown = |c: char| {
        if c.is_control() && c != '\n' { c.escape_default().to_string() } else { c.into() }
    };
    text.chars().map(shown).collect()
}

pub(super) fn text(text: &str) -> Result<(), Error> {
    print(&printable(text))
}

fn print(text: &str) -> Result<(), Error> {
    match writeln!(io::stdout().lock(), "{text}") {
        // A reader that has seen enough, as `head` does, is no fault.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Setup(format!("the result cannot be written: {error}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn json(value: &impl Serialize) -> Result<(), Error> {
    let json =
        serde_json::to_string_pretty(value).map_err(|error| Error::Setup(error.to_string()))?;
    // JSON allows these control characters unescaped, and spells them in its own way.
    let escape = |c: char| {
        if c.is_control() && c != '\n' { format!("\\u{:04x}", c as u32) } else { c.into() }
    };
    text(&json.chars().map(escape).collect::<String>())
}

pub(super) fn verdict(verdict: &Verdict, suspects: usize) -> Result<(), Error> {
    print(&coloured(format!("{verdict:.suspects$}"), verdict.signal, io::stdout().is_terminal()))
}

pub(super) fn error(error: &Error, as_json: bool) {
    const LONGEST: usize = 4000;
    let mut message = error.to_string();
    if message.len() > LONGEST {
        message.replace_range(
            message.floor_char_boundary(LONGEST - 500)
                ..message.floor_char_boundary(message.len() - 400),
            " ... ",
        );
    }
    _ = writeln!(io::stderr(), "error: {}", printable(&message));
    if as_json {
        _ = json(&serde_json::json!({ "error": message }));
    }
}

/// Does some work and, if it takes long and someone is watching, keeps a line of status up to date.
pub(super) fn with_progress<T>(status: impl Fn() -> String + Send, work: impl FnOnce() -> T) -> T {
    let Some(mut line) = StatusLine::on_terminal() else { return work() };
    let (working, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(400)) == Err(RecvTimeoutError::Timeout) {
                line.show(&status());
            }
        });
        let _working = working;
        work()
    })
}
