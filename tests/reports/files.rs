//! When reports are written and removed.

use simwarden::Reason;
use simwarden::prelude::*;

use crate::read;
use crate::support::{Home, Toy, assert_error, assert_says, fresh_name};

fn named(name: &str, home: &Home, mean: f64) -> Tester<Toy<f64>> {
    Tester::new(name, move |seed| Toy::new(seed, 0.0, move |t| t.state = mean + t.stream.normal()))
        .steps(5)
        .runs(60)
        .track(value("x", |toy: &Toy<f64>| toy.state))
        .baseline(home.baseline())
}

/// `SIMWARDEN_REPORT` moves the pages, so this runs in a process that never has it.
#[test]
fn a_red_page_outlives_its_replay_and_not_a_green_or_an_error() {
    const CHILD: &str = "PAGES_CHECKED_IN_CHILD";
    if std::env::var_os(CHILD).is_some() {
        return check_the_life_of_a_page();
    }
    let child = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env(CHILD, "1")
        .env_remove("SIMWARDEN_REPORT")
        .output();
    assert_says(String::from_utf8_lossy(&child.unwrap().stdout), "ok. 1 passed");
}

fn check_the_life_of_a_page() {
    let (name, home) = (fresh_name(), Home::new());
    assert_eq!(named(&name, &home, 0.0).record().unwrap().report, None);
    let red = named(&name, &home, 1.0).run().unwrap();
    let path = red.report.clone().unwrap();
    assert!(path.ends_with(format!("simwarden/{name}.html")));
    assert!(red.to_string().contains(&format!("\n  report:  {}\n", path.display())));

    let page = read(&path);
    let replay = named(&name, &home, 1.0).replay(red.clearest_run.unwrap()).unwrap();
    assert_eq!(read(&path), page);
    assert_eq!(named(&name, &home, 0.0).run().unwrap().report, None);
    assert!(!path.exists() && !replay.report.unwrap().exists());

    assert!(named(&name, &home, 1.0).run().unwrap().report.unwrap().exists());
    assert_error(named(&name, &home, 1.0).runs(0).run(), "at least one run");
    assert!(!path.exists());
}

#[test]
fn a_report_that_cannot_be_written_changes_no_verdict() {
    let home = Home::new();
    _ = home.noise(0.0, 0).record().unwrap();
    let blocked = |name: &str| home.baseline().join(name);
    for (mean, reason) in [(0.0, Reason::Identical), (1.0, Reason::Changed)] {
        let tester = home.noise(mean, 0).report(blocked("a.html")).report(blocked("a.xml"));
        let verdict = tester.report(home.file("a.md")).run().unwrap();
        assert_eq!(verdict.reason, reason);
        assert_says(&verdict, "a.html: cannot be written");
        assert_says(read(home.file("a.md")), &verdict.signal.to_string());
    }
}

#[test]
fn an_error_replaces_the_requested_reports() {
    let home = Home::new();
    let tester = home.noise(0.0, 0).report(home.file("a.xml")).report(home.file("a.html"));
    _ = tester.record().unwrap();
    assert!(home.file("a.html").exists());
    assert_error(tester.runs(0).run(), "at least one run");
    assert_says(read(home.file("a.xml")), r#"<error type="ERROR" message="a test needs at least"#);
    assert!(!home.file("a.html").exists());
}

#[test]
fn a_report_needs_a_known_format_and_spares_the_baseline() {
    let home = Home::new();
    _ = home.noise(0.0, 0).record().unwrap();
    let before = read(home.baseline());
    assert_error(home.noise(0.0, 0).report("a.pdf").run(), "must end in .html");
    assert_error(home.noise(0.0, 0).report(home.baseline()).run(), "would overwrite the baseline");
    assert_eq!(read(home.baseline()), before);
}
