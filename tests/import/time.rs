//! Times under any name, and in any unit.

use simwarden::import::Role;
use simwarden::record::{Baseline, Statistic};

use super::*;

#[test]
fn neither_the_name_nor_the_unit_of_time_changes_a_run() {
    type Time = fn(usize) -> String;
    let times: [(&str, Time); 12] = [
        ("ti", |step| step.to_string()),
        ("Zeit", |step| (600 + 60 * step).to_string()),
        ("time", |step| (step as i64 - 5).to_string()),
        ("year", |step| (1990 + step).to_string()),
        ("día", |step| format!("{:.6}", step as f64 / 1440.0)),
        ("unix", |step| (1_700_000_000 + 3600 * step).to_string()),
        ("timestamp", |step| format!("2020-01-01T{step:02}:30:00Z")),
        ("mois", |step| format!("{}-{:02}-01", 2020 + step / 12, 1 + step % 12)),
        ("Datum", |step| format!("{:02}.02.2020", 1 + step)),
        ("date", |step| format!("{}/1/{}", 1 + step % 12, 2020 + step / 12)),
        ("时间", |step| format!("{}:15 {}", (step + 11) % 12 + 1, ["AM", "PM"][step / 12])),
        ("t", |step| format!("np.float64({})", step as f64 / 2.0)),
    ];
    for (name, time) in times {
        for run in ["seed", "graine"] {
            println!("{run}, {name}");
            let table = drifts(&format!("{run},{name},x"), |seed, step, x| {
                format!("{seed},{},{x}", time(step))
            });
            let dataset = read(&table);
            assert_eq!(role_of(&dataset, name), Role::Step);
            assert_drifts(dataset);
            let (again, first) = read_again(&table, &table);
            assert!(again.iter().zip(&first).all(|(a, b)| a.id == b.id && a.is_same_as(b)));
        }
    }
}

#[test]
fn dates_are_seconds_since_1970() {
    // From Python's `datetime`.
    for (first, last, range) in [
        ("1969-12-31", "2024-02-29", (-86_400.0, 1_709_164_800.0)),
        ("2000-03-01 01:00:00+01:00", "2100-03-01T00:00:00.5", (951_868_800.0, 4_107_542_400.5)),
        ("1 Feb 1900", "13-Feb-24", (-2_206_310_400.0, 1_707_782_400.0)),
        ("01/02/2024", "13/02/2024", (1_706_745_600.0, 1_707_782_400.0)),
    ] {
        assert_eq!(read(format!("time,x\n{first},1\n{last},2\n")).step_range, range);
    }
}

#[test]
fn an_event_log_gives_the_same_windows_in_any_unit() {
    let log = |origin: f64, unit: f64| {
        let mut text = "seed,time,event,wait\n".to_owned();
        for seed in 0..8 {
            let (mut random, mut minute) = (Stream::new(seed, "queue"), 0.0);
            for _ in 0..100 {
                minute += 0.01 + 9.0 * random.uniform();
                let time = origin + unit * minute;
                writeln!(text, "{seed},{time},arrive,\n{seed},{time},start,{}", random.below(50))
                    .unwrap();
            }
        }
        runs(text)
    };
    let minutes = log(0.0, 1.0);
    assert_eq!(minutes[0].get("number of rows", Statistic::Mean), Some(200.0));
    for other in [log(0.0, 1.0 / 1440.0), log(1.7e9, 60.0)] {
        for (a, b) in minutes.iter().zip(&other) {
            assert_eq!(
                a.metric("wait[event=start]").unwrap(),
                b.metric("wait[event=start]").unwrap()
            );
        }
    }
}

#[test]
fn files_of_one_run_each_share_a_layout_and_a_scale() {
    let file = |seed: u64| {
        let steps = drift(seed, if seed == 0 { 2 } else { 20 }).into_iter().enumerate();
        let rows = steps.map(|(step, x)| format!("{},{x}\n", 1990 + 5 * step));
        (format!("seed{seed}.csv"), format!("año,x\n{}", String::from_iter(rows)))
    };
    let dataset = read_files(&Import::new(), &[0, 1, 2].map(file)).unwrap();
    assert_eq!((metrics(&dataset), dataset.step_range), (vec!["x"], (1990.0, 2085.0)));
    assert_eq!(
        Vec::from_iter(dataset.into_runs().unwrap().iter().map(|run| run.steps)),
        [1, 19, 19]
    );
}

#[test]
fn time_is_found_in_runs_longer_than_the_rows_that_are_looked_at() {
    for run in ["seed", "lauf"] {
        let rows = |seed| {
            drift(seed, 9000)
                .into_iter()
                .enumerate()
                .map(move |(step, x)| format!("{seed},{},{x}\n", 10 * step))
        };
        let dataset = read(format!("{run},takt,x\n{}", String::from_iter((0..5).flat_map(rows))));
        assert_eq!((metrics(&dataset), dataset.run_count()), (vec!["x"], 5));
        assert_eq!(dataset.into_runs().unwrap()[4].steps, 8999);
    }
}

#[test]
fn a_time_that_never_starts_again_is_a_wall_clock() {
    let clock = |seed: u64, step: usize| 1.7e9 + 31.7 * seed as f64 + 0.3 * step as f64;
    assert_drifts(read(drifts("seed,time,x", |seed, step, x| {
        format!("{seed},{},{x}", clock(seed, step))
    })));
    let beside = |seed, step, x| format!("{seed},{step},{},{x}", clock(seed, step));
    assert_drifts(read(drifts("seed,step,Uhr,x", beside)));
    let elapsed = |seed, step: usize, x| {
        format!("{seed},{step},{},{x}", step as f64 + drift(seed, 20)[step].fract())
    };
    refused(drifts("seed,ciclo,time,x", elapsed), &["`ciclo`", "--step"]);
}

#[test]
fn dates_that_became_a_spreadsheets_numbers_are_noticed() {
    let baseline = Import::new().baseline(read("time,x\n2020-01-01,1\n2020-01-02,2\n")).unwrap();
    assert_refused(
        read_with(&Import::new().like(&baseline).unwrap(), "time,x\n43831,1\n43832,2\n"),
        &["43832", "2020-01-01"],
    );
}

#[test]
fn a_broken_fact_gives_the_files_own_time() {
    let import = Import::new().fact("x < 2").unwrap();
    let first = |table: &str| {
        read_with(&import, table).unwrap().into_runs().unwrap()[0].checks[0].first.clone().unwrap()
    };
    assert_eq!(first("year,x\n1990,1\n1995,2\n").step, 1995);
    assert_eq!(first("time,x\n-10,1\n-5,2\n").time, Some(-5.0));
    assert!(first("day,x\n2020-02-28,1\n2020-02-29,2\n").observed.contains("2020-02-29"));
}

/// Its parameter `fate`, its categories `5%` and `10%`, and its windows would all be read otherwise now.
#[test]
fn an_earlier_baseline_keeps_its_roles_and_windows() {
    let baseline = Baseline::load(fixture("earlier-baseline.json")).unwrap();
    let again = Import::new().like(&baseline).unwrap().read([fixture("earlier-runs.csv")]).unwrap();
    assert_same_runs(&again.into_runs().unwrap(), &baseline.runs);
}
