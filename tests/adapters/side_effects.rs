//! Models that write files or keep global state.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use simwarden::adapter::{scratch_folder, stepped};
use simwarden::prelude::*;

use crate::support::fresh_name;

#[test]
fn each_run_has_an_empty_folder_that_only_a_replay_keeps() {
    let written = Arc::new(Mutex::new(Vec::new()));
    let own = written.clone();
    let build = move |seed: u64| {
        let folder = scratch_folder()?;
        assert_eq!((folder.read_dir()?.count(), &folder), (0, &scratch_folder()?));
        let file = folder.join("out.csv");
        // Some runs write nothing, and pass their folder on.
        if seed.is_multiple_of(2) {
            std::fs::File::create_new(&file)?;
            own.lock().unwrap().push(file.clone());
        }
        Ok(stepped((seed, file), |_| {}))
    };
    let is_mine = |(seed, file): &(u64, PathBuf)| file.exists() == seed.is_multiple_of(2);
    let tester = Tester::try_new(&fresh_name(), build).threads(2).fact(always("mine", is_mine));
    assert_eq!(tester.run().unwrap().signal, Signal::Green);
    let files = std::mem::take(&mut *written.lock().unwrap());
    assert!(files.len() > 10 && files.iter().all(|file| !file.parent().unwrap().exists()));

    assert_eq!(tester.replay(2).unwrap().signal, Signal::Amber);
    let kept = written.lock().unwrap().remove(0);
    assert!(kept.exists());
    std::fs::remove_dir_all(kept.parent().unwrap()).unwrap();
    assert!(scratch_folder().is_err());
}

#[test]
fn runs_with_global_state_never_overlap_even_across_tests() {
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    let test = || {
        let step = |others: &mut usize| {
            *others = RUNNING.fetch_add(1, SeqCst);
            std::thread::sleep(Duration::from_millis(1));
            RUNNING.fetch_sub(1, SeqCst);
        };
        Tester::new(&fresh_name(), move |_| stepped(0, step))
            .steps(2)
            .runs(20)
            .threads(4)
            .one_at_a_time()
            .fact(always("alone", |others: &usize| *others == 0))
            .assert();
    };
    std::thread::scope(|scope| _ = [scope.spawn(test), scope.spawn(test)]);
}
