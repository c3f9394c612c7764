//! Faults caught by `everything()` alone, beside those caught by the hand-picked trackers.

use std::fs;

use simwarden::{Outcome, Simulation};

use crate::mutants::Mutant;
use crate::trial::{Bench, Maker, SHORT_RUNS};
use crate::{equivalent, load, record};

/// Records the original with each set of trackers.
pub fn approve<S: Simulation + 'static>(makers: [Maker<S>; 2], bench: Bench) -> Outcome {
    if bench.folder.exists() {
        fs::remove_dir_all(bench.folder)?;
    }
    (0..2).try_for_each(|set| record(&bench.short_test(makers[set], set, "original", 0)))
}

/// Prints how the mutants in this folder fared, and returns the claims that did not hold.
pub fn report(model: &str, bench: Bench) -> Outcome<Vec<String>> {
    let (mut faults, mut caught, mut shortfalls) = (0, [0; 4], Vec::new());
    for mutant in load::<Vec<Mutant>>(bench.folder, "mutants")? {
        let reds: [bool; 4] = load(bench.folder, &mutant.name)?;
        if equivalent::reason(&mutant).is_none() {
            faults += 1;
            caught.iter_mut().zip(reds).for_each(|(count, is_red)| *count += usize::from(is_red));
        } else if reds.contains(&true) {
            shortfalls.push(format!("`{}` is equivalent, and red: {reds:?}", mutant.line));
        }
    }
    println!("| {model}: red of {faults} faults, with {SHORT_RUNS} runs | Stream kept | Moved |");
    println!("|---|--:|--:|\n| Hand-picked trackers | {} | {} |", caught[0], caught[1]);
    println!("| `everything()` | {} | {} |\n", caught[2], caught[3]);
    Ok(shortfalls)
}
