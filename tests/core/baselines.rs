use std::fs;

use simwarden::Reason;
use simwarden::prelude::*;
use simwarden::record::Baseline;

use crate::support::*;

fn recorded() -> (Home, String) {
    let home = Home::new();
    let _ = home.noise(0.0, 0).record().unwrap();
    let text = fs::read_to_string(home.baseline()).unwrap();
    (home, text)
}

#[test]
fn a_missing_baseline_says_how_to_record_it() {
    assert_error(Home::new().noise(0.0, 0).run(), "SIMWARDEN_UPDATE=1 cargo test");
}

#[test]
fn the_file_is_byte_stable_with_one_run_to_a_line() {
    let (home, text) = recorded();
    assert_eq!(text.lines().filter(|line| line.starts_with(r#"{"seed":"#)).count(), 60);
    let other = Home::new();
    let _ = other.noise(0.0, 0).threads(7).record().unwrap();
    assert_eq!(fs::read_to_string(other.baseline()).unwrap(), text);
    Baseline::load(home.baseline()).unwrap().save(other.baseline()).unwrap();
    assert_eq!(fs::read_to_string(other.baseline()).unwrap(), text);
}

#[test]
fn crlf_and_a_byte_order_mark_just_work() {
    let (home, text) = recorded();
    fs::write(home.baseline(), format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    assert_eq!(home.noise(0.0, 0).run().unwrap().reason, Reason::Identical);
}

#[test]
fn a_damaged_file_is_named_and_left_untouched() {
    let (home, text) = recorded();
    let mut runs = text.lines().filter(|line| line.starts_with("{\"seed\""));
    let [run, neighbour] = [(); 2].map(|()| format!("{}\n", runs.next().unwrap()));
    let numbers = text.lines().find(|line| line.starts_with("[\"x\",")).unwrap();
    for (damaged, cause) in [
        (text[..text.len() / 2].to_owned(), "is cut short"),
        (String::new(), "is cut short"),
        (text.replacen("\"steps\":10,", "\"steps\":ten,", 1), "is corrupt"),
        (text.replace(&run, ""), "it should hold 60 runs, and holds 59"),
        (text.replace(numbers, ""), "list different metrics"),
        (text.replace(numbers, &numbers.replacen("\",\"", "\",\"AA", 1)), "`x` are damaged"),
        (text.replace(&run, &neighbour), "twice"),
        (text.replace(&run, &format!("<<<<<<< HEAD\n{run}")), "git checkout --ours"),
        (text.replace("\"version\":2", "\"version\":3"), "upgrade simwarden"),
        ("{\"name\": \"other\"}".to_owned(), "is not a simwarden-baseline file"),
    ] {
        fs::write(home.baseline(), &damaged).unwrap();
        assert_error(home.noise(0.0, 0).run(), cause);
        assert_error(home.noise(0.0, 0).record(), "baseline.json");
        assert_eq!(fs::read_to_string(home.baseline()).unwrap(), damaged);
    }
}

#[test]
fn updating_shows_what_changed() {
    let (home, text) = recorded();
    assert_says(home.noise(0.0, 0).record().unwrap(), "nothing changed");
    assert_eq!(fs::read_to_string(home.baseline()).unwrap(), text);
    let update = home.noise(1.0, 0).record().unwrap();
    assert_eq!((update.reason, &*update.changes[0].metric), (Reason::Recorded, "x"));
    assert_eq!(home.noise(1.0, 0).run().unwrap().reason, Reason::Identical);
}

#[test]
fn updating_refuses_runs_that_break_a_fact() {
    let (home, text) = recorded();
    let verdict =
        home.noise(1.0, 0).fact(within("low", |toy: &Toy<f64>| toy.state, ..3.0)).record().unwrap();
    assert_eq!(verdict.signal, Signal::Red);
    assert_eq!(fs::read_to_string(home.baseline()).unwrap(), text);
}

#[test]
fn a_baseline_that_could_never_go_red_is_refused() {
    let home = Home::new();
    assert_error(home.noise(0.0, 0).runs(8).record(), "it takes 11");
    assert_error(home.drawing(|_| f64::NAN).record(), "`x` yields nothing");
    assert_error(home.drawing(|_| 1.0).record(), "every seed gives the same run");
    assert_error(home.noise(0.0, 0).deterministic().record(), "declared deterministic");
    assert!(!home.baseline().exists());
}

#[test]
fn a_deterministic_model_is_compared_exactly() {
    let home = Home::new();
    let ramp = |slope: f64| home.drawing(move |toy| slope * toy.step as f64).deterministic();
    assert_eq!(ramp(0.3).record().unwrap().runs.len(), 1);
    assert_eq!(ramp(0.1 + 0.2).run().unwrap().reason, Reason::Identical);
    assert_eq!(ramp(0.3001).run().unwrap().reason, Reason::Changed);
    assert_eq!(
        ramp(0.3001).tolerance("x", Tolerance::Relative(0.01)).run().unwrap().signal,
        Signal::Green
    );
}
