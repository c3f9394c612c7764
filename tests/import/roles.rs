//! Which column is what, in plain tables.

use simwarden::import::{Role, Rows};
use simwarden::record::Statistic;
use simwarden::trackers::Capture;
use simwarden::{Judge, Reason};

use super::*;

#[test]
fn a_file_gives_the_summaries_that_a_live_capture_does() {
    let (mut text, mut capture, mut random) =
        ("seed,step,agent,x\n".to_owned(), Capture::new("x"), Stream::new(1, "x"));
    for step in 0..300 {
        capture.begin(step);
        for agent in 0..random.below(60) + 1 {
            let x = random.normal();
            capture.agent(agent as u64, x);
            writeln!(text, "1,{step},{agent},{x}").unwrap();
        }
    }
    assert_eq!(runs(text)[0].metrics, capture.finish().unwrap());
}

#[test]
fn so_does_a_file_with_one_row_to_a_step() {
    let (text, mut capture) = (walks(1, 20_000), Capture::new("x"));
    for (step, line) in (0..).zip(text.lines().skip(1)) {
        capture.begin(step);
        capture.model(line.split(',').nth(2).unwrap().parse::<f64>().unwrap());
    }
    assert_eq!(runs(text)[0].metrics[0], capture.finish().unwrap()[0]);
}

#[test]
fn a_json_key_may_come_late() {
    let lines = String::from_iter((0..1200).map(|step| format!("{{\"step\":{step},\"x\":1}}\n")));
    assert_mean(&read(lines + "{\"step\":1200,\"late\":4}"), "late", 1, 4.0);
}

#[test]
fn threads_change_nothing() {
    let text = walks(30, 4000);
    let [one, four] =
        [1, 4].map(|threads| read_with(&Import::new().threads(threads), &text).unwrap());
    assert_eq!(one.metrics, four.metrics);
    assert_eq!(one.into_runs().unwrap(), four.into_runs().unwrap());
    let broken = text.replace("\n29,3990,", "\n29,3990,x");
    assert_refused(read_with(&Import::new().threads(4), broken), &["line 119992"]);
}

#[test]
fn rows_may_come_in_any_order_wide_or_long() {
    let wide = walks(300, 4);
    let expected = runs(&wide);
    let mut rows: Vec<Vec<&str>> =
        wide.lines().skip(1).map(|line| line.split(',').collect()).collect();
    for order in 0..3 {
        let join =
            |rows: &[Vec<&str>]| String::from_iter(rows.iter().map(|row| row.join(",") + "\n"));
        assert_same_runs(&runs(format!("seed,step,x,y\n{}", join(&rows))), &expected);
        let melt = |name: &'static str, column: usize| {
            rows.iter().map(move |row| vec![row[0], row[1], name, row[column]])
        };
        let long: Vec<_> = melt("x", 2).chain(melt("y", 3)).collect();
        assert_same_runs(&runs(format!("seed,step,variable,value\n{}", join(&long))), &expected);
        match order {
            0 => rows.sort_by_key(|row| row[1]),
            _ => Stream::new(1, "order").shuffle(&mut rows),
        }
    }
}

#[test]
fn json_lines_and_one_file_per_run_give_the_same() {
    let table = walks(3, 5);
    let cells = || table.lines().skip(1).map(|line| Vec::from_iter(line.split(',')));
    let object = |row: Vec<&str>| {
        format!(
            r#"{{"seed":{},"step":{},"metrics":{{"x":{},"y":{}}}}}"#,
            row[0], row[1], row[2], row[3]
        )
    };
    let objects: Vec<String> = cells().map(object).collect();
    assert_same_runs(&runs(objects.join("\n")), &runs(&table));
    assert_same_runs(&runs(format!("[\n{}]", objects.join(",\n"))), &runs(&table));
    let file = |seed: &str| {
        let rows = cells().filter(|row| row[0] == seed).map(|row| row[2..].join("\t") + "\n");
        (format!("out_seed{seed}.tsv"), format!("x\ty\n{}", String::from_iter(rows)))
    };
    let files = read_files(&Import::new(), &["0", "1", "2"].map(file)).unwrap();
    assert_same_runs(&files.into_runs().unwrap(), &runs(&table));
}

#[test]
fn json_holds_parameters_agents_and_nan() {
    let dataset = read(
        "{\"run\":1,\"params\":{\"k\":2},\"cells\":[{\"x\":1},{\"x\":-Infinity},{\"x\":3}],\"note\":\"NaN ]\"}\n",
    );
    assert_eq!(parameters(&dataset), ["k"]);
    assert_mean(&dataset, "cells.x", 2, 2.0);
}

#[test]
fn a_column_that_is_steady_within_runs_is_a_parameter() {
    let dataset = read("seed,beta,step,x,n\n1,0.1,0,5,9\n1,0.1,1,6,9\n1,0.2,0,5,9\n1,0.2,1,8,9\n");
    assert_eq!(
        (dataset.run_count(), parameters(&dataset), metrics(&dataset)),
        (2, vec!["beta"], vec!["x", "n"])
    );
    let named = read_files(&Import::new(), &[("rate=0.5_seed=3.csv", "step,x\n0,1\n")]).unwrap();
    assert_eq!(named.into_runs().unwrap()[0].id.to_string(), "seed 3 (rate=0.5)");
}

#[test]
fn with_one_row_to_a_run_a_design_is_recognised_or_asked_for() {
    let table = |beta: fn(usize) -> usize| {
        let rows = (0..12).map(|run| format!("{run},{},{}\n", beta(run), run * run));
        format!("run,beta,size\n{}", String::from_iter(rows))
    };
    assert_eq!(parameters(&read(table(|run| run / 4))), ["beta"]);
    let unclear = table(|run| usize::from(run > 4));
    refused(&unclear, &["`beta`", "--param", "--metric"]);
    for (role, count) in [(Role::Parameter, 1), (Role::Metric, 0)] {
        let runs =
            read_with(&Import::new().column("Beta", role), &unclear).unwrap().into_runs().unwrap();
        assert_eq!(runs[0].id.params.iter().count(), count);
    }
    assert_refused(
        read_with(&Import::new().column("bta", Role::Parameter), &unclear),
        &["no column `bta`"],
    );
}

#[test]
fn rows_that_nothing_explains_are_asked_about() {
    let bare = "x,y\n1,2\n3,4\n5,7\n";
    refused(bare, &["--rows"]);
    assert_eq!(read_with(&Import::new().rows(Rows::Steps), bare).unwrap().step_range, (0.0, 2.0));
    let unnamed = "run,step,x\n1,0,1\n1,0,2\n1,1,3\n1,1,4\n";
    refused(unnamed, &["line 5", "--rows agents"]);
    let runs = read_with(&Import::new().rows(Rows::Agents), unnamed).unwrap().into_runs().unwrap();
    assert_eq!(runs[0].get("x", Statistic::Count), Some(2.0));
}

#[test]
fn long_seeds_keep_every_digit() {
    let runs = runs("seed,x\n9007199254740993,1\n9007199254740992,2\n-1,4\n");
    assert_eq!(
        Vec::from_iter(runs.iter().filter_map(|run| run.id.seed)),
        [9007199254740993, 9007199254740992, u64::MAX]
    );
}

#[test]
fn a_baseline_remembers_roles_names_and_facts() {
    let import = Import::new().column("y", Role::Category).fact("-9 < x <= 9").unwrap();
    let table = walks(12, 3);
    let baseline = import.baseline(read_with(&import, &table).unwrap()).unwrap();
    let check = |text: String| {
        let runs =
            read_with(&Import::new().like(&baseline).unwrap(), text).unwrap().into_runs().unwrap();
        Judge::new().compare("walk", &baseline, runs).unwrap()
    };
    assert_eq!(check(table.to_uppercase()).reason, Reason::Identical);
    for value in ["-9", "NaN"] {
        let verdict = check(format!("{table}11,3,{value},1\n"));
        assert_eq!((verdict.reason, verdict.broken[0].first.step), (Reason::FactBroken, 3));
        assert!(verdict.broken[0].first.observed.contains("line 38"));
    }
    assert_refused(
        read_with(&Import::new().fact("z > 0").unwrap(), &table),
        &["nothing to check", "x, y"],
    );
    assert!(Import::new().fact("x is small").is_err());
}
