//! The real workflow, driven through `cargo test` in a new crate that depends on simwarden alone.
#![cfg(unix)]

#[path = "support/project.rs"]
mod project;

use std::fs;

use project::{Project, Ran};

const README: &str = include_str!("../README.md");

fn readme_block(language: &str) -> &'static str {
    README.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
}

#[test]
fn the_readme_test_records_passes_fails_and_replays() {
    let test = readme_block("rust");
    let project = Project::new("readme", test);
    let missing = project.shell("cargo test").expect(false, "no baseline at");
    project.shell(missing.command("SIMWARDEN_UPDATE")).expect(true, "GREEN, approved");
    project.shell("cargo test -- --nocapture").expect(true, "identical to the baseline");

    project.write("tests/readme.rs", &test.replace("0.10", "0.11"));
    let failure = project.shell("cargo test").expect(false, "RED, behaviour changed");
    // The test's file has another name here, which may move a line break. The numbers depend on how
    // deep this machine recorded.
    let words = |text: &str, file: &str| {
        let text =
            text.replace(&format!("--test {file}"), "").replace("after ", "").replace(" of ", "");
        let text = text.replace(|own: char| own.is_ascii_digit() || own == '.', "");
        Vec::from_iter(text.split_whitespace()).join(" ")
    };
    // The report's path is longer here, since the target folder is shared.
    for line in readme_block("text").lines().map(|line| line.trim_start_matches("  report:  ")) {
        assert!(
            words(&failure.text, "readme").contains(&words(line, "epidemic")),
            "the README shows `{line}`, and the output is:\n{}",
            failure.text
        );
    }
    let replay = failure.command("SIMWARDEN_SEED");
    project.shell(replay).expect(false, "differs from its approved twin");
    // What cargo-mutants sets must keep an exported SIMWARDEN_UPDATE from approving a mutant.
    project.shell("INSTA_UPDATE=no SIMWARDEN_UPDATE=1 cargo test").expect(false, "RED");
    project
        .shell("SIMWARDEN_UPDATE=maybe cargo test")
        .expect(false, "no metric or edit called: maybe");
    project.write("tests/readme.rs", test);
    project
        .shell(&format!("SIMWARDEN_STRICT=1 {replay}"))
        .expect(true, "agrees with its approved twin");
}

#[test]
fn two_tests_cannot_claim_one_baseline() {
    let test = readme_block("rust");
    let name = test.split("#[test]\nfn ").nth(1).unwrap().split('(').next().unwrap();
    let copy = test[test.find("#[test]").unwrap()..].replace(name, "another");
    let project = Project::new("claims", &format!("{test}\n{copy}"));
    project
        .shell("SIMWARDEN_UPDATE=1 cargo test -- --test-threads 1")
        .expect(false, "two tests claim the baseline");
    project
        .shell(&format!("cargo test {name}; cargo test another"))
        .expect(true, "two tests claim the baseline");
    // A test that is renamed gives up its claim.
    project.write("tests/claims.rs", &test.replace(name, "renamed"));
    project.shell("cargo test").expect(true, "1 passed");
    project.write("tests/second.rs", test);
    project.shell("cargo test").expect(false, "two tests claim the baseline");
}

#[test]
fn one_update_does_not_approve_two_behaviours_into_a_shared_baseline() {
    let test = readme_block("rust").replace(".assert()", ".baseline(\"shared.json\").assert()");
    let (model, test) = test.split_at(test.find("#[test]").unwrap());
    let project = Project::new("sharing", &format!("{model}{test}"));
    project.write("tests/twin.rs", &format!("{model}{test}"));
    project.shell("SIMWARDEN_UPDATE=1 cargo test").expect(true, "has just recorded it");
    project.write("tests/twin.rs", &format!("{}{test}", model.replace("0.10", "0.11")));
    project.write("tests/twin_too.rs", &format!("{}{test}", model.replace("0.10", "0.11")));
    project
        .shell("SIMWARDEN_UPDATE=1 cargo test --no-fail-fast")
        .expect(false, "this tester disagrees with it");
    project.shell("cargo test --test sharing -- --nocapture").expect(true, "identical");
    project.shell("SIMWARDEN_UPDATE=1 cargo test --test twin").expect(true, "wrote");

    let twice =
        test.replace("let people", "for sick in [20, 40] { let people").replace("< 20)", "< sick)");
    project
        .write("tests/twin.rs", &format!("{model}{} }}", twice.replace("|seed|", "move |seed|")));
    project
        .shell("SIMWARDEN_UPDATE=1 cargo test --test twin")
        .expect(false, "this tester disagrees with it");
}

const SWEEP: &str = include_str!("fixtures/sweep_test.rs");

#[test]
fn a_model_that_ends_the_process_is_named() {
    let project = Project::new("exits", SWEEP);
    for (trouble, phrase) in
        [("exit", "called exit"), ("abort", "aborted"), ("overflow", "aborted")]
    {
        let ran = project.shell(&format!("SIMWARDEN_UPDATE=1 TROUBLE={trouble} cargo test"));
        ran.expect(false, &format!("RED, the process {phrase} during seed"))
            .expect(false, "(drift=30), step 3");
    }
}

#[test]
fn a_killed_sweep_resumes_unless_the_model_has_changed() {
    let project = Project::new("resumes", SWEEP);
    let made = |line: &str| {
        _ = fs::remove_file(project.root.join("made"));
        project.shell(line).expect(true, "approved 40 runs");
        fs::read(project.root.join("made")).unwrap().len()
    };
    let whole = made("SIMWARDEN_UPDATE=1 cargo test");
    let baseline = project.root.join("tests/baselines/resumes.json");
    let expected = fs::read(&baseline).unwrap();
    fs::remove_file(&baseline).unwrap();

    let killed = "SIMWARDEN_UPDATE=1 SIMWARDEN_THREADS=1 TROUBLE=abort cargo test";
    project.shell(killed).expect(false, "aborted");
    assert!(made("SIMWARDEN_UPDATE=1 cargo test") <= whole - 20);
    assert_eq!(fs::read(&baseline).unwrap(), expected);
    project.shell(killed).expect(false, "aborted");
    project.shell("SIMWARDEN_UPDATE=1 cargo test").expect(true, "come from an interrupted test");
    project.shell(killed).expect(false, "aborted");
    assert!(made("SIMWARDEN_UPDATE=1 WIND=1 cargo test") >= whole);
}

#[test]
fn shards_merge_to_the_one_machine_verdict() {
    let project = Project::new("shards", SWEEP);
    let shards = |settings: &str, indices: &str| {
        let each = format!(
            "rm -rf parts; for i in {indices}; do {settings} SIMWARDEN_SHARD=$i/3:parts cargo test || exit; done"
        );
        project.shell(&each).expect(true, "one shard made");
    };
    shards("SIMWARDEN_UPDATE=1", "1 2 3");
    project
        .shell("SIMWARDEN_UPDATE=1 SIMWARDEN_SHARD=merge:parts cargo test")
        .expect(true, "approved 40 runs");
    project.shell("cargo test -- --nocapture").expect(true, "identical");

    shards("WIND=60", "1 2 3");
    let merge = "WIND=60 SIMWARDEN_SHARD=merge:parts cargo test";
    let verdict = |ran: Ran| {
        ran.expect(false, "RED")
            .text
            .split("shards: RED")
            .nth(1)
            .unwrap()
            .split("note:")
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(verdict(project.shell(merge)), verdict(project.shell("WIND=60 cargo test")));

    project
        .shell("SIMWARDEN_SHARD=merge:parts cargo test")
        .expect(false, "runs that this model does not give");
    project
        .shell(&format!("mkdir parts/again; cp parts/*2-of-3* parts/again; {merge}"))
        .expect(false, "is shard 2 of 3, and so is");
    project
        .shell(&format!("rm -r parts/again parts/*2-of-3*; {merge}"))
        .expect(false, "shard 2 of 3 is missing");
    shards("WIND=60", "1 2 3");
    project.write("tests/shards.rs", &format!("{SWEEP}\n// Edited.\n"));
    project.shell(merge).expect(false, "another version of the code");
}

#[test]
fn a_violation_file_replays_with_its_parameters() {
    let project = Project::new("violations", SWEEP);
    let first = project
        .shell("SIMWARDEN_UPDATE=1 WIND=1000 cargo test")
        .expect(false, "the baseline was not written");
    project
        .shell(&format!("WIND=1000 {}", first.command("SIMWARDEN_SEED")))
        .expect(false, "1 fact broke (1 run)");
    project
        .shell("WIND=1000 SIMWARDEN_SEED=violations.jsonl cargo test")
        .expect(false, "1 fact broke (1 run)")
        .expect(false, "(drift=");
    project.shell("SIMWARDEN_SEED=nonsense cargo test").expect(false, "`nonsense` is neither");
}

#[test]
fn the_bisect_recipe_finds_the_commit_that_changed_the_model() {
    let test = readme_block("rust").replace(".assert()", ".runs(30).assert()");
    let project = Project::new("bisect", &test);
    let commit = |name: &str, source: &str| {
        project.write("tests/bisect.rs", &format!("{source}\n// {name}\n"));
        let line = format!(
            "git add tests Cargo.toml && git -c user.name=test -c user.email=test@example.com commit -qm {name} && git tag {name} && echo done"
        );
        project.shell(&line).expect(true, "done");
    };
    project
        .shell("rm -rf .git && git init -q && SIMWARDEN_UPDATE=1 cargo test")
        .expect(true, "approved");
    let faulty = test.replace("0.10", "0.15");
    commit("v1.0", &test);
    commit("harmless", &test.replace("seed, \"epidemic\"", "seed, \"renamed\""));
    commit("broken", "fn does not compile");
    commit("mended", &test);
    commit("fault", &faulty);
    commit("later", &faulty);
    commit("last", &faulty);
    let recipe = include_str!("../docs/causes.md")
        .split("```sh\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let found = project.shell(
        &recipe
            .replace("epidemic", "bisect")
            .replace("git bisect reset", "git log -1 --format=first:%s refs/bisect/bad"),
    );
    found.expect(true, "first:fault");
}

/// Types the manual's commands month by month, after the edits that it describes.
#[test]
fn the_year_in_the_manual_goes_as_told() {
    let page = include_str!("../docs/baselines.md");
    let code = page.split("```rust\n").nth(1).unwrap().split("```").next().unwrap();
    let (model, test) = code.split_at(code.find("#[test]").unwrap());
    let project = Project::new("year", &format!("include!(\"../src/model.rs\");\n{test}"));
    project.write("src/model.rs", model);
    let edit = |file: &str, from: &str, to: &str| {
        project.write(file, &fs::read_to_string(project.root.join(file)).unwrap().replace(from, to))
    };
    let commit = "git add -A && git -c user.name=a -c user.email=a@b commit --allow-empty -m month";
    project.shell(&format!("git init && {commit} && git tag v1.0")).expect(true, "");
    for month in page.split("\n## ").skip(1) {
        match month.split(':').next().unwrap() {
            "March" => {
                let visitors = "\"visitors\", |town: &Town| town.visitors)).assert()";
                edit("tests/year.rs", "\"cured\"", "\"recovered\"");
                edit("tests/year.rs", ".assert()", &format!(".track(value({visitors}"));
            }
            "May" => edit("tests/year.rs", "steps(30)", "steps(40)"),
            "July" => edit(
                "src/model.rs",
                "(0.4), count(0.1), count(0.5)",
                "(0.6), count(0.1), count(0.52)",
            ),
            "August" => edit("src/model.rs", "0.52", "0.5"),
            _ => {}
        }
        let typed =
            month.split("```console").nth(1).map_or("", |own| own.split("```").next().unwrap());
        for exchange in typed.split("\n$ ").skip(1) {
            let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
            let fails =
                command == "cargo test" || command.contains("REVIEW") || month.starts_with("July");
            let ran = project.shell(command).expect(!fails, "");
            shown.lines().fold(ran, |ran, line| ran.expect(!fails, line.trim()));
        }
        project.shell(commit).expect(true, "");
    }
    let baseline = fs::read_to_string(project.root.join("tests/baselines/town.json")).unwrap();
    assert!(baseline.contains(r#"{"approved":["infected"],"reason":"The new variant"}"#));
}
