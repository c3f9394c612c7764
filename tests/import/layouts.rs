//! Layouts and roles that the values show, whatever the columns are called.

use simwarden::import::{Role, Rows};
use simwarden::record::Statistic;

use super::*;

fn joined(values: impl Iterator<Item = impl ToString>) -> String {
    Vec::from_iter(values.map(|value| value.to_string())).join(",")
}

#[test]
fn a_result_on_every_row_of_its_run_is_no_parameter() {
    for words in [["erloschen", "Ausbruch"], ["False", "True"], ["318", "322"]] {
        let fate = |seed: u64| words[usize::from(Stream::new(seed, "fate").uniform() < 0.3)];
        let dataset = read(drifts("seed,step,x,Ende", |seed, step, x| {
            format!("{seed},{step},{x},{}", fate(seed))
        }));
        assert_eq!((parameters(&dataset), metrics(&dataset)), (vec![], vec!["x", "Ende"]));
        assert!(dataset.into_runs().is_ok());
    }
    let sorted =
        drifts("seed,step,x,Ende", |seed, step, x| format!("{seed},{step},{x},{}", seed > 8));
    refused(sorted, &["`Ende`", "--param", "--metric"]);
}

#[test]
fn seeds_recur_across_a_parameter_even_a_blank_one() {
    let designs: [fn(u64) -> (u64, usize); 3] = [
        |run| (run % 10, run as usize / 10),
        |run| (run / 3, run as usize % 3),
        |run| if run < 20 { (run, 0) } else { (run % 5, run as usize / 5 - 3) },
    ];
    for design in designs {
        let table = drifts("seed,taxe,pas,x,fin", |run, step, x| {
            let ((seed, level), end) = (design(run), Stream::new(run, "end").below(3));
            format!("{seed},{},{step},{x},{end}", ["", "0.1", "0.2"][level])
        });
        assert_eq!(parameters(&read(&table)), ["taxe"]);
        let (again, first) = read_again(&table, &table);
        assert_eq!(first.len(), 30);
        assert_same_runs(&again, &first);
    }
}

#[test]
fn a_column_that_could_be_time_or_a_parameter_is_asked_about() {
    let rows = (0..60).map(|row| format!("{},0.{},{}\n", row / 6, 1 + row % 6, drift(row, 1)[0]));
    let table = format!("seed,q,x\n{}", String::from_iter(rows));
    refused(&table, &["`q`", "--param", "--step"]);
    for (role, count) in [(Role::Parameter, 60), (Role::Step, 10)] {
        assert_eq!(
            read_with(&Import::new().column("q", role), &table).unwrap().into_runs().unwrap().len(),
            count
        );
    }
    let months = |run, month, x| format!("{},{},{month},{x}", run / 5, 1990 + run % 5);
    refused(drifts("seed,an,mois,x", months), &["`an`", "--step"]);
    // Here it is the runs that come round, and the time that stands in blocks.
    let rows = (0..20).flat_map(|step| {
        (0..30).map(move |run| format!("{step},{run},{}\n", drift(run, 20)[step]))
    });
    refused(format!("a,b,x\n{}", String::from_iter(rows)), &["`b`", "--step"]);
}

#[test]
fn a_runs_number_and_a_wall_clock_are_no_behaviour() {
    let table = |start: f64| {
        let row = |run: u64| {
            let (mut random, x) = (Stream::new(run, "clock"), drift(run, 1)[0]);
            format!(
                "{},{run},{},{x}\n",
                random.below(1 << 30),
                start + 9.0 * (run as f64 + random.uniform())
            )
        };
        format!("seed,número,reloj,x\n{}", String::from_iter((0..30).map(row)))
    };
    assert_eq!(metrics(&read(table(1.7e9))), ["x"]);
    let (again, first) = read_again(&table(1.7e9), &table(1.8e9));
    assert_same_runs(&again, &first);
    refused(table(500.0), &["`reloj`", "--ignore"]);
}

#[test]
fn runs_or_steps_may_stand_side_by_side() {
    let by_column = |header: String| {
        let row =
            |step| format!("{},{}\n", 7 * step, joined((0..30).map(|run| drift(run, 20)[step])));
        header + "\n" + &String::from_iter((0..20).map(row))
    };
    let by_row = |header: String| {
        header
            + "\n"
            + &String::from_iter(
                (0..30).map(|run| format!("{run},{}\n", joined(drift(run, 20).iter()))),
            )
    };
    for table in [
        by_column(format!("step,{}", joined((1..=30).map(|run| format!("run_{run}"))))),
        by_column(format!("Tag,{}", joined((1..=30).map(|run| format!("Lauf {run}"))))),
        by_row(format!(",{}", joined(0..20))),
        by_row(format!("seed,{}", joined((0..20).map(|step| format!("jour{step}"))))),
    ] {
        assert_drifts(read(&table));
        let (again, first) = read_again(&table, &table);
        assert!(again.len() == 30 && again.iter().zip(&first).all(|(a, b)| a.is_same_as(b)));
    }
    let with_mean =
        by_column(format!("step,mean,{}", joined((1..30).map(|run| format!("run_{run}")))));
    refused(&with_mean, &["`mean`", "--ignore", "--metric run_1"]);
    for (column, role, count) in [("mean", Role::Ignore, 29), ("run_1", Role::Metric, 1)] {
        assert_eq!(
            read_with(&Import::new().column(column, role), &with_mean)
                .unwrap()
                .into_runs()
                .unwrap()
                .len(),
            count
        );
    }
    let noise = (0..12)
        .map(|row| format!("{row},{}\n", joined((0..8).map(|place| drift(8 * row + place, 1)[0]))));
    let noise = format!(",{}\n{}", joined(0..8), String::from_iter(noise));
    refused(&noise, &["--rows"]);
    for (rows, count) in [(Rows::Runs, 12), (Rows::Steps, 8)] {
        assert_eq!(
            read_with(&Import::new().rows(rows), &noise).unwrap().into_runs().unwrap().len(),
            count
        );
    }
}

#[test]
fn row_names_and_aligned_columns_change_nothing() {
    let number = |seed: u64, step: usize| 20 * seed as usize + step;
    assert_drifts(read(drifts("\"graine\"\t\"pas\"\t\"x\"", |seed, step, x| {
        format!("\"{}\"\t{seed}\t{step}\t{x}", 1 + number(seed, step))
    })));
    assert_drifts(read(drifts(",seed,Zeit,x", |seed, step, x| {
        format!("{},{seed},{step},{x}", number(seed, step))
    })));
    assert_drifts(read(drifts("# seed   step        x", |seed, step, x| {
        format!("{seed:6} {step:6} {x:8}")
    })));
    assert_drifts(read(drifts("     seed step x", |seed, step, x| {
        format!("{:<5}{seed:4} {step:4} {x}", number(seed, step))
    })));
}

#[test]
fn a_log_with_a_row_for_each_entity_has_a_run_for_each_run() {
    let ids: [fn(u64, usize) -> String; 3] = [
        |_, place| place.to_string(),
        |_, place| format!("Kunde {place}"),
        |_, place| (place ^ 1).to_string(),
    ];
    for (id, run_name) in ids.into_iter().flat_map(|id| [(id, "run"), (id, "Lauf")]).take(5) {
        let mut text = format!("wer,kam,wartete,{run_name}\n");
        for run in 0..20 {
            let mut random = Stream::new(run, "shop");
            for place in 0..26 + 2 * random.below(5) {
                writeln!(
                    text,
                    "{},{},{},{run}",
                    id(run, place),
                    place as f64 + random.uniform(),
                    random.uniform()
                )
                .unwrap();
            }
        }
        let dataset = read(text);
        assert_eq!((parameters(&dataset), metrics(&dataset)), (vec![], vec!["kam", "wartete"]));
        assert_eq!(dataset.into_runs().unwrap().len(), 20);
    }
}

#[test]
fn agents_are_found_under_any_name() {
    for time in ["step", "ciclo"] {
        let table = drifts(&format!("seed,{time},persona,x"), |seed, step, x| {
            let mut random = Stream::new(100 * seed + step as u64, "crowd");
            Vec::from_iter((0..6).map(|id| format!("{seed},{step},{id},{}", x + random.normal())))
                .join("\n")
        });
        let runs = runs(table);
        assert_eq!(
            (runs.len(), runs[0].metrics.len(), runs[0].get("x", Statistic::Count)),
            (30, 1, Some(6.0))
        );
    }
}
