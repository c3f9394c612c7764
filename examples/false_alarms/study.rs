//! Trials of a test, each with a baseline on seeds of its own.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use simwarden::prelude::*;
use simwarden::{Error, Reason, Verdict};

/// How every test of a study is set.
#[derive(Clone, Copy)]
pub struct Setting {
    pub rate: f64,
    /// Whether the number of runs is left open, or fixed at the usual 60 or one to a point.
    pub is_deep: bool,
}

/// One test of one trial.
pub struct Case<'a> {
    /// The set of seeds.
    pub seeds: u64,
    /// 0 is the approved code, and any other number an edit to it.
    pub version: u64,
    setting: Setting,
    baseline: &'a Path,
}

impl Case<'_> {
    /// Records version 0, and checks any other.
    pub fn run<S: 'static>(&self, tester: Tester<S>) -> Result<Verdict, Error> {
        self.run_design(tester, false)
    }

    /// The same, for a tester that may be a sweep.
    pub fn run_design<S: 'static>(
        &self,
        tester: Tester<S>,
        is_sweep: bool,
    ) -> Result<Verdict, Error> {
        let Setting { rate, is_deep } = self.setting;
        let tester = tester.seed_set(self.seeds).rate(rate).threads(1).baseline(self.baseline);
        let tester = if is_deep { tester } else { tester.runs(if is_sweep { 1 } else { 60 }) };
        if self.version == 0 { tester.record() } else { tester.run() }
    }
}

/// How some checks came out.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub checks: u64,
    pub red: u64,
    pub amber: u64,
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, own| Self {
            checks: sum.checks + own.checks,
            red: sum.red + own.red,
            amber: sum.amber + own.amber,
        })
    }
}

impl Setting {
    /// Checks each of so many baselines against so many versions, on all cores.
    pub fn by_baseline(
        self,
        (baselines, versions): (u64, u64),
        test: impl Fn(&Case) -> Result<Verdict, Error> + Sync,
    ) -> Vec<Tally> {
        let trial = |seeds: u64| {
            let folder = tempfile::tempdir().expect("a temporary folder");
            let baseline = folder.path().join("baseline.json");
            let run = |version| test(&Case { seeds, version, setting: self, baseline: &baseline });
            assert_eq!(run(0).expect("recording works").reason, Reason::Recorded);
            let check = |version| {
                let verdict = run(version).expect("checking works");
                if std::env::var_os("SHOW_FAILURES").is_some() && !verdict.passes() {
                    eprintln!("seed set {seeds}: {verdict}");
                }
                let [red, amber] =
                    [Signal::Red, Signal::Amber].map(|own| u64::from(verdict.signal == own));
                Tally { checks: 1, red, amber }
            };
            (1..=versions).map(check).sum()
        };
        let next = AtomicU64::new(1);
        let seeds = || {
            std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                .take_while(|&own| own <= baselines)
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        std::thread::scope(|scope| {
            let threads = Vec::from_iter(
                (0..cores).map(|_| scope.spawn(|| Vec::from_iter(seeds().map(trial)))),
            );
            threads.into_iter().flat_map(|thread| thread.join().expect("a trial failed")).collect()
        })
    }

    /// So many trials of one check each.
    pub fn tally(
        self,
        trials: u64,
        test: impl Fn(&Case) -> Result<Verdict, Error> + Sync,
    ) -> Tally {
        self.by_baseline((trials, 1), test).into_iter().sum()
    }
}
