//! How often does a healthy model fail, and how often does a faulty one pass?
//!
//! Each trial records a baseline on its own seeds, then checks an edited model, through the whole
//! pipeline: once with the default settings, and once with the number of runs fixed.
//!
//! `cargo run --release --example false_alarms -- [STUDY [TRIALS [RATE [ROW]]]]`, where `ROW` is
//! part of a row's name. `SHOW_FAILURES=1` prints each verdict that does not pass.
//!
//! | Study | Checks |
//! |---|---|
//! | `rewrites` | harmless rewrites that keep the stream, at one point and in a sweep |
//! | `families` | awkward healthy models, on other random numbers |
//! | `faults` | plain faults, with the stream kept and moved |
//! | `baselines` | how the rate varies from one stored baseline to the next |

mod families;
mod faults;
mod rewrites;
mod study;
mod swarm;

use simwarden::Outcome;
use simwarden::stats::{Alternative, binomial};
use study::{Setting, Tally};

/// Prints a table of reds and ambers, a row at a time, and returns every cell.
fn table(columns: &[&str], rows: impl Iterator<Item = (&'static str, Vec<Tally>)>) -> Vec<Tally> {
    println!("| Red + amber | {} |\n|---{}|", columns.join(" | "), "|--:".repeat(columns.len()));
    let print = |name: &str, cells: &[Tally]| {
        let cells =
            Vec::from_iter(cells.iter().map(|cell| format!("{} + {}", cell.red, cell.amber)));
        println!("| {name} | {} |", cells.join(" | "));
    };
    let rows = Vec::from_iter(rows.inspect(|(name, cells)| print(name, cells)).map(|row| row.1));
    let totals =
        Vec::from_iter((0..columns.len()).map(|at| rows.iter().map(|row| row[at]).sum::<Tally>()));
    print(&format!("All, of {}", totals[0].checks), &totals);
    rows.concat()
}

/// Fails if any cell is red significantly more often than the rate.
fn require_rate(cells: &[Tally], rate: f64) -> Outcome {
    for cell in cells {
        if binomial(cell.red, cell.checks, rate, Alternative::Greater)?.p_value
            < 0.05 / cells.len() as f64
        {
            return Err(
                format!("{} reds in {} are significantly too many", cell.red, cell.checks).into()
            );
        }
    }
    Ok(())
}

fn across_baselines(settings: [Setting; 2], versions: u64) {
    const BASELINES: usize = 100;
    println!("| Failed, of {versions} checks | Mean | Median | 90th percentile | Worst baseline |");
    println!("|---|--:|--:|--:|--:|");
    for setting in settings {
        let tallies = setting.by_baseline((BASELINES as u64, versions), families::ALL[0].1);
        let mut failed = Vec::from_iter(tallies.iter().map(|tally| tally.red + tally.amber));
        failed.sort_unstable();
        let (name, mean) = (
            if setting.is_deep { "Default" } else { "60 runs" },
            failed.iter().sum::<u64>() as f64 / BASELINES as f64,
        );
        println!("| {name} | {mean:.2} | {} | {} | {} |", failed[49], failed[89], failed[99]);
    }
}

fn main() -> Outcome {
    let argument = |index| std::env::args().nth(index);
    let trials = argument(2).map_or(Ok(1000), |text| text.parse())?;
    let rate = argument(3).map_or(Ok(0.001), |text| text.parse())?;
    let wanted = argument(4).unwrap_or_default();
    let settings = [true, false].map(|is_deep| Setting { rate, is_deep });
    // Each setting with each of two variants.
    let four = |test: &(dyn Fn(&study::Case, bool) -> _ + Sync)| {
        let cell = |setting: Setting| {
            [false, true].map(|variant| setting.tally(trials, |case| test(case, variant)))
        };
        settings.map(cell).concat()
    };
    let cells = match argument(1).as_deref().unwrap_or("rewrites") {
        "rewrites" => {
            let rows = rewrites::ALL.into_iter().filter(|row| row.name.contains(&wanted));
            let rows = rows
                .map(|row| (row.name, four(&|case, is_sweep| rewrites::test(case, row, is_sweep))));
            table(&["Default", "Default, sweep", "60 runs", "60 runs, sweep"], rows)
        }
        "families" => {
            let rows =
                families::ALL.into_iter().chain(swarm::ALL).filter(|row| row.0.contains(&wanted));
            let rows = rows
                .map(|(name, test)| (name, Vec::from(settings.map(|own| own.tally(trials, test)))));
            table(&["Default", "60 runs"], rows)
        }
        "faults" => {
            let rows = faults::ALL.into_iter().filter(|row| row.0.contains(&wanted));
            let rows = rows.map(|(name, is_sweep, reading)| {
                (name, four(&|case, is_moved| faults::test(case, is_sweep, reading, is_moved)))
            });
            let cells =
                table(&["Default", "Default, moved", "Fixed runs", "Fixed runs, moved"], rows);
            let mut by_default = cells.chunks(4).flat_map(|row| &row[..2]);
            return match by_default.all(|cell| 2 * cell.red >= cell.checks) {
                true => Ok(()),
                false => Err("a fault was red in under half of its trials".into()),
            };
        }
        "baselines" => {
            across_baselines(settings, trials);
            return Ok(());
        }
        other => return Err(format!("there is no study called `{other}`").into()),
    };
    if cells.is_empty() {
        Err(format!("no row is called `{wanted}`").into())
    } else {
        require_rate(&cells, rate)
    }
}
