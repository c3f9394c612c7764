//! JUnit XML, as CI servers read it.

use super::Digest;
use super::digest::Status;
use super::escape::{markup, printable};

pub(super) fn suite(tests: &[Digest]) -> String {
    let errors = tests.iter().filter(|test| test.signal == Status::Error).count();
    let failures = tests.iter().filter(|test| !test.passed).count() - errors;
    let counts = format!(
        r#"name="simwarden" tests="{}" failures="{failures}" errors="{errors}""#,
        tests.len()
    );
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts} \
         skipped=\"0\">\n{}  </testsuite>\n</testsuites>\n",
        String::from_iter(tests.iter().map(case))
    )
}

fn case(test: &Digest) -> String {
    let attribute = |text: &str| markup(&printable(text));
    let (message, kind) = (attribute(&test.headline), test.signal.word());
    let (text, class) = (markup(&test.text), test.test.as_deref().unwrap_or("simwarden"));
    let tag = if test.signal == Status::Error { "error" } else { "failure" };
    let body = match test.passed {
        true => format!("<system-out>{text}</system-out>"),
        false => format!(r#"<{tag} type="{kind}" message="{message}">{text}</{tag}>"#),
    };
    let (name, class) = (attribute(&test.name), attribute(class));
    format!("    <testcase name=\"{name}\" classname=\"{class}\">\n      {body}\n    </testcase>\n")
}
