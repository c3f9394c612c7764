//! The report flags, and the `summary` command.

use std::process::Command;

use simwarden::Stream;

use crate::pages::page;
use crate::support::{Home, assert_says};
use crate::{data_of, read};

/// The exit code, and everything printed.
fn simwarden(home: &Home, line: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_simwarden"));
    let output = command.args(line.split(' ')).current_dir(home.file("")).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

fn recorded() -> Home {
    let home = Home::new();
    for (name, shift) in [("old.csv", 0.0), ("new.csv", 1.0)] {
        let mut stream = Stream::new(1, "table");
        let row = |row: usize| format!("{},{},{}\n", row / 10, row % 10, shift + stream.normal());
        let rows = String::from_iter((0..300).map(row));
        std::fs::write(home.file(name), format!("seed,step,</script><b>\n{rows}")).unwrap();
    }
    assert_eq!(simwarden(&home, "record old.csv --baseline b.json").0, 0);
    home
}

#[test]
fn check_writes_each_format_and_summary_reads_its_json() {
    let home = recorded();
    let flags = "--html r.html --junit=r.xml --markdown r.md --csv r.csv";
    let (code, text) = simwarden(&home, &format!("check new.csv --baseline b.json {flags}"));
    assert_eq!(code, 1);
    assert_says(text.replace('\n', " $ "), "report: r.html $");
    assert!(text.trim_end().ends_with("--baseline b.json"), "{text}");
    let data = data_of(&read(home.file("r.html")));
    assert_eq!(data["metrics"][0]["name"], "</script><b>");
    assert_eq!(data["metrics"][0]["course"]["bands"][0][1].as_array().unwrap().len(), 10);
    assert_says(read(home.file("r.xml")), "<failure");
    assert_says(read(home.file("r.md")), "Behaviour changed");
    assert_eq!(read(home.file("r.csv")).lines().count(), 31);

    std::fs::create_dir(home.file("all")).unwrap();
    for (input, expected) in [("old", 0), ("new", 1)] {
        let (_, json) = simwarden(&home, &format!("check {input}.csv --baseline b.json --json"));
        std::fs::write(home.file(&format!("all/{input}.json")), json).unwrap();
        assert_eq!(simwarden(&home, "summary all --junit all.xml").0, expected);
    }
    assert_says(read(home.file("all.xml")), r#"tests="2" failures="1""#);
}

#[test]
fn diff_draws_both_baselines_on_the_files_own_years() {
    let home = Home::new();
    for (name, shift) in [("old", 0.0), ("new", 5.0)] {
        let mut stream = Stream::new(1, name);
        let row = |row| format!("{},{},{}\n", row / 31, 1990 + row % 31, shift + stream.normal());
        let rows = String::from_iter((0..31 * 30).map(row));
        std::fs::write(home.file(&format!("{name}.csv")), format!("seed,year,x\n{rows}")).unwrap();
        let (code, text) = simwarden(&home, &format!("record {name}.csv --baseline {name}.json"));
        assert_eq!(code, 0, "{text}");
    }
    assert_eq!(simwarden(&home, "diff old.json new.json --html diff.html").0, 1);
    assert_eq!(simwarden(&home, "check new.csv --baseline old.json --html years.html").0, 1);
    let [diff, check] = ["diff", "years"].map(|name| {
        let text = read(home.file(&format!("{name}.html")));
        std::fs::create_dir_all(page(name).parent().unwrap()).unwrap();
        std::fs::write(page(name), &text).unwrap();
        data_of(&text)["metrics"][0]["course"].take()
    });
    for course in [diff, check] {
        let [old, new] = [0, 1].map(|side| course["bands"][side][1].as_array().unwrap());
        assert_eq!((old.len(), new.len()), (31, 31));
        assert!(old.iter().zip(new).all(|(old, new)| old[2].as_u64() < new[1].as_u64()));
    }
}

#[test]
fn reports_spare_the_input_and_never_hide_the_verdict() {
    let home = recorded();
    for flag in ["--csv ./new.csv", "--html b.json"] {
        let (code, text) = simwarden(&home, &format!("check new.csv --baseline b.json {flag}"));
        assert_eq!(code, 2);
        assert_says(text, "would overwrite");
    }
    for (input, expected, signal) in [("new", 1, "RED"), ("old", 2, "GREEN")] {
        let line = format!("check {input}.csv --baseline b.json --html b.json/r.html");
        let (code, text) = simwarden(&home, &line);
        assert!(code == expected && text.contains(signal) && text.contains("cannot be written"));
    }
}
