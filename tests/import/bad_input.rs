//! Input that must be refused, with its cause and place.

use simwarden::import::Role;

use super::*;

#[test]
fn a_stray_word_is_reported_with_its_line() {
    refused(
        "run,step,x\r\n1,0,1\r\n\r\n1,1,oops\r\n",
        &["runs.csv", "line 4", "`oops`", "--category x"],
    );
    refused("run,step,x\n1,0,#DIV/0!\n1,1,2\n", &["line 2", "#DIV/0!"]);
    refused("run,step,x\n1,0,1\n1,end,2\n", &["line 3", "`end`"]);
    refused("run,x\n1,1\n2,2\nTotal,3\n", &["line 4", "`Total`"]);
    refused("seed,x\n#REF!,1\n2,2\n", &["line 2", "`#REF!`"]);
    refused("run,x\n1,1\n2,(2)\n", &["line 3", "`(2)`"]);
    refused("[run number],q,[step],x\n1,1,9,1\n2,1,9,2\n3,#REF!,9,4\n", &["line 4", "`#REF!`"]);
    refused("[run number],q,[step],x\n1,1,0,1\n1,,1,2\n", &["line 3", "other parameters"]);
    refused(
        "run,step,q,x\n1,0,1,0\n1,1,1,1\n2,0,1,0\n2,1,1,2\n3,0,2,0\n3,1,2,3\n4,0,2,0\n4,1,,4\n",
        &["line 8", "`q` changes"],
    );
    refused("{\"run\":1,\"x\":1}\n{\"run\":2,\"x\":\"oops\"}\n", &["line 2", "`oops`"]);
    let state = "<states>\n<xagent><name>a</name><x>1</x></xagent>\n<xagent><name>a</name><x>oops</x></xagent></states>";
    assert_refused(read_files(&Import::new(), &[("0.xml", state)]), &["0.xml", "line 3", "`oops`"]);
}

#[test]
fn a_cut_off_file_is_reported_with_its_line() {
    let table = walks(6, 4);
    refused(&table[..table.len() - 5], &["line 25", "cut off"]);
    let whole_rows = &table[..table.rfind("5,2,").unwrap()];
    refused(whole_rows, &["line 23", "cut off", "--trust-runs"]);
    assert!(read_with(&Import::new().trust_runs(), whole_rows).unwrap().into_runs().is_ok());
    refused("\"run\",\"x\"\n\"1\",\"2\"\n\"2\",\"3", &["line 3", "cut off"]);
    refused("{\"run\":1,\"x\":1}\n{\"run\":2,\"x\"", &["line 2", "cut off"]);
    refused("<states>\n<xagent><name>a</name><x>1", &["line 2", "cut off"]);
    let packed = std::fs::read(fixture("mason-finals.csv.gz")).unwrap();
    refused(&packed[..packed.len() - 30], &["cut off"]);
    refused("", &["is empty"]);
    refused("run,x\n", &["no rows"]);
    refused("1,2\n3,4\n", &["no header"]);
}

#[test]
fn no_cut_of_a_spreadsheet_loses_values_quietly() {
    for name in ["v6.3", "v6.4"] {
        let whole =
            std::fs::read(fixture(&format!("netlogo/{name}-steps-spreadsheet.csv"))).unwrap();
        for length in (0..whole.len()).step_by(3) {
            if let Ok(dataset) = read_with(&Import::new(), &whole[..length]) {
                let is_whole = dataset.metrics.iter().all(|metric| metric.count == 22);
                assert!(is_whole || dataset.into_runs().is_err(), "{name} cut at {length}");
            }
        }
    }
}

#[test]
fn a_doubled_run_is_reported_with_its_line() {
    let table = walks(3, 30);
    let run = String::from_iter(table.lines().skip(1).take(30).map(|line| format!("{line}\n")));
    refused(format!("{table}{run}"), &["line 92", "doubled", "line 2"]);
    refused(
        format!("{table}{}", format!("\n{run}").replace("\n0,", "\n7,")),
        &["line 93", "is a copy of seed 0"],
    );
    refused("run,step,x\n1,0,1\n1,1,2\n1,1,2\n", &["line 4", "doubled"]);
    refused("run,step,agent,x\n1,0,1,5\n1,0,2,6\n1,0,1,5\n1,0,2,6\n", &["line 4", "doubled"]);
    refused("run,seed,x\n1,5,1\n2,6,2\n3,5,1\n", &["line 4", "doubled"]);
    assert_refused(
        read_files(&Import::new(), &[("a.csv", &table), ("b.csv", &table)]),
        &["b.csv", "doubled"],
    );
    let path = fixture("krabmaga.csv");
    assert_refused(Import::new().read([&path, &path]), &["given twice"]);
}

#[test]
fn equal_runs_are_refused_only_where_chance_cannot_explain_them() {
    refused("run,x\n1,5\n2,5\n3,5\n", &["copy"]);
    assert_eq!(runs("run,x\n1,5\n2,5\n3,6\n4,7\n5,5\n").len(), 5);
    // Two runs die out at once, while a clock and a smooth curve go on.
    let dead = |seed| {
        (0..60).map(move |step| {
            format!("{seed},{step},{},{}\n", 0.1 * f64::from(step), 0.9f64.powi(step))
        })
    };
    assert_eq!(runs(walks(12, 60) + &String::from_iter(dead(50).chain(dead(51)))).len(), 14);
    let short = walks(12, 8);
    let copy = String::from_iter(
        short.lines().filter_map(|line| Some(format!("99,{}\n", line.strip_prefix("3,")?))),
    );
    refused(short + &copy, &["is a copy of seed 3"]);
}

/// Found by fuzzing: a row that lacks fields, in a chunk that starts with a quotation mark.
#[test]
fn short_rows_of_a_spreadsheet_do_not_panic() {
    refused(
        "\"[run number]\",\"1\"\n\"a\",\"1\"\n\"b\"\n\"c\"\n\"d\"\n\"e\"\n\"f\"\n",
        &["cut off"],
    );
}

#[test]
fn files_whose_columns_differ_are_not_mixed() {
    let files = [("run1.csv", "step,x,y\n0,1,2\n"), ("run2.csv", "step,x\n0,3\n")];
    assert_refused(read_files(&Import::new(), &files), &["run2.csv", "other columns"]);
    refused("run,x,x\n1,2,3\n", &["line 1", "two columns"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let columns = String::from_iter((0..10_001).map(|index| format!(",c{index}")));
    refused(format!("run{columns}\n"), &["limit of 10000"]);
    refused(format!("run,x\n1,{}\n", "9".repeat(17 << 20)), &["line 2", "limit of 16 MiB"]);
    refused(format!("<states>{}", "<a>".repeat(100)), &["limit of 32"]);
    refused(format!("<states>{}", "a".repeat(17 << 20)), &["limit of 16 MiB"]);
    refused(format!("{{\"a\":[{}", "{},".repeat(500_000)), &["limit of 4000000"]);
    refused("{\"a\":".repeat(100), &["limit of 32"]);
    let texts = String::from_iter((0..5100).map(|step| format!("{step},id{step},1\n")));
    refused(format!("step,note,x\n{texts}"), &["`note`", "--ignore"]);
    assert!(
        read_with(&Import::new().column("note", Role::Ignore), format!("step,note,x\n{texts}"))
            .is_ok()
    );
}

#[test]
fn a_file_of_another_kind_is_named() {
    refused(b"\x89HDF\r\n\x1a\n\0", &["HDF5"]);
    refused(b"SQLite format 3\0", &["SQLite"]);
    refused("<?xml version=\"1.0\"?>\n<Simulation><Step/></Simulation>", &["XML", "<Simulation>"]);
}
