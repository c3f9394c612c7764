//! JSON, JUnit, Markdown and CSV.

use serde_json::{Value, json};
use simwarden::record::Statistic;
use simwarden::report::Report;
use simwarden::{Judge, Params, RunId, Verdict};

use crate::support::{Home, assert_says};

fn red() -> Verdict {
    let home = Home::new();
    _ = home.noise(5.0, 0).record().unwrap();
    home.noise(2.0, 0).run().unwrap()
}

#[test]
fn the_manual_names_every_key_of_the_json() {
    fn check(value: &Value, manual: &str) {
        for (key, inner) in value.as_object().into_iter().flatten() {
            assert!(manual.contains(&format!("`{key}`")), "`{key}` is not documented");
            check(inner, manual);
        }
        value.as_array().into_iter().flatten().for_each(|inner| check(inner, manual));
    }
    let json: Value = serde_json::from_str(&Report::new(&red()).json()).unwrap();
    assert_eq!(
        [&json["signal"], &json["version"], &json["runs"]],
        [&json!("red"), &json!(1), &json!(16)]
    );
    check(&json, include_str!("../../docs/reports.md"));
}

#[test]
fn the_comment_says_what_moved_how_surely_and_what_next() {
    let verdict = red();
    let comment = Report::new(&verdict).markdown();
    for part in
        ["RED", "Behaviour changed", "| x | ", "at most 0.1% of tests", "```sh SIMWARDEN_SEED="]
    {
        assert_says(&comment, part);
    }
    assert_says(Report::new(&verdict).junit(), r#"tests="1" failures="1" errors="0""#);
}

#[test]
fn the_table_has_a_row_for_each_run_and_no_formula() {
    let mut runs = Home::new().noise(-3.0, 0).runs(12).make_runs().unwrap();
    let params = Params::default().with("rule", "=1+1").with("size", -2);
    runs[0].id = RunId { seed: Some(u64::MAX), params, label: Some("@run".into()) };
    let mean = runs[0].get("x", Statistic::Mean).unwrap();
    let table = Report::new(&Judge::new().rank("table", runs).unwrap()).csv();
    let rows = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split(','))));
    assert!(rows.len() == 13 && rows.iter().all(|row| row.len() == rows[0].len()));
    let cell = |heading: &str| {
        rows[1][rows[0].iter().position(|own| own.trim_matches('"') == heading).unwrap()]
    };
    assert_eq!(["run", "param:rule", "param:size"].map(cell), ["\"'@run\"", "\"'=1+1\"", "-2"]);
    assert_eq!((cell("seed").parse(), cell("mean:x").parse()), (Ok(u64::MAX), Ok(mean)));
}
