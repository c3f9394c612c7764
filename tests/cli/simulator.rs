//! Driving an outside simulator, which here is a shell script.

use std::time::Duration;

use super::Desk;

/// Takes a seed and a shift, and prints a run.
const MODEL: &str = r#"x=$(($1 % 65521)); echo step,x
for step in 0 1 2 3 4 5; do x=$(((x * 17364 + 1) % 65521)); echo $step,$((x + $2)); done
"#;
const RECORD: &str = "record --baseline b.json --runs 24 -- sh model.sh {seed} 0";

fn recorded() -> Desk {
    let desk = Desk::new();
    desk.write("model.sh", MODEL);
    desk.expect(RECORD, 0, &["approved 24 runs"]);
    desk
}

#[test]
fn a_plain_change_ends_the_check_early() {
    let desk = recorded();
    let before = desk.read("b.json");
    desk.expect("check --baseline b.json -- sh model.sh {seed} 0", 0, &["identical"]);
    desk.expect(
        "check --baseline b.json -- sh model.sh {seed} 99000",
        1,
        &["after 16 of 24 runs", "replay: sh model.sh"],
    );
    assert_eq!(desk.read("b.json"), before);
    assert!(!desk.0.path().join("target").exists());
}

#[test]
fn parameters_and_files_are_passed_with_no_shell() {
    let desk = Desk::new();
    desk.write("model.sh", format!("test \"$4\" = '$HOME;{{x}}' || exit 9; exec >\"$3\"\n{MODEL}"));
    let command = "-- sh model.sh {seed} {n} {out} $HOME;{{x}}";
    desk.expect(
        &format!("record --baseline b.json --runs 8 --set n=1,900000 {command}"),
        0,
        &["approved 16 runs"],
    );
    desk.expect(&format!("check --baseline b.json {command}"), 0, &["identical"]);
    desk.expect(
        &format!("check --baseline b.json --fact x<900000 {command}"),
        1,
        &["n=900000", "out.csv line 2", "replay"],
    );
    desk.expect("check --baseline b.json -- sh model.sh {seed} 1", 2, &["has no {n}"]);
    desk.expect("check --baseline b.json -- sh model.sh {n}", 2, &["has no {seed}"]);
}

#[test]
fn a_baseline_from_files_lends_its_seeds() {
    let desk = Desk::new();
    desk.write("model.sh", MODEL);
    std::fs::create_dir(desk.0.path().join("runs")).unwrap();
    for seed in 1..=14 {
        let mut model = std::process::Command::new("sh");
        desk.write(
            &format!("runs/seed{seed}.csv"),
            model.args(["-c", MODEL, "sh", &seed.to_string(), "0"]).output().unwrap().stdout,
        );
    }
    desk.expect("record runs --baseline b.json", 0, &[]);
    desk.expect("check --baseline b.json -- sh model.sh {seed} 0", 0, &["identical"]);
}

#[test]
fn failures_carry_the_programs_stderr() {
    let desk = recorded();
    let check = "check --baseline b.json -- sh bad.sh {seed}";
    desk.write("bad.sh", "echo out of frogs >&2; exit 3");
    desk.expect(check, 1, &["exit status: 3", "out of frogs"]);
    desk.expect(
        "record --baseline c.json -- sh bad.sh {seed}",
        1,
        &["out of frogs", "not written"],
    );
    desk.write("bad.sh", "echo nothing to say >&2");
    desk.expect(check, 1, &["wrote no output", "nothing to say"]);
    desk.write("bad.sh", "echo step,x; echo 0,1; echo 1; echo disk full >&2");
    desk.expect(check, 2, &["line 3", "disk full"]);
    desk.write("bad.sh", "echo step,x; echo 0,1");
    desk.expect(
        "record --baseline c.json --runs 12 -- sh bad.sh {seed}",
        2,
        &["every seed gives the same run", "--deterministic"],
    );
    desk.expect("check --baseline b.json -- ./missing {seed}", 2, &["cannot be started"]);
    assert_eq!(desk.read("c.json"), None);
}

const HANGS: &str = "echo stuck here >&2; sleep 60 & echo $! >>pids; wait";

/// Waits until none of the processes that the script started is running.
fn assert_all_ended(desk: &Desk) {
    let is_running = |pid: &str| {
        let state = std::process::Command::new("ps")
            .args(["-o", "stat=", "-p", pid])
            .output()
            .unwrap()
            .stdout;
        state.trim_ascii().first().is_some_and(|&state| state != b'Z')
    };
    let pids = desk.read("pids").unwrap();
    assert!(soon(|| !pids.lines().any(is_running)), "still running: {pids}");
}

fn soon(holds: impl Fn() -> bool) -> bool {
    (0..1000).any(|_| holds() || (std::thread::sleep(Duration::from_millis(20)), false).1)
}

#[test]
fn a_timeout_ends_the_whole_process_group() {
    let desk = recorded();
    desk.write("hang.sh", HANGS);
    desk.expect(
        "check --baseline b.json --timeout 1.5 -j 2 -- sh hang.sh {seed}",
        1,
        &["hung", "stuck here"],
    );
    assert!(desk.read("pids").unwrap().lines().count() <= 2);
    assert_all_ended(&desk);
}

#[test]
fn so_does_a_signal() {
    let desk = Desk::new();
    desk.write("hang.sh", HANGS);
    let mut child = desk.command("record --baseline b.json -- sh hang.sh {seed}").spawn().unwrap();
    assert!(soon(|| desk.read("pids").is_some_and(|pids| pids.ends_with('\n'))));
    std::process::Command::new("sh")
        .args(["-c", &format!("kill {}", child.id())])
        .status()
        .unwrap();
    assert!(!child.wait().unwrap().success());
    assert_all_ended(&desk);
}

#[test]
fn shards_are_judged_together() {
    let desk = recorded();
    for (shift, code, phrase) in [(0, 0, "identical"), (99000, 1, "behaviour changed")] {
        for part in [1, 2] {
            desk.expect(
                &format!(
                    "check --baseline b.json --shard {part}/2 -- sh model.sh {{seed}} {shift}"
                ),
                0,
                &["AMBER"],
            );
        }
        desk.expect("merge shards --baseline b.json", code, &[phrase, "24 runs"]);
    }
    desk.expect(
        "merge shards/b.shard-1-of-2.json --baseline b.json",
        2,
        &["shard 2 of 2 is missing"],
    );
}

#[test]
fn a_tolerance_given_to_record_holds_for_check() {
    let desk = Desk::new();
    desk.write("model.sh", MODEL);
    desk.expect(&RECORD.replace("--runs", "--tolerance X=1e6 --runs"), 0, &["approved 24 runs"]);
    desk.expect("check --baseline b.json -- sh model.sh {seed} 1", 0, &["GREEN"]);
}

/// Takes a seed, and prints events at irregular times. Only those of one kind have a wait.
const QUEUE: &str = r#"x=$(($1 % 65521)); time=0; echo time,event,wait
for customer in 1 2 3 4 5 6 7 8 9; do
  x=$(((x * 17364 + 1) % 65521)); time=$((time + 1 + x % 900))
  echo $time,arrive,; echo $time,start,$((x % 50))
done
"#;

#[test]
fn an_event_log_is_read_alike_from_files_and_when_driven() {
    let desk = Desk::new();
    desk.write("queue.sh", QUEUE);
    std::fs::create_dir(desk.0.path().join("runs")).unwrap();
    for seed in 1..=14 {
        let mut model = std::process::Command::new("sh");
        let log = model.args(["-c", QUEUE, "sh", &seed.to_string()]).output().unwrap().stdout;
        desk.write(&format!("runs/seed{seed}.csv"), log);
    }
    desk.expect("record runs --baseline files.json", 0, &[]);
    desk.expect(
        "record --baseline driven.json --runs 14 -- sh queue.sh {seed}",
        0,
        &["time: time"],
    );
    for baseline in ["files.json", "driven.json"] {
        desk.expect(
            &format!("check --baseline {baseline} -- sh queue.sh {{seed}}"),
            0,
            &["identical"],
        );
    }
}

#[test]
fn a_simulators_wall_clock_is_left_out() {
    let desk = Desk::new();
    desk.write(
        "model.sh",
        MODEL.replace("step,x", "step,quand,x").replace("$step,", "$step,$(date +%s).$$,"),
    );
    desk.expect(RECORD, 0, &["ignored: quand"]);
    desk.expect("check --baseline b.json -- sh model.sh {seed} 0", 0, &["identical"]);
}

#[test]
fn a_crash_that_does_not_replay_leaves_its_evidence() {
    let desk = recorded();
    desk.write("flaky.sh", format!("if mkdir crashed 2>/dev/null; then exit 3; fi\n{MODEL}"));
    let mut check = desk.command("--json check --baseline b.json -- sh flaky.sh {seed} 0");
    let output = check.env("TMPDIR", desk.0.path()).output().unwrap();
    let verdict: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut notes = verdict["notes"].as_array().unwrap().iter().filter_map(|note| note.as_str());
    let (_, path) = notes.find_map(|note| note.split_once("metrics are in ")).unwrap();
    assert!(std::fs::read_to_string(path).unwrap().contains("exit status: 3"));
}

#[test]
fn only_the_end_of_a_long_stderr_is_kept() {
    let desk = Desk::new();
    // The limit on the size of files would end the script if its stderr went to one.
    desk.write(
        "loud.sh",
        "ulimit -f 100; yes noise | head -c 3000000 >&2; echo last words >&2; exit 3",
    );
    let done = desk.run("record --baseline b.json -- sh loud.sh {seed}");
    assert!(done.out.contains("last words") && done.out.len() < 10_000, "{}", done.out);
}

#[test]
fn the_command_is_remembered() {
    let desk = recorded();
    desk.expect("check", 0, &["identical to the baseline (24 runs)"]);
    desk.expect("check --quick", 0, &["(5 runs)", "quick check"]);
    desk.write("model.sh", MODEL.replace("+ $2", "+ 99000"));
    desk.expect("check", 1, &["RED", "check --review", "record --accept x"]);
    desk.expect("check --review", 1, &["24 runs", "changed: x"]);
    desk.expect("record --accept y", 1, &["does not cover: x"]);
    desk.expect("record --accept x", 0, &["changed: x"]);
    desk.expect("check", 0, &["identical"]);
    desk.expect(&RECORD.replace("b.json", "c.json"), 0, &[]);
    desk.expect("check", 2, &["one of: b.json, c.json"]);
    desk.expect("check --baseline c.json", 0, &["identical"]);
}

#[test]
fn a_program_may_drop_a_column() {
    let desk = Desk::new();
    desk.write("model.sh", MODEL.replace("step,x", "step,x,y").replace("$2))", "$2)),$((x % 97))"));
    desk.expect(RECORD, 0, &[]);
    desk.write("model.sh", MODEL);
    desk.expect("check", 1, &["AMBER", "identical: x", "`y` is gone"]);
    desk.expect("record --accept y", 0, &[]);
    desk.expect("check", 0, &["identical"]);
}

#[test]
fn a_killed_run_does_not_lose_a_recording() {
    let desk = Desk::new();
    let killer = "echo >> made; test $(wc -l < made) = 9 && kill -9 $$";
    desk.write("model.sh", format!("{killer}\n{MODEL}"));
    desk.expect(&format!("-j 1 {RECORD}"), 1, &["1 of 24 runs crashed", "not written"]);
    desk.expect(RECORD, 0, &["23 runs come from an interrupted test"]);
    assert_eq!(desk.read(".b.journal"), None);
    desk.expect("check", 0, &["identical"]);
}
