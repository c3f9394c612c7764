//! Any bytes give an error or runs. Runs that were read can be read as their baseline asks, and
//! stored and read back.

#![no_main]

use simwarden::record::Baseline;
use simwarden::import::Import;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let import = Import::new().threads(1);
    let import = if bytes.len() % 8 == 0 { import.fact("x >= 0").unwrap() } else { import };
    if let Ok(baseline) = import.read([&file]).and_then(|dataset| import.baseline(dataset)) {
        Import::new().threads(1).like(&baseline).unwrap().read([&file]).unwrap();
        baseline.save(&file).unwrap();
        assert_eq!(Baseline::load(&file).unwrap().runs, baseline.runs);
    }
});
