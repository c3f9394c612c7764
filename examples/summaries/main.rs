//! How often faults of shape, relation and dynamics are red, and harmless rewrites are not green.
//!
//! `cargo run --release --example summaries -- [trials] [runs]`. Without `runs`, recordings are deep.

mod cases;

use cases::{CASES, Edit};
use simwarden::prelude::*;

fn main() -> Outcome {
    let trials: u64 = std::env::args().nth(1).map_or(Ok(10), |text| text.parse())?;
    let runs: Option<usize> = std::env::args().nth(2).map(|text| text.parse()).transpose()?;
    let (same, folder) = (Edit::default(), tempfile::tempdir()?);
    let edits = [
        Edit { is_faulty: true, ..same },
        Edit { is_faulty: true, is_stream_moved: true, ..same },
        Edit { is_stream_moved: true, ..same },
        Edit { is_reversed: true, is_single: true, ..same },
    ];
    println!(
        "| Fault | Red, stream kept | Red, moved | Not green: moved alone | Not green: reversed, in `f32` |"
    );
    println!("|---|--:|--:|--:|--:|");
    let mut missed = Vec::new();
    for case in &CASES {
        let mut counts = [0; 4];
        for family in 0..trials {
            let path = folder.path().join("baseline.json");
            let tester = |edit| {
                let tester = case.tester("summaries", edit, family).baseline(&path);
                runs.into_iter().fold(tester, Tester::runs)
            };
            _ = tester(same).record()?;
            for (count, edit) in counts.iter_mut().zip(edits) {
                let verdict = tester(edit).run()?;
                let expected = if edit.is_faulty { Signal::Red } else { Signal::Green };
                if verdict.signal != expected {
                    eprintln!("{}, trial {family}, {edit:?}: {verdict}", case.fault);
                }
                *count += u64::from((verdict.signal == expected) == edit.is_faulty);
            }
            std::fs::remove_file(path)?;
        }
        let [kept, moved, moved_alone, reordered] = counts;
        println!(
            "| {} (`{}`) | {kept} | {moved} | {moved_alone} | {reordered} |",
            case.fault, case.shown_by
        );
        if 10 * kept.min(moved) < 9 * trials {
            missed.push(case.fault);
        }
    }
    if missed.is_empty() { Ok(()) } else { Err(format!("too often missed: {missed:?}").into()) }
}
