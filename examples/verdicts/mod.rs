//! Printing a verdict that an example expects.

use simwarden::{Outcome, Signal, Tester};

/// Runs the test and prints its verdict. It is an error if the signal is none of those `expected`.
pub fn show<S: 'static>(title: &str, tester: &Tester<S>, expected: &[Signal]) -> Outcome {
    let verdict = tester.run()?;
    println!("{title}:\n{verdict}\n");
    if !expected.contains(&verdict.signal) {
        return Err(format!("{title}: expected {expected:?}").into());
    }
    Ok(())
}

/// Whether the example was started by one of the replay commands that it prints.
pub fn is_replay() -> bool {
    std::env::var_os("SIMWARDEN_SEED").is_some()
}
