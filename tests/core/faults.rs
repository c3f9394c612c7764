//! Kills, full disks and races. The process that suffers them is this program, run again as `victim`.
#![cfg(unix)]

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use simwarden::Reason;
use simwarden::prelude::*;
use simwarden::record::Baseline;

use crate::support::*;

/// Records a sweep under the name `VICTIM`, with the level `LEVEL`, and notes each run that it starts.
#[test]
#[ignore = "the other tests here run it as a process of its own"]
fn victim() {
    #[derive(PartialEq, serde::Serialize, serde::Deserialize)]
    struct Params {
        point: i64,
    }
    let (Ok(name), Ok(level)) = (std::env::var("VICTIM"), std::env::var("LEVEL")) else { return };
    let level: f64 = level.parse().unwrap();
    let build = move |_: &Params, seed| {
        _ = fs::File::options()
            .append(true)
            .open("started")
            .and_then(|mut file| file.write_all(format!("{seed}\n").as_bytes()));
        std::thread::sleep(Duration::from_micros(100));
        Toy::new(seed, level, |toy| toy.state += toy.stream.normal())
    };
    let tester = Tester::sweep(
        &name,
        Sweep::new(Params { point: 0 }).integer("point", 1..=80).grid(80),
        build,
    );
    let verdict =
        tester.steps(3).runs(1).threads(1).track(value("x", |toy: &Toy<f64>| toy.state)).record();
    assert_eq!(verdict.unwrap_or_else(|error| panic!("{error}")).reason, Reason::Recorded);
}

fn victim_command(home: &Home, name: &str, level: u32, prelude: &str) -> Command {
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{prelude} exec \"$0\" --ignored --exact faults::victim")])
        .arg(std::env::current_exe().unwrap());
    command
        .current_dir(home.file(""))
        .env("CARGO_MANIFEST_DIR", home.file(""))
        .env("VICTIM", name)
        .env("LEVEL", level.to_string());
    command.stdout(Stdio::piped()).stderr(Stdio::null());
    command
}

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Records, and returns the baseline's bytes.
fn record(home: &Home, name: &str, level: u32) -> Vec<u8> {
    assert!(victim_command(home, name, level, "").output().unwrap().status.success());
    fs::read(home.file(&format!("tests/baselines/{name}.json"))).unwrap()
}

#[test]
#[ignore = "slow: CI runs it"]
fn two_hundred_kills_lose_no_baseline_and_no_finished_run() {
    let (home, name) = (Home::new(), fresh_name());
    let start = Instant::now();
    let versions = [record(&home, &name, 1), record(&home, &name, 0)];
    let (lifetime, path) =
        (start.elapsed() / 2, home.file(&format!("tests/baselines/{name}.json")));
    let planned: HashSet<u64> =
        Baseline::load(&path).unwrap().runs.iter().filter_map(|run| run.id.seed).collect();
    let journal =
        Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name(format!("simwarden/{name}.journal"));
    let (mut stream, mut kills, mut resumes, mut finishes) = (Stream::new(0, "kills"), 0, 0, 0);
    let mut finished: HashSet<u64> = HashSet::new();
    while kills < 200 {
        let level = u32::from(fs::read(&path).unwrap() == versions[1]);
        fs::write(home.file("started"), "").unwrap();
        let mut child = victim_command(&home, &name, level, "").spawn().unwrap();
        std::thread::sleep(lifetime.mul_f64(1.2 * stream.uniform()));
        child.kill().unwrap();
        kills += usize::from(child.wait().unwrap().code().is_none());

        let now = fs::read(&path).unwrap();
        assert!(versions.contains(&now), "the baseline is neither the old one nor the new");
        if now == versions[1 - level as usize] {
            finishes += 1;
            finished.clear();
            _ = fs::remove_file(&journal);
            continue;
        }
        // On one thread, every run but the last to start has finished.
        let started = fs::read_to_string(home.file("started")).unwrap();
        finished.extend(
            started
                .lines()
                .rev()
                .skip(1)
                .map(|seed| seed.parse::<u64>().unwrap())
                .filter(|seed| planned.contains(seed)),
        );
        let kept = fs::read_to_string(&journal).unwrap_or_default();
        assert!(
            finished.iter().all(|seed| kept.contains(&format!("\"seed\":{seed},"))),
            "a finished run was lost"
        );
        resumes += usize::from(!finished.is_empty());
    }
    assert!(
        resumes > 0 && finishes > 0,
        "the kills missed their mark: {resumes} resumes, {finishes} finishes"
    );
}

#[test]
fn a_full_disk_leaves_the_old_baseline() {
    let (home, name) = (Home::new(), fresh_name());
    let old = record(&home, &name, 0);
    let output = victim_command(&home, &name, 1, "trap '' XFSZ; ulimit -f 4;").output().unwrap();
    assert_says(String::from_utf8_lossy(&output.stdout), ".json: cannot be written");
    let left = files(&home.file("tests/baselines"));
    assert_eq!((left.len(), fs::read(&left[0]).unwrap()), (1, old));
}

#[test]
fn two_updates_at_once_leave_one_whole_baseline() {
    let (home, name) = (Home::new(), fresh_name());
    let versions = [0, 1, 2].map(|level| record(&home, &name, level));
    let children = [0, 1].map(|level| victim_command(&home, &name, level, "").spawn().unwrap());
    assert_eq!(children.map(|mut child| child.wait().unwrap().success()), [true; 2]);
    assert!(
        versions[..2]
            .contains(&fs::read(home.file(&format!("tests/baselines/{name}.json"))).unwrap())
    );
}

#[test]
fn odd_names_get_distinct_files_inside_the_baseline_folder() {
    let home = Home::new();
    let names = ["a/b", "a_b", "A_b", "../../escape", "Æøå 鳥", "éøå 鳥", &"long".repeat(200)];
    for name in names {
        assert!(victim_command(&home, name, 0, "").output().unwrap().status.success(), "{name}");
    }
    assert_eq!(files(&home.file("tests/baselines")).len(), names.len());
}

#[test]
fn a_place_that_cannot_be_written_is_named() {
    let home = Home::new();
    fs::write(home.file("taken"), "").unwrap();
    assert_error(
        home.noise(0.0, 0).baseline(home.file("taken/baseline.json")).record(),
        "taken/baseline.json: cannot be written",
    );
}
