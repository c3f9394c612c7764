//! Turning a panic or error in a run into a sentence.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::sim::Outcome;

thread_local! {
    /// `Some` inside a run, holding whether the usual panic message is printed too.
    static IS_LOUD: Cell<Option<bool>> = const { Cell::new(None) };
    static LOCATION: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs `work`. A failure comes back as "failed: ..." or "panicked at ...: ...".
pub(crate) fn catch<T>(is_loud: bool, work: &mut dyn FnMut() -> Outcome<T>) -> Result<T, String> {
    install_hook();
    let outer = IS_LOUD.replace(Some(is_loud));
    let result =
        panic::catch_unwind(AssertUnwindSafe(|| work().map_err(|error| with_causes(&*error))));
    IS_LOUD.set(outer);
    result.unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let message = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let location = LOCATION.take().map_or(String::new(), |location| format!(" at {location}"));
        Err(format!("panicked{location}: {message}"))
    })
}

pub(super) fn with_causes(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |error| error.source())
        .fold("failed".to_owned(), |text, error| format!("{text}: {error}"))
}

/// One hook serves the whole process, and leaves panics outside runs as they were.
fn install_hook() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if IS_LOUD.get().is_some() {
                LOCATION.set(info.location().map(ToString::to_string));
            }
            // Where panics abort, this is the only chance to show the message.
            if IS_LOUD.get() != Some(false) || cfg!(panic = "abort") {
                usual(info);
            }
        }));
    });
}
