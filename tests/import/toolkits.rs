//! Each toolkit's own files.

use simwarden::record::{End, Statistic};

use super::*;

fn read_fixture(name: &str) -> Dataset {
    Import::new().read([fixture(name)]).unwrap()
}

const PREAMBLE: &str = "\"BehaviorSpace results (NetLogo 6.4.0)\"\n\"pond.nlogo\"\n\"growth\"\n\"today\"\n\"min-pxcor\",\"max-pxcor\"\n\"0\",\"9\"\n";

#[test]
fn all_netlogo_layouts_give_the_same_runs() {
    let by_label = |name: &str| {
        let dataset = read_fixture(&format!("netlogo/{name}.csv"));
        assert_mean(&dataset, "count frogs with [hungry?]", 22, 24.0);
        let mut runs = dataset.into_runs().unwrap();
        runs.sort_by_key(|run| run.id.label.clone());
        runs
    };
    let table = by_label("v6.4-steps-table");
    assert_eq!(table[0].id.params.to_string(), r#"birth-rate=0.2, season="mild", wrap?=true"#);
    for other in ["v6.4-steps-table-resaved", "v6.4-steps-spreadsheet", "v6.3-steps-spreadsheet"] {
        let runs = by_label(other);
        assert!(
            runs.len() == 4 && runs.iter().zip(&table).all(|(a, b)| a.is_same_as(b)),
            "{other}"
        );
    }
}

#[test]
fn netlogo_lists_texts_and_failures() {
    let rows = "\"[run number]\",\"[step]\",\"[size] of\nfrogs\",\"mood\"\n\
        \"1\",\"0\",\"[2 4]\",\"\"\"calm\"\"\"\n\"1\",\"1\",\"[[6] [5.5E-4]]\",\"\"\"cross\"\"\"\n\
        \"2\",\"0\",\"<EngineException>\",\"\"\"calm\"\"\"\n\"2\",\"1\",\"[]\",\"\"\"calm\"\"\"\n";
    let dataset = read(format!("{PREAMBLE}{rows}"));
    assert_mean(&dataset, "[size] of\nfrogs", 4, 12.00055 / 4.0);
    let runs = dataset.into_runs().unwrap();
    assert_eq!(runs[0].get("mood=cross", Statistic::Mean), Some(0.5));
    assert!(
        matches!(&runs[1].end, End::Failed(cause) if cause.contains("line 11")),
        "{:?}",
        runs[1].end
    );
}

#[test]
fn netlogo_spreadsheets_of_final_values() {
    let old = "\"[run number]\",\"1\",\"2\"\n\"q\",\"1\",\"2\"\n\"[steps]\",\"9\",\"7\"\n\n\"[initial & final values]\",\"x\",\"x\"\n,\"3\",\"5\"\n";
    let new = "\"[run number]\",\"1\",\"1\",\"2\",\"2\"\n\"q\",\"1\",,\"2\",\n\"[total steps]\",\"9\",\"9\",\"7\",\"7\"\n\n\
        \"[final value]\",\"[step]\",\"x\",\"[step]\",\"x\"\n,\"9\",\"3\",\"7\",\"5\"\n";
    for rows in [old, new] {
        let dataset = read(format!("{PREAMBLE}{rows}"));
        assert_mean(&dataset, "x", 2, 4.0);
        assert_eq!((parameters(&dataset), dataset.step_range), (vec!["q"], (7.0, 9.0)));
    }
    refused(
        "\"BehaviorSpace results (NetLogo 6.4.0)\",\"Stats version 2.0\"\n\"[step]\",\"(mean) x\"\n\"0\",\"1\"\n",
        &["Stats export"],
    );
}

#[test]
fn mason_columns_are_read_as_written_and_not_as_labelled() {
    let dataset = read_fixture("mason-sweep.csv");
    assert_eq!(
        (parameters(&dataset), metrics(&dataset)),
        (vec!["NumFlockers"], vec!["MeanXLocation", "Width"])
    );
    assert_mean(&dataset, "MeanXLocation", 36, 78.214041851949);
    assert_mean(&dataset, "MeanXLocation.avg", 9, 77.68622173318428);
    let runs = dataset.into_runs().unwrap();
    assert_eq!((runs[0].id.seed, runs[0].metric("Width.min")), (Some(100), None));
    assert_mean(&read_fixture("mason-finals.csv.gz"), "MeanXLocation", 9, 77.99151790187354);
    assert_mean(
        &read("job, trial, rng, x-final, x-min, x-max, x-avg\n0, 1, -5, 2, 1, 9, 4, \n"),
        "x.avg",
        1,
        4.0,
    );
}

#[test]
fn mesa_model_metrics_count_once_per_step() {
    let dataset = read_fixture("mesa-batch.csv");
    assert_eq!(parameters(&dataset), ["n", "width", "height", "seed"]);
    assert_eq!(metrics(&dataset), ["Gini", "agent.Wealth"]);
    assert_mean(&dataset, "Gini", 24, 0.3815625);
    let alone = read_fixture("mesa-model-vars.csv");
    assert_eq!((alone.run_count(), alone.step_range), (1, (0.0, 20.0)));
}

#[test]
fn mesa_parameters_end_where_the_grid_is_complete() {
    let mut text = "RunId,iteration,Step,n,rate,size,deaths,total\n".to_owned();
    for run in 0..12 {
        writeln!(
            text,
            "{run},{},50,{},0.{},9,{},100",
            run / 4,
            10 + run / 2 % 2,
            1 + run % 2,
            run * 7 % 5
        )
        .unwrap();
    }
    let dataset = read(&text);
    assert_eq!(
        (parameters(&dataset), metrics(&dataset)),
        (vec!["n", "rate", "size"], vec!["deaths", "total"])
    );
    // `size` might be a metric that never moves, so a change in it must show.
    assert_eq!(dataset.into_runs().unwrap()[0].get("size", Statistic::Mean), Some(9.0));
    refused("RunId,iteration,Step,a,b\n0,0,9,1,1\n1,0,9,1,2\n2,0,9,2,3\n3,0,9,3,4\n", &["--param"]);
}

#[test]
fn mesa_steps_without_agents() {
    let dataset = read(
        "RunId,iteration,Step,Total,AgentID,Wealth\n0,0,0,0,,\n0,0,1,5,1.0,2\n0,0,1,5,2.0,3\n",
    );
    assert_mean(&dataset, "Total", 2, 2.5);
    assert_eq!(dataset.metrics[1].missing, 0);
}

#[test]
fn krabmaga_timings_are_no_metrics() {
    let dataset = read_fixture("krabmaga.csv");
    assert_eq!((parameters(&dataset), metrics(&dataset)), (vec!["n", "jump"], vec!["spread"]));
    assert_eq!(dataset.into_runs().unwrap().len(), 12);
}

#[test]
fn ixa_reports_of_one_run_are_joined() {
    let dataset = read_fixture("ixa");
    assert_eq!(
        metrics(&dataset),
        ["time", "agent.infection_status", "susceptible", "infected", "recovered"]
    );
    assert_mean(&dataset, "time", 200, (18.261099710035 + 18.967096889712995) / 2.0);
    let runs = dataset.into_runs().unwrap();
    assert_eq!(Vec::from_iter(runs.iter().map(|run| run.id.seed)), [Some(1), Some(2)]);
    assert_eq!(runs[0].get("number of rows", Statistic::Mean), Some(100.0));
}

#[test]
fn ixa_counts_by_property_become_one_metric_each() {
    let dataset = read("t,status,count\n0.0,S,9\n0.0,I,1\n1.0,I,3\n1.0,S,7\n");
    assert_eq!(metrics(&dataset), ["count[status=S]", "count[status=I]"]);
    assert_mean(&dataset, "count[status=I]", 2, 2.0);
}

#[test]
fn agents_jl_runs_start_where_time_starts_again() {
    let dataset = read("time,λ,speed\n0.0,1,5\n0.5,2,5\n0.0,3,6\n0.5,4,6\n");
    assert_eq!(
        (dataset.run_count(), parameters(&dataset), metrics(&dataset)),
        (2, vec!["speed"], vec!["λ"])
    );
    let agents = read("time,id,x,k\n0,1,1,5\n0,2,2,5\n1,1,3,5\n0,2,1,6\n0,1,7,6\n1,2,3,6\n");
    assert_eq!((agents.run_count(), parameters(&agents)), (2, vec!["k"]));
    assert_eq!(read("time,x,ensemble\n0,1,1\n1,2,1\n0,1,2\n1,3,2\n").run_count(), 2);
}

#[test]
fn repast_runs_get_their_parameters_from_the_map() {
    let data = (
        "instance_1/Out.2020.txt",
        "\"run\",\"tick\",\"Zombies\"\n1,0.0,5\n1,1.0,6\n3,0.0,7\n3,1.0,9\n",
    );
    let map = "\"run\",\"randomSeed\",\"repast.simphony.batch.BatchConstantsbatch.name\",\"humans\"\n1,11,1,200\n3,12,3,300\n";
    let read = |map: &str| {
        read_files(&Import::new(), &[data, ("instance_1/Out.2020.batch_param_map.txt", map)])
    };
    let runs = read(map).unwrap().into_runs().unwrap();
    assert_eq!(runs[1].id.to_string(), "run 3, seed 12 (humans=300)");
    assert_refused(read(&format!("{map}5,13,5,400\n")), &["line 4", "run 5"]);
}

#[test]
fn flame_states_are_in_numerical_order() {
    let dataset = read_fixture("flame");
    assert_eq!(
        (parameters(&dataset), dataset.step_range),
        (vec!["step_size", "seed"], (0.0, 10.0))
    );
    assert!(metrics(&dataset).contains(&"cell.last_move[1]"));
    let runs = dataset.into_runs().unwrap();
    assert_eq!(runs[0].id.seed, Some(101));
    assert_eq!(runs[0].get("clock.ticks", Statistic::Change), Some(3.33333));
}

#[test]
fn flame_fragments_vectors_and_a_changing_environment() {
    let state = |heat: u32, position: &str| {
        format!(
            "<states><environment><k>2</k><heat>{heat}</heat></environment><xagent><name>a</name><p>{position}</p></xagent></states>"
        )
    };
    let files = [
        ("node0-1.xml", state(1, "1,2|3,4")),
        ("node1-1.xml", state(1, "3,2|3,4")),
        ("node0-2.xml", state(4, "5,2|3,4")),
    ];
    let dataset = read_files(&Import::new(), &files).unwrap();
    assert_eq!(parameters(&dataset), ["k"]);
    assert_mean(&dataset, "heat", 2, 2.5);
    assert_mean(&dataset, "a.p[0]", 3, 3.0);
    assert_eq!(dataset.into_runs().unwrap()[0].get("a.p[0]", Statistic::Count), Some(1.5));
}

#[test]
fn flame_gpu_2_states_carry_their_seed() {
    let state = "<states><config><simulation><random_seed>7</random_seed><steps>5</steps></simulation></config>\
        <stats><step_count>5</step_count></stats><environment/><xagent><name>a</name><state>ill</state><x>1</x></xagent></states>";
    let run = &read_files(&Import::new(), &[("end.xml", state)]).unwrap().into_runs().unwrap()[0];
    assert_eq!((run.id.seed, run.get("a.state=ill", Statistic::Count)), (Some(7), Some(1.0)));
}

#[test]
fn flame_gpu_2_logs_old_and_new() {
    let frame = |step: u32, mean: &str| {
        format!(
            r#"{{"step_time":0.1,"step_index":{step},"environment":{{"e":[1,3]}},"agents":{{"A":{{"s":{{"count":2,"variables":{{"x":{{"mean":{mean}}}}}}}}}}}}}"#
        )
    };
    let config =
        r#""config":{"random_seed":18446744073709551615,"steps":1,"environment":{"k":0.5}}"#;
    let steps = format!(
        "{{{config},\n\"steps\":[{},{}],\"exit\":{}}}",
        frame(0, "NaN"),
        frame(1, "4"),
        frame(1, "4")
    );
    let exit = format!("{{{config},\"exit\":{}}}\n", frame(1, "4"));
    let dataset = read_files(&Import::new(), &[("0.json", steps), ("exit.json", exit)]).unwrap();
    assert_eq!(
        (parameters(&dataset), metrics(&dataset)),
        (vec!["k"], vec!["e", "A.s.count", "A.s.x.mean"])
    );
    assert_mean(&dataset, "A.s.x.mean", 1, 4.0);
    assert_eq!(dataset.into_runs().unwrap()[0].id.seed, Some(u64::MAX));

    let new = |seed: u32| {
        format!(
            r#"{{"config":{{"random_seed":{seed}}},"steps":null,"exit":{{"step_index":9,"env":{{"e":{seed}}},"agents":{{"A":{{"s":[{{"count":[null,null,null,null]}}]}}}}}}}}"#
        )
    };
    let dataset = read_files(&Import::new(), &[("exit.json", new(1) + &new(2))]).unwrap();
    assert_mean(&dataset, "A.s.count", 2, 3.0);
    assert_mean(&dataset, "e", 2, 1.5);
}

#[test]
fn netlogo_empty_texts_switches_and_reported_parameters() {
    assert_eq!(read_fixture("netlogo/empty-text.csv").metrics[1].categories, ["", "red"]);
    let both = read_fixture("netlogo/varied-and-reported.csv");
    assert_eq!(metrics(&both), ["count turtles"]);
    assert_eq!(both.into_runs().unwrap()[1].id.seed, Some(2));
    let dataset = read("[run number],a,random-seed?,[step],a\n1,1,false,9,1\n2,2,false,9,4\n");
    assert_mean(&dataset, "a", 2, 2.5);
    assert_eq!(dataset.into_runs().unwrap()[1].id.to_string(), "run 2 (a=2, random-seed?=false)");
    refused(
        "\"[reporter]\",\"[run number]\",\"[step]\",\"[0]\"\n\"x\",\"1\",\"0\",\"2\"\n",
        &["Lists export"],
    );
}

#[test]
fn an_aborted_parallel_experiment_is_refused() {
    // Three runs go at a time, and each three make so many steps.
    let table = |lengths: [usize; 4]| {
        let mut text = "[run number],[step],x\n".to_owned();
        for (first, steps) in [0, 3, 6, 9].into_iter().zip(lengths) {
            for (step, run) in
                (0..steps).flat_map(|step| (first..first + 3).map(move |run| (step, run)))
            {
                writeln!(text, "{run},{step},{}", drift(run, steps)[step]).unwrap();
            }
        }
        text
    };
    refused(table([9, 9, 9, 4]), &["cut off", "2 more", "--trust-runs"]);
    assert_eq!(runs(table([9, 4, 9, 9])).len(), 12);
}

#[test]
fn masons_later_maxima_of_zero_are_not_known() {
    let sweep = "job, trial, rng, X-final, X-min, X-max, X-avg, Y-final, Y-min, Y-max, Y-avg\n\
        0, 1, 1, 2, 3, 1, 4, -2, -3, -4, 0\n";
    assert!(read(sweep).metrics.iter().all(|metric| &*metric.name != "Y.max"));
    let two = format!("{sweep}1, 2, 2, 2, 3, 1, 5, -2, -3, -4, 1\n");
    let runs =
        read_with(&Import::new().fact("Y.max < 0").unwrap(), two).unwrap().into_runs().unwrap();
    assert_eq!([runs[0].has_failed(), runs[1].has_failed()], [false, true]);
}

#[test]
fn flame_nodes_write_one_document_between_them() {
    assert_mean(&read_fixture("flame-mpi"), "cell.x", 4, 1.875);
    let cut =
        ["node0-1.xml", "node0-2.xml", "node1-2.xml"].map(|name| fixture("flame-mpi").join(name));
    assert_refused(Import::new().read(cut), &["node0-1.xml", "cut off"]);
}

#[test]
fn flame_rewrites_its_parameters_with_six_decimals() {
    let state = |rate: &str| {
        format!(
            "<states><environment><rate>{rate}</rate></environment><xagent><name>a</name><x>1</x></xagent></states>"
        )
    };
    let read = |later: &str| {
        read_files(&Import::new(), &[("0.xml", state("0.3333333333")), ("1.xml", state(later))])
            .unwrap()
    };
    assert_eq!(parameters(&read("0.333333")), ["rate"]);
    assert_eq!(metrics(&read("0.333334")), ["rate", "a.x"]);
}

#[test]
fn flame_gpu_2_exits_join_step_logs_that_have_none() {
    let frame = r#"{"step_index":0,"agents":{"A":{"s":[{"count":[null]}]}}}"#;
    let files = [
        ("0.json", format!(r#"{{"config":{{"random_seed":1}},"steps":[{frame}]}}"#)),
        ("exit.json", format!(r#"{{"config":{{"random_seed":1}},"exit":{frame}}}"#)),
    ];
    let dataset = read_files(&Import::new(), &files).unwrap();
    assert_eq!(metrics(&dataset), ["A.s.count", "exit.A.s.count"]);
    assert_mean(&dataset, "A.s.count", 1, 0.0);
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_gives_the_runs_that_csv_does() {
    let days = |seed: u64, cells: [&str; 3]| {
        String::from_iter(
            (1..).zip(cells).map(|(day, cells)| format!("{seed},2020-01-0{day},{cells}\n")),
        )
    };
    let csv = format!(
        "seed,day,x,kind\n{}{}",
        days((1 << 53) + 1, ["1.5,a", "2.5,a", ",b"]),
        days(7, ["4,b", "5,a", "7,b"])
    );
    for name in ["pandas.parquet", "polars.parquet"] {
        assert_same_runs(&read_fixture(name).into_runs().unwrap(), &runs(&csv));
    }
    refused(
        &std::fs::read(fixture("pandas.parquet")).unwrap()[..900],
        &["cannot be read as Parquet"],
    );
}
