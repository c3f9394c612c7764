//! Reading and summarising CSV beside polars, the memory for 1 GB, and the time of a small check.
//!
//! `PYTHON=python3 cargo bench --features cli --bench import`, with polars installed for that Python.

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use simwarden::Stream;
use simwarden::import::Import;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;
type Section = fn(&Path) -> Outcome;
type Rows = fn(&mut dyn Write, u64, u64, &mut Stream) -> std::io::Result<()>;

const ROUNDS: usize = 6;

struct Table {
    name: &'static str,
    header: &'static str,
    /// What polars groups by and summarises.
    keys: &'static str,
    values: &'static str,
    runs: u64,
    steps: u64,
    rows: Rows,
}

const TABLES: [Table; 4] = [
    Table {
        name: "long, agents",
        header: "run,step,agent,variable,value",
        keys: "run,variable",
        values: "value",
        runs: 100,
        steps: 100,
        rows: |out, run, step, random| {
            for agent in 0..83 {
                for name in ["energy", "speed", "x", "y", "neighbours"] {
                    writeln!(
                        out,
                        "{run},{step},{agent},{name},{:.6}",
                        50.0 + 10.0 * random.normal()
                    )?;
                }
            }
            Ok(())
        },
    },
    Table {
        name: "wide, agents",
        header: "seed,step,agent,x,y,wealth",
        keys: "seed",
        values: "x,y,wealth",
        runs: 100,
        steps: 100,
        rows: |out, run, step, random| {
            (0..320).try_for_each(|agent| {
                let (x, y, wealth) = (100.0 * random.uniform(), random.normal(), random.below(500));
                writeln!(out, "{run},{step},{agent},{x:.5},{y:.5},{wealth}")
            })
        },
    },
    Table {
        name: "wide, 17 digits",
        header: "seed,step,a,b,c,d",
        keys: "seed",
        values: "a,b,c,d",
        runs: 600,
        steps: 2000,
        rows: |out, run, step, random| {
            let [a, b, c, d] = [1.0, 10.0, 100.0, 0.1].map(|size| size * (1.0 + random.normal()));
            writeln!(out, "{run},{step},{a},{b},{c},{d}")
        },
    },
    Table {
        name: "NetLogo, quoted",
        header: r#""[run number]","density","[step]","sheep","wolves","grass""#,
        keys: "[run number]",
        values: "sheep,wolves,grass",
        runs: 1200,
        steps: 2000,
        rows: |out, run, step, random| {
            let (sheep, wolves, grass) =
                (random.below(900), random.below(200), 2000.0 * random.uniform());
            writeln!(
                out,
                r#""{run}","0.{}","{step}","{sheep}","{wolves}","{grass:.2}""#,
                1 + run % 4
            )
        },
    },
];

fn write(table: &Table, runs: u64, steps: u64, path: &Path) -> Outcome<f64> {
    let (mut out, mut random) =
        (BufWriter::new(File::create(path)?), Stream::new(runs, table.name));
    writeln!(out, "{}", table.header)?;
    for (run, step) in (0..runs).flat_map(|run| (0..steps).map(move |step| (run, step))) {
        (table.rows)(&mut out, run, step, &mut random)?;
    }
    Ok(out.into_inner()?.metadata()?.len() as f64 / 1e6)
}

/// The best seconds of three, and the mean of the first value column.
fn own(table: &Table, path: &Path, threads: usize) -> Outcome<(f64, f64)> {
    let mut best = (f64::INFINITY, 0.0);
    for _ in 0..3 {
        let start = Instant::now();
        let dataset = Import::new().threads(threads).read([path])?;
        let seconds = start.elapsed().as_secs_f64();
        let metrics =
            &dataset.metrics[..if table.values == "value" { dataset.metrics.len() } else { 1 }];
        let mean =
            metrics.iter().filter_map(|metric| metric.mean).sum::<f64>() / metrics.len() as f64;
        best = (best.0.min(seconds), mean);
    }
    Ok(best)
}

fn polars(table: &Table, path: &Path, threads: usize) -> Outcome<(f64, f64)> {
    let output = Command::new(std::env::var("PYTHON").unwrap_or("python3".into()))
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/import_polars.py"))
        .arg(path)
        .args([table.keys, table.values])
        .env("POLARS_MAX_THREADS", threads.to_string())
        .stderr(Stdio::inherit())
        .output()?;
    let text = String::from_utf8(output.stdout)?;
    let (seconds, mean) =
        text.trim().split_once(' ').ok_or("polars gave no result; is it installed?")?;
    Ok((seconds.parse()?, mean.parse()?))
}

fn beside_polars(folder: &Path) -> Outcome {
    println!(
        "{:16} {:>4} {:>8} {:>10} {:>10} {:>6}",
        "table", "MB", "threads", "simwarden", "polars", "ratio"
    );
    let path = folder.join("table.csv");
    for table in &TABLES {
        let megabytes = write(table, table.runs, table.steps, &path)?;
        for threads in [1, 2] {
            let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
            for _ in 0..ROUNDS {
                let (own, peer) = (own(table, &path, threads)?, polars(table, &path, threads)?);
                assert!(
                    (own.1 - peer.1).abs() < 1e-9 * peer.1.abs(),
                    "the means differ: {own:?}, {peer:?}"
                );
                (ours, theirs) = (ours.min(1e3 * own.0), theirs.min(1e3 * peer.0));
            }
            println!(
                "{:16} {megabytes:4.0} {threads:8} {ours:7.0} ms {theirs:7.0} ms {:5.1}x",
                table.name,
                theirs / ours
            );
        }
    }
    Ok(())
}

/// Each file is read by a process of its own, which reports its peak memory.
fn memory(folder: &Path) -> Outcome {
    let path = folder.join("large.csv");
    for table in [&TABLES[0], &TABLES[2]] {
        let megabytes = write(table, 10 * table.runs, table.steps, &path)?;
        let child = Command::new(std::env::current_exe()?).arg("peak").arg(&path).output()?;
        print!("{}, {megabytes:.0} MB: {}", table.name, String::from_utf8(child.stdout)?);
    }
    Ok(())
}

fn peak(path: &str) -> Outcome {
    let start = Instant::now();
    let runs = Import::new().read([path])?.run_count();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown");
    println!("{runs} runs in {:.2} s, peak memory {}", start.elapsed().as_secs_f64(), peak.trim());
    Ok(())
}

fn small_check(folder: &Path) -> Outcome {
    let simwarden = |command: &str, file: &str| {
        let mut child = Command::new(env!("CARGO_BIN_EXE_simwarden"));
        child.args([command, file, "--baseline", "approved.json"]).current_dir(folder).output()
    };
    write(&TABLES[2], 60, 100, &folder.join("before.csv"))?;
    write(&Table { name: "other draws", ..TABLES[2] }, 60, 100, &folder.join("after.csv"))?;
    assert!(simwarden("record", "before.csv")?.status.success());
    for file in ["before.csv", "after.csv"] {
        let mut best = f64::INFINITY;
        for _ in 0..20 {
            let start = Instant::now();
            assert!(simwarden("check", file)?.status.success());
            best = best.min(1e3 * start.elapsed().as_secs_f64());
        }
        let runs = if file == "before.csv" { "identical" } else { "different" };
        println!("check of 60 {runs} runs, 100 steps, 4 metrics: {best:.1} ms");
    }
    Ok(())
}

fn main() -> Outcome {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if let [command, path] = &words[..]
        && command == "peak"
    {
        return peak(path);
    }
    let folder = tempfile::tempdir()?;
    let sections: [(&str, Section); 3] =
        [("polars", beside_polars), ("memory", memory), ("check", small_check)];
    for (name, section) in sections {
        if words.is_empty() || words.iter().any(|word| word == name) {
            section(folder.path())?;
        }
    }
    Ok(())
}
