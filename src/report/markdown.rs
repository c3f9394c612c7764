//! A review comment, in GitHub's Markdown.

use super::Digest;
use super::digest::Status;
use super::escape::{brief, fenced, markdown};
use super::numbers::counted;
use super::phrases::sentence;

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 60_000;
const MOST_ROWS: usize = 100;

fn mark(status: Status) -> &'static str {
    match status {
        Status::Green => "✅",
        Status::Amber => "⚠️",
        Status::Error => "🚫",
        Status::Red => "❌",
    }
}

fn row(cells: &[String]) -> String {
    format!("| {} |\n", Vec::from_iter(cells.iter().map(|cell| markdown(cell))).join(" | "))
}

fn title(test: &Digest) -> String {
    match &test.test {
        Some(place) => format!("{} ({})", brief(&test.name), brief(place)),
        None => brief(&test.name),
    }
}

pub(super) fn comment(test: &Digest) -> String {
    let (signal, name) = (test.signal, markdown(&title(test)));
    let mut out = format!("### {} {}: {name}\n\n", mark(signal), signal.word());
    out += &format!("{}\n\n", markdown(&sentence(&test.headline)));
    if !test.moved.is_empty() {
        out += "| What moved | Where | Before and after | Shift, with 95% interval |\n";
        out += "|---|---|---|---|\n";
        out.extend(
            test.moved.iter().map(|cells| row(&cells.clone().map(|c| c.replace(" -> ", " → ")))),
        );
        out += "\n";
    }
    out.extend(test.findings.iter().map(|finding| format!("- {}\n", markdown(finding))));
    out += if test.findings.is_empty() { "" } else { "\n" };
    out += &format!("**How sure:** {}\n", markdown(&test.certainty));
    for (index, [purpose, command]) in test.next.iter().enumerate() {
        let lead = if index == 0 { "**What to try next.** " } else { "" };
        let purpose = markdown(sentence(purpose).trim_end_matches('.'));
        out += &format!("\n{lead}{purpose}:\n\n{}\n", fenced(command));
    }
    out
}

/// One comment for many tests, which come with the gravest first.
pub(super) fn summary(tests: &[Digest]) -> String {
    let tally = [Status::Red, Status::Error, Status::Amber, Status::Green].map(|status| {
        let count = tests.iter().filter(|test| test.signal == status).count();
        (count > 0).then(|| format!("{count} {}", status.word()))
    });
    let tally = Vec::from_iter(tally.into_iter().flatten()).join(", ");
    let mut out = format!("## simwarden: {tally}\n\n| Signal | Test | Verdict |\n|---|---|---|\n");
    let mut listed = 0;
    while listed < tests.len().min(MOST_ROWS) && out.len() < MOST_BYTES / 2 {
        let test = &tests[listed];
        let signal = format!("{} {}", mark(test.signal), test.signal.word());
        out += &row(&[signal, title(test), test.headline.clone()]);
        listed += 1;
    }
    if listed < tests.len() {
        out += &format!("\nNot listed: {}.\n", counted((tests.len() - listed) as u64, "test"));
    }
    let mut untold = 0;
    for test in tests.iter().filter(|test| test.signal != Status::Green) {
        match comment(test) {
            details if out.len() + details.len() < MOST_BYTES => out += &format!("\n{details}"),
            _ => untold += 1,
        }
    }
    if untold > 0 {
        out += &format!("\nThere is no room for the details of {}.\n", counted(untold, "test"));
    }
    out
}
