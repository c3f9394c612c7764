//! Users' text, made to stay text wherever it is written.

/// Control characters are spelt out, so that they are seen and do nothing.
pub(super) fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        // XML forbids the last two.
        match character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') {
            true => out.extend(character.escape_default()),
            false => out.push(character),
        }
    }
    out
}

/// Printable text of a length that a sentence can hold.
pub(super) fn brief(text: &str) -> String {
    const LONGEST: usize = 500;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => printable(&text[..end]) + "...",
        None => printable(text),
    }
}

/// For HTML and XML, between tags or in a quoted attribute. Line breaks are kept.
pub(super) fn markup(text: &str) -> String {
    let lines = Vec::from_iter(text.split('\n').map(printable)).join("\n");
    lines.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// For JSON inside a `<script>`, which only a `<` can end.
pub(super) fn script(json: &str) -> String {
    json.replace('<', "\\u003c")
}

/// For one line, or one table cell, of GitHub's Markdown.
pub(super) fn markdown(text: &str) -> String {
    // GitHub finds mentions, links and emoji after unescaping. An invisible joiner stops that.
    const JOINER: &str = "&#8288;";
    let text = printable(text.trim());
    let mut out = String::with_capacity(text.len());
    for (place, character) in text.char_indices() {
        let (before, after) = (&text[..place], &text[place + character.len_utf8()..]);
        let ends_word = after.is_empty() || after.starts_with(' ');
        let starts_list = match character {
            '-' | '+' => place == 0 && (ends_word || after.starts_with('-')),
            '.' | ')' => ends_word && before.bytes().all(|byte| byte.is_ascii_digit()),
            _ => false,
        };
        match character {
            '&' => out += "&amp;",
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            _ if starts_list || "\\`*_[]|~#$".contains(character) => out.extend(['\\', character]),
            _ => out.push(character),
        }
        let starts_host = character == 'w' && before.ends_with("ww") && after.starts_with('.');
        if starts_host || (!ends_word && "@#:".contains(character)) {
            out += JOINER;
        }
    }
    out
}

/// A Markdown code block, with a fence that the text cannot close.
pub(super) fn fenced(code: &str) -> String {
    let longest = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}sh\n{}\n{fence}", printable(code))
}

/// One CSV cell. What a spreadsheet would take for a formula gets an apostrophe in front.
pub(super) fn cell(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_makes_no_list_link_or_mention() {
        assert_eq!(markdown("1. a_b|c"), r"1\. a\_b\|c");
        assert_eq!(markdown("- @me"), r"\- @&#8288;me");
        assert_eq!(markdown("-23% at x: 0.5"), "-23% at x: 0.5");
        assert_eq!(markdown("a://www.b\n"), "a:&#8288;//www&#8288;.b");
        assert_eq!(fenced("a ``` b"), "````sh\na ``` b\n````");
    }
}
