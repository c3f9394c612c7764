//! The commands on files of runs.

use std::fmt::Write;
use std::ops::Range;
use std::process::Stdio;

use simwarden::Stream;

use super::Desk;

/// Random walks, whose first column is called `key`.
fn walks(key: &str, runs: Range<u64>, stream: &str, drift: f64) -> String {
    let mut text = format!("{key},step,x,wealth\n");
    for run in runs {
        let (mut random, mut x) = (Stream::new(run, stream), 0.0);
        for step in 0..20 {
            x += random.normal() + drift;
            writeln!(text, "{run},{step},{x},{}", random.below(50)).unwrap();
        }
    }
    text
}

const CHECK: &str = "check new.csv --baseline b.json";

fn recorded(key: &str) -> Desk {
    let desk = Desk::new();
    desk.write("old.csv", walks(key, 0..30, "a", 0.0));
    desk.expect("record old.csv --baseline b.json --fact wealth>=0", 0, &["approved 30 runs"]);
    desk
}

#[test]
fn inspect_shows_what_was_understood() {
    let desk = Desk::new();
    desk.write("runs.csv", "seed,beta,step,x\n1,2,0,1\n1,2,1,2\n1,3,0,3\n1,3,1,6\n");
    desk.expect("inspect runs.csv", 0, &["2 runs", "beta (guessed)", "x 4 3"]);
    let found = desk.json("inspect runs.csv");
    assert_eq!((&found["runs"], &found["parameters"][0]), (&2.into(), &"beta".into()));
    assert_eq!(
        found["metrics"][0],
        serde_json::json!({"name": "x", "count": 4, "mean": 3.0, "missing": 0})
    );
    desk.write("runs.csv", "seed,beta,step,x\n1,2,0,1\n1,2,1,2\n2,3,0,3\n2,3,1,6\n");
    desk.expect("inspect runs.csv", 0, &["parameters none", "results beta", "--param"]);
    assert_eq!(desk.json("inspect runs.csv --param beta")["parameters"][0], "beta");
    desk.expect("inspect nowhere.csv", 2, &["nowhere.csv"]);
    desk.expect("check --help", 0, &["Examples:"]);
}

#[test]
fn seeded_runs_are_paired() {
    let desk = recorded("seed");
    desk.expect("check old.csv --baseline b.json", 0, &["GREEN", "identical"]);
    desk.write("new.csv", walks("seed", 0..30, "b", 0.0));
    desk.expect(CHECK, 0, &["GREEN", "x could have moved by"]);
    // Only twins can show a shift this small.
    desk.write("new.csv", walks("seed", 0..30, "a", 0.001));
    desk.expect(
        CHECK,
        1,
        &["AMBER, twins moved together", "record --accept x new.csv --baseline b.json"],
    );
    assert_eq!(desk.json(CHECK)["signal"], "amber");
    desk.expect(&format!("{CHECK} --lenient"), 0, &["AMBER"]);
    desk.expect(&format!("{CHECK} --tolerance x=0.1"), 0, &["GREEN"]);
    desk.expect(&format!("{CHECK} --ignore x"), 0, &["identical"]);
}

#[test]
fn runs_without_the_same_seeds_are_two_samples() {
    for (key, runs) in [("run", 0..30), ("seed", 100..130)] {
        let desk = recorded(key);
        desk.write("new.csv", walks(key, runs.clone(), "a", 0.001));
        desk.expect(CHECK, 0, &["GREEN"]);
        desk.write("new.csv", walks(key, runs, "b", 1.0));
        desk.expect(CHECK, 1, &["RED"]);
    }
}

#[test]
fn a_check_that_could_not_fail_never_passes() {
    let desk = recorded("run");
    let same = walks("run", 0..30, "a", 0.0);
    desk.write("new.csv", walks("run", 0..2, "a", 0.0));
    desk.expect(CHECK, 2, &["runs"]);
    desk.expect("record new.csv --baseline few.json", 2, &["runs"]);
    desk.write("new.csv", same.replacen(",x,", ",z,", 1));
    desk.expect(CHECK, 1, &["`x`"]);
    desk.write("new.csv", &same);
    desk.expect(&format!("{CHECK} --ignore x --ignore wealth"), 2, &["no metric"]);
    let copy = walks("run", 0..1, "a", 0.0).replace("\n0,", "\n99,");
    desk.write("new.csv", format!("{same}{copy}"));
    desk.expect(CHECK, 2, &["is a copy of run 0"]);
    desk.expect("check new.csv --baseline none.json", 2, &["no baseline", "record new.csv"]);
}

#[test]
fn facts_are_remembered() {
    let desk = recorded("seed");
    desk.write("new.csv", walks("seed", 0..30, "a", 0.0) + "29,20,0,-1\n");
    desk.expect(CHECK, 1, &["wealth>=0", "new.csv line 602"]);
    desk.expect("record new.csv --baseline b.json --overwrite", 1, &["not written"]);
}

#[test]
fn record_overwrites_nothing_unasked() {
    let desk = recorded("seed");
    let before = desk.read("b.json");
    desk.write("new.csv", walks("seed", 0..30, "a", 1.0));
    desk.expect("record new.csv --baseline b.json", 2, &["--overwrite"]);
    desk.expect("record new.csv --baseline old.csv --overwrite", 2, &["left as it is"]);
    assert_eq!(desk.read("b.json"), before);
    desk.expect("record new.csv --baseline b.json --overwrite", 0, &["x mean"]);
    desk.expect(CHECK, 0, &["identical"]);
}

#[test]
fn diff_shows_changes_and_new_metrics() {
    let desk = recorded("seed");
    desk.expect("diff b.json b.json", 0, &["identical"]);
    desk.write("new.csv", walks("seed", 0..30, "a", 1.0).replacen("wealth", "money", 1));
    desk.expect("record new.csv --baseline c.json", 0, &[]);
    desk.expect("diff b.json c.json", 1, &["x mean", "`wealth` is renamed `money`"]);
}

/// The rows of a table that are kept, with only its first columns.
fn cut(table: &str, columns: usize, is_kept: impl Fn(u64) -> bool) -> String {
    let rows = table.lines().map(|line| Vec::from_iter(line.split(',').take(columns)));
    let rows = rows.filter(|cells| cells[1].parse().map_or(true, &is_kept));
    rows.map(|cells| cells.join(",") + "\n").collect()
}

#[test]
fn a_dropped_column_is_checked_past_and_accepted_by_name() {
    let desk = Desk::new();
    desk.write("old.csv", walks("seed", 0..30, "a", 0.0));
    desk.expect("record old.csv --baseline b.json", 0, &[]);
    desk.expect("check old.csv --review", 0, &["identical: x, wealth"]);
    desk.expect("check", 2, &["give the paths"]);
    let before = desk.read("b.json");
    desk.write("new.csv", cut(&walks("seed", 0..30, "a", 1.0), 3, |_| true));
    desk.expect(
        "check new.csv",
        1,
        &["RED", "`wealth` is gone", "record --accept x,wealth new.csv"],
    );
    desk.expect("record new.csv --accept wealth", 1, &["does not cover: x"]);
    assert_eq!(desk.read("b.json"), before);
    desk.write("new.csv", cut(&walks("seed", 0..30, "a", 0.0), 3, |_| true));
    desk.expect("check new.csv", 1, &["AMBER", "identical: x"]);
    desk.expect("record new.csv --accept wealth --reason unused", 0, &["wrote b.json"]);
    desk.expect("check new.csv", 0, &["identical"]);
    assert!(desk.read("b.json").unwrap().contains(r#"["wealth"],"reason":"unused""#));
}

#[test]
fn other_steps_and_intervals_are_changes_of_setup() {
    let desk = recorded("seed");
    let written = |drift, is_kept: fn(u64) -> bool| {
        desk.write("new.csv", cut(&walks("seed", 0..30, "a", drift), 4, is_kept))
    };
    written(1.0, |step| step < 18);
    desk.expect(CHECK, 1, &["RED", "--accept x,steps"]);
    written(0.0, |step| step < 18);
    desk.expect(CHECK, 1, &["AMBER", "identical: x, wealth", "19 to 17", "after step 16"]);
    written(0.0, |step| step % 2 == 0);
    desk.expect(CHECK, 1, &["AMBER", "rows of x` went from 1 to 2"]);
    desk.expect(&format!("{CHECK} --lenient"), 1, &["AMBER"]);
}

fn sweep(sizes: Range<u64>, odd_run: u64) -> String {
    let mut text = "seed,size,step,x\n".to_owned();
    for (size, run) in
        sizes.flat_map(|size| (0..10).map(move |replicate| (size, 10 * size + replicate)))
    {
        let mut random = Stream::new(run, "sweep");
        for step in 0..10 {
            let centre = if run == odd_run { 10 * size + 20 } else { 10 * size };
            writeln!(text, "{run},{size},{step},{}", centre as f64 + random.normal()).unwrap();
        }
    }
    text
}

#[test]
fn rank_finds_the_run_that_is_odd_for_its_parameters() {
    let desk = Desk::new();
    desk.write("sweep.csv", sweep(1..9, 34));
    assert_eq!(desk.json("rank sweep.csv")["suspects"][0]["run"]["seed"], 34);
    desk.expect("rank sweep.csv", 0, &["AMBER", "seed 34 (size=3)"]);
}

#[test]
fn points_that_one_side_lacks_are_not_green() {
    let desk = Desk::new();
    desk.write("old.csv", sweep(1..5, 0));
    desk.expect("record old.csv --baseline b.json", 0, &[]);
    desk.write("new.csv", sweep(1..3, 0));
    desk.expect(CHECK, 1, &["AMBER", "2 of 4 approved parameter points"]);
    desk.expect(&format!("{CHECK} --strict"), 1, &["AMBER"]);
    desk.write("new.csv", sweep(7..9, 0));
    desk.expect(CHECK, 2, &["size=1", "size=7"]);
}

#[test]
fn runs_that_left_no_rows_are_not_green() {
    let desk = recorded("seed");
    desk.write("new.csv", walks("seed", 0..29, "a", 0.0));
    desk.expect(&format!("{CHECK} --strict"), 1, &["AMBER", "1 of 30 approved runs", "seed 29"]);
    desk.write("new.csv", walks("seed", 0..29, "a", 1.0));
    desk.expect("record new.csv --accept x", 1, &["does not cover: runs"]);
}

#[test]
fn a_row_of_totals_is_no_run() {
    let desk = Desk::new();
    let rows = String::from_iter((1..=20).map(|seed| format!("{seed},{}\n", seed * seed)));
    for (total, phrase) in [(",2870", "no seed here"), ("Total,2870", "Total")] {
        desk.write("old.csv", format!("seed,x\n{rows}{total}\n"));
        desk.expect("record old.csv --baseline b.json", 2, &["line 22", phrase]);
    }
}

#[test]
fn the_flags_of_judging_are_remembered() {
    let desk = recorded("seed");
    desk.expect("record old.csv --baseline b.json --overwrite --tolerance X=1 --rate 0.01", 0, &[]);
    desk.write("new.csv", walks("seed", 0..30, "a", 0.01));
    desk.expect(CHECK, 0, &["GREEN"]);
    assert_eq!(desk.json(CHECK)["rate"], 0.01);
    desk.expect(&format!("{CHECK} --tolerance x=0"), 1, &["AMBER"]);
    desk.expect(&format!("{CHECK} --tolerance y=1"), 2, &["`y`, which is no metric"]);
    desk.expect(&format!("{CHECK} --ignore x"), 0, &["identical"]);
    desk.expect("record new.csv --baseline b.json --overwrite", 0, &[]);
    desk.expect("check old.csv --baseline b.json", 0, &["GREEN"]);

    desk.write("old.csv", walks("seed", 0..1, "a", 0.0));
    desk.expect("record old.csv --baseline one.json --deterministic", 0, &[]);
    desk.expect("check old.csv --baseline one.json", 0, &["identical"]);
    desk.expect("record new.csv --baseline one.json --overwrite", 0, &["approved 30 runs"]);
    desk.write("old.csv", walks("seed", 0..30, "b", 0.01));
    desk.expect("check old.csv --baseline one.json", 0, &["GREEN, no change shown"]);
}

#[test]
fn diff_sees_through_letter_case() {
    let desk = recorded("seed");
    desk.write("new.csv", walks("seed", 0..30, "a", 1.0).replacen(",x,", ",X,", 1));
    desk.expect("record new.csv --baseline c.json", 0, &[]);
    desk.expect("diff b.json c.json", 1, &["x mean"]);
}

#[test]
fn record_says_how_it_read_the_files_and_a_verdict_gives_their_times() {
    let desk = Desk::new();
    let table = |shift: f64| {
        let mut text = "seed,jour,x,fin,runtime\n".to_owned();
        for seed in 0..30 {
            let mut random = Stream::new(seed, "days");
            let end = random.below(1000);
            for day in 0..20 {
                let x = random.normal() + if day > 4 { shift } else { 0.0 };
                writeln!(text, "{seed},2020-03-{:02},{x},{end},0.1", day + 1).unwrap();
            }
        }
        text
    };
    desk.write("old.csv", table(0.0));
    let said = [
        "read: 30 runs",
        "time: jour; 2020-03-01 to 2020-03-20",
        "seed: seed",
        "parameters: none",
        "results: fin",
        "ignored: runtime",
    ];
    desk.expect("record old.csv --baseline b.json", 0, &said);
    desk.write("new.csv", table(9.0));
    desk.expect(CHECK, 1, &["twins first differ in 2020-03-06, in x"]);
    assert_eq!(desk.json(CHECK)["time_scale"]["unit"], 86_400.0);
    desk.expect("record new.csv --baseline c.json", 0, &[]);
    desk.expect("diff b.json c.json", 1, &["2020-03-06 to 2020-03-17"]);
    desk.write("later.csv", table(0.0).replace("2020-", "2021-"));
    desk.expect("record later.csv --baseline d.json", 0, &[]);
    desk.expect("diff b.json d.json", 2, &["other steps"]);
}

#[test]
fn of_two_records_at_once_one_fails() {
    let (desk, table) = (Desk::new(), walks("seed", 0..300, "a", 0.0));
    desk.write("old.csv", walks("seed", 0..30, "b", 0.0));
    let mut slow = desk.command("record - --baseline b.json");
    let mut slow = slow.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // This is more than a pipe holds, so the first command is reading by the time it is taken.
    std::io::Write::write_all(slow.stdin.as_mut().unwrap(), table.as_bytes()).unwrap();
    desk.expect("record old.csv --baseline b.json", 0, &[]);
    let written = desk.read("b.json");
    let done = slow.wait_with_output().unwrap();
    assert_eq!((done.status.code(), desk.read("b.json")), (Some(2), written));
    assert!(String::from_utf8_lossy(&done.stderr).contains("exists already"));
}

#[test]
fn the_examples_in_the_help_are_whole_lines() {
    for command in ["record", "check"] {
        let help = Desk::new().run(&format!("{command} --help")).out;
        assert!(help.contains("-- ./model {seed} {size} {out}\n"), "{help}");
    }
}
