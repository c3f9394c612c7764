//! One summary of a whole run of tests.

use std::process::Command;

use simwarden::prelude::*;
use simwarden::report::SuiteReport;

use crate::support::{Home, Toy, assert_says};

/// Tests that share one name. They do nothing unless the test below starts them.
mod inner {
    use super::*;

    fn assert(finish: fn(Tester<Toy<()>>) -> Tester<Toy<()>>) {
        if std::env::var_os("IS_INNER").is_some() {
            finish(Tester::new("shared", |seed| Toy::new(seed, (), |_| ()))).assert();
        }
    }

    #[test]
    fn green() {
        assert(|tester| tester.fact(always("holds", |_: &Toy<()>| true)));
    }

    #[test]
    fn red() {
        assert(|tester| tester.fact(always("breaks", |_: &Toy<()>| false)));
    }

    #[test]
    fn error() {
        assert(|tester| tester);
    }

    #[test]
    fn killed() {
        assert(|tester| tester.fact(always("aborts", |_: &Toy<()>| std::process::exit(3))));
    }
}

#[test]
fn a_summary_covers_every_test_even_one_that_is_killed() {
    let home = Home::new();
    let run = |test: &str| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", &format!("suite::inner::{test}")]).env("IS_INNER", "1");
        let output = command.env("SIMWARDEN_REPORT", home.file("all")).output().unwrap();
        assert!(!output.stdout.contains(&0x1b), "colour went to a pipe");
        SuiteReport::read(home.file("all")).unwrap()
    };
    assert!(run("green").passed());
    assert_eq!(std::fs::read_dir(home.file("all")).unwrap().count(), 5);
    assert!(!run("killed").passed());
    run("error");
    let suite = run("red");
    for part in
        ["1 RED, 2 ERROR, 1 GREEN", "did not finish", "nothing is tested", "broke in 60 of 60"]
    {
        assert_says(suite.markdown(), part);
    }
    assert_says(suite.junit(), r#"tests="4" failures="1" errors="2""#);
}

#[test]
fn missing_or_damaged_reports_never_pass() {
    let home = Home::new();
    assert_says(SuiteReport::read(home.file("")).unwrap_err(), "holds no JSON report");
    for test in 0..400 {
        std::fs::write(home.file(&format!("{test}.json")), "{").unwrap();
    }
    let suite = SuiteReport::read(home.file("")).unwrap();
    assert!(!suite.passed() && suite.markdown().len() < 65_536);
    assert_says(suite.markdown(), "Not listed: 300 tests");
}
