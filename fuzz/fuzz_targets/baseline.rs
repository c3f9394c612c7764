//! Any bytes give an error or a baseline, and any baseline can be used.

#![no_main]

use simwarden::import::Import;
use simwarden::record::Baseline;
use simwarden::Judge;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    if let Ok(baseline) = Baseline::load(&file) {
        _ = Import::new().like(&baseline);
        let mut runs = baseline.runs.clone();
        let first = runs[0].metrics.clone();
        runs.iter_mut().skip(1).step_by(2).for_each(|run| run.metrics = first.clone());
        _ = Judge::new()
            .rate(0.2)
            .compare("fuzz", &baseline, runs)
            .map(|verdict| verdict.to_string());
    }
});
