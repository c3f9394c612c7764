//! Colour for a terminal.

use crate::verdict::Signal;

/// A verdict's text with its headline in the signal's colour, if it goes to a terminal that wants
/// colour. The codes go round whole lines, so that text can still be searched for.
pub(crate) fn coloured(text: String, signal: Signal, is_terminal: bool) -> String {
    let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    if is_terminal && wants_colour(variable) { paint(&text, signal) } else { text }
}

fn wants_colour(variable: impl Fn(&str) -> Option<String>) -> bool {
    variable("NO_COLOR").is_none() && variable("TERM").is_none_or(|term| term != "dumb")
}

fn paint(text: &str, signal: Signal) -> String {
    let colour = match signal {
        Signal::Green => 32,
        Signal::Amber => 33,
        Signal::Red => 31,
    };
    let (headline, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
    format!("\x1b[1;{colour}m{headline}\x1b[0m{rest}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colour_is_for_terminals_that_want_it() {
        let only = |set: &'static str, value: &'static str| {
            move |name: &str| (name == set).then(|| value.to_owned())
        };
        assert!(wants_colour(only("TERM", "xterm")));
        assert!(!wants_colour(only("TERM", "dumb")) && !wants_colour(only("NO_COLOR", "1")));
        assert_eq!(coloured("a\n  b".into(), Signal::Red, false), "a\n  b");
        assert_eq!(paint("a\n  b", Signal::Red), "\x1b[1;31ma\x1b[0m\n  b");
    }
}
