//! Numbers with marks on them, free text, and numbers saved with fewer digits.

use simwarden::import::Role;
use simwarden::record::Statistic;

use super::*;

#[test]
fn marked_numbers_are_numbers() {
    for (text, count, mean) in [
        ("np.float64(0.51)", 1, 0.51),
        ("np.True_", 1, 1.0),
        ("tensor(-2.5, grad_fn=<MeanBackward0>)", 1, -2.5),
        ("array([1., 2.], dtype=float32)", 2, 1.5),
        ("(np.float64(3.0), np.int64(1))", 2, 2.0),
        ("Decimal('1.25')", 1, 1.25),
        ("1.2D+02", 1, 120.0),
        ("2.5f0", 1, 2.5),
        ("-$88.52", 1, -88.52),
        ("($1,200.50)", 1, -1200.5),
        ("88,52 €", 1, 88.52),
        ("45%", 1, 0.45),
        ("1,886.46", 1, 1886.46),
        ("1.886,46", 1, 1886.46),
        ("1,886,460", 1, 1_886_460.0),
        ("1 886,5", 1, 1886.5),
    ] {
        println!("{text}");
        assert_mean(&read(format!("step,x\n0,\"{text}\"\n")), "x", count, mean);
    }
}

#[test]
fn marks_that_say_something_are_not_dropped() {
    refused("step,x\n0,Sick(3)\n1,Well(3)\n", &["line 3", "`Well(3)`", "--category"]);
    refused("step,x\n0,$3\n1,€3\n", &["line 3", "`€3`"]);
    refused("step,x\n0,$3\n1,\"$1,250\"\n", &["line 3", "--decimal"]);
    for label in ["0-4", "1.2.3", "S1", "(0, 5]", "2nd"] {
        assert_eq!(read(format!("step,x\n0,\"{label}\"\n")).metrics[0].categories, [label]);
    }
    let table = "seed,tax,step,x\n1,10%,0,1\n1,10%,1,2\n1,20%,0,3\n1,20%,1,4\n";
    assert_eq!(runs(table)[0].id.params.to_string(), r#"tax="10%""#);
}

#[test]
fn a_list_of_words_gives_a_category_for_each() {
    let runs = runs("[run number],[step],[state] of turtles\n1,0,[sick well well well]\n");
    assert_eq!(runs[0].get("[state] of turtles=sick", Statistic::Mean), Some(0.25));
}

#[test]
fn text_that_is_new_in_nearly_every_cell_is_no_category() {
    let weights = drifts("seed,step,peso", |seed, step, x| format!("{seed},{step},{x} kg"));
    refused(&weights, &["`peso`", "kg", "--ignore"]);
    assert!(
        read_with(&Import::new().column("peso", Role::Category), &weights)
            .unwrap()
            .into_runs()
            .is_ok()
    );
}

#[test]
fn fewer_digits_are_no_change_and_hide_none() {
    let table = |factor: f64, decimals: usize| {
        drifts("seed,step,share", |seed, step, x| {
            format!("{seed},{step},{:.decimals$}", factor * x / 300.0)
        })
    };
    let same = |before: &str, after: &str| {
        let (again, first) = read_again(before, after);
        again.iter().zip(&first).filter(|(a, b)| a.is_same_as(b)).count()
    };
    assert_eq!(same(&table(1.0, 16), &table(1.0, 6)), 30);
    assert_eq!(same(&table(1.0, 4), &table(1.0, 16)), 30);
    assert_eq!(same(&table(1.0, 16), &table(1.0001, 6)), 0);
    assert_eq!(same(&table(1.0, 4), &table(1.0002, 4)), 0);
    assert_eq!(same(&table(1.0, 16), &table(1.0, 1)), 0);
}

#[test]
fn a_parameter_may_be_spelled_with_other_digits() {
    let table = |levels: [&str; 3]| {
        drifts("seed,tax,step,x", |run, step, x| {
            format!("{},{},{step},{x}", run % 10, levels[run as usize / 10])
        })
    };
    let (again, first) = read_again(
        &table(["0.1", "0.3", "0.3333333333333333"]),
        &table(["0.1001", "0.30000000000000004", "0.333333"]),
    );
    assert_eq!([0, 10, 20].map(|run| again[run].id == first[run].id), [false, true, true]);
}
